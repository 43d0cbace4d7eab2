//! `accepted.toml`.

use super::{Fact, Format, Input, Read, unknown_format};
use crate::config::ACCEPTED;
use crate::evidence::facts::policy::Accepted;

pub fn read(input: &Input) -> Read {
    if input.format != Format::Toml
        || !input.is_named(ACCEPTED) && input.format_name() != Accepted::FORMAT
    {
        return Ok(None);
    }
    if !matches!(input.format_name(), "" | Accepted::FORMAT) {
        return Err(unknown_format(input.format_name()));
    }
    let accepted: Accepted = input.toml()?;
    if accepted.hash != Accepted::HASH {
        return Err(unknown_format(&accepted.hash));
    }
    Ok(Some(Fact::Accepted(accepted)))
}
