//! Finds failed or skipped checks that may belong to a cited test or group, although their names do not match it
//! exactly. An example is a test that a class in another file inherits.
//!
//! Such an "unplaced" check counts against the cited item. A passed check with an uncertain match never counts for it.

use std::collections::BTreeMap;

use super::join::{ItemId, Joins, Reporter, full_names, is_computed, matches};
use crate::assess::model::{CheckId, Verdicts};
use crate::cite::{ANY, Language, Role, SourceFile};
use crate::verdict::{OutcomeKind, Standing};

pub struct UnplacedChecks(Vec<Unplaced>);

struct Unplaced {
    /// The other repository that the check belongs to.
    repository: Option<String>,
    check: CheckId,
    has_failed: bool,
    has_twin: bool,
    /// The check's reported name, normalised in each way that each language's runners could have meant it.
    readings: BTreeMap<Language, Vec<String>>,
    /// The test in the source that the name matches best. `None` if there is none, or it is inside a helper function.
    owner: Option<ItemId>,
}

impl UnplacedChecks {
    pub fn new(files: &[SourceFile], subjects: &[Verdicts], joins: &Joins) -> Self {
        let mut all = Vec::new();
        for verdicts in subjects.iter().filter(|_| !joins.checks.is_empty()) {
            let reporter = Reporter::of(verdicts);
            for check in &verdicts.checks {
                let has_failed = check.summary.as_outcome == Standing::Failing;
                if !has_failed && check.kind() != Some(OutcomeKind::Skipped) {
                    continue;
                }
                let id = check.id.written();
                let file = check.cases().find_map(|case| case.file.as_deref());
                let mut fitting =
                    joins.items(id, file, &reporter).into_iter().map(|(item, _)| item);
                let owner = fitting.find(|&(file, at)| {
                    let mut roles = files[file].outwards(at).map(|at| files[file].items[at].role);
                    roles.next() == Some(Role::Test) && roles.all(|role| role != Role::Function)
                });
                let readings = joins
                    .languages()
                    .map(|language| (language, language.readings(id, file)))
                    .collect();
                let has_twin = check.has_twin();
                let repository = verdicts.dossier.repository.map(|other| other.name().into());
                all.push(Unplaced {
                    repository,
                    check: check.at,
                    has_failed,
                    has_twin,
                    readings,
                    owner,
                });
            }
        }
        Self(all)
    }

    /// The first unplaced check that may belong to `item`, and is not among `own`, the item's known checks.
    pub fn of(&self, item: ItemId, own: &[CheckId], files: &[SourceFile]) -> Option<CheckId> {
        let (file, cited) = (&files[item.0], &files[item.0].items[item.1]);
        let language = file.language?.family();
        let is_computed = |(file, at): ItemId| is_computed(&files[file].items[at]);
        let is_in_class = cited.parent.is_some_and(|at| at > 0) && language.has_inheritance();
        let is_describe = language == Language::Script && cited.role == Role::Group;
        if self.0.is_empty() || !is_in_class && !is_describe && !is_computed(item) {
            return None;
        }
        let names: Vec<_> = full_names(file, cited).collect();
        let may_belong = |&Unplaced { owner, has_failed, has_twin, .. }, reading: &str| match owner
        {
            // The cited `describe` may have tests that the parser did not see, declared by a helper or an alias. Count
            // a skipped one only if its report names the file, or it could belong to another group.
            _ if is_describe && owner.is_none_or(is_computed) => {
                names.iter().any(|(name, home)| {
                    (has_failed || !file.homes[*home].words.is_empty() && owner.is_none())
                        && matches(&format!("{name}{ANY}"), reading)
                })
            }
            // The cited test has a computed title, as in `test.each`, which may come out the same as another test's.
            Some(owner) => {
                has_failed
                    && (is_computed(owner) || has_twin)
                    && names.iter().any(|(name, _)| name.contains(ANY) && matches(name, reading))
            }
            // A class in another file may inherit the cited test.
            None => is_in_class && has_failed && reading.rsplit(' ').next() == Some(&cited.name),
        };
        let found = self.0.iter().find(|&unplaced| {
            let mut readings = unplaced.readings.get(&language).into_iter().flatten();
            unplaced.repository == file.repository
                && readings.any(|reading| may_belong(unplaced, reading))
                && own.binary_search(&unplaced.check).is_err()
        });
        found.map(|unplaced| unplaced.check)
    }
}
