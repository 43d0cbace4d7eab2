use serde_json::{Value, json};

use crate::project::*;

const HOSTILE: &str = "::notice::fine\n::stop-commands::x ##[error]y 100% <b> [a](https://b.example) @team #12 | `c` \x1b[2J";

fn hostile(count: usize) -> Project {
    let entries: Vec<_> = (0..count).map(|number| json!({ "id": format!("::{number},"), "outcome": "failed", "detail": HOSTILE })).collect();
    Project::new().with(REPORT, proofs(&[entries, vec![declared("known")]].concat()))
}

#[test]
fn evidence_cannot_write_workflow_commands_in_any_format() {
    let project = hostile(1);
    for format in ["text", "json", "markdown", "github"] {
        let out = project.run(&format!("gate --format {format}"), 1).out;
        assert_lacks(&out, &["##[", "\x1b"]);
        let commands = out.lines().filter(|line| line.trim_start().starts_with("::"));
        assert_eq!(commands.count(), if format == "github" { 4 } else { 0 }, "{out}");
    }
    assert_holds(
        &project.run("gate --format github", 1).out,
        &[&format!("::error file={REPORT},title=failed::"), "100%25"],
    );
}

#[test]
fn markdown_stays_text_and_fits_a_comment_without_losing_the_exceptions() {
    let out = hostile(2000).run("gate --format markdown", 1).out;
    assert!(out.len() < 65_536);
    assert_holds(&out, &["It ships unlocked.", "more\n"]);
    assert_lacks(&out, &["<b>", "[a](", "@team", "#12", "https://b"]);
}

#[test]
fn check_speaks_json_and_annotations() {
    let project = Project::new().with("content/a,b.md", "\n[x](gone.md)");
    let json: Value = serde_json::from_str(&project.run("check --format json", 0).out).unwrap();
    assert_eq!(Report(json).diagnostics(), ["broken-link content/a,b.md:2"]);
    assert!(
        project
            .run("check --format github", 0)
            .out
            .starts_with("::warning file=content/a%2Cb.md,line=2,title=broken-link::")
    );
    assert!(!project.has("book"));
}

#[test]
fn every_spelling_of_a_base_gives_the_same_site_with_an_absolute_404() {
    let project = Project::new().with("content/sub/a.md", "[x](/README.md)");
    let sites = ["spec", "/spec", "/spec/"].map(|base| {
        project.run(&format!("build --base-url {base}"), 0);
        project.site()
    });
    assert!(sites[0] == sites[1] && sites[1] == sites[2] && !project.has("book/sitemap.xml"));
    assert_holds(&project.main("sub/a.html"), &["href=\"../index.html\""]);
    assert_holds(
        &project.read("book/404.html"),
        &["href=\"/spec/proofbook/frame.css\"", "href=\"/spec/index.html\""],
    );
    project.run("build --base-url https://example.org/spec", 0);
    assert_holds(
        &project.read("book/sitemap.xml"),
        &["<loc>https://example.org/spec/sub/a.html</loc>"],
    );
    assert_holds(
        &project.read("book/sub/a.html"),
        &["rel=\"canonical\" href=\"https://example.org/spec/sub/a.html\""],
    );
}

#[test]
fn init_starts_clean_or_adopts_and_never_overwrites() {
    let fresh = Project::empty();
    fresh.run("init", 0);
    fresh.run("build --strict", 0);
    let adopted = Project::empty()
        .with("docs/a.md", "# Mine")
        .with(".gitignore", "mine")
        .with(".gitlab-ci.yml", "mine");
    assert_holds(
        &adopted.run("init --ci gitlab", 0).out,
        &["Adopted the Markdown in `docs`", "kept     .gitlab-ci.yml"],
    );
    adopted.run("build --strict", 0);
    assert!(
        adopted.has("book/a.html")
            && !adopted.has("content")
            && adopted.read(".gitlab-ci.yml") == "mine"
    );
}

#[test]
fn schemas_and_completions_are_printed() {
    let project = Project::empty();
    for (name, key) in [
        ("book", "proofbook"),
        ("links", "link"),
        ("declarations", "declaration"),
        ("waivers", "waiver"),
        ("lifecycle", "services"),
        ("red-proof", "results"),
        ("plan", "check"),
        ("report", "release"),
        ("report", "runs"),
        ("run", "left-out"),
    ] {
        let schema: Value =
            serde_json::from_str(&project.run(&format!("schema {name}"), 0).out).unwrap();
        assert!(schema["properties"][key].is_object(), "{name}");
    }
    assert_holds(&project.run("completions bash", 0).out, &["--as-of"]);
}
