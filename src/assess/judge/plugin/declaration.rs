//! Whether a declaration in a plugin's report or manifest can excuse anything.

use super::constraint;
use crate::evidence::facts::plugin::{Claimed, Definition, Role};
use crate::verdict::Declaration;

pub fn same_place(a: &Claimed, b: &Claimed) -> bool {
    (&a.fixture, &a.constraint, &a.place) == (&b.fixture, &b.constraint, &b.place)
}

/// A declaration that is whole and in scope; or a clause that says why it is not.
pub fn checked(
    claimed: &Claimed,
    role: Option<Role>,
    definition: Option<&Definition>,
) -> Result<Declaration, &'static str> {
    if role.or(definition.map(|it| it.role)) == Some(Role::Probe) {
        return Err("a probe cannot be declared to fail");
    }
    claimed.fixture.filled().ok_or("it names no recording")?;
    let constraint = claimed.constraint.filled().ok_or("it names no constraint")?;
    let reason = claimed.reason.filled().ok_or("it gives no reason")?;
    let mut expected = None;
    if let Some(definition) = definition {
        if definition
            .expected
            .iter()
            .any(|(made, verdict)| same_place(made, claimed) && &**verdict != "fails")
        {
            return Err("only the verdict `fails` can be declared");
        }
        let made = definition
            .constraints
            .iter()
            .find(|it| it.name == claimed.constraint && it.place == claimed.place);
        expected = Some(
            made.ok_or("it names a constraint that the assertion does not make")?.expected.clone(),
        );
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
        constraint,
        expected,
        reason,
    })
}
