//! Did the run finish, and did it test this code?

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::assess::model::{Binding, Check, Run, RunId, RunVerdict, Source};
use crate::config::{Policy, RECORD};
use crate::evidence::facts::Fact;
use crate::evidence::facts::plugin::Said;
use crate::evidence::facts::run::{RunRecord, Tested};
use crate::evidence::facts::tests::Ended;
use crate::evidence::facts::trials::{Baseline, Observed};
use crate::evidence::{DataFile, listed_by};
use crate::route::url;
use crate::verdict::version::short;
use crate::verdict::{OutcomeKind, RunState, Scrubber, Subject, first_few};

/// From here on, an exit status means a timeout, a command that could not start, or a signal.
const FIRST_STOPPED_EXIT: i64 = 124;
/// A shell reports a signal as this plus its number.
pub const SIGNAL_EXIT: i64 = 128;
const HIGHEST_SIGNAL: i64 = 64;
pub const LAST_SIGNAL_EXIT: i64 = SIGNAL_EXIT + HIGHEST_SIGNAL;

pub fn judge<'a>(run: &Run<'a>, subject: &Subject, policy: &Policy) -> RunVerdict<'a> {
    let (faults, binding) = (faults(run), binding(run, subject, policy));
    let state = match binding {
        _ if !faults.is_empty() => RunState::Incomplete,
        Binding::OtherCode(_) => RunState::OtherCode,
        _ => RunState::Complete,
    };
    // Whether the code changed during the run is not noted for a run of other code, whose finding
    // already says so, or for an exempt run, whose code does not matter.
    let is_in_doubt = !matches!(binding, Binding::OtherCode(_) | Binding::Exempt);
    let rewritten = run.record().filter(|_| is_in_doubt).and_then(rewritten);
    RunVerdict { run: run.clone(), faults, binding, state, has_excused_exit: false, rewritten }
}

fn faults(run: &Run) -> Vec<String> {
    let name = |file: &DataFile| url::split(&file.name).1.to_owned();
    let cut_off = run.files.iter().filter_map(|file| match file.fact()? {
        Fact::Tests(report) => Some((file, report.cut_off.as_ref()?)),
        Fact::CutOff(why) => Some((file, why)),
        _ => None,
    });
    let cut_off = cut_off
        .map(|(file, why)| format!("{} shows that the run did not finish: {why}.", name(file)));
    let Some((file, record)) = run.record else {
        return run
            .folder
            .map(|_| format!("Its record, {RECORD}, is gone."))
            .into_iter()
            .chain(cut_off)
            .collect();
    };
    let Some(exit) = record.exit else {
        return vec![
            "It never ended: its record has no exit status. It was killed, or is still running."
                .into(),
        ];
    };
    let mut faults: Vec<_> = record.faults.iter().map(ToString::to_string).collect();
    if !(0..FIRST_STOPPED_EXIT).contains(&exit) {
        let signal = (SIGNAL_EXIT + 1..=LAST_SIGNAL_EXIT)
            .contains(&exit)
            .then(|| format!(", which stands for signal {}", exit - SIGNAL_EXIT));
        faults.push(format!(
            "It was stopped: its exit status is {exit}{}.",
            signal.unwrap_or_default()
        ));
    }
    faults.extend(cut_off);
    faults.extend(lost_reports(file, run));
    // The next two faults follow from any of those above, so they are added only if there is none.
    if faults.is_empty() && run.reports().next().is_none() {
        faults.push(format!("It exited with {exit}, and has no report that can be read."));
    } else if faults.is_empty() && exit != 0 && !explains_an_exit(run) {
        let is_empty = |file: &DataFile| matches!(file.fact(), Some(Fact::Tests(report)) if report.cases.is_empty());
        faults.push(if run.reports().all(is_empty) {
            format!("It exited with {exit}, and ran no test. Read the runner's output: a filter or a shard may have left it none.")
        } else {
            format!("It exited with {exit}, and no failure in its reports explains that. Something failed outside the tests: read the runner's output.")
        });
    }
    faults
}

/// The listed reports that are gone, and those that are altered.
fn lost_reports(record: &DataFile, run: &Run) -> Vec<String> {
    let by_name: HashMap<_, _> = run.files.iter().map(|file| (&*file.name, file)).collect();
    let (mut gone, mut altered) = (Vec::new(), Vec::new());
    for (name, hash) in listed_by(record) {
        let is_same = |file: &DataFile| {
            [&file.sha256, &file.sha256_of_lines].iter().any(|it| it.eq_ignore_ascii_case(hash))
        };
        match by_name.get(&*name) {
            Some(file) if is_same(file) => {}
            Some(_) => altered.push(url::split(&name).1.to_owned()),
            None => gone.push(url::split(&name).1.to_owned()),
        }
    }
    let gone = (!gone.is_empty()).then(|| {
        format!("A report that it lists is gone, or git ignores it: {}.", first_few(&gone))
    });
    let altered = (!altered.is_empty())
        .then(|| format!("A report was altered after the run: {}.", first_few(&altered)));
    gone.into_iter().chain(altered).collect()
}

/// Whether its reports show something for which a runner exits with an error.
///
/// A failure that the runner expected, or that passed on a retry, is no such thing.
fn explains_an_exit(run: &Run) -> bool {
    let facts = || run.files.iter().filter_map(|file| file.fact());
    let has_tests = facts().any(|fact| matches!(fact, Fact::Tests(_)));
    facts().any(|fact| match fact {
        Fact::Tests(report) => {
            let mut endings = report.cases.iter().map(|case| &case.ended);
            !report.outside.is_empty()
                || endings.any(|it| {
                    matches!(it, Ended::Failed | Ended::NeverRan(_) | Ended::UnexpectedPass(_))
                })
        }
        Fact::Proofs(report) => {
            !report.refusals.is_empty()
                || report
                    .entries
                    .iter()
                    .any(|it| !matches!(it.said, Said::Passed | Said::FailingAsDeclared))
        }
        Fact::Mutation(run) => {
            !has_tests && (!run.survivors.is_empty() || run.timed_out() > 0 || run.flaw.is_some())
        }
        Fact::Trials(trials) => trials.iter().any(|trial| {
            trial.baseline.is_some_and(|baseline| baseline != Baseline::Passed)
                || trial.passes_good_work == Some(false)
                || trial.broken.as_ref().is_some_and(|it| {
                    !matches!(it.observed, Observed::CheckFailed | Observed::DidNotBoot)
                })
        }),
        Fact::Grades(results) => {
            results.cells.iter().any(|cell| cell.grade.is_none_or(|grade| grade.is_fault()))
        }
        _ => false,
    })
}

fn binding(run: &Run, subject: &Subject, policy: &Policy) -> Binding {
    // A red-proof is tied to its plan, and a grade to the version of its library.
    let is_tied_otherwise =
        |file: &DataFile| matches!(file.fact(), Some(Fact::Trials(_) | Fact::Grades(_)));
    if policy.takes_any_commit(subject)
        || run.reports().next().is_some() && run.reports().all(is_tied_otherwise)
    {
        return Binding::Exempt;
    }
    let Some(record) = run.record() else {
        return Binding::Unbound(
            "no record says which code was tested, or how the run ended".into(),
        );
    };
    match run.tested {
        Tested::SameCode => Binding::SameCode,
        Tested::Unstated => {
            Binding::Unbound("its record names no commit, as happens outside a git checkout or before its first commit".into())
        }
        Tested::Elsewhere => Binding::Unbound(match &record.repository {
            Some(repository) => format!("it ran in {repository}, of which no checkout is at hand"),
            None => "git can read no checkout here to compare it with".into(),
        }),
        Tested::OtherCode { here, differing, modified } => {
            Binding::OtherCode(other_code(record, here, differing, modified))
        }
    }
}

fn other_code(record: &RunRecord, here: &str, differing: &[String], modified: &[String]) -> String {
    let (tested, here) = (record.commit.as_deref().map_or("an unnamed commit", short), short(here));
    let mut said = if here.starts_with(tested) {
        format!(
            "It tested {tested}, and this checkout is at {tested} too, but with other uncommitted changes."
        )
    } else {
        format!("It tested {tested}, and this checkout is at {here}.")
    };
    if !differing.is_empty() {
        said += &format!(" Changed since {tested}: {}.", first_few(differing));
    }
    if !modified.is_empty() {
        said += &format!(
            " Uncommitted when it ran: {}. If an install step rewrites such a file, list it under `not-code`.",
            first_few(modified)
        );
    }
    said.extend(rewritten(record).map(|sentence| format!(" {sentence}")));
    said
}

/// A sentence, if the code at the end of a run was not that at its start.
fn rewritten(record: &RunRecord) -> Option<String> {
    let paths: Vec<_> = record.rewritten.iter().map(|path| &**path).collect();
    (!paths.is_empty()).then(|| {
        format!(
            "Changed while it ran, so it may have tested other code than it names: {}. Change such a file before the run, or list it under `not-code`.",
            first_few(&paths)
        )
    })
}

/// A sentence for each split of a suite, in each environment, that lacks some of its shards.
pub fn absent_shards(runs: &[Run]) -> Vec<String> {
    let mut splits = BTreeMap::<_, BTreeSet<u16>>::new();
    for record in runs.iter().filter_map(Run::record) {
        if let Some(shard) = record.shard {
            splits
                .entry((record.env.as_deref().map(str::to_lowercase), shard.of))
                .or_default()
                .insert(shard.number);
        }
    }
    let sentences = splits.into_iter().filter_map(|((env, of), present)| {
        let absent: Vec<_> = (1..=of)
            .filter(|number| !present.contains(number))
            .map(|number| format!("{number}/{of}"))
            .collect();
        let within = env.map(|env| format!(" in {env}")).unwrap_or_default();
        match absent.len() {
            0 => None,
            1 => Some(format!("Shard {}{within} has not reported.", first_few(&absent))),
            _ => Some(format!("Shards {}{within} have not reported.", first_few(&absent))),
        }
    });
    sentences.collect()
}

/// Tells each statement and trial which run it came from, and in which environment.
pub fn place(checks: &mut [Check], runs: &[RunVerdict], scrub: &Scrubber) {
    let by_file: HashMap<_, _> = RunId::each(runs)
        .flat_map(|(id, it)| it.run.files.iter().map(move |file| (&*file.name, id)))
        .collect();
    for check in checks {
        for statement in &mut check.statements {
            let Some(&id) = by_file.get(&*statement.file.name) else { continue };
            let own =
                if let Source::Test(case) = statement.source { case.env.as_ref() } else { None };
            (statement.run, statement.run_state) = (Some(id), runs[id.0].state);
            statement.env = match (runs[id.0].run.env(), own) {
                (Some(outer), Some(own)) if outer != own => {
                    Some(scrub.text(&format!("{outer}/{own}")))
                }
                (outer, own) => outer.or(own).cloned(),
            };
        }
        for trial in &mut check.trials {
            trial.run_state =
                by_file.get(&*trial.file.name).map_or(RunState::Complete, |id| runs[id.0].state);
        }
    }
}

/// Notes each run whose exit status is explained by declared failures alone. Declarations are applied by now.
pub fn note_excused_exits(runs: &mut [RunVerdict], checks: &[Check]) {
    let mut worst = vec![OutcomeKind::Skipped; runs.len()];
    for statement in checks.iter().flat_map(|check| &check.statements) {
        if let Some(RunId(at)) = statement.run {
            worst[at] =
                std::cmp::max_by_key(worst[at], statement.outcome.kind(), |kind| kind.precedence());
        }
    }
    for (verdict, worst) in runs.iter_mut().zip(worst) {
        let has_failed = verdict.run.record().is_some_and(|record| record.exit != Some(0));
        verdict.has_excused_exit = has_failed
            && verdict.state == RunState::Complete
            && worst == OutcomeKind::FailingAsDeclared;
    }
}
