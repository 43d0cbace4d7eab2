//! What `go test -json` prints: one event on each line.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::diagnostic::Problem;
use crate::redact::Scrubber;
use crate::runners::results::{self, Case, Ended, Failure, Stream, TestReport};
use crate::source::{PRODUCE_AGAIN, date};
use crate::words::regex;

/// Whether `text` holds Go's events. Lines of standard error may come first, such as those about downloaded modules.
pub fn recognises(text: &str, _may_be_console_output: bool) -> bool {
    regex!(r#"\A(?:[^{\n][^\n]*\n|\n)*\{[^\n]*"Action" ?: ?"(?:start|run|output|pass|fail|skip|build-output|build-fail)""#).is_match(text)
        && regex!(r#""(?:Package|Test|ImportPath)" ?:"#).is_match(text)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct Event {
    time: String,
    pub action: String,
    pub package: String,
    pub test: String,
    pub output: String,
    /// From Go 1.27, this is `error` for the first line of what `t.Error` or `t.Fatal` says.
    output_type: String,
    elapsed: Option<f64>,
    /// The package that is being built, in the events of a build.
    import_path: String,
}

/// One run of a package or of a test.
#[derive(Default)]
struct Unit {
    /// `pass`, `fail` or `skip`. It is empty until the run ends.
    ending: String,
    output: String,
    /// The `file.go:line:` of each line of output that Go marked as an error.
    marked: BTreeSet<String>,
    elapsed: Option<f64>,
}

#[derive(Default)]
struct Package {
    own: Unit,
    /// The runs of each test, by name. A test has several runs under `-count`.
    tests: BTreeMap<String, Vec<Unit>>,
}

pub fn read(text: &str, scrub: &Scrubber) -> Result<TestReport, Problem> {
    let (mut report, mut packages) = (TestReport::default(), BTreeMap::<String, Package>::new());
    let mut builds = BTreeMap::<String, String>::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if !line.starts_with('{') {
            // Before Go 1.24, this line is the only sign of a package that does not build.
            let is_failure = regex!(r"^FAIL\s+\S+ \[.* failed\]$").is_match(line);
            report.outside.extend(is_failure.then(|| scrub.text(line)));
            continue;
        }
        let message = "this line is not a whole event of `go test -json`";
        let broken = |_| Problem::new(message, PRODUCE_AGAIN).at(number);
        let event: Event = serde_json::from_str(line).map_err(broken)?;
        report.ran_at = report.ran_at.or_else(|| date::timestamp(&event.time).ok()?);
        match &*event.action {
            "build-output" => *builds.entry(event.import_path).or_default() += &event.output,
            "build-fail" => {
                let output = builds.remove(&event.import_path).unwrap_or(event.import_path);
                let errors = output.lines().skip_while(|line| line.starts_with("# "));
                let why = format!("A package did not build: {}", Vec::from_iter(errors).join("\n"));
                report.outside.push(scrub.text(&why));
            }
            "start" => {
                let earlier = packages.insert(event.package.clone(), Package::default());
                earlier.into_iter().for_each(|run| run.close(&event.package, &mut report, scrub));
            }
            _ => packages.entry(event.package.clone()).or_default().take(event),
        }
    }
    packages.into_iter().for_each(|(name, package)| package.close(&name, &mut report, scrub));
    Ok(report)
}

impl Package {
    fn take(&mut self, Event { action, test, output, output_type, elapsed, .. }: Event) {
        let is_ending = matches!(&*action, "pass" | "fail" | "skip");
        let unit = if test.is_empty() {
            &mut self.own
        } else {
            let runs = self.tests.entry(test).or_default();
            let has_ended = runs.last().is_none_or(|run| is_ending && !run.ending.is_empty());
            runs.extend((has_ended || action == "run").then(Unit::default));
            let Some(last) = runs.last_mut() else { return };
            last
        };
        unit.output += &output;
        if output_type == "error" {
            let start = message_start().find(output.trim_start());
            unit.marked.extend(start.map(|start| start.as_str().into()));
        }
        if is_ending && unit.ending != "fail" {
            (unit.ending, unit.elapsed) = (action, elapsed);
        }
    }

    fn close(self, name: &str, report: &mut TestReport, scrub: &Scrubber) {
        let (first, mut fault) = (report.cases.len(), None);
        for (test, runs) in &self.tests {
            let below = format!("{test}/")..format!("{test}0");
            let subtests = || self.tests.range(below.clone()).flat_map(|(_, runs)| runs);
            for run in runs {
                let mut said = run.said();
                let any_failed = || subtests().any(|subtest| subtest.ending == "fail");
                let all_skipped = || subtests().all(|subtest| subtest.ending == "skip");
                let has_failed_subtest = run.ending == "fail" && any_failed();
                let fails_with_subtests = has_failed_subtest && said.is_empty();
                if fails_with_subtests {
                    said = "It fails because a subtest does.".into();
                }
                let ended = match &*run.ending {
                    "pass" if subtests().next().is_some() && all_skipped() => {
                        Ended::Skipped(scrub.text("All of its subtests were skipped."))
                    }
                    "pass" => Ended::Passed,
                    "skip" => Ended::Skipped(scrub.text(&without_places(&said))),
                    "fail" => Ended::Failed,
                    // A benchmark has no event for its end.
                    _ if test.starts_with("Benchmark") && !self.own.ending.is_empty() => continue,
                    _ => {
                        fault = Some(format!("`{test}` started, and never ended"));
                        Ended::NeverRan(scrub.text("It started, and never ended."))
                    }
                };
                let panic = regex!(r"(?ms)^panic: .*^goroutine [0-9]");
                if ended == Ended::Failed && panic.is_match(&said) {
                    fault =
                        Some(format!("`{test}` panicked, so later tests of its package never ran"));
                }
                let id = if name.is_empty() { test.clone() } else { format!("{name}::{test}") };
                let case = run.case(&id, ended, &said, scrub);
                report.cases.push(Case { fails_with_subtests, has_failed_subtest, ..case });
            }
        }
        let has_failed_test = report.cases[first..].iter().any(|case| case.ended == Ended::Failed);
        let says_ok = || self.own.output.lines().any(|line| line.starts_with("ok "));
        let says_pass = || self.own.output.lines().any(|line| line == "PASS");
        match &*self.own.ending {
            "" => fault = fault.or(Some(format!("the package `{name}` never ended"))),
            // `read` has already added this build failure to `report.outside`.
            "fail" if self.own.output.contains("[build failed]") && !report.outside.is_empty() => {}
            // A package that ran to its end prints `PASS`, even with no test. This one printed only `ok`.
            "pass" if self.tests.is_empty() && says_ok() && !says_pass() => {
                let why =
                    scrub.text("The package ran no test, as when `TestMain` exits before them.");
                let id = scrub.text(&format!("{name}::TestMain"));
                report.cases.push(Case { id, ended: Ended::Skipped(why), ..Case::default() });
            }
            "fail" if !has_failed_test && fault.is_none() => {
                let said = self.own.said();
                let why = format!("The package `{name}` failed outside its tests. {said}");
                report.outside.push(scrub.text(&why));
            }
            _ => {}
        }
        report.cut_off = report.cut_off.take().or(scrub.optional(fault));
    }
}

impl Unit {
    /// The output, without the lines that only say that the run started and how it ended.
    fn said(&self) -> String {
        let framing = regex!(
            r"(?m)^ *(?:=== [A-Z]+ .*|--- (?:PASS|FAIL|SKIP): .*|PASS|FAIL(?:\t.*)?|exit status [0-9]+)(?:\n|\z)|^    "
        );
        framing.replace_all(&self.output, "").trim().into()
    }

    /// Each message in the output `said` that may be an error. If Go marked no errors, `t.Log` messages count too.
    fn errors(&self, said: &str, scrub: &Scrubber) -> Vec<Failure> {
        let starts: Vec<_> = message_start().find_iter(said).collect();
        let ends = starts.iter().skip(1).map(|next| next.start()).chain([said.len()]);
        let errors = starts.iter().zip(ends).filter(|(start, _)| {
            let start = start.as_str();
            self.marked.is_empty() || self.marked.contains(start) || start == "panic:"
        });
        errors.map(|(start, end)| failure(&said[start.start()..end], scrub)).collect()
    }

    fn case(&self, id: &str, ended: Ended, said: &str, scrub: &Scrubber) -> Case {
        let whole = || {
            let (whole, parts) = (failure(said, scrub), self.errors(said, scrub));
            let message = parts.last().unwrap_or(&whole).message.clone();
            Failure { message, parts, ..whole }
        };
        let mut case = Case {
            id: scrub.text(id),
            failures: Vec::from_iter((ended == Ended::Failed && !said.is_empty()).then(whole)),
            duration_ms: self.elapsed.and_then(|seconds| results::milliseconds(seconds * 1000.0)),
            ended,
            ..Case::default()
        };
        // A failure's trace is all that the test printed. A test that never ended has no failure.
        case.keep_output(case.failures.is_empty().then_some((Stream::Both, said)), scrub);
        case
    }
}

fn message_start() -> &'static regex::Regex {
    regex!(r"(?m)^(?:\S+\.go:[0-9]+:|panic:)")
}

fn failure(said: &str, scrub: &Scrubber) -> Failure {
    let message = without_places(said.split("\n\ngoroutine ").next().unwrap_or_default());
    Failure { message: scrub.text(message.trim()), trace: scrub.text(said), ..Failure::default() }
}

fn without_places(said: &str) -> String {
    regex!(r"(?m)^\S+\.go:[0-9]+:\s*").replace_all(said, "").into()
}
