//! A requirement or a decision that several pages show, by an include or in a translation.

use crate::project::*;

fn pages(files: &[(&str, &str)]) -> Project {
    files.iter().fold(Project::new(), |project, (name, text)| {
        project.with(&format!("content/{name}"), text)
    })
}

/// Checks that the project has no problem, and gives its list of requirements.
fn listed(project: &Project) -> String {
    project.run("check --strict", 0);
    project.run("list requirements", 0).out
}

fn assert_has_duplicate(project: &Project) {
    assert_holds(&project.run("check", 1).err, &["duplicate-requirement"]);
}

const PARTS: &str = "<!-- ANCHOR: tea -->\n### A-R1 Tea\n\nTea is hot.\n<!-- ANCHOR_END: tea -->\n";

#[test]
fn a_file_that_is_included_again_defines_its_requirements_once() {
    for (first, second) in [
        ("{{#include parts.md}}\n\nA word.\n", "{{#include parts.md}}\n\nAnother word.\n"),
        ("{{#include parts.md:2}}", "{{#include parts.md:tea}}"),
        ("{{#include parts.md}}\n\n{{#include parts.md}}", "[All](parts.md)"),
        ("{{#include parts.md:tea}}", "{{#include one.md}}"),
    ] {
        let project = pages(&[("parts.md", PARTS), ("one.md", first), ("two.md", second)]);
        assert_holds(&listed(&project), &["A-R1  Tea. Tea is hot."]);
    }
}

#[test]
fn an_id_that_is_written_twice_is_still_a_duplicate() {
    let twice = "### A-R1 Tea\n\n### A-R1 Milk\n";
    for (parts, first, second) in [
        (twice, "{{#include parts.txt}}", ""),
        ("### A-R1 Tea\n\n### A-R1 Tea\n", "{{#include parts.txt}}", ""),
        (twice, "{{#include parts.txt:1}}", "{{#include parts.txt:3}}"),
        (PARTS, "{{#include parts.txt}}", PARTS),
    ] {
        let project = pages(&[("parts.txt", parts), ("one.md", first), ("two.md", second)]);
        assert_has_duplicate(&project);
    }
}

#[test]
fn a_translation_repeats_the_requirements_of_its_original_and_may_add_one() {
    let (english, other) = (rules(&["Tea."]), rules(&["Tee.", "Milch."]));
    for (original, translation) in [
        ("rules.md", "rules.de.md"),
        ("rules.md", "rules.it.md"),
        ("rules.en.md", "rules.de-CH.md"),
        ("rules.md", "de/rules.md"),
        ("it/rules.md", "it/rules_de.md"),
        ("en/shop/rules.md", "it/shop/rules.md"),
        ("docs/rules.md", "i18n/de/docusaurus-plugin-content-docs/current/rules.md"),
    ] {
        let project = pages(&[(original, &english), (translation, &other)]);
        assert_holds(&listed(&project), &["A-R1  Tea.", "A-R2  Milch."]);
    }
}

#[test]
fn a_name_that_only_resembles_a_language_is_no_translation() {
    let text = rules(&["Tea."]);
    for (first, second) in [
        ("rules.md", "rules.v2.md"),
        ("rules.md", "rules.go.md"),
        ("rules.md", "hr/rules.md"),
        ("rules.md", "de/other.md"),
        ("fr/rules.md", "de/rules.md"),
    ] {
        let project = pages(&[(first, &text), (second, &text)]);
        assert_has_duplicate(&project);
    }
}

#[test]
fn mkdocs_says_which_language_is_the_original() {
    let plugin = "site_name: Shop\nplugins:\n  - search\n  - i18n:\n      languages:\n        - locale: cy\n        - locale: eu\n          default: true\n";
    let project = (Project::empty().with("mkdocs.yml", plugin))
        .with("docs/cy/rules.md", rules(&["Te."]))
        .with("docs/eu/rules.md", rules(&["Tea da."]));
    assert_holds(&listed(&project), &["A-R1  Tea da."]);
}

#[test]
fn a_page_and_its_translation_may_include_one_file() {
    let include = "{{#include parts.txt}}";
    let project = pages(&[("parts.txt", PARTS), ("a.de.md", include), ("a.md", include)]);
    assert_holds(&listed(&project), &["A-R1  Tea."]);
}

#[test]
fn a_translated_record_is_the_same_decision() {
    let report = pages(&[
        ("adr/0001-tea.md", "# ADR-0001: Tea\n\nStatus: Accepted\n"),
        ("adr/0001-tea.de.md", "# ADR-0001: Tee\n\nStatus: Angenommen\n"),
    ])
    .build(0);
    assert_eq!(report.entry("decisions", "ADR-0001")["status"], "accepted");
    assert_eq!(report.diagnostics(), [""; 0]);
}
