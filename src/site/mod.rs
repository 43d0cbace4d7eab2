//! An assessment in; files out, to a sink. Templates lay out, and never decide.
//!
//! Rendering can raise warnings, but nothing that bears on the gate.

mod frame;
mod hosting;
mod ids;
mod lists;
mod pages;
pub mod paging;
mod picture;
mod print;
mod prose;
mod search;
mod sidebar;
mod theme;
mod view;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use rayon::prelude::*;

use crate::assess::{Assessment, Expiry, Finding};
use crate::diagnostic::{self, Diagnostic, Fallible, Problem};
use crate::project::Project;
use crate::publish::Sink;
use crate::report::Report;
use crate::route::{OutPath, Routes};
use crate::source::git::Checkout;
use crate::spec::nav::Nav;
use crate::verdict::Subject;
use ids::Ids;
use print::Print;
use search::Search;
use theme::Theme;

pub struct Rendered {
    /// Those of the assessment, and those that rendering found.
    pub diagnostics: Vec<Diagnostic>,
    pub pages: usize,
}

/// What every page needs while it is rendered.
struct Site<'a> {
    project: &'a Project,
    assessment: &'a Assessment<'a>,
    routes: &'a Routes,
    ids: Arc<Ids>,
    theme: Theme,
    expiry: Expiry<'a>,
    checkout: Option<Checkout>,
    report_nav: Nav,
    findings: BTreeMap<&'a Subject, Vec<&'a Finding<'a>>>,
    search: Search,
    /// `None` if there is to be no print page.
    print: Option<Print>,
    sink: &'a dyn Sink,
    written: Mutex<HashSet<OutPath>>,
    /// The URL of each page, and whether the sitemap is to leave it out.
    pages: Mutex<Vec<(String, bool)>>,
    warnings: Mutex<Vec<Diagnostic>>,
    /// Drawn diagrams by URL, which are written after the pages.
    diagrams: Mutex<BTreeMap<String, String>>,
}

/// `project` is the one that was assessed; template filters need a handle that they can keep.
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
    let site = Site {
        project: assessment.project,
        routes: &assessment.project.config.routes,
        theme: theme?,
        report_nav: pages::navigation(assessment),
        findings: assessment.gate.by_subject(),
        search: Search::new(project),
        written: Mutex::default(),
        pages: Mutex::default(),
        warnings: Mutex::default(),
        diagrams: Mutex::default(),
        assessment,
        ids,
        expiry,
        print,
        checkout,
        sink,
    };
    pages::ALL.par_iter().with_max_len(1).try_for_each(|step| step(&site))?;
    lock(&site.diagrams)
        .iter()
        .try_for_each(|(url, svg)| site.put(url, svg.as_bytes()).map(drop))?;
    // These come after the pages, because the first file at a path keeps it.
    theme::copy_files(&site)?;
    hosting::redirects(&site)?;
    let (printed, summarised) = rayon::join(|| print::page(&site), || pages::llms::file(&site));
    printed.and(summarised)?;

    let mut diagnostics = [&assessment.diagnostics[..], &lock(&site.warnings)].concat();
    diagnostics.extend(site.broken_links_to_generated_pages());
    diagnostic::sort(&mut diagnostics);
    let (searched, reported) =
        rayon::join(|| site.search.finish(&site), || site.report(&diagnostics));
    searched.and(reported)?;
    let pages = lock(&site.pages).len();
    Ok(Rendered { diagnostics, pages })
}

impl Site<'_> {
    fn report(&self, diagnostics: &[Diagnostic]) -> Fallible<()> {
        pages::problems(self, diagnostics)?;
        hosting::host_files(self)?;
        // Room that is never used costs nothing, and a buffer that grows leaves its old copies behind.
        const ROOMY_ENTRY_BYTES: usize = 512;
        let checks: usize = self.assessment.subjects.iter().map(|it| it.checks.len()).sum();
        let entries = checks + self.project.spec.requirements.all.len();
        let mut json = Vec::with_capacity(entries * ROOMY_ENTRY_BYTES);
        serde_json::to_writer(&mut json, &Report::new(self.assessment, diagnostics)).map_err(
            |error| Problem::new(error.to_string(), "Please report this.").error("internal", ""),
        )?;
        json.push(b'\n');
        self.put(&self.routes.report(), &json).map(drop)
    }

    /// Writes a file unless its URL is taken, and says whether it did.
    fn put(&self, url: &str, bytes: &[u8]) -> Fallible<bool> {
        let path = OutPath::from_url(url).ok_or_else(|| {
            Problem::new("this path cannot be part of the site", "Rename the file.")
                .error("unsafe-output", url)
        })?;
        let is_new = lock(&self.written).insert(path.clone());
        if is_new {
            self.sink.put(&path, bytes)?;
        }
        Ok(is_new)
    }

    fn warn(&self, diagnostic: Diagnostic) {
        lock(&self.warnings).push(diagnostic);
    }

    fn broken_links_to_generated_pages(&self) -> Vec<Diagnostic> {
        let (written, still_to_come) =
            (lock(&self.written), [self.routes.problems(), self.routes.report()]);
        let mut broken = Vec::new();
        for page in &self.project.spec.pages {
            for (url, line) in page.links_to_generated() {
                let file = url.split(['#', '?']).next().unwrap_or_default();
                if !still_to_come.iter().any(|url| url == file)
                    && !OutPath::from_url(file).is_some_and(|path| written.contains(&path))
                {
                    let problem = Problem::new(
                        format!("the link to `{url}` is broken: no such page is generated"),
                        "Correct the path, or add the evidence.",
                    );
                    broken.push(problem.at(line).warning("broken-link", &page.file));
                }
            }
        }
        broken
    }
}

/// The data behind these locks stays sound even if a thread died holding one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
