//! Every finding that the gate can raise. This table is the only place that describes a finding.
//!
//! An entry has the code's key, title, default level and [`Trait`]s; when the gate raises the code;
//! and the usual remedy. In braces come the faults that have the code, each with its fields and its
//! message. A fault may add `is Notice` for a level of its own, or `=> "…"` for a remedy of its own.
//! A comment above an entry is more advice, which only `docs/findings.md` and `proofbook explain` give.

use jiff::civil::Date;

use super::code::{Level, Trait, codes};
use crate::words::{counted, first_few};

const OUTSIDE_ANY_CHECK: &str = "A failure outside any check cannot be declared, so fix it.";

codes! {
    /// An unreadable plan or source file raises this finding too, because any unreadable file could hide a failure.
    UnreadableEvidence = "unreadable-evidence", "Unreadable evidence", Block, [FixedLevel, NeverWaived, LostEvidence];
    when: "A data file is empty, cut short, malformed, past a limit or in a format version that is not known.",
    remedy: "Mend the file or produce it again, or list it under `exclude` if it is not evidence.",
    { UnreadableFile { place: &'f str, cause: &'f str, hint: &'f str } => "{place} cannot be read: {cause}. {hint}"; }

    /// The command is `proofbook run unit --save -- COMMAND`. Skipped and untried checks, passing smoke checks
    /// and UNSUPPORTED grades are not verdicts.
    NoEvidence = "no-evidence", "No evidence", Block, [FixedLevel, NeverWaived];
    when: "No gated subject has a verdict.",
    remedy: "Record a run of the tests with `proofbook run`.",
    {
        NoResult {} => "No report that counts for the release has a result.";
        NoResultFor { glob: &'f str } => "Nothing that matches `{glob}` has a result that counts for the release.";
    }

    /// See [several repositories](repositories.md).
    MissingRepository = "missing-repository", "Missing repositories", Block, [NeverWaived, LostEvidence];
    when: "Another repository that the project names was not pulled, could not be fetched or read, or gives no results.",
    remedy: "Remove the cause, and pull again.",
    {
        NotPulled { name: &'f str } => "The repository {name} has not been pulled as book.toml names it now."
            => "Fetch it, with the runs that it has pushed.";
        NotFetched { name: &'f str, why: &'f str } => "The repository {name} could not be fetched: {why}.";
        ChosenCommit { name: &'f str } => "The repository {name} is at a commit that `pull --at` chose, which counts only with `--as-of`.";
        PulledLongAgo { name: &'f str, day: Date } => "The repository {name} was last pulled on {day}, which is too long ago.";
        EditedCheckout { name: &'f str } => "The checkout of the repository {name} has changed since it was pulled."
            => "Make such changes in a clone of your own, because the next pull replaces this checkout.";
        LaterCommit { name: &'f str, day: Date } => "The repository {name} is at a commit of {day}, which is after the day that is judged."
            => "Pull with `--at NAME=COMMIT`. The sign-off record of that day names the commit.";
        UnusableRepository { name: &'f str, why: &'f str } => "The repository {name} cannot be used: {why}.";
        SilentRepository { name: &'f str, commit: &'f str } => "The repository {name} has no results at {commit}."
            => "Run `proofbook run` and `proofbook push` there. If its book.toml is in a folder, name that folder as its `root`.";
    }

    /// For example, two requirements may have the same id.
    SpecError = "spec-error", "Errors in the specification", Block, [InHandWrittenFile];
    when: "The specification has an error, so its requirements cannot be trusted.",
    remedy: "Run `proofbook check` and mend each error.",
    { SpecError { error: &'f str } => "{error}"; }

    /// The finding prints the command that [completes the run](runs.md#incomplete-runs). In a suite that is not saved, a mistyped
    /// command counts as a part of the suite. Remove that run with `proofbook clean --run ID`, or save the right command.
    IncompleteRun = "incomplete-run", "Incomplete runs", Block, [LostEvidence, UnsoundRun];
    when: "A run did not finish, failed in a way that no report shows, ran only some tests, or lacks a report or a shard.",
    remedy: "Remove the cause, and run the suite again.",
    {
        UnfinishedRun { run: Option<&'f str>, causes: &'f [String], bad_checks: &'f [&'f str] } => "{run}{causes}{bad}",
            run = named(run), causes = causes.join(" "), bad = listed(" Failed or unproven in it: ", bad_checks, ".");
        BadShards { why: &'f str } => "{why}";
    }

    /// A lockfile that an install step rewrites is an example of a file that is [not code](runs.md#which-code). In a suite that is
    /// not saved, each command that ever ran must run again in each of its environments, until you save the suite or run `proofbook clean`.
    OtherCode = "other-code", "Runs of other code", Block, [UnsoundRun];
    when: "A run tested other code than this checkout holds.",
    remedy: "Run the tests on this code. If what differs is not code, have git ignore it or list it under `not-code` first.",
    {
        RanOtherCode { run: Option<&'f str>, how: &'f str, narrowed_by: Option<&'f str> } => "{run}{how}{narrowed}",
            run = named(run), narrowed = narrowing(narrowed_by);
    }

    /// See [which code a run tested](runs.md#which-code). If git refuses the checkout, the finding gives git's reason. If a
    /// red-proof's plan is in another repository, clone that repository, and list the plan under `plans` in `book.toml`.
    UnboundEvidence = "unbound-evidence", "Evidence of unknown code", Block, [Doubt];
    when: "Nothing shows that a suite's results are of this code. For a plugin with no manifest, a red-proof with no plan, or a folder in no repository, it is a notice.",
    remedy: "Record the tests with `proofbook run` in a git checkout, and take any report that has no record out of the data. List a checkout of another repository under `sources`, or a suite that is tested elsewhere under `any-commit`.",
    {
        UnknownCode { why: &'f str } => "Its outcomes may be of other code: {why}.";
        NoCodeToCompare { why: &'f str } is Notice => "Its outcomes may be of other code: {why}.";
        PlanNotAtHand { plan: &'f str } is Notice
            => "Its checks may have changed since they were tried: their plan, {plan}, is not at hand.";
    }

    /// A plugin raises this finding too, if the program that loads the plugin would refuse its manifest. If a [declared](declaring.md) test now passes, delete the
    /// declaration. If the test [fails in another way](declaring.md#when-the-failure-changes), the finding quotes the lines that
    /// differ. For a test that fails only sometimes, see [quarantine](flaky.md). A failure in an earlier run of this code
    /// [stands](runs.md#which-runs-count) until the suite passes that test.
    Failed = "failed", "Failed checks", Block, [NeverWaived, BadOutcome];
    when: "A check failed, or a report records a failure outside any test.",
    remedy: "Fix the failure. If it is known and acceptable, declare it with `proofbook declare`.",
    {
        CheckFailed { how: &'f str } => "{how}";
        PluginFailed { how: &'f str } => "{how}"
            => "Fix the plugin. If its failure is known and acceptable, declare it in the plugin's manifest.";
        NoLongerFails { how: &'f str } => "{how}"
            => "If the check is mended, remove its declaration or its mark.";
        TestFailsOtherwise { how: &'f str } => "{how}"
            => "Fix the new failure, or update the test's declaration. If what differs changes in every run, add `--constraint` with the text that stays.";
        CheckFailsOtherwise { how: &'f str } => "{how}"
            => "Fix the new failure, or change the check's declaration.";
        InvalidDeclaration { how: &'f str } => "{how}"
            => "Correct the declaration, or fix the failure and remove the declaration.";
        FailureOutsideTests { file: &'f str, failure: &'f str }
            => "{file} records a failure outside any test: {failure}" => OUTSIDE_ANY_CHECK;
        ManifestRefused { refusal: &'f str } => "The host refuses the manifest at {refusal}" => OUTSIDE_ANY_CHECK;
    }

    /// That second run is [the control](runs.md#the-control). If the control itself failed, read its output.
    UnconfirmedExit = "unconfirmed-exit", "Unconfirmed exits", Block, [];
    when: "Only declared failures explain a run's exit status, and nothing shows that the suite exits with 0 without those tests.",
    remedy: "Have the suite run once more without its declared tests. `proofbook run` does that for a known runner, and for a suite with a `control`.",
    {
        UnconfirmedExit { run: Option<&'f str>, advice: &'f str }
            => "{run}Only declared failures explain its exit status, so something else may have failed too. {advice}", run = named(run);
    }

    /// A blind check would miss a real fault too. See [how to mend a blind check](services.md#a-check-is-blind).
    Blind = "blind", "Blind checks", Block, [];
    when: "A check passed although something was broken on purpose.",
    remedy: "Make the check use what was broken, then try it again.",
    { StillPassed { why: &'f str, advice: &'f str } => "{why} {advice}"; }

    /// For example, the check may only ask a health page for its status. [The shape gate](plans.md#the-shape-gate) lists the forms.
    BlindShape = "blind-shape", "Checks that look blind", Block, [];
    when: "A check in a plan has a form that is known to survive a dead backend, and no current red-proof has shown it to fail.",
    remedy: "Ask for something that only the dependency can supply, and name it in `contains`. If the check is sound, a trial in which it fails lifts the suspicion: run `proofbook prove`. If it claims nothing, set `smoke = true`.",
    {
        LooksBlind { place: &'f str, signs: &'f [String] } => "{place}: {signs}.", signs = signs.join("; ");
        LooksBlindAndNeverRan { place: &'f str, signs: &'f [String] }
            => "{place}: {signs}. Its service did not boot in the trial, so the check never ran, and that lifts nothing. Change its form, or give it a `known-bad` that it must notice.",
            signs = signs.join("; ");
        OnlySmokeChecks { place: &'f str } => "{place}: the plan has only smoke checks.";
    }

    ChangedCheck = "changed-check", "Checks that changed since their trial", Block, [];
    when: "A check, a file of it or the way in which its service starts is not what it was when the check was tried.",
    remedy: "Try it again: run `proofbook prove` on its plan, with `--changed` to leave the other checks alone.",
    {
        AskedOtherwise { place: &'f str, then: &'f str } => "{place} has changed since it was tried. When it was tried, it asked: {then}";
        ChangedOtherwise { place: &'f str, files: &'f [String] }
            => "{place} has changed since it was tried. It asks the same, so one of its other keys differs, or how its plan starts things{files}.",
            files = listed(", or its files, which are now ", files, "");
    }

    /// A check that also failed in a test report raises `failed` instead.
    BaselineFailed = "baseline-failed", "Failed baselines", Block, [BadOutcome];
    when: "A check of a plan failed when nothing was broken.",
    remedy: "Fix the check or the work. If baselines are meant to fail before the work is done, make this code a notice under `[proofbook.gate]`.",
    { BaselineFailed { how: &'f str } => "{how}"; }

    ReportMismatch = "report-mismatch", "Reports that contradict their data", Block, [];
    when: "A report's verdict contradicts the data beside it, such as a plugin's recorded answers.",
    remedy: "Run the tool that wrote the report again, and commit the new report.",
    { Mismatch { how: &'f str } => "{how}"; }

    /// A cell is [the grade](evidence.md#grades) of one library on one scenario and provider. HARNESS means that the grading
    /// tool, wiretruth, failed, so nothing is known of the library.
    BadGrade = "bad-grade", "Untracked bad grades", Block, [];
    when: "A cell is HARNESS; or it is WRONG, CRASH or HANG and no open upstream entry tracks it.",
    remedy: "Report the fault and add it to `upstream.json`. For HARNESS, mend the grading setup and run wiretruth again.",
    {
        RigFailed { evidence: &'f str } => "HARNESS: the test rig failed, so the library was not graded. {evidence}";
        UntrackedGrade { grade: &'f str, evidence: &'f str } => "It is graded {grade}, and no open upstream entry tracks it. {evidence}";
    }

    /// A check is also unproven if a manifest or a declaration names it and no report does. Delete the declaration of a test
    /// that is gone.
    Unproven = "unproven", "Unproven checks", Block, [NeverWaived, BadOutcome];
    when: "A check did not run, or its report does not tell whether it held.",
    remedy: "Remove what keeps it from running, and run it again.",
    {
        NoOutcome { why: &'f str } => "{why}";
        UndecidedTests { file: &'f str, count: usize }
            => "{file} counts {tests} as neither passed nor failed, and does not say which.", tests = counted(count, "test");
    }

    /// The causes are:
    ///
    /// - A saved suite has never been run as it is saved now.
    /// - `plugins.toml` names a manifest that is not here.
    /// - A subject that is listed, is expected, or has a folder or a manifest gave no verdict.
    /// - An expected environment has no outcome, or a suite holds only skipped tests. `run --env` names an environment.
    /// - Only `proofbook prove` has run any check of a suite, or of an expected plugin.
    /// - A report is empty. That is allowed for a recorded shard, and where another report of the same run has tests.
    /// - An entry of `data` or `plans` matches nothing.
    MissingEvidence = "missing-evidence", "Missing evidence", Block, [LostEvidence];
    when: "A subject that should have reported gave no verdict, or a report is empty.",
    remedy: "Run its checks and add the report, or stop listing the subject.",
    {
        EmptyReport { file: &'f str } => "{file} holds no results.";
        NothingMatches { key: &'f str, name: &'f str } => "`{key}` names {name}, which matches nothing.";
        SavedSuiteNotRun { narrowed_by: Option<&'f str> }
            => "Its command, as it is saved now, has not been run.{narrowed}", narrowed = narrowing(narrowed_by);
        NoRunPushed { name: &'f str, commit: &'f str } => "The repository {name} has pushed no run of it for the code at {commit}."
            => "Wait for that repository's pipeline, or run `proofbook run` and `proofbook push` there.";
        ManifestAbsent { name: &'f str } => "The plugin registry names its manifest, {name}, and that is not here.";
        ManifestWithoutReport {} => "It has a manifest and no report.";
        SuiteOnlyProved {} => "Only `proofbook prove` has run any check of it, and the code may have broken since. Run the suite; or, if its plan checks a service, give the plan `service` in place of `subject`.";
        ExpectedWithoutOutcome {} => "It is listed under `expect`, and no check of it has an outcome.";
        ExpectedOnlyProved {} => "It is listed under `expect`, and only `proofbook prove` has run any check of it. Add its report; or, if a plan is all that it has, list that under `plans` instead.";
        SilentEnvironment { env: &'f str } => "`expect` requires it in {env}, and no check has an outcome there.";
        AllTestsSkipped {} => "Every test in its reports is skipped.";
        NoCheckRan {} => "Every check of it is skipped or untried.";
        NothingGraded {} => "Every cell of it is UNSUPPORTED, so nothing was graded.";
        ListedAndSilent {} => "It is listed, and has not reported.";
        RepositoryNotHere { name: &'f str } => "It is listed, and has not reported: its repository, {name}, is not here."
            => "Pull that repository, or put the subject's files in the data.";
        FolderWithoutVerdict {} => "Its folder holds nothing that gives a verdict.";
        FilesWithoutVerdict {} => "Its files give no verdict.";
    }

    /// The default is 35 days, and the limit holds for a plan's baseline too. A recorded run takes its date from its record, so
    /// only a report with no record can have a future or unreadable date. Record the tests with `proofbook run`.
    StaleEvidence = "stale-evidence", "Stale test reports", Block, [];
    when: "A test report is older than `outcome-max-age-days`, or its date is in the future or cannot be read.",
    remedy: "Run the tests again.",
    {
        OldReport { file: &'f str, day: Date, limit: u16 } => "{file} is from {day}; the limit is {limit} days.";
        FutureReport { file: &'f str, day: Date } => "{file} is dated {day}, which is in the future, so its age is not known.";
        UnclearlyDatedReport { file: &'f str } => "The date in {file} cannot be read, so the report's age is not known. Record the tests with `proofbook run`.";
        OldBaseline { day: Date } => "It last ran with nothing broken on {day}.";
    }

    /// A sweep is stale after 35 days, by default. A run with `--changed` is [not a sweep](services.md#the-sweep-is-silent).
    SweepSilent = "sweep-silent", "The sweep has gone silent", Block, [];
    when: "The newest sweep is stale; or plans have had results for that long, and no sweep.",
    remedy: "Find out why the sweep stopped, and run it: `proofbook prove` on the whole folder of plans.",
    {
        OldSweep { day: Date, age: i32 } => "The newest sweep ran on {day}, {age} days ago.";
        NoSweep { day: Date, age: i32 } => "There has been no sweep, and the oldest result is from {day}, {age} days ago.";
    }

    /// If a request timed out, the service hangs without its dependency. Make the service answer with an error before the check's
    /// `timeout-s`.
    InconclusiveRedProof = "inconclusive-red-proof", "Inconclusive red-proofs", Block, [];
    when: "A trial went wrong, or its failure may have another cause.",
    remedy: "Remove the doubt that is named, and try the check again.",
    {
        InconclusiveTrial { why: &'f str } => "{why}";
        NoMutationScore { tool: &'f str, why: &'f str } => "{tool} gives no score. {why}";
    }

    /// The default is 35 days.
    StaleRedProof = "stale-red-proof", "Stale red-proofs", Block, [];
    when: "A red-proof is older than `red-proof-max-age-days`.",
    remedy: "Try the check again. If the check or the dependency is gone, list it under `dropped` in its plan or in the lifecycle file.",
    {
        OldTrial { broke: Option<&'f str>, day: Date, limit: u16 }
            => "It was last tried{against} on {day}; the limit is {limit} days.", against = listed(" against ", broke.as_slice(), "");
        OldMutationRun { tool: &'f str, day: Date } => "{tool} last ran on {day}.";
    }

    /// A mutation report needs no date.
    UndatedRedProof = "undated-red-proof", "Undated red-proofs", Block, [];
    when: "Nothing says when a red-proof was made.",
    remedy: "Put YYYY-MM-DD in the file's name, or `ran_at` in a `run.toml` beside it.",
    { UndatedTrial { file: &'f str } => "Nothing says when the trial in {file} ran."; }

    /// `proofbook list checks` and `proofbook list requirements` show the ids.
    DanglingLink = "dangling-link", "Dangling links", Block, [InHandWrittenFile];
    when: "A link matches no evidence; or a link or a citation names an id that is unknown or ambiguous.",
    remedy: "Correct the link or the citation, or remove it.",
    {
        LinkToNothing { checks: &'f str, subject: &'f str } => "The link to `{checks}` in `{subject}` matches no evidence.";
        BadIdInLink { what: &'f str } => "A link names {what}.";
        BadIdInComment { what: &'f str } => "A comment names {what}.";
        BadIdInTest { what: &'f str } => "The test names {what}.";
        BadIdInCovers { id: &'f str, what: &'f str } => "{id} covers {what}.";
    }

    /// See [claims](claims.md).
    ContradictedClaim = "contradicted-claim", "Contradicted claims", Block, [InHandWrittenFile];
    when: "A tracker marks a requirement done, and a check of it fails or is blind.",
    remedy: "Mend the check or the work, or stop marking the requirement done.",
    { ContradictedClaim { place: &'f str, by: &'f str } => "{place} marks it done. {by}."; }

    /// The finding says what [the goal](verdicts.md#releases) lacks.
    GoalUnmet = "goal-unmet", "Unmet goals", Block, [];
    when: "A goal of the release that `--release` or `release` names is not met.",
    remedy: "Give it what it lacks, waive the goal, or move it to a later release.",
    {
        GoalUnmet { why: &'f str } => "{why}";
        NoGoals {} => "The release lists no goals.";
    }

    StaleWaiver = "stale-waiver", "Stale waivers", Block, [NeverWaived, InHandWrittenFile];
    when: "A waiver has expired, lacks its reason or date, or excuses nothing.",
    remedy: "Remove the waiver, or review it and write it anew.",
    {
        WaiverOfUnknownCode { code: &'f str } => "The waiver of `{code}` names no known code. {guess}",
            guess = crate::diagnostic::suggest(code, Code::ALL.iter().map(|known| known.key()), "");
        WaiverOfFailure {} => "The waiver of `failed` excuses nothing: a failure cannot be waived. Declare it instead.";
        WaiverNotAllowed { code: &'f str } => "The waiver of `{code}` excuses nothing: that code cannot be waived.";
        WaiverWithoutReason { code: &'f str } => "The waiver of `{code}` gives no reason.";
        WaiverWithoutDate { code: &'f str } => "The waiver of `{code}` has no `expires` date.";
        WaiverExpired { code: &'f str, day: Date } => "The waiver of `{code}` expired after {day}.";
        WaiverUnused { code: &'f str } => "The waiver of `{code}` matches no finding.";
    }

    /// Such a check never counts as passed.
    FailingAsDeclared = "failing-as-declared", "Failing as declared", Notice, [Exception, Declaration];
    when: "A check fails in the way that its author declared.",
    remedy: "Read the reason, and decide whether it still holds.",
    { FailingAsDeclared { terms: &'f str } => "{terms}"; }

    /// See [quarantine](flaky.md).
    Quarantined = "quarantined", "Quarantined tests", Notice, [Exception, Declaration];
    when: "A flaky test may pass, or fail as declared, until a last day. It never counts as passed.",
    remedy: "Make the test steady before its last day, and then remove its declaration.",
    {
        Quarantined { has_passed: bool, terms: &'f [String] } => "It {ended} this time. {terms}",
            ended = if has_passed { "passed" } else { "failed" }, terms = terms.join(" ");
    }

    KnownBadGrade = "known-bad-grade", "Bad grades tracked upstream", Notice, [Exception, ShownAmongChecks];
    when: "A cell is WRONG, CRASH or HANG, and an upstream entry tracks it.",
    remedy: "Grade the library again when its fix is released.",
    {
        TrackedGrade { grade: &'f str, status: &'f str, address: Option<&'f str>, evidence: &'f str }
            => "It is graded {grade}; upstream status: {status}{at}. {evidence}", at = listed(" (", address.as_slice(), ")");
    }

    ShrunkSuite = "shrunk-suite", "Shrunken suites", Notice, [Doubt, NeedsEarlierReport];
    when: "A suite has lost over a fifth of its checks since the previous report.",
    remedy: "Look for a filter or a fail-fast flag, or confirm that the tests were removed on purpose.",
    { Shrunk { had: usize, then: &'f str, has: usize } => "It had {had} in {then}, and has {has} now.", had = counted(had, "check"); }

    UnlistedTests = "unlisted-tests", "Tests that a report may not show", Notice, [Doubt];
    when: "A report's total and its cases disagree.",
    remedy: "Look for pending, todo or unreached tests. With pytest's subtests, the difference is harmless.",
    { UnlistedTests { file: &'f str, how: &'f str } => "{file} {how}."; }

    /// A requirement that is linked to such a test does not count as passing. If the runner cut the failure short, use `proofbook declare --update`.
    LooseDeclaration = "loose-declaration", "Loose declarations", Notice, [Counted];
    when: "A runner's own expected failure names no constraint, a constraint has under three characters, or the runner cut the declared failure short. So other failures pass for the declared one.",
    remedy: "Remove any mark such as `xfail`, have the runner print the whole failure, and declare that with `proofbook declare`.",
    {
        FailureCutShort {} => "The runner left out part of its failure, so a change in that part is excused too.";
        NoConstraint {} => "Almost any failure of it is excused: it names no constraint (text that the failure must say), or one of under three characters.";
    }

    /// A test that is marked to fail is flaky too, if it failed as expected only in a later run.
    Flaky = "flaky", "Flaky tests", Notice, [Counted, ShownAmongChecks];
    when: "A test passed only on a retry, or in a later run of the same code.",
    remedy: "Find what differs between the attempts.",
    {
        Flaky { has_passed: bool } => "It failed, and then {ended} on the same code.",
            ended = if has_passed { "passed" } else { "failed as expected" };
    }

    /// One report that skips the test is enough, even if another report ran it.
    Skipped = "skipped", "Skipped tests", Notice, [Counted, ShownAmongChecks];
    when: "A test runner was told to leave a test out.",
    remedy: "Run them, or delete them.",
    {
        Skipped { reason: &'f str } => "It was skipped. {reason}";
        SkippedTwin { reason: &'f str } => "Several tests have this id, and not all of them ran. {reason}";
        SkippedIn { place: &'f str, reason: &'f str } => "It was skipped in {place}, and ran elsewhere. {reason}";
    }

    /// A check's keys `needs` and `known-bad` say what to break. A dependency that no check needs raises this finding too.
    UntriedRedProof = "untried-red-proof", "Untried checks", Notice, [Counted];
    when: "A check in a plan has no result yet, or nothing was broken for a check.",
    remedy: "Run `proofbook prove` on its plan. If the plan breaks nothing for it, give it a dependency or a known-bad state.",
    {
        NothingBroken {} => "Nothing was broken on purpose to see whether it can fail.";
        NoTrial { against: &'f [&'f str] } => "It has no result that counts{against}.", against = listed(" against ", against, "");
        UnneededDependency { name: &'f str } => "No check needs {name}, so none would notice it gone.";
    }

    /// The requirement is unproven until [the test's verdict is found](citations.md#finding-the-tests-verdict). If the test is in a
    /// language that is not parsed, link the test in `links.toml`.
    UnreportedTest = "unreported-test", "Citations with no verdict", Notice, [];
    when: "A comment says that a test verifies a requirement, and no report can be shown to have that test.",
    remedy: "Run the test and add its report, or put the comment directly above the test. `proofbook list checks` shows what the reports have.",
    { UnreportedTest { place: &'f str, why: &'f str } => "{place}: {why}"; }

    /// Such a requirement has the standing `unproven`.
    BlindRequirement = "blind-requirement", "Requirements whose tests cannot fail", Notice, [];
    when: "Every mutant in the code that implements a requirement survived.",
    remedy: "Make its tests assert what that code does, then run the mutation tool again.",
    { AllMutantsSurvived { count: usize } => "Its code was changed in {ways}, and no test noticed any.", ways = counted(count, "way"); }

    /// The status is the key `status` in the page's front matter.
    DraftGoal = "draft-goal", "Goals that are drafts", Notice, [];
    when: "A goal of the release is on a page whose status is `draft`.",
    remedy: "Agree on its wording and change the status, or move the goal to a later release.",
    { DraftGoal { file: &'f str } => "It is a draft in {file}, so its wording may still change."; }

    SurvivingMutant = "surviving-mutant", "Surviving mutants", Notice, [Counted, ShownAmongChecks];
    when: "The code was changed and no test noticed.",
    remedy: "Add a test for each change that matters.",
    {
        Survivors { count: usize, tool: &'f str, percent: f64 }
            => "No test noticed {changes} that {tool} made to the code. The mutation score is {percent:.2}%.",
            changes = counted(count, "change");
    }

    SuspectRequirement = "suspect-requirement", "Reworded requirements", Notice, [Counted];
    when: "A requirement's wording changed after it was accepted, or an older revision of it is cited.",
    remedy: "Check that its evidence still shows it. Then run `proofbook accept ID`, or raise the revision in the citation.",
    { Suspect { why: &'f str } => "{why}"; }

    VanishedCheck = "vanished-check", "Vanished checks", Notice, [Counted, NeedsEarlierReport];
    when: "A check in the previous report or run, or a cell in a library's previous version, is gone.",
    remedy: "Confirm that it was removed on purpose.",
    {
        GoneSince { then: &'f str } => "It was in {then}, and is gone.";
        GoneSinceLastRun {} => "It was in the previous run of the same command, and is gone.";
        CellGone { previous: &'f str, newest: &'f str } => "It was graded in {previous}, and is not in {newest}.";
    }

    /// See [the lifecycle file](evidence.md#services).
    NoLifecycle = "no-lifecycle", "Services missing from the lifecycle file", Notice, [InHandWrittenFile];
    when: "A service reports, but the lifecycle file does not list it.",
    remedy: "List it, so that its findings are routed and its silence is noticed.",
    { NoLifecycle { file: &'f str } => "{file} does not list it."; }

    /// See [services](services.md).
    NoPlan = "no-plan", "Services without a test plan", Notice, [];
    when: "The lifecycle file says that a service has no test plan.",
    remedy: "Write one.",
    { NoPlan {} => "It has no test plan yet."; }

    /// The registry is `plugins.toml`. A plugin that `expect` lists is gated too.
    NotGated = "not-gated", "Shown but not gated", Notice, [];
    when: "A plugin is not in the registry or targets a later release; or a service is retired.",
    remedy: "If its findings should be able to block the release, list it in `plugins.toml`.",
    {
        NotGated { why: &'f str } => "{why}";
        NotGatedWithBlockers { why: &'f str, count: usize }
            => "{why} Otherwise {blockers} would block.", blockers = counted(count, "finding");
    }

    OtherVersion = "other-version", "Reports from another version", Notice, [];
    when: "A plugin's report was made with another version than `targets.toml` or `--release` names. With `--release`, the answer is then a forecast.",
    remedy: "Prove the plugin again with the release candidate.",
    {
        OtherVersion { is_on_recordings: bool, used: Option<&'f str>, wanted: &'f str, is_target: bool }
            => "It was proved{on} with {used}, not with {wanted}{whose}.",
            on = if is_on_recordings { " on recordings" } else { "" },
            used = used.unwrap_or("an unstated version"),
            whose = if is_target { ", which targets.toml names" } else { "" };
    }

    /// See [the formats that are read](evidence.md).
    UnrecognisedFile = "unrecognised-file", "Unrecognised files", Notice, [Counted];
    when: "A file in the data that might have been evidence is in no format that is read, and counts for nothing.",
    remedy: "Convert it, or list it under `exclude`.",
    { UnrecognisedFile { why: &'f str } => "{why}"; }

    PinnedDate = "pinned-date", "The date is pinned", Notice, [];
    when: "`as-of` is set in the configuration, so nothing can go stale.",
    remedy: "Remove `as-of`, so that evidence is judged against today.",
    { PinnedDate { day: Date } => "Evidence is judged as of {day}, whatever the date is, because `as-of` is set."; }
}

impl Code {
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.key() == key)
    }

    pub fn is_fixed(self) -> bool {
        self.has(Trait::FixedLevel)
    }

    /// The code's entry in `docs/findings.md`, as Markdown.
    pub fn manual_entry(self) -> String {
        let level = if self.default_level() == Level::Block { "Blocks." } else { "Notice." };
        let limit = match self.has(Trait::NeverWaived) {
            true if self.is_fixed() => " This cannot be waived or lowered.",
            true => " This cannot be waived.",
            false => "",
        };
        let advice = self.advice().replace("\n ", "\n");
        let entry =
            format!("{level} {} {}{limit}\n\n{}", self.when(), self.remedy(), advice.trim());
        entry.trim().into()
    }
}

/// The name of a run, as the start of a message.
fn named(run: Option<&str>) -> String {
    run.map(|name| format!("{name}: ")).unwrap_or_default()
}

/// The first few `names` between `before` and `after`. With no names, there is no text at all.
fn listed(before: &str, names: &[impl AsRef<str>], after: &str) -> String {
    if names.is_empty() { String::new() } else { format!("{before}{}{after}", first_few(names)) }
}

fn narrowing(variable: Option<&str>) -> String {
    listed(" `", variable.as_slice(), "` narrowed its last run, so unset that variable first.")
}
