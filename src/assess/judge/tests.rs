//! The outcome of each case in a test report.

use foldhash::HashMap;

use super::checks::Checks;
use crate::assess::model::{Check, Dossier, RunVerdict, Source, Statement};
use crate::config::Policy;
use crate::runners::results::{Case, Ended, Failure};
use crate::verdict::{Cause, Excuse, Outcome};

pub fn judge<'a>(dossier: &Dossier<'a>, policy: &Policy, checks: &mut Checks<'a>) {
    for &(file, report) in &dossier.tests {
        let ran_at = report.ran_at;
        let is_stale =
            policy.is_stale(ran_at) || policy.is_in_the_future(ran_at) || file.bad_date.is_some();
        for case in &report.cases {
            let statement = Statement::undated(file, outcome(case), Source::Test(case));
            checks.entry(&case.id).statements.push(Statement { ran_at, is_stale, ..statement });
        }
    }
}

/// Marks twins: cases with the same id in one report and environment, which are different tests.
/// If one twin was skipped, another twin's pass does not count.
pub fn mark_twins(check: &mut Check, runs: &[RunVerdict]) {
    if check.statements.len() < 2 {
        return;
    }
    let mut families = HashMap::<_, Vec<_>>::default();
    for statement in check.statements.iter_mut().filter(|statement| statement.case().is_some()) {
        families.entry((&statement.file.name, statement.env.clone())).or_default().push(statement);
    }
    for twins in families.into_values().filter(|family| family.len() > 1) {
        let is_any_skipped = twins.iter().any(|twin| twin.is_skipped());
        for (place, twin) in twins.into_iter().enumerate() {
            let record = twin.run.and_then(|run| runs[run.0].run.record());
            twin.twin_place =
                if record.is_some_and(|record| record.has_retries) { 0 } else { place };
            twin.has_twin = true;
            twin.is_set_aside = is_any_skipped && twin.has_passed();
        }
    }
}

fn outcome(case: &Case) -> Outcome {
    match &case.ended {
        Ended::Passed => Outcome::Passed,
        Ended::Failed => {
            let why = case.failures.first().map(Failure::headline).filter(|line| !line.is_empty());
            let why = why.unwrap_or_else(|| "The runner gives no message.".into());
            Outcome::Failed(Cause::Assertion, why)
        }
        Ended::NeverRan(why) => Outcome::Unproven(why.first_line().into()),
        Ended::Skipped(reason) => Outcome::Skipped(reason.clone()),
        Ended::ExpectedFailure(reason) => Outcome::FailingAsDeclared(Excuse::Loose(reason.clone())),
        Ended::UnexpectedPass(reason) => {
            let why = format!("It is marked as expected to fail (“{reason}”), and it passed.");
            Outcome::Failed(Cause::StaleDeclaration, why + " Remove the mark.")
        }
    }
}
