//! Applying `declarations.toml` to the outcomes of tests.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::civil::Date;

use super::checks::Checks;
use super::constraint::Constraints;
use super::misfit::{self, Attempt, Declared};
use super::says::Says;
use crate::assess::model::{Check, Dossier, Misfit, Quarantine, Source, Statement};
use crate::config::Config;
use crate::evidence::DataFile;
use crate::evidence::facts::policy::DeclarationEntry;
use crate::redact::Text;
use crate::runners::marks::stops_other_tests;
use crate::runners::output::hides_lines;
use crate::runners::results::Failure;
use crate::verdict::{Cause, Declaration, Looseness, Outcome, SHORTEST_CONSTRAINT, in_env};

/// An entry of `declarations.toml`, with the file that holds the entry.
pub type InFile<'a> = (&'a DataFile, &'a DeclarationEntry);

pub fn apply<'a>(dossier: &Dossier<'a>, config: &Config, checks: &mut Checks<'a>) {
    let (mut by_test, mut is_present) = (BTreeMap::<&Text, Vec<_>>::new(), BTreeMap::new());
    for &(file, entry) in &dossier.declarations {
        // A declaration is skipped if no run is from its environment, so that it is not reported as
        // stale or unproven.
        let mut statements = checks.all.iter().flat_map(|check| &check.statements);
        let has_run = || statements.any(|statement| applies(entry, statement));
        if entry.env.is_none() || *is_present.entry(&entry.env).or_insert_with(has_run) {
            by_test.entry(&entry.assertion).or_default().push((file, entry));
        }
    }
    for (id, entries) in by_test {
        apply_to(checks.named(id), &entries, config);
    }
}

fn applies(entry: &DeclarationEntry, statement: &Statement) -> bool {
    entry.env.as_ref().is_none_or(|env| statement.is_in(env))
}

fn apply_to<'a>(check: &mut Check<'a>, entries: &[InFile<'a>], config: &Config) {
    let ran = || check.statements.iter().filter(|statement| statement.has_run());
    let has_run = |(_, entry): &InFile| ran().any(|statement| applies(entry, statement));
    let (ran, silent): (Vec<_>, Vec<_>) = entries.iter().copied().partition(has_run);
    // If the test is already unproven, as when its set-up failed, do not add a second reason.
    let is_unproven =
        check.statements.iter().any(|statement| matches!(statement.outcome, Outcome::Unproven(_)));
    let unproven = silent.first().filter(|_| !is_unproven).map(|&(file, entry)| {
        let within = in_env(entry.env.as_ref());
        let why = format!("It is declared to fail{within}, but no report shows that it ran.");
        ((file, entry), Outcome::Unproven(why))
    });
    let declared = ran.iter().map(|&entry| {
        validate(entry, check, config.policy.as_of).map_err(|flaw| (entry, Outcome::invalid(&flaw)))
    });
    let fault = match declared.collect::<Result<Vec<_>, _>>() {
        Ok(declared) => excuse(check, &declared, &config.layout.repository),
        Err(fault) => Some(fault),
    };
    for ((file, entry), outcome) in unproven.into_iter().chain(fault) {
        let mut statement = Statement::undated(file, outcome, Source::Silence);
        statement.misfit = Some(Misfit { file, line: entry.line, difference: Vec::new() }.into());
        check.statements.push(statement);
    }
}

/// Checks one entry. The error is a clause that says why the entry excuses nothing.
fn validate<'a>(written: InFile<'a>, check: &Check, as_of: Date) -> Result<Declared<'a>, String> {
    let (file, entry) = written;
    let says = entry.says.as_ref().map(|text| Says::parse(text.written()));
    if check.proofs().next().is_some() {
        return Err("a plugin's assertions are declared in its manifest".into());
    } else if stops_other_tests(&check.id) {
        return Err("a failed hook keeps other tests from running".into());
    } else if let Some(day) = entry.expires.filter(|day| *day < as_of) {
        return Err(format!("it expired after {day}"));
    } else if entry.is_flaky && entry.expires.is_none() {
        return Err("it has `flaky`, and no last day under `expires`".into());
    } else if says.as_ref().is_some_and(|says| says.errors().is_empty()) {
        return Err("its `says` is empty".into());
    }
    let is_short = entry.constraint.written().trim().chars().count() < SHORTEST_CONSTRAINT;
    let terms = Declaration {
        constraint: entry.constraint.filled().ok_or("it names no constraint")?,
        reason: entry.reason.filled().ok_or("it gives no reason")?,
        looseness: match &says {
            Some(says) => hides_lines(says.errors()).then_some(Looseness::CutShort),
            None => is_short.then_some(Looseness::ShortConstraint),
        },
        is_flaky: entry.is_flaky,
        env: entry.env.clone(),
        decision: entry.decision.clone(),
        expires: entry.expires,
        entry: Some((file.name.clone(), entry.line)),
        fixture: None,
        place: None,
        expected: None,
        held: Text::default(),
    };
    Ok(Declared { file, entry, says, terms })
}

/// The declarations that matched: a map from an index among the test's declarations to the error that it matched.
type Excusing<'f> = BTreeMap<usize, &'f Failure>;

/// The declarations of one test that apply to one of its results.
struct Applying<'d, 'a> {
    /// Each declaration, with its position among the test's declarations.
    all: Vec<(usize, &'d Declared<'a>)>,
    /// For each of `constraints`, the index of its declaration. Only declarations with no `says` are matched this way.
    by_constraint: Vec<usize>,
    constraints: Constraints,
    twin_place: usize,
    checkout: &'d Path,
}

impl<'d, 'a> Applying<'d, 'a> {
    fn new(declared: &'d [Declared<'a>], statement: &Statement, checkout: &'d Path) -> Self {
        let all =
            declared.iter().enumerate().filter(|(_, declared)| applies(declared.entry, statement));
        let bare = all.clone().filter(|(_, declared)| declared.says.is_none());
        let (by_constraint, texts): (_, Vec<_>) =
            bare.map(|(at, declared)| (at, declared.terms.constraint.written())).unzip();
        let (constraints, twin_place) = (Constraints::new(texts), statement.twin_place);
        Self { all: all.collect(), by_constraint, constraints, twin_place, checkout }
    }

    /// The declarations that excuse one attempt at a test: either one's `says` equals the attempt's whole failure text,
    /// or every error contains some declaration's constraint. `failures` are the attempt's, and are never empty.
    fn excusing_attempt<'f>(&self, failures: &'f [Failure]) -> Result<Excusing<'f>, Attempt<'f>> {
        // Working out what a failure says is slow, so it is skipped where no declaration has `says`.
        let has_says = self.all.len() > self.by_constraint.len();
        let plain = has_says.then(|| Says::of(failures, self.checkout));
        let as_twin = plain.clone().map(|says| says.of_twin(self.twin_place));
        let whole = self.all.iter().filter_map(|(at, Declared { entry, says, .. })| {
            let now = if entry.is_flaky { &plain } else { &as_twin };
            says.as_ref()?.is_same_failure(now.as_ref()?).then_some((*at, failures.first()?))
        });
        let mut excusing: Excusing = whole.collect();
        let is_described_whole = !excusing.is_empty();
        for error in failures.iter().flat_map(Failure::errors) {
            let held = self.constraints.held_by(error);
            if held.is_empty() && !is_described_whole {
                return Err(Attempt { failures, says: as_twin });
            }
            for at in held {
                excusing.entry(self.by_constraint[at]).or_insert(error);
            }
        }
        Ok(excusing)
    }

    /// The declarations that excuse every attempt at a test. The error is the first attempt that nothing excuses.
    fn excusing<'f>(&self, failures: &'f [Failure]) -> Result<Excusing<'f>, Attempt<'f>> {
        let mut all = Excusing::new();
        for attempt in Failure::by_attempt(failures) {
            all.extend(self.excusing_attempt(attempt)?);
        }
        if all.is_empty() { Err(Attempt { failures, says: None }) } else { Ok(all) }
    }
}

/// Changes each failure that the declarations match to "failing as declared". If a declared failure no longer happens,
/// returns that stale declaration with a failed outcome.
fn excuse<'a>(
    check: &mut Check<'a>,
    declared: &[Declared<'a>],
    checkout: &Path,
) -> Option<(InFile<'a>, Outcome)> {
    // Start with every declaration stale, except quarantines. Remove each that matches a failure. If a failure matches
    // none, remove all that apply to it, because that result is reported as an undeclared failure instead.
    let mut stale: BTreeSet<_> =
        (0..declared.len()).filter(|at| !declared[*at].entry.is_flaky).collect();
    let mut has_other_attempt = false;
    for statement in &mut check.statements {
        let (here, failures) = (Applying::new(declared, statement, checkout), failures(statement));
        let is_loose = statement.outcome.is_loose();
        if statement.has_passed() {
            let mut known =
                Failure::by_attempt(&failures).filter(|errors| !errors[0].is_unexplained());
            has_other_attempt |= known.any(|attempt| here.excusing_attempt(attempt).is_err());
        }
        if here.all.is_empty() || !is_loose && statement.outcome.cause() != Some(Cause::Assertion) {
            continue;
        }
        let undeclared = match here.excusing(&failures) {
            Err(attempt) => attempt,
            Ok(excusing) => {
                let terms = excusing.into_iter().map(|(at, error)| {
                    stale.remove(&at);
                    Declaration { held: error.words().clone(), ..declared[at].terms.clone() }
                });
                statement.outcome = Outcome::declared(terms.collect());
                continue;
            }
        };
        for (at, _) in &here.all {
            stale.remove(at);
        }
        let all: Vec<_> = here.all.iter().map(|(_, declared)| *declared).collect();
        // An `xfail` result may have no error text to compare. Leave it alone, unless a declaration has `says`.
        if !(is_loose && failures.is_empty() && all.len() == here.by_constraint.len()) {
            let (why, misfit) = misfit::explain(&undeclared, &all, &here.constraints)?;
            statement.outcome = Outcome::Failed(Cause::UndeclaredFailure, why);
            statement.misfit = Some(misfit.into());
        }
    }
    let flaky = declared.iter().filter(|declared| declared.entry.is_flaky);
    let terms: Vec<_> = flaky.map(|declared| declared.terms.clone()).collect();
    check.quarantine = (!terms.is_empty()).then(|| Quarantine { terms, has_other_attempt }.into());

    let Declared { file, entry, terms, .. } = &declared[*stale.first()?];
    let fails = format!("fail{} with {}", in_env(entry.env.as_ref()), terms.quoted());
    let why = format!("It is declared to {fails}, and no longer does. Remove the declaration.");
    Some(((file, entry), Outcome::Failed(Cause::StaleDeclaration, why)))
}

/// The failures of one result. For a test that passed, they are those of its earlier attempts.
pub fn failures<'a>(statement: &Statement<'a>) -> Cow<'a, [Failure]> {
    match statement.source {
        Source::Test(case) => Cow::Borrowed(&case.failures),
        Source::Baseline(trial) if !statement.has_passed() => {
            vec![Failure { trace: trial.output.clone(), ..Failure::default() }].into()
        }
        _ => Cow::Borrowed(&[]),
    }
}
