//! Removes scripts, and anything that would load from another host, from the HTML that an author wrote.

use std::sync::LazyLock;

use ammonia::Builder;

use crate::spec::html::TAGS;

const MATH: [&str; 22] = [
    "math",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    "mrow",
    "mfrac",
    "msqrt",
    "mroot",
    "msub",
    "msup",
    "msubsup",
    "munder",
    "mover",
    "munderover",
    "mtable",
    "mtr",
    "mtd",
    "mstyle",
    "mpadded",
    "semantics",
];

static SANITIZER: LazyLock<Builder<'static>> = LazyLock::new(|| {
    let mut builder = Builder::default();
    builder
        .tags(TAGS.iter().copied().chain(MATH).collect())
        .link_rel(None)
        .add_generic_attributes([
            "id",
            "class",
            "style",
            "align",
            "dir",
            "tabindex",
            "width",
            "height",
            "aria-label",
            "aria-hidden",
        ])
        .add_generic_attributes([
            "display",
            "displaystyle",
            "mathvariant",
            "stretchy",
            "linethickness",
            "movablelimits",
        ])
        .filter_style_properties(
            [
                "text-align",
                "vertical-align",
                "width",
                "min-width",
                "max-width",
                "height",
                "aspect-ratio",
                "object-position",
                "float",
                "color",
                "font-weight",
                "font-style",
            ]
            .into(),
        )
        .add_tag_attributes("a", ["name"])
        .add_tag_attributes("img", ["srcset", "loading"])
        .add_tag_attributes("source", ["src", "srcset", "media", "type"])
        .add_tag_attributes("video", ["src", "poster", "controls"])
        .add_tag_attributes("audio", ["src", "controls"])
        .add_tag_attributes("details", ["open", "name"])
        .add_tag_attributes("input", ["checked"])
        .set_tag_attribute_value("input", "type", "checkbox")
        .attribute_filter(|tag, attribute, value| {
            let is_data = crate::route::url::scheme(value).is_some_and(|scheme| scheme == "data");
            (!is_data || tag == "img" || attribute == "title").then(|| value.into())
        })
        .add_url_schemes(["data"])
        .add_tag_attributes("input", ["disabled"]);
    builder
});

pub fn clean(html: &str) -> String {
    SANITIZER.clean(html).to_string()
}
