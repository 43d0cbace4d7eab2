//! TOML, with the line and the field in each error.

use serde::de::DeserializeOwned;

use super::shape_problem;
use super::text::line_at;
use crate::diagnostic::Problem;

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Problem> {
    let line = |error: &toml::de::Error| error.span().map(|span| line_at(text, span.start));
    let parser = toml::Deserializer::parse(text).map_err(|error| {
        let message = format!("it is not valid TOML: {}", error.message().trim());
        Problem::new(message, "Correct the file at that line.").at(line(&error))
    })?;
    T::deserialize(parser).map_err(|mut error| {
        // Without the text to quote, the error ends by naming its keys.
        error.set_input(None);
        let whole = error.to_string();
        let keys = whole.rsplit_once("\nin `").map_or("", |it| it.1.trim_end_matches(['`', '\n']));
        shape_problem(keys, error.message(), "Correct that value.").at(line(&error))
    })
}
