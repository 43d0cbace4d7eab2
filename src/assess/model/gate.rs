//! The answer: the release is ready when no finding blocks.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Finding, Tally};
use crate::verdict::{Code, Label, Status, Subject};
use crate::words::{counted, first_few};

pub struct Gate<'a> {
    /// The version of the release that the gate was asked to check, whose goals must be met.
    pub version: Option<&'a str>,
    /// The findings that block come first. Within a level, findings are in order of code and subject.
    pub findings: Vec<Finding<'a>>,
    pub on_claims: OnClaims,
    pub tally: Tally,
    /// Whether some release has goals that were not checked, because the gate was not told which release to check.
    pub are_goals_unchecked: bool,
}

/// How much of the answer rests on claims alone.
#[derive(Clone, Copy)]
pub struct OnClaims {
    /// How many goals are met by nothing but a claim.
    pub claimed_goals: usize,
    /// Whether claims are all the evidence that there is.
    pub is_all: bool,
}

/// Findings that are listed under one heading. They have the same code and level, and all or none are waived.
pub struct Group<'g, 'a> {
    pub code: Code,
    pub findings: &'g [Finding<'a>],
}

/// One thing to fix: a finding, and the findings of the other tests that fail with the same cause.
pub struct Trouble<'g, 'a> {
    pub finding: &'g Finding<'a>,
    pub alike: Vec<&'g Finding<'a>>,
}

impl Trouble<'_, '_> {
    /// A sentence that names the first few of the other tests. `None` if there are none.
    pub fn others(&self) -> Option<String> {
        let ids: Vec<_> =
            self.alike.iter().filter_map(|other| other.assertion.as_deref()).collect();
        (!ids.is_empty()).then(|| format!("{}: {}.", same_cause(ids.len()), first_few(&ids)))
    }
}

/// Such as "9 other tests have the same cause".
pub fn same_cause(others: usize) -> String {
    let verb = if others == 1 { "has" } else { "have" };
    format!("{} {verb} the same cause", counted(others, "other test"))
}

impl<'g, 'a> Group<'g, 'a> {
    /// The findings, with those of one cause together. Each waived finding stays apart, because it has its own terms.
    pub fn troubles(&self) -> Vec<Trouble<'g, 'a>> {
        let (mut all, mut places) = (Vec::<Trouble>::new(), HashMap::default());
        for finding in self.findings {
            let cause = finding.cause.filter(|_| finding.waiver.is_none());
            let place =
                cause.map(|cause| *places.entry((&finding.subject, cause)).or_insert(all.len()));
            match place.and_then(|at| all.get_mut(at)) {
                Some(trouble) => trouble.alike.push(finding),
                None => all.push(Trouble { finding, alike: Vec::new() }),
            }
        }
        all
    }

    /// The label of the group's heading, such as "blocks", "waived" or "notice".
    pub fn label(&self) -> Label {
        let (like, word) = match self.findings.first() {
            Some(finding) if finding.blocks() => (Status::Blocked, "blocks"),
            Some(finding) if finding.waiver.is_some() => (Status::Excused, "waived"),
            Some(finding) if finding.is_lowered() => (Status::Excused, "lowered to a notice"),
            Some(finding) if finding.is_excused() => (Status::Excused, "excused"),
            _ => (Status::NotGated, "notice"),
        };
        Label { key: word, word, ..like.label() }
    }

    /// The remedy, if all the findings have the same one. Otherwise each finding is shown with its own.
    pub fn shared_remedy(&self) -> Option<&'static str> {
        let first = self.findings.first()?.remedy;
        self.findings.iter().all(|finding| finding.remedy == first).then_some(first)
    }

    pub fn count(&self) -> usize {
        self.findings.iter().map(|finding| finding.count).sum()
    }
}

impl<'a> Gate<'a> {
    pub fn is_ready(&self) -> bool {
        !self.findings.iter().any(Finding::blocks)
    }

    /// Whether the answer is only a forecast, because a plugin's report was made with another version than the release.
    pub fn is_forecast(&self) -> bool {
        self.version.is_some()
            && self.findings.iter().any(|finding| finding.code == Code::OtherVersion)
    }

    /// The findings, grouped by code, by level, and by whether they are waived.
    pub fn groups(&self) -> impl Iterator<Item = Group<'_, 'a>> {
        let kind = |finding: &Finding| (finding.level, finding.code, finding.waiver.is_some());
        let alike = self.findings.chunk_by(move |a, b| kind(a) == kind(b));
        alike.map(|findings| Group { code: findings[0].code, findings })
    }

    pub fn status(&self) -> Status {
        match status(&self.findings) {
            Status::Blocked => Status::Blocked,
            _ if self.on_claims.claimed_goals > 0 || self.on_claims.is_all => Status::OnClaims,
            status => status,
        }
    }

    /// "Ready to ship" or "Blocked", with the release's version if any. "Forecast: " comes first if it is a forecast.
    pub fn answer(&self) -> String {
        let answer = match (self.version, self.is_ready()) {
            (Some(version), true) => format!("{version} is ready to ship"),
            (Some(version), false) => format!("{version} is blocked"),
            (None, true) => "Ready to ship".into(),
            (None, false) => "Blocked".into(),
        };
        if self.is_forecast() { format!("Forecast: {answer}") } else { answer }
    }

    /// The explanation that follows [`Self::answer`], such as "1 finding blocks the release. 412 tests passed."
    pub fn because(&self) -> String {
        let count = |is: fn(&Finding<'a>) -> bool| {
            self.findings.iter().filter(|finding| is(finding)).count()
        };
        let blocking = match count(Finding::blocks) {
            0 => None,
            1 => Some("1 finding blocks the release.".into()),
            total => Some(format!("{total} findings block the release.")),
        };
        let is_tracked_grade = |finding: &Finding| {
            finding.code == Code::KnownBadGrade && finding.is_excused() && finding.waiver.is_none()
        };
        let excuses = [
            (count(|finding| finding.waiver.is_some()), "waived finding"),
            (count(is_tracked_grade), "tracked bad grade"),
            (count(Finding::is_lowered), "lowered finding"),
        ];
        let excuses = excuses.iter().filter(|(count, _)| *count > 0);
        let excuses: Vec<_> = excuses.map(|(count, noun)| counted(*count, noun)).collect();
        let excused = (!excuses.is_empty()).then(|| format!("Excused: {}.", excuses.join(", ")));
        let claimed = match self.on_claims.claimed_goals {
            0 => self.on_claims.is_all.then(|| "There are claims, and no verdicts.".into()),
            1 => Some("1 goal rests on claims alone.".into()),
            goals => Some(format!("{goals} goals rest on claims alone.")),
        };
        let unchecked = "No release is named, so no goals were checked.";
        let goals = self.are_goals_unchecked.then(|| unchecked.into());
        let sentences = [blocking, self.tally.sentence(), claimed, excused, goals];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The findings of each subject that has any.
    pub fn by_subject(&self) -> BTreeMap<&Subject, Vec<&Finding<'a>>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for finding in &self.findings {
            let Some(subject) = &finding.subject else { continue };
            all.entry(subject).or_default().push(finding);
        }
        all
    }
}

/// The status that some findings add up to: blocked, ready with exceptions, or ready.
pub fn status<'f, 'a: 'f>(findings: impl IntoIterator<Item = &'f Finding<'a>> + Clone) -> Status {
    if findings.clone().into_iter().any(Finding::blocks) {
        Status::Blocked
    } else if findings.into_iter().any(Finding::is_excused) {
        Status::Excused
    } else {
        Status::Ready
    }
}
