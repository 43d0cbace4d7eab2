//! The anchor and the standing of a requirement, at the place where a page defines it.

use std::ops::Range;

use pulldown_cmark::Event;

use super::writer::{Marker, Prose, Writer};
use crate::route::url;
use crate::site::ids::escaped;
use crate::spec::scan::tracey_anchor;
use crate::spec::{Form, RequirementId};

/// The markers of one page's requirements, with the last marker first.
pub fn markers(prose: Prose) -> Vec<Marker> {
    let requirements = &prose.site.project.spec.requirements;
    let each = requirements.on_page(prose.page).rev().filter_map(|at| {
        let (requirement, id) = (&requirements.all[at], RequirementId(at));
        let Form::Marker(length) = requirement.form else { return None };
        Some(Marker {
            range: requirement.offset..requirement.offset + length,
            requirement: Some(id),
        })
    });
    each.collect()
}

impl<'e> Writer<'_, 'e> {
    /// If a requirement's definition starts at `offset`, prepares its anchor and standing to be
    /// written with that block.
    pub(super) fn define(&mut self, offset: usize) {
        let (all, on_page) =
            (&self.prose.site.project.spec.requirements.all, self.requirements.clone());
        let found = all[on_page.clone()].binary_search_by_key(&offset, |defined| defined.offset);
        self.defining = None;
        let Some(at) = found.ok().filter(|_| self.is_whole) else { return };
        let at = RequirementId(on_page.start + at);
        match all[at.0].form {
            Form::Row | Form::Heading => (self.defining, self.closing) = (Some(at), self.chip(at)),
            Form::Block => self.closing = format!(" {}", self.tag(at, "defined")),
            Form::Marker(_) => {}
        }
    }

    /// Writes the requirement's id in place of a marker such as `r[loan.due]`. Returns whether `event` is part of a marker.
    pub(super) fn replace_marker(&mut self, event: &Event<'e>, range: &Range<usize>) -> bool {
        while self.markers.pop_if(|marker| marker.range.end <= range.start).is_some() {}
        let Some(marker) = self.markers.last_mut().filter(|next| next.range.start < range.end)
        else {
            return false;
        };
        let end = marker.range.end;
        if let Some(at) = marker.requirement.take() {
            self.html(self.tag(at, "defined first"));
        }
        if let (Event::Text(text), true) = (event, end < range.end) {
            let written = self.prose.source().text.get(range.start..end).unwrap_or_default();
            self.words(Event::Text(text.strip_prefix(written).unwrap_or(text).to_owned().into()));
        }
        true
    }

    /// The requirement's whole id as an anchor, and the chip that shows its standing.
    fn tag(&self, at: RequirementId, class: &str) -> String {
        let requirement = &self.prose.site.project.spec.requirements[at];
        let (id, href) = (escaped(&requirement.id), url::encode(&requirement.id));
        let alias = requirement
            .prefix()
            .map(|_| format!(" id=\"{}\"", escaped(&tracey_anchor(url::split(&requirement.id).1))));
        let revision = requirement.revision().map(|number| format!(" revision {number}"));
        format!(
            "<span class=\"{class}\"{}><a class=\"requirement\" id=\"{id}\" href=\"#{href}\">{id}</a>{}{}</span>",
            alias.unwrap_or_default(),
            revision.filter(|_| requirement.revision() != Some(1)).unwrap_or_default(),
            self.chip(at)
        )
    }

    /// The small label with a requirement's standing. A requirement with no page has no label.
    fn chip(&self, at: RequirementId) -> String {
        let site = self.prose.site;
        if !site.has_page[at.0] {
            return String::new();
        }
        let label = site.assessment.label_of(at);
        let page = site.routes.requirement(&site.project.spec.requirements[at].id);
        let (tone, href) = (label.tone.class(), escaped(&self.prose.href(&page)));
        format!(
            " <a class=\"chip {tone}\" href=\"{href}\"><span aria-hidden=\"true\">{}</span> {}</a>",
            label.glyph, label.word
        )
    }
}
