//! TAP 13 and 14: which of its test points are checks, and how each ended.

mod parse;

use super::reader::{Fact, Input, Read, Reader};
use crate::redact::Scrubber;
use crate::runners::marks;
use crate::runners::results::{Case, Ended, Failure, Stream, TestReport};
use crate::words::regex;
use parse::{Directive, Point};

pub const READER: Reader = Reader::new(is_tap, |input| read(&input.text, input.scrub)).of_results();

fn is_tap(input: &Input) -> bool {
    let sign =
        regex!(r"(?m)^(?:TAP version 1[34] *$|1\.\.[0-9]+(?: #.*| *)$|(?:not )?ok [0-9]+ - )");
    input.may_be_console_output
        && (sign.is_match(&input.text) || input.name.to_lowercase().ends_with(".tap"))
}

pub fn read(text: &str, scrub: &Scrubber) -> Read {
    let plain = anstream::adapter::strip_str(text).to_string();
    let (mut points, fault) = parse::document(&plain)?;
    take_times_from_names(&mut points);
    let cases = cases(&points, "", None, scrub);
    Ok(Fact::Tests(TestReport { cases, cut_off: scrub.optional(fault), ..TestReport::default() }))
}

/// With `--timing`, Bats ends every name with its time, which would make a new id in each run.
fn take_times_from_names(points: &mut [Point]) {
    let timed = points.iter().map(|point| {
        let (name, time) = point.name.strip_suffix("ms")?.rsplit_once(" in ")?;
        Some((name.len(), time.parse().ok()?))
    });
    let timed: Option<Vec<_>> = timed.collect();
    for (point, (length, time)) in points.iter_mut().zip(timed.unwrap_or_default()) {
        point.name.truncate(length);
        point.time_ms = Some(time);
    }
}

/// Turns test points into cases. A parent of subtests becomes a case only if it has a failure of its own. `outer` is
/// the SKIP or TODO of the enclosing parent.
fn cases(points: &[Point], start: &str, outer: Option<&Directive>, scrub: &Scrubber) -> Vec<Case> {
    let mut all = Vec::new();
    for (number, point) in (1..).zip(points) {
        let name =
            if point.name.is_empty() { format!("test {number}") } else { point.name.clone() };
        let (id, directive) = (format!("{start}{name}"), point.directive.as_ref().or(outer));
        all.extend(cases(&point.inner, &format!("{id}::"), directive, scrub));

        let failure_type = point.field("failureType");
        let has_own_fault = !point.is_ok
            && (point.inner.iter().all(|inner| inner.is_ok)
                || failure_type.as_ref().is_some_and(|kind| kind != "subtestsFailed"));
        let is_group = !point.inner.is_empty()
            || directive.is_none() && point.field("type").as_deref() == Some("suite");
        if is_group && !has_own_fault {
            continue;
        }
        let ended = match (directive, point.is_ok) {
            (Some(Directive::Skip(why)), _) => Ended::Skipped(scrub.text(why)),
            // node writes `ok … # TODO` for a `test.todo` with no body, so the test may never have run.
            (Some(Directive::Todo(why)), true) => {
                Ended::Skipped(scrub.text(&format!("It is marked TODO. {why}")))
            }
            (Some(Directive::Todo(why)), false) => Ended::ExpectedFailure(scrub.text(why)),
            (None, true) => Ended::Passed,
            (None, false) if failure_type.as_deref() == Some("cancelledByParent") => {
                Ended::NeverRan(scrub.text("It was cancelled before it ended."))
            }
            (None, false) => Ended::Failed,
        };
        let has_failed = matches!(ended, Ended::Failed | Ended::ExpectedFailure(_));
        let milliseconds =
            point.field("duration_ms").and_then(|time| time.parse().ok()).or(point.time_ms);
        let mut case = Case {
            id: scrub.text(&id),
            failures: if has_failed { failures(point, scrub) } else { Vec::new() },
            duration_ms: milliseconds.and_then(marks::milliseconds),
            ended,
            ..Case::default()
        };
        marks::doubt_a_pass(&mut case, scrub);
        case.keep_output(point.printed.iter().map(|line| (Stream::Both, line)), scrub);
        all.push(case);
    }
    all
}

/// The failures in the point's YAML block; or, if it has no block, in the comments below the point.
fn failures(point: &Point, scrub: &Scrubber) -> Vec<Failure> {
    // Vitest starts the YAML again for each failed `expect.soft`.
    let each = point.yaml.split(|line| *line == "---").map(|yaml| from_yaml(yaml, scrub));
    let each = each.chain(point.yaml.is_empty().then(|| from_comments(&point.comments, scrub)));
    each.filter(|failure| !failure.words().is_empty()).collect()
}

fn from_yaml(yaml: &[&str], scrub: &Scrubber) -> Failure {
    let trace: Vec<_> =
        yaml.iter().copied().filter(|line| !line.starts_with("duration_ms:")).collect();
    // In node's YAML, `error` is the message. In Vitest's YAML, `error` is a table with the name and the message.
    let error = parse::field(yaml, "error");
    let within: Vec<_> = error.iter().flat_map(|error| error.lines()).collect();
    let is_nested = yaml.contains(&"error:");
    let field = |key| parse::field(if is_nested { &within } else { yaml }, key);
    let message = error.clone().filter(|_| !is_nested).or_else(|| field("message"));
    Failure {
        kind: scrub.or_empty(field("name")),
        message: scrub.or_empty(message),
        trace: scrub.text(&trace.join("\n")),
        ..Failure::default()
    }
}

fn from_comments(comments: &[&str], scrub: &Scrubber) -> Failure {
    // The lines of Mocha's stack get their indentation back, because that is how they are later known as frames.
    let frame = regex!(r"(?m)^at .*:[0-9]+\)?$");
    let trace = scrub.text(&frame.replace_all(&comments.join("\n"), "    $0"));
    Failure { trace, ..Failure::default() }
}
