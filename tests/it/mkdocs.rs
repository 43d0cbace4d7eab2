use crate::project::*;

fn page(text: &str) -> Project {
    Project::new().with("content/a.md", text)
}

/// The HTML of a page, with no line breaks.
fn html_of(text: &str) -> String {
    let project = page(text);
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    project.main("a.html").replace('\n', "")
}

#[test]
fn call_outs_take_any_words_before_their_title_and_may_fold() {
    let html = html_of(
        "!!! note inline end \"A *b*\"\n    One.\n\n    Two.\n\nOut.\n\n!!! danger\n\tThree.\n\n\
         ??? tip \"Shut\"\n\n    Four.\n\n???+ tip\n    Five.\n\n\
         /// admonition | Slashes\n    type: warning\n\nSix.\n///\n",
    );
    assert_in_order(
        &html,
        &[
            "<p class=\"title\">A <em>b</em></p><p>One.</p><p>Two.</p></div><p>Out.</p>",
            "admonition warning\"><p class=\"title\">Danger</p><p>Three.</p></div>",
            "<details><summary class=\"title\">Shut</summary>",
            "<details open><summary class=\"title\">Tip</summary>",
            "admonition warning\"><p class=\"title\">Slashes</p><p>Six.</p></div>",
        ],
    );
}

#[test]
fn a_call_out_in_a_list_stays_in_its_item() {
    let html =
        html_of("1. First\n\n    !!! note\n        Inside.\n\n        - deep\n\n2. Second\n");
    assert_in_order(
        &html,
        &[
            "<ol><li><p>First</p><div",
            "<p>Inside.</p><ul><li>deep</li></ul></div></li><li><p>Second",
        ],
    );
    assert_eq!(html.matches("<ol").count(), 1);
}

#[test]
fn tabs_that_follow_each_other_are_one_set_with_one_open() {
    let html = html_of(
        "=== \"A\"\n    ```text\n    a\n    ```\n\n===+ \"B\"\n    !!! note\n        b\n\n===! \"C\"\n    c\n\n\
         Between.\n\n/// tab | D\nd\n///\n\n/// tab | E\ne\n///\n",
    );
    assert_eq!(html.matches("class=\"tab-set\"").count(), 3);
    assert_in_order(
        &html,
        &[
            "\"><summary>A",
            "<pre",
            " open><summary>B",
            " open><summary>C",
            " open><summary>D",
            "\"><summary>E",
        ],
    );
    assert_eq!(html.matches("<div").count(), html.matches("</div>").count());
}

#[test]
fn marks_in_code_and_in_prose_stay_text() {
    let text = "```\n!!! note\n    x\n:::tip\n/// tab\n```\n\n    === \"A\"\n\n!!! Look out, it bites!\n\n::: module.name\n";
    let project = page(text);
    project.build(0);
    assert_in_order(
        &project.text("a.html"),
        &["!!! note\n    x\n:::tip\n/// tab", "=== \"A\"", "!!! Look out", "::: module.name"],
    );
}

#[test]
fn requirements_in_call_outs_and_tabs_are_found_and_lines_stay_true() {
    let text = "---\ntitle: T\n---\n!!! note\n\n    | ID | Text |\n    |---|---|\n    | **A-R1** | Once. |\n\n\
                === \"Tab\"\n\n    ### A-R2 Twice\n\n    See [x](gone.md).\n\nAfter A-R9.\n";
    for text in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let project = page(&text);
        let report = project.build(0);
        assert_eq!(report.standings(), "no-evidence no-evidence");
        assert_holds(&project.main("a.html"), &["id=\"A-R1\"", "id=\"A-R2\""]);
        let listed = project.text("report/requirements/index.html");
        assert_holds(&listed, &["Once.", "Twice. See x."]);
        assert_lacks(&listed, &["After"]);
        assert_eq!(
            report.diagnostics(),
            ["broken-link content/a.md:14", "unknown-id content/a.md:16"]
        );
    }
}

/// The hashes are those that a version which read no call-outs, tabs or MDX accepted.
#[test]
fn accepted_wording_keeps_its_hash() {
    let project = Project::ready()
        .with("content/a.md", "### A-R1 One\n\n!!! note\n\n    ### Aside\n\n    Text.\n\n:::tip\nMore.\n:::\n\n## End\n")
        .with("content/b.md", "import Tabs from '@theme/Tabs';\n\n### A-R2 Two\n\n<Tabs>\n## Aside\n</Tabs>\n\nText.\n")
        .with("content/adr/0001-a.md", "# A\n\n| Status | Date | Author |\n|-|-|-|\n| Accepted | 2026-01-02 | crew |\n\n!!! note\n\n    Date: 2026-01-02\n")
        .with("data/links.toml", ["A-R1", "A-R2", "ADR-0001"].map(|id| link("plugin/fine", "ok", id)).concat());
    project.run("accept A-R1 A-R2 ADR-0001", 0);
    assert_holds(
        &project.read("data/accepted.toml"),
        &["f1566cde6a884b75", "facd378b3b44c69e", "c8bb68957152180b"],
    );
}

#[test]
fn a_link_by_address_leads_to_the_page() {
    let project = Project::empty()
        .with("docs/index.md", "[x](guide/start/)")
        .with("docs/faq.md", "# Top")
        .with("docs/guide/faq.md", "## In & out\n## Café\n## Café")
        .with("docs/guide/pic.png", "")
        .with(
            "docs/guide/other.md",
            "[a](../start/) [b](../../faq/)\n\n[c](../start.md) [d](../gone/)",
        )
        .with("docs/guide/start.md", "# Start");
    let broken = ["broken-link docs/guide/other.md:3"; 2];
    assert_eq!(project.build(0).diagnostics(), broken);
    assert_in_order(&project.main("guide/other.html"), &["\"start.html\">a", "\"../faq.html\">b"]);

    // Where two readings lead to a page, only MkDocs's own file says which is meant.
    project.write("mkdocs.yml", "site_name: Ferry");
    project.write(
        "docs/guide/start.md",
        "[a](../faq/#in-out) [b](faq.md#cafe_1) <img src='../pic.png'>",
    );
    assert_eq!(project.build(0).diagnostics(), broken);
    assert_in_order(
        &project.main("guide/start.html"),
        &["\"faq.html#in--out\">a", "\"faq.html#caf%C3%A9-1\">b", "src=\"pic.png\""],
    );
}

#[test]
fn init_adopts_the_folder_and_the_order_of_mkdocs() {
    let yaml = "site_name: Ferry\ndocs_dir: manual\nnav:\n  - Welcome: index.md\n  - z.md\n  - Using it:\n      - Last first: use/b.md\n      - use/a.md\n  - Source: https://example.org/\n  - gone.md\n\
                extra:\n  key: !ENV [KEY, none]\n  format: !!python/name:some.function\n";
    let mut project = Project::empty().with("mkdocs.yml", yaml).with("docs/old.md", "# Old");
    for name in ["index", "z", "use/a", "use/b", "more/extra"] {
        project = project.with(&format!("manual/{name}.md"), format!("# Page {name}"));
    }
    assert_eq!(project.build(0).diagnostics(), ["unread-folder mkdocs.yml:null"]);
    assert_holds(&project.run("init", 0).out, &["Adopted the Markdown in `manual`", "mkdocs.yml"]);
    assert_holds(&project.read("book.toml"), &["title = \"Ferry\"", "src = \"manual\""]);
    assert_eq!(project.build(0).diagnostics(), ["missing-chapter mkdocs.yml:10"]);
    let page = project.read("book/use/b.html");
    assert_in_order(
        &page[page.find("class=\"sidebar\"").unwrap()..],
        &["Welcome", "Page z", "Using it", "Last first", "Page use/a", "More"],
    );
    assert_holds(
        &page,
        &["rel=\"prev\" href=\"../z.html\"", "rel=\"next\" href=\"../use/a.html\""],
    );
}

#[test]
fn a_mkdocs_file_that_cannot_be_followed_is_named() {
    let project = Project::empty().with("docs/a.md", "# A").with("mkdocs.yml", "a: b\nnav: c: d\n");
    assert_eq!(project.build(0).diagnostics(), ["bad-navigation mkdocs.yml:2"]);
    assert_holds(&project.run("init", 0).err, &["mkdocs.yml:2"]);
    project.remove("book.toml");
    project.write("mkdocs.yml", "docs_dir: gone");
    assert_holds(&project.run("init", 2).err, &["`gone`", "docs_dir"]);
    assert!(!project.has("book.toml"));
}

#[test]
fn a_requirement_is_not_lost_to_html_that_opens_a_call_out() {
    let text = ":::note\n<br>\n### A-R1 Once\n:::\n";
    let project = page(text).with("content/b.mdx", text.replace("R1", "R2"));
    assert_eq!(project.build(0).standings(), "no-evidence no-evidence");
    assert_holds(&project.main("b.html"), &["id=\"A-R2\""]);
}

#[test]
fn a_requirement_that_html_would_hide_is_found_unless_it_is_commented_out() {
    for (text, standings) in [
        ("<div class=\"grid\" markdown>\n### A-R1 Once\n\nIt MUST.\n</div>\n", "no-evidence"),
        ("<div markdown>\n| Id | Text |\n|-|-|\n| **A-R1** | It MUST. |\n</div>\n", "no-evidence"),
        ("<details>\n<summary>More</summary>\n### A-R1 Once\n</details>\n", "no-evidence"),
        (
            "<Tabs>\n  <TabItem value=\"a\">\n\n    ### A-R1 Once\n\n  </TabItem>\n</Tabs>\n",
            "no-evidence",
        ),
        ("<div markdown>\n<pre>a</pre>\n### A-R1 Once\n</div>\n", "no-evidence"),
        ("<!--\n### A-R1 Once\n-->\n", ""),
        ("<div>\n<pre>\n### A-R1 Once\n</pre>\n</div>\n", ""),
    ] {
        let project = page(text);
        assert_eq!(project.build(0).standings(), standings, "{text}");
        assert_eq!(project.main("a.html").contains("id=\"A-R1\""), !standings.is_empty(), "{text}");
    }
}
