//! `proofbook new adr`.

use serde_json::json;

use crate::project::*;

const PLAIN: &str =
    "# 1. Oars\n\nDate: 2020-01-02\n\n## Status\n\nAccepted\n\n## Decision\n\nRow.\n";

/// Adds a record, and gives its path and its text. Today is written `DAY`, or `D8` without dashes.
#[track_caller]
fn add(project: &Project, args: &[&str]) -> (String, String) {
    let before = files(&project.root);
    let output = project.command("new adr").args(args).output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    let mut after = files(&project.root);
    assert!(before.iter().all(|(path, bytes)| after.remove(path).as_ref() == Some(bytes)));
    let path = after.keys().find(|it| it.extension().is_some_and(|it| it == "md")).unwrap();
    let path = path.to_string_lossy().replace('\\', "/");
    let text = project.read(&path);
    (path, text)
}

fn undated(text: &str) -> String {
    let day = regex::Regex::new("20(2[6-9]|[3-9][0-9])-?[01][0-9]-?[0-3][0-9]").unwrap();
    day.replace_all(text, |it: &regex::Captures| if it[0].contains('-') { "DAY" } else { "D8" })
        .into()
}

/// Supersedes `old` in a folder of these files, and compares what is written.
#[track_caller]
fn assert_writes(folder: &[(&str, &str)], old: &str, name: &str, wanted: &str) {
    let project = Project::new();
    folder.iter().for_each(|(name, text)| project.write(&format!("content/adr/{name}"), text));
    let (path, text) = add(&project, &["Use sails", "--supersedes", old]);
    assert_eq!((undated(&path), &*undated(&text)), (format!("content/adr/{name}"), wanted));
    let report = project.build(0);
    let mut records = report.0["decisions"].as_array().unwrap().iter();
    let new = records.find(|it| it["title"] == "Use sails").unwrap();
    assert_eq!(new["status"], "proposed");
    assert_lacks(&report.diagnostics().join(" "), &[&path]);
    project.write(&path, text.replace("Proposed", "Accepted").replace("proposed", "accepted"));
    assert_eq!(project.build(0).entry("decisions", old)["superseded_by"], json!([new["id"]]));
}

#[test]
fn a_record_follows_its_folders_convention_and_supersedes_once_accepted() {
    assert_writes(
        &[
            ("0001-oars.md", &format!("\u{feff}{}", PLAIN.replace('\n', "\r\n"))),
            ("0004-old.txt", ""),
        ],
        "ADR-0001",
        "0005-use-sails.md",
        "# 5. Use sails\n\nDate: DAY\n\n## Status\n\nProposed\n\nSupersedes [ADR-0001](0001-oars.md)\n\n## Decision\n",
    );
    assert_writes(
        &[(
            "adr-009_row_hard.md",
            "# ADR-009: Oars\n\n**Status:** Accepted · **Date:** 2020-01-02\n**Deciders:** us\n\nOurs.\n\n## Why\n\nSo.\n",
        )],
        "ADR-0009",
        "adr-010_use_sails.md",
        "# ADR-010: Use sails\n\n**Status:** Proposed\n**Supersedes:** [ADR-0009](adr-009_row_hard.md)\n**Date:** DAY\n\n## Why\n",
    );
    assert_writes(
        &[(
            "9-oars.md",
            "# Oars\n\n| | |\n|---|---|\n| **Status** | Approved |\n| Authors | us |\n| Superseded by: | N/A |\n\n## Why\n",
        )],
        "ADR-0009",
        "10-use-sails.md",
        "# Use sails\n\n| | |\n|---|---|\n| **Status** | Proposed |\n| **Supersedes** | [ADR-0009](9-oars.md) |\n\n## Why\n",
    );
    assert_writes(
        &[
            (
                "0001-a.md",
                "---\nparent: Boats\nnav_order: 1\ndeciders: us\nslug: a\n---\n# A\n\n## Why\n",
            ),
            (
                "0002-b.md",
                "---\nparent: Boats\nnav_order: 2\ndeciders: us\nslug: b\n---\n# B\n\n## Only here\n\n## Why\n",
            ),
        ],
        "ADR-0001",
        "0003-use-sails.md",
        "---\nparent: Boats\nnav_order: 3\nstatus: proposed\nsupersedes: \"[ADR-0001](0001-a.md)\"\n---\n# Use sails\n\n## Why\n",
    );
    assert_writes(
        &[(
            "0001-a.md",
            "+++\ntitle = 'A'\nstatus = 'accepted'\ndate = 2020-01-02\n[extra]\nown = 1\n+++\n## Why\n",
        )],
        "ADR-0001",
        "0002-use-sails.md",
        "+++\ntitle = \"Use sails\"\nstatus = \"proposed\"\ndate = DAY\nsupersedes = \"[ADR-0001](0001-a.md)\"\n+++\n## Why\n",
    );
}

#[test]
fn a_template_is_filled_in() {
    let template = "# [title]\n\n- Status: [draft | superseded by [x](x.md)]\n- Crew: [who]\n- Date: [when]\n\n## Why\n\nSee [an example](none.md).\n";
    assert_writes(
        &[("20200102-oars.md", "# Oars\n\n- Status: accepted\n"), ("template.md", template)],
        "20200102-oars",
        "D8-use-sails.md",
        "# Use sails\n\n- Status: proposed\n- Supersedes: [20200102-oars](20200102-oars.md)\n- Crew: [who]\n- Date: DAY\n\n## Why\n\nSee an example.\n",
    );
    let template = "# NUMBER. TITLE\n\nDate: DATE\n\n## Status\n\nSTATUS\n\n## Cost\n\nSay it.\n";
    let project = Project::new().with("content/adr/templates/template.md", template);
    let (path, text) = add(&project, &["Oars"]);
    assert_eq!(path, "content/adr/0001-oars.md");
    assert_eq!(
        undated(&text),
        "# 1. Oars\n\nDate: DAY\n\n## Status\n\nProposed\n\n## Cost\n\nSay it.\n"
    );
}

#[test]
fn any_title_stays_text() {
    let titles = [
        "<b>Bold</b> &amp; *more* _so_ `x` [a](b.md) ~~no~~ \\ #",
        "{{#include README.md}} {#id}",
        "../../up: \"quoted\" | it's",
        "2024: a plan",
        "12 25 rule",
        "Template",
        "?!",
        "仕様 für alle",
        &"long ".repeat(100)[..499],
    ];
    for model in [PLAIN, "# Oars\n", "---\ntitle: Oars\n---\n"] {
        let project = Project::new().with("content/adr/0001-oars.md", model);
        for title in titles {
            assert_eq!(add(&project, &[title]).0.matches('/').count(), 2, "{title}");
        }
        let report = project.build(0);
        assert_eq!(report.diagnostics(), [""; 0]);
        for (number, title) in (2..).zip(titles) {
            let record = report.entry("decisions", &format!("ADR-{number:04}"));
            assert_eq!((&record["title"], &record["status"]), (&json!(title), &json!("proposed")));
        }
    }
}

#[test]
fn the_first_record_gets_a_folder_and_a_title_defines_no_requirement() {
    let project = Project::new().with("content/rules.md", rules(&["So."]));
    assert_eq!(add(&project, &["Oars"]).0, "content/decisions/0001-oars.md");
    project.write("content/decisions/0002-b.md", "# B\n");
    add(&project, &["A-R1 stays"]);
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
}

#[test]
fn nothing_is_overwritten_and_a_refusal_leaves_no_file() {
    let project = Project::new().with("content/adr/20200102-oars.md", "# Oars\n");
    let (path, _) = add(&project, &["Sails"]);
    project.write(&path, "# Edited\n");
    project.write("content/more/adr/0001-a.md", PLAIN);
    project.write("book.toml", "[proofbook]\nexclude = ['content/hidden/**']");
    let before = files(&project.root.join("content"));
    for (line, why) in [
        ("Sails --dir content/adr", "exists already"),
        ("Sails", "Choose one with `--dir`"),
        ("Sails --dir elsewhere", "not part of the specification"),
        ("Sails --dir content/hidden", "would not be read as one"),
        ("Sails --supersedes ADR-0002", "Did you mean `ADR-0001`?"),
    ] {
        assert_holds(&project.run(&format!("new adr {line}"), 2).err, &[why]);
    }
    assert_eq!(files(&project.root.join("content")), before);
    let (_, text) = add(&project, &["Steam", "--dir", "content/adr", "--supersedes", "1"]);
    assert_holds(&text, &["[ADR-0001](../more/adr/0001-a.md)"]);
}
