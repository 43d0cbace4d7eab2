//! Creates the findings. Whether each one blocks or is waived is decided afterwards.

mod check;
pub mod goals;
pub mod plans;
mod project;
mod reports;
pub mod repositories;
mod runs;
pub mod subject;

use crate::assess::model::{Finding, Verdicts};
use crate::project::Project;

/// Raises the findings of every subject and of the project. Goals depend on these findings, so they come later.
pub fn raise<'a>(project: &'a Project, subjects: &[Verdicts<'a>], findings: &mut Vec<Finding<'a>>) {
    for verdicts in subjects {
        subject::raise(&project.config, verdicts, findings);
    }
    project::raise(project, subjects, findings);
    repositories::raise(project, subjects, findings);
}
