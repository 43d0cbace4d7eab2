//! The answer: the release is ready when no finding blocks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::Finding;
use crate::verdict::{Code, Label, Status, Subject, counted};

#[derive(Serialize, JsonSchema)]
pub struct Gate<'a> {
    version: Option<&'a str>,
    ready: bool,
    /// Whether some report was made with another version than `version`.
    forecast: bool,
    /// Blocking ones first, then by code and subject.
    findings: Vec<Finding<'a>>,
    /// What is merely unknown, and so does not block.
    doubts: Vec<Doubt>,
    #[serde(flatten)]
    pub on_claims: OnClaims,
}

/// How much of the answer rests on claims alone.
#[derive(Clone, Copy, Default, Serialize, JsonSchema)]
pub struct OnClaims {
    /// How many goals are met by nothing but a claim.
    pub claimed_goals: usize,
    /// Whether claims are all the evidence that there is.
    #[serde(skip)]
    pub is_all: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Doubt {
    /// The noun under which the summary counts it, such as "excused exit".
    #[serde(skip)]
    pub noun: &'static str,
    /// That of its finding, if it has one.
    pub code: Option<Code>,
    #[schemars(with = "Option<String>")]
    pub subject: Option<Subject>,
    pub message: String,
    pub url: String,
}

impl Doubt {
    pub fn topic(&self) -> &str {
        self.subject.as_ref().map_or("", Subject::id)
    }
}

/// Findings that are read together.
pub struct Group<'g, 'a> {
    pub code: Code,
    pub findings: &'g [Finding<'a>],
}

impl Group<'_, '_> {
    /// What these findings do to the release.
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

    /// Each remedy that one of them needs, once.
    pub fn remedies(&self) -> Vec<&'static str> {
        let mut all: Vec<_> = self.findings.iter().map(|finding| finding.remedy).collect();
        all.sort_by_key(|remedy| (*remedy != self.code.remedy(), *remedy));
        all.dedup();
        all
    }

    pub fn count(&self) -> usize {
        self.findings.iter().map(|finding| finding.count).sum()
    }
}

impl<'a> Gate<'a> {
    pub(in crate::assess) fn new(
        version: Option<&'a str>,
        findings: Vec<Finding<'a>>,
        doubts: Vec<Doubt>,
        on_claims: OnClaims,
    ) -> Self {
        let forecast =
            version.is_some() && findings.iter().any(|finding| finding.code == Code::OtherVersion);
        Self {
            version,
            ready: !findings.iter().any(Finding::blocks),
            forecast,
            findings,
            doubts,
            on_claims,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.ready
    }

    pub fn is_forecast(&self) -> bool {
        self.forecast
    }

    pub fn findings(&self) -> &[Finding<'a>] {
        &self.findings
    }

    pub fn doubts_without_findings(&self) -> impl Iterator<Item = &Doubt> {
        self.doubts.iter().filter(|doubt| doubt.code.is_none())
    }

    /// The findings, grouped by code, by level, and by whether they are waived.
    pub fn groups(&self) -> impl Iterator<Item = Group<'_, 'a>> {
        let alike = |a: &Finding, b: &Finding| {
            (a.level, a.code, a.waiver.is_some()) == (b.level, b.code, b.waiver.is_some())
        };
        self.findings
            .chunk_by(alike)
            .filter_map(|findings| Some(Group { code: findings.first()?.code, findings }))
    }

    pub fn status(&self) -> Status {
        match status(&self.findings) {
            Status::Blocked => Status::Blocked,
            _ if self.on_claims.claimed_goals > 0 || self.on_claims.is_all => Status::OnClaims,
            status => status,
        }
    }

    /// "Ready to ship" or "Blocked", with the version, and as a forecast if it is one.
    pub fn answer(&self) -> String {
        let answer = match (self.version, self.ready) {
            (Some(version), true) => format!("{version} is ready to ship"),
            (Some(version), false) => format!("{version} is blocked"),
            (None, true) => "Ready to ship".into(),
            (None, false) => "Blocked".into(),
        };
        if self.forecast { format!("Forecast: {answer}") } else { answer }
    }

    /// What follows the answer. "Ready" never stands without the count of what was excused.
    pub fn because(&self) -> String {
        let count =
            |is: &dyn Fn(&Finding<'a>) -> bool| self.findings.iter().filter(|it| is(it)).count();
        let of_code = |code| count(&|it| it.code == code && it.is_excused() && it.waiver.is_none());
        let parts = [
            (of_code(Code::FailingAsDeclared), "declared failure"),
            (count(&|it| it.waiver.is_some()), "waived finding"),
            (of_code(Code::KnownBadGrade), "tracked bad grade"),
            (count(&Finding::is_lowered), "lowered finding"),
        ];
        let listed: Vec<_> = parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(*count, noun))
            .collect();
        let excused = match count(&Finding::is_excused) {
            0 => "0 findings are excused.".into(),
            1 => format!("1 finding is excused: {}.", listed.join(", ")),
            total => format!("{total} findings are excused: {}.", listed.join(", ")),
        };
        let blocking = match count(&Finding::blocks) {
            0 => String::new(),
            1 => "1 finding blocks the release. ".into(),
            total => format!("{total} findings block the release. "),
        };
        let claimed = match self.on_claims {
            OnClaims { claimed_goals: 0, is_all: false } => String::new(),
            OnClaims { claimed_goals: 0, is_all: true } => {
                "There are claims, and no verdicts. ".into()
            }
            OnClaims { claimed_goals: 1, .. } => "1 goal rests on claims alone. ".into(),
            OnClaims { claimed_goals, .. } => {
                format!("{claimed_goals} goals rest on claims alone. ")
            }
        };
        format!("{blocking}{claimed}{excused}{}", self.doubted())
    }

    /// A sentence that counts the doubts, after a space; or nothing.
    fn doubted(&self) -> String {
        let mut by_noun = BTreeMap::<_, usize>::new();
        self.doubts.iter().for_each(|doubt| *by_noun.entry(doubt.noun).or_default() += 1);
        let listed: Vec<_> =
            by_noun.into_iter().map(|(noun, count)| counted(count, noun)).collect();
        match self.doubts.len() {
            0 => String::new(),
            1 => format!(" 1 doubt remains: {}.", listed.join(", ")),
            total => format!(" {total} doubts remain: {}.", listed.join(", ")),
        }
    }

    /// The findings of each subject that has any.
    pub fn by_subject(&self) -> BTreeMap<&Subject, Vec<&Finding<'a>>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for finding in &self.findings {
            finding
                .subject
                .iter()
                .for_each(|subject| all.entry(subject).or_default().push(finding));
        }
        all
    }
}

/// What some findings add up to.
pub fn status<'f, 'a: 'f>(findings: impl IntoIterator<Item = &'f Finding<'a>> + Clone) -> Status {
    if findings.clone().into_iter().any(Finding::blocks) {
        Status::Blocked
    } else if findings.into_iter().any(Finding::is_excused) {
        Status::Excused
    } else {
        Status::Ready
    }
}
