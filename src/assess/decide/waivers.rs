//! Waivers: each excuses one known finding, for a while.

use crate::assess::model::{Finding, Verdicts};
use crate::diagnostic::suggest;
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::evidence::facts::policy::Waiver;
use crate::project::Project;
use crate::verdict::{Code, Level};

/// Turns waived findings into notices, and gives a finding for each waiver that is stale.
pub fn apply<'a>(
    project: &'a Project,
    subjects: &[Verdicts],
    findings: &mut [Finding<'a>],
) -> Vec<Finding<'a>> {
    let policy = &project.config.policy;
    let mut stale = Vec::new();
    for (file, waivers) in each_fact!(project.evidence, Fact::Waivers) {
        for waiver in waivers
            .iter()
            .filter(|it| policy.release.is_some() || &*it.code != Code::GoalUnmet.key())
        {
            let flaw = flaw(waiver, policy.as_of).or_else(|| {
                let mut is_used = false;
                for finding in
                    findings.iter_mut().filter(|finding| covers(waiver, finding, subjects))
                {
                    (finding.level, finding.waiver, is_used) = (Level::Notice, Some(waiver), true);
                }
                (!is_used).then(|| "matches no finding.".into())
            });
            stale.extend(flaw.map(|flaw| {
                let message = format!("The waiver of `{}` {flaw}", waiver.code);
                Finding {
                    level: policy.level(Code::StaleWaiver),
                    subject: waiver.subject.clone(),
                    assertion: waiver.assertion.as_ref().map(ToString::to_string),
                    requirement: waiver.requirement.as_ref().map(ToString::to_string),
                    ..Finding::explained(Code::StaleWaiver, &message, &project.config.routes)
                        .at(&file.name, waiver.line)
                }
            }));
        }
    }
    stale
}

fn flaw(waiver: &Waiver, as_of: jiff::civil::Date) -> Option<String> {
    match (Code::from_key(&waiver.code), waiver.expires) {
        (None, _) => Some(format!(
            "names no known code. {}",
            suggest(&waiver.code, Code::ALL.iter().map(|code| code.key()), "")
        )),
        (Some(Code::Failed), _) => {
            Some("excuses nothing: a failure cannot be waived. Declare it instead.".into())
        }
        (Some(code), _) if !code.can_be_waived() => {
            Some("excuses nothing: that code cannot be waived.".into())
        }
        _ if waiver.reason.filled().is_none() => Some("gives no reason.".into()),
        (_, None) => Some("has no `expires` date.".into()),
        (_, Some(day)) => (day < as_of).then(|| format!("expired after {day}.")),
    }
}

/// Subject and requirement must both agree, so that leaving one out never widens a waiver.
fn covers(waiver: &Waiver, finding: &Finding, subjects: &[Verdicts]) -> bool {
    let names_a_subject = waiver.subject.is_some() && waiver.requirement.is_none();
    *waiver.code == *finding.code.key()
        && waiver.subject == finding.subject
        && (names_a_subject || waiver.requirement.as_deref() == finding.requirement.as_deref())
        && waiver.assertion.as_ref().is_none_or(|name| match finding.check {
            Some(check) => subjects[check].id.is_named_by(name),
            None => finding.assertion.as_deref() == Some(name),
        })
}
