//! Compares the runs of one subject once their reports have been read, to find which earlier failures still count.
//!
//! A run that does not count keeps only the failures that no later run has cleared. If a later run passes the test, the
//! failure moves to that pass, which is then flaky, just as after a retry within one report.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{folder::RunFolder, kept::KeptRun};
use crate::evidence::facts::Fact;
use crate::evidence::file::DataFile;
use crate::runners::marks::{is_a_group, is_stand_in};
use crate::runners::results::{Case, Ended, Failure, TestReport};
use crate::verdict::Role;

/// A test's id as it was written, and the environment that its report gives it.
type Test = (String, Option<String>);

/// A run, with the folder that lists its files.
struct Run<'r> {
    kept: &'r mut KeptRun,
    folder: &'r RunFolder,
}

/// Gives each run its final role. Returns the indexes of the files that no longer count.
pub fn settle(kept: &mut [KeptRun], folders: &[RunFolder], files: &mut [DataFile]) -> Vec<usize> {
    let by_name: HashMap<_, _> = folders.iter().map(|folder| (&folder.name, folder)).collect();
    let mut by_subject = BTreeMap::<_, Vec<_>>::new();
    for kept in kept {
        let Some(folder) = by_name.get(&kept.folder) else { continue };
        by_subject.entry(kept.subject.clone()).or_default().push(Run { kept, folder });
    }
    let mut spent = Vec::new();
    for runs in by_subject.values_mut() {
        runs.iter().for_each(|run| join_attempts(run, files));
        release_covered(runs, files);
        for at in 0..runs.len() {
            if runs[at].is_set_aside() {
                runs[at].kept.shows_a_flake = mark_flaky(&runs[at], runs, files);
                mark_earlier_passes(&runs[at], runs, files);
            }
        }
        let standing: Vec<_> = runs.iter().map(|run| standing_failures(run, runs, files)).collect();
        for (run, standing) in runs.iter_mut().zip(standing) {
            spent.extend(keep_only(run, standing, files));
        }
    }
    spent
}

fn test_of(case: &Case) -> Test {
    (case.id.written().into(), case.env.as_deref().map(str::to_owned))
}

fn by_test<'f>(cases: impl Iterator<Item = &'f Case>) -> HashMap<Test, Vec<&'f Case>> {
    let mut by_test = HashMap::<_, Vec<_>>::default();
    cases.for_each(|case| by_test.entry(test_of(case)).or_default().push(case));
    by_test
}

/// A test that its runner expects to fail can never pass, so failing as expected is its best ending.
fn has_ended_well(case: &Case) -> bool {
    matches!(case.ended, Ended::Passed | Ended::ExpectedFailure(_))
}

impl Run<'_> {
    /// Whether the run is of this code and does not count, so that only its failures may matter.
    fn is_set_aside(&self) -> bool {
        matches!(self.kept.role, Role::Superseded | Role::NotTheSuite)
    }

    fn cases<'f>(&self, files: &'f [DataFile]) -> impl Iterator<Item = &'f Case> {
        let reports = self.folder.files.iter().filter_map(|at| files[*at].tests());
        reports.flat_map(|report| &report.cases)
    }

    fn edit_cases(&self, files: &mut [DataFile], mut edit: impl FnMut(&mut Vec<Case>)) {
        for at in &self.folder.files {
            files[*at].tests_mut().into_iter().for_each(|report| edit(&mut report.cases));
        }
    }

    /// Whether `case` is the failure of a test, not of a file or a hook, and still matters after this run is set aside.
    fn is_lasting_failure(&self, case: &Case) -> bool {
        let has_failed = match case.ended {
            Ended::Failed | Ended::UnexpectedPass(_) => true,
            Ended::NeverRan(_) => self.kept.role == Role::Superseded && !case.failures.is_empty(),
            _ => false,
        };
        // If the record has no hash or commit, a fix may have come before the rerun, so the old failure is dropped.
        let has_known_code = self.kept.record.code.is_some() || self.kept.record.commit.is_some();
        has_failed && !is_stand_in(case) && (has_known_code || self.kept.role == Role::NotTheSuite)
    }

    /// Whether a pass in this run clears a failure of the same test in `earlier`.
    fn can_clear(&self, earlier: &Run) -> bool {
        let (later, earlier) = (&self.kept, &earlier.kept);
        let is_wider = earlier.record.narrowed_by.is_some() && later.record.narrowed_by.is_none();
        let is_unsaved_rerun =
            || !later.record.is_of_saved_suite && (later.part() == earlier.part() || is_wider);
        later.role.is_of_this_code()
            && later.env() == earlier.env()
            && later.record.follows(&earlier.record)
            && (later.is_saved_command || is_unsaved_rerun())
    }
}

/// For `retries = true`: a test with a failed and a passed attempt in one run is passed, and flaky.
fn join_attempts(run: &Run, files: &mut [DataFile]) {
    if !run.kept.record.has_retries || run.kept.record.exit != Some(0) {
        return;
    }
    let passed = run.cases(files).filter(|case| case.ended == Ended::Passed);
    let passed: HashSet<_> = passed.map(test_of).collect();
    let is_attempt = |case: &Case| case.ended == Ended::Failed && passed.contains(&test_of(case));
    let mut attempts = HashMap::<Test, Vec<Failure>>::default();
    run.edit_cases(files, |cases| {
        for case in cases.extract_if(.., |case| is_attempt(case)) {
            Failure::add_attempts(attempts.entry(test_of(&case)).or_default(), &case.failures);
        }
    });
    add_attempts(run, &attempts, files);
}

/// Returns whether `run` passed any of the tests in `attempts`.
fn add_attempts(run: &Run, attempts: &HashMap<Test, Vec<Failure>>, files: &mut [DataFile]) -> bool {
    let mut has_passed_any = false;
    run.edit_cases(files, |cases| {
        for case in cases.iter_mut().filter(|case| has_ended_well(case)) {
            let Some(failures) = attempts.get(&test_of(case)) else { continue };
            (case.flaky, has_passed_any) = (true, true);
            // An expected failure keeps only its own failure text, because a declaration may need to match that text.
            if case.ended == Ended::Passed {
                Failure::add_attempts(&mut case.failures, failures);
            }
        }
    });
    has_passed_any
}

/// Stops requiring a rerun of an unsaved command that last ran on other code, if this code's runs have all its tests.
fn release_covered(runs: &mut [Run], files: &[DataFile]) {
    for at in 0..runs.len() {
        let owed = &runs[at];
        if owed.kept.role != Role::Owed || owed.kept.is_saved_command {
            continue;
        }
        let mut own = owed.folder.files.iter().map(|at| &files[*at]);
        let is_unclear =
            |file: &DataFile| file.is_unreadable() || file.is_report() && file.tests().is_none();
        let lists_its_tests = owed.folder.lost.is_empty() && !own.any(is_unclear);
        let mut lacking = by_test(owed.cases(files).filter(|case| case.has_run()));
        let counting = || runs.iter().filter(|run| run.kept.role == Role::Counts);
        let in_env = counting().filter(|run| run.kept.env() == owed.kept.env());
        for case in in_env.flat_map(|run| run.cases(files)).filter(|case| case.has_run()) {
            lacking.remove(&test_of(case));
        }
        if lists_its_tests && lacking.is_empty() && counting().next().is_some() {
            runs[at].kept.role = Role::OtherCode;
        }
    }
}

/// Where a later run that counts passes a test that failed in `run`, makes that pass flaky and gives it the failure.
/// Returns whether there is such a pass.
fn mark_flaky(run: &Run, runs: &[Run], files: &mut [DataFile]) -> bool {
    let mut attempts = HashMap::<Test, Vec<Failure>>::default();
    for case in run.cases(files).filter(|case| run.is_lasting_failure(case) || case.flaky) {
        Failure::add_attempts(attempts.entry(test_of(case)).or_default(), &case.failures);
    }
    let shown = runs.iter().filter(|other| matches!(other.kept.role, Role::Counts | Role::Partial));
    let mut is_flaky = false;
    for later in shown.filter(|later| !attempts.is_empty() && later.can_clear(run)) {
        is_flaky |= add_attempts(later, &attempts, files);
    }
    is_flaky
}

/// Notes each test that passed in `run`, and that fails in a later run that counts.
fn mark_earlier_passes(run: &Run, runs: &[Run], files: &mut [DataFile]) {
    let counting = runs.iter().filter(|later| later.kept.role == Role::Counts);
    for later in counting.filter(|later| later.can_clear(run)) {
        let failed = later.cases(files).filter(|case| case.ended == Ended::Failed);
        let failed: HashSet<_> = failed.map(|case| &case.id).collect();
        let passed = run.cases(files).filter(|case| case.ended == Ended::Passed);
        let passed: HashSet<_> =
            passed.filter(|case| failed.contains(&case.id)).map(test_of).collect();
        later.edit_cases(files, |cases| {
            for case in cases.iter_mut().filter(|case| case.ended == Ended::Failed) {
                case.has_passed_before |= passed.contains(&test_of(case));
            }
        });
    }
}

/// The tests whose failure in `run` no later run has cleared or repeated.
fn standing_failures(run: &Run, runs: &[Run], files: &[DataFile]) -> HashSet<Test> {
    if !run.is_set_aside() {
        return HashSet::default();
    }
    let mut failed = by_test(run.cases(files).filter(|case| run.is_lasting_failure(case)));
    let is_alike = |a: &Case, b: &Case| {
        a.ended == b.ended
            && a.failures.iter().map(Failure::words).eq(b.failures.iter().map(Failure::words))
    };
    for later in runs.iter().filter(|later| later.can_clear(run)) {
        if failed.is_empty() {
            break;
        }
        let now = by_test(later.cases(files));
        let ids: BTreeSet<_> = now.keys().map(|(id, _)| id.as_str()).collect();
        failed.retain(|test, cases| {
            let Some(again) = now.get(test) else { return !is_a_group(&test.0, &ids) };
            let is_cleared =
                again.iter().all(|case| has_ended_well(case) && !case.may_not_have_run);
            let is_repeated = |old: &&Case| again.iter().any(|new| is_alike(new, old));
            !is_cleared && !cases.iter().all(is_repeated)
        });
    }
    failed.into_keys().collect()
}

/// For a run that does not count, removes every case but the failures of the tests in `standing`. Gives the indexes of
/// the run's files that are then no longer needed.
fn keep_only(run: &mut Run, standing: HashSet<Test>, files: &mut [DataFile]) -> Vec<usize> {
    if run.kept.role.is_shown() {
        return Vec::new();
    }
    let stands = |case: &Case| run.is_lasting_failure(case) && standing.contains(&test_of(case));
    run.edit_cases(files, |cases| cases.retain(stands));
    // A report that is gone may have held a failure.
    let has_lost_some = run.kept.role.is_of_this_code() && !run.folder.lost.is_empty();
    if !standing.is_empty() || has_lost_some {
        run.kept.role = Role::AddsFailures;
    }
    let is_listed = run.kept.record.reports.is_some();
    let mut spent = Vec::new();
    for &at in &run.folder.files {
        // If a handwritten record lists no reports, its folder may also hold links or waivers, which must stay.
        let is_its_own =
            is_listed || files[at].is_report() || matches!(files[at].fact(), Some(Fact::CutOff(_)));
        match files[at].tests_mut().filter(|report| !report.cases.is_empty()) {
            // Only the cases are kept. The date, and whether the suite finished, come from the run that counts.
            Some(report) => {
                let cases = std::mem::take(&mut report.cases);
                *report = TestReport { cases, ..TestReport::default() };
            }
            None => spent.extend(is_its_own.then_some(at)),
        }
    }
    spent
}
