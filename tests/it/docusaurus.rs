use crate::project::*;

#[test]
fn call_outs_nest_and_stay_in_their_list_items() {
    let text = "::::tip[Outer `x`]\nOne.\n:::danger Inner\nTwo.\n:::\n::::\n\nOut.\n\n- Item\n\n  :::note\n\n  Three.\n\n  :::\n\n- Next\n\n:::info\n- last\n:::\n\nEnd.\n";
    let project = Project::new().with("content/a.md", text);
    project.build(0);
    assert_in_order(
        &project.main("a.html").replace('\n', ""),
        &[
            "Outer <code>x</code></p><p>One.</p>",
            "warning\"><p class=\"title\">Inner</p><p>Two.</p></div></div><p>Out.</p>",
            "<li><p>Item</p><div class=\"admonition\">",
            "<p>Three.</p></div></li><li><p>Next",
            "<li>last</li></ul></div><p>End.</p>",
        ],
    );
}

#[test]
fn mdx_is_a_page_without_its_code_and_with_one_warning() {
    let text = r#"---
title: Fares
---
import Tabs from '@theme/Tabs';
export const Box = ({children}) => (
  <b>{children}</b>
);

{/* A remark. */}

<Tabs>
  <TabItem value="a" label="Adult">
    ### A-R1 Pay

    In <Box color={{a: 1}}>coins</Box>, see [x](gone.mdx).
  </TabItem>
  <TabItem value="child" default>Free.</TabItem>
</Tabs>

<Chart
  data={[1 > 0]}
/>

```jsx
import Kept from 'here';
<Kept />
```

## Then A-R9
"#;
    let project = Project::new()
        .with("content/a.mdx", text)
        .with("content/b.md", "import X from '@site/x';\n\n<X />\n\n[a](a.mdx#A-R1) [a](./a)");
    let report = project.build(0);
    assert_eq!(
        report.diagnostics(),
        [
            "mdx-left-out content/a.mdx:4",
            "broken-link content/a.mdx:15",
            "unknown-id content/a.mdx:29"
        ]
    );
    let warning = plain(&report.0["diagnostics"][0]["message"]);
    assert_holds(&warning, &["2 pages", "content/b.md", "<Box>", "<Chart>", "<X>"]);
    assert_eq!(report.entry("requirements", "A-R1")["url"], "a.html#A-R1");
    let shown = project.text("a.html");
    assert_in_order(
        &shown,
        &["Adult", "In coins, see", "child", "Free.", "import Kept", "<Kept />"],
    );
    assert_lacks(&shown, &["@theme", "export", "remark", "TabItem", "Chart", "data="]);
    assert_lacks(&project.text("b.html"), &["import"]);
    assert!(!project.has("book/a.mdx"));
}

#[test]
fn positions_order_pages_and_folders() {
    let at =
        |position: &str, title: &str| format!("---\nsidebar_position: {position}\n---\n# {title}");
    let project = Project::new()
        .with("content/a.md", "# Unplaced")
        .with("content/b.md", at("10", "Tenth"))
        .with("content/c.md", at("1\nsidebar_label: Short", "First"))
        .with("content/d/_category_.json", r#"{"label": "Basics", "position": 2.5, "link": {}}"#)
        .with("content/d/x.md", at("2", "Later"))
        .with("content/d/y.md", at("-1", "Sooner"))
        .with("content/e/index.md", at("2", "Second"))
        .with("content/f/_category_.yml", "label: F\nposition: soon");
    assert_eq!(project.build(0).diagnostics(), ["bad-navigation content/f/_category_.yml:2"]);
    let page = project.read("book/index.html");
    assert_in_order(
        &page[page.find("class=\"sidebar\"").unwrap()..],
        &["Home", "Short", "Second", "Basics", "Sooner", "Later", "Tenth", "Unplaced"],
    );
}

#[test]
fn a_link_by_slug_id_or_unnumbered_name_leads_to_the_page() {
    let links = "[a](./setup) [b](/docs/use/own#part) [c](/docs/start) [d](@site/docs/01-use/c.md)\n\n[e](/docs/gone)";
    let project = Project::empty()
        .with("docs/01-use/a.md", links)
        .with("docs/01-use/02-setup.mdx", "# Setup")
        .with("docs/01-use/b.md", "---\nid: own\n---\n## Part")
        .with("docs/01-use/c.md", "---\nslug: /start\n---\n");
    assert_eq!(project.build(0).diagnostics(), ["broken-link docs/01-use/a.md:3"]);
    assert_in_order(
        &project.main("01-use/a.html"),
        &["\"02-setup.html\">a", "\"b.html#part\">b", "\"c.html\">c", "\"c.html\">d"],
    );
}
