use std::process::Command;

use crate::project::*;

#[test]
fn a_readme_is_its_folders_index_unless_an_index_is_beside_it() {
    let project = Project::new()
        .with("content/a.md", "[x](notes/README.md#log)")
        .with("content/notes/README.md", "# Notes\n## Log");
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    assert_holds(&project.main("a.html"), &["href=\"notes/index.html#log\""]);
    project.write("content/notes/index.md", "# Index");
    assert_eq!(
        project.build(0).diagnostics(),
        ["readme-beside-index content/notes/README.md:null"]
    );
    assert_holds(&project.main("a.html"), &["href=\"notes/README.html#log\""]);
}

#[test]
#[cfg(target_os = "linux")]
fn pages_that_would_be_one_file_on_a_disk_that_ignores_case_are_warned_of() {
    let project = Project::new().with("content/Fees.md", "# Upper");
    project.write("content/fees.markdown", "# Lower");
    assert_eq!(project.build(0).diagnostics(), ["duplicate-page content/fees.markdown:null"]);
    assert_holds(&project.main("Fees.html"), &["Upper"]);
    assert_holds(&project.main("fees.html"), &["Lower"]);
    // A page with the very same address is an error on any disk.
    project.write("content/fees.md", "# Third");
    assert_holds(&project.build(1).diagnostics().join("\n"), &["duplicate-page content/fees.md"]);
}

#[test]
fn odd_file_names_are_decoded_once_and_encoded_in_every_link() {
    let project = Project::new()
        .with("content/thé or 100%?.md", "# Tea")
        .with("content/a.md", "[x](th%C3%A9%20or%20100%25%3F.md)");
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    assert!(project.has("book/thé or 100%?.html"));
    assert_holds(&project.main("a.html"), &["href=\"th%C3%A9%20or%20100%25%3F.html\""]);
}

#[test]
fn a_folder_without_an_index_gets_one_in_natural_order() {
    let project = Project::new()
        .with("content/20-user_guide/s10.md", "# Ten")
        .with("content/20-user_guide/s2.md", "# Two\n\nIts summary.");
    project.build(0);
    let index = project.text("20-user_guide/index.html");
    assert_holds(&index, &["User guide", "Its summary."]);
    assert!(index.find("Two") < index.find("Ten"));
}

#[test]
fn github_flavoured_markdown_is_rendered() {
    let page = "+++\ntitle = 'Given'\n+++\nSee[^n] www https://example.org/a. Use <version> --now.\n\n[^n]: The note.\n\n> [!TIP]\n> Hm.\n\n- [x] done\n\n## GET /a/{id}\n\n```rust\nfn f() {}\n```\n";
    let project = Project::new().with("content/a.md", page);
    project.build(0);
    let main = project.main("a.html");
    assert_holds(
        &main,
        &[
            "<h1>Given</h1>",
            "href=\"https://example.org/a\"",
            "&lt;version&gt; --now",
            "alert-title\">Tip",
            "checked",
            "id=\"get-aid\">GET /a/{id}",
            "class=\"hl-k\">fn",
        ],
    );
    assert!(main.find("The note.") > main.find("hl-k"), "footnotes come last");
}

#[test]
fn fenced_text_is_neither_a_template_nor_a_definition_nor_a_mention() {
    let fenced =
        format!("# A\n```\n${{{{ secret }}}} {{% if %}} A-R1 Z-R9\n{}```\n", rules(&["Sample."]));
    let project = Project::new()
        .with("content/a.md", fenced)
        .with("content/b.md", format!("# B\n```text\nx\n```\n{}", rules(&["Real."])));
    let report = project.build(0);
    assert_eq!(
        (report.diagnostics().len(), &report.entry("requirements", "A-R1")["url"]),
        (0, &"b.html#A-R1".into())
    );
    assert_holds(&project.main("a.html"), &["${{ secret }} {% if %} A-R1 Z-R9"]);
}

#[test]
fn ids_become_links_in_prose_code_and_evidence() {
    let project = Project::new()
        .with("content/rules.md", rules(&["It MUST hold."]))
        .with("content/adr/0002-b.md", "# B")
        .with("content/a.md", "`A-R1`, ADR-2 and [A-R1](rules.md)")
        .with(JUNIT, junit(&[("t", "<failure message='breaks A-R1'/>")]));
    project.build(0);
    assert_eq!(
        project.main("a.html").matches("href=\"rules.html#A-R1\" title=\"It MUST hold.").count(),
        2
    );
    assert_holds(&project.main("a.html"), &["href=\"adr/0002-b.html\""]);
    assert_holds(&project.main("report/suites/unit.html"), &["href=\"../../rules.html#A-R1\""]);
}

#[test]
fn one_run_reports_every_problem_with_its_line() {
    let page = "---\ntitle: T\n---\n[a](gone.md)\n\n[b](rules.md#rule)\n\nZ-R1 ADR-0009\n\n[c](report/plugins/gone.html)\n";
    let project =
        Project::ready().with("content/a.md", page).with("content/rules.md", rules(&["One."]));
    let warnings = [
        "broken-link content/a.md:4",
        "dead-anchor content/a.md:6",
        "unknown-id content/a.md:8",
        "unknown-id content/a.md:8",
        "broken-link content/a.md:10",
    ];
    assert_eq!(project.build(0).diagnostics(), warnings);
    assert_holds(
        &project.run("check --strict", 1).err,
        &["content/a.md:6", "Did you mean `rules`?"],
    );
    assert_holds(&project.text("report/problems.html"), &["content/a.md:4"]);
    project.write("content/twice.md", rules(&["Again."]));
    assert_eq!(project.build(1).diagnostics()[0], "duplicate-requirement content/twice.md:5");
    assert_eq!(project.blockers(), "spec-error");
}

#[test]
fn raw_html_is_sanitized_unless_allowed() {
    let page = "# A {onclick=run()}\n\n<details onclick='run()'>\n\n[in](README.md) <a href='README.md'>too</a>\n\n</details>\n\n<script>run()</script>\n\n[x](JavaScript:run())";
    let project = Project::new().with("content/a.md", page);
    project.build(0);
    assert_lacks(&project.main("a.html"), &["run()"]);
    assert_holds(
        &project.main("a.html"),
        &["<details>", "href=\"index.html\">in", "href=\"index.html\">too"],
    );
    let project = project.configured("[proofbook]\nraw-html = 'allow'");
    project.build(0);
    assert_holds(&project.main("a.html"), &["<script>run()</script>"]);
}

#[cfg(feature = "diagrams")]
#[test]
fn a_diagram_is_drawn_or_else_named_and_shown_as_source() {
    let project = Project::new().with("content/a.md", "```mermaid\nflowchart LR\n  Seed --> Tree\n```\n\n```mermaid\nflowchart LR\n  a --> --> [\n```\n");
    assert_eq!(project.build(0).diagnostics(), ["bad-diagram content/a.md:6"]);
    assert_eq!(project.main("a.html").matches("<img").count(), 1);
    assert_holds(&project.text("a.html"), &["a --> --> ["]);
    assert!(project.site().iter().any(|(path, svg)| path.starts_with("proofbook/diagrams")
        && String::from_utf8_lossy(svg).contains("Tree")));
}

#[test]
fn a_bare_folder_publishes_only_markdown_and_what_it_refers_to() {
    let project = Project::empty()
        .with("a.md", "![x](used.png)")
        .with("used.png", "x")
        .with("secret.env", "x")
        .with("node_modules/b.md", "x")
        .with("static/c.txt", "x");
    project.build(0);
    let published = ["used.png", "secret.env", "node_modules/b.html", "c.txt", "index.html"]
        .map(|path| project.has(&format!("book/{path}")));
    assert_eq!(published, [true, false, false, false, true]);
    assert_lacks(&project.read("book/a.html"), &["chip release"]);
}

#[test]
fn templates_and_assets_can_be_replaced() {
    let own = "{% extends \"base.html\" %}{% block main %}<b>{{ page.title }} of {{ site.title }}</b>{{ content }}{% endblock %}";
    let project =
        Project::new().with("templates/page.html", own).with("static/proofbook/prose.css", "p{}");
    project.build(0);
    assert_holds(&project.main("index.html"), &["<b>Home of Test</b><h1"]);
    assert_eq!(project.read("book/proofbook/prose.css"), "p{}");
    project.write("templates/page.html", "\n{{ no_such_variable }}");
    assert_holds(&project.run("build", 2).err, &["templates/page.html:2", "no_such_variable"]);
}

#[test]
fn a_page_names_its_commit_and_admits_to_uncommitted_changes() {
    let project = Project::new().configured("[output.html]\ngit-repository-url = 'https://git.example/r'\nedit-url-template = 'https://git.example/r/edit/{path}'");
    for line in [
        "init -q",
        "add .",
        "-c user.name=t -c user.email=t@example.org -c commit.gpgsign=false commit -qm first",
    ] {
        assert!(
            Command::new("git")
                .args(line.split(' '))
                .current_dir(&project.root)
                .status()
                .unwrap()
                .success()
        );
    }
    project.build(0);
    assert_holds(
        &project.read("book/index.html"),
        &[
            "Rendered from <code>",
            "https://git.example/r/blob/",
            "https://git.example/r/edit/content/README.md",
        ],
    );
    assert!(!project.publishes("uncommitted"));
    project.write("content/README.md", "# Edited");
    project.build(0);
    assert_holds(&project.text("report/index.html"), &["with uncommitted changes"]);
}

// Verifies: PB-R26
#[test]
fn twice_the_pages_make_about_twice_the_site() {
    let size = |pages: usize| {
        let project = Project::new();
        (0..pages).for_each(|number| project.write(&format!("content/p{number}.md"), "# P"));
        project.build(0);
        assert_holds(&project.main("report/contents.html"), &[&format!("p{}.html", pages - 1)]);
        project.site().values().map(Vec::len).sum::<usize>()
    };
    assert!(size(400) * 10 < size(200) * 22);
}

// Verifies: PB-R25
#[test]
fn the_search_index_comes_in_small_shards() {
    let project = Project::new();
    for page in 0..40 {
        let words: String = (0..800).map(|word| format!("w{}x ", page * 400 + word)).collect();
        project.write(&format!("content/p{page}.md"), format!("# P\n\n{words}"));
    }
    project.build(0);
    let shards: Vec<_> = files(&project.root.join("book/proofbook/search"))
        .into_values()
        .map(|shard| shard.len())
        .collect();
    assert!(shards.len() > 20 && shards.iter().all(|size| *size < 30_000), "{shards:?}");
}

#[test]
fn entities_in_raw_html_are_read_as_their_characters() {
    let project = Project::new()
        .with("content/a.md", "<h1>Q&nbsp;&amp;&#32;A &copy;</h1>\n\n<a href='th&eacute;.md'>x</a>")
        .with("content/thé.md", "# Tea");
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    assert_holds(&project.read("book/a.html"), &["<title>Q &amp; A ©"]);
}

#[cfg(unix)]
#[test]
fn a_readme_and_an_index_are_one_page_if_one_is_a_link_to_the_other() {
    let project = Project::new()
        .with("content/x.md", "[a](a/README.md#A-R1) [b](b/index.md) [c](c/README.md)")
        .with("content/a/index.md", rules(&["Once."]))
        .with("content/b/README.md", "# B")
        .with("content/c/index.md", "# C")
        // A link, as git checks it out on Windows.
        .with("content/c/README.md", "index.md");
    for (target, link) in [("index.md", "a/README.md"), ("README.md", "b/index.md")] {
        std::os::unix::fs::symlink(target, project.root.join("content").join(link)).unwrap();
    }
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    assert_holds(&project.main("x.html"), &["a/index.html#A-R1", "b/index.html", "c/index.html"]);
    assert!(project.site().keys().all(|path| !path.ends_with("README.html")));
}

#[test]
fn pages_in_other_formats_get_one_warning_and_are_not_copied() {
    let project = Project::empty().with("docs/a.rst", "A\n=\n").with("docs/b/c.ADOC", "= C\n");
    assert_holds(&project.run("init", 0).err, &["docs/a.rst"]);
    assert_eq!(project.build(0).diagnostics(), ["not-markdown docs/a.rst:null"]);
    let said = project.run("check", 0).err;
    assert_holds(&said, &["docs/a.rst, docs/b/c.ADOC", "pandoc page.rst", "asciidoctor"]);
    assert!(!project.has("book/a.rst") && !project.has("book/b/c.ADOC"));

    project.write("docs/a.md", "[source](a.rst)");
    assert_eq!(project.build(0).diagnostics(), ["not-markdown docs/b/c.ADOC:null"]);
    assert!(project.has("book/a.rst"));
}
