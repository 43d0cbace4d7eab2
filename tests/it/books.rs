use crate::project::*;

fn book(summary: &str) -> Project {
    Project::empty().configured("").with("src/SUMMARY.md", summary)
}

#[test]
fn the_first_chapter_is_the_front_page_with_its_links_made_from_there() {
    let project = book("- [A](start/a.md)\n- [B](start/b.md)")
        .with("src/start/a.md", "[b](b.md)")
        .with("src/start/b.md", "# B");
    project.build(0);
    assert_holds(&project.main("index.html"), &["href=\"start/b.html\""]);
    assert_holds(&project.main("start/a.html"), &["href=\"b.html\""]);
}

#[test]
fn the_summary_gives_order_numbers_parts_and_drafts() {
    let project = book("# Summary\n\n[Pre](z.md)\n\n# Part *One*\n\n- [A](<./a b.md>)\n  - [Draft]()\n\n---\n\n- [Gone](gone.md)\n").with("src/z.md", "z").with("src/a b.md", "a");
    assert_eq!(project.build(0).diagnostics(), ["missing-chapter src/SUMMARY.md:12"]);
    assert_holds(
        &project.read("book/z.html"),
        &[
            "part\"><span>Part One",
            "<b>1.</b> A",
            "<b>1.1.</b> Draft",
            "<b>2.</b> Gone",
            "rel=\"next\" href=\"a%20b.html\"",
        ],
    );
    assert!(!project.has("src/gone.md"));
}

#[test]
fn an_unlisted_page_is_built_if_it_is_linked() {
    let project = book("- [A](a.md)")
        .with("src/a.md", "[x](extra/linked.md)")
        .with("src/extra/linked.md", "x")
        .with("src/draft.md", "x");
    project.build(0);
    assert!(project.has("book/extra/linked.html") && !project.has("book/draft.html"));
}

#[test]
fn includes_expand_and_later_lines_keep_their_numbers() {
    let page = "```rust\n{{#rustdoc_include ../main.rs:2}}\n## shown\n```\n{{#include part.md}}\n\n\\{{#include as-text}} [x](gone.md)\n";
    let project = book("- [A](a.md)")
        .with("src/a.md", page)
        .with("src/part.md", rules(&["Once."]))
        .with("main.rs", "first\nsecond\n");
    assert_eq!(project.build(0).diagnostics(), ["broken-link src/a.md:7"]);
    assert_holds(
        &project.main("a.html"),
        &[
            "<span class=\"boring\">first\n</span>second\n# shown",
            "id=\"A-R1\"",
            "{{#include as-text}}",
        ],
    );
}

#[test]
fn a_missing_include_or_anchor_is_an_error_with_its_line() {
    let project = book("- [A](a.md)")
        .with("src/a.md", "# A\n{{#include gone.rs}}\n{{#include a.txt:nowhere}}")
        .with("src/a.txt", "x");
    assert_eq!(
        project.build(1).diagnostics(),
        ["missing-include src/a.md:2", "missing-include src/a.md:3"]
    );
}

#[test]
fn mdbooks_keys_act_or_get_one_warning() {
    let keys = "multilingual = false\nlanguage = 'fr'\n[preprocessor.toc]\n[preprocessor.mermaid]\n[output.html]\nadditional-css = ['own.css']\nmathjax-support = true\ncname = 'docs.example'\n\
                [output.html.redirect]\n'/old/page.html' = '../a.html'\n'/a.html#x' = 'b.html'\n'/../out.html' = 'a.html'";
    let project = book("- [A](a.md)").configured(keys).with("own.css", "p{}").with(
        "src/a.md",
        "## A -- \"b\" {#own .wide}\n## C -- d\n\\\\(x^2\\\\)\n\nTerm\n: Meaning",
    );
    assert_eq!(
        project.build(0).diagnostics(),
        ["bad-redirect book.toml:null", "unsupported-key book.toml:null"]
    );
    assert_holds(
        &project.read("book/a.html"),
        &[
            "lang=\"fr\"",
            "href=\"own.css\"",
            "id=\"own\" class=\"wide\">A – “b”",
            "id=\"c----d\"",
            "<msup>",
            "<dt>Term",
            "data-from=\"#x\"",
        ],
    );
    assert_holds(&project.read("book/old/page.html"), &["URL=../a.html"]);
    assert_eq!(project.read("book/CNAME"), "docs.example\n");
    assert!(!project.has("out.html"));
}

#[test]
fn a_page_that_is_only_quoted_from_is_still_a_page() {
    let project = Project::new()
        .with("content/a.md", "{{#include rules.md:1}}")
        .with("content/rules.md", rules(&["Kept."]));
    assert_eq!(project.build(0).entry("requirements", "A-R1")["url"], "rules.html#A-R1");
}

#[test]
fn includes_take_what_mdbook_takes() {
    let cases = [
        ("{{#include f.txt:x}}", "two"),
        ("{{#include f.txt:x:9}}", "two"),
        ("{{#rustdoc_include f.txt:x}}", "# one\ntwo\nfour"),
        ("{{#include f.txt:0}}", "one"),
        ("{{#include f.txt:0:1}}", "one"),
        ("{{#include f.txt:6:end}}", "four\nANCHOR_END: x"),
        ("{{#include f.txt:1 and a remark}}", "one"),
        ("{{\n#include\nf.txt:1\n}}", "one"),
        ("{{#include a b.txt}}", "spaced"),
        ("{{ #include }}", "{{ #include }}"),
        ("{{#include   }}", "{{#include   }}"),
    ];
    let page: String = cases.iter().map(|it| format!("```text\n<{}>\n```\n", it.0)).collect();
    let project = book("- [A](a.md)")
        .with("src/a.md", page)
        .with("src/a b.txt", "spaced")
        .with("src/f.txt", "one\nANCHOR: x\ntwo\nANCHOR_END: x\nANCHOR: x\nfour\nANCHOR_END: x\n");
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    let wanted = cases.map(|it| format!("<{}>", it.1));
    assert_in_order(&project.text("a.html"), &wanted.each_ref().map(String::as_str));
}

#[test]
fn lines_keep_their_numbers_after_a_directive_over_several_lines() {
    let page = "{{#include\nf.txt:1}}\n\n[a](x.md)\n\n{{#include\n\nf.txt}}\n\n[b](y.md)\n{{#include\ngone}}\n\n[c](z.md)";
    let project = book("- [A](a.md)").with("src/a.md", page).with("src/f.txt", "1\n2\n3\n4\n5\n");
    assert_eq!(
        project.build(1).diagnostics(),
        [
            "missing-include src/a.md:11",
            "broken-link src/a.md:4",
            "broken-link src/a.md:10",
            "broken-link src/a.md:14"
        ]
    );
}

#[test]
fn a_book_that_a_content_folder_hides_is_named_with_the_key_to_set() {
    let project = book("- [A](a.md)").with("src/a.md", "# A").with("content/note.md", "# Note");
    assert_eq!(project.build(0).diagnostics(), ["unread-folder src/SUMMARY.md:null"]);
    assert_holds(&project.run("init", 0).err, &["`src` are not read", "src = \"src\""]);
    let project = project.configured("src = 'content'");
    assert_eq!(project.build(0).diagnostics(), [""; 0]);

    project.remove("book.toml");
    assert_holds(&project.run("init", 0).err, &["`content` are not read"]);
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
    assert!(project.has("book/a.html"));
}

#[test]
fn init_says_what_to_set_when_the_source_folder_is_missing() {
    let project = book("- [A](a.md)").configured("src = 'pages'");
    for command in ["init", "build"] {
        let said = project.run(command, 2).err;
        assert_holds(&said, &["book.toml:3", "`pages` does not exist", "src = \"src\""]);
    }
    assert!(!project.has("data"));
}

#[test]
fn a_starlight_site_is_read_from_its_own_folder() {
    let project = Project::empty()
        .with("README.md", "# Repository")
        .with("src/content/docs/guides/a.mdx", rules(&["It MUST add up."]));
    assert_eq!(project.build(0).entry("requirements", "A-R1")["url"], "guides/a.html#A-R1");

    project.write("docs/note.md", "# Note");
    assert_eq!(project.build(0).diagnostics(), ["unread-folder src/content/docs:null"]);
    project.run("init", 0);
    assert_holds(&project.read("book.toml"), &["src = \"src/content/docs\""]);
}
