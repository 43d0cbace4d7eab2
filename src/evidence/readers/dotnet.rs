//! What the three formats of .NET have in common: TRX, NUnit's XML and xUnit.net's XML.

use super::printed::Printed;
use super::reader::Input;
use crate::redact::Scrubber;
use crate::runners::habits::Habits;
use crate::runners::results::{Case, Citation, Ended, Failure};
use crate::source::xml::Element;
use crate::words::regex;

/// What a report says of a failure, or of why a test did not run.
#[derive(Default)]
pub struct Said {
    pub kind: String,
    pub message: String,
    pub trace: String,
    pub printed: Printed,
}

/// The id is `class::name`. If `name` already starts with the class, the id has the class only once.
pub fn case(class: &str, name: &str, ended: Ended, said: &Said, input: &Input) -> Case {
    let scrub = input.scrub;
    let own = name.strip_prefix(class).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name);
    let id = if class.is_empty() { name.into() } else { format!("{class}::{own}") };
    let [kind, message, trace] =
        [&said.kind, &said.message, &said.trace].map(|text| scrub.text(&text.replace('\r', "")));
    let has_words = ended == Ended::Failed && !(message.is_empty() && trace.is_empty());
    let parts = parts(message.written(), scrub);
    let failure = Failure { kind, message, trace, parts, ..Failure::default() };
    let failures = Vec::from_iter(has_words.then_some(failure));
    let mut case = Case { id: scrub.text(&id), failures, ended, ..Case::default() };
    said.printed.give_to(&mut case, input, &Habits::PLAIN);
    case
}

/// The ids that a property or a trait cites, if its name is `requirement` or `decision`.
pub fn citation(element: &Element, scrub: &Scrubber) -> Option<Citation> {
    Citation::new(&element.attribute("name"), || scrub.text(&element.attribute("value")))
}

/// Splits a message into its errors. NUnit numbers those of `Assert.Multiple`, and adds a tear-down's failure last.
fn parts(message: &str, scrub: &Scrubber) -> Vec<Failure> {
    let list = message.trim_start().strip_prefix("Multiple failures or warnings in test:");
    let items: Vec<_> = match list {
        Some(list) => regex!(r"(?m)^ +[0-9]+\) ").split(list).skip(1).collect(),
        None if message.contains("\nTearDown : ") => vec![message],
        None => Vec::new(),
    };
    let items = items.into_iter().flat_map(|item| item.split("\nTearDown : "));
    items.map(|item| Failure { message: scrub.text(item.trim()), ..Failure::default() }).collect()
}
