//! The text of a failure under pytest: source code, with `>` before the failing line and `E` before the error.

use crate::runners::runner::MarkedSource;
use crate::words::regex;

fn is_pytests(trace: &str) -> bool {
    regex!(r"(?m)^E {3}").is_match(trace)
}

/// The lines that start with `E`, and the type of the error from the last line.
pub fn error_lines(trace: &str) -> Option<String> {
    is_pytests(trace).then(|| {
        let kept = regex!(r"(?m)^E(?: .*)?$|^[^ \n]+:[0-9]+: ([A-Za-z_.]+)$").captures_iter(trace);
        let kept = kept.map(|line| line.get(1).unwrap_or(line.get_match()).as_str());
        kept.collect::<Vec<_>>().join("\n")
    })
}

/// The text of every exception in `trace`, chained or in an `ExceptionGroup`, and the name of the failed subtest, which
/// our plugin adds. For a doctest, it is the text without the numbered source lines.
pub fn whole_error(trace: &str) -> Option<String> {
    if regex!(r":[0-9]+: DocTestFailure$").is_match(trace) {
        let numbered_and_last = regex!(r"(?m)^[0-9]{3,} .*|^.*: DocTestFailure$");
        return Some(numbered_and_last.replace_all(trace, "").into());
    }
    let lines = regex!(r"(?m)^(?:E | +\| |-+ subtest -+\n)(.*)").captures_iter(trace);
    let lines = lines.filter_map(|line| Some(line.get(1)?.as_str()));
    let is_group = regex!(r"(?m)^ +\+ Exception Group Traceback").is_match(trace);
    (is_pytests(trace) || is_group)
        .then(|| with_sets_in_order(&lines.collect::<Vec<_>>().join("\n")))
}

/// Sorts the items of each set in `error`, because Python prints a set of strings in a different order in each run.
fn with_sets_in_order(error: &str) -> String {
    let sorted = |items: &str, separator| {
        let mut items: Vec<_> = items.split(separator).collect();
        items.sort_unstable();
        items.join(separator)
    };
    const ITEM: &str = r#"(?:'[^'\n]*'|"[^"\n]*"|[^{}:'"\n])"#;
    let error = regex!(&format!(r"\{{({ITEM}+)\}}"))
        .replace_all(error, |set: &regex::Captures| format!("{{{}}}", sorted(&set[1], ", ")));
    let extra =
        regex!(r#"(Extra items in the (?:left|right) set:\n)( *['"(<].*(?:\n *['"(<].*)*)"#);
    let in_order = |found: &regex::Captures| format!("{}{}", &found[1], sorted(&found[2], "\n"));
    extra.replace_all(&error, in_order).into()
}

/// The source lines in `trace`, and the index of the one marked `>`. Of chained exceptions, only the last is read: its
/// traceback starts in the test, and the earlier ones may start in a library.
pub fn marked_source(trace: &str) -> Option<MarkedSource> {
    let chained =
        regex!(r"(?m)^(?:During handling of the above|The above exception was the direct)");
    let last = chained.split(trace).last().filter(|_| is_pytests(trace))?;
    let marked = last.lines().position(|line| line.starts_with("> "))?;
    Some((last.lines().map(|line| line.trim_start_matches('>').into()).collect(), marked))
}

/// A test's output, without each heading such as `--- Captured Log ---` that has nothing under it.
pub fn without_empty_sections(output: String) -> String {
    let headings = regex!(
        r"(?m)^(?:-+ Captured (?:Log|Out|Err) -+\s*)*(-+ Captured (?:Log|Out|Err) -+$)(\s*\z)?"
    );
    let last =
        |found: &regex::Captures| if found.get(2).is_some() { "" } else { &found[1] }.to_owned();
    headings.replace_all(&output, last).into()
}
