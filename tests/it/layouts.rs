//! Requirements as OpenSpec, Spec Kit, Kiro, Tracey and OpenFastTrace write them.

use crate::project::*;

const OPENSPEC: &str = "# Fares\n\n## Requirements\n\n### Requirement: Fares are capped\nThe gate SHALL stop at the daily cap.\n\n#### Scenario: A long day\n- **WHEN** a rider taps nine times\n\n```\n### Requirement: Only a sample\n```\n\n### REQUIREMENT: Refunds\nThe gate SHALL refund a double tap.\n";
const SPEC_KIT: &str = "# Fares\n\n- **FR-001**: The gate MUST cap fares.\n- **FR-002a** (P2): The gate MUST refund.\n- **SC-001**: A tap takes under a second, as FR-001 needs.\n";
const KIRO: &str = "# Fares\n\n### Requirement 1: Caps\n\n**User Story:** As a rider, I want a cap.\n\n#### Acceptance Criteria\n\n1. WHEN the cap is reached THEN the gate SHALL charge nothing\n2. IF a tap repeats THEN the gate SHALL refund it\n\n### Requirement 2\n\n#### Acceptance Criteria\n\n1. THE gate SHALL open\n";
const TRACEY: &str = "# Fares\n\nr[fare.cap+2]\nThe gate MUST cap fares. Write r[fare.inline] to cite one.\n\n> r[fare.refund]\n> The gate MUST refund.\n\n```\nr[fare.sample]\n```\n";
const OPENFASTTRACE: &str = "# Fares\n\n## Fair fares\n`feat~fares~1`\n\nFares are fair.\n\n## Caps\n`req~fare.cap~2`\n\nThe gate caps fares.\n\nCovers:\n- `feat~fares~1`\n\nNeeds: impl, utest\n\n<!-- oft:off -->\n\n`req~left-out~1`\n\n<!-- oft:on -->\n";

/// Each syntax, with its `path`, a page's file and text, and the ids that the page defines.
const LAYOUTS: [(&str, &str, &str, &str, &str); 5] = [
    (
        "openspec",
        "openspec/specs",
        "fares/spec.md",
        OPENSPEC,
        "fares/fares-are-capped fares/refunds",
    ),
    (
        "spec-kit",
        "specs",
        "001-fares/spec.md",
        SPEC_KIT,
        "001-fares/FR-001 001-fares/FR-002a 001-fares/SC-001",
    ),
    ("kiro", ".kiro/specs", "fares/requirements.md", KIRO, "fares/1.1 fares/1.2 fares/2.1"),
    ("tracey", "spec", "fares.md", TRACEY, "fare.cap fare.refund"),
    ("openfasttrace", "doc", "fares.md", OPENFASTTRACE, "feat~fares req~fare.cap"),
];

/// One page in `syntax`, and no other. `test_a` passes, and `test_b` fails.
fn written_in(syntax: &str) -> Project {
    let (_, path, file, text, _) = LAYOUTS.into_iter().find(|it| it.0 == syntax).unwrap();
    let keys = format!(
        "[proofbook]\nsources = ['tests']\n[[proofbook.spec]]\npath = '{path}'\nsyntax = '{syntax}'"
    );
    let cases = [("tests.test_fares", "test_a", ""), ("tests.test_fares", "test_b", FAILURE)];
    Project::empty()
        .configured(&keys)
        .with(&format!("{path}/{file}"), text)
        .with("tests/test_fares.py", "")
        .with(JUNIT, junit_of_classes(&cases))
}

fn citing(project: Project, above_a: &str, above_b: &str) -> Project {
    let tests = format!("{above_a}\ndef test_a(): ...\n\n{above_b}\ndef test_b(): ...\n");
    project.with("tests/test_fares.py", tests)
}

fn ids(report: &Report) -> String {
    let all = report.0["requirements"].as_array().unwrap().iter();
    all.map(|it| plain(&it["id"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_layout_defines_its_ids_and_each_id_has_an_anchor_and_a_page() {
    for (syntax, path, file, text, expected) in LAYOUTS {
        let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        for text in [text, &saved_on_windows] {
            let project = written_in(syntax).with(&format!("{path}/{file}"), text);
            let links = expected.split(' ').map(|id| link("suite/unit", "*test_a", id));
            project.write("data/links.toml", links.collect::<String>());
            let report = project.build(0);
            assert_eq!((&*ids(&report), report.diagnostics()), (expected, vec![]));
            for requirement in report.0["requirements"].as_array().unwrap() {
                let url = plain(&requirement["url"]);
                let (page, anchor) = url.split_once('#').unwrap();
                assert_holds(
                    &project.main(page),
                    &[&format!("id=\"{anchor}\""), "report/requirements/"],
                );
            }
        }
    }
}

#[test]
fn init_turns_each_layout_on_and_without_the_keys_it_is_pointed_out() {
    for (syntax, path, file, text, expected) in LAYOUTS {
        let project = Project::empty().with(&format!("{path}/{file}"), text);
        assert_holds(
            &project.run("gate", 1).err,
            &["unread-layout", &format!("syntax = \"{syntax}\"")],
        );
        project.run("init", 0);
        assert_holds(
            &project.read("book.toml"),
            &[&format!("path = \"{path}\"\nsyntax = \"{syntax}\"")],
        );
        assert_eq!(ids(&project.build(0)), expected);
        assert_lacks(&project.run("check", 0).err, &["unread-layout"]);
    }
}

// Verifies: PB-R38
#[test]
fn a_path_with_no_requirement_is_a_warning_that_names_the_syntax() {
    for path in ["openspec/specs", "nowhere"] {
        let keys = format!("[[proofbook.spec]]\npath = '{path}'\nsyntax = 'kiro'");
        let project =
            Project::ready().configured(&keys).with("openspec/specs/fares/spec.md", OPENSPEC);
        let ran = project.run("check --strict", 1);
        assert_holds(&ran.err, &["no-requirements", "book.toml:4", "`kiro`", "### Requirement 1"]);
        assert_lacks(&(ran.out + &ran.err), &["No problems"]);
    }
}

#[test]
fn an_openspec_proposal_defines_nothing() {
    let proposal = "## ADDED Requirements\n\n### Requirement: Night fares\nIt SHALL cost more.\n";
    let project = written_in("openspec")
        .configured("[[proofbook.spec]]\npath = 'openspec'\nsyntax = 'openspec'")
        .with("openspec/changes/night/specs/fares/spec.md", proposal)
        .with("openspec/changes/archive/old/specs/fares/spec.md", proposal);
    assert_eq!(ids(&project.build(0)), "fares/fares-are-capped fares/refunds");
}

#[test]
fn each_tool_s_own_citation_is_joined_to_a_verdict() {
    for (syntax, above_a, above_b, expected) in [
        (
            "openspec",
            "# Verifies: fares/fares-are-capped",
            "# Verifies: fares/refunds",
            "passing failing",
        ),
        (
            "spec-kit",
            "# Verifies: FR-001",
            "# Verifies: 001-fares/SC-001",
            "passing no-evidence failing",
        ),
        (
            "kiro",
            "# **Feature: fares, Property 1: Caps**\n# **Validates: Requirements 1.1-1.2**",
            "# Validates: Requirements 2.1",
            "passing passing failing",
        ),
        ("tracey", "# r[verify fare.cap+2]", "# r[verify fare.refund]", "passing failing"),
        ("tracey", "# r[impl fare.cap+2]", "# r[related fare.refund]", "no-evidence no-evidence"),
        (
            "tracey",
            "# @tracey:ignore-next-line\n# r[verify fare.cap+2]",
            "",
            "no-evidence no-evidence",
        ),
        // The feature has no test of its own, so it stands as the requirement that covers it.
        ("openfasttrace", "# [utest->req~fare.cap~2]", "", "passing passing"),
        ("openfasttrace", "", "# [utest -> req~fare.cap~2]", "failing failing"),
        ("openfasttrace", "# [impl->req~fare.cap~2]", "", "no-evidence no-evidence"),
        ("openfasttrace", "# [itest->req~fare.cap~2]", "", "unproven unproven"),
    ] {
        let report = citing(written_in(syntax), above_a, above_b).build(0);
        assert_eq!(
            (&*report.standings(), &*report.codes("block")),
            (expected, "failed"),
            "{above_a}"
        );
    }
}

#[test]
fn an_item_with_a_rule_right_below_it_keeps_its_needs() {
    let page = "## Caps\n`req~fare.cap~2`\nThe gate caps fares.\nNeeds: utest\n---\n";
    for (kind, standing) in [("utest", "passing"), ("itest", "unproven")] {
        let project = written_in("openfasttrace").with("doc/fares.md", page);
        let project = citing(project, &format!("# [{kind}->req~fare.cap~2]"), "");
        assert_eq!(project.build(0).standings(), standing);
    }
}

#[test]
fn an_older_revision_is_suspect_and_a_newer_one_names_nothing() {
    for (syntax, id, older, newer) in [
        ("tracey", "fare.cap", "# r[verify fare.cap]", "# r[verify fare.cap+3]"),
        ("openfasttrace", "req~fare.cap", "# [utest->req~fare.cap~1]", "# [utest->req~fare.cap~3]"),
    ] {
        let report = citing(written_in(syntax), older, "").build(0);
        assert_eq!(report.entry("requirements", id)["standing"], "suspect");
        let report = citing(written_in(syntax), newer, "").build(0);
        assert_eq!(report.entry("requirements", id)["standing"], "no-evidence");
        assert_eq!(report.finding("dangling-link")["line"], 1);
    }
}

// Verifies: PB-R37
#[test]
fn a_short_id_that_two_features_have_is_never_guessed() {
    let project = written_in("spec-kit")
        .with("specs/002-passes/spec.md", "# Passes\n\n- **FR-001**: A pass MUST expire.\n");
    let project = citing(project, "# Verifies: FR-001", "");
    let report = project.build(0);
    assert_lacks(&report.standings(), &["passing"]);
    let finding = report.finding("dangling-link");
    assert_eq!(format!("{}:{}", plain(&finding["file"]), finding["line"]), "tests/test_fares.py:1");
    assert_holds(&plain(&finding["message"]), &["001-fares/FR-001", "002-passes/FR-001"]);
    // Inside its own feature, a page may use the short id.
    assert_eq!(report.diagnostics(), [""; 0]);

    let project =
        citing(project, "", "").with("data/links.toml", link("suite/unit", "*test_a", "FR-001"));
    assert_eq!(project.blockers(), "dangling-link failed");
}

#[test]
fn such_a_requirement_can_be_linked_accepted_and_a_goal() {
    for (syntax, path, file, text, expected) in LAYOUTS {
        let id = expected.rsplit(' ').next().unwrap();
        let project = written_in(syntax)
            .with(JUNIT, junit(&[("a", "")]))
            .with("data/links.toml", link("suite/unit", "*", id))
            .with("data/releases/1.0.0.toml", format!("goals = ['{id}']"));
        project.run(&format!("accept . {id}"), 0);
        assert_eq!(project.gate("--release 1.0.0").codes("block"), "", "{id}");
        let reworded = text.replace("gate", "barrier").replace("second", "minute");
        project.write(&format!("{path}/{file}"), reworded);
        assert_eq!(project.gate("--release 1.0.0").codes("block"), "goal-unmet", "{id}");
    }
}

#[test]
fn a_capability_is_one_entry_of_the_menu_and_a_requirement_s_page_has_its_name() {
    let project = written_in("openspec")
        .with("openspec/specs/night-passes/spec.md", "### Requirement: Ends\nIt SHALL end.\n");
    let project = citing(project, "# Verifies: fares/refunds", "");
    project.build(0);
    let page = project.read("book/openspec/specs/fares/spec.html");
    assert_holds(&page, &[">Night passes<"]);
    assert_lacks(&page, &["night-passes/index.html"]);
    assert!(project.publishes("<h1>Refunds</h1>"));
}

#[test]
fn kiro_s_criteria_may_be_numbered_in_full_and_its_feature_may_follow_the_citation() {
    let passes = "### Requirement\u{a0}1\n\n1.1. THE pass SHALL expire\n1.2. THE pass SHALL renew\n\n### Requirement 2\n\n- 2.1 THE pass SHALL scan\n";
    let project = written_in("kiro").with(".kiro/specs/passes/requirements.md", passes);
    let project = citing(
        project,
        "# Feature: fares\n# Validates: Requirements 1.2",
        "# Validates: Requirements 1.2\n# Feature: passes",
    );
    let report = project.build(0);
    assert_eq!(ids(&report), "fares/1.1 fares/1.2 fares/2.1 passes/1.1 passes/1.2 passes/2.1");
    assert_eq!(
        report.standings(),
        "no-evidence passing no-evidence no-evidence failing no-evidence"
    );
    assert_holds(
        &project.main("kiro/specs/passes/requirements.html"),
        &["id=\"passes/1.2\"", "id=\"passes/2.1\""],
    );
}

#[test]
fn a_test_that_a_parent_needs_is_not_made_up_for_by_its_children() {
    let text = OPENFASTTRACE.replace("Fares are fair.", "Fares are fair.\n\nNeeds: req, itest");
    let project = citing(
        written_in("openfasttrace").with("doc/fares.md", text),
        "# [utest->req~fare.cap~2]",
        "",
    );
    assert_eq!(project.build(0).standings(), "unproven passing");
}

/// The standings of `page`, with `above_a` on a test that passes and `above_b` on one that fails.
fn covered(page: &str, above_a: &str, above_b: &str) -> String {
    let project = written_in("openfasttrace").with("doc/fares.md", page);
    citing(project, above_a, above_b).build(0).standings()
}

#[test]
fn needs_are_read_however_they_are_marked_up() {
    for needs in [
        "Needs:\n- `utest`\n- `itest`",
        "Needs:\n\n* **utest** (quick)\n* [itest](#a)",
        "Needs: `utest`, `itest`",
        "**Needs:** utest and itest",
    ] {
        let page = format!("`req~cap~1`\n\n{needs}\n\nA note.\n\n- stest is not needed\n");
        assert_eq!(covered(&page, "# [utest->req~cap~1]", ""), "unproven", "{needs}");
        assert_eq!(covered(&page, "# [utest->req~cap~1]\n# [itest->req~cap~1]", ""), "passing");
    }
}

#[test]
fn one_check_with_no_type_stands_for_one_type_of_test() {
    for (needs, standing) in [("impl, utest", "passing"), ("utest, itest", "unproven")] {
        let page = format!("`req~cap~1`\n\nNeeds: {needs}\n");
        assert_eq!(covered(&page, "# Verifies: req~cap", ""), standing);
    }
}

#[test]
fn a_forwarded_need_is_owed_in_place_of_the_one_that_it_skips() {
    let page = "`req~cap~2`\n\nNeeds: utest, arch\n\n## Design\n\n- `dsn-->impl,itest:arch~cap~2`\n- arch --> dsn : req~cap~2\n";
    let unit = "# [utest->req~cap~2]";
    assert_eq!(covered(page, unit, ""), "unproven");
    for id in ["req~cap~2", "dsn~cap~2"] {
        assert_eq!(covered(page, &format!("{unit}\n# [itest->{id}]"), ""), "passing");
        assert_eq!(covered(page, unit, &format!("# [itest->{id}]")), "failing");
    }
    let outdated = page.replace(": req~cap~2", ": req~cap~1");
    assert_eq!(covered(&outdated, &format!("{unit}\n# [itest->req~cap~2]"), ""), "unproven");
    let lost = written_in("openfasttrace").with("doc/more.md", "dsn --> itest : req~none~1\n");
    assert_eq!(lost.build(0).diagnostics(), ["unknown-id doc/more.md:1"]);
}

#[test]
fn a_need_in_a_tag_is_owed_too() {
    let (page, tags) = ("`req~cap~1`\n", "# [impl->req~cap~1>>utest]\n# [itest->req~cap~1]");
    assert_eq!(covered(page, tags, ""), "unproven");
    assert_eq!(covered(page, &format!("{tags}\n# [utest->req~cap~1]"), ""), "passing");
}

#[test]
fn an_item_s_own_test_does_not_make_up_for_an_item_that_it_needs() {
    let (parent, own) = ("`feat~fares~1`\n\nNeeds: req, itest\n\n", "# [itest->feat~fares~1]");
    let page = format!("{parent}`req~cap~1`\n\nCovers:\n- `feat~fares~1`\n\nNeeds: utest\n");
    assert_eq!(covered(parent, own, ""), "unproven");
    assert_eq!(covered(&page, own, ""), "unproven no-evidence");
    assert_eq!(covered(&page, own, "# [utest->req~cap~1]"), "failing failing");
    let with_manual = format!("{page}\n`uman~fares~1`\n\nCovers:\n- `feat~fares~1`\n");
    let both = format!("{own}\n# [utest->req~cap~1]");
    assert_eq!(covered(&with_manual, &both, ""), "passing passing no-evidence");
}

#[test]
fn a_bugfix_defines_what_must_hold_and_shares_its_numbers_with_no_feature() {
    for [first, second, third] in [
        ["1.1", "2.1", "3.1"],
        ["- **1.1**", "- **2.1**", "**3.1.**"],
        ["- Rain\n  - 1.1", "- Rain\n  - 2.1", "1. 3.1"],
        ["1.", "1.", "1."],
        ["#### 1.1", "#### 2.1", "#### 3.1"],
    ] {
        let page = format!(
            "### Current Behavior (Defect)\n\n{first} WHEN it rains THEN it jams\n\n### Expected Behavior (Correct)\n\n{second} WHEN it rains THEN it SHALL open\nwithin\n2.5 seconds\n\n### Unchanged Behavior\n\n{third} It SHALL CONTINUE TO beep\n"
        );
        let project = || written_in("kiro").with(".kiro/specs/jam/bugfix.md", &page);
        let scoped = "# Feature: jam\n# Validates: Requirements 1.1, 2.1";
        let report = citing(project(), scoped, "").build(0);
        assert_eq!(ids(&report), "fares/1.1 fares/1.2 fares/2.1 jam/2.1 jam/3.1", "{second}");
        assert_eq!(report.standings(), "no-evidence no-evidence no-evidence passing no-evidence");
        assert_eq!((&*report.codes("block"), report.diagnostics()), ("failed", vec![]));
        for short in ["1.1", "2.1"] {
            let report =
                citing(project(), &format!("# Validates: Requirements {short}"), "").build(0);
            assert_lacks(&report.standings(), &["passing"]);
            let message = plain(&report.finding("dangling-link")["message"]);
            assert_holds(&message, &[&format!("fares/{short}"), &format!("jam/{short}")]);
        }
        let project = project().with("data/releases/1.0.toml", "goals = ['jam/1.1', 'jam/2.1']");
        assert_holds(&project.run("gate --release 1.0", 1).out, &["describes a bug"]);
    }
}

#[test]
fn openspec_names_that_differ_only_in_signs_have_ids_of_their_own() {
    let names = ["F# kit", "F* kit", "F kit", "Tap & go"];
    let page = names.map(|name| format!("### Requirement: {name}\nIt SHALL ship.\n")).concat();
    let project = written_in("openspec").with("openspec/specs/fares/spec.md", &page);
    assert_eq!(
        ids(&project.build(0)),
        "fares/f-sharp-kit fares/f-star-kit fares/f-kit fares/tap--go"
    );
    project.write("openspec/specs/fares/spec.md", page.repeat(2));
    assert_holds(&project.run("check", 1).err, &["duplicate-requirement"]);
}

#[test]
fn any_openspec_heading_directly_under_requirements_is_one() {
    let page = "## Purpose\n\n### Why\n\n## Requirements\n\n### Requirement: Caps\nIt SHALL cap.\n\n### Refunds\nIt SHALL refund.\n\n#### Scenario: Twice\n\n### Passes\n\n#### Requirement: Ends\nIt SHALL end.\n";
    let project = written_in("openspec").with("openspec/specs/fares/spec.md", page);
    let project = citing(project, "# Verifies: fares/caps", "");
    assert_eq!(ids(&project.build(0)), "fares/caps fares/refunds fares/ends");
    assert_lacks(&project.text("report/requirements/fares-caps~a0e448215226.html"), &["refund"]);
    // The hash of the wording up to the next `Requirement:`, as an earlier `accept` stored it.
    project.write("data/accepted.toml", "format = 'proofbook.accepted/v1'\nhash = 'sha256-64'\n[requirements]\n'fares/caps' = 'd95caa48cb178e4a'\n");
    assert_eq!(project.build(0).standings(), "passing no-evidence no-evidence");
    project.write("openspec/specs/fares/spec.md", page.replace("cap.", "not cap."));
    assert_eq!(project.build(0).standings(), "suspect no-evidence no-evidence");
}

#[test]
fn a_no_break_space_after_a_heading_s_or_an_item_s_marker_hides_no_requirement() {
    for (syntax, path, file, text, expected) in LAYOUTS {
        let text = ["# ", "\n- ", "\n2. "].iter().fold(text.to_owned(), |text, marker| {
            text.replace(marker, &marker.replace(' ', "\u{a0}"))
        });
        let text = text.replace("FR-002a", "FR\u{2011}002a");
        let project = written_in(syntax).with(&format!("{path}/{file}"), text);
        assert_eq!(ids(&project.build(0)), expected);
    }
}
