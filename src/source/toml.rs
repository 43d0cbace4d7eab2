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
    serde_path_to_error::deserialize(parser).map_err(|error| {
        // `Spanned` leaves its private field in the path.
        let path = error.path().to_string().replace(".$__serde_spanned_private_value", "");
        shape_problem(&path, error.inner().message(), "Correct that value.").at(line(error.inner()))
    })
}
