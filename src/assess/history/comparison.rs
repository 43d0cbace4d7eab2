//! What changed between two snapshots. The terminal, a pull request's comment and the Changes page all show this.

use serde::Serialize;

use super::change::{Change, ChangeKind, Part};
use super::{answer, decisions, excuses, folding, links, loosened, requirements, subjects};
use crate::evidence::facts::snapshot::{Origin, Snapshot, verdict};
use crate::verdict::{Label, Status, Tone};
use crate::words::{counted, first_few};

/// How many digits of a commit's id are shown.
const COMMIT_DIGITS: usize = 10;

pub struct Comparison<'s> {
    pub old: &'s Snapshot,
    pub new: &'s Snapshot,
    /// In order of part, and then of kind.
    pub changes: Vec<Change>,
    /// Sentences from the caller, which are shown with the caveats.
    pub notes: Vec<String>,
}

/// What became of the gate's answer, such as "Now blocked, and was ready". It is green only if the gate is ready with no
/// exception, and nothing was loosened or got worse.
#[derive(Serialize)]
pub struct Headline {
    pub glyph: &'static str,
    pub tone: Tone,
    pub words: String,
}

/// The changes of one kind, as lines for a person to read.
pub struct Section {
    pub kind: ChangeKind,
    /// The number of changes, which is more than the number of lines if a parametrised test's cases were folded.
    pub count: usize,
    pub lines: Vec<Change>,
}

impl<'s> Comparison<'s> {
    pub fn new(old: &'s Snapshot, new: &'s Snapshot) -> Self {
        let mut changes = subjects::changes(old, new);
        changes.extend(excuses::declarations(old, new, &changes));
        changes.extend(excuses::waivers(old, new));
        changes.extend(loosened::dropped_goals(old, new));
        changes.extend(loosened::settings(old, new));
        let policies = old.policy.as_ref().zip(new.policy.as_ref());
        let links = policies.map(|(was, now)| links::changes(was, now)).unwrap_or_default();
        let unlinked = links.iter().filter_map(|change| change.requirement.as_deref()).collect();
        changes.extend(requirements::changes(old, new, &unlinked));
        changes.extend(links);
        if let (Some(before), Some(after)) = (&old.decisions, &new.decisions) {
            changes.extend(decisions::changes(before, after));
        }
        changes.sort_by_key(|change| (change.part, change.kind));
        changes.splice(..0, answer::changes(old, new, &changes));
        Self { old, new, changes, notes: Vec::new() }
    }

    /// Whether `diff` exits with 1: the gate is now blocked and was not, or something was loosened or got worse.
    pub fn is_regression(&self) -> bool {
        self.answers() == (Some(true), Some(false))
            || self.changes.iter().any(|change| change.regression)
    }

    fn answers(&self) -> (Option<bool>, Option<bool>) {
        (self.old.answer(), self.new.answer())
    }

    pub fn headline(&self) -> Headline {
        let stored = self.new.release.status.as_deref().and_then(verdict);
        let ready = stored.unwrap_or(Status::Ready);
        let (status, start, end) = match self.answers() {
            (Some(true), Some(false)) => (Status::Blocked, "Now ", ", and was ready"),
            (Some(false), Some(false)) => (Status::Blocked, "Still ", ""),
            (None, Some(false)) => (Status::Blocked, "It is ", ""),
            (Some(false), Some(true)) => (ready, "Now ", ", and was blocked"),
            (Some(true), Some(true)) => (ready, "Still ", ""),
            (None, Some(true)) => (ready, "It is ", ""),
            (_, None) => {
                return Headline {
                    glyph: "?",
                    tone: Tone::Doubt,
                    words: "The gate’s answer is not known".into(),
                };
            }
        };
        let Label { glyph, tone, word, .. } = status.label();
        let (glyph, tone) = match tone {
            Tone::Good if self.is_regression() => ("△", Tone::Doubt),
            _ => (glyph, tone),
        };
        Headline { glyph, tone, words: [start, word, end].concat() }
    }

    /// Counts the changes in words, such as "1 thing loosened, 3 regressions, and 4 other changes".
    pub fn summary(&self) -> String {
        let count =
            |is: &dyn Fn(&Change) -> bool| self.changes.iter().filter(|change| is(change)).count();
        let of_part = |part| count(&|change| change.part == part);
        let weaker = count(&|change| change.kind == ChangeKind::Weaker);
        let counts = [
            (of_part(Part::Loosened), "thing", " loosened"),
            (of_part(Part::Regressions), "regression", ""),
            (of_part(Part::Requirements), "requirement", " changed"),
            (of_part(Part::Decisions), "decision", " changed"),
            (weaker, "weaker test", ""),
            (of_part(Part::Rest) - weaker, "other change", ""),
        ];
        let present = counts.into_iter().filter(|(count, ..)| *count > 0);
        let mut parts: Vec<_> =
            present.map(|(count, noun, verb)| counted(count, noun) + verb).collect();
        let Some(last) = parts.pop() else {
            return match (self.caveats().is_empty(), self.changes.is_empty()) {
                (true, true) => "Nothing changed",
                (true, false) => "Nothing else changed",
                (false, _) => "No change was found in what could be compared",
            }
            .into();
        };
        if parts.is_empty() { last } else { format!("{} and {last}", parts.join(", ")) }
    }

    /// Such as "from main (1a2b3c4d5e) to the working tree".
    pub fn span(&self) -> String {
        format!("from {} to {}", name(self.old), name(self.new))
    }

    /// A sentence for each thing that could not be compared.
    pub fn caveats(&self) -> Vec<String> {
        let mut all = self.notes.clone();
        for side in [self.old, self.new] {
            let (label, subjects) = (&side.label, first_few(&side.unknown));
            let lack = format!("Verdicts were not compared for {subjects}, because no stored run");
            all.push(match side.origin {
                Origin::NoProject => format!("There is no project at {label}, so everything is new."),
                Origin::Stored if side.policy.is_none() => format!(
                    "Settings were not compared, because {label} is from before proofbook stored them."
                ),
                _ if side.unknown.is_empty() => continue,
                Origin::WorkingTree => format!("{lack} is of the code in {label}. Record one with `proofbook run`."),
                _ => format!("{lack} is of the code at {}. If CI keeps its runs, use `proofbook pull`. Or check out that commit, with no untracked code, and use `proofbook run`.", name(side)),
            });
        }
        all.dedup();
        all
    }

    pub fn sections(&self) -> Vec<Section> {
        let mut sections = Vec::<Section>::new();
        for (line, count) in folding::fold(self.changes.iter()) {
            if sections.last().is_none_or(|last| last.kind != line.kind) {
                sections.push(Section { kind: line.kind, count: 0, lines: Vec::new() });
            }
            if let Some(last) = sections.last_mut() {
                last.count += count;
                last.lines.push(line);
            }
        }
        sections
    }
}

/// A side's label, with the commit if the label is the name of a git revision.
fn name(side: &Snapshot) -> String {
    let commit = side.commit.as_ref().and_then(|commit| commit.id.get(..COMMIT_DIGITS));
    match (side.origin, commit) {
        (Origin::Revision | Origin::NoProject, Some(commit))
            if !commit.starts_with(&side.label) =>
        {
            format!("{} ({commit})", side.label)
        }
        _ => side.label.clone(),
    }
}
