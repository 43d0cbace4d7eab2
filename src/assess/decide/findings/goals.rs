//! The findings of the release whose goals are required.

use crate::assess::model::{Finding, ReleaseGoals};
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::project::Project;
use crate::verdict::{Code, GoalState};

/// # Errors
/// If that release has no version file.
pub fn raise<'a>(
    project: &'a Project,
    releases: &[ReleaseGoals<'a>],
    findings: &mut Vec<Finding<'a>>,
) -> Fallible<()> {
    let config = &project.config;
    let Some(wanted) = &config.policy.release else { return Ok(()) };
    let Some(chosen) = releases.iter().find(|it| config.policy.gates(&it.release.version)) else {
        let path = config.layout.releases.join(format!("{wanted}.toml"));
        // An unreadable version file blocks by itself, and the site is still published.
        if project.evidence.files.iter().any(|file| file.path == path) {
            return Ok(());
        }
        let known = releases.iter().map(|it| &*it.release.version);
        let hint = format!(
            "Create that file with `goals = [...]`. {}",
            suggest(wanted, known, "Or set `releases` to the folder of version files.")
        );
        return Err(Problem::new(format!("the release {wanted} has no version file"), hint)
            .error("unknown-release", &config.layout.name(&path)));
    };
    let url = config.routes.release(&chosen.release.version);
    let finding =
        |message: &str| Finding::new(Code::GoalUnmet, message, &url).at(&chosen.file.name, None);
    findings.extend(chosen.goals.is_empty().then(|| finding("The release lists no goals.")));
    findings.extend(
        chosen
            .goals
            .iter()
            .filter(|goal| goal.state == GoalState::Unmet)
            .map(|goal| finding(&goal.why).of(&goal.id)),
    );
    for goal in &chosen.goals {
        let draft = goal.through.iter().find(|of| project.spec.is_draft(**of));
        findings.extend(draft.map(|of| {
            let file = &project.spec.page_of(*of).file;
            let message = format!("It is a draft in {file}, so its wording may still change.");
            Finding::new(Code::DraftGoal, &message, &url).of(&goal.id).at(file, None)
        }));
    }
    Ok(())
}
