//! Adopting a project that Tracey or Duvet traces.

use crate::project::*;

const STYX: &str = ".config/tracey/config.styx";
const DANGLING: &str = "// r[impl fare.gone]\nfn old() {}\n";

fn traced(pages: &str, impls: &str) -> Project {
    let styx = format!(
        "@schema {{id crate:tracey-config@1, cli tracey}}\n// exclude (src/**)\nspecs (\n  {{\n    name fares\n    source_url https://example.org/fares\n    include ({pages})\n    impls ({impls})\n  }}\n)\n"
    );
    Project::empty()
        .with(STYX, styx)
        .with("docs/spec/fares.md", "# Fares\n\nr[fare.cap]\nThe gate MUST cap fares.\n")
        .with("src/lib.rs", "// r[impl fare.cap]\nfn cap() {}\n")
}

/// The file of each citation, after `init`.
fn citing_files(project: &Project) -> String {
    project.run("init", 0);
    project.run("check --strict", 0);
    let report = project.build(0);
    assert_lacks(&report.codes("block"), &["dangling-link"]);
    let citations = report.0["citations"].as_array().unwrap().iter();
    citations.map(|citation| plain(&citation["file"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn init_keeps_what_tracey_excludes() {
    let rust = "{name rust, include (src/**/*.rs), exclude (target/** \"src/old (2)/**\")}";
    let project = traced("docs/spec/**/*.md", rust).with("src/old (2)/a.rs", DANGLING);
    assert_eq!(citing_files(&project), "src/lib.rs");
    assert_holds(&project.read("book.toml"), &[r#"exclude = ["src/old (2)/**", "target/**"]"#]);
}

#[test]
fn an_exclusion_hides_no_page_no_test_and_no_other_implementation() {
    let impls = "
        { name core include (**/*.rs) exclude (wire/** docs/** spec/** tests/**) test_include (tests/*.rs) }
        { name wire include (\"wire/*.{rs,ts}\") exclude (wire/old.rs) }";
    let cited = "// r[impl fare.cap]\nfn cap() {}\n";
    let project = traced("docs/*.md", impls)
        .with("wire/deep/a.rs", cited)
        .with("wire/old.rs", DANGLING)
        .with("docs/sample.rs", DANGLING)
        .with("tests/a.rs", cited);
    assert_eq!(citing_files(&project), "src/lib.rs tests/a.rs wire/deep/a.rs");
}

#[test]
fn pages_that_tracey_reads_and_we_cannot_are_a_lasting_warning() {
    for (glob, page) in [("rules/**/*.sdoc", "rules/a.sdoc"), ("../common/*.md", "../common/a.md")]
    {
        let project = traced(&format!("docs/spec/*.md {glob}"), "{name rust}").with(page, "");
        for command in ["init", "check"] {
            assert_holds(&project.run(command, 0).err, &["unread-layout", STYX, page]);
        }
        project.remove(page);
        project.run("check --strict", 0);
    }
}

#[test]
fn duvet_s_citations_are_a_warning_until_they_are_declined() {
    let pages = || Project::empty().with("docs/fares.md", "# Fares\n\nThe gate MUST cap fares.\n");
    let cited = "fn a() {}\n//= docs/fares.md#fares\n//# The gate MUST cap fares.\nfn cap() {}\n";
    for (file, text, place) in
        [("src/lib.rs", cited, "src/lib.rs:2"), (".duvet/config.toml", "", ".duvet")]
    {
        let project = pages().with(file, text);
        project.run("init", 0);
        assert_holds(&project.run("check --strict", 1).err, &["Duvet", place]);
        let declined = project.read("book.toml").replace("[proofbook]", "[proofbook]\nspec = []");
        project.with("book.toml", declined).run("check --strict", 0);
    }
    let project = pages().with("src/app.js", "//= require jquery\n//=========\n");
    project.run("init", 0);
    project.run("check --strict", 0);
}
