//! CTRF JSON, including that of older producers, which break its schema.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::reader::{Fact, Format, Input, Read, Reader, items, unknown_format};
use crate::redact::Scrubber;
use crate::runners::marks::{self, Said};
use crate::runners::results::{Case, Citation, Ended, Failure, Stream, TestReport};
use crate::source::keyword;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CtrfFile<T> {
    spec_version: Option<Value>,
    #[serde(default)]
    timestamp: Value,
    results: Results<T>,
}

#[derive(Deserialize)]
struct Results<T> {
    #[serde(default)]
    summary: Summary,
    tests: Vec<T>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Summary {
    tests: Option<usize>,
    failed: usize,
    other: usize,
    start: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    name: String,
    status: Option<String>,
    #[serde(alias = "raw_status")]
    raw_status: Option<String>,
    /// A list of names. Older files have one name instead.
    suite: Option<Box<Value>>,
    #[serde(alias = "file_path")]
    file_path: Option<Box<Value>>,
    line: Option<Value>,
    message: Option<String>,
    trace: Option<String>,
    flaky: Option<bool>,
    retries: Option<u64>,
    retry_attempts: Option<Vec<Attempt>>,
    labels: Option<Box<Map<String, Value>>>,
    duration: Option<Value>,
    stop: Option<Value>,
    extra: Option<Box<Value>>,
}

impl Test {
    fn status(&self) -> String {
        keyword(self.status.as_deref().unwrap_or_default())
    }

    /// Playwright says `passed` of a test that failed as `test.fail()` expects.
    fn has_failed(&self) -> bool {
        self.status() == "failed" || self.raw_status.as_deref() == Some("failed")
    }

    /// pytest's plugin says `passed` of the test that was running when it was interrupted.
    fn never_ended(&self) -> bool {
        let number = |value: &Option<Value>| value.as_ref().and_then(Value::as_f64);
        number(&self.stop) == Some(0.0)
            && number(&self.duration).is_some_and(|duration| duration < 0.0)
    }

    /// The type and description of each of Playwright's annotations.
    fn annotations(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.extra.iter().flat_map(|extra| items(&extra["annotations"]));
        let typed = all.filter_map(|note| Some((note["type"].as_str()?, &note["description"])));
        typed.map(|(kind, description)| (kind, description.as_str().unwrap_or_default()))
    }
}

#[derive(Deserialize)]
struct Attempt {
    message: Option<String>,
    trace: Option<String>,
}

/// What one test printed. Each stream is a list of lines, or one string.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Printed {
    stdout: Value,
    stderr: Value,
}

pub const READER: Reader = Reader::new(
    |input| input.json_has("/results/tests") || input.outline["reportFormat"] == "CTRF",
    read,
)
.of_results()
.damaged(Format::Json, r#""reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"tool""#);

fn read(input: &Input) -> Read {
    let CtrfFile { spec_version, timestamp, results: Results { summary, tests } } =
        input.json::<CtrfFile<Test>>()?;
    let version = spec_version.map_or(String::new(), |value| value.to_string().replace('"', ""));
    if !matches!(version.split('.').next(), Some("" | "0" | "1")) {
        return Err(unknown_format(&format!("CTRF {version}")));
    }
    let scrub = input.scrub;
    let count = |is: fn(&Test) -> bool| tests.iter().filter(|test| is(test)).count();
    let unlisted = summary.tests.filter(|total| *total != tests.len());
    let has_usual_status =
        |test: &Test| matches!(&*test.status(), "passed" | "failed" | "skipped" | "pending");
    let has_open_test = tests.iter().any(Test::never_ended);
    let mut report = TestReport {
        ran_at: [&summary.start, &timestamp].into_iter().filter_map(|at| input.date_in(at)).min(),
        outside: Vec::from_iter(marks::unshown(summary.failed, count(Test::has_failed), scrub)),
        cut_off: has_open_test.then(|| scrub.text("a test started and never ended")),
        unlisted: unlisted.map(|total| marks::unlisted(total, tests.len(), scrub)),
        undecided: summary.other.saturating_sub(tests.len() - count(has_usual_status)),
        cases: tests.into_iter().map(|test| case(test, scrub)).collect(),
    };
    // The output is read in a second pass, which a report of passing tests does without.
    if report.cases.iter().any(Case::needs_clues) {
        let printed = input.json::<CtrfFile<Printed>>()?.results.tests;
        for (case, Printed { stdout, stderr }) in report.cases.iter_mut().zip(&printed) {
            let lines = |stream, all| strings(all).into_iter().map(move |line| (stream, line));
            case.keep_output(
                lines(Stream::Output, stdout).chain(lines(Stream::Error, stderr)),
                scrub,
            );
        }
    }
    Ok(Fact::Tests(report))
}

fn ending(test: &Test, scrub: &Scrubber) -> Ended {
    let message = test.message.as_deref().unwrap_or_default();
    let expected = test.annotations().find(|(kind, _)| *kind == "fail").map(|(_, reason)| reason);
    let never_ran = |why: &str| Ended::NeverRan(scrub.text(why));
    match (&*test.status(), test.raw_status.as_deref()) {
        ("passed", _) if test.never_ended() => never_ran("It started, and never ended."),
        ("passed", Some("failed")) => Ended::ExpectedFailure(scrub.or_empty(expected)),
        ("passed", Some(raw @ ("timedOut" | "interrupted"))) => {
            never_ran(&format!("The runner's own status is `{raw}`."))
        }
        ("passed", _) if let Some(reason) = expected => Ended::UnexpectedPass(scrub.text(reason)),
        ("passed", _) => Ended::Passed,
        ("failed", Some("setup_failed")) => never_ran(&format!("Its set-up failed: {message}")),
        ("failed", _) => marks::ending(&Said::Failure(message), scrub).unwrap_or(Ended::Failed),
        ("skipped" | "pending", kind) | ("other", kind @ Some("todo")) => {
            let skip = Said::Skip { kind: kind.unwrap_or_default(), reason: message };
            marks::ending(&skip, scrub).unwrap_or_else(|| Ended::Skipped(scrub.text(message)))
        }
        (word, _) => marks::undecided(word, message, scrub),
    }
}

fn case(test: Test, scrub: &Scrubber) -> Case {
    let ended = ending(&test, scrub);
    let annotated =
        test.annotations().filter_map(|(key, ids)| Citation::new(key, || scrub.text(ids)));
    let labels = test.labels.iter().flat_map(|labels| labels.iter());
    let labelled =
        labels.filter_map(|(key, ids)| Citation::new(key, || scrub.text(&strings(ids).join(", "))));
    let cites = labelled.chain(annotated).collect();
    let is_xfail = test.raw_status.as_deref() == Some("xfailed");
    let path = test.suite.as_deref().map(strings).unwrap_or_default().join("::");
    let is_qualified = path.is_empty() || test.name.starts_with(&format!("{path}::"));
    let id = if is_qualified { test.name } else { format!("{path}::{}", test.name) };
    let last = match ended {
        Ended::Passed | Ended::Skipped(_) => None,
        // For pytest's `xfail`, the message is the reason why a failure is expected. It is not the failure's text.
        Ended::ExpectedFailure(_) if is_xfail => Some(Attempt { message: None, trace: test.trace }),
        _ => Some(Attempt { message: test.message, trace: test.trace }),
    };
    let attempts = last.into_iter().chain(test.retry_attempts.into_iter().flatten());
    let failures = attempts.enumerate().map(|(attempt, said)| Failure {
        attempt,
        message: scrub.or_empty(said.message),
        trace: scrub.or_empty(said.trace),
        ..Failure::default()
    });
    let file = test.file_path.as_deref().and_then(Value::as_str);
    Case {
        id: scrub.text(&id),
        flaky: ended == Ended::Passed && (test.flaky == Some(true) || test.retries > Some(0)),
        ended,
        failures: failures.filter(|failure| !failure.words().is_empty()).collect(),
        cites,
        line: test.line.and_then(|line| u32::deserialize(line).ok()),
        duration_ms: test.duration.and_then(|number| marks::milliseconds(number.as_f64()?)),
        file: file.filter(|file| !file.is_empty()).map(Into::into),
        ..Case::default()
    }
}

/// The strings of a list; or the value itself, if it is one string.
fn strings(value: &Value) -> Vec<&str> {
    items(value).chain([value]).filter_map(Value::as_str).collect()
}
