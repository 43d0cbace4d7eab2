//! Each kind of page: what it shows, and which template lays it out.

mod answer;
mod badges;
mod cells;
mod changes;
mod content;
mod contents;
mod decision_log;
mod decisions;
mod files;
mod indexes;
mod libraries;
pub mod llms;
mod long_texts;
mod matrix;
mod method;
mod readiness;
mod releases;
pub mod requirements;
mod searched;
mod sign_off;
mod subjects;
mod suites;
mod traceability;

use tera::context;

use super::context::Site;
use super::frame::Frame;
use super::view::{Listed, subjects_of};
use crate::assess::Assessment;
use crate::diagnostic::{Diagnostic, Fallible, by_severity};
use crate::route::PRINT;
use crate::spec::nav::{Nav, Node};
use crate::verdict::{Kind, Subject};

/// The most errors, and the most warnings, that the page of problems lists.
const PROBLEMS_SHOWN: usize = 300;

/// The steps that write the pages. They run in parallel. A step that has nothing to show writes nothing.
pub const ALL: &[fn(&Site) -> Fallible<()>] = &[
    content::pages,
    subjects::pages,
    traceability::pages,
    requirements::pages,
    long_texts::pages,
    cells::pages,
    searched::generated,
    sign_off::page,
    matrix::file,
    contents::pages,
    readiness::page,
    indexes::pages,
    libraries::pages,
    decision_log::pages,
    releases::pages,
    changes::page,
    files::pages,
    method::page,
    badges::files,
];

/// The sidebar of generated pages.
pub fn navigation(assessment: &Assessment) -> Nav {
    let Assessment { project, releases, .. } = assessment;
    let (routes, spec, evidence) = (&project.config.routes, &project.spec, &project.evidence);
    let mut nav = Nav::default();
    let mut section = |is_present: bool, title: &str, url: String, children: Vec<Node>| {
        if is_present {
            let parent = nav.push(None, Node::link(title, url));
            for child in children {
                nav.push(Some(parent), child);
            }
        }
    };
    section(true, "Readiness", routes.readiness(), vec![]);
    section(evidence.earlier().is_some(), "Changes", routes.changes(), vec![]);
    let versions = releases.iter().rev().map(|goals| &goals.release.version);
    let links = versions.map(|version| Node::link(version, routes.release(version)));
    section(!releases.is_empty(), "Releases", routes.releases(), links.collect());
    for kind in Kind::ALL {
        let subjects = subjects_of(assessment, kind).map(|verdicts| &verdicts.subject);
        let link = |subject: &Subject| Node::link(subject.name(), routes.subject(subject, 0));
        let mut children: Vec<_> = subjects.map(link).collect();
        let is_present = !children.is_empty();
        if kind == Kind::Library && libraries::has_upstream(project) {
            children.push(Node::link("Upstream issues", routes.upstream()));
        }
        section(is_present, kind.title(), routes.kind(kind), children);
    }
    section(!spec.requirements.all.is_empty(), "Requirements", routes.traceability(), vec![]);
    section(!spec.decisions.all.is_empty(), "Decision log", routes.decisions(), vec![]);
    section(files::has_page(evidence), "Data files", routes.data_files(), vec![]);
    section(true, "Sign-off record", routes.record(), vec![]);
    section(true, "Method", routes.method(), vec![]);
    section(true, "Build problems", routes.problems(), vec![]);
    nav
}

/// The page of problems. It is rendered last, because rendering the other pages can find problems.
pub fn problems(site: &Site, diagnostics: &[Diagnostic]) -> Fallible<()> {
    let (errors, warnings) = by_severity(diagnostics);
    let listed = |all| Listed::new(all, PROBLEMS_SHOWN, |diagnostic| diagnostic);
    let context = context! { errors => &listed(errors), warnings => &listed(warnings) };
    site.page("problems.html", Frame::new("Build problems", &site.routes.problems()), context)
}

pub fn print(site: &Site) -> Fallible<()> {
    let Some(print) = &site.print else { return Ok(()) };
    let (chapters, cover) =
        (print.take_chapters(), print.cover(site.project, site.checkout.as_ref()));
    site.page("print.html", Frame::new("Print", PRINT), context! { chapters, cover })
}
