//! What a new declaration would have to say to excuse a check as it fails now.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::ToSpan;
use jiff::civil::Date;

use super::constraint::Constraints;
use super::declarations::{self, InFile};
use super::says::Says;
use super::steady;
use crate::assess::model::{Check, Statement, Verdicts};
use crate::config::Config;
use crate::diagnostic::{Problem, place};
use crate::redact::Text;
use crate::runners::marks::{is_stand_in, stops_other_tests};
use crate::runners::results::Failure;
use crate::verdict::{Cause, OutcomeKind, in_env};

/// How many days a quarantine lasts when the gate offers one.
const QUARANTINE_DAYS: i32 = 30;

/// The options given to `proofbook declare`.
#[derive(Clone, Copy, Default)]
pub struct Asked<'r> {
    pub env: Option<&'r str>,
    /// `--constraint`: text that each error must contain. It is stored instead of the failure's whole text (`says`).
    pub constraint: Option<&'r str>,
    pub is_flaky: bool,
    /// Whether the check's declarations are to be replaced.
    pub is_update: bool,
}

/// One distinct failure of a check, as it would be written in an entry of `declarations.toml`.
pub struct Way {
    pub constraint: String,
    /// The whole text of the failure. `None` where the user gave the constraint.
    pub says: Option<String>,
    pub env: Option<String>,
}

/// The check's declarations that apply in `env`; or, with no `env`, all of them.
pub fn earlier<'a>(verdicts: &Verdicts<'a>, check: &Check, env: Option<&str>) -> Vec<InFile<'a>> {
    let own = verdicts.dossier.declarations.iter().filter(|(_, entry)| {
        check.id.is_named_by(&entry.assertion)
            && entry.env.as_deref().zip(env).is_none_or(|(a, b)| a == b)
    });
    own.copied().collect()
}

/// A use of `proofbook declare` that would excuse a failing check.
pub struct Offer {
    pub is_update: bool,
    pub quarantine_until: Option<Date>,
}

/// The `proofbook declare` commands to suggest for a failing check: a declaration, and a quarantine if it is flaky.
pub fn offers(verdicts: &Verdicts, check: &Check, config: &Config) -> Vec<Offer> {
    // Another repository's failure is declared in that repository.
    if verdicts.dossier.repository.is_some() {
        return Vec::new();
    }
    let (earlier, as_of) = (earlier(verdicts, check, None), config.policy.as_of);
    let last_day = earlier.iter().filter_map(|(_, entry)| entry.expires).min();
    let has_expired = last_day.is_some_and(|day| day < as_of);
    let was_flaky = earlier.iter().any(|(_, entry)| entry.is_flaky);
    let steady = Offer { is_update: !earlier.is_empty(), quarantine_until: None };
    let flaky = Offer {
        // If the test has an unexpired quarantine, add the new failure to it without `--update`, and keep its date.
        is_update: steady.is_update && (!was_flaky || has_expired),
        quarantine_until: (last_day.filter(|_| !has_expired))
            .or(as_of.checked_add(QUARANTINE_DAYS.days()).ok()),
    };
    let offers = [
        (!was_flaky && !has_expired).then_some(steady),
        (was_flaky || check.has_flipped()).then_some(flaky),
    ];
    let would_hold = |offer: &Offer| {
        let (is_update, is_flaky) = (offer.is_update, offer.quarantine_until.is_some());
        let asked = Asked { is_update, is_flaky, ..Asked::default() };
        ways(verdicts, check, asked, &config.layout.repository).is_ok()
    };
    offers.into_iter().flatten().filter(would_hold).collect()
}

/// The declarations to write, one for each distinct failure of the check. The error says why none can be written.
pub fn ways(
    verdicts: &Verdicts,
    check: &Check,
    asked: Asked,
    checkout: &Path,
) -> Result<Vec<Way>, Problem> {
    refuse_unfit(verdicts, check, asked)?;
    let (id, env) = (&check.id, asked.env.map(String::from));
    let failing = failing(check, asked)?;
    let failures: Vec<_> = failing.iter().copied().map(declarations::failures).collect();
    if let Some(given) = asked.constraint {
        let constraints = Constraints::new([given]);
        let mut errors = failures.iter().flat_map(|failures| explained_errors(failures));
        if let Some(other) = errors.find(|error| constraints.held_by(error).is_empty()) {
            let other = other.headline();
            let message = format!("`{id}` fails with “{other}”, which says nothing like “{given}”");
            return Err(Problem::new(
                message,
                "Pass `--constraint` with text from each of its failures.",
            ));
        }
    }
    let mut by_says = BTreeMap::<_, (_, BTreeSet<_>)>::new();
    let attempts = failing.iter().zip(&failures).flat_map(|(statement, failures)| {
        let attempts = Failure::by_attempt(failures).chain(failures.is_empty().then_some(&[][..]));
        attempts.map(move |attempt| (statement, attempt))
    });
    for (statement, failures) in attempts {
        let twin_place = if asked.is_flaky { 0 } else { statement.twin_place };
        let says = Says::of(failures, checkout);
        let has_words = says.errors().contains(char::is_alphanumeric);
        if let Some(first) = explained_errors(failures).next().filter(|_| has_words) {
            let (_, envs) = by_says.entry(says.of_twin(twin_place)).or_insert((first, [].into()));
            envs.insert(&statement.env);
        } else if !(asked.is_flaky && statement.has_passed()) {
            let hint = "Have the test say why it fails; with Perl, record its standard error too. If it is marked as expected to fail, remove the mark and run it again.";
            return Err(Problem::new(format!("the report does not say how `{id}` failed"), hint));
        }
    }
    // If the test behaves differently between environments, write an entry for each environment in which it fails. A
    // shared entry would be reported as stale by a CI job that runs only an environment where the test passes.
    let all_envs: BTreeSet<_> = by_says.values().flat_map(|(_, envs)| envs).copied().collect();
    let mut passes = check.statements.iter().filter(|statement| statement.has_passed());
    let has_passed_elsewhere = passes.any(|pass| !all_envs.contains(&pass.env));
    let differs_by_env = env.is_none()
        && all_envs.iter().all(|env| env.is_some())
        && !asked.is_flaky
        && (has_passed_elsewhere || by_says.values().any(|(_, envs)| *envs != all_envs));
    let envs_of = |envs: &BTreeSet<&Option<Text>>| match differs_by_env {
        true => envs.iter().map(|env| env.as_deref().map(String::from)).collect(),
        false => vec![env.clone()],
    };
    if let Some(given) = asked.constraint {
        let way = |env| Way { constraint: given.into(), says: None, env };
        return Ok(envs_of(&all_envs).into_iter().map(way).collect());
    } else if by_says.is_empty() {
        let hint = "Run the suite until the test fails, or pass `--constraint` with text from its failure.";
        return Err(Problem::new(format!("no run of this code shows how `{id}` fails"), hint));
    }
    let ways = by_says.iter().flat_map(|(says, (first, envs))| {
        let constraint =
            steady::constraint(first, checkout).unwrap_or_else(|| steady::start_of(says.errors()));
        let way = move |env| Way { constraint: constraint.clone(), says: Some(says.text()), env };
        envs_of(envs).into_iter().map(way)
    });
    Ok(ways.collect())
}

fn explained_errors(failures: &[Failure]) -> impl Iterator<Item = &Failure> {
    failures.iter().flat_map(Failure::errors).filter(|error| !error.is_unexplained())
}

fn refuse_unfit(verdicts: &Verdicts, check: &Check, asked: Asked) -> Result<(), Problem> {
    let (id, earlier) = (&check.id, earlier(verdicts, check, asked.env));
    // A flaky test may fail differently on another day, so a quarantine can gain a failure without `--update`.
    let adds_a_way = asked.is_flaky && earlier.iter().all(|(_, entry)| entry.is_flaky);
    let (fault, hint) = match earlier.first() {
        _ if check.proofs().next().is_some() => {
            ("is a plugin's assertion".into(), "Declare it in the plugin's manifest.")
        }
        // A failed hook or file cannot be declared, because a control run can leave out only tests.
        _ if stops_other_tests(id) || check.cases().any(is_stand_in) => (
            "is a hook or a file that failed, and only a test can be declared".into(),
            "Mend it, or skip its tests.",
        ),
        None if asked.is_update => ("has no declaration to update".into(), "Leave out `--update`."),
        Some((file, entry)) if !asked.is_update && (!adds_a_way || !has_new_failure(check)) => (
            format!("already has a declaration, in {}", place(&file.name, Some(entry.line))),
            "Pass `--update` to replace that declaration with the failure as it is now.",
        ),
        _ => return Ok(()),
    };
    Err(Problem::new(format!("`{id}` {fault}"), hint))
}

fn has_new_failure(check: &Check) -> bool {
    let mut causes = check.statements.iter().filter_map(|statement| statement.outcome.cause());
    check.quarantine.as_ref().is_some_and(|quarantine| quarantine.has_other_attempt)
        || causes.any(|cause| cause == Cause::UndeclaredFailure)
}

/// The check's results whose failures are to be declared.
fn failing<'c, 'a>(check: &'c Check<'a>, asked: Asked) -> Result<Vec<&'c Statement<'a>>, Problem> {
    let (id, env) = (&check.id, asked.env);
    let has_failed = |Statement { outcome, .. }: &&Statement| match outcome.kind() {
        OutcomeKind::Passed => asked.is_flaky,
        OutcomeKind::FailingAsDeclared => asked.is_update || outcome.declarations().is_empty(),
        _ => matches!(outcome.cause(), Some(Cause::Assertion | Cause::UndeclaredFailure)),
    };
    let here = check.statements.iter().filter(|result| env.is_none_or(|env| result.is_in(env)));
    let (with_subtests, failing): (Vec<_>, Vec<_>) =
        here.filter(has_failed).partition(|statement| statement.fails_with_subtests());
    if !failing.is_empty() {
        return Ok(failing);
    } else if !with_subtests.is_empty() {
        let hint = "Declare those, and it is excused with them.";
        return Err(Problem::new(format!("`{id}` fails only because its subtests do"), hint));
    }
    let (within, state) = (in_env(env), check.state().label().word);
    let fault = format!("`{id}` does not fail{within} in a way that can be declared");
    let hint = "Only a test that ran and failed can be declared. Record a run in which it does.";
    Err(Problem::new(format!("{fault}; its state is “{state}”"), hint))
}
