//! `report.json`: all that a snapshot holds, with more detail. Every field is always present, and no field
//! is ever removed or renamed.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::address::Addresses;
use crate::assess::{self, Assessment, Check, Claim, Escalation, Gate, Traced, Verdicts, snapshot};
use crate::cite::Verb;
use crate::diagnostic::Diagnostic;
use crate::evidence::facts::policy::Waiver;
use crate::evidence::facts::run::Tested;
use crate::evidence::facts::snapshot::{self as stored, REPORT_FORMAT};
use crate::evidence::facts::stored_policy::StoredPolicy;
use crate::project::Project;
use crate::source::date::Moment;
use crate::spec::decision::Relation;
use crate::spec::{DecisionId, RequirementId, Spec};
use crate::verdict::{Cause, Code, Outcome, Outcomes, Role, RunState, Standing, Status};

/// The most requirements that one check lists. If a whole suite is linked to every requirement, each of its tests would
/// otherwise repeat all their ids.
const REQUIREMENTS_LISTED: usize = 200;

/// What `gate --format json` prints: the start of the report.
#[derive(Serialize, JsonSchema)]
pub struct Answer<'r> {
    format: &'static str,
    #[schemars(with = "String")]
    as_of: Date,
    release: Release<'r>,
}

/// Every verdict of one build. URLs are relative to the site's root.
#[derive(Serialize, JsonSchema)]
pub struct Report<'r> {
    #[serde(flatten)]
    answer: Answer<'r>,
    subjects: Vec<Subject<'r>>,
    #[schemars(with = "Vec<Requirement>")]
    requirements: Requirements<'r>,
    decisions: Vec<Decision<'r>>,
    diagnostics: &'r [Diagnostic],
    /// Each data file that was read.
    evidence: Vec<DataFile<'r>>,
    /// The files and folders in the data that are not evidence.
    ignored: Vec<Ignored<'r>>,
    /// Each recorded run.
    runs: Vec<Run<'r>>,
    /// Each citation in code.
    citations: Vec<Citation<'r>>,
    /// Each other repository that the answer needs.
    repositories: Vec<Repository<'r>>,
    policy: StoredPolicy,
    /// Null outside a git repository.
    commit: Option<stored::Commit>,
}

#[derive(Serialize, JsonSchema)]
struct Release<'r> {
    #[serde(flatten)]
    stored: stored::Release<Finding<'r>>,
    /// Whether the answer is only a forecast, because a plugin was tested with a version other than `version`.
    forecast: bool,
    /// The findings that say only that something is unknown, and so do not block.
    doubts: Vec<Doubt<'r>>,
    /// How many goals are met by nothing but a claim.
    claimed_goals: usize,
}

#[derive(Serialize, JsonSchema)]
struct Doubt<'r> {
    /// The code of the finding that raised this doubt.
    code: Code,
    subject: Option<&'r str>,
    message: &'r str,
    url: String,
}

#[derive(Serialize, JsonSchema)]
struct Finding<'r> {
    #[serde(flatten)]
    stored: stored::Finding<&'r Waiver>,
    /// How many findings of this kind were merged into this one.
    count: usize,
    /// The lines in which a failure differs from its declaration, where the message cannot quote them all.
    difference: &'r [String],
    url: String,
    file: Option<&'r str>,
    line: Option<usize>,
    /// An id for the finding, which stays the same from build to build for as long as the problem does.
    key: &'r str,
    /// The commands that clear the finding. The first is the usual way.
    commands: Vec<Command>,
    /// `route`, `epic` and `domain` are those of the finding's service, from the lifecycle file.
    route: Option<Escalation>,
    epic: Option<&'r str>,
    domain: Option<&'r str>,
}

/// A command that clears a finding, as it is typed in the project's root.
#[derive(Serialize, JsonSchema)]
struct Command {
    /// When to choose this command. Empty for the usual way.
    when: &'static str,
    command: String,
}

#[derive(Serialize, JsonSchema)]
struct Subject<'r> {
    #[serde(flatten)]
    #[schemars(with = "stored::Subject<Vec<Assertion>>")]
    stored: stored::Subject<Assertions<'r>>,
    url: String,
    route: Option<Escalation>,
    gated: bool,
    /// What the subject's badge says.
    status: Status,
}

/// A subject's checks are written one at a time, because a suite may have a hundred thousand.
struct Assertions<'r>(&'r [Check<'r>], &'r Spec);

#[derive(Serialize, JsonSchema)]
struct Assertion<'r> {
    #[serde(flatten)]
    stored: stored::Assertion,
    /// Why the check counts as failed. Null unless it does.
    cause: Option<Cause>,
    ran_at: Option<String>,
    /// The ids of the first 200 linked requirements. `proofbook list checks` prints them all.
    requirements: Vec<&'r str>,
    /// How many requirements `requirements` leaves out.
    more_requirements: usize,
    decisions: Vec<&'r str>,
    files: Vec<&'r str>,
    /// Such as "tests/test_fees.py:31", from the top of the repository.
    location: Option<String>,
    duration_ms: Option<u32>,
    /// Null unless the check fails now.
    #[schemars(with = "Option<String>")]
    failing_since: Option<Date>,
    first_failure: Option<&'r stored::FirstFailure>,
    /// How often the check went between passing and failing, within `history`.
    flips: usize,
    /// A letter for each of the last 30 builds, oldest first: Passed, passed on a Retry, Failed, Declared, Unproven or Skipped.
    #[schemars(with = "String")]
    history: Outcomes,
}

/// The requirements are written one at a time too.
struct Requirements<'r>(&'r Assessment<'r>);

#[derive(Serialize, JsonSchema)]
struct Requirement<'r> {
    #[serde(flatten)]
    stored: stored::Requirement,
    url: String,
    superseded_by: &'r [String],
    /// Null if no commit cites the requirement and no tracker marks it done.
    claim: Option<&'r Claim<'r>>,
}

#[derive(Serialize, JsonSchema)]
struct Decision<'r> {
    #[serde(flatten)]
    stored: stored::Decision,
    date: Option<String>,
    url: &'r str,
    amended_by: Vec<&'r str>,
    standing: Standing,
}

#[derive(Serialize, JsonSchema)]
struct DataFile<'r> {
    file: &'r str,
    sha256: Option<&'r str>,
    /// "read", "unreadable" or "unrecognised".
    state: &'static str,
}

#[derive(Serialize, JsonSchema)]
struct Citation<'r> {
    /// The id of a requirement, or of a decision.
    requirement: &'r str,
    /// "implements" or "verifies".
    kind: &'static str,
    file: &'r str,
    line: usize,
    /// The name of the function or test that the citation is on.
    item: Option<&'r str>,
    /// The ids of the checks that were matched to the citation.
    checks: Vec<&'r str>,
}

#[derive(Serialize, JsonSchema)]
struct Repository<'r> {
    name: &'r str,
    /// The commit whose evidence counts. Null if the repository is missing.
    commit: Option<&'r str>,
}

#[derive(Serialize, JsonSchema)]
struct Ignored<'r> {
    file: &'r str,
    reason: &'r str,
}

#[derive(Serialize, JsonSchema)]
struct Run<'r> {
    subject: &'r str,
    env: Option<&'r str>,
    /// Such as "2/4".
    shard: Option<String>,
    commit: Option<&'r str>,
    /// The command's exit status. Null if the command never ended.
    exit: Option<i64>,
    ran_at: Option<String>,
    command: Option<&'r str>,
    /// The run's report files.
    files: Vec<&'r str>,
    state: RunState,
    /// How the gate uses the run: `counts`, `adds-failures` (only its failures count), `owed` (it must be repeated on
    /// this code) or `partial` (it ran only some tests).
    role: Role,
    folder: &'r str,
    /// Whether the run is known to have tested the code in this checkout.
    same_code: bool,
    /// Tracked files that differed from the run's commit.
    modified: Vec<&'r str>,
    /// Why the run is incomplete.
    faults: &'r [String],
}

impl<'r> Answer<'r> {
    /// `gate` is the assessment's whole gate, or a gate that was narrowed to some subjects.
    pub fn new(gate: &'r Gate, assessment: &'r Assessment, addresses: &Addresses) -> Self {
        let doubts = gate.findings.iter().filter(|finding| finding.is_doubt()).map(|doubt| Doubt {
            code: doubt.code,
            subject: doubt.subject.as_ref().map(|subject| subject.id()),
            message: &doubt.message,
            url: addresses.of(doubt.see),
        });
        let release = Release {
            stored: snapshot::release(gate, |each| finding(each, assessment, addresses)),
            forecast: gate.is_forecast(),
            doubts: doubts.collect(),
            claimed_goals: gate.on_claims.claimed_goals,
        };
        Self { format: REPORT_FORMAT, as_of: assessment.project.config.policy.as_of, release }
    }
}

impl<'r> Report<'r> {
    pub fn new(
        assessment: &'r Assessment<'r>,
        addresses: &Addresses,
        diagnostics: &'r [Diagnostic],
        commit: Option<stored::Commit>,
    ) -> Self {
        let Assessment { project: Project { evidence, spec, .. }, trace, .. } = assessment;
        let subjects = assessment.subjects.iter().map(|verdicts| {
            let assertions = Assertions(&verdicts.checks, spec);
            Subject {
                stored: snapshot::subject(verdicts, assertions, &verdicts.library.versions),
                url: addresses.subject(verdicts.at),
                route: verdicts.escalation,
                gated: verdicts.ungated.is_none(),
                status: verdicts.status,
            }
        });
        let decisions = DecisionId::each(&spec.decisions.all).map(|(at, record)| {
            let amendments = record.related(Relation::AmendedBy);
            Decision {
                stored: snapshot::decision(spec, at),
                standing: trace.decision_standings[at.0],
                date: record.date.map(|day| day.to_string()),
                url: &spec.pages[record.page].url,
                amended_by: amendments.map(|other| &*spec.decisions[other].id).collect(),
            }
        });
        let files = evidence.files.iter().map(|file| DataFile {
            file: &file.name,
            sha256: Some(&*file.sha256).filter(|hash| !hash.is_empty()),
            state: file.reading.word(),
        });
        let ignored =
            evidence.ignored.iter().map(|file| Ignored { file: &file.name, reason: file.why });
        let needed = evidence.needed_repositories();
        Self {
            answer: Answer::new(&assessment.gate, assessment, addresses),
            subjects: subjects.collect(),
            requirements: Requirements(assessment),
            decisions: decisions.collect(),
            diagnostics,
            evidence: files.collect(),
            ignored: ignored.collect(),
            runs: assessment.subjects.iter().flat_map(runs).collect(),
            citations: trace.citations.iter().map(|traced| citation(traced, assessment)).collect(),
            repositories: needed
                .map(|other| Repository { name: other.name(), commit: other.commit() })
                .collect(),
            policy: assess::policy(assessment).published(),
            commit,
        }
    }
}

fn finding<'r>(
    finding: &'r assess::Finding,
    assessment: &'r Assessment,
    addresses: &Addresses,
) -> Finding<'r> {
    let verdicts = finding.subject.as_ref().and_then(|subject| assessment.verdicts_of(subject));
    let lifecycle = verdicts.and_then(|verdicts| verdicts.dossier.lifecycle);
    let commands =
        finding.commands.iter().map(|step| Command { when: step.when, command: step.line("") });
    Finding {
        stored: snapshot::finding(finding, finding.waiver),
        count: finding.count,
        difference: &finding.difference,
        url: addresses.of(finding.see),
        file: finding.file,
        line: finding.line,
        key: &finding.key,
        commands: commands.collect(),
        route: verdicts.and_then(|verdicts| verdicts.escalation),
        epic: lifecycle.and_then(|service| service.epic.as_deref()),
        domain: lifecycle.and_then(|service| service.domain.as_deref()),
    }
}

impl Serialize for Requirements<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (assessment, spec) = (self.0, &self.0.project.spec);
        let each = RequirementId::each(&spec.requirements.all);
        serializer.collect_seq(each.map(|(at, own)| Requirement {
            stored: snapshot::requirement(assessment, at),
            claim: assessment.trace.claims.get(&at),
            url: spec.url_of(own),
            superseded_by: &own.superseded_by,
        }))
    }
}

impl Serialize for Assertions<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(checks, spec) = self;
        let id = |at: &RequirementId| &*spec.requirements[*at].id;
        serializer.collect_seq(checks.iter().map(|check| Assertion {
            stored: snapshot::assertion(check),
            cause: check.outcome().and_then(Outcome::cause),
            ran_at: check.ran_at().map(timestamp),
            requirements: check.requirements.iter().take(REQUIREMENTS_LISTED).map(id).collect(),
            more_requirements: check.requirements.len().saturating_sub(REQUIREMENTS_LISTED),
            decisions: check.decisions.iter().map(|at| &*spec.decisions[*at].id).collect(),
            files: check.files(),
            location: check.place().map(|(_, place)| place.to_string()),
            duration_ms: check.duration_ms(),
            failing_since: check.history.failing_since(),
            first_failure: check.history.first_failure.as_deref(),
            flips: check.history.outcomes.flips(),
            history: check.history.outcomes,
        }))
    }
}

fn citation<'r>(traced: &'r Traced, assessment: &'r Assessment) -> Citation<'r> {
    let Traced { file, citation, .. } = traced;
    Citation {
        requirement: assessment.project.spec.id_of(traced.of),
        kind: if citation.verb == Verb::Verifies { "verifies" } else { "implements" },
        file: &file.name,
        line: citation.line,
        item: file.item_name(citation),
        checks: traced.checks.iter().map(|check| &*assessment.subjects[*check].id).collect(),
    }
}

fn runs<'r>(verdicts: &'r Verdicts<'r>) -> impl Iterator<Item = Run<'r>> {
    verdicts.runs.iter().filter_map(|verdict| {
        let (run, record) = (&verdict.run, verdict.run.record());
        Some(Run {
            subject: verdicts.subject.id(),
            env: run.env_label(),
            shard: record.and_then(|record| record.shard).map(|shard| shard.to_string()),
            commit: record.and_then(|record| record.commit.as_deref()),
            exit: record.and_then(|record| record.exit),
            ran_at: record.and_then(|record| record.ran_at).map(timestamp),
            command: record.and_then(|record| record.command.as_deref()),
            files: run.reports().map(|file| &*file.name).collect(),
            state: verdict.state,
            role: run.role(),
            folder: run.folder?,
            same_code: matches!(run.tested, Tested::SameCode)
                && verdict.state != RunState::OtherCode,
            modified: record
                .iter()
                .flat_map(|record| &record.modified)
                .map(|path| &**path)
                .collect(),
            faults: &verdict.faults,
        })
    })
}

/// RFC 3339 in UTC; or just the day, where no time was given.
pub fn timestamp(moment: Moment) -> String {
    moment.time.map_or_else(|| moment.day.to_string(), |time| format!("{}T{time:.0}Z", moment.day))
}
