//! A Markdown file that an MDX page imports is shown in that page.

use crate::project::*;

const RULE: &str = "### A-R1 Tickets\n\nA ticket MUST be sold\nonly once.\n";

fn docusaurus() -> Project {
    Project::empty().with("docusaurus.config.js", "").with("docs/index.md", "# Home")
}

#[test]
fn a_partial_is_shown_in_its_page_and_is_no_page_of_its_own() {
    let page = "import Terms from './_terms.mdx';\nimport Fee from './_fee.md';\n\n# Refunds\n<Terms />\nIt costs <Fee/> in all.\n\n\
                - <Terms />\n- Next\n\n```jsx\n<Terms />\n```\n\n[Lost](lost.md)\n";
    for project in [docusaurus(), Project::empty()] {
        let project = (project.with("docs/refunds.md", page).with("docs/_fee.md", "two coins\n"))
            .with(
                "docs/_terms.mdx",
                "---\ntitle: Hidden\n---\nBring the ticket.\n\nBe **early**.\n",
            );
        assert_eq!(project.build(0).diagnostics(), ["broken-link docs/refunds.md:15"]);
        let terms = "<p>Bring the ticket.</p><p>Be <strong>early</strong>.</p>";
        assert_in_order(
            &project.main("refunds.html").replace('\n', ""),
            &[terms, "<p>It costs two coins in all.</p>", &format!("<li>{terms}</li>"), "<pre"],
        );
        assert_lacks(&project.text("refunds.html"), &["import", "Hidden"]);
        assert_holds(&project.text("refunds.html"), &["<Terms />"]);
        assert!(!project.has("book/_terms.html") && !project.has("book/_fee.html"));
        assert_lacks(&project.run("build", 0).out, &["Left out"]);
    }
}

#[test]
fn a_requirement_in_a_partial_is_defined_once_however_many_pages_show_it() {
    let import = "import Rule from './_parts/rule.mdx';\n\n";
    let tabs = "<Tabs>\n  <TabItem value=\"a\">\n    <Rule />\n  </TabItem>\n</Tabs>\n";
    let project = (docusaurus()
        .with("docs/_parts/rule.mdx", format!("import X from 'x';\n\n{RULE}")))
    .with("docs/a.mdx", format!("{import}{tabs}"))
    .with("docs/b.mdx", format!("{import}<Rule />\n\n## Again\n\n<Rule />"));
    let report = project.build(0);
    assert_eq!(report.diagnostics(), ["mdx-left-out docs/b.mdx:3"]);
    assert_eq!(report.standings(), "no-evidence");
    for page in ["a.html", "b.html"] {
        assert_holds(&project.main(page), &["<p>A ticket MUST be sold\nonly once.</p>"]);
        assert_lacks(&project.text(page), &["import"]);
    }

    project.write("docs/c.md", RULE);
    assert_holds(&project.run("check", 1).err, &["duplicate-requirement", "A-R1"]);
}

#[test]
fn an_imported_page_stays_a_page_and_keeps_its_requirement() {
    let project = (docusaurus().with("docs/rules.md", RULE))
        .with("docs/a.mdx", "import { Content as Rules } from './rules.md'\n\n<Rules />");
    assert_eq!(project.build(0).entry("requirements", "A-R1")["url"], "rules.html#A-R1");
    assert_holds(&project.text("a.html"), &["A ticket MUST"]);
}

#[test]
fn imports_and_links_in_a_partial_start_from_its_own_folder() {
    let project = (Project::empty().with("website/docusaurus.config.js", ""))
        .with("docs/in/a.mdx", "import Outer from '@site/../docs/_parts/outer.mdx';\n\n<Outer />")
        .with(
            "docs/_parts/outer.mdx",
            "import Inner from './inner.md';\n\n[B](../b.md)\n\n<Inner />",
        )
        .with("docs/_parts/inner.md", "![Dot](dot.svg)")
        .with("docs/_parts/dot.svg", "<svg/>")
        .with("docs/b.md", "# B");
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    assert_holds(&project.main("in/a.html"), &["href=\"../b.html\"", "src=\"../_parts/dot.svg\""]);
    assert!(project.has("book/_parts/dot.svg"));

    project.write("docs/in/dot.svg", "<svg/>");
    project.write("docs/in/a.mdx", project.read("docs/in/a.mdx") + "\n\n![Other](dot.svg)");
    assert_eq!(project.build(0).diagnostics(), ["broken-link docs/in/a.mdx:5"]);
    assert_lacks(&project.main("in/a.html"), &["<img"]);
}

#[test]
fn what_a_page_cannot_show_of_a_partial_gets_a_warning() {
    let page = "import Rule from './_rule.mdx';\nimport Hello from './_hello.mdx';\n\n<Hello name=\"Ann\" />\n";
    let project = (docusaurus().with("docs/a.mdx", page).with("docs/_rule.mdx", RULE))
        .with("docs/_hello.mdx", "Hello, {props.name}.");
    assert_holds(
        &project.build(0).diagnostics().join(" "),
        &["unread-syntax docs/a.mdx:1", "unread-syntax docs/a.mdx:4"],
    );
}

#[test]
fn a_range_does_not_skip_the_requirement_of_a_partial_that_is_not_shown() {
    let ends = "## A-R0 First\n\n## A-R2 Last\n";
    for (path, rest, line) in [
        ("./_rule.mdx", "<!--\n<Rule />\n-->", 4),
        ("./_rule.mdx", "", 1),
        ("~/_rule.mdx", "<Rule />", 1),
    ] {
        let project =
            (Project::new().with("content/ends.md", ends).with("content/_rule.mdx", RULE))
                .with("content/a.mdx", format!("import Rule from '{path}';\n\n{rest}"))
                .with("docusaurus.config.js", "")
                .with("data/releases/1.0.toml", "goals = ['A-R0..R2']");
        let report = project.gate("--release 1.0");
        assert!(
            project.build(0).diagnostics().contains(&format!("unread-syntax content/a.mdx:{line}")),
            "{rest}"
        );
        assert!(
            report.findings().iter().any(|found| plain(&found["message"]).contains("A-R1")),
            "{rest}"
        );
    }
}

#[test]
fn a_circle_a_missing_file_and_a_file_outside_the_project_are_refused() {
    let showing = |path: &str| format!("import Part from '{path}';\n\n<Part />\n");
    for (path, why) in [
        ("./_one.mdx", "imports itself"),
        ("./a.mdx", "imports itself"),
        ("./_gone.mdx", "leads to nothing"),
        ("../../secret.md", "outside the project"),
    ] {
        let project = (docusaurus().with("docs/a.mdx", showing(path)))
            .with("docs/_one.mdx", showing("./_two.mdx"))
            .with("docs/_two.mdx", showing("./_one.mdx"));
        project.write("../secret.md", "Private.");
        assert_holds(&project.run("check", 1).err, &["missing-include", "docs/a.mdx:3", why]);
    }
}
