//! The XML of xUnit.net.

use super::dotnet::{self, Said};
use super::reader::{Fact, Format, Input, Read, Reader};
use crate::runners::marks;
use crate::runners::results::{Case, Ended, Stream, TestReport};
use crate::source::xml::{self, Element, Step};
use crate::words::regex;

// Maven's assembly descriptors also start with `<assembly>`, so `SIGN` asks for an attribute of xUnit.net's.
pub const READER: Reader = Reader::new(is_xunit, read).of_results().damaged(Format::Xml, SIGN);

const SIGN: &str = r"<assembly\s[^>]*\b(?:total|test-framework|run-date)=";

/// The root element is not enough to tell, because Maven's assembly descriptors have the same root.
fn is_xunit(input: &Input) -> bool {
    input.is_xml(&["assemblies"])
        && regex!(r"<assembly\s*/>|<assemblies\s[^>]*timestamp=").is_match(&input.text)
        || input.is_xml(&["assemblies", "assembly"]) && regex!(SIGN).is_match(&input.text)
}

/// A test whose element has not closed yet.
struct Test {
    class: String,
    name: String,
    result: String,
    /// The case so far, with the fields that the test's attributes and traits give.
    case: Case,
}

fn read(input: &Input) -> Read {
    let (scrub, mut report) = (input.scrub, TestReport::default());
    let (mut test, mut said) = (None::<Test>, Said::default());
    let (mut failures, mut total) = (0_usize, 0_usize);
    xml::walk_with_path(&input.text, |path, step| {
        match (path.last().map_or("", |name| name), step) {
            ("assembly", Step::Open(element)) => {
                failures = failures.saturating_add(element.sum(&["failed", "errors"]));
                total = total.saturating_add(element.sum(&["total"]));
                let date = input.date(&element.attribute("run-date"));
                report.ran_at = report.ran_at.into_iter().chain(date).min();
                // xUnit.net adds the totals of an assembly when its tests end.
                if !element.has("total") {
                    let why = "one of its assemblies has no totals, so it never ended";
                    report.cut_off = Some(scrub.text(why));
                }
            }
            ("test", Step::Open(element)) => test = Some(Test::new(element)),
            ("trait", Step::Open(element)) if let Some(test) = &mut test => {
                test.case.cites.extend(dotnet::citation(element, scrub))
            }
            ("failure", Step::Open(tag)) => said.kind = tag.attribute("exception-type").into(),
            ("output", Step::Open(tag)) if test.is_some() => said.printed.note(Stream::Both, tag),
            ("message" | "reason", Step::Text(text)) => said.message += text,
            ("stack-trace", Step::Text(text)) => said.trace += text,
            ("failure", Step::Close) if test.is_none() => {
                let Said { kind, message, .. } = std::mem::take(&mut said);
                report.outside.push(scrub.text(format!("{kind} {}", message.trim()).trim()));
            }
            ("test", Step::Close) if let Some(test) = test.take() => {
                report.cases.push(test.close(&std::mem::take(&mut said), input))
            }
            _ => {}
        }
    })?;
    let failed = report.cases.iter().filter(|case| case.ended == Ended::Failed).count();
    report.outside.extend(marks::unshown(failures, failed + report.outside.len(), scrub));
    let listed = report.cases.len();
    report.unlisted = (total > listed).then(|| marks::unlisted(total, listed, scrub));
    Ok(Fact::Tests(report))
}

impl Test {
    fn new(element: &Element) -> Self {
        let attribute = |name| element.attribute(name).into_owned();
        let case = Case {
            file: Some(attribute("source-file")).filter(|file| !file.is_empty()).map(Into::into),
            line: attribute("source-line").parse().ok(),
            duration_ms: marks::seconds_as_ms(&attribute("time")),
            ..Case::default()
        };
        let [class, name, result] = ["type", "name", "result"].map(attribute);
        Self { class, name, result, case }
    }

    fn close(self, said: &Said, input: &Input) -> Case {
        let scrub = input.scrub;
        let ended = match &*self.result {
            "Pass" => Ended::Passed,
            "Fail" => Ended::Failed,
            // An explicit test is `NotRun` unless it is asked for.
            "Skip" | "NotRun" => Ended::Skipped(scrub.text(said.message.trim())),
            word => marks::undecided(word, &said.message, scrub),
        };
        let Case { id, ended, failures, clues, .. } =
            dotnet::case(&self.class, &self.name, ended, said, input);
        Case { id, ended, failures, clues, ..self.case }
    }
}
