//! The findings about a report as a whole, such as its age, and about evidence that is missing.

use foldhash::HashSet;

use crate::assess::decide::steps;
use crate::assess::model::{Check, Finding, Run, Step, Verdicts};
use crate::config::Policy;
use crate::evidence::DataFile;
use crate::evidence::facts::plugin::{Against, ProofReport, Target};
use crate::source::date::Moment;
use crate::verdict::{Code, Fault, Kind};
use crate::version;

pub fn raise<'a>(verdicts: &Verdicts<'a>, policy: &Policy, findings: &mut Vec<Finding<'a>>) {
    let dossier = &verdicts.dossier;
    let unsound = verdicts.runs.iter().filter(|verdict| verdict.state.is_unsound());
    let unsound = file_names(unsound.map(|verdict| &verdict.run));
    let mut raise = |file: &'a DataFile, fault: Fault| {
        let run = verdicts.run_of(file).filter(|_| fault.code() == Code::StaleEvidence);
        let again = run.and_then(|verdict| steps::again(&verdicts.subject, &verdict.run));
        let finding = verdicts.finding(fault).at(&file.name, None).cleared_by(again);
        findings.push(finding.following_from_run(unsound.contains(&file.name)));
    };
    let too_old = |file: &'a DataFile, ran_at: Option<Moment>| {
        let day = ran_at.filter(|_| policy.is_stale(ran_at))?.day;
        Some(Fault::OldReport { file: &file.name, day, limit: policy.outcome_max_age_days })
    };
    for &(data, report) in &dossier.tests {
        let (file, count) = (&*data.name, report.undecided);
        let future = report.ran_at.filter(|_| policy.is_in_the_future(report.ran_at));
        let future = future.map(|at| Fault::FutureReport { file, day: at.day });
        let unclear = data.bad_date.as_ref().map(|_| Fault::UnclearlyDatedReport { file });
        let outside =
            report.outside.iter().map(|failure| Fault::FailureOutsideTests { file, failure });
        let others = [
            (count > 0).then_some(Fault::UndecidedTests { file, count }),
            report.unlisted.as_ref().map(|how| Fault::UnlistedTests { file, how }),
            future.or(too_old(data, report.ran_at)).or(unclear),
        ];
        outside.chain(others.into_iter().flatten()).for_each(|fault| raise(data, fault));
    }
    for &(data, report) in &dossier.reports {
        let refusals = report.refusals.iter().map(|refusal| Fault::ManifestRefused { refusal });
        let others = [other_version(report, dossier.target, policy), too_old(data, report.ran_at)];
        refusals.chain(others.into_iter().flatten()).for_each(|fault| raise(data, fault));
    }
    let empty = empty_reports(verdicts);
    empty.iter().for_each(|data| raise(data, Fault::EmptyReport { file: &data.name }));
    if empty.is_empty() && !dossier.has_unreadable() {
        for (fault, step) in silence(verdicts) {
            let finding = verdicts.finding(fault).cleared_by(step);
            findings.push(finding.following_from_run(!verdicts.lacks_saved_run()));
        }
    }
    if dossier.lifecycle.is_some_and(|lifecycle| lifecycle.planless) {
        findings.push(verdicts.finding(Fault::NoPlan {}));
    }
}

fn file_names<'a: 'r, 'r>(runs: impl Iterator<Item = &'r Run<'a>>) -> HashSet<&'a String> {
    runs.flat_map(|run| &run.files).map(|file| &file.name).collect()
}

fn other_version<'f>(
    report: &'f ProofReport,
    target: Option<&'f Target>,
    policy: &'f Policy,
) -> Option<Fault<'f>> {
    let used = report.made_with.as_deref();
    let differs = |wanted: &&str| !used.is_some_and(|used| version::same(used, wanted));
    let target = target.map(|(Target::Release(version) | Target::Commit(version))| &**version);
    let target = target.filter(|_| used.is_some());
    let release = policy.release.as_deref().filter(differs);
    let (wanted, is_target) = (release.or(target.filter(differs))?, release.is_none());
    let is_on_recordings = report.against == Against::Recordings;
    Some(Fault::OtherVersion { is_on_recordings, used, wanted, is_target })
}

fn empty_reports<'a>(verdicts: &Verdicts<'a>) -> Vec<&'a DataFile> {
    let dossier = &verdicts.dossier;
    // An empty report is fine in a recorded shard, which may get no tests, and in a recorded run that has other tests.
    let has_cases = |run: &Run| run.test_reports().any(|report| !report.cases.is_empty());
    let vouches =
        |run: &&Run| run.record().is_some_and(|record| record.shard.is_some() || has_cases(run));
    let vouched_for = file_names(dossier.runs.iter().filter(vouches));
    let proofs = dossier.reports.iter().filter(|(_, report)| report.entries.is_empty());
    let tests = dossier.tests.iter().filter(|(_, report)| report.cases.is_empty());
    let tests = tests.map(|(file, _)| *file).filter(|file| !vouched_for.contains(&file.name));
    // An empty file of grades is reported only if no other file has grades for the library's newest version.
    let grades = dossier.grades.iter().filter(|_| verdicts.library.cells().is_empty());
    let grades = grades.filter(|(_, results)| results.cells.is_empty()).map(|(file, _)| *file);
    proofs.map(|(file, _)| *file).chain(tests).chain(grades).collect()
}

/// The faults of a subject whose expected results are missing, each with the command, if any, that produces them.
fn silence<'a>(verdicts: &Verdicts<'a>) -> Vec<(Fault<'a>, Option<Step>)> {
    let Verdicts { subject, dossier, checks, library, .. } = verdicts;
    let fetched = dossier.repository.and_then(|other| Some((other.name(), other.commit()?)));
    if let Some((name, commit)) = fetched.filter(|_| verdicts.lacks_saved_run()) {
        return vec![(Fault::NoRunPushed { name, commit: version::short(commit) }, None)];
    } else if verdicts.lacks_saved_run() {
        let fault = Fault::SavedSuiteNotRun { narrowed_by: dossier.last_narrowed_by };
        let env = dossier.expected_envs.first().copied();
        return vec![(fault, Some(steps::run_saved(subject, env, None)))];
    }
    if let Some(name) = dossier.named_manifest
        && dossier.manifests.is_empty()
        && !dossier.reports.is_empty()
    {
        return vec![(Fault::ManifestAbsent { name }, None)];
    }
    let is_excused = dossier.lifecycle.is_some_and(|lifecycle| !lifecycle.is_red_provable());
    let needs_outcome = dossier.is_expected && matches!(subject.kind(), Kind::Plugin | Kind::Suite);
    let mut cases = dossier.tests.iter().flat_map(|(_, report)| &report.cases);
    let is_all_skipped = !dossier.tests.is_empty() && cases.all(|case| !case.has_run());
    let fault = if !dossier.manifests.is_empty() && dossier.reports.is_empty() {
        Fault::ManifestWithoutReport {}
    } else if subject.kind() == Kind::Suite
        && dossier.trials.iter().any(|tried| tried.trial.stamp.is_some())
        && !checks.iter().any(Check::is_reported)
    {
        return vec![(Fault::SuiteOnlyProved {}, Some(steps::save_usual(subject, None)))];
    } else if needs_outcome && !checks.iter().any(Check::has_outcome) {
        Fault::ExpectedWithoutOutcome {}
    } else if needs_outcome && !checks.iter().any(Check::is_reported) {
        Fault::ExpectedOnlyProved {}
    } else if is_all_skipped && subject.kind() == Kind::Suite && !checks.is_empty() {
        Fault::AllTestsSkipped {}
    } else if verdicts.has_verdict() || is_excused && !dossier.is_expected {
        return silent_envs(verdicts);
    } else if !checks.is_empty() {
        Fault::NoCheckRan {}
    } else if !library.cells().is_empty() {
        Fault::NothingGraded {}
    } else if let Some(other) = dossier.repository.filter(|other| other.lack.is_some()) {
        Fault::RepositoryNotHere { name: other.name() }
    } else if dossier.is_registered || dossier.lifecycle.is_some() || dossier.is_expected {
        Fault::ListedAndSilent {}
    } else if dossier.has_folder {
        Fault::FolderWithoutVerdict {}
    } else {
        Fault::FilesWithoutVerdict {}
    };
    vec![(fault, None)]
}

fn silent_envs<'a>(verdicts: &Verdicts<'a>) -> Vec<(Fault<'a>, Option<Step>)> {
    let Verdicts { subject, dossier, .. } = verdicts;
    let has_reported =
        |env| verdicts.statements().any(|result| !result.is_skipped() && result.is_in(env));
    let step = |env| dossier.saved.map(|_| steps::run_saved(subject, Some(env), None));
    let silent = dossier.expected_envs.iter().copied().filter(|env| !has_reported(env));
    silent.map(|env| (Fault::SilentEnvironment { env }, step(env))).collect()
}
