//! Mermaid diagrams, drawn at build time. Each is an SVG file behind `<img>`, where no script can run.

#[cfg(feature = "diagrams")]
use super::mermaid::draw;
use super::writer::Prose;
use crate::diagnostic::Problem;
use crate::route::ASSETS;
use crate::site::files::lock;
use crate::site::ids::escaped;
use crate::source::sha256;
use crate::words::{abridge, one_line, regex};

/// A diagram that is wider than this, in pixels, has text of under 6.5 pt when it is shrunk to the width of a sheet.
const WIDEST_ON_PAPER: u32 = 1200;
/// Such a diagram is also printed in parts of this width. Neighbours overlap, so that a label is whole in one of them.
const PART_WIDTH: u32 = 1000;
const LEAST_OVERLAP: u32 = 220;
/// An author can ask for a drawing of any width.
const MOST_PARTS: u32 = 50;

/// The HTML of a diagram. If the diagram cannot be drawn, warns and returns `None`, and the source is shown.
pub fn figure(prose: Prose, source: &str, offset: usize) -> Option<String> {
    let (site, page) = (prose.site, prose.source());
    let svg = draw(source)
        .map_err(|Problem { message, hint, .. }| {
            let problem = Problem::new(
                format!("the diagram cannot be drawn: {}", abridge(&one_line(&message), 300)),
                hint,
            );
            site.files
                .warn(problem.at(page.line_finder()(offset)).warning("bad-diagram", &page.file));
        })
        .ok()?;
    let url = format!("{ASSETS}/diagrams/{}.svg", sha256(source.as_bytes(), 16));
    let size = regex!(r#"viewBox="[^ ]+ [^ ]+ ([0-9]+)[^ ]* ([0-9]+)"#).captures(&svg);
    let size = size.and_then(|size| Some([size[1].parse().ok()?, size[2].parse().ok()?]));
    // Below three quarters of its size a diagram is hard to read, so it scrolls instead.
    let attributes = size.map_or_else(String::new, |[width, height]| {
        format!(" width=\"{width}\" height=\"{height}\" style=\"min-width:calc({width}px * .75)\"")
    });
    let title = regex!(r"(?m)^[ \t]*(?:accTitle|title) *:? *(.+)$").captures(source);
    let alt = escaped(title.as_ref().map_or("Diagram; its source follows", |title| &title[1]));
    // An author who sets a text colour has matched it to the fill, so the dark theme does not invert that diagram.
    let sets_colour = regex!(r"(?:style|classDef) .*[ ,]color *:").is_match(source);
    let class = if sets_colour { "diagram as-drawn" } else { "diagram" };
    let (src, source) = (escaped(&prose.href(&url)), escaped(source));
    let parts = size.map(|size| printed_parts(&src, size)).unwrap_or_default();
    lock(&site.diagrams).insert(url, svg);
    Some(format!(
        "<figure class=\"{class}\"><a href=\"{src}\"><img src=\"{src}\" alt=\"{alt}\"{attributes}></a>\
         <details><summary>Diagram source</summary><pre tabindex=\"0\"><code>{source}</code></pre></details></figure>\n{parts}"
    ))
}

/// A wide diagram again, in enlarged parts from left to right, which only paper shows. Empty for any other diagram.
fn printed_parts(src: &str, [width, height]: [u32; 2]) -> String {
    if width <= WIDEST_ON_PAPER {
        return String::new();
    }
    let count = (width - LEAST_OVERLAP).div_ceil(PART_WIDTH - LEAST_OVERLAP).min(MOST_PARTS);
    let parts = (1..=count).map(|number| {
        let percent = f64::from(number - 1) * 100.0 / f64::from(count - 1);
        format!(
            "<p>Enlarged, from left to right: part {number} of {count}</p>\
             <img src=\"{src}\" alt=\"\" style=\"aspect-ratio:{PART_WIDTH}/{height};object-position:{percent:.1}% 0\">"
        )
    });
    format!("<div class=\"diagram-parts\">{}</div>\n", parts.collect::<String>())
}

#[cfg(not(feature = "diagrams"))]
fn draw(_: &str) -> Result<String, Problem> {
    Err(Problem::new(
        "this proofbook was built without diagrams",
        "Install it with the default features.",
    ))
}
