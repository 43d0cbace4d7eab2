//! What `declarations.toml` makes of the outcomes of tests.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::checks::Checks;
use super::constraint::Said;
use crate::assess::model::{Check, Dossier, Source, Statement};
use crate::evidence::DataFile;
use crate::evidence::facts::policy::DeclarationEntry;
use crate::runners::marks::stops_other_tests;
use crate::runners::results::Failure;
use crate::verdict::{Cause, Declaration, Outcome, Text};

pub fn apply<'a>(dossier: &Dossier<'a>, as_of: Date, checks: &mut Checks<'a>) {
    let (mut by_test, mut is_present) = (BTreeMap::<&Text, Vec<_>>::new(), BTreeMap::new());
    for &(file, entry) in &dossier.declarations {
        // A declaration is skipped if no run is from its environment, so that it is not reported as
        // stale or unproven.
        let has_run = || {
            checks.all.iter().flat_map(|check| &check.statements).any(|it| applies(&entry.env, it))
        };
        if entry.env.is_none() || *is_present.entry(&entry.env).or_insert_with(has_run) {
            by_test.entry(&entry.assertion).or_default().push((file, entry));
        }
    }
    for (id, entries) in by_test {
        apply_to(checks.named(id), &entries, as_of);
    }
}

fn applies(env: &Option<Text>, statement: &Statement) -> bool {
    env.as_ref().is_none_or(|env| statement.is_in(env))
}

/// " in windows", or nothing.
fn within(env: &Option<Text>) -> String {
    env.as_ref().map(|env| format!(" in {env}")).unwrap_or_default()
}

fn apply_to<'a>(check: &mut Check<'a>, entries: &[(&'a DataFile, &DeclarationEntry)], as_of: Date) {
    let has_run = |entry: &DeclarationEntry| {
        check.statements.iter().any(|it| it.has_run() && applies(&entry.env, it))
    };
    let (ran, silent): (Vec<_>, Vec<_>) =
        entries.iter().map(|(_, entry)| *entry).partition(|entry| has_run(entry));
    let unproven = silent.first().map(|entry| {
        Outcome::Unproven(format!(
            "It is declared to fail{}, but no report shows that it ran.",
            within(&entry.env)
        ))
    });
    let declarations: Result<Vec<_>, _> =
        ran.iter().map(|entry| declaration(entry, as_of)).collect();
    let fault = match declarations {
        _ if ran.is_empty() => None,
        _ if check.statements.iter().any(|it| matches!(it.source, Source::Proof(..))) => {
            Some(Outcome::invalid("a plugin's assertions are declared in its manifest"))
        }
        _ if stops_other_tests(&check.id) => {
            Some(Outcome::invalid("a failed hook keeps other tests from running"))
        }
        Err(flaw) => Some(Outcome::invalid(&flaw)),
        Ok(declarations) => excuse(&mut check.statements, &declarations),
    };
    if let Some((file, _)) = entries.first() {
        let conclusions = unproven.into_iter().chain(fault);
        check
            .statements
            .extend(conclusions.map(|outcome| Statement::undated(file, outcome, Source::Silence)));
    }
}

/// A declaration that is whole and in date; or a clause that says why it is not.
fn declaration(entry: &DeclarationEntry, as_of: Date) -> Result<Declaration, String> {
    if let Some(day) = entry.expires.filter(|day| *day < as_of) {
        return Err(format!("it expired after {day}"));
    }
    Ok(Declaration {
        constraint: entry.constraint.filled().ok_or("it names no constraint")?,
        reason: entry.reason.filled().ok_or("it gives no reason")?,
        env: entry.env.clone(),
        decision: entry.decision.clone(),
        expires: entry.expires,
        fixture: None,
        place: None,
        expected: None,
        held: Text::default(),
    })
}

/// Excuses each statement whose every failure a declaration describes. Gives a failure if one describes none.
fn excuse(statements: &mut [Statement<'_>], declarations: &[Declaration]) -> Option<Outcome> {
    // A declaration is stale if it neither excused a failure nor met one that it could not excuse.
    let mut is_stale = vec![true; declarations.len()];
    for statement in statements {
        let here: Vec<_> =
            declarations.iter().enumerate().filter(|(_, it)| applies(&it.env, statement)).collect();
        let (failures, is_loose) = (failures(statement), statement.outcome.is_loose());
        if here.is_empty() || !is_loose && statement.outcome.cause() != Some(Cause::Assertion) {
            continue;
        }
        let all_said: Vec<_> = failures.iter().map(Said::new).collect();
        let describes = |it: &Declaration, said: &Said| said.holds(it.constraint.written());
        let undescribed =
            all_said.iter().filter(|said| !here.iter().any(|(_, it)| describes(it, said)));
        let undescribed: Vec<_> = undescribed.collect();
        if failures.is_empty() || !undescribed.is_empty() {
            here.iter().for_each(|(at, _)| is_stale[*at] = false);
            // A report may not say how an expected failure failed, and then that one stays loose.
            if !(is_loose && failures.is_empty()) {
                let declared: Vec<_> = here.iter().map(|(_, it)| *it).collect();
                let why = difference(&undescribed, &declared);
                statement.outcome = Outcome::Failed(Cause::UndeclaredFailure, why);
            }
            continue;
        }
        let applying = here.into_iter().filter_map(|(at, declaration)| {
            let failure = all_said.iter().find(|said| describes(declaration, said))?.failure;
            is_stale[at] = false;
            Some(Declaration { held: failure.words().clone(), ..declaration.clone() })
        });
        statement.outcome = Outcome::declared(applying.collect());
    }
    let (stale, _) = declarations.iter().zip(is_stale).find(|(_, is_stale)| *is_stale)?;
    let (within, constraint) = (within(&stale.env), stale.quoted());
    let why = format!(
        "It is declared to fail{within} with {constraint}, and no longer does. Remove the declaration."
    );
    Some(Outcome::Failed(Cause::StaleDeclaration, why))
}

/// Sentences on how some failures differ from what was declared.
fn difference(failures: &[&Said], declared: &[&Declaration]) -> String {
    let wanted = declared.iter().map(|declaration| {
        let constraint = &declaration.constraint;
        let lines = constraint.written().lines().zip(constraint.lines());
        let mut lines = lines.map(|(written, shown)| (written.trim(), shown.trim()));
        // Of several lines, only the first that is missing is worth reading.
        let lacked = lines.find(|(written, _)| {
            !written.is_empty() && !failures.iter().any(|said| said.holds(written))
        });
        match lacked.filter(|_| constraint.trim().contains('\n')) {
            Some((_, line)) => format!("several lines, among them “{line}”"),
            None => declaration.quoted(),
        }
    });
    let headlines: Vec<_> = failures.iter().map(|it| it.failure.headline()).collect();
    let what = match headlines.join("” and “") {
        words if words.is_empty() => "Its report does not say how it failed.".into(),
        words => format!("It failed with “{words}”."),
    };
    let wanted = wanted.collect::<Vec<_>>().join(" or ");
    format!("{what} Its declaration excuses only a failure that says {wanted}.")
}

/// The failures in a statement. It is excused only if a declaration describes each one.
pub fn failures(statement: &Statement) -> Vec<Failure> {
    match statement.source {
        Source::Test(case) => case.failures.iter().flat_map(Failure::errors).cloned().collect(),
        Source::Baseline(trial) => {
            vec![Failure { trace: trial.output.clone(), ..Failure::default() }]
        }
        Source::Proof(..) | Source::Silence => Vec::new(),
    }
}
