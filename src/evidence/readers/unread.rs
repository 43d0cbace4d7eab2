//! Runners' own formats that are recognised and not read. Only their summary is looked at, so
//! that a failing one cannot lie unseen beside a passing report.

use serde_json::Value;

use super::{Fact, Format, Holds, Input, Read, Reader};
use crate::diagnostic::Problem;
use crate::source::regex;
use crate::source::xml::{self, Node};

pub const READER: Reader = Reader {
    holds: Holds::UnreadResults,
    ..Reader::new(|input| find(input).is_some(), read)
        .damaged(Format::Json, r#""numFailedTestSuites"|"fullTitle"|"full_description"|"nodeid"|"configFile"|"keyword"\s*:\s*"Feature""#)
};

struct Runner {
    name: &'static str,
    recognises: fn(&Input) -> bool,
    /// Whether its summary shows no failure. `None` if it has no summary.
    is_clean: fn(&Input) -> Option<bool>,
    /// What makes the runner write JUnit XML or CTRF.
    flag: &'static str,
}

const RUNNERS: &[Runner] = &[
    Runner {
        name: "the JSON of Jest or Vitest",
        recognises: |input| {
            input.json_has("/numTotalTests") || input.json_has("/testResults/0/assertionResults")
        },
        is_clean: |input| {
            Some(
                are_zero(input, &["/numFailedTests", "/numFailedTestSuites"])?
                    && input.outline["success"] != false,
            )
        },
        flag: "`jest --reporters=jest-junit` or `vitest --reporter=junit`",
    },
    Runner {
        name: "Mocha's JSON",
        recognises: |input| input.json_has("/stats/passes") || input.json_has("/tests/0/fullTitle"),
        is_clean: |input| are_zero(input, &["/stats/failures"]),
        flag: "`--reporter mocha-junit-reporter`",
    },
    Runner {
        name: "RSpec's JSON",
        recognises: |input| {
            input.json_has("/summary/example_count")
                || input.json_has("/examples/0/full_description")
        },
        is_clean: |input| {
            are_zero(
                input,
                &["/summary/failure_count", "/summary/errors_outside_of_examples_count"],
            )
        },
        flag: "`--format RspecJunitFormatter`",
    },
    Runner {
        name: "Playwright's JSON",
        recognises: |input| {
            input.json_has("/suites")
                && (input.json_has("/config") || input.json_has("/stats/unexpected"))
        },
        is_clean: |input| {
            Some(are_zero(input, &["/stats/unexpected"])? && !input.json_has("/errors/0"))
        },
        flag: "`--reporter=junit`",
    },
    Runner {
        name: "Cucumber's JSON",
        recognises: |input| {
            input.json_has("/0/elements")
                && (input.json_has("/0/keyword") || input.json_has("/0/uri"))
        },
        // It has no summary, but each step has a status.
        is_clean: |input| {
            let mut steps =
                regex!(r#""status"\s*:\s*"([A-Za-z]+)""#).captures_iter(&input.text).peekable();
            steps.peek()?;
            Some(steps.all(|step| matches!(&*step[1].to_lowercase(), "passed" | "skipped")))
        },
        flag: "`--format junit:junit.xml`",
    },
    Runner {
        name: "the JSON of pytest-json-report",
        recognises: |input| {
            input.json_has("/exitcode") && input.json_has("/created")
                || input.json_has("/tests/0/nodeid")
        },
        is_clean: |input| {
            are_zero(input, &["/exitcode", "/summary/failed", "/summary/error"])
                .filter(|_| input.json_has("/summary"))
        },
        flag: "`--junitxml=junit.xml`",
    },
    Runner {
        name: "Dart's JSON",
        recognises: |input| {
            regex!(r#"\A\s*\{[^\n]*"protocolVersion"[^\n]*"type" ?: ?"start""#)
                .is_match(&input.text)
        },
        is_clean: |input| {
            let last: Value = serde_json::from_str(input.text.trim_end().lines().last()?).ok()?;
            (last["type"] == "done").then(|| last["success"] == true)
        },
        flag: "`tojunit`, from the package junitreport",
    },
    Runner {
        name: "the output of `go test -json`",
        recognises: |input| {
            regex!(r#"\A(?:[^{\n][^\n]*\n){0,20}\{[^\n]*"Action" ?: ?"(?:start|run|output|pass|fail|skip|build-output)""#).is_match(&input.text)
        },
        is_clean: go_is_clean,
        flag: "`gotestsum --junitfile junit.xml`",
    },
    Runner {
        name: "a TRX file",
        recognises: |input| input.is_xml(&["TestRun"]),
        is_clean: |input| xml_is_clean(input, &["ResultSummary", "Counters"]),
        flag: "`dotnet test --logger junit`",
    },
    Runner {
        name: "NUnit's XML",
        recognises: |input| input.is_xml(&["test-run", "test-results", "test-suite"]),
        is_clean: |input| xml_is_clean(input, &["test-run", "test-results", "test-suite"]),
        flag: "`dotnet test --logger junit`",
    },
    Runner {
        name: "xUnit.net's XML",
        // Maven's assembly descriptors have the same root.
        recognises: |input| {
            input.is_xml(&["assemblies", "assembly"])
                && regex!(r"<assembly\s[^>]*\b(?:total|test-framework)=").is_match(&input.text)
        },
        is_clean: |input| xml_is_clean(input, &["assembly"]),
        flag: "`dotnet test --logger junit`",
    },
    Runner {
        name: "TAP",
        recognises: |input| {
            input.may_be_console_output
                && (regex!(
                    r"(?m)^(?:TAP version 1[34]$|1\.\.[0-9]+(?: #.*)?$|(?:not )?ok [0-9]+ - )"
                )
                .is_match(&input.text)
                    || input.name.to_lowercase().ends_with(".tap"))
        },
        is_clean: tap_is_clean,
        flag: "the runner's JUnit reporter, such as `node --test-reporter=junit`",
    },
];

fn find(input: &Input) -> Option<&'static Runner> {
    RUNNERS.iter().find(|runner| (runner.recognises)(input))
}

fn read(input: &Input) -> Read {
    let Some(Runner { name, is_clean, flag, .. }) = find(input) else { return Ok(Fact::Nothing) };
    let advice = format!("Write JUnit XML with {flag}");
    let but = match is_clean(input) {
        Some(true) => {
            return Ok(Fact::Unread(format!(
                "is {name}, which is not read. It shows no failure, and counts for nothing. {advice}."
            )));
        }
        Some(false) => "it shows a failure",
        None => "it has no summary to show that it ended well",
    };
    Err(Problem::new(
        format!("it is {name}, which is not read, and {but}"),
        format!("{advice}, and remove this file or list it under `exclude`."),
    ))
}

/// Whether each of these counts is zero or absent. `None` if the first is absent.
fn are_zero(input: &Input, counts: &[&str]) -> Option<bool> {
    input.outline.pointer(counts.first()?)?;
    Some(counts.iter().filter_map(|count| input.outline.pointer(count)).all(|count| *count == 0))
}

/// Judges by the attributes of the elements that sum a run up.
fn xml_is_clean(input: &Input, summaries: &[&str]) -> Option<bool> {
    const COUNTS: [&str; 7] =
        ["failed", "failures", "errors", "error", "timeout", "aborted", "invalid"];
    const BAD_ENDS: [&str; 7] =
        ["failed", "failure", "error", "aborted", "timeout", "cancelled", "inprogress"];
    let mut is_clean = None;
    let walked = xml::walk(&input.text, |node| {
        let Node::Open(element) = node else { return };
        if summaries.contains(&element.name) {
            let counts_one =
                COUNTS.iter().any(|name| !matches!(&*element.attribute(name), "" | "0"));
            let ended_badly = ["outcome", "result"]
                .iter()
                .any(|name| BAD_ENDS.contains(&&*element.attribute(name).to_lowercase()));
            is_clean = Some(is_clean.unwrap_or(true) && !counts_one && !ended_badly);
        }
    });
    walked.ok().and(is_clean)
}

/// Each package that started must have ended.
fn go_is_clean(input: &Input) -> Option<bool> {
    let mut has_ended = std::collections::HashMap::new();
    for event in input.text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let action = event["Action"].as_str().unwrap_or_default();
        if action.ends_with("fail") {
            return Some(false);
        }
        if let Some(package) = event["Package"].as_str() {
            has_ended.insert(
                package.to_owned(),
                event["Test"].is_null() && matches!(action, "pass" | "skip"),
            );
        }
    }
    (!has_ended.is_empty() && has_ended.values().all(|has_ended| *has_ended)).then_some(true)
}

fn tap_is_clean(input: &Input) -> Option<bool> {
    let text = &input.text;
    let is_expected = |line: &str| regex!(r"(?i-u)# *(?:todo|skip)").is_match(line);
    if regex!(r"(?m)^ *(?:not ok\b|Bail out!).*")
        .find_iter(text)
        .any(|line| !is_expected(line.as_str()))
    {
        return Some(false);
    }
    let planned: Option<Vec<usize>> = regex!(r"(?m)^1\.\.([0-9]+)")
        .captures_iter(text)
        .map(|plan| plan[1].parse().ok())
        .collect();
    let planned = planned?.into_iter().reduce(usize::saturating_add)?;
    (planned == regex!(r"(?m)^(?:not )?ok\b").find_iter(text).count()).then_some(true)
}
