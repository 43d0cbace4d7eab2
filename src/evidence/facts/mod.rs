//! The parsed content of data files, in types that are the same whichever file format it came from.

pub mod claims;
pub mod file_marks;
pub mod grading;
pub mod history;
pub mod mutation;
pub mod plugin;
pub mod policy;
pub mod run;
pub mod snapshot;
pub mod stored_policy;
pub mod trials;

pub use snapshot::Snapshot;

use crate::redact::Text;
use crate::runners::results::TestReport;
use crate::source::date::Moment;

/// The content of one file.
pub enum Fact {
    Proofs(plugin::ProofReport),
    Manifest(Box<plugin::Manifest>),
    Recording(Box<plugin::Recording>),
    Target(plugin::Target),
    Registry(Vec<plugin::Registered>),

    Trials(Vec<trials::Trial>),
    Plan(Box<trials::ReadPlan>),
    Tasks(Vec<trials::Task>),
    RunDate(Moment),
    Lifecycle(Vec<(Text, trials::Lifecycle)>),

    Grades(grading::Results),
    Upstream(Vec<grading::Upstream>),
    Scenario(Box<grading::Scenario>),
    BugClasses(Vec<grading::BugClass>),
    Fixture(Box<grading::Fixture>),

    Run(std::sync::Arc<run::RunRecord>),
    /// A summary beside some reports shows that their run did not finish. The text says how the run ended.
    CutOff(Text),
    Tests(TestReport),
    Mutation(mutation::MutationRun),

    Links(Vec<policy::Link>),
    Declarations(Vec<policy::DeclarationEntry>),
    Waivers(Vec<policy::Waiver>),
    Accepted(policy::Accepted),
    Release(policy::Release),
    Snapshot(Box<Snapshot>),
    Tracker(claims::Tracker),

    /// An archive. Each report inside it is a data file of its own.
    Archive,
    /// A report with no failure, in a format that we do not read. The text tells the user what to produce instead.
    Unread(String),
    /// A known kind of file that has no results, such as the lock file of cargo-mutants.
    Nothing,
}

impl Fact {
    /// Whether this is a result, or says how results came about. Other facts are rules, or describe a subject.
    pub fn is_of_results(&self) -> bool {
        use Fact::{
            Archive, CutOff, Grades, Mutation, Nothing, Proofs, Run, RunDate, Tasks, Tests, Trials,
        };
        matches!(
            self,
            Tests(_)
                | Mutation(_)
                | Proofs(_)
                | Trials(_)
                | Grades(_)
                | Run(_)
                | CutOff(_)
                | RunDate(_)
                | Tasks(_)
                | Archive
                | Nothing
        )
    }

    /// Says in a few words what kind of file holds this fact.
    pub fn description(&self) -> &'static str {
        match self {
            Self::Proofs(_) => "a plugin's report",
            Self::Manifest(_) => "a plugin's manifest",
            Self::Recording(_) => "a recording",
            Self::Target(_) => "a plugin's target",
            Self::Registry(_) => "the plugin registry",
            Self::Trials(_) => "red-proofs",
            Self::Plan(_) => "a test plan",
            Self::Tasks(_) => "a ringer manifest",
            Self::RunDate(_) => "the date of red-proofs",
            Self::Lifecycle(_) => "the list of services",
            Self::Grades(_) => "a library's grades",
            Self::Upstream(_) => "upstream issues",
            Self::Scenario(_) | Self::BugClasses(_) | Self::Fixture(_) => {
                "part of the grading suite"
            }
            Self::Run(_) => "the record of a run",
            Self::CutOff(_) => "the summary of a run",
            Self::Tests(_) => "a test report",
            Self::Mutation(_) => "a mutation report",
            Self::Links(_) => "links",
            Self::Declarations(_) => "declarations",
            Self::Waivers(_) => "waivers",
            Self::Accepted(_) => "accepted wording",
            Self::Release(_) => "a release's goals",
            Self::Snapshot(_) => "a snapshot",
            Self::Tracker(_) => "a tracker of claims",
            Self::Archive => "an archive of reports",
            Self::Unread(_) | Self::Nothing => "a known file with no verdict",
        }
    }
}
