//! What a new declaration would have to say to excuse a check as it fails now.

use super::gist::{self, Constraint};
use super::{constraint::Said, declarations};
use crate::assess::model::{Check, Source, Verdicts};
use crate::diagnostic::Problem;
use crate::verdict::{Cause, SHORTEST_CONSTRAINT};

/// One constraint for each way in which it fails in `env`. With `given`, that must describe them all.
///
/// # Errors
/// If no new declaration could excuse it.
pub fn constraints(
    verdicts: &Verdicts,
    check: &Check,
    env: Option<&str>,
    given: Option<&str>,
) -> Result<Vec<Constraint>, Problem> {
    let (id, within) = (&check.id, env.map(|it| format!(" in {it}")).unwrap_or_default());
    if check.statements.iter().any(|it| matches!(it.source, Source::Proof(..))) {
        return Err(Problem::new(
            format!("`{id}` is a plugin's assertion"),
            "Declare it in the plugin's manifest.",
        ));
    }
    if crate::runners::marks::stops_other_tests(&check.id) {
        return Err(Problem::new(
            format!("`{id}` is a hook, whose failure keeps other tests from running"),
            "Mend the hook, or skip its tests.",
        ));
    }
    let earlier = verdicts.dossier.declarations.iter().find(|(_, it)| {
        id.is_named_by(&it.assertion) && it.env.as_deref().zip(env).is_none_or(|(a, b)| a == b)
    });
    if let Some((file, _)) = earlier {
        return Err(Problem::new(
            format!("`{id}` already has a declaration"),
            format!("Edit or remove that one, in {}.", file.name),
        ));
    }
    let here = check.statements.iter().filter(|it| env.is_none_or(|env| it.is_in(env)));
    let (with_subtests, failing): (Vec<_>, Vec<_>) = here
        .filter(|it| it.outcome.is_loose() || it.outcome.cause() == Some(Cause::Assertion))
        .partition(|it| it.fails_with_subtests());
    if failing.is_empty() && !with_subtests.is_empty() {
        return Err(Problem::new(
            format!("`{id}` fails only because its subtests do"),
            "Declare those, and it is excused with them.",
        ));
    } else if failing.is_empty() {
        let message = format!(
            "`{id}` does not fail{within} in a way that can be declared; its state is “{}”",
            check.state().label().word
        );
        return Err(Problem::new(
            message,
            "Only a test that ran and failed can be declared. Record a run in which it does.",
        ));
    }
    let mut chosen =
        Vec::from_iter(given.map(|it| Constraint { text: it.into(), is_partial: false }));
    for failures in failing.into_iter().map(declarations::failures) {
        if failures.iter().all(|it| it.words().is_empty() && it.kind.is_empty()) {
            let hint = "Have the test say why it fails; with Perl, record its standard error too. If it is marked as expected to fail, remove the mark and run it again.";
            return Err(Problem::new(format!("the report does not say how `{id}` failed"), hint));
        }
        for failure in &failures {
            let said = Said::new(failure);
            if chosen.iter().any(|it| said.holds(&it.text)) {
                continue;
            }
            let own = gist::constraint(failure);
            if given.is_some()
                || own.text.chars().count() < SHORTEST_CONSTRAINT
                || !said.holds(&own.text)
            {
                let what = given.map_or("nothing that can be taken as a constraint".into(), |it| {
                    format!("nothing like “{it}”")
                });
                let message =
                    format!("`{id}` fails with “{}”, which says {what}", failure.headline());
                return Err(Problem::new(
                    message,
                    "Pass `--constraint` with text from each of its failures.",
                ));
            }
            chosen.push(own);
        }
    }
    Ok(chosen)
}
