//! What a file's name and place say about its being a decision record.

use jiff::civil::Date;

use crate::route::url;
use crate::source::{keyword, regex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    Numbered(u32),
    Dated(Date),
}

#[derive(Debug, PartialEq, Eq)]
pub struct Name {
    pub stem: String,
    pub naming: Naming,
    /// Whether the name or a folder says "ADR" or the like. If not, the header must.
    pub is_certain: bool,
    /// Whether the number is padded as records' are, and chapters' are not: `0007`.
    pub is_padded: bool,
}

/// `None` for a file that cannot be a record.
pub fn parse(file: &str) -> Option<Name> {
    let (folder, name) = url::split(file);
    let stem = name.rsplit_once('.')?.0;
    let pattern = regex!(
        r"^(?:((?:19|20)[0-9]{2})-?([0-9]{2})-?([0-9]{2})|((?:[A-Za-z]+[-_])*?(?i-u:adr)[-_ ]?(?:[A-Za-z]+[-_])*)?([0-9]{1,5}))(?:[-_. ](.*))?$"
    );
    let found = pattern.captures(stem)?;
    let number = |group| found.get(group).and_then(|digits| digits.as_str().parse::<u32>().ok());
    let naming = match number(5) {
        Some(number) => Naming::Numbered(number),
        None => {
            Naming::Dated(Date::new(number(1)? as i16, number(2)? as i8, number(3)? as i8).ok()?)
        }
    };
    let slug = keyword(found.get(6).map_or("", |slug| slug.as_str()));
    if matches!(&*slug, "template" | "adr-template") {
        return None;
    }
    let says_so = |folder: &str| {
        keyword(folder)
            .split('-')
            .any(|word| matches!(word, "adr" | "adrs" | "decision" | "decisions"))
    };
    Some(Name {
        stem: stem.into(),
        naming,
        is_certain: found.get(4).is_some() || folder.split('/').any(says_so),
        is_padded: found
            .get(5)
            .is_none_or(|digits| digits.len() >= 4 && digits.as_str().starts_with('0')),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_convention_gives_its_number_or_its_date() {
        for file in [
            "adr/0007-a.md",
            "x/adr-007-a.md",
            "x/ORG-ADR-Operator-0007-a b.md",
            "decisions/7.md",
            "adr/0007-12-25-opening-hours.md",
            "adr/0007-2024-plan.md",
        ] {
            let name = parse(file).unwrap();
            assert_eq!((name.naming, name.is_certain), (Naming::Numbered(7), true), "{file}");
        }
        assert_eq!(
            parse("adr/20250101-a.md").unwrap().naming,
            Naming::Dated(jiff::civil::date(2025, 1, 1))
        );
        assert!(!parse("guide/01-intro.md").unwrap().is_certain);
        assert_eq!(parse("adr/ORG-ADR-0000-template.md"), None);
    }
}
