//! `proofbook list`: choosing the rows, and the columns of each kind of row. Nothing is judged here.

use std::collections::BTreeSet;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};

use crate::assess::{Assessment, CellId, Check, Finding, Goal, Item, narrowed};
use crate::diagnostic::{Fallible, Problem, suggest};
use crate::evidence::facts::policy::Shows;
use crate::glob::Pattern;
use crate::project::Project;
use crate::source::one_of;
use crate::spec::{Provision, Requirement, RequirementId};
use crate::verdict::{Label, Role, Standing, State, Subject};
use crate::version::short;

#[derive(Clone, Copy, ValueEnum)]
pub enum Listed {
    Requirements,
    Checks,
    Findings,
    Runs,
}

pub struct Table {
    /// What the rows are, in the plural.
    pub name: &'static str,
    /// The verdict of each row.
    pub labels: Vec<Label>,
    pub columns: Vec<Column>,
    /// The names of the columns that a terminal shows after each row's label.
    pub shown: &'static [&'static str],
}

/// A column's name, and its value in each row.
type Column = (&'static str, Vec<Value>);

fn column<'r, T, V: Serialize>(
    name: &'static str,
    rows: &'r [T],
    value: impl Fn(&'r T) -> V,
) -> Column {
    (name, rows.iter().map(|row| json!(value(row))).collect())
}

/// A row of `list requirements`. It may also show a release's goal that is a decision, or whose id is unknown.
struct RequirementRow<'a> {
    label: Label,
    id: &'a str,
    text: String,
    file: Option<&'a str>,
    at: Option<RequirementId>,
}

/// The command line's filters on rows. A field that is empty or `None` filters nothing out.
pub struct Filter<'f> {
    assessment: &'f Assessment<'f>,
    standings: Vec<&'static str>,
    subjects: Vec<Pattern>,
    /// The release's goals, whatever supersedes them, and the requirements that any decision among those decides.
    goals: Option<BTreeSet<Provision>>,
}

impl<'f> Filter<'f> {
    /// # Errors
    /// If a standing is unknown or a subject matches nothing, since an empty list would look like good news.
    pub fn new(
        assessment: &'f Assessment<'f>,
        listed: Listed,
        standings: &[String],
        subjects: &[String],
        is_by_release: bool,
    ) -> Fallible<Self> {
        let states = if matches!(listed, Listed::Checks) { State::ALL } else { &[] };
        let labels = Standing::ALL.iter().map(|standing| standing.label());
        let labels = labels.chain(states.iter().map(|state| state.label()));
        let words: Vec<_> = labels.map(|label| (label.key, label.key)).collect();
        let bad_filter = |problem: Problem| problem.error("bad-filter", "");
        let standings = standings.iter().map(|word| one_of("--standing", word, &words));
        let standings = standings.collect::<Result<_, _>>().map_err(bad_filter)?;
        let subjects: Vec<_> = subjects.iter().map(|glob| Pattern::of_subjects(glob)).collect();
        let with_runs = assessment.project.evidence.kept_runs.iter().map(|run| run.subject.id());
        let known = assessment.subjects.iter().map(|own| own.subject.id()).chain(with_runs);
        if let Some(idle) = subjects.iter().find(|glob| !known.clone().any(|id| glob.matches(id))) {
            let hint = suggest(idle.as_str(), known, "`proofbook list checks` shows the subjects.");
            let message = format!("no subject matches `{}`", idle.as_str());
            return Err(bad_filter(Problem::new(message, hint)));
        }
        let goals = is_by_release.then(|| {
            let goals = assessment.gated_release().into_iter().flat_map(|release| &release.goals);
            let mut all = BTreeSet::new();
            for &of in goals.flat_map(|goal| &goal.through) {
                all.insert(of);
                if let Provision::Decision(at) = of {
                    let decided = &assessment.project.spec.decisions[at].decides;
                    all.extend(decided.iter().copied().map(Provision::Requirement));
                }
            }
            all
        });
        Ok(Self { assessment, standings, subjects, goals })
    }

    pub fn table(&self, listed: Listed) -> Table {
        match listed {
            Listed::Requirements => self.requirements(),
            Listed::Checks => self.checks(),
            Listed::Findings => self.findings(),
            Listed::Runs => self.runs(),
        }
    }

    fn has_standing(&self, labels: impl IntoIterator<Item = Label>) -> bool {
        let mut keys = labels.into_iter().map(|label| label.key);
        self.standings.is_empty() || keys.any(|key| self.standings.contains(&key))
    }

    fn has_subject<'s>(&self, subjects: impl IntoIterator<Item = &'s Subject>) -> bool {
        let mut ids = subjects.into_iter().map(Subject::id);
        self.subjects.is_empty() || ids.any(|id| self.subjects.iter().any(|glob| glob.matches(id)))
    }

    fn has_goal(&self, linked: impl IntoIterator<Item = Provision>) -> bool {
        self.goals.as_ref().is_none_or(|goals| linked.into_iter().any(|of| goals.contains(&of)))
    }

    fn subject_of(&self, item: Item) -> &'f Subject {
        &self.assessment.subjects[item.subject()].subject
    }

    fn id_of(&self, item: Item) -> &'f str {
        match item {
            Item::Check(at) => &self.assessment.subjects[at].id,
            Item::Cell(at) => &self.assessment.subjects[at].id,
        }
    }

    fn requirements(&self) -> Table {
        let Assessment { project: Project { spec, .. }, trace, .. } = self.assessment;
        let items = |at| trace.linked.get(&at).into_iter().flat_map(|linked| &linked.items);
        let mut rows = self.other_goals();
        for (at, Requirement { id, text, .. }) in RequirementId::each(&spec.requirements.all) {
            // A superseded or withdrawn requirement needs no evidence, so its label is never "no-evidence".
            let (label, of) = (self.assessment.label_of(at), Provision::Requirement(at));
            let owners = items(at).map(|(item, _)| self.subject_of(*item));
            if self.has_standing([label]) && self.has_subject(owners) && self.has_goal([of]) {
                let file = Some(&*spec.page_of(of).file);
                rows.push(RequirementRow { label, id, text: text.into(), file, at: Some(at) });
            }
        }
        let standing = |at: RequirementId| trace.standings[at.0].label();
        let lines: Vec<_> = spec.pages.iter().map(|page| page.line_finder()).collect();
        let line = |at| lines[spec.requirements[at].page](spec.requirements[at].offset);
        let name = |&(item, _): &_| format!("{} {}", self.subject_of(item), self.id_of(item));
        let checks = |at| items(at).map(name).collect::<Vec<_>>();
        let columns = vec![
            column("id", &rows, |row| row.id),
            column("standing", &rows, |row| row.at.map_or(row.label, standing).key),
            column("state", &rows, |row| row.at.map(|at| spec.requirements[at].state)),
            column("text", &rows, |row| &row.text),
            column("file", &rows, |row| row.file),
            column("line", &rows, |row| row.at.map(line)),
            column("checks", &rows, |row| row.at.map(checks).unwrap_or_default()),
        ];
        let labels = rows.iter().map(|row| row.label).collect();
        Table { name: "requirements", labels, columns, shown: &["id", "text"] }
    }

    /// Rows for goals that are decisions or unknown ids. Without them, a blocked release could list only passes.
    fn other_goals(&self) -> Vec<RequirementRow<'f>> {
        let spec = &self.assessment.project.spec;
        let release = self.assessment.gated_release().filter(|_| self.goals.is_some());
        let goals = release.into_iter().flat_map(|release| &release.goals);
        let wanted = goals.filter(|goal| self.has_standing([goal.label]) && self.has_subject([]));
        let rows = wanted.filter_map(|Goal { id, of, label, why, .. }| {
            let text = match of {
                Some(Provision::Requirement(_)) => return None,
                Some(Provision::Decision(at)) => format!("{}. {why}", spec.decisions[*at].title),
                None => why.clone(),
            };
            let file = of.map(|of| &*spec.page_of(of).file);
            Some(RequirementRow { label: *label, id, text: text.trim().into(), file, at: None })
        });
        rows.collect()
    }

    /// The checks of each subject, and the cells of each library.
    fn checks(&self) -> Table {
        let Assessment { project: Project { spec, .. }, subjects, .. } = self.assessment;
        let linked = |item: Item| {
            let requirements = match item {
                Item::Check(at) => &subjects[at].requirements,
                Item::Cell(at) => &subjects[at].requirements,
            };
            let decisions = item.decisions(subjects).iter().copied().map(Provision::Decision);
            requirements.iter().copied().map(Provision::Requirement).chain(decisions)
        };
        let mut rows = Vec::new();
        for verdicts in subjects.iter().filter(|verdicts| self.has_subject([&verdicts.subject])) {
            rows.extend(verdicts.checks.iter().map(|check| Item::Check(check.at)));
            let cells = 0..verdicts.library.cells().len();
            rows.extend(cells.map(|at| Item::Cell(CellId(verdicts.at, at))));
        }
        rows.retain(|item| {
            let standing = item.standing(subjects, Shows::Outcome).label();
            self.has_standing([item.label(subjects), standing]) && self.has_goal(linked(*item))
        });
        let labels: Vec<_> = rows.iter().map(|item| item.label(subjects)).collect();
        let ids = |item: &Item| linked(*item).map(|of| spec.id_of(of)).collect::<Vec<_>>();
        let check =
            |item: &Item| if let Item::Check(at) = item { Some(&subjects[*at]) } else { None };
        let flips = |check: &Check| check.history.outcomes.flips();
        let columns = vec![
            column("subject", &rows, |item| self.subject_of(*item)),
            column("id", &rows, |item| self.id_of(*item)),
            column("state", &labels, |label| label.key),
            column("outcome", &rows, |item| check(item)?.kind()),
            column("red_proof", &rows, |item| check(item)?.red_proof()),
            column("requirements", &rows, ids),
            column("location", &rows, |item| Some(check(item)?.place()?.1.to_string())),
            column("duration_ms", &rows, |item| check(item)?.duration_ms()),
            column("failing_since", &rows, |item| check(item)?.history.failing_since()),
            column("flips", &rows, |item| check(item).map_or(0, flips)),
        ];
        Table { name: "checks", labels, columns, shown: &["subject", "id", "requirements"] }
    }

    /// Every kept run, by subject and newest first.
    fn runs(&self) -> Table {
        let kept = self.assessment.project.evidence.kept_runs.iter();
        let mut runs: Vec<_> = kept.filter(|run| self.has_subject([&run.subject])).collect();
        runs.sort_by_key(|run| (&run.subject, std::cmp::Reverse(run.record.began())));
        let columns = vec![
            column("subject", &runs, |run| &run.subject),
            column("id", &runs, |run| run.id()),
            column("env", &runs, |run| &run.record.env),
            column("shard", &runs, |run| run.record.shard.map(|shard| shard.to_string())),
            column("commit", &runs, |run| run.record.commit.as_deref().map(short)),
            column("exit", &runs, |run| run.record.exit),
            column("ran_at", &runs, |run| run.record.ran_at.map(crate::report::timestamp)),
            column("command", &runs, |run| &run.record.command),
            column("role", &runs, |run| run.role),
            column("counts", &runs, |run| run.role.is_shown() && run.role != Role::Owed),
            column("why", &runs, |run| run.role.label().meaning),
            column("folder", &runs, |run| &run.folder),
        ];
        let labels = runs.iter().map(|run| run.role.label()).collect();
        let shown = &["subject", "id", "env", "shard", "commit", "command", "why"];
        Table { name: "runs", labels, columns, shown }
    }

    /// The gate's findings. With `--subject`, these are the findings that `gate --subject` shows.
    fn findings(&self) -> Table {
        let Assessment { project, trace, subjects, gate, .. } = self.assessment;
        let narrowed =
            (!self.subjects.is_empty()).then(|| narrowed(gate, &self.subjects, subjects));
        let is_wanted = |finding: &&Finding| {
            let named = finding.requirement.iter().flat_map(|id| project.spec.select(id)).flatten();
            let of_check = finding.check.map(|check| subjects[check].summary.as_outcome);
            let standings = named.map(|of| trace.standing(of)).chain(of_check);
            self.has_standing(standings.map(Standing::label))
        };
        let (mut labels, mut rows) = (Vec::new(), Vec::new());
        for group in narrowed.as_ref().unwrap_or(gate).groups() {
            rows.extend(group.findings.iter().filter(is_wanted));
            labels.resize(rows.len(), group.label());
        }
        let columns = vec![
            column("code", &rows, |finding| finding.code),
            column("level", &rows, |finding| finding.level),
            column("subject", &rows, |finding| &finding.subject),
            column("assertion", &rows, |finding| &finding.assertion),
            column("requirement", &rows, |finding| &finding.requirement),
            column("message", &rows, |finding| &finding.message),
            column("file", &rows, |finding| finding.file),
            column("line", &rows, |finding| finding.line),
            column("count", &rows, |finding| finding.count),
            column("key", &rows, |finding| &finding.key),
        ];
        let shown = &["code", "subject", "assertion", "requirement", "message", "file", "line"];
        Table { name: "findings", labels, columns, shown }
    }
}
