//! Who mentions each requirement and decision, and mentions of ids that do not exist.

use super::ids::IdKind;
use super::{DecisionId, Decisions, Page, Requirements};
use crate::diagnostic::{Diagnostic, Problem};

pub fn record(
    pages: &mut [Page],
    requirements: &mut Requirements,
    decisions: &mut Decisions,
    diagnostics: &mut Vec<Diagnostic>,
) {
    for (index, decision) in DecisionId::each(&decisions.all) {
        decision.decides.iter().for_each(|at| requirements.all[at.0].decided_by.push(index));
    }
    for (index, page) in pages.iter_mut().enumerate() {
        let mentions = std::mem::take(&mut page.outline.mentions);
        let line = page.line_finder();
        let cite = |cited_by: &mut Vec<usize>, home: usize| {
            if home != index && cited_by.last() != Some(&index) {
                cited_by.push(index);
            }
        };
        // Each decision that the page names, with the offset at which it does.
        let mut named = Vec::new();
        for mention in &mentions {
            let id = &mention.id;
            let mut warn = |code, message: String, hint| {
                diagnostics.push(
                    Problem::new(message, hint).at(line(mention.offset)).warning(code, &page.file),
                )
            };
            match mention.kind {
                IdKind::Requirement => match requirements.position(id) {
                    Some(found) => {
                        let found = &mut requirements.all[found.0];
                        cite(&mut found.cited_by, found.page);
                    }
                    None => warn(
                        "unknown-id",
                        format!("no page defines the requirement {id}"),
                        "Correct the id, or define it. An example belongs in a fenced block.",
                    ),
                },
                IdKind::Possible => {
                    if let Ok(named) = requirements.resolve(id, &page.file) {
                        let found = &mut requirements.all[named.id.0];
                        cite(&mut found.cited_by, found.page);
                    }
                }
                IdKind::Decision => match decisions.candidates(id, &page.file)[..] {
                    [found] => named.push((mention.offset, found)),
                    // A record's own title repeats its number; that is reported once, for the record.
                    _ if page.header.is_some() && page.title.contains(id.as_str()) => {}
                    [_, _, ..] => warn(
                        "ambiguous-id",
                        format!("{id} could mean more than one record"),
                        "Link to the file, or renumber one of the records.",
                    ),
                    [] => warn(
                        "unknown-id",
                        format!("no decision record has the number of {id}"),
                        "Correct the number, or add the record.",
                    ),
                },
            }
        }
        let links = page.outline.links.iter();
        named
            .extend(links.filter_map(|it| Some((it.offset, decisions.linked(page, &it.written)?))));
        named.sort_unstable();
        for (offset, at) in named {
            let decision = &mut decisions.all[at.0];
            cite(&mut decision.cited_by, decision.page);
            if let Some(within) = requirements.at_offset(index, offset)
                && decision.cited_in.last() != Some(&within)
            {
                decision.cited_in.push(within);
                requirements.all[within.0].cites.push(at);
            }
        }
    }
}
