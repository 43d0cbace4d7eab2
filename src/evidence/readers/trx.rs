//! TRX, which `dotnet test` and Visual Studio write. A result names its test by an id that is defined further down.

use foldhash::HashMap;

use super::dotnet::{self, Said};
use super::reader::{Fact, Format, Input, Read, Reader, texts};
use crate::redact::Scrubber;
use crate::runners::marks;
use crate::runners::results::{Case, Ended, Stream, TestReport};
use crate::source::xml::{self, Element, Step};
use crate::words::regex;

pub const READER: Reader = Reader::new(|input| input.is_xml(&["TestRun"]), read)
    .of_results()
    .damaged(Format::Xml, r"<TestRun[\s>]");

#[derive(Default)]
struct TestResult {
    test: String,
    name: String,
    outcome: String,
    duration_ms: Option<u32>,
    said: Said,
    has_inner: bool,
    has_failed_inner: bool,
}

impl TestResult {
    /// An empty outcome is a failure: MSTest omits the outcome `Error`, because that is the schema's default.
    fn has_failed(&self) -> bool {
        matches!(&*self.outcome, "Failed" | "Error" | "Timeout" | "Aborted" | "")
    }

    fn ending(&self, scrub: &Scrubber) -> Ended {
        let message = self.said.message.trim();
        match &*self.outcome {
            _ if self.has_failed() => Ended::Failed,
            "Passed" => Ended::Passed,
            // This is how `dotnet test` writes MSTest's inconclusive tests.
            "NotExecuted" if message.starts_with("Assert.Inconclusive") => {
                Ended::NeverRan(scrub.text(message))
            }
            "NotExecuted" => Ended::Skipped(scrub.text(message)),
            // This is how xUnit.net writes an explicit test that was not asked for.
            "NotRunnable" if message.is_empty() => Ended::Skipped(scrub.text(message)),
            word => marks::undecided(word, message, scrub),
        }
    }
}

#[derive(Default)]
struct Run {
    open: Vec<TestResult>,
    results: Vec<TestResult>,
    /// The class of each test, by the test's id.
    classes: HashMap<String, String>,
    defining: String,
    outcome: Option<String>,
    /// The totals in the report's summary.
    counted_failures: usize,
    counted_tests: usize,
    /// The number of failed results, and of all results.
    failures: usize,
    tests: usize,
    errors: Vec<String>,
    is_in_error: bool,
}

fn is_result(name: &str) -> bool {
    name.ends_with("TestResult") || name == "TestResultAggregation"
}

fn read(input: &Input) -> Read {
    let (scrub, mut run) = (input.scrub, Run::default());
    let mut report = TestReport::default();
    xml::walk_with_path(&input.text, |path, step| match (path, step) {
        (_, Step::Open(element)) if element.name == "Times" => {
            report.ran_at = input.date(&element.attribute("start"));
        }
        (_, Step::Open(element)) => run.open(element),
        ([.., name], Step::Close) if is_result(name) => run.close_result(),
        ([.., outer, name], Step::Text(text)) => match (&**outer, &**name, run.open.last_mut()) {
            ("ErrorInfo", "Message", Some(result)) => result.said.message += text,
            ("ErrorInfo", "StackTrace", Some(result)) => result.said.trace += text,
            ("RunInfo", "Text", _) if run.is_in_error => {
                run.errors.last_mut().into_iter().for_each(|error| *error += text)
            }
            _ => {}
        },
        _ => {}
    })?;
    run.judge_ending(&mut report, scrub);
    let cases = run.results.iter().map(|result| {
        let class = run.classes.get(&result.test).map_or("", String::as_str);
        let case = dotnet::case(class, &result.name, result.ending(scrub), &result.said, input);
        Case { duration_ms: result.duration_ms, ..case }
    });
    Ok(Fact::Tests(TestReport { cases: cases.collect(), ..report }))
}

impl Run {
    fn open(&mut self, element: &Element) {
        let attribute = |name| element.attribute(name).into_owned();
        match element.name {
            name if is_result(name) => self.open.push(TestResult {
                test: attribute("testId"),
                name: attribute("testName"),
                outcome: attribute("outcome"),
                duration_ms: duration_ms(&element.attribute("duration")),
                ..TestResult::default()
            }),
            name @ ("StdOut" | "StdErr") if let Some(result) = self.open.last_mut() => {
                let stream = if name == "StdOut" { Stream::Output } else { Stream::Error };
                result.said.printed.note(stream, element);
            }
            "UnitTest" => self.defining = attribute("id"),
            "TestMethod" => {
                // Older versions add the assembly after a comma.
                let class = attribute("className").split(", ").next().unwrap_or_default().into();
                self.classes.insert(self.defining.clone(), class);
            }
            "ResultSummary" => self.outcome = Some(attribute("outcome")),
            "Counters" => {
                self.counted_failures = element.sum(&["failed", "error", "timeout", "aborted"]);
                self.counted_tests = element.sum(&["total"]);
            }
            "RunInfo" => {
                self.is_in_error =
                    matches!(&*attribute("outcome"), "Error" | "Failed" | "Aborted" | "Timeout");
                self.errors.extend(self.is_in_error.then(String::new));
            }
            _ => {}
        }
    }

    /// A result that holds others, such as the rows of a data-driven test, is kept only if it failed and they did not.
    fn close_result(&mut self) {
        let Some(result) = self.open.pop() else { return };
        self.tests += 1;
        self.failures += usize::from(result.has_failed());
        if let Some(outer) = self.open.last_mut() {
            outer.has_inner = true;
            outer.has_failed_inner |= result.has_failed();
        }
        if !result.has_inner || result.has_failed() && !result.has_failed_inner {
            self.results.push(result);
        }
    }

    fn judge_ending(&self, report: &mut TestReport, scrub: &Scrubber) {
        // These errors only repeat that a test failed, as does exit code 2 of Microsoft.Testing.Platform.
        let repeats_a_failure = regex!(r"\[FAIL\]\s*$|^Exit code indicates failure: '2'");
        let is_abort = regex!(
            "(?i-u)test run (?:was |has been )?(?:aborted|cancel)|test host process crashed|aborting test run"
        );
        let is_new = |error: &&String| self.failures == 0 || !repeats_a_failure.is_match(error);
        let errors = self.errors.iter().filter(is_new);
        let (aborts, errors): (Vec<_>, Vec<_>) = errors.partition(|text| is_abort.is_match(text));
        let abort = aborts.first().map(|abort| abort.lines().next().unwrap_or_default());
        let why = match self.outcome.as_deref() {
            None => Some("it has no summary".into()),
            _ if let Some(abort) = abort => Some(format!("it says “{abort}”")),
            Some("Completed" | "Passed" | "Failed" | "Error" | "Warning" | "Inconclusive") => None,
            Some(word) => Some(format!("its run ended as `{word}`")),
        };
        report.cut_off = scrub.optional(why);
        report.outside = texts(errors, scrub);
        let has_failed = matches!(self.outcome.as_deref(), Some("Failed" | "Error"));
        let shows_why = self.failures > 0 || !report.outside.is_empty() || report.cut_off.is_some();
        if has_failed && !shows_why {
            report.outside.push(scrub.text("The run failed, and none of its tests did."));
        }
        report.outside.extend(marks::unshown(self.counted_failures, self.failures, scrub));
        report.unlisted = (self.counted_tests > self.tests)
            .then(|| marks::unlisted(self.counted_tests, self.tests, scrub));
    }
}

/// Reads a duration such as `00:01:02.5`.
fn duration_ms(written: &str) -> Option<u32> {
    let seconds =
        written.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?));
    marks::milliseconds(seconds? * 1000.0)
}
