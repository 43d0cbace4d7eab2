//! JUnit XML. What differs between its producers is in `runners::habits`.
//!
//! Cases are counted here, because attributes such as `tests` and `failures` are often wrong in real reports.

mod case;

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::HashMap;

use super::reader::{Fact, Format, Input, Read, Reader};
use crate::redact::{Scrubber, Text};
use crate::runners::habits::Habits;
use crate::runners::marks;
use crate::runners::results::{Case, Citation, Ended, Stream, TestReport};
use crate::source::xml::{self, Element, Node};
use crate::words::counted;
use case::{Mark, OpenCase};

const DRY_RUN: &str = "The report is of a dry run, which runs no test.";

pub const READER: Reader = Reader::new(|input| input.is_xml(&["testsuites", "testsuite"]), read)
    .of_results()
    .damaged(Format::Xml, r#"<testsuites?[\s>]"#);

fn read(input: &Input) -> Read {
    let mut parser = Parser::default();
    xml::walk(&input.text, |node| parser.visit(node, input))?;
    Ok(Fact::Tests(parser.finish(input.scrub)))
}

fn file_of(element: &Element<'_>) -> Option<Arc<str>> {
    Some(element.attribute("file")).filter(|file| !file.is_empty()).map(Into::into)
}

/// The value of an attribute. node escapes the quotes in attributes twice.
fn attribute<'e>(element: &'e Element, name: &str) -> Cow<'e, str> {
    match element.attribute(name) {
        value if value.contains('&') => value.replace("&quot;", "\"").into(),
        value => value,
    }
}

struct Suite {
    name: String,
    cites: Vec<Citation>,
    /// The number of failures and errors, according to the suite's attributes.
    claimed: usize,
    /// The number of tests, according to the suite's attributes.
    total: Option<usize>,
    host: Option<Text>,
    file: Option<Arc<str>>,
    has_suites: bool,
    /// The parser's tally when the suite opened.
    before: Tally,
}

/// Running counts over the whole file.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The failures that have an element of their own, such as `<failure>`.
    shown: usize,
    /// The failures that the suites' attributes count, but that have no element.
    hidden: usize,
    /// All the `<testcase>` elements.
    listed: usize,
    /// The `<testcase>` elements that repeat the test before them. The totals may leave these out.
    repeated: usize,
}

#[derive(Default)]
struct Parser {
    report: TestReport,
    suites: Vec<Suite>,
    /// The open cases. There may be several, since some producers nest subtests.
    cases: Vec<OpenCase>,
    mark: Option<Mark>,
    in_captured_output: bool,
    /// `None` until a suite shows which runner wrote the report.
    habits: Option<&'static Habits>,
    /// Whether the suite's properties say that its tests were only listed, and not run.
    is_dry_run: bool,
    /// Whether the last case had no child such as `<failure>`, which is how pytest writes an attempt that it reran.
    last_was_bare: bool,
    tally: Tally,
    /// The failures that node counts in XML comments at the end of the file, such as `<!-- fail 2 -->`.
    counted_by_node: usize,
    /// For the suites whose `tests` attribute is wrong: the sum of those attributes, and the real number of cases.
    miscounted: Option<(usize, usize)>,
    /// The indexes of the passes that took no time, which is how some runners write tests that never ran.
    instant: Vec<usize>,
}

impl Parser {
    fn habits(&self) -> &'static Habits {
        self.habits.unwrap_or(&Habits::PLAIN)
    }

    fn visit(&mut self, node: Node<'_>, input: &Input) {
        match node {
            Node::Open(element) => self.open(&element, input),
            Node::Close("testsuites" | "testsuite") => self.close_suite(input.scrub),
            Node::Close("testcase") => self.close_case(input),
            Node::Close("system-out" | "system-err") => self.in_captured_output = false,
            Node::Close(name) => self.close_mark(name, input.scrub),
            Node::Text(_) if self.in_captured_output => {}
            Node::Text(text) => self.mark.iter_mut().for_each(|mark| mark.text.push_str(text)),
            Node::Comment(comment) => {
                if let Some(("fail" | "cancelled", count)) = comment.trim().split_once(' ') {
                    self.counted_by_node =
                        self.counted_by_node.saturating_add(count.parse().unwrap_or(0));
                }
            }
        }
    }

    fn open(&mut self, element: &Element<'_>, input: &Input) {
        match element.name {
            "testsuites" | "testsuite" => self.open_suite(element, input),
            "testcase" => self.open_case(element, input.scrub),
            "property" => self.add_property(element, input.scrub),
            "failure" | "error" | "skipped" | "warning" => self.open_mark(element, 0),
            // These elements may have no attempt number. There is one for each retry, so their order gives it.
            "flakyFailure" | "flakyError" | "rerunFailure" | "rerunError" | "rerun" => {
                self.open_mark(element, self.cases.last().map_or(0, |case| case.marks.len() + 1))
            }
            "system-out" => self.open_output(Stream::Output, element),
            "system-err" => self.open_output(Stream::Error, element),
            _ => {}
        }
    }

    /// Output that is outside any case is of a whole suite, and is left out.
    fn open_output(&mut self, stream: Stream, element: &Element) {
        self.in_captured_output = true;
        if let Some(open) = self.cases.last_mut() {
            open.printed.note(stream, element);
        }
    }

    fn add_property(&mut self, element: &Element, scrub: &Scrubber) {
        let (name, value) = (attribute(element, "name"), attribute(element, "value"));
        let is_runners = !self.habits().has_only_users_properties;
        let citation = Citation::new(&name, || scrub.text(&value));
        match (&*name, self.cases.last_mut(), self.suites.last_mut()) {
            ("fail", Some(open), _) if is_runners => open.expected_to_fail = Some(value.into()),
            ("DryRun", None, _) => self.is_dry_run = value == "true",
            (_, Some(open), _) => open.case.cites.extend(citation),
            (_, None, Some(suite)) => suite.cites.extend(citation),
            (_, None, None) => {}
        }
    }

    /// Starts a child such as `<failure>`. `attempt` is used unless it has that attribute, which our reporters write.
    fn open_mark(&mut self, element: &Element, attempt: usize) {
        self.mark.get_or_insert_with(|| Mark {
            attempt: element.attribute("attempt").parse().unwrap_or(attempt),
            element: element.name.into(),
            kind: attribute(element, "type").into(),
            message: attribute(element, "message").into(),
            text: String::new(),
        });
    }

    fn open_suite(&mut self, element: &Element, input: &Input) {
        self.habits = Habits::shown_by(element).or(self.habits);
        let date = input.date(&element.attribute("timestamp"));
        self.report.ran_at = self.report.ran_at.into_iter().chain(date).min();
        self.suites.iter_mut().for_each(|outer| outer.has_suites = true);
        let name = attribute(element, "name");
        let total = element.attribute("tests").parse().ok();
        self.suites.push(Suite {
            // The name of `<testsuites>` is that of the whole run, so it is left out of test ids.
            name: if element.name == "testsuite" { name.into() } else { String::new() },
            cites: Vec::new(),
            claimed: element.sum(&["failures", "errors"]),
            total: total.filter(|_| !self.habits().counts_assertions),
            host: input.scrub.optional(Some(element.attribute("hostname"))),
            file: file_of(element),
            has_suites: false,
            before: self.tally,
        });
    }

    fn open_case(&mut self, element: &Element, scrub: &Scrubber) {
        let (class, name) = (attribute(element, "classname"), attribute(element, "name"));
        let id = if class.is_empty() || class == "test" {
            let path = self.suites.iter().map(|suite| &*suite.name).filter(|name| !name.is_empty());
            path.chain([&*name]).collect::<Vec<_>>().join("::")
        } else {
            [&class, "::", &name].concat()
        };
        let words = ["status", "result"].map(|key| element.attribute(key).trim().to_owned());
        let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
        let (habits, line) = (self.habits(), element.attribute("line").parse::<u32>().ok());
        let case = Case {
            id: scrub.text(&id),
            cites: self.suites.iter().flat_map(|suite| &suite.cites).cloned().collect(),
            file: file_of(element).or_else(|| self.suites.last()?.file.clone()),
            line: line.map(|line| line.saturating_add(habits.counts_lines_from_zero.into())),
            duration_ms: marks::seconds_as_ms(&element.attribute("time")),
            ..Case::default()
        };
        let only_listed =
            habits.if_only_listed.filter(|_| words.is_empty() && !element.has("time"));
        self.cases.push(OpenCase {
            case,
            is_nameless: class.is_empty() && name.is_empty() && !habits.has_untitled_tests,
            is_own_class: class == name,
            took_no_time: element.attribute("time") == "0",
            why_never_run: if self.is_dry_run { Some(DRY_RUN) } else { only_listed },
            words,
            ..OpenCase::default()
        });
    }

    /// Checks each suite's totals separately, so that a declared failure in one suite cannot hide a failure in another.
    fn close_suite(&mut self, scrub: &Scrubber) {
        let Some(Suite { claimed, before, total, has_suites, .. }) = self.suites.pop() else {
            return;
        };
        let unshown = claimed.saturating_sub(self.tally.shown - before.shown);
        // A suite's count may include the failures of the suites within it, so the two are not added.
        self.tally.hidden = self.tally.hidden.max(before.hidden.saturating_add(unshown));

        let listed = self.tally.listed - before.listed;
        let distinct = listed - (self.tally.repeated - before.repeated);
        // Producers differ on whether a suite counts the tests of those within it.
        let speaks_for_all = self.suites.is_empty() && self.miscounted.is_none();
        let is_miscounted = |total| {
            total > listed && (!has_suites || speaks_for_all) || total < distinct && !has_suites
        };
        let if_none_is_counted = self.habits().if_none_is_counted.filter(|_| !has_suites);
        match total {
            // The suite has `tests="0"` but lists cases that look passed, as under `pytest --setup-only`.
            Some(0) if let Some(why) = if_none_is_counted => {
                let last = self.report.cases.iter_mut().rev().take(distinct);
                let passed = last.filter(|case| case.ended == Ended::Passed);
                passed.for_each(|case| case.ended = Ended::NeverRan(scrub.text(why)));
            }
            Some(total) if is_miscounted(total) => {
                let (totals, cases) = self.miscounted.unwrap_or_default();
                self.miscounted = Some((totals.saturating_add(total), cases + listed));
                if total < distinct {
                    self.doubt_todos(distinct - total, distinct, scrub);
                }
            }
            _ => {}
        }
    }

    /// The suite's `tests` attribute leaves out `uncounted` of the last `count` cases, as happens for a `test.todo`. A
    /// todo looks like a pass with `time="0"`, so the todos are certain only if exactly `uncounted` cases have that.
    fn doubt_todos(&mut self, uncounted: usize, count: usize, scrub: &Scrubber) {
        let first = self.report.cases.len().saturating_sub(count);
        let candidates = &self.instant[self.instant.partition_point(|at| *at < first)..];
        let reason = self.habits().if_left_out_of_total;
        let is_certain = reason.is_some() && candidates.len() == uncounted;
        for at in candidates {
            let Some(case) = self.report.cases.get_mut(*at) else { continue };
            if is_certain {
                case.ended = Ended::Skipped(scrub.text(reason.unwrap_or_default()));
            }
            case.may_not_have_run = !is_certain;
            case.may_be_todo = !is_certain && reason.is_some();
        }
    }

    fn close_mark(&mut self, name: &str, scrub: &Scrubber) {
        let Some(mark) = self.mark.take_if(|mark| mark.element == name) else { return };
        match self.cases.last_mut() {
            Some(case) => case.marks.push(mark),
            None if mark.is_failure() => {
                self.tally.shown += 1;
                self.report.outside.push(scrub.text(&mark.failure(scrub).headline()))
            }
            None => {}
        }
    }

    fn close_case(&mut self, input: &Input) {
        let scrub = input.scrub;
        let Some(open) = self.cases.pop() else { return };
        if open.is_nameless && open.marks.is_empty() {
            let why = "it has a case with no name, which a runner writes when it is interrupted";
            self.report.cut_off = Some(scrub.text(why));
            return;
        }
        let ended = open.ending(scrub);
        let is_repeat = self.habits().repeats_cases
            && self.report.cases.last().is_some_and(|last| last.id == open.case.id);
        let is_rerun = is_repeat && self.last_was_bare && self.report.cases.pop().is_some();
        self.tally.listed += 1;
        self.tally.repeated += usize::from(is_repeat);
        if ended == Ended::Passed && open.took_no_time {
            self.instant.push(self.report.cases.len());
        }
        self.last_was_bare = open.marks.is_empty();
        let has = |start: &str| open.marks.iter().any(|mark| mark.element.starts_with(start));
        let flaky = has("flaky") || ended == Ended::Passed && (is_rerun || has("rerun"));
        let failures = open.marks.iter().filter(|mark| mark.element != "skipped");
        let counted = failures.clone().filter(|mark| mark.element != "warning");
        self.tally.shown += counted.count().max(usize::from(ended == Ended::Failed));
        let env = self.suites.last().and_then(|suite| suite.host.clone());
        let failures = failures.map(|mark| mark.failure(scrub)).collect();
        let mut case = Case { ended, failures, flaky, env, ..open.case };
        marks::doubt_a_pass(&mut case, scrub);
        open.printed.give_to(&mut case, input, self.habits());
        self.report.cases.push(case);
    }

    fn finish(mut self, scrub: &Scrubber) -> TestReport {
        let failed = self.report.cases.iter().filter(|case| case.ended == Ended::Failed).count();
        let hidden = self.counted_by_node.saturating_sub(failed).max(self.tally.hidden);
        if hidden > 0 {
            let what = format!(
                "The runner counted {} that no test case shows, perhaps in a hook or a parent test.",
                counted(hidden, "failure")
            );
            self.report.outside.push(scrub.text(&what));
        }
        self.report.unlisted =
            self.miscounted.map(|(total, listed)| marks::unlisted(total, listed, scrub));
        // Some runners write a test that never ran as a pass that took no time.
        let doubt = self.habits().instant_passes.as_ref().filter(|_| !self.instant.is_empty());
        if let Some(doubt) = doubt.filter(|doubt| failed > 0 || !doubt.needs_a_failure) {
            for at in &self.instant {
                if let Some(case) = self.report.cases.get_mut(*at) {
                    case.may_not_have_run = true;
                }
            }
            let count = counted(self.instant.len(), "passing test");
            let why = format!("lists {count} that took no time, {}", doubt.clause);
            self.report.unlisted = Some(scrub.text(&why));
        }
        if !self.hosts_are_projects() {
            self.report.cases.iter_mut().for_each(|case| case.env = None);
        }
        self.report
    }

    /// Whether `hostname` names an environment, such as a browser. It does if one test appears under two hosts.
    fn hosts_are_projects(&self) -> bool {
        let cases = &self.report.cases;
        let mut first_host = HashMap::default();
        let has_several = cases.iter().any(|case| case.env != cases[0].env);
        let mut hosts = cases.iter().map(|case| (&case.id, &case.env));
        self.habits().hosts_are_projects
            || has_several && hosts.any(|(id, host)| *first_host.entry(id).or_insert(host) != host)
    }
}
