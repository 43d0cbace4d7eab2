//! The sign-off record: one HTML file that needs no other file, so that it can be archived.

use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;
use tera::context;

use super::answer::{self, Hashed};
use super::releases::{bar_of_goals, worst_first};
use crate::assess::{Check, Claim, Finding, Goal, Item, Linked, ReleaseGoals};
use crate::config::Config;
use crate::diagnostic::{Fallible, place};
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::evidence::facts::policy::{Shows, Waiver};
use crate::project::Project;
use crate::runners::command::quoted;
use crate::runners::one_test::as_operand;
use crate::site::context::Site;
use crate::site::view::{Bar, CheckLine, SubjectRow, bar_of_requirements};
use crate::source::{self, limits, walk};
use crate::spec::Provision;
use crate::verdict::{GoalState, Label, OutcomeKind, Trait};

/// How many checks are named for one requirement or decision, worst first. The rest are counted.
const CHECKS_NAMED: usize = 50;

#[derive(Serialize)]
struct GoalView<'a> {
    id: &'a str,
    state: Label,
    why: &'a str,
    /// The goal's requirement, then those that replaced it, then those from which any of these takes its standing.
    grounds: Vec<Ground<'a>>,
}

/// A requirement or a decision that a goal rests on, with its evidence.
#[derive(Serialize)]
struct Ground<'a> {
    id: &'a str,
    text: &'a str,
    standing: Label,
    evidence: Vec<CheckLine<'a>>,
    /// The counts of the checks that `evidence` leaves out.
    rest: Bar,
    mutants: Bar,
    cautions: Vec<&'a String>,
    claim: Option<&'static str>,
}

/// A release whose goals the gate was not asked to check.
#[derive(Serialize)]
struct Outlook<'a> {
    version: &'a str,
    bar: Bar,
    /// The id and the text of each unmet goal, and why the goal is unmet.
    unmet: Vec<[&'a str; 3]>,
}

#[derive(Serialize)]
struct FindingRow<'a> {
    code: &'static str,
    /// What the finding does to the release, such as "blocks" or "waived".
    effect: Label,
    topic: String,
    /// The text of the requirement that the finding is about.
    wording: Option<&'a str>,
    message: &'a str,
    place: Option<String>,
    waiver: Option<&'a Waiver>,
}

pub fn page<'a>(site: &Site<'a>) -> Fallible<()> {
    let (project, assessment) = (site.project, site.assessment);
    let release = assessment.gated_release();
    let goals = release.into_iter().flat_map(worst_first);
    let goals: Vec<_> = goals.map(|goal| goal_view(site, goal)).collect();
    let findings = |is_wanted: fn(&Finding<'a>) -> bool| {
        let rows = assessment.gate.groups().flat_map(|group| {
            let chosen = group.findings.iter().filter(move |finding| is_wanted(finding));
            chosen.map(move |finding| finding_row(finding, group.label()))
        });
        rows.collect::<Vec<_>>()
    };
    let is_otherwise_excused = |finding: &Finding<'a>| {
        finding.is_excused() && finding.waiver.is_none() && !finding.code.has(Trait::Declaration)
    };
    let is_declared = |check: &Check| {
        check.kind() == Some(OutcomeKind::FailingAsDeclared) && !check.is_quarantined()
    };
    // The pages were hashed when they were read.
    let pages = project.spec.pages.iter().filter(|page| !page.sha256.is_empty());
    let pages: HashMap<_, _> = pages.map(|page| (page.path.as_os_str(), page)).collect();
    let inputs = project.other_inputs().into_iter().map(|path| match pages.get(path.as_os_str()) {
        Some(page) => Hashed { name: (&page.file).into(), sha256: (&page.sha256).into(), note: "" },
        None => hashed(site, path),
    });
    let mut context = answer::context(site, usize::MAX);
    context.extend(context! {
        version => env!("CARGO_PKG_VERSION"),
        address => &project.config.base.absolute(&site.routes.readiness()),
        release => &release.map(|goals| &goals.release.version),
        goals_bar => &Bar::new(goals.iter().map(|goal| goal.state)),
        goals,
        standings => &bar_of_requirements(site, project.spec.requirements.active()),
        other_releases => &assessment.releases.iter().rev().filter(|_| release.is_none()).map(|goals| outlook(site, goals)).collect::<Vec<_>>(),
        blockers => &findings(Finding::blocks),
        declared => &checks(site, is_declared),
        quarantined => &checks(site, |check| check.is_quarantined()),
        waived => &findings(|finding| finding.waiver.is_some()),
        excused => &findings(is_otherwise_excused),
        doubts => &findings(Finding::is_doubt),
        notices => &findings(Finding::is_plain_notice),
        subjects => &assessment.subjects.iter().map(|verdicts| SubjectRow::new(site, verdicts)).collect::<Vec<_>>(),
        check_again => &check_again(site),
        evidence_files => &answer::evidence_files(project),
        other_files => &inputs.collect::<Vec<_>>(),
    });
    site.file("record.html", &site.routes.record(), &context)
}

/// The commands with which an auditor gets this answer again. `None` if nothing of the answer can come from `pull`.
fn check_again(site: &Site) -> Option<String> {
    let Project { config: Config { layout, policy, .. }, evidence, .. } = site.project;
    let others =
        evidence.repositories.iter().filter_map(|other| Some((other.name(), other.commit()?)));
    let at: String = others.map(|(name, commit)| format!(" --at {name}={commit}")).collect();
    let has_trials = each_fact!(evidence, Fact::Trials).next().is_some();
    let is_wanted = has_trials || !evidence.runs.is_empty() || !at.is_empty();
    let commit = &site.checkout.as_ref().filter(|_| is_wanted)?.commit;
    let root =
        Some(walk::relative(&layout.root, &layout.repository)).filter(|root| !root.is_empty());
    let enter = root.map(|root| format!("cd {}\n", quoted(&as_operand(&root)))).unwrap_or_default();
    let release = policy
        .release
        .as_ref()
        .map(|version| format!(" {}", quoted(&format!("--release={version}"))));
    let (day, release) = (policy.as_of, release.unwrap_or_default());
    Some(format!(
        "git checkout {commit}\n{enter}proofbook pull{at}\nproofbook build --as-of {day}{release}"
    ))
}

fn outlook<'a>(site: &Site<'a>, release: &'a ReleaseGoals) -> Outlook<'a> {
    let unmet = release.goals.iter().filter(|goal| goal.state == GoalState::Unmet);
    let text = |goal: &Goal| goal.of.map_or("", |of| site.project.spec.text_of(of));
    let unmet = unmet.map(|goal| [&*goal.id, text(goal), &goal.why]).collect();
    Outlook { version: &release.release.version, bar: bar_of_goals(release), unmet }
}

fn goal_view<'a>(site: &Site<'a>, goal: &'a Goal) -> GoalView<'a> {
    let successors = goal.through.iter().copied().filter(|of| Some(*of) != goal.of);
    let grounds = site.assessment.grounds(goal.of.into_iter().chain(successors));
    GoalView {
        id: &goal.id,
        state: goal.state.label(),
        why: &goal.why,
        grounds: grounds.into_iter().map(|of| ground(site, of)).collect(),
    }
}

fn ground<'a>(site: &Site<'a>, of: Provision) -> Ground<'a> {
    let (spec, trace) = (&site.project.spec, &site.assessment.trace);
    let (subjects, linked) = (&site.assessment.subjects, trace.linked_of(of));
    let items = linked.map(|linked| linked.worst_first(subjects)).unwrap_or_default();
    let (named, rest) = items.split_at(items.len().min(CHECKS_NAMED));
    let named = named.iter().map(|link| CheckLine::new(site, *link));
    let (standing, claim) = match of {
        Provision::Requirement(at) => (site.assessment.label_of(at), trace.claims.get(&at)),
        Provision::Decision(_) => (trace.standing(of).label(), None),
    };
    let mutants = linked.iter().flat_map(|linked| &linked.mutants.all);
    Ground {
        id: spec.id_of(of),
        text: spec.text_of(of),
        standing,
        evidence: named.collect(),
        rest: Bar::new(rest.iter().map(|(item, _)| item.label(subjects))),
        mutants: Bar::new(mutants.map(|(fate, ..)| fate.label())),
        cautions: linked.into_iter().flat_map(Linked::cautions).collect(),
        claim: claim.map(Claim::clause),
    }
}

/// A line for each check that `is_wanted` accepts. The lines cannot be taken from the findings, because a subject that
/// is not gated raises no finding.
fn checks<'a>(site: &Site<'a>, is_wanted: fn(&Check) -> bool) -> Vec<CheckLine<'a>> {
    let checks = site.assessment.subjects.iter().flat_map(|verdicts| &verdicts.checks);
    let line = |check: &Check| CheckLine::new(site, (Item::Check(check.at), Shows::Outcome));
    checks.filter(|check| is_wanted(check)).map(line).collect()
}

fn finding_row<'a>(finding: &'a Finding<'a>, effect: Label) -> FindingRow<'a> {
    FindingRow {
        code: finding.code.key(),
        effect,
        topic: finding.topic(),
        wording: finding.wording,
        message: &finding.message,
        place: finding.file.map(|file| place(file, finding.line)),
        waiver: finding.waiver,
    }
}

fn hashed(site: &Site, path: &Path) -> Hashed<'static> {
    let bytes = source::text::read_bytes(path, limits::EVIDENCE_BYTES).ok();
    let layout = &site.project.config.layout;
    // Resolving a path is slow. Only a path that was given on the command line can need resolving.
    let resolved = (!path.starts_with(&layout.root)).then(|| walk::resolve(path));
    let sha256 = bytes.map(|bytes| source::sha256(&bytes, source::ALL_DIGITS));
    Hashed {
        name: layout.name(resolved.as_deref().unwrap_or(path)).into(),
        note: if sha256.is_some() { "" } else { "unreadable" },
        sha256: sha256.unwrap_or_default().into(),
    }
}
