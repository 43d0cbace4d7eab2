//! The data types that the phases pass to each other and to the site. The rules for judging are in the phases.

mod assessment;
mod check;
mod dossier;
mod finding;
mod gate;
mod grades;
mod ids;
mod rejudged;
mod run;
mod statement;
mod step;
mod subject;
mod summary;
mod tally;
mod trace;
mod tried;

pub use assessment::Assessment;
pub use check::{Check, Quarantine};
pub use dossier::{Dossier, Dossiers};
pub use finding::{Finding, See};
pub use gate::{Gate, Group, OnClaims, Trouble, same_cause, status};
pub use grades::{Certainty, Graded, Library, Version};
pub use ids::{CellId, CheckId, RunId, SubjectId};
pub use rejudged::{Comparison, Rejudged};
pub use run::{Binding, ExcusedExit, Run, RunVerdict, ShardFault};
pub use statement::{Misfit, Source, Statement};
pub use step::Step;
pub use subject::{Escalation, Score, Verdicts};
pub use summary::{History, Listing, Summary};
pub use tally::Tally;
pub use trace::{Claim, Dependents, Goal, Item, Linked, Mutants, ReleaseGoals, Trace, Traced};
pub use tried::{Fit, Judged, Planned, Tried, newest};
