//! The mutants in the code that implements each requirement, and which tests caught them.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use foldhash::HashMap;

use super::join::{Joins, Reporter};
use crate::assess::model::{CheckId, Item, Linked, Mutants, Score, Trace, Traced, Verdicts};
use crate::cite::{On, Role, SourceFile, Verb};
use crate::evidence::facts::mutation::{Caught, Killer, Mutant};
use crate::evidence::facts::run::Tested;
use crate::project::Project;
use crate::redact::Text;
use crate::verdict::{Fate, RunState};

const OLD_TESTS: &str = "the tests have changed since. Run the tool again";
const UNRECORDED: &str = "nothing shows that it is of this code. Record it with `proofbook run`";

/// The mutants that one report has in one source file.
struct Batch<'v, 'a> {
    verdicts: &'v Verdicts<'a>,
    score: &'v Score<'a>,
    file: &'a SourceFile,
    /// The mutants in order of line, each with how the tests caught it. `None` means that no test did.
    mutants: Vec<(&'a Mutant, Option<&'a Caught>)>,
    /// Why the report cannot be used for this file, such as "it is too old". `None` if it can be used.
    flaw: Option<&'static str>,
    is_recorded_here: bool,
    /// The source files that have changed since the mutation run, judging by the copies that the report contains.
    changed: Rc<BTreeSet<&'a str>>,
}

impl Batch<'_, '_> {
    /// The positions in `mutants` of the mutants on these lines.
    fn within(&self, lines: &RangeInclusive<usize>) -> Range<usize> {
        let before =
            |line| self.mutants.partition_point(|(mutant, _)| (mutant.line as usize) < line);
        before(*lines.start())..before(lines.end() + 1)
    }
}

pub fn gather<'a>(
    project: &'a Project,
    subjects: &[Verdicts<'a>],
    joins: &Joins,
    trace: &mut Trace<'a>,
) {
    let batches = batches(project, subjects);
    for linked in trace.linked.values_mut().filter(|_| !batches.is_empty()) {
        let mut implementing = BTreeMap::<&str, Vec<_>>::new();
        let (mut test_files, mut found) = (Vec::new(), Mutants::default());
        for &at in &linked.citations {
            let Traced { file, citation, .. } = trace.citations[at];
            if let (Verb::Implements, On::Item(at)) = (citation.verb, &citation.on) {
                implementing.entry(&file.name).or_default().push(&file.items[*at]);
            } else if citation.verb == Verb::Verifies {
                test_files.push(&*file.name);
            } else if matches!(citation.on, On::Unparsed) {
                // The cited lines are unknown in an unparsed file, so count it as not mutated, which prevents a proof.
                found.untouched.push(&file.name);
            }
        }
        let judge = Judge { subjects, joins, linked };
        for (name, items) in implementing {
            let mut usable = Vec::new();
            for batch in batches.get(name).into_iter().flatten() {
                let has_old_tests = test_files.iter().any(|file| batch.changed.contains(file));
                let report = &batch.score.file.name;
                match batch.flaw.or(has_old_tests.then_some(OLD_TESTS)) {
                    Some(flaw) => {
                        found.unused.push(format!("{report} is not used for {name}: {flaw}."))
                    }
                    None => usable.push(batch),
                }
            }
            for item in &items {
                let has_none = || usable.iter().all(|batch| batch.within(&item.lines).is_empty());
                // A constant or a type may have nothing to mutate, so only a function must have mutants.
                if usable.is_empty() || item.role == Role::Function && has_none() {
                    found.untouched.push(if item.name.is_empty() { name } else { &item.name });
                }
            }
            for batch in usable {
                let inside = items.iter().flat_map(|item| batch.within(&item.lines));
                for (mutant, caught) in
                    BTreeSet::from_iter(inside).iter().map(|at| batch.mutants[*at])
                {
                    found.all.push((judge.fate(mutant, caught, batch), batch.file, mutant));
                }
            }
        }
        found.all.sort_by_key(|(fate, ..)| *fate as u8);
        linked.mutants = found;
    }
}

/// Splits every mutation report by source file. The result is keyed by the file's name.
fn batches<'v, 'a>(
    project: &'a Project,
    subjects: &'v [Verdicts<'a>],
) -> HashMap<&'a str, Vec<Batch<'v, 'a>>> {
    let mut batches = HashMap::<_, Vec<_>>::default();
    let scores = subjects.iter().flat_map(|verdicts| repeat(verdicts).zip(&verdicts.mutations));
    for (verdicts, score) in scores {
        let source = |path: &Text, hash| {
            project.sources.named(path, hash, verdicts.dossier.repository, &project.config.layout)
        };
        let mut by_file = BTreeMap::<&Text, Vec<_>>::new();
        let survivors = score.run.survivors.iter().map(|mutant| (mutant, None));
        let caught = score.run.caught.iter().map(|caught| (&caught.mutant, Some(caught)));
        for (mutant, caught) in survivors.chain(caught) {
            by_file.entry(&mutant.file).or_default().push((mutant, caught));
        }
        let run = verdicts.run_of(score.file);
        let is_recorded_here =
            run.is_some_and(|verdict| matches!(verdict.run.tested, Tested::SameCode));
        let is_sound = run.is_none_or(|verdict| verdict.state == RunState::Complete);
        let changed = score.run.sources.iter().filter_map(|(path, hash)| {
            source(path, Some(hash)).filter(|file| file.hash != *hash).map(|file| &*file.name)
        });
        let changed = Rc::new(changed.collect::<BTreeSet<_>>());
        for (path, mut mutants) in by_file {
            let embedded = score.run.sources.get(path);
            let Some(file) = source(path, embedded) else { continue };
            let flaw = match embedded {
                _ if score.percent.is_err() => Some("its run gave no score"),
                _ if score.is_stale => Some("it is too old"),
                _ if !is_sound => Some("its run is incomplete, or of other code"),
                Some(hash) => (*hash != file.hash).then_some("the file has changed since"),
                None => (!is_recorded_here).then_some(UNRECORDED),
            };
            mutants.sort_by_key(|(mutant, _)| mutant.line);
            let changed = changed.clone();
            let batch = Batch { verdicts, score, file, mutants, flaw, is_recorded_here, changed };
            batches.entry(&*file.name).or_default().push(batch);
        }
    }
    batches
}

/// Decides the fate of each mutant in the code of one requirement.
struct Judge<'j, 'a> {
    subjects: &'j [Verdicts<'a>],
    joins: &'j Joins<'j>,
    linked: &'j Linked<'a>,
}

impl Judge<'_, '_> {
    fn fate(&self, mutant: &Mutant, caught: Option<&Caught>, batch: &Batch) -> Fate {
        let Some(Caught { killers, has_timed_out, .. }) = caught else {
            return if mutant.covered { Fate::Survived } else { Fate::Unreached };
        };
        if *has_timed_out {
            Fate::TimedOut
        } else if killers.iter().any(|killer| self.is_own(killer, batch)) {
            Fate::KilledByOwn
        } else if killers.iter().all(|killer| &*killer.id == "All tests") {
            // Stryker's `command` runner reports the whole suite as one test, "All tests", so the real test is unknown.
            Fate::KilledBySuite
        } else {
            Fate::KilledByOther
        }
    }

    /// Whether `killer`, a test that caught a mutant, is linked to the requirement and has not been edited since.
    fn is_own(&self, killer: &Killer, batch: &Batch) -> bool {
        let Self { subjects, joins, linked } = self;
        let (id, path) = (killer.id.written(), killer.file.as_ref().map(Text::written));
        let embedded = killer.file.as_ref().and_then(|path| batch.score.run.sources.get(path));
        let is_linked = |check: &CheckId| {
            linked.items.binary_search_by_key(&Item::Check(*check), |(item, _)| *item).is_ok()
        };
        let in_source = joins.items(id, path, &Reporter::of(batch.verdicts));
        if !in_source.is_empty() {
            return in_source.iter().any(|(item, lookalike)| {
                let file = &joins.files[item.0];
                file.items[item.1].role != Role::Group
                    && lookalike.is_none()
                    && embedded.is_none_or(|hash| *hash == file.hash)
                    && joins.checks.get(item).is_some_and(|checks| checks.iter().any(is_linked))
            });
        }
        // The killer's source was not parsed, as when only `links.toml` names it. Match it to linked checks by name.
        let is_current = embedded.is_none() || batch.is_recorded_here;
        let Some(language) = batch.file.language.filter(|_| is_current) else { return false };
        let readings = language.readings(id, path);
        linked.items.iter().filter_map(|(item, _)| item.check(subjects)).any(|check| {
            let files = check.cases().map(|case| case.file.as_deref());
            let mut own = files.flat_map(|file| language.readings(check.id.written(), file));
            own.any(|reading| readings.contains(&reading))
        })
    }
}
