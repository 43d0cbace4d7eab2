//! The findings about the goals of the release that the gate was asked to check.

use crate::assess::model::{Finding, ReleaseGoals, See};
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::project::Project;
use crate::verdict::{Fault, GoalState};

/// Raises a finding for each goal that is unmet or a draft. Fails if the named release has no version file.
pub fn raise<'a>(
    project: &'a Project,
    releases: &[ReleaseGoals<'a>],
    findings: &mut Vec<Finding<'a>>,
) -> Fallible<()> {
    let config = &project.config;
    let Some(wanted) = &config.policy.release else { return Ok(()) };
    let is_wanted = |goals: &&ReleaseGoals| config.policy.gates(&goals.release.version);
    let Some(chosen) = releases.iter().find(is_wanted) else {
        let path = config.layout.releases.join(format!("{wanted}.toml"));
        // If the version file exists but is unreadable, it has a blocking finding. Do not fail the site's build too.
        if project.evidence.files.iter().any(|file| file.path == path) {
            return Ok(());
        }
        let known = releases.iter().map(|known| &*known.release.version);
        let advice = suggest(wanted, known, "Or set `releases` to the folder of version files.");
        let hint = format!("Create that file with `goals = [...]`. {advice}");
        let problem = Problem::new(format!("the release {wanted} has no version file"), hint);
        return Err(problem.error("unknown-release", &config.layout.name(&path)));
    };
    let (see, own_file) = (See::Release(&chosen.release.version), &*chosen.file.name);
    let finding = |fault: Fault, file| Finding::new(fault, see).at(file, None);
    findings.extend(chosen.goals.is_empty().then(|| finding(Fault::NoGoals {}, own_file)));
    for goal in &chosen.goals {
        if goal.state == GoalState::Unmet {
            let unmet = finding(Fault::GoalUnmet { why: &goal.why }, own_file).of(&goal.id);
            findings.push(Finding { see: goal.of.map_or(see, See::Evidence), ..unmet });
        }
        if let Some(draft) = goal.through.iter().find(|of| project.spec.is_draft(**of)) {
            let file = &project.spec.page_of(*draft).file;
            findings.push(finding(Fault::DraftGoal { file }, file).of(&goal.id));
        }
    }
    Ok(())
}
