//! The results of a runner that has no JUnit reporter of its own, and the JUnit XML that we write for them.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::habits::Habits;
use super::results::{Case, Failure};
use crate::redact::Text;

const ROOT_NAME: &str = "proofbook";

pub const HABITS: Habits = Habits {
    is_shown_by: |element| element.name == "testsuites" && element.attribute("name") == ROOT_NAME,
    hosts_are_projects: true,
    ..Habits::PLAIN
};

/// The helper scripts write this as JSON.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Written {
    pub tests: Vec<Test>,
    /// Failures that belong to no test.
    pub errors: Vec<Error>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Test {
    pub file: String,
    pub name: String,
    pub line: Option<u32>,
    /// The environment that the runner gives the test, such as a browser.
    pub project: String,
    pub ms: Option<f64>,
    /// `passed`, `failed` or `skipped`. Any other word is read as a test with no verdict.
    pub status: String,
    /// Why the test was skipped.
    pub reason: String,
    /// The errors of all attempts at the test.
    pub errors: Vec<Error>,
    pub properties: Vec<(String, String)>,
    /// What the test printed, if it did not pass.
    pub stdout: String,
    pub stderr: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Error {
    pub message: String,
    pub trace: String,
    /// Which attempt at the test had this error.
    pub attempt: usize,
}

/// A JUnit report of these failed tests, with their ids unchanged, and of these failures outside any test.
pub fn failures(cases: &[&Case], outside: &[&Text]) -> String {
    let error = |failure: &Failure| Error {
        message: failure.message.written().into(),
        trace: failure.trace.written().into(),
        attempt: failure.attempt,
    };
    let test = |case: &&Case| Test {
        name: case.id.written().into(),
        project: case.env.as_deref().unwrap_or_default().into(),
        status: "failed".into(),
        errors: case.failures.iter().map(error).collect(),
        ..Test::default()
    };
    let errors = outside.iter().map(|text| Error::from_stack(text.written())).collect();
    Written { tests: cases.iter().map(test).collect(), errors }.to_junit()
}

impl Written {
    pub fn to_junit(&self) -> String {
        let mut by_project = BTreeMap::<&str, String>::new();
        for test in &self.tests {
            *by_project.entry(&test.project).or_default() += &test.to_junit();
        }
        let mut xml = format!("<testsuites name=\"{ROOT_NAME}\">\n");
        for (project, cases) in by_project {
            xml += &format!("<testsuite hostname=\"{}\">\n{cases}</testsuite>\n", text(project));
        }
        xml.extend(self.errors.iter().map(|error| error.to_junit("error")));
        xml + "</testsuites>\n"
    }
}

impl Test {
    fn to_junit(&self) -> String {
        let (file, name, status) = (text(&self.file), text(&self.name), text(&self.status));
        let line = self.line.map(|line| format!(" line=\"{line}\"")).unwrap_or_default();
        let time = self.ms.map(|ms| format!(" time=\"{:.3}\"", ms / 1000.0)).unwrap_or_default();
        let mut xml = format!(
            "<testcase classname=\"{file}\" name=\"{name}\" file=\"{file}\"{line}{time} status=\"{status}\">"
        );
        for (name, value) in &self.properties {
            let property = format!("<property name=\"{}\" value=\"{}\"/>", text(name), text(value));
            xml += &format!("<properties>{property}</properties>");
        }
        let element = if self.status == "passed" { "flakyFailure" } else { "failure" };
        xml.extend(self.errors.iter().map(|error| error.to_junit(element)));
        if self.status == "skipped" {
            xml += &format!("<skipped message=\"{}\"/>", text(&self.reason));
        }
        for (element, printed) in [("system-out", &self.stdout), ("system-err", &self.stderr)] {
            if !printed.is_empty() {
                xml += &format!("<{element}>{}</{element}>", text(printed));
            }
        }
        xml + "</testcase>\n"
    }
}

impl Error {
    /// An error as JavaScript prints it: the message, and then the stack.
    pub fn from_stack(stack: &str) -> Self {
        let message = stack.split("\n    at ").next().unwrap_or_default().trim();
        Self { message: message.into(), trace: stack.into(), attempt: 0 }
    }

    fn to_junit(&self, element: &str) -> String {
        // An XML parser turns a line break in an attribute into a space, unless the break is written as `&#10;`.
        let message = text(&self.message).replace('\n', "&#10;");
        let (attempt, trace) = (self.attempt, text(&self.trace));
        format!("<{element} attempt=\"{attempt}\" message=\"{message}\">{trace}</{element}>\n")
    }
}

/// `raw` without colours or other control characters, and escaped for XML.
fn text(raw: &str) -> String {
    quick_xml::escape::escape(anstream::adapter::strip_str(raw).to_string()).into()
}
