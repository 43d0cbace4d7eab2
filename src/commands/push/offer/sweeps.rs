//! The sweeps that may be pushed. A sweep must be of code that the remote has, because others will rely on its proofs.

use std::path::Path;

use super::{Line, Offer, Rules};
use crate::commands::run::mask::Mask;
use crate::config::SWEEPS;
use crate::evidence::code::{Checkout, scope};
use crate::evidence::facts::Fact;
use crate::evidence::facts::file_marks::Mark;
use crate::evidence::facts::trials::TriedCode;
use crate::evidence::pulled::sweeps::ONLY_AT;
use crate::evidence::{DataFile, Evidence};
use crate::route::url;
use crate::source::text::read_bytes;
use crate::source::{git, limits, sha256, walk};
use crate::words::first_few;

impl Offer<'_> {
    pub(super) fn add_sweeps(&mut self, evidence: &Evidence, rules: &Rules) {
        let data = &rules.config.layout.runs;
        let (folder, tracked) = (data.join(SWEEPS), git::tracked_in(data));
        let is_offered = |file: &&DataFile| {
            file.path.starts_with(&folder)
                && !tracked.contains(&file.path)
                && !rules.dropped.contains(&file.sha256_of_lines)
        };
        evidence
            .files
            .iter()
            .filter(is_offered)
            .for_each(|file| self.add_sweep(file, &folder, rules));
    }

    fn add_sweep(&mut self, file: &DataFile, folder: &Path, rules: &Rules) {
        let trials = match file.fact() {
            Some(Fact::Trials(trials)) => &trials[..],
            Some(Fact::RunDate(_)) => &[],
            _ if file.is_unreadable() => {
                return self
                    .withhold(&file.name, "It cannot be read. `proofbook gate` says why.".into());
            }
            _ => return,
        };
        let Ok(bytes) = read_bytes(&file.path, limits::EVIDENCE_BYTES) else { return };
        let head = rules.committed.as_ref().map(|code| &code.tree.commit);
        let own_name = walk::relative(&file.path, folder);
        let of_main = url::join(SWEEPS, &own_name);
        let usual = match head.filter(|_| rules.line == Line::Side) {
            Some(head) => format!("{ONLY_AT}/{head}/{own_name}"),
            None => of_main.clone(),
        };
        // Two machines may write different results under one name, and neither may replace the other.
        let (within, name) = url::split(&usual);
        let paths = [usual.clone(), format!("{within}/{}-{name}", sha256(&bytes, 10)), of_main];
        if paths.iter().any(|path| rules.on_branch(path).as_ref() == Some(&bytes)) {
            return;
        }
        let tried = || trials.iter().filter_map(|trial| trial.code.as_ref());
        let uncommitted: Vec<_> =
            tried().filter(|code| rules.lacked(code).next().is_some()).collect();
        let is_aside = rules.line == Line::Unpublished
            || tried().any(|code| !rules.descends_from(&code.commit));
        // `prove` has masked its environment's values. A variable here may well hold the commit's id or a service's name.
        let (by_shape, is_from_prove) =
            (Mask::by_shape(rules.config), trials.iter().all(|trial| trial.stamp.is_some()));
        let mask = if is_from_prove && !trials.is_empty() { &by_shape } else { &rules.mask };
        if let Some(code) = uncommitted.iter().find(|code| !is_aside && Some(&code.commit) == head)
        {
            self.withhold(&file.name, rules.why_not_of(code));
        } else if is_aside || !uncommitted.is_empty() {
            self.of_a_side_branch.push(file.name.clone());
        } else if !mask.finds_nothing(name, &bytes) {
            let why = "It holds what looks like a credential. Take that out of the file.";
            self.withhold(&file.name, why.into());
        } else {
            let is_taken = rules.on_branch(&usual).is_some();
            self.files.insert(paths[usize::from(is_taken)].clone(), bytes);
            return;
        }
        self.partial.extend(trials.iter().filter_map(|trial| trial.subject.clone()));
    }
}

impl Rules<'_> {
    /// The files that a trial had, and that the commit lacks.
    fn lacked(&self, code: &TriedCode) -> impl Iterator<Item = Mark> {
        let is_committed = |mark: Mark| self.committed.as_ref().is_some_and(|own| own.has(mark));
        code.uncommitted
            .iter()
            .filter(move |mark| !self.outputs.contains(mark) && !is_committed(*mark))
    }

    fn why_not_of(&self, code: &TriedCode) -> String {
        let top = &self.config.layout.repository;
        let here = Checkout::read(top, self.config, false)
            .map(|now| now.uncommitted(&scope::of_project(self.config, &[], top)))
            .unwrap_or_default();
        let name_of = |mark: Mark| here.iter().find(|(_, own)| own.path == mark.path);
        let names: Vec<_> = self.lacked(code).filter_map(name_of).map(|(name, _)| name).collect();
        let named =
            if names.is_empty() { String::new() } else { format!(": {}", first_few(&names)) };
        format!(
            "It tried code that the commit lacks{named}. Commit that code and push again, or delete the sweep."
        )
    }
}
