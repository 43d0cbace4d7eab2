//! The verdict of one trial. The gate and `proofbook prove` both take the verdict from here.

use super::runs::SIGNAL_EXIT;
use crate::evidence::facts::trials::{Baseline, Broken, Method, Observed, Secrets};
use crate::verdict::RedProof;

/// The exit status of `timeout`, when it has ended its command.
pub const TIMED_OUT: i32 = 124;

/// The verdict of one trial, and why in a sentence. The check failing is the good result.
pub fn verdict(
    broken: &Broken,
    baseline: Option<Baseline>,
    passes_good_work: Option<bool>,
) -> (RedProof, String) {
    let setting = match (broken.method, &broken.broke) {
        (Method::Sever, Some(what)) => format!("With {what} severed"),
        (Method::Sever, None) => "With a dependency severed".into(),
        (Method::KnownBad, Some(what)) => format!("On a known-bad state ({what})"),
        (Method::KnownBad, None) => "On a known-bad state".into(),
    };
    let note = broken.note.as_ref().map(|note| format!(": {}", note.trim_end_matches('.')));
    let (note, happened) = (note.unwrap_or_default(), broken.observed.in_words());
    let (verdict, clause) = match (broken.observed, doubt(broken, baseline, passes_good_work)) {
        (Observed::NotTried, _) => return (RedProof::Untried, "Nothing was broken for it.".into()),
        (Observed::CheckPassed, _) => (RedProof::Blind, "the check still passed".into()),
        (Observed::Inconclusive, _) => (
            RedProof::Inconclusive,
            format!("the trial did not show whether the check can fail{note}"),
        ),
        (Observed::Error, _) => {
            (RedProof::Inconclusive, format!("the trial itself went wrong{note}"))
        }
        (_, Some((doubt, _))) => (RedProof::Inconclusive, format!("{happened}, but {doubt}")),
        (Observed::DidNotBoot, None) => {
            (RedProof::Proved, format!("{happened}, and its secrets were real{note}"))
        }
        (Observed::CheckFailed, None) => {
            (RedProof::Proved, format!("{happened}, as it should{note}"))
        }
    };
    (verdict, format!("{setting}, {clause}."))
}

/// Whether a shell's exit status says that it could not find or run the command.
pub fn could_not_start(status: i32) -> bool {
    const NOT_EXECUTABLE: i32 = 126;
    const NOT_FOUND: i32 = 127;
    const NOT_FOUND_BY_CMD: i32 = 9009;
    matches!(status, NOT_EXECUTABLE | NOT_FOUND | NOT_FOUND_BY_CMD)
}

/// Whether an exit status says that the command was ended from outside.
pub fn was_killed(status: i32) -> bool {
    status == TIMED_OUT || i64::from(status) >= SIGNAL_EXIT
}

/// A reason to doubt that the breakage is what made the check fail, such as "only by running out of time"; and what
/// to do about that.
fn doubt(
    broken: &Broken,
    baseline: Option<Baseline>,
    passes_good_work: Option<bool>,
) -> Option<(&'static str, &'static str)> {
    let did_not_boot = broken.observed == Observed::DidNotBoot;
    let is_known_bad = broken.method == Method::KnownBad;
    let has_bad_baseline = baseline.is_some_and(|baseline| baseline != Baseline::Passed);
    let may_never_pass = has_bad_baseline && !(is_known_bad && passes_good_work == Some(true));
    let may_lack_secrets = did_not_boot && broken.secrets == Secrets::Unstated;
    let doubts = [
        (
            did_not_boot && is_known_bad,
            "that shows nothing unless a dependency was severed",
            "Choose a known-bad state in which the service still boots",
        ),
        (
            broken.secrets == Secrets::Dummy,
            "its secrets were dummies, which may be the cause",
            "Give the service real secrets",
        ),
        (
            may_lack_secrets,
            "nothing says that its secrets were real",
            "Give the service real secrets, have the result say so",
        ),
        (
            broken.timed_out,
            "only by running out of time",
            "Make the check fail by itself before its time runs out",
        ),
        (
            broken.exit.is_some_and(could_not_start),
            "only because it could not be started",
            "Correct the check's command, or install what the command needs",
        ),
        (
            broken.exit.is_some_and(was_killed),
            "only by being killed",
            "Find out what killed the check, prevent that",
        ),
        (
            broken.missed_files,
            "perhaps only because its expected files were missing",
            "Have the known-bad state make the expected files, in a bad form",
        ),
        (
            passes_good_work == Some(false),
            "it fails on good work too",
            "Make the check pass on good work",
        ),
        (
            may_never_pass,
            "it does not pass with nothing broken either",
            "Make the check pass with nothing broken",
        ),
    ];
    doubts.into_iter().find(|(applies, ..)| *applies).map(|(_, doubt, step)| (doubt, step))
}

/// What a person should do about a trial that is inconclusive.
pub fn advice_for_inconclusive(
    broken: &Broken,
    baseline: Option<Baseline>,
    passes_good_work: Option<bool>,
) -> String {
    let has_failed = matches!(broken.observed, Observed::CheckFailed | Observed::DidNotBoot);
    let doubt = doubt(broken, baseline, passes_good_work).filter(|_| has_failed);
    let step = doubt.map_or("Remove what kept the trial from giving an answer", |(_, step)| step);
    format!("{step}, and run the trial again.")
}

/// What a person should do about a blind check whose result is from another tool, and so has no plan.
pub fn advice_without_plan(broken: &Broken) -> String {
    let what = broken.broke.as_deref().unwrap_or("the dependency");
    let step = match broken.method {
        Method::Sever => format!("Make the check ask for something that only {what} can supply"),
        Method::KnownBad => "Make the check look at what was broken".into(),
    };
    format!("{step}, and run the trial again.")
}

/// What a person should do about a check of a plan that passed although something was broken.
pub fn advice_for_blind(check: &str, broken: &Broken, is_still_tried: bool) -> String {
    let entry = broken.broke.as_ref().map_or(check.into(), |broke| format!("{check}/{broke}"));
    let what = broken.broke.as_deref().unwrap_or("the dependency");
    match broken.method {
        _ if !is_still_tried => format!(
            "Its plan no longer has this trial, and that clears nothing. Restore it and try again; or, if it no longer applies, add \"{entry}\" to `dropped`, in the service's plan or lifecycle entry."
        ),
        Method::Sever => format!(
            "Make it ask for something that only {what} can supply, and prove it again. If it is not meant to use {what}, take that out of its `needs`, and add \"{entry}\" to `dropped`."
        ),
        Method::KnownBad => "Make it look at what was broken, and prove it again.".into(),
    }
}
