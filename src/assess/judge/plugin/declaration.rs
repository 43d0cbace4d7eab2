//! Whether a declaration in a plugin's report or manifest can excuse anything.

use super::constraint;
use crate::evidence::facts::plugin::{Claimed, Definition, Role};
use crate::verdict::Declaration;

/// The `verdict` of each declaration in the manifest with the same recording, constraint and JSON path as `claimed`.
pub fn verdicts_for<'d>(claimed: &Claimed, definition: &'d Definition) -> Vec<&'d str> {
    let own = (&claimed.fixture, &claimed.constraint, &claimed.place);
    let all = definition.expected.iter();
    let same = all.filter(|(made, _)| (&made.fixture, &made.constraint, &made.place) == own);
    same.map(|(_, verdict)| &**verdict).collect()
}

/// Checks that a declaration is complete and may apply to the assertion. The error is a clause that says why not.
pub fn checked(
    claimed: &Claimed,
    role: Option<Role>,
    definition: Option<&Definition>,
) -> Result<Declaration, &'static str> {
    if role.or(definition.map(|definition| definition.role)) == Some(Role::Probe) {
        return Err("a probe cannot be declared to fail");
    }
    claimed.fixture.filled().ok_or("it names no recording")?;
    let constraint = claimed.constraint.filled().ok_or("it names no constraint")?;
    let reason = claimed.reason.filled().ok_or("it gives no reason")?;
    let mut expected = None;
    if let Some(definition) = definition {
        if verdicts_for(claimed, definition).iter().any(|verdict| *verdict != "fails") {
            return Err("only the verdict `fails` can be declared");
        }
        let mut all = definition.constraints.iter();
        let made = all.find(|made| made.name == claimed.constraint && made.place == claimed.place);
        let made = made.ok_or("it names a constraint that the assertion does not make")?;
        expected = Some(made.expected.clone());
    } else if !constraint::NAMES.contains(&&*claimed.constraint) {
        return Err("it names a constraint that does not exist");
    }
    Ok(Declaration {
        fixture: Some(claimed.fixture.clone()),
        place: claimed.place.clone(),
        held: claimed.held.clone(),
        looseness: None,
        is_flaky: false,
        env: None,
        decision: None,
        expires: None,
        entry: None,
        constraint,
        expected,
        reason,
    })
}
