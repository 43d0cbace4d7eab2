//! The pages that compare grades across libraries and versions: the matrix, scenarios and upstream issues.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tera::context;

use super::cells;
use super::method::{grade_label, grade_legend};
use crate::assess::{Graded, Verdicts, Version, change_of_grade};
use crate::diagnostic::Fallible;
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::evidence::facts::grading::{Scenario, Upstream};
use crate::project::Project;
use crate::redact::Text;
use crate::site::context::Site;
use crate::site::frame::Frame;
use crate::site::view::{Bar, Filter, Listed, PageLink, SubjectRow, subjects_of};
use crate::verdict::{Kind, Label};

/// The most rows that a library's own table has. The matrix of all libraries has every row.
const ROWS_SHOWN: usize = 250;

/// One grade in a table.
#[derive(Serialize)]
struct Mark {
    label: Label,
    url: Option<String>,
    /// The evidence that decided the grade, which is shown on hovering.
    tip: String,
    is_tracked: bool,
    /// Whether the grade is a pass. `None` if the cell is left out of the pass count.
    passes: Option<bool>,
}

impl Mark {
    /// The grade of the cell `id` in one version of a library.
    fn new(site: &Site, library: &Verdicts, version: Option<&Version>, id: &str) -> Self {
        let graded = version.and_then(|version| version.cell(id));
        let is_gated = version.is_some_and(|version| cells::is_newest(library, version));
        Self {
            label: grade_label(graded),
            url: version.and_then(|version| cells::url(site, library, version, id)),
            tip: graded.filter(|_| is_gated).map(Graded::evidence).unwrap_or_default(),
            is_tracked: is_gated && graded.is_some_and(|graded| graded.tracked_by.is_some()),
            passes: graded.and_then(|graded| graded.grade.passes()),
        }
    }
}

#[derive(Serialize)]
struct Row<'a> {
    scenario: &'a str,
    url: String,
    title: Option<&'a Text>,
    family: &'a str,
    provider: &'a str,
    tier: &'a str,
    marks: Vec<Mark>,
}

impl<'a> Row<'a> {
    /// `columns` has the library and the version of each column.
    fn new(
        site: &Site<'a>,
        (scenario, provider): (&'a str, &'a str),
        columns: impl Iterator<Item = (&'a Verdicts<'a>, Option<&'a Version<'a>>)> + Clone,
    ) -> Self {
        let id = format!("{scenario}/{provider}");
        let last = columns.clone().filter_map(|(_, version)| version?.cell(&id)).last();
        Self {
            scenario,
            url: site.routes.scenario(scenario),
            title: site.scenario(scenario).map(|scenario| &scenario.title),
            family: scenario.split('.').next().unwrap_or_default(),
            provider,
            tier: last.map_or("", |graded| &graded.cell.tier),
            marks: columns
                .map(|(library, version)| Mark::new(site, library, version, &id))
                .collect(),
        }
    }
}

impl<'a> Site<'a> {
    pub(super) fn scenario(&self, id: &str) -> Option<&'a Scenario> {
        let mut all = each_fact!(self.project.evidence, Fact::Scenario).map(|(_, fact)| &**fact);
        all.find(|scenario| *scenario.id == *id)
    }
}

pub fn has_upstream(project: &Project) -> bool {
    each_fact!(project.evidence, Fact::Upstream).any(|(_, entries)| !entries.is_empty())
}

fn pair<'a>(graded: &'a Graded) -> (&'a str, &'a str) {
    (&graded.cell.scenario, &graded.cell.provider)
}

pub fn pages(site: &Site) -> Fallible<()> {
    let (evidence, routes) = (&site.project.evidence, site.routes);
    let all: Vec<_> = subjects_of(site.assessment, Kind::Library).collect();
    if all.is_empty() {
        return Ok(());
    }
    // A cell that no scenario file declares is still shown, and so is a cell that only an old version has.
    let versions = all.iter().flat_map(|verdicts| &verdicts.library.versions);
    let mut pairs: BTreeSet<_> = versions.flat_map(|version| &version.cells).map(pair).collect();
    for (_, scenario) in each_fact!(evidence, Fact::Scenario) {
        pairs.extend(scenario.providers.iter().map(|provider| (&*scenario.id, &**provider)));
    }
    let newest = all.iter().map(|verdicts| (*verdicts, verdicts.library.versions.last()));
    let rows: Vec<_> = pairs.into_iter().map(|pair| Row::new(site, pair, newest.clone())).collect();
    let libraries: Vec<_> = all.iter().map(|verdicts| SubjectRow::new(site, verdicts)).collect();
    let filters = [
        Filter::new("library", libraries.iter().map(|library| library.name)),
        Filter::new("grade", rows.iter().flat_map(|row| &row.marks).map(|mark| mark.label.word)),
        Filter::new("family", rows.iter().map(|row| row.family)),
        Filter::new("provider", rows.iter().map(|row| row.provider)),
        Filter::new("tier", rows.iter().map(|row| row.tier)),
    ];
    let graded_at = newest.filter_map(|(_, version)| version?.results.ran_at);
    let last_graded = graded_at.max().map(|at| at.day);
    let index = routes.kind(Kind::Library);
    site.list("libraries.html", Frame::new(Kind::Library.title(), &index), &rows, |rows| {
        context! { rows, libraries, filters, last_graded, legend => &grade_legend() }
    })?;

    for rows in rows.chunk_by(|a, b| a.scenario == b.scenario) {
        let (id, scenario) = (rows[0].scenario, site.scenario(rows[0].scenario));
        let class_id = scenario.and_then(|scenario| scenario.bug_class.as_ref());
        let mut classes = each_fact!(evidence, Fact::BugClasses).flat_map(|(_, classes)| classes);
        let bug_class = classes.find(|class| Some(&class.id) == class_id);
        let frame = Frame::new(scenario.map_or(id, |scenario| &scenario.title), &rows[0].url);
        let context = context! { id, scenario, bug_class, rows, libraries };
        site.page("scenario.html", frame.under(&index), context)?;
    }
    upstream(site, &all)
}

fn upstream(site: &Site, libraries: &[&Verdicts]) -> Fallible<()> {
    #[derive(Serialize)]
    struct UpstreamIssue<'a> {
        issue: &'a Upstream,
        /// The id and today's grade of each cell that the issue covers.
        cells: Vec<(&'a str, Mark)>,
    }
    let mut by_library = BTreeMap::<&str, Vec<UpstreamIssue>>::new();
    for issue in each_fact!(site.project.evidence, Fact::Upstream).flat_map(|(_, issues)| issues) {
        let is_covered = |cell: &&Graded| cell.upstream.iter().any(|own| std::ptr::eq(*own, issue));
        let mut cells = Vec::new();
        for own in libraries.iter().filter(|library| library.subject.name() == &*issue.library) {
            let mark =
                |graded: &Graded| Mark::new(site, own, own.library.versions.last(), &graded.id);
            let covered = own.library.cells().iter().filter(is_covered);
            cells.extend(covered.map(|graded| (&*graded.id, mark(graded))));
        }
        by_library.entry(&issue.library).or_default().push(UpstreamIssue { issue, cells });
    }
    if by_library.is_empty() {
        return Ok(());
    }
    let context = context! { libraries => &by_library };
    site.page("upstream.html", Frame::new("Upstream issues", &site.routes.upstream()), context)
}

/// The part of a subject's page that only a library has: its grades in each version.
#[derive(Serialize)]
pub struct LibraryView<'a> {
    /// Newest first.
    versions: Vec<VersionView<'a>>,
    /// The heads of the table's columns, oldest first.
    columns: Vec<&'a Text>,
    rows: Listed<Row<'a>>,
    /// The URL of the matrix of all libraries.
    matrix: String,
    packages: &'a [Text],
    upstream: Option<PageLink>,
}

#[derive(Serialize)]
struct VersionView<'a> {
    version: &'a Text,
    passes: usize,
    counted: usize,
    bar: Bar,
    previous: Option<&'a Text>,
    changes: Vec<CellChange<'a>>,
    added: usize,
}

#[derive(Serialize)]
struct CellChange<'a> {
    id: &'a str,
    from: Label,
    to: Label,
    is_regression: bool,
}

impl<'a> LibraryView<'a> {
    pub fn new(site: &Site<'a>, verdicts: &'a Verdicts<'a>) -> Option<Self> {
        let all = &verdicts.library.versions;
        let newest = all.last()?;
        let versions = (0..all.len()).rev().map(|at| VersionView::new(&all[at], all[..at].last()));
        let shown = cells::shown_versions(verdicts);
        let cells = shown.iter().flat_map(|version| &version.cells);
        let pairs: BTreeSet<_> = cells.map(pair).collect();
        let rows = Listed::new(&Vec::from_iter(pairs), ROWS_SHOWN, |&pair| {
            Row::new(site, pair, shown.iter().map(|version| (verdicts, Some(version))))
        });
        let has_issues = newest.cells.iter().any(|graded| !graded.upstream.is_empty());
        Some(Self {
            versions: versions.collect(),
            columns: shown.iter().map(|version| &version.results.version).collect(),
            rows,
            matrix: site.routes.kind(Kind::Library),
            packages: &newest.results.packages,
            upstream: has_issues.then(|| PageLink::new("Upstream issues", site.routes.upstream())),
        })
    }
}

impl<'a> VersionView<'a> {
    fn new(version: &'a Version, previous: Option<&'a Version>) -> Self {
        let moved = previous.into_iter().flat_map(|previous| &previous.cells).filter_map(|old| {
            let (from, new) = (old.grade.label(), version.cell(&old.id));
            let (kind, _) = change_of_grade(Some(from.key), new.map(|new| new.grade.label().key))?;
            let is_regression = kind.part().is_regression();
            Some(CellChange { id: &old.id, from, to: grade_label(new), is_regression })
        });
        let mut changes: Vec<_> = moved.collect();
        changes.sort_by_key(|change| !change.is_regression);
        let is_new = |graded: &&Graded| previous.is_some_and(|old| old.cell(&graded.id).is_none());
        let (passes, counted) = version.pass_count();
        Self {
            version: &version.results.version,
            passes,
            counted,
            bar: Bar::new(version.cells.iter().map(|graded| graded.grade.label())),
            previous: previous.map(|previous| &previous.results.version),
            changes,
            added: version.cells.iter().filter(is_new).count(),
        }
    }
}
