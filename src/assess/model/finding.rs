//! Something that a reviewer should know before shipping.

use std::borrow::Cow;

use super::{CellId, CheckId, Step, SubjectId};
use crate::diagnostic::place;
use crate::evidence::facts::policy::Waiver;
use crate::spec::{Provision, RequirementId};
use crate::verdict::{Code, Fault, Level, Subject, Trait};
use crate::words::{abridge, one_line};

const MESSAGE_BYTES: usize = 2000;
/// The most bytes that [`Finding::topic`] shows of each subject, check or requirement id.
const NAME_BYTES: usize = 300;

/// What a reader should look at to understand a finding.
#[derive(Clone, Copy, PartialEq)]
pub enum See<'a> {
    Check(CheckId),
    Cell(CellId),
    Subject(SubjectId),
    /// The evidence for a requirement or a decision.
    Evidence(Provision),
    /// The place in the specification where a requirement is written.
    Definition(RequirementId),
    /// The goals of the release with this version.
    Release(&'a str),
    Diagnostics,
    DataFiles,
    Changes,
    Services,
    /// The page that explains the gate's rules. It is used when there is no page of evidence to point to.
    Rules,
}

#[derive(Clone)]
pub struct Finding<'a> {
    pub code: Code,
    pub level: Level,
    /// The level that the finding would have if the configuration did not set a level for its code.
    pub usual_level: Level,
    pub message: String,
    pub remedy: &'static str,
    pub see: See<'a>,
    pub subject: Option<Subject>,
    /// The id of the check or cell that the finding is about. That check may no longer exist.
    pub assertion: Option<String>,
    pub check: Option<CheckId>,
    pub requirement: Option<String>,
    /// The text of the finding's requirement, or the title of its decision.
    pub wording: Option<&'a str>,
    pub file: Option<&'a str>,
    pub line: Option<usize>,
    /// Extra ids that distinguish findings with the same code, subject and check, such as the dependency that was
    /// severed. They are hashed into `key`, which must be stable, so never put a message here.
    pub facet: Option<String>,
    /// A hash that identifies the finding from one build to the next, for use in an issue tracker.
    pub key: String,
    /// How many findings were merged into this one, such as the number of skipped tests. Usually 1.
    pub count: usize,
    pub waiver: Option<&'a Waiver>,
    /// The lines in which a failure differs from its declaration, where the message cannot quote them all.
    pub difference: Vec<String>,
    /// The commands that clear the finding. The first is the usual way.
    pub commands: Vec<Step>,
    /// The environments in which the fault was seen. When findings are merged, these are listed after the check's id.
    pub envs: Option<String>,
    /// Whether this finding may be just a side effect of a run that is incomplete or of other code. While that run
    /// blocks, this finding is left out.
    pub follows_from_run: bool,
    /// If the finding is that a test failed in the same way as other tests, the test's [`super::Check::cause`].
    pub cause: Option<usize>,
}

impl<'a> Finding<'a> {
    pub fn new(fault: Fault, see: See<'a>) -> Self {
        Self {
            code: fault.code(),
            level: fault.level(),
            usual_level: fault.level(),
            message: abridge(&one_line(&fault.message()), MESSAGE_BYTES).into(),
            remedy: fault.remedy(),
            see,
            subject: None,
            assertion: None,
            check: None,
            requirement: None,
            wording: None,
            file: None,
            line: None,
            facet: None,
            key: String::new(),
            count: 1,
            waiver: None,
            difference: Vec::new(),
            commands: Vec::new(),
            envs: None,
            follows_from_run: false,
            cause: None,
        }
    }

    pub fn about(self, subject: Option<&Subject>) -> Self {
        Self { subject: subject.cloned(), ..self }
    }

    pub fn on(self, assertion: &str) -> Self {
        Self { assertion: Some(assertion.into()), ..self }
    }

    pub fn of(self, requirement: &str) -> Self {
        Self { requirement: Some(requirement.into()), ..self }
    }

    pub fn at(self, file: &'a str, line: impl Into<Option<usize>>) -> Self {
        Self { file: Some(file), line: line.into(), ..self }
    }

    pub fn telling_apart(self, ids: &[&str]) -> Self {
        Self { facet: Some(ids.join(" ")), ..self }
    }

    pub fn cleared_by(self, commands: impl IntoIterator<Item = Step>) -> Self {
        Self { commands: commands.into_iter().collect(), ..self }
    }

    pub fn following_from_run(self, follows_from_run: bool) -> Self {
        Self { follows_from_run, ..self }
    }

    /// The start of the text of the finding's requirement.
    pub fn short_wording(&self) -> Option<Cow<'a, str>> {
        self.wording.filter(|text| !text.is_empty()).map(|text| abridge(text, 160))
    }

    pub fn blocks(&self) -> bool {
        self.level == Level::Block
    }

    /// Whether the finding normally blocks, and is a notice only because the configuration sets its code to that level.
    pub fn is_lowered(&self) -> bool {
        !self.blocks() && self.waiver.is_none() && self.usual_level == Level::Block
    }

    /// Whether the finding is an accepted fault: it is waived, lowered to a notice, or of a kind such as a declaration.
    pub fn is_excused(&self) -> bool {
        !self.blocks()
            && (self.waiver.is_some() || self.is_lowered() || self.code.has(Trait::Exception))
    }

    /// Whether the finding says only that something is unknown.
    pub fn is_doubt(&self) -> bool {
        !self.blocks() && !self.is_excused() && self.code.has(Trait::Doubt)
    }

    /// Whether the finding neither blocks, nor is excused, nor is a doubt.
    pub fn is_plain_notice(&self) -> bool {
        !self.blocks() && !self.is_excused() && !self.is_doubt()
    }

    /// What the finding is about: its subject, check and requirement, or else its file.
    pub fn topic(&self) -> String {
        let subject = self.subject.as_ref().map(Subject::id);
        let parts = [subject, self.assertion.as_deref(), self.requirement.as_deref()];
        let named: Vec<_> = parts.iter().flatten().map(|part| abridge(part, NAME_BYTES)).collect();
        match self.file {
            Some(file) if named.is_empty() => place(file, self.line),
            _ => named.join(" · "),
        }
    }
}
