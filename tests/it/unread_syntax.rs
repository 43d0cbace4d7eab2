//! Other tools' syntax that proofbook does not read gets a warning, so that no text is lost in silence.

use crate::project::*;

const UNREAD: [&str; 12] = [
    "::: shop.fees",
    "::: code-group",
    ":::{include} terms.md",
    "{% include-markdown \"../README.md\" %}",
    "{%- include terms.md -%}",
    "{{< include terms.qmd >}}",
    "<!--@include: ./terms.md-->",
    "<!-- @include: ./terms.md{3,} -->",
    "<<< @/snippets/fee.js{2}",
    "--8<-- \"terms.md\"",
    "{!terms.md!}",
    "import Terms from '~/terms.mdx';",
];

/// A project with one page for each piece of unread syntax, which `wrap` puts in its page.
fn pages(wrap: impl Fn(&str) -> String) -> Project {
    let each = UNREAD.iter().zip('a'..);
    each.fold(Project::new(), |project, (syntax, name)| {
        project.with(&format!("content/{name}.md"), wrap(syntax))
    })
}

#[test]
fn syntax_that_is_not_read_gets_a_warning_on_its_line() {
    let expected =
        ('a'..).take(UNREAD.len()).map(|name| format!("unread-syntax content/{name}.md:7"));
    let expected: Vec<_> = expected.collect();
    for (before, margin) in [("Words.", ""), ("> Quoted.", "> "), ("!!! note", "    ")] {
        let project =
            pages(|syntax| format!("---\ntitle: A\n---\n\n{before}\n\n{margin}{syntax}\n"));
        let report = project.build(0);
        assert_eq!(report.diagnostics(), expected, "{before}");
        assert_holds(
            &plain(&report.0["diagnostics"][0]["message"]),
            &["`::: shop.fees` is not read"],
        );
        assert_holds(&project.run("check --strict", 1).err, &["{{#include FILE}}"]);
    }
}

#[test]
fn an_include_is_found_within_a_sentence_and_within_html() {
    let text = "`{% include a %}` and {% include b %}.\n\n<div>\n{% include c %}\n</div>\n\nSee <!--@include: d.md-->.\n";
    let report = Project::new().with("content/a.md", text).build(0);
    assert_eq!(
        report.diagnostics(),
        [1, 4, 7].map(|line| format!("unread-syntax content/a.md:{line}"))
    );
}

#[test]
fn the_same_syntax_in_code_gets_no_warning() {
    let project = pages(|syntax| {
        let fenced = format!("```md\n{syntax}\n```\n\n:::tip\n~~~\n{syntax}\n~~~\n:::");
        format!(
            "`{syntax}`\n\n    {syntax}\n\n{fenced}\n\n<pre>\n{syntax}\n</pre>\n\nIn <code>{syntax}</code>.\n"
        )
    });
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
}

#[test]
fn call_outs_comments_and_plain_words_get_no_warning() {
    let text = "::: warning Mind `this`\nA.\n:::\n\n- Item\n\n  :::note\n  B.\n  :::\n\n<!--\n::: shop.fees\n-->\n\n\
                \\{% include a %} and a ::: b, x <<< y, {props.name}.\n\n<<<<<<< HEAD\n";
    let project = Project::new().with("content/a.md", text).with("content/b.mdx", text);
    assert_eq!(project.build(0).diagnostics(), [""; 0]);
}
