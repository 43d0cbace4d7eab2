//! The settings that affect verdicts, after they have been checked.

use std::collections::BTreeMap;

use jiff::civil::Date;
use toml::Spanned;

use super::file::Settings;
use super::{Options, Suite};
use crate::diagnostic::{Problem, suggest};
use crate::glob::Pattern;
use crate::source::date::{self, Moment};
use crate::source::toml::line_of;
use crate::verdict::{
    Cause, Code, Freshness, Grade, Level, OutcomeKind, RedProof, Standing, State, Subject,
};
use crate::version;

const MAX_AGE_DAYS: u16 = 35;

#[derive(Clone, Debug)]
pub struct Policy {
    pub as_of: Date,
    /// The real day, whatever `as_of` says.
    pub today: Date,
    /// The day that `--as-of` names.
    pub given_day: Option<Date>,
    /// Whether `as_of` comes from the configuration.
    pub pinned: bool,
    pub release: Option<String>,
    pub links_by_name: bool,
    pub claims_meet_goals: bool,
    /// The subjects that must report. A name may end with `@` and an environment, as in `suite/unit@windows`.
    pub expect: Vec<Subject>,
    pub suites: Vec<Suite>,
    pub any_commit: Vec<Pattern>,
    pub red_proof_max_age_days: u16,
    pub outcome_max_age_days: u16,
    pub levels: BTreeMap<Code, Level>,
    pub governed_by: Vec<Governed>,
}

/// An entry of `governed-by`: the key of a label, and the ADR that explains the label.
#[derive(Clone, Debug)]
pub struct Governed {
    pub key: &'static str,
    pub decision: String,
    pub line: usize,
}

impl Policy {
    pub(super) fn new(settings: &Settings, text: &str, options: &Options) -> Result<Self, Problem> {
        let pinned = settings.as_of.map(|moment| moment.day).filter(|_| options.as_of.is_none());
        for (code, level) in &settings.gate {
            if code.is_fixed() && *level.get_ref() != Level::Block {
                let message = format!("the level of `{}` is fixed", code.key());
                let hint = "Remove this line: it always blocks.";
                return Err(Problem::new(message, hint).at(line_of(text, level)));
            }
        }
        let subject = |id: &Spanned<String>| {
            let invalid = |why| Problem::new(why, "For example: \"suite/unit\".");
            Subject::parse(id.get_ref()).map_err(|why| invalid(why).at(line_of(text, id)))
        };
        let any_commit = settings.any_commit.iter().map(|id| match id.get_ref() {
            glob if glob.starts_with('*') => Ok(Pattern::new(glob)),
            _ => subject(id).map(|subject| Pattern::new(subject.id())),
        });
        let governed_by = settings.governed_by.iter().map(|(key, decision)| {
            let line = line_of(text, decision);
            let Some(key) = label_keys().find(|known| known.eq_ignore_ascii_case(key)) else {
                let hint =
                    suggest(key, label_keys(), "Name an outcome, a verdict or a finding code.");
                return Err(
                    Problem::new(format!("`{key}` cannot be governed by an ADR"), hint).at(line)
                );
            };
            Ok(Governed { key, decision: decision.get_ref().clone(), line })
        });
        let suites = settings.suite.iter().map(|(name, table)| Suite::new(name, table, text));
        Ok(Self {
            as_of: options.as_of.or(pinned).unwrap_or_else(date::today),
            today: date::today(),
            given_day: options.as_of,
            pinned: pinned.is_some(),
            release: options.release.clone().or_else(|| settings.release.clone()),
            links_by_name: settings.link_by_name,
            claims_meet_goals: settings.claims.as_ref().is_some_and(|claims| claims.meets_goals),
            expect: settings.expect.iter().map(subject).collect::<Result<_, _>>()?,
            suites: suites.collect::<Result<_, _>>()?,
            any_commit: any_commit.collect::<Result<_, _>>()?,
            red_proof_max_age_days: settings.red_proof_max_age_days.unwrap_or(MAX_AGE_DAYS),
            outcome_max_age_days: settings.outcome_max_age_days.unwrap_or(MAX_AGE_DAYS),
            levels: settings.gate.iter().map(|(code, level)| (*code, *level.get_ref())).collect(),
            governed_by: governed_by.collect::<Result<_, _>>()?,
        })
    }

    pub fn level(&self, code: Code) -> Level {
        self.level_of(code, code.default_level())
    }

    /// The level that the configuration sets for `code`, or `usual` if it sets none.
    pub fn level_of(&self, code: Code, usual: Level) -> Level {
        self.levels.get(&code).copied().unwrap_or(usual)
    }

    pub fn red_proof_freshness(&self, ran_at: Option<Moment>) -> Freshness {
        Freshness::of(ran_at.map(|at| at.day), self.as_of, self.red_proof_max_age_days)
    }

    /// Whether an outcome from `ran_at` is too old. An outcome with no date is never stale.
    pub fn is_stale(&self, ran_at: Option<Moment>) -> bool {
        Freshness::of(ran_at.map(|at| at.day), self.as_of, self.outcome_max_age_days)
            == Freshness::Stale
    }

    /// Whether a date is more than a day after the real clock. Evidence with such a date would never go stale.
    pub fn is_in_the_future(&self, ran_at: Option<Moment>) -> bool {
        ran_at.is_some_and(|at| at.is_in_the_future(self.today))
    }

    /// Whether an earlier day is being judged, and `ran_at` is after that day. Such evidence is not taken from the
    /// evidence branch, so that a release gives the same answer later.
    pub fn is_after_its_day(&self, ran_at: Option<Date>) -> bool {
        !self.pinned && self.as_of < self.today && ran_at.is_some_and(|day| day > self.as_of)
    }

    pub fn suite(&self, subject: &Subject) -> Option<&Suite> {
        self.suites.iter().find(|suite| suite.subject == *subject)
    }

    /// The environments in which `expect` requires `subject`, in lower case.
    pub fn expected_envs(&self, subject: &Subject) -> Vec<String> {
        let suffixes = self.expect.iter().filter_map(|named| named.id().strip_prefix(subject.id()));
        suffixes.filter_map(|suffix| suffix.strip_prefix('@')).map(str::to_lowercase).collect()
    }

    /// Whether `any-commit` lists this subject.
    pub fn takes_any_commit(&self, subject: &Subject) -> bool {
        self.any_commit.iter().any(|pattern| pattern.matches(subject.id()))
    }

    /// Whether `version` is the release whose goals are required.
    pub fn gates(&self, version: &str) -> bool {
        self.release.as_ref().is_some_and(|wanted| version::same(wanted, version))
    }

    /// The finding codes that block by default, and that the configuration turns into notices.
    pub fn lowered(&self) -> impl Iterator<Item = Code> {
        self.levels.keys().copied().filter(|code| self.level(*code) > code.default_level())
    }
}

fn label_keys() -> impl Iterator<Item = &'static str> {
    let labels = (OutcomeKind::ALL.iter().map(|kind| kind.label()))
        .chain(Cause::ALL.iter().map(|cause| cause.label()))
        .chain(RedProof::ALL.iter().map(|proof| proof.label()))
        .chain(Freshness::ALL.iter().map(|freshness| freshness.label()))
        .chain(Grade::ALL.iter().map(|grade| grade.label()))
        .chain(Standing::ALL.iter().map(|standing| standing.label()))
        .chain(State::ALL.iter().map(|state| state.label()));
    labels.map(|label| label.key).chain(Code::ALL.iter().map(|code| code.key()))
}
