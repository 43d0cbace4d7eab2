//! The few lines with which `proofbook run` ends.

use super::inert;
use super::text::{DIM, entry, style};
use crate::record::{Earlier, Recorded, Request};
use crate::verdict::version::short;
use crate::verdict::{OutcomeKind, Status, abridge, counted, first_few};

/// The runner has just printed its failures in full.
const FAILURES_NAMED: usize = 5;

pub fn summary(request: &Request, recorded: &Recorded, folder: &str) -> String {
    let Recorded { record, answer, earlier, masked, .. } = recorded;
    let (status, verdict) = if !answer.faults.is_empty() {
        (Status::Blocked, "is incomplete")
    } else if !answer.failures.is_empty() && answer.counts == [0; 5] {
        (Status::Blocked, "finished, with no results")
    } else if !answer.failures.is_empty() {
        (Status::Blocked, "finished, and failed")
    } else if answer.counts[OutcomeKind::FailingAsDeclared as usize] > 0 {
        (Status::Excused, "finished, with declared failures")
    } else if answer.counts[OutcomeKind::Passed as usize] == 0 {
        (Status::NoVerdict, "finished")
    } else {
        (Status::Ready, "finished")
    };
    let labels = [
        request.env.as_ref().map(|env| format!(" in {env}")),
        request.shard.map(|shard| format!(", shard {shard},")),
    ];
    let name =
        inert(&format!("{}{}", request.subject, labels.into_iter().flatten().collect::<String>()));
    let counts = OutcomeKind::ALL.iter().zip(answer.counts).filter(|(_, count)| *count > 0);
    let counts: String =
        counts.map(|(kind, count)| format!("{count} {}, ", kind.label().word)).collect();
    let (label, exit) = (status.label(), record.exit.unwrap_or_default());
    let style = style(label.tone);
    let mut text = format!(
        "\n{style}{} The run of {name} {verdict}:{style:#} {counts}exit {exit}.\n",
        label.glyph
    );

    text.extend(answer.faults.iter().map(|fault| entry("", fault)));
    text.extend(
        answer
            .failures
            .iter()
            .take(FAILURES_NAMED)
            .map(|(what, why)| entry(&abridge(what, 200), &abridge(why, 400))),
    );
    if answer.failures.len() > FAILURES_NAMED {
        text += &format!("  … and {} more.\n", answer.failures.len() - FAILURES_NAMED);
    }
    text.extend(answer.doubts.iter().map(|doubt| entry("", doubt)));

    let code = match (&record.commit, record.modified.len()) {
        (None, _) => "with no commit, since git knows of none here".into(),
        (Some(commit), 0) => format!("at {}", short(commit)),
        (Some(commit), count) => {
            format!("at {} with {}", short(commit), counted(count, "modified file"))
        }
    };
    if !masked.is_empty() {
        text += &format!(
            "{DIM}Redacted from its reports: the value of {}.{DIM:#}\n",
            first_few(masked)
        );
    }
    text + &format!("{DIM}Recorded in {}, {code}.{}{DIM:#}\n", inert(folder), fate_of(earlier))
}

fn fate_of(Earlier { replaced, kept, with_other_files, made_by_hand }: &Earlier) -> String {
    let runs = |count: &usize| (*count > 0).then(|| counted(*count, "earlier run"));
    let replaced = runs(replaced).map(|runs| format!(" It replaces {runs}."));
    let kept = runs(kept).map(|runs| format!(" The gate also counts {runs} of another command."));
    let shared =
        with_other_files.iter().map(|it| format!(" Your own files are still in {}.", inert(it)));
    let by_hand = made_by_hand.iter().map(|it| {
        format!(" The gate also counts {}, which was recorded by hand. Move that folder out of the data if it is outdated.", inert(it))
    });
    replaced.into_iter().chain(kept).chain(shared).chain(by_hand).collect()
}
