//! `show` for a terminal. The lists are cut, so that the answer fits on a screen.

use super::answer::{Answer, CheckLine, Code, GoalOf, Related, Verdict};
use crate::diagnostic::place;
use crate::output::terminal::{BOLD, DIM, inert, left_out, style};
use crate::runners::command::quoted;
use crate::verdict::Standing;
use crate::words::abridge;

/// How many checks are listed, and how many of anything else.
const CHECKS: usize = 6;
const OTHERS: usize = 3;
const SHORT_TEXT: usize = 100;
const LONG_TEXT: usize = 600;

pub fn of(answer: &Answer) -> String {
    let Answer { id, standing, why, checks, .. } = answer;
    let force = answer.force.map(|force| format!(", {force}")).unwrap_or_default();
    let owner =
        checks.first().filter(|_| answer.kind == "check").map(|check| check.subject.to_owned());
    let about: Vec<_> =
        owner.into_iter().chain(answer.file.map(|file| place(file, answer.line))).collect();
    let mut text = format!(
        "{BOLD}{}{BOLD:#}  {}{force}  {DIM}{}{DIM:#}\n",
        inert(id),
        verdict(*standing),
        inert(&about.join(", "))
    );
    let lines = answer.text.lines().filter(|line| !line.trim().is_empty());
    text.extend(lines.map(|line| {
        format!("{}{}\n", &line[..line.len() - line.trim_start_matches(' ').len()], inert(line))
    }));
    text += &format!("\n{}\n", inert(&abridge(why, LONG_TEXT)));
    if answer.kind == "requirement" && standing.0 == Standing::NoEvidence.label() {
        text += &format!("To find a test for it: proofbook suggest {}\n", inert(&quoted(id)));
    }
    if answer.kind != "check" {
        text += &list("Checks", checks, CHECKS, check);
    }
    text += &list("Implemented in", &answer.implemented_in, OTHERS, |Code { location, item }| {
        inert(&format!("{location} {}", item.unwrap_or_default()))
    });
    let (requirements, decisions) = match answer.kind {
        "requirement" => ("Covered by", "Decisions"),
        "decision" => ("Decides", "Superseded by"),
        _ => ("Evidence for", "Decisions"),
    };
    text += &list(requirements, &answer.requirements, CHECKS, related);
    text += &list(decisions, &answer.decisions, OTHERS, related);
    let newest_first: Vec<_> = answer.releases.iter().rev().collect();
    text += &list("A goal of", &newest_first, OTHERS, |GoalOf { version, state }| {
        format!("{}  {}", inert(version), verdict(*state))
    });
    text + &answer
        .command
        .as_ref()
        .map(|line| format!("\nTo run it again: {}\n", inert(line)))
        .unwrap_or_default()
}

fn list<T>(title: &str, all: &[T], limit: usize, line: impl Fn(&T) -> String) -> String {
    if all.is_empty() {
        return String::new();
    }
    let lines: String = all.iter().take(limit).map(|each| format!("  {}\n", line(each))).collect();
    format!("\n{BOLD}{title}{BOLD:#}\n{lines}{}", left_out(all.len(), limit))
}

fn verdict(Verdict(label): Verdict) -> String {
    let style = style(label.tone);
    format!("{style}{} {}{style:#}", label.glyph, label.word)
}

fn check(CheckLine { subject, id, state, location, message, .. }: &CheckLine) -> String {
    let location = location
        .as_ref()
        .map(|place| format!("  {DIM}{}{DIM:#}", inert(place)))
        .unwrap_or_default();
    let message = match inert(&abridge(message, SHORT_TEXT * 2)) {
        message if message.is_empty() => message,
        message => format!("\n    {message}"),
    };
    format!("{}  {}{location}{message}", verdict(*state), inert(&format!("{subject} · {id}")))
}

fn related(Related { id, text, standing, force }: &Related) -> String {
    let lead = force.map_or_else(|| verdict(*standing), str::to_owned);
    format!("{lead}  {}", inert(&format!("{id} {}", abridge(text, SHORT_TEXT))))
}
