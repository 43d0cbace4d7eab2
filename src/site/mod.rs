//! Renders an assessment as the files of the site. Templates only arrange values, and never work out a verdict.
//!
//! Rendering can raise warnings, but cannot change the gate's answer.

mod assets;
mod context;
mod files;
mod frame;
mod hosting;
mod ids;
mod lists;
mod pages;
mod picture;
mod print;
mod prose;
mod search;
mod sidebar;
mod theme;
mod view;

use std::io::{BufWriter, Write};
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::address::Addresses;
use crate::assess::{Assessment, Expiry};
use crate::diagnostic::{self, Diagnostic, Fallible, Problem};
use crate::project::Project;
use crate::publish::Sink;
use crate::report::Report;
use crate::source::git::Checkout;
use context::Site;
use files::{Files, lock};
use ids::Ids;
use print::Print;
use search::Search;

/// Linking every test of a suite to many requirements makes millions of (check, requirement) pairs. With more pairs
/// than this, each requirement lists only its `FEW_CHECKS` worst checks.
const MOST_PAIRS: usize = 100_000;
const FEW_CHECKS: usize = 50;
const BUFFER_BYTES: usize = 64 * 1024;

pub struct Rendered {
    /// The assessment's warnings and errors, and the warnings that rendering raised.
    pub diagnostics: Vec<Diagnostic>,
    pub pages: usize,
}

/// Writes the site to `sink`. `project` is the assessed project, in a handle that template filters can keep.
pub fn render<'a>(
    project: &Arc<Project>,
    assessment: &'a Assessment<'a>,
    sink: &'a dyn Sink,
) -> Fallible<Rendered> {
    let (config, ids) = (&project.config, Arc::new(Ids::new(project.clone(), assessment)));
    let (expiry, print) = (Expiry::new(assessment), Print::new(project, sink));
    let (checkout, theme) = rayon::join(
        || Checkout::of(&config.layout.root),
        || theme::load(assessment, &ids, &expiry, print.is_some()),
    );
    let pairs: usize = assessment.trace.linked.values().map(|linked| linked.items.len()).sum();
    let site = Site {
        project: assessment.project,
        routes: &assessment.project.config.routes,
        addresses: Addresses::new(assessment),
        theme: theme?,
        report_nav: pages::navigation(assessment),
        findings: assessment.gate.by_subject(),
        checks_per_requirement: if pairs > MOST_PAIRS { FEW_CHECKS } else { usize::MAX },
        has_page: pages::requirements::with_pages(assessment),
        search: Search::new(project),
        files: Files::new(sink),
        pages: Mutex::default(),
        diagrams: Mutex::default(),
        assessment,
        ids,
        expiry,
        print,
        checkout,
    };
    pages::ALL.par_iter().with_max_len(1).try_for_each(|step| step(&site))?;
    lock(&site.diagrams).iter().try_for_each(|(url, svg)| site.files.put(url, svg.as_bytes()))?;

    // Assets and redirects come after the pages, because the first file written at a path wins.
    assets::copy(&site)?;
    hosting::redirects(&site)?;
    let (searched, diagnostics) =
        rayon::join(|| site.search.finish(&site.files, &config.book), || last_files(&site));
    let pages = lock(&site.pages).len();
    searched.and(diagnostics).map(|diagnostics| Rendered { diagnostics, pages })
}

/// Writes the files that need all the pages to be written first. Returns every warning and error of the build.
fn last_files(site: &Site) -> Fallible<Vec<Diagnostic>> {
    pages::print(site)?;
    pages::llms::file(site)?;
    let mut diagnostics = [&site.assessment.diagnostics[..], &lock(&site.files.warnings)].concat();
    diagnostics.extend(broken_links_to_generated_pages(site));
    diagnostic::sort(&mut diagnostics);
    pages::problems(site, &diagnostics)?;
    hosting::host_files(site)?;
    report(site, &diagnostics).map(|()| diagnostics)
}

fn report(site: &Site, diagnostics: &[Diagnostic]) -> Fallible<()> {
    let commit = site.checkout.as_ref().map(|checkout| site.project.commit(checkout));
    let report = Report::new(site.assessment, &site.addresses, diagnostics, commit);
    site.files.stream(&site.routes.report(), &|file| {
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
        serde_json::to_writer(&mut file, &report)?;
        file.write_all(b"\n")?;
        file.flush()
    })
}

fn broken_links_to_generated_pages(site: &Site) -> Vec<Diagnostic> {
    let (mut broken, still_to_come) = (Vec::new(), [site.routes.problems(), site.routes.report()]);
    for page in &site.project.spec.pages {
        for (url, line) in page.links_to_generated() {
            let file = url.split(['#', '?']).next().unwrap_or_default();
            if !still_to_come.iter().any(|url| url == file) && !site.files.has(file) {
                let message = format!("the link to `{url}` is broken: no such page is generated");
                let problem = Problem::new(message, "Correct the path, or add the evidence.");
                broken.push(problem.at(line).warning("broken-link", &page.file));
            }
        }
    }
    broken
}
