//! The gate's answer and findings, for a person at a terminal.

use foldhash::HashMap;

use crate::assess::{Assessment, Finding, Gate, Group, Trouble, declarable};
use crate::commands::shared::project_flags;
use crate::config::Options;
use crate::output::terminal::{BOLD, DIM, LISTED, entry, headline, inert, left_out, scope, style};
use crate::runners::command::quoted;
use crate::verdict::{Code, Label, Tone};

/// If at most this many requirements have the same finding, each gets a line that shows its wording.
const SPELT_OUT: usize = 10;
/// If more than `SPELT_OUT` requirements have the same finding, only their ids are listed, up to this many.
const NAMED: usize = 100;

pub fn gate(gate: &Gate, assessment: &Assessment, only: &[String], options: &Options) -> String {
    let (day, scope) = (assessment.project.config.policy.as_of, scope(only, inert));
    let mut text = format!("{}{DIM}As of {day}{scope}.{DIM:#}\n", headline(gate));
    text.extend(gate.groups().map(|findings| group(&findings, assessment, options)));
    text.extend(gate.groups().next().map(|first| {
        let command = format!("proofbook explain {}", first.code.key());
        format!("\n{DIM}For what a code means and what to do, run `{command}`.{DIM:#}\n")
    }));
    text
}

fn group(group: &Group, assessment: &Assessment, options: &Options) -> String {
    let Label { glyph, word, tone, .. } = group.label();
    let (title, code, count) = (group.code.title(), group.code.key(), group.count());
    let (style, is_excused) = (style(tone), tone == Tone::Declared);
    let mut text =
        format!("\n{style}{glyph} {title} ({count}){style:#} {DIM}{code}, {word}{DIM:#}\n");
    let (troubles, mut shown) = (group.troubles(), 0);
    let causes = by_message(&troubles);
    // Remedies are also shown for several reworded requirements, since a list of their ids does not say what to do.
    let has_remedies = tone == Tone::Bad || group.code == Code::SuspectRequirement && count > 1;
    let shared_remedy = group.shared_remedy();
    for same in causes.iter().take(if is_excused { usize::MAX } else { LISTED }) {
        let first = same[0].finding;
        text += &match same[..] {
            [_] => one(first),
            _ => many(same, if is_excused { usize::MAX } else { NAMED }),
        };
        text.extend(same[0].others().map(|others| format!("    {}\n", inert(&others))));
        text.extend(first.difference.iter().map(|line| format!("      {}\n", inert(line))));
        text.extend(first.waiver.map(|waiver| format!("    {}\n", inert(&waiver.terms()))));
        if has_remedies && shared_remedy.is_none() {
            text += &format!("    {DIM}→ {}{DIM:#}\n", first.remedy);
        }
        for step in first.commands.iter().filter(|_| first.blocks()) {
            let command = inert(&step.line(&project_flags(options, false)));
            text += &format!("    {}: {BOLD}{command}{BOLD:#}\n", step.when_or_run());
        }
        let commands = declaring(first, assessment, options);
        text.extend(commands.iter().map(|command| format!("    {DIM}{command}{DIM:#}\n")));
        shown += same.len() + same[0].alike.len();
    }
    text += &left_out(group.findings.len(), shown);
    let remedy = shared_remedy.filter(|_| has_remedies);
    text.extend(remedy.map(|remedy| format!("  {DIM}→ {remedy}{DIM:#}\n")));
    text
}

/// Groups the findings about requirements that have the same message and waiver. Any other finding is a group alone.
fn by_message<'t, 'g, 'a>(troubles: &'t [Trouble<'g, 'a>]) -> Vec<Vec<&'t Trouble<'g, 'a>>> {
    let (mut causes, mut places) = (Vec::<Vec<_>>::new(), HashMap::default());
    for trouble @ Trouble { finding, .. } in troubles {
        let at = match (&finding.subject, &finding.requirement) {
            (None, Some(_)) => {
                let terms = finding.waiver.map(|waiver| waiver.terms());
                *places.entry((&finding.message, terms)).or_insert(causes.len())
            }
            _ => causes.len(),
        };
        match causes.get_mut(at) {
            Some(same) => same.push(trouble),
            None => causes.push(vec![trouble]),
        }
    }
    causes
}

fn one(finding: &Finding) -> String {
    match finding.short_wording() {
        Some(_) => format!("  {}\n    {}\n", with_text(finding), inert(&finding.message)),
        None => entry(&finding.topic(), &finding.message),
    }
}

fn many(same: &[&Trouble], limit: usize) -> String {
    let same: Vec<_> = same.iter().map(|trouble| trouble.finding).collect();
    let names = if same.len() <= SPELT_OUT {
        same.iter().map(|finding| format!("  {}\n", with_text(finding))).collect()
    } else {
        let ids: Vec<_> = same.iter().take(limit).map(|finding| finding.topic()).collect();
        format!("  {BOLD}{}{BOLD:#}\n{}", inert(&ids.join(", ")), left_out(same.len(), limit))
    };
    format!("{names}    Each of these {}: {}\n", same.len(), inert(&same[0].message))
}

fn with_text(finding: &Finding) -> String {
    let text =
        finding.short_wording().map(|text| format!(" “{}”", inert(&text))).unwrap_or_default();
    format!("{BOLD}{}{BOLD:#}{text}", inert(&finding.topic()))
}

/// The commands that would declare this failure or quarantine its test, quoted for a POSIX shell.
fn declaring(finding: &Finding, assessment: &Assessment, options: &Options) -> Vec<String> {
    let Some(at) = finding.check.filter(|_| finding.code == Code::Failed && finding.blocks())
    else {
        return Vec::new();
    };
    let (verdicts, check) = (&assessment.subjects[at.0], &assessment.subjects[at]);
    let (config, flags) = (&assessment.project.config, project_flags(options, true));
    let (subject, id) = (quoted(verdicts.subject.id()), quoted(&check.id));
    let commands = declarable::offers(verdicts, check, config).into_iter().map(|offer| {
        let update = if offer.is_update { " --update" } else { "" };
        let flaky = offer.quarantine_until.map(|day| format!(" --flaky --expires {day}"));
        let reason = if offer.is_update { "" } else { " --reason 'Why it may ship'" };
        let terms = format!("{flags}{update}{}{reason}", flaky.unwrap_or_default());
        match check.id.starts_with('-') {
            true => format!("proofbook declare{terms} -- {subject} {id}"),
            false => format!("proofbook declare {subject} {id}{terms}"),
        }
    });
    // A command is left out if making it safe to print (`inert`) would alter it, since it would name another check.
    commands.filter(|command| inert(command) == *command && command.len() < 2000).collect()
}
