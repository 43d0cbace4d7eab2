//! The whole wording of a requirement or a decision, as plain text. Snapshots store this text.

use std::borrow::Cow;

use super::markdown::{parse, plain, plain_text};
use super::{Provision, Spec};

impl Spec {
    /// Unlike a requirement's `text`, this includes the scenarios below an OpenSpec requirement.
    pub fn wording_of(&self, of: Provision) -> Cow<'_, str> {
        let page = self.page_of(of);
        match of {
            Provision::Requirement(at) => {
                let requirement = &self.requirements[at];
                match requirement.details().title.trim_end_matches('.') {
                    "" => requirement.text.as_str().into(),
                    title => format!("{title}. {}", plain_text(&requirement.markdown(page))).into(),
                }
            }
            Provision::Decision(at) => {
                let header = &self.decisions[at].header_blocks;
                let mut events = parse(&page.text, self.dialect);
                events.retain(|(_, at)| !header.iter().any(|block| block.contains(&at.start)));
                plain(&events).into()
            }
        }
    }
}
