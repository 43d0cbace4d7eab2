//! YAML. No other module names the crate, whose major version moves often.

use serde::de::DeserializeOwned;

use super::shape_problem;
use crate::diagnostic::Problem;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let line = error.location().map(|location| location.line() as usize);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = if cause.contains("budget breached") {
            "it is past the limit on YAML size, nesting or aliases"
        } else {
            cause
        };
        shape_problem("", cause, "Correct the YAML at that line.").at(line)
    })
}
