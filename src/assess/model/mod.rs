//! What the phases hand to each other, and to the site. There are no rules here.

mod assessment;
mod check;
mod dossier;
mod finding;
mod gate;
mod grades;
mod rejudged;
mod run;
mod step;
mod subject;
mod tally;
mod trace;
mod tried;

pub use assessment::Assessment;
pub use check::{Check, History, Judged, Listing, Misfit, Quarantine, Source, Statement, Summary};
pub use dossier::Dossier;
pub use finding::Finding;
pub use gate::{Doubt, Gate, Group, OnClaims, status};
pub use grades::{Certainty, Graded, Library, Version};
pub use rejudged::{Comparison, Rejudged};
pub use run::{Binding, ExcusedExit, Run, RunId, RunVerdict, ShardFault};
pub use step::Step;
pub use subject::{CellId, CheckId, Escalation, Score, SubjectId, Verdicts};
pub use tally::Tally;
pub use trace::{Claim, Dependents, Goal, Item, Linked, Mutants, ReleaseGoals, Trace, Traced};
pub use tried::{Fit, Planned, Tried, newest};
