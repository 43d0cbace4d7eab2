//! The findings about other repositories: one that does not count, and one that gives no results.

use crate::assess::model::{Finding, See, Step, Verdicts};
use crate::evidence::Fetched;
use crate::evidence::fetched::Lack;
use crate::project::Project;
use crate::verdict::Fault;
use crate::version::short;

pub fn raise<'a>(project: &'a Project, subjects: &[Verdicts<'a>], findings: &mut Vec<Finding<'a>>) {
    let is_from = |verdicts: &Verdicts, repository: &Fetched| {
        verdicts.dossier.repository.is_some_and(|own| own.name() == repository.name())
    };
    for repository in project.evidence.needed_repositories() {
        let (name, line) = (repository.name(), repository.wanted.line);
        let day =
            repository.receipt.as_ref().map_or(project.config.policy.as_of, |receipt| receipt.day);
        let fault = match &repository.lack {
            None if subjects.iter().any(|verdicts| is_from(verdicts, repository)) => continue,
            None => Fault::SilentRepository {
                name,
                commit: short(repository.commit().unwrap_or_default()),
            },
            Some(Lack::NotPulled) => Fault::NotPulled { name },
            Some(Lack::Failed(why)) => Fault::NotFetched { name, why },
            Some(Lack::Chosen) => Fault::ChosenCommit { name },
            Some(Lack::Old) => Fault::PulledLongAgo { name, day },
            Some(Lack::Later(day)) => Fault::LaterCommit { name, day: *day },
            Some(Lack::Edited) => Fault::EditedCheckout { name },
            Some(Lack::Unusable(why)) => Fault::UnusableRepository { name, why },
        };
        let finding = Finding::new(fault, See::Rules).telling_apart(&[name]).cleared_by([pull()]);
        findings.push(if line.is_some() {
            finding.at(project.config.file_name(), line)
        } else {
            finding
        });
    }
}

pub fn pull() -> Step {
    Step::new("proofbook pull".into())
}

/// No command that is typed here mends a subject of another repository, so its findings suggest only a new `pull`.
pub fn suggest_pull(subjects: &[Verdicts], findings: &mut [Finding]) {
    for verdicts in subjects {
        let Some(repository) = verdicts.dossier.repository else { continue };
        let when = if repository.lack.is_none() {
            "Once that is mended and pushed in its own repository"
        } else {
            ""
        };
        for finding in findings
            .iter_mut()
            .filter(|finding| finding.subject.as_ref() == Some(&verdicts.subject))
        {
            finding.commands = Vec::from_iter(finding.blocks().then(|| pull().when(when)));
        }
    }
}
