//! The example, the manual and the built-in patterns of this repository.

use std::collections::HashMap;
use std::path::Path;

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::project::*;

/// The example, outside any git checkout.
pub fn copy() -> Project {
    let (repository, project) = (Path::new(env!("CARGO_MANIFEST_DIR")), Project::empty());
    project.write("book.toml", std::fs::read(repository.join("book.toml")).unwrap());
    for folder in ["content", "data"] {
        for (path, bytes) in files(&repository.join(folder)) {
            project.write(&format!("{folder}/{}", path.display()), bytes);
        }
    }
    project
}

fn build(folder: &str) -> Project {
    let (project, root) = (Project::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let output = project
        .command("")
        .arg("build")
        .arg(root)
        .args(["--strict", "-d", "book"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    project
}

#[test]
fn every_link_of_the_example_leads_to_a_file_and_an_anchor() {
    let project = build(".");
    let (book, link) = (
        project.root.join("book"),
        Regex::new(r##"(?:href|src)="([^":#?]*)(?:\?[^"#]*)?(?:#([^"]*))?""##).unwrap(),
    );
    let pages: HashMap<_, _> = project
        .site()
        .into_iter()
        .map(|(path, bytes)| (book.join(path), String::from_utf8_lossy(&bytes).into_owned()))
        .collect();
    for (path, html) in pages.iter().filter(|(path, _)| {
        path.extension().is_some_and(|it| it == "html") && !path.ends_with("404.html")
    }) {
        for found in link.captures_iter(html) {
            let target = if found[1].is_empty() {
                path.clone()
            } else {
                path.with_file_name(&*percent_decode_str(&found[1]).decode_utf8_lossy())
            };
            let page = target.canonicalize().ok().and_then(|target| pages.get(&target));
            let anchor = found
                .get(2)
                .map(|anchor| format!("id=\"{}\"", anchor.as_str()))
                .unwrap_or_default();
            assert!(page.is_some_and(|page| page.contains(&anchor)), "{path:?}: {}", &found[0]);
        }
    }
}

#[test]
fn the_example_shows_every_outcome_cause_red_proof_grade_and_standing() {
    let report = build(".").read("book/report/report.json");
    for (field, words) in [
        ("outcome", "passed failing-as-declared failed unproven skipped"),
        ("cause", "assertion undeclared-failure stale-declaration invalid-declaration"),
        ("red_proof", "proved blind inconclusive untried"),
        ("grade", "PASS LOSSY WRONG CRASH HANG UNSUPPORTED HARNESS"),
        ("standing", "no-evidence failing unproven suspect excepted red-proved passing"),
    ] {
        words
            .split(' ')
            .for_each(|word| assert_holds(&report, &[&format!("\"{field}\":\"{word}\"")]));
    }
}

#[test]
fn the_manual_builds_clean_and_names_every_finding_and_setting() {
    let project = build("docs");
    let schema: serde_json::Value =
        serde_json::from_str(&project.run("schema book", 0).out).unwrap();
    let settings = &schema["$defs"]["Settings"]["properties"];
    for (keys, page) in
        [(settings, "configuration.html"), (&settings["gate"]["properties"], "findings.html")]
    {
        keys.as_object().unwrap().keys().for_each(|key| assert_holds(&project.text(page), &[key]));
    }
}

/// Each is compiled when it is first used, so one on a rare path could otherwise panic only for a user.
#[test]
fn every_built_in_pattern_is_valid() {
    let literal =
        Regex::new(r##"(?s)regex!\(\s*(?:r#"(.*?)"#|r"([^"]*)"|"([^"\\]*)")\s*\)"##).unwrap();
    let mut count = 0;
    for (path, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        for found in literal.captures_iter(&String::from_utf8_lossy(&bytes)) {
            let (_, [pattern]) = found.extract();
            Regex::new(pattern).unwrap_or_else(|error| panic!("{path:?}: {error}"));
            count += 1;
        }
    }
    assert!(count > 100);
}
