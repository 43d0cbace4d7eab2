//! The kinds of finding that the gate knows, with their default levels and remedies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[serde(alias = "Block", alias = "BLOCK")]
    Block,
    #[serde(alias = "Notice", alias = "NOTICE")]
    Notice,
}

macro_rules! codes {
    ($($variant:ident = $key:literal, $level:ident, $title:literal, $when:literal, $remedy:literal;)*) => {
        /// A kind of finding. They are listed in the order in which a reviewer should read them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[expect(clippy::enum_variant_names, reason = "`OtherCode` is about source code")]
        pub enum Code {
            $(#[serde(rename = $key)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn key(self) -> &'static str {
                [$($key),*][self as usize]
            }

            pub fn default_level(self) -> Level {
                [$(Level::$level),*][self as usize]
            }

            pub fn title(self) -> &'static str {
                [$($title),*][self as usize]
            }

            pub fn when(self) -> &'static str {
                [$($when),*][self as usize]
            }

            pub fn remedy(self) -> &'static str {
                [$($remedy),*][self as usize]
            }
        }
    };
}

codes! {
    UnreadableEvidence = "unreadable-evidence", Block, "Unreadable evidence",
        "A data file is empty, cut short, malformed, past a limit or in a format version that is not known.",
        "Mend the file or produce it again, or list it under `exclude` if it is not evidence.";
    NoEvidence = "no-evidence", Block, "No evidence",
        "No gated subject has a verdict.",
        "Record a run of the tests with `proofbook run`.";
    SpecError = "spec-error", Block, "Errors in the specification",
        "The specification has an error, so its requirements cannot be trusted.",
        "Run `proofbook check` and mend each error.";
    IncompleteRun = "incomplete-run", Block, "Incomplete runs",
        "A run did not finish, failed in a way that no report shows, ran only some tests, or lacks a report or a shard.",
        "Remove the cause, and run the suite again.";
    OtherCode = "other-code", Block, "Runs of other code",
        "A run tested other code than this checkout holds.",
        "Run the tests on this code. If what differs is not code, have git ignore it or list it under `not-code` first.";
    UnboundEvidence = "unbound-evidence", Block, "Evidence of unknown code",
        "Nothing shows that a suite's results are of this code. For a plugin with no manifest, a red-proof with no plan, or a folder in no repository, it is a notice.",
        "Record the tests with `proofbook run` in a git checkout, and take any report that has no record out of the data. List a checkout of another repository under `sources`, or a suite that is tested elsewhere under `any-commit`.";
    Failed = "failed", Block, "Failed checks",
        "A check failed, or a report records a failure outside any test.",
        "Fix the failure. If it is known and acceptable, declare it with `proofbook declare`.";
    UnconfirmedExit = "unconfirmed-exit", Block, "Unconfirmed exits",
        "Only declared failures explain a run's exit status, and nothing shows that the suite exits with 0 without those tests.",
        "Have the suite run once more without its declared tests. `proofbook run` does that for a known runner, and for a suite with a `control`.";
    Blind = "blind", Block, "Blind checks",
        "A check passed although something was broken on purpose.",
        "Make the check use what was broken, then try it again.";
    BlindShape = "blind-shape", Block, "Checks that look blind",
        "A check in a plan has a form that is known to survive a dead backend, and no current red-proof has shown it to fail.",
        "Ask for something that only the dependency can supply, and name it in `contains`. If the check is sound, a trial in which it fails lifts the suspicion: run `proofbook prove`. If it claims nothing, set `smoke = true`.";
    ChangedCheck = "changed-check", Block, "Checks that changed since their trial",
        "A check, a file of it or the way in which its service starts is not what it was when the check was tried.",
        "Try it again: run `proofbook prove` on its plan, with `--changed` to leave the other checks alone.";
    BaselineFailed = "baseline-failed", Block, "Failed baselines",
        "A check failed on the untouched tree.",
        "Fix the check or the work. Lower this code if baselines are meant to fail before the work is done.";
    ReportMismatch = "report-mismatch", Block, "Reports that contradict their data",
        "A stored verdict does not follow from its own data.",
        "Run the producer again and commit what it writes.";
    BadGrade = "bad-grade", Block, "Untracked bad grades",
        "A cell is HARNESS; or it is WRONG, CRASH or HANG and no open upstream entry tracks it.",
        "Report the fault and add it to `upstream.json`. For HARNESS, mend the rig and grade again.";
    Unproven = "unproven", Block, "Unproven checks",
        "A check did not run, or its report does not tell whether it held.",
        "Remove what keeps it from running, and run it again.";
    MissingEvidence = "missing-evidence", Block, "Missing evidence",
        "A subject that should have reported gave no verdict, or a report is empty.",
        "Run its checks and add the report, or stop listing the subject.";
    StaleEvidence = "stale-evidence", Block, "Stale test reports",
        "A test report is older than `outcome-max-age-days`, or is dated in the future.",
        "Run the tests again.";
    SweepSilent = "sweep-silent", Block, "The sweep has gone silent",
        "The newest sweep is stale; or plans have had results for that long, and no sweep.",
        "Find out why the sweep stopped, and run it: `proofbook prove` on the whole folder of plans.";
    InconclusiveRedProof = "inconclusive-red-proof", Block, "Inconclusive red-proofs",
        "A trial went wrong, or its failure may have another cause.",
        "Remove the doubt that is named, and try the check again.";
    StaleRedProof = "stale-red-proof", Block, "Stale red-proofs",
        "A red-proof is older than `red-proof-max-age-days`.",
        "Try the check again. If the check or the dependency is gone, list it under `dropped` in its plan or in the lifecycle file.";
    UndatedRedProof = "undated-red-proof", Block, "Undated red-proofs",
        "Nothing says when a red-proof was made.",
        "Put YYYY-MM-DD in the file's name, or `ran_at` in a `run.toml` beside it.";
    DanglingLink = "dangling-link", Block, "Dangling links",
        "A link matches no evidence; or a link or a citation names an id that is unknown or ambiguous.",
        "Correct the link or the citation, or remove it.";
    ContradictedClaim = "contradicted-claim", Block, "Contradicted claims",
        "A tracker marks a requirement done, and a check of it fails or is blind.",
        "Mend the check or the work, or stop marking the requirement done.";
    GoalUnmet = "goal-unmet", Block, "Unmet goals",
        "A goal of the release that `--release` or `release` names is not met.",
        "Give it what it lacks, waive the goal, or move it to a later release.";
    StaleWaiver = "stale-waiver", Block, "Stale waivers",
        "A waiver has expired, lacks its reason or date, or excuses nothing.",
        "Remove the waiver, or review it and write it anew.";
    FailingAsDeclared = "failing-as-declared", Notice, "Failing as declared",
        "A check fails in the way that its author declared.",
        "Read the reason, and decide whether it still holds.";
    Quarantined = "quarantined", Notice, "Quarantined tests",
        "A flaky test may pass, or fail as declared, until a last day. It never counts as passed.",
        "Make the test steady before its last day, and then remove its declaration.";
    KnownBadGrade = "known-bad-grade", Notice, "Bad grades tracked upstream",
        "A cell is WRONG, CRASH or HANG, and an upstream entry tracks it.",
        "Grade the library again when its fix is released.";
    ShrunkSuite = "shrunk-suite", Notice, "Shrunken suites",
        "A suite has lost over a fifth of its checks since the previous report.",
        "Look for a filter or a fail-fast flag, or confirm that the tests were removed on purpose.";
    UnlistedTests = "unlisted-tests", Notice, "Tests that a report may not show",
        "A report's total and its cases disagree.",
        "Look for pending, todo or unreached tests. pytest's subtests cause this rightly.";
    LooseDeclaration = "loose-declaration", Notice, "Loose declarations",
        "A runner's own expected failure names no constraint, a constraint has under three characters, or the runner cut the declared failure short. So other failures pass for the declared one.",
        "Remove any mark such as `xfail`, have the runner print the whole failure, and declare that with `proofbook declare`.";
    Flaky = "flaky", Notice, "Flaky tests",
        "A test passed only on a retry, or in a later run of the same code.",
        "Find what differs between the attempts.";
    Skipped = "skipped", Notice, "Skipped tests",
        "A test runner was told to leave a test out.",
        "Run them, or delete them.";
    UntriedRedProof = "untried-red-proof", Notice, "Untried checks",
        "A check in a plan has no result yet, or nothing was broken for a check.",
        "Run `proofbook prove` on its plan. If the plan breaks nothing for it, give it a dependency or a known-bad state.";
    UnreportedTest = "unreported-test", Notice, "Citations with no verdict",
        "A comment says that a test verifies a requirement, and no report can be shown to have that test.",
        "Run the test and add its report, or put the comment directly above the test. `proofbook list checks` shows what the reports have.";
    BlindRequirement = "blind-requirement", Notice, "Requirements whose tests cannot fail",
        "Every mutant in the code that implements a requirement survived.",
        "Make its tests assert what that code does, then run the mutation tool again.";
    DraftGoal = "draft-goal", Notice, "Goals that are drafts",
        "A goal of the release is on a page whose status is `draft`.",
        "Agree on its wording and change the status, or move the goal to a later release.";
    SurvivingMutant = "surviving-mutant", Notice, "Surviving mutants",
        "The code was changed and no test noticed.",
        "Add a test for each change that matters.";
    SuspectRequirement = "suspect-requirement", Notice, "Reworded requirements",
        "A requirement's wording changed after it was accepted, or an older revision of it is cited.",
        "Check that its evidence still shows it. Then run `proofbook accept ID`, or raise the revision in the citation.";
    VanishedCheck = "vanished-check", Notice, "Vanished checks",
        "A check in the previous report or run, or a cell in a library's previous version, is gone.",
        "Confirm that it was removed on purpose.";
    NoLifecycle = "no-lifecycle", Notice, "Services missing from the lifecycle file",
        "A service reports, but the lifecycle file does not list it.",
        "List it, so that its findings are routed and its silence is noticed.";
    NoPlan = "no-plan", Notice, "Services without a test plan",
        "The lifecycle file says that a service has no test plan.",
        "Write one.";
    NotGated = "not-gated", Notice, "Shown but not gated",
        "A plugin is not in the registry or targets a later release; or a service is retired.",
        "Register it if it should have a say in the release.";
    OtherVersion = "other-version", Notice, "Reports from another version",
        "A plugin's report was made with another version than `targets.toml` or `--release` names. With `--release`, the answer is then a forecast.",
        "Prove the plugin again with the release candidate.";
    UnrecognisedFile = "unrecognised-file", Notice, "Unrecognised files",
        "A file in the data that might have been evidence is in no format that is read, and counts for nothing.",
        "Convert it, or list it under `exclude`.";
    PinnedDate = "pinned-date", Notice, "The date is pinned",
        "`as-of` is set in the configuration, so nothing can go stale.",
        "Remove `as-of`, so that evidence is judged against today.";
}

impl Code {
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.key() == key)
    }

    /// Whether configuration is barred from changing its level.
    pub fn is_fixed(self) -> bool {
        matches!(self, Self::NoEvidence | Self::UnreadableEvidence)
    }

    pub fn can_be_waived(self) -> bool {
        !self.is_fixed() && !matches!(self, Self::Failed | Self::Unproven | Self::StaleWaiver)
    }

    /// Whether a notice of this code means only that something is unknown.
    pub fn is_doubt(self) -> bool {
        matches!(self, Self::UnboundEvidence | Self::ShrunkSuite | Self::UnlistedTests)
    }

    /// Whether many of these in one subject make one finding with a count.
    pub fn is_counted(self) -> bool {
        matches!(
            self,
            Self::LooseDeclaration
                | Self::Flaky
                | Self::Skipped
                | Self::UntriedRedProof
                | Self::SurvivingMutant
                | Self::SuspectRequirement
                | Self::VanishedCheck
                | Self::UnrecognisedFile
        )
    }
}
