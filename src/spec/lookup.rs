//! Looks up a requirement by an id as someone wrote it. An ambiguous id is never resolved by guessing.

use foldhash::HashSet;

use super::{RequirementId, RequirementState, Requirements, ids};
use crate::diagnostic::closest;
use crate::glob::Pattern;
use crate::route::url;
use crate::words::{first_few, regex};

/// The requirement that a written id refers to.
#[derive(Clone, Copy)]
pub struct Named {
    pub id: RequirementId,
    /// The revision that was named, if it is older than the requirement's.
    pub old_revision: Option<u32>,
}

/// Why an id names nothing.
pub enum Unresolved {
    Unknown,
    /// The id could mean any of these full ids.
    Ambiguous(Vec<String>),
    /// The id belongs to a clause in Kiro's `bugfix.md` that describes the bug.
    Defect,
    /// The id names a revision that is later than the requirement's. The value is the requirement's revision.
    Later(u32),
}

/// The end of the error message about an id that is defined only on an unpublished page.
const WITHHELD: &str = "whose page is a draft, is excluded or is ignored";

impl Requirements {
    /// `file` is where the id is written. Within a feature's folder, a short id means that feature's requirement.
    pub fn resolve(&self, written: &str, file: &str) -> Result<Named, Unresolved> {
        if let Some(id) = self.position(written) {
            return Ok(Named { id, old_revision: None });
        }
        let Some(found) = regex!("^(.+)[+~]([0-9]{1,9})$").captures(written) else {
            return self.in_a_feature(written, file).map(|id| Named { id, old_revision: None });
        };
        let id = self.position(&found[1]).ok_or(Unresolved::Unknown)?;
        let current = self[id].revision().ok_or(Unresolved::Unknown)?;
        match found[2].parse().unwrap_or(u32::MAX) {
            cited if cited > current => Err(Unresolved::Later(current)),
            cited => Ok(Named { id, old_revision: (cited < current).then_some(cited) }),
        }
    }

    /// Resolves an id such as `FR-001` or `specs/login/FR-001` to the requirement whose full id is `login/FR-001`.
    fn in_a_feature(&self, written: &str, file: &str) -> Result<RequirementId, Unresolved> {
        let (feature, short) = url::split(written);
        let requirements = self.by_short_id.get(short).into_iter().flatten();
        let mut candidates: Vec<_> = requirements.map(|id| (Some(*id), &self[*id])).collect();
        // A clause that describes a bug has no `RequirementId`.
        candidates.extend(self.defects.get(short).into_iter().flatten().map(|bug| (None, bug)));
        candidates.retain(|(_, candidate)| {
            let above = candidate.feature_folder().unwrap_or_default().strip_suffix(feature);
            feature.is_empty() || above.is_some_and(|path| path.is_empty() || path.ends_with('/'))
        });
        let around_file = candidates.iter().filter_map(|(id, candidate)| {
            Some((*id, candidate.feature_folder().filter(|folder| url::is_in(folder, file))?))
        });
        let full_ids = || candidates.iter().map(|(_, candidate)| candidate.id.clone()).collect();
        match (&candidates[..], around_file.max_by_key(|(_, folder)| folder.len())) {
            ([], _) => Err(Unresolved::Unknown),
            (&[(id, _)], _) | (_, Some((id, _))) => id.ok_or(Unresolved::Defect),
            _ => Err(Unresolved::Ambiguous(full_ids())),
        }
    }

    /// The requirements that an id or a range in `file` names. An error reads like "A-R9, which no page defines".
    pub fn select_in(&self, written: &str, file: &str) -> Result<Vec<Named>, String> {
        let ids = ids::expand(written).map_err(|why| format!("`{written}`, which is {why}"))?;
        let is_inside = |at| at > 0 && at + 1 < ids.len();
        let each = ids.iter().enumerate().filter_map(|(at, id)| match self.resolve(id, file) {
            // An unused number inside a range is skipped. An id from an unpublished page is still an error.
            Err(Unresolved::Unknown) if is_inside(at) && !self.gaps.is_withheld(id) => None,
            // Kiro's `bugfix.md` numbers the wrong behaviour too. A test may cite such a number, but it is no requirement.
            Err(Unresolved::Defect) => None,
            resolved => Some(resolved.map_err(|why| self.explain(id, why))),
        });
        each.collect()
    }

    /// The requirements that a goal names, at any revision. Unlike `select_in`, this refuses a range if an id in it may
    /// have been written but not read. A link that skips such an id only leaves the requirement without evidence, but a
    /// goal that skips it could be met too soon.
    pub fn select(&self, written: &str) -> Result<Vec<RequirementId>, String> {
        let selected = self.select_in(written, "")?;
        let feature = selected.first().and_then(|named| self[named.id].feature_folder());
        for id in ids::expand(written)? {
            match self.resolve(&id, "") {
                Ok(_) => {}
                Err(Unresolved::Unknown) => match self.why_no_gap(&id, feature) {
                    Some(why) => return Err(format!("{id}, {why}")),
                    None => continue,
                },
                Err(why) => return Err(self.explain(&id, why)),
            }
        }
        Ok(selected.into_iter().map(|named| named.id).collect())
    }

    /// The requirements whose ids match a goal's glob, except those that are withdrawn. As with a range, the glob is
    /// refused if it may also match a requirement that was written but not read.
    pub fn matching(&self, glob: &Pattern) -> Result<Vec<RequirementId>, String> {
        let is_unread = |id: &&str| glob.matches(id) && self.position(id).is_none();
        if let Some(id) = self.gaps.withheld().filter(is_unread).min() {
            return Err(format!("{id}, {WITHHELD}"));
        }
        if let Some(file) = self.gaps.unread_file() {
            return Err(format!("`{}`, which may match a requirement in {file}", glob.as_str()));
        }
        let mut matching: Vec<_> =
            RequirementId::each(&self.all).filter(|(_, known)| glob.matches(&known.id)).collect();
        let mut series = HashSet::default();
        for (_, model) in
            matching.iter().filter(|(_, known)| series.insert(ids::split_number(&known.id).0))
        {
            let written = self.gaps.numbers_in_series_of(&model.id);
            for id in written.map(|number| ids::renumbered(&model.id, number)) {
                if glob.matches(&id)
                    && self.with_any_padding(&id).is_none()
                    && let Some(why) = self.gaps.where_unread(&id, model.feature_folder())
                {
                    return Err(format!("{id}, {why}"));
                }
            }
        }
        matching.retain(|(_, requirement)| requirement.state != RequirementState::Withdrawn);
        Ok(matching.into_iter().map(|(at, _)| at).collect())
    }

    /// The defined id that differs from `id` at most in the zeros before its number.
    fn with_any_padding(&self, id: &str) -> Option<String> {
        let (series, digits) = ids::split_number(id);
        let number = digits.trim_start_matches('0');
        let mut paddings = (0..=6).map(|width| format!("{series}{number:0>width$}"));
        paddings.find(|padded| self.position(padded).is_some())
    }

    /// Why the undefined `id` may be more than an unused number, so that a range must not skip it. The text ends an
    /// error message. `feature` is the folder of the range's feature, if it has one.
    fn why_no_gap(&self, id: &str, feature: Option<&str>) -> Option<String> {
        if self.gaps.is_withheld(id) {
            return Some(WITHHELD.into());
        }
        if let Some(twin) = self.with_any_padding(id) {
            return Some(format!("which is defined as {twin}. Give the ids as many digits each"));
        }
        self.gaps.where_unread(id, feature)
    }

    /// Whether a listed id is undefined. An unused number inside a range, such as `A-R2` in `A-R1..R3`, does not count.
    pub(super) fn is_missing(&self, listed: &ids::Listed) -> bool {
        self.position(&listed.id).is_none()
            && (!listed.is_inside_range || self.why_no_gap(&listed.id, None).is_some())
    }

    /// The part of an error message that says why `id` did not resolve, such as "A-R9, which no page defines".
    pub fn explain(&self, id: &str, why: Unresolved) -> String {
        match why {
            Unresolved::Unknown if self.gaps.is_withheld(id) => format!("{id}, {WITHHELD}"),
            Unresolved::Unknown => {
                let nearest = self.nearest(id).map(|near| format!(". The nearest id is {near}"));
                format!("{id}, which no page defines{}", nearest.unwrap_or_default())
            }
            Unresolved::Ambiguous(all) => {
                format!("{id}, which could mean any of {}", first_few(&all))
            }
            Unresolved::Defect => format!("{id}, which describes a bug and is no requirement"),
            Unresolved::Later(current) => format!("{id}, whose latest revision is {current}"),
        }
    }

    /// A known id that is spelt almost like `id`.
    pub fn nearest(&self, id: &str) -> Option<&str> {
        let all = || self.all.iter().map(|requirement| &*requirement.id);
        // `closest` gives up after a fixed number of ids, so those that share the first half of `id` are tried first.
        let start = &id[..id.floor_char_boundary(id.len() / 2)];
        closest(id, all().filter(|known| known.starts_with(start))).or_else(|| closest(id, all()))
    }
}
