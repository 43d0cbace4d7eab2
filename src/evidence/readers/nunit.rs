//! The XML of NUnit 2 and of NUnit 3 and later, which Pester and Unity write too.

use super::dotnet::{self, Said};
use super::reader::{Fact, Format, Input, Read, Reader};
use crate::runners::marks;
use crate::runners::results::{Case, Citation, Ended, Stream, TestReport};
use crate::source::xml::{self, Element, Step};

pub const READER: Reader =
    Reader::new(|input| input.is_xml(&["test-run", "test-results", "test-suite"]), read)
        .of_results()
        .damaged(Format::Xml, r"<test-(?:run|results|suite)[\s>]");

/// The run, a suite or a case, whose element has not closed yet.
#[derive(Default)]
struct Part {
    name: String,
    class: String,
    result: String,
    label: String,
    /// Where the part failed: in `SetUp`, in `TearDown`, in its `Parent` or in a `Child`.
    site: String,
    duration_ms: Option<u32>,
    said: Said,
    cites: Vec<Citation>,
    /// Whether a suite or a case within this part has failed, which explains a failure of the part.
    is_explained: bool,
}

fn is_part(name: &str) -> bool {
    matches!(name, "test-run" | "test-results" | "test-suite" | "test-case")
}

fn read(input: &Input) -> Read {
    let (scrub, mut report) = (input.scrub, TestReport::default());
    let (mut open, mut counted_failures, mut shown_failures) = (Vec::<Part>::new(), 0, 0);
    xml::walk_with_path(&input.text, |path, step| match (path, step) {
        (_, Step::Open(element)) if is_part(element.name) => {
            if open.is_empty() {
                counted_failures = element.sum(&["failed", "failures", "errors"]);
                let date = |name| input.date(&element.attribute(name));
                report.ran_at = date("start-time").or_else(|| date("date"));
            }
            open.push(Part::new(element));
        }
        (_, Step::Open(element)) if element.name == "property" => {
            let Some(part) = open.last_mut() else { return };
            part.cites.extend(dotnet::citation(element, scrub));
        }
        (_, Step::Open(element)) if element.name == "output" => {
            let Some(part) = open.last_mut() else { return };
            part.said.printed.note(Stream::Both, element);
        }
        ([.., outer, name], Step::Text(text)) => match (&**outer, &**name, open.last_mut()) {
            ("failure" | "reason", "message", Some(part)) => part.said.message += text,
            ("failure" | "reason", "stack-trace", Some(part)) => part.said.trace += text,
            _ => {}
        },
        ([.., name], Step::Close) if is_part(name) => {
            let Some(part) = open.pop() else { return };
            let went_wrong = part.is_explained || part.has_failed();
            open.last_mut().into_iter().for_each(|outer| outer.is_explained |= went_wrong);
            if part.says("Cancelled") {
                report.cut_off = Some(scrub.text("its run was cancelled"));
            }
            if name == "test-case" {
                shown_failures += usize::from(part.has_failed());
                report.cases.push(part.into_case(&open, input));
            } else {
                report.outside.extend(scrub.optional(part.own_failure()));
            }
        }
        _ => {}
    })?;
    let shown_failures = shown_failures + report.outside.len();
    report.outside.extend(marks::unshown(counted_failures, shown_failures, scrub));
    Ok(Fact::Tests(report))
}

impl Part {
    fn new(element: &Element) -> Self {
        let attribute = |name| element.attribute(name).into_owned();
        // Before version 2.5 there was no `result`. Unity writes "Failed(Child)" on the run.
        let result = match (attribute("result"), &*attribute("executed"), &*attribute("success")) {
            _ if attribute("runstate") == "NotRunnable" => "NotRunnable".into(),
            (result, ..) if !result.is_empty() => result.split(['(', ':']).take(1).collect(),
            (_, "False", _) => "Skipped".into(),
            (.., "True") => "Success".into(),
            (.., "False") => "Failure".into(),
            // This is how xUnit.net writes an explicit test that was not asked for.
            (.., "") if element.has("result") && element.has("success") => "Skipped".into(),
            (none, ..) => none,
        };
        let time = if element.has("duration") { "duration" } else { "time" };
        Self {
            name: attribute("name"),
            class: attribute("classname"),
            label: attribute("label"),
            site: attribute("site"),
            duration_ms: marks::seconds_as_ms(&element.attribute(time)),
            result,
            ..Self::default()
        }
    }

    fn says(&self, word: &str) -> bool {
        self.result == word || self.label == word
    }

    fn has_failed(&self) -> bool {
        matches!(&*self.result, "Failed" | "Failure" | "Error" | "NotRunnable" | "Cancelled")
    }

    /// A message for the user if this suite failed outside its tests, as in its tear-down.
    fn own_failure(&self) -> Option<String> {
        let message = self.said.message.trim();
        let is_in_tear_down = self.site == "TearDown" || message.contains("TearDown :");
        // A suite may be named by its path on the machine that ran it.
        let name = crate::source::publishable_path(&self.name);
        (self.has_failed() && (is_in_tear_down && self.site != "Child" || !self.is_explained))
            .then(|| format!("The suite `{name}` failed outside its tests. {message}"))
    }

    fn into_case(self, suites: &[Self], input: &Input) -> Case {
        let (message, scrub) = (self.said.message.trim(), input.scrub);
        let never_ran = |why: String| Ended::NeverRan(scrub.text(&why));
        let is_invalid = self.says("Invalid") || self.says("NotRunnable");
        let ended = match &*self.result {
            _ if is_invalid => never_ran(format!("It could not be run. {message}")),
            _ if self.says("Cancelled") => marks::undecided("Cancelled", message, scrub),
            "Failed" if self.site == "Parent" => never_ran(format!("Its set-up failed: {message}")),
            // NUnit 2 puts the cause of a failed set-up on the suite, and not on the test.
            "Failure" if message.starts_with("TestFixtureSetUp failed") => {
                let cause = suites.last().map_or("", |suite| suite.said.message.trim());
                never_ran(format!("Its set-up failed: {cause}"))
            }
            // In NUnit, a test that only gives a warning has passed.
            "Passed" | "Success" | "Warning" => Ended::Passed,
            "Failed" | "Failure" | "Error" => Ended::Failed,
            "Skipped" | "Ignored" => Ended::Skipped(scrub.text(message)),
            word => marks::undecided(word, message, scrub),
        };
        // NUnit 2 has no `classname`, so the class is taken from a full name such as `Shop.FeesTest.Caps(1)`.
        let before_arguments = self.name.split(['(', ' ']).next().unwrap_or_default();
        let named = before_arguments.rsplit_once('.').map_or("", |(class, _)| class);
        let class = if self.class.is_empty() { named } else { &self.class };
        Case {
            cites: suites.iter().chain([&self]).flat_map(|part| part.cites.clone()).collect(),
            duration_ms: self.duration_ms,
            ..dotnet::case(class, &self.name, ended, &self.said, input)
        }
    }
}
