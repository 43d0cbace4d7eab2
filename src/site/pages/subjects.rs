//! The pages of one subject, of whatever kind. A long list of checks is split into pages, most pressing first.

use rayon::prelude::*;
use serde::Serialize;
use tera::{Context, context};

use super::libraries::LibraryView;
use super::suites;
use crate::assess::{Check, Escalation, Finding, Score, Verdicts};
use crate::diagnostic::Fallible;
use crate::evidence::facts::mutation::Mutant;
use crate::evidence::facts::plugin::{Against, Target};
use crate::plan::Service;
use crate::redact::Text;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::lists::fitting;
use crate::site::view::{
    CheckLine, EnvRow, FindingView, Listed, PageLink, Pager, Place, RunView, Severed, SubjectRow,
    against,
};
use crate::verdict::Trait;
use crate::version::short;
use crate::words::{counted, first_few};

const FINDINGS_SHOWN: usize = 50;
const RUNS_SHOWN: usize = 100;
const SURVIVORS_SHOWN: usize = 300;

/// A line of the list at the top of the page.
#[derive(Serialize)]
struct Fact {
    name: &'static str,
    value: String,
    is_code: bool,
}

#[derive(Serialize)]
struct Mutation<'a> {
    tool: &'static str,
    file: &'a str,
    score: Option<String>,
    flaw: Option<&'static str>,
    is_stale: bool,
    killed: usize,
    timed_out: usize,
    left_out: usize,
    survivors: Listed<Survivor<'a>>,
}

#[derive(Serialize)]
struct Survivor<'a> {
    #[serde(flatten)]
    mutant: &'a Mutant,
    place: Option<Place>,
}

pub fn pages(site: &Site) -> Fallible<()> {
    site.assessment.subjects.par_iter().try_for_each(|verdicts| {
        let numbers = 0..site.addresses.pages_of(verdicts.at).len();
        numbers.into_par_iter().try_for_each(|number| page(site, verdicts, number))
    })
}

fn page<'a>(site: &Site<'a>, verdicts: &'a Verdicts<'a>, number: usize) -> Fallible<()> {
    let pages = site.addresses.pages_of(verdicts.at);
    let (checks, count) = (&verdicts.checks[pages[number].clone()], pages.len());
    let (subject, dossier) = (&verdicts.subject, &verdicts.dossier);
    let (brief, full): (Vec<_>, Vec<_>) = checks.iter().partition(|check| check.is_brief());
    // With several environments, every check goes in one table, which has a column for each environment.
    let is_tabled = verdicts.envs.len() > 1;
    let (brief, tabled) = if is_tabled { (Vec::new(), checks) } else { (brief, &[][..]) };
    let mut context = context! {
        id => subject.id(),
        sections => &suites::sections(site, verdicts, &full),
        name_files => &suites::name_files(verdicts),
        names => &suites::names_on_page(site, verdicts),
        names_url => &site.routes.names(subject),
        brief => &brief.into_iter().map(|check| CheckLine::on_its_page(site, check)).collect::<Vec<_>>(),
        severed => &Severed::new(checks),
        envs => &verdicts.envs,
        env_rows => &tabled.iter().map(|check| EnvRow::new(site, verdicts, check)).collect::<Vec<_>>(),
        pager => &Pager::new(number, count, |page| site.routes.subject(subject, page)),
        is_first => &(number == 0),
        good_until => &site.expiry.of_subject(verdicts),
    };
    if number == 0 {
        suites::write_names(site, verdicts)?;
        let spec_page =
            dossier.lifecycle.and_then(|service| site.project.spec.page_at(service.page.as_ref()?));
        let manifest = dossier.manifests.first().map(|(_, manifest)| manifest);
        let is_other_name = |name: &&Text| !name.eq_ignore_ascii_case(subject.name());
        context.extend(context! {
            summary => &SubjectRow::new(site, verdicts),
            name => &manifest.and_then(|manifest| manifest.name.as_ref()).filter(is_other_name),
            starts => &suites::section_starts(site, verdicts),
            facts => &facts(verdicts),
            spec_page => &spec_page.map(|page| PageLink::new(&page.title, &page.url)),
            flakiest => &suites::flakiest(site, verdicts),
            slowest => &suites::slowest(site, verdicts),
            library => &LibraryView::new(site, verdicts),
            files => &Listed::new(&dossier.files(), 50, |file| &file.name),
        });
    }
    let url = site.routes.subject(subject, number);
    let title = match number {
        0 => subject.name().into(),
        _ => format!("{}, page {}", subject.name(), number + 1),
    };
    let description = format!("The verdicts of {subject}.");
    let frame = Frame { description: &description, ..Frame::new(&title, &url) };
    let first = site.addresses.subject(verdicts.at);
    if number > 0 {
        return site.page("subject.html", frame.under(&first), context);
    }
    let pages = fitting(SURVIVORS_SHOWN, |most| {
        let mut context = context.clone();
        context.extend(lists(site, verdicts, most));
        Ok(vec![site.framed("subject.html", frame, &mut context)?])
    })?;
    pages.iter().try_for_each(|html| site.put_page(frame, html))
}

/// The lists that the first page has besides its checks. Each shows at most `most` items.
fn lists<'a>(site: &Site<'a>, verdicts: &'a Verdicts<'a>, most: usize) -> Context {
    // A finding about one check is shown on that check's card. It is listed here too only if it has a waiver.
    let mut findings = site.findings_of(verdicts).to_vec();
    findings.retain(|Finding { waiver, check, code, .. }| {
        waiver.is_some() || check.is_none() && !code.has(Trait::ShownAmongChecks)
    });
    let mutations = verdicts.mutations.iter().map(|score| mutation(site, verdicts, score, most));
    context! {
        runs => &Listed::new(&verdicts.runs, RUNS_SHOWN.min(most), |run| RunView::new(site, verdicts, run)),
        findings => &Listed::new(&findings, FINDINGS_SHOWN.min(most), |finding| FindingView::new(site, finding)),
        mutations => &mutations.collect::<Vec<_>>(),
    }
}

fn facts(verdicts: &Verdicts) -> Vec<Fact> {
    let Verdicts { dossier, checks, .. } = verdicts;
    let mut facts = Vec::new();
    let mut add = |name, value: Option<String>, is_code| {
        facts.extend(value.map(|value| Fact { name, value, is_code }))
    };
    let text = |text: &Option<Text>| text.as_ref().map(ToString::to_string);
    for (_, report) in dossier.reports.iter().take(Check::SHOWN) {
        let caveat = match &report.against {
            Against::Recordings => ", not against the running service".into(),
            Against::Live(address) if &**address != "service" => format!(" ({address})"),
            _ => String::new(),
        };
        let version = report.made_with.as_deref().map(short);
        let host = version.map(|id| format!(", with host version `{id}`")).unwrap_or_default();
        add("Run", Some(format!("{}{caveat}{host}", against(&report.against))), false);
    }
    if !dossier.reports.is_empty() {
        let rejudged = checks.iter().filter(|check| check.rejudged.is_some()).count();
        let all = counted(checks.len(), "assertion");
        let said = match rejudged {
            0 => "not re-judged: the report is taken at its word".into(),
            _ if rejudged == checks.len() => "every assertion, from its recordings".into(),
            _ => {
                format!("{rejudged} of {all}; the rest were not re-judged, for lack of recordings")
            }
        };
        add("Re-judged", Some(said), false);
    }
    for (_, manifest) in &dossier.manifests {
        add("Version", text(&manifest.version), false);
        manifest.images.iter().for_each(|image| add("Pinned image", Some(image.to_string()), true));
        add("Upstream", text(&manifest.upstream), false);
    }
    let target = dossier.target.map(|(Target::Release(id) | Target::Commit(id))| short(id).into());
    add("Targets", target, true);
    if let Some(lifecycle) = dossier.lifecycle {
        add("Stage", Some(lifecycle.stage.word().into()), false);
        add("Domain", text(&lifecycle.domain), false);
        let route = verdicts.escalation.map(|route| match (route, &lifecycle.epic) {
            (Escalation::Incident, _) => "belong in an incident".into(),
            (_, Some(epic)) => format!("belong in a snag on its epic, {epic}"),
            (_, None) => "belong in a snag on its epic".into(),
        });
        add("Findings", route, false);
        add("Exempt", text(&lifecycle.exempt), false);
    }
    for (file, plan) in &dossier.plans {
        let absent = plan.service.as_ref().map(Service::never_started).unwrap_or_default();
        let absent: Vec<_> = absent.into_iter().map(|name| &**name).collect();
        let caveat = (!absent.is_empty())
            .then(|| format!(", with no baseline: it cannot start {}", first_few(&absent)));
        add("Plan", Some(format!("`{}`{}", file.name, caveat.unwrap_or_default())), false);
    }
    let dropped: Vec<_> = dossier.dropped().into_iter().map(|name| &**name).collect();
    add("Dropped", (!dropped.is_empty()).then(|| dropped.join(", ")), false);
    let ran_at = dossier.tests.iter().filter_map(|(_, report)| report.ran_at).min();
    add("Ran", ran_at.map(|at| at.day.to_string()), false);
    let longest = checks.iter().map(|check| check.history.outcomes.marks().len()).max();
    let history = longest.filter(|_| !dossier.tests.is_empty()).map(|builds| match builds {
        ..2 => "starts here".into(),
        _ => format!("the last {builds} builds"),
    });
    add("History", history, false);
    if let Some(results) = verdicts.library.versions.last().map(|newest| newest.results) {
        add("Language", text(&results.language), false);
        let by = results.runner.as_ref().map(|runner| format!(" by {runner}")).unwrap_or_default();
        let commit = results.commit.as_deref().map(short);
        let from = commit.map(|commit| format!(" at `{commit}`")).unwrap_or_default();
        add("Graded", results.ran_at.map(|at| format!("{}{by}{from}", at.day)), false);
        add("CI run", text(&results.ci_run), false);
    }
    facts
}

fn mutation<'a>(site: &Site, verdicts: &Verdicts, score: &Score<'a>, most: usize) -> Mutation<'a> {
    let (run, recorded) = (score.run, verdicts.run_of(score.file).map(|verdict| &verdict.run));
    let survivor = |mutant: &'a Mutant| {
        let place = |path| Place::as_tested(site, path, Some(mutant.line), verdicts, recorded);
        Survivor { mutant, place: run.paths.get(&mutant.file).map(|path| place(path)) }
    };
    Mutation {
        tool: run.tool,
        file: &score.file.name,
        score: score.percent.ok().map(|percent| format!("{percent:.2}%")),
        flaw: score.percent.err(),
        is_stale: score.is_stale,
        killed: run.killed(),
        timed_out: run.timed_out(),
        left_out: run.left_out,
        survivors: Listed::new(&run.survivors, most, survivor),
    }
}
