//! Output for a pull request or a job summary.

use super::terminal::scope;
use crate::address::Addresses;
use crate::assess::{Gate, Trouble};
use crate::config::Config;
use crate::route::url;
use crate::verdict::{Label, Tone};
use crate::words::{abridge, as_markdown, one_line, regex};

/// The room for all lists together. A comment on GitHub holds 65,536 characters, and the headings need some of those.
const LIST_BYTES: usize = 54_000;
/// The most that is shown of one text of a user's.
const TEXT_BYTES: usize = 1200;

/// A heading, and the lines of its list.
struct Section {
    heading: String,
    lines: Vec<String>,
}

pub fn gate(gate: &Gate, config: &Config, addresses: &Addresses, subjects: &[String]) -> String {
    let (glyph, answer) = (gate.status().label().glyph, escape(&gate.answer()));
    let (day, scope) = (config.policy.as_of, scope(subjects, escape));
    let readiness = config.base.absolute(&config.routes.readiness());
    let link = readiness.map_or(String::new(), |url| format!(" [Open the readiness page]({url})."));
    let head = format!("## {glyph} {answer}\n\n{} As of {day}{scope}.{link}\n", gate.because());
    let sections = gate.groups().map(|group| {
        let Label { glyph, word, tone, .. } = group.label();
        let (title, key) = (group.code.title(), group.code.key());
        let mut heading = format!("{glyph} {title} ({}): `{key}`, {word}", group.count());
        let shared_remedy = group.shared_remedy();
        if let Some(remedy) = shared_remedy.filter(|_| tone == Tone::Bad) {
            heading.extend(["\n\n", remedy]);
        }
        let lines = group.troubles().into_iter().map(|trouble| {
            let has_own_remedy = tone == Tone::Bad && shared_remedy.is_none();
            let remedy = has_own_remedy.then(|| format!("  - {}\n", trouble.finding.remedy));
            finding_item(&trouble, config, addresses) + &remedy.unwrap_or_default()
        });
        Section { heading, lines: lines.collect() }
    });
    head + &within_limit(sections.collect())
}

fn finding_item(trouble: &Trouble, config: &Config, addresses: &Addresses) -> String {
    let finding = trouble.finding;
    let address = config.base.absolute(&addresses.of(finding.see)).filter(|url| url::is_web(url));
    let wording = finding.short_wording().map(|text| format!("“{text}” ")).unwrap_or_default();
    let terms = finding.waiver.map(|waiver| format!(" {}", waiver.terms())).unwrap_or_default();
    let message = format!("{wording}{}{terms}", abridge(&finding.message, 600));
    let mut item = item(&finding.topic(), address.as_deref(), &escape(&message));
    item.extend(trouble.others().map(|others| format!("  - {}\n", escape(&others))));
    item.extend(finding.difference.iter().map(|line| format!("  - {}\n", code(line))));
    for step in finding.commands.iter().filter(|_| finding.blocks()) {
        item += &format!("  - {}: {}\n", step.when_or_run(), code(&step.line("")));
    }
    item
}

/// One item of a list. `message` is Markdown already.
pub fn item(topic: &str, address: Option<&str>, message: &str) -> String {
    let topic = escape(topic);
    match address {
        _ if topic.is_empty() => format!("- {message}\n"),
        Some(address) => format!("- [**{topic}**]({address}): {message}\n"),
        None => format!("- **{topic}**: {message}\n"),
    }
}

/// Joins the sections within `LIST_BYTES`.
fn within_limit(mut sections: Vec<Section>) -> String {
    shorten(sections.iter_mut().map(|section| &mut section.lines));
    let text = |Section { heading, lines }| format!("\n### {heading}\n\n{}", lines.concat());
    sections.into_iter().map(text).collect()
}

/// Cuts lists so that together they fit in `LIST_BYTES`. Short lists stay whole, and long ones share the rest equally.
pub fn shorten<'l>(lists: impl Iterator<Item = &'l mut Vec<String>>) {
    let size = |lines: &[String]| lines.iter().map(String::len).sum::<usize>();
    let mut by_size: Vec<_> = lists.collect();
    by_size.sort_by_key(|lines| size(lines));
    let (mut budget, count) = (LIST_BYTES, by_size.len());
    for (done, lines) in by_size.into_iter().enumerate() {
        let (share, all, mut used) = (budget / (count - done), lines.len(), 0);
        lines.retain(|line| {
            used += line.len();
            used <= share
        });
        budget -= size(lines);
        if lines.len() < all {
            lines.push(format!("- … and {} more\n", all - lines.len()));
        }
    }
}

/// Escapes a sentence, and keeps as code what the sentence has between backticks.
pub fn with_code(sentence: &str) -> String {
    let sentence = one_line(&abridge(sentence, TEXT_BYTES));
    let spans = regex!("(^|[ (])`([^`]+)`");
    // `escape` trims its text, so the spaces around a span are put back.
    let plain = |text: &str| {
        let lead = if text.starts_with(' ') && text != " " { " " } else { "" };
        let tail = if text.ends_with(' ') { " " } else { "" };
        format!("{lead}{}{tail}", escape(text))
    };
    let (mut markdown, mut done) = (String::new(), 0);
    for span in spans.captures_iter(&sentence).filter_map(|found| found.get(2)) {
        markdown += &(plain(&sentence[done..span.start() - 1]) + &code(span.as_str()));
        done = span.end() + 1;
    }
    markdown + &plain(&sentence[done..])
}

/// `text` as a code span. The fence is longer than any run of backticks in `text`.
fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", one_line(text))
}

/// Escapes users' text, so that it makes no markup, link, mention or reference to an issue.
pub fn escape(text: &str) -> String {
    // GitHub links mentions, issues and URLs even when they are escaped. Inserting a zero-width space stops that.
    let text = as_markdown(&abridge(text, TEXT_BYTES));
    let starts = regex!(r"(?<head>@|\\#|\bwww)|(?<colon>:)(?<tail>//)");
    starts.replace_all(&text, "$head$colon&#8203;$tail").into()
}
