//! What a test printed, in the XML formats. The text is read only once the test is known not to have passed.

use super::reader::Input;
use crate::runners::habits::Habits;
use crate::runners::results::{Case, Stream};
use crate::source::xml::{self, Element};

/// Where the elements that hold one test's output start.
#[derive(Default)]
pub struct Printed(Vec<(Stream, usize)>);

impl Printed {
    pub fn note(&mut self, stream: Stream, element: &Element) {
        self.0.push((stream, element.start));
    }

    pub fn give_to(&self, case: &mut Case, input: &Input, habits: &Habits) {
        let read = |&(stream, start): &(Stream, usize)| {
            (stream, (habits.own_output)(xml::text_of(&input.text, start)))
        };
        case.keep_output(self.0.iter().map(read), input.scrub);
    }
}
