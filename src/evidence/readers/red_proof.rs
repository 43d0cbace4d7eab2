//! Our own `proofbook.red-proof/v1`, as JSON or CSV.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};

use super::reader::{Fact, Format, Input, Read, Reader, subject_at, unknown_format};
use crate::diagnostic::{Problem, closest};
use crate::evidence::facts::file_marks::Marks;
use crate::evidence::facts::trials::{
    Baseline, Broken, Method, Observed, Secrets, Stamp, Trial, TriedCode,
};
use crate::source::table::Table;
use crate::source::{date, keyword, one_of};
use crate::verdict::{Kind, RedProof, Subject};

pub const FORMAT: &str = "proofbook.red-proof/v1";

const OBSERVED: [(&str, Observed); 6] = [
    ("did-not-boot", Observed::DidNotBoot),
    ("check-failed", Observed::CheckFailed),
    ("check-passed", Observed::CheckPassed),
    ("inconclusive", Observed::Inconclusive),
    ("error", Observed::Error),
    ("not-tried", Observed::NotTried),
];
const METHODS: [(&str, Method); 2] = [("sever", Method::Sever), ("known-bad", Method::KnownBad)];
const BASELINES: [(&str, Baseline); 3] =
    [("passed", Baseline::Passed), ("failed", Baseline::Failed), ("error", Baseline::Error)];
const VERDICTS: [(&str, RedProof); 6] = [
    ("proved", RedProof::Proved),
    ("conformant", RedProof::Proved),
    ("blind", RedProof::Blind),
    ("broken", RedProof::Blind),
    ("inconclusive", RedProof::Inconclusive),
    ("untried", RedProof::Untried),
];

/// Checks that were run against something broken on purpose.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RedProofFile {
    #[schemars(extend("const" = FORMAT))]
    pub format: String,
    /// When the run took place, preferably in RFC 3339 format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ran_at: Option<String>,
    /// Whether whole folders of plans were tried. If absent, any trial that severed a dependency counts as a sweep.
    #[serde(default, deserialize_with = "if_it_fits")]
    pub sweep: Option<bool>,
    pub results: Vec<Row>,
}

/// One check, against one broken thing.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("anyOf" = [{"required": ["service"]}, {"required": ["subject"]}]))]
pub struct Row {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// In place of `service`: any subject, such as "suite/unit".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The id of the check.
    pub assertion: String,
    /// The default is "sever".
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = words(&METHODS)))]
    pub method: Option<String>,
    /// What was broken. A newer trial replaces an older one that broke the same thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub broke: Option<String>,
    /// For the method "known-bad", the command that did the breaking. For "sever", the same as `asked`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[schemars(extend("enum" = words(&OBSERVED)))]
    pub observed: String,
    /// How the check fared with nothing broken. It gives the check's outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = words(&BASELINES)))]
    pub baseline: Option<String>,
    /// Whether the trial used "real" or "dummy" credentials. Any word but "real" counts as dummy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secrets: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
    /// The verdict of the tool that ran the trial. proofbook compares it with its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = words(&VERDICTS)))]
    pub verdict: Option<String>,
    /// Why a trial was inconclusive or an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What the check printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Replaces the file's `ran_at` for this row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ran_at: Option<String>,
    /// Replaces the file's `sweep` for this row.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub sweep: Option<bool>,
    /// The check's command or request.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    /// Whether this is a smoke check, which is run only with nothing broken.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub smoke: Option<bool>,
    /// The path of its plan, from the top of the repository; without git, from the project's root.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// The host and path of that repository.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    /// A hash of the check as it was tried.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The code that was tried. This decides for which commits a pushed result counts.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub checkout: Option<RowCheckout>,
}

/// The state of a repository during a trial.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RowCheckout {
    pub commit: String,
    /// In RFC 3339 format.
    pub committed_at: String,
    /// Hashes of the path and the content of each file of code that differed from the commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uncommitted: Option<String>,
}

impl RowCheckout {
    fn into_code(self) -> Option<TriedCode> {
        Some(TriedCode {
            committed_at: self.committed_at.parse().ok()?,
            uncommitted: Marks::parse(&self.uncommitted.unwrap_or_default())?,
            commit: self.commit,
        })
    }
}

/// Reads a value of the wrong type as absent, since another tool may have added its own field of the same name.
fn if_it_fits<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    from: D,
) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(serde_json::Value::deserialize(from)?).ok())
}

fn words<T>(table: &[(&'static str, T)]) -> Vec<&'static str> {
    table.iter().map(|(word, _)| *word).collect()
}

pub const JSON: Reader =
    Reader::new(|input| input.format == Format::Json && input.format_name() == FORMAT, from_json)
        .of_results()
        .damaged(Format::Json, r#""format"\s*:\s*"proofbook\.red-proof"#);

pub const CSV: Reader = Reader::new(|input| table(input).is_some(), from_table).of_results();

fn table(input: &Input) -> Option<Result<Table, Problem>> {
    let columns = ["service", "subject", "assertion", "observed"];
    (input.format == Format::Csv).then(|| Table::find(&input.text, &columns))?
}

fn from_json(input: &Input) -> Read {
    #[derive(Deserialize)]
    struct Keys {
        results: Vec<BTreeMap<String, IgnoredAny>>,
    }
    let file: RedProofFile = input.json()?;
    let keys = input.json::<Keys>()?.results.into_iter().flat_map(BTreeMap::into_keys);
    refuse_misspelt(&BTreeSet::from_iter(keys))?;
    let ran_at = file.ran_at.as_deref().map(date::parse).transpose()?;
    let mut trials = Vec::new();
    for (index, row) in file.results.into_iter().enumerate() {
        let place = |message| format!("{message} (at `results[{index}]`)");
        let placed = |problem: Problem| Problem { message: place(problem.message), ..problem };
        let trial = Row { sweep: row.sweep.or(file.sweep), ..row }.into_trial(input);
        let trial = trial.map_err(placed)?;
        trials.push(Trial { ran_at: trial.ran_at.or(ran_at), ..trial });
    }
    Ok(Fact::Trials(trials))
}

fn from_table(input: &Input) -> Read {
    let Some(table) = table(input).transpose()? else { return Ok(Fact::Nothing) };
    refuse_misspelt(table.columns())?;
    let rows = table.rows().map(|cells| {
        let get = |column| cells.get(column).map(str::to_owned);
        let flag = |column| keyword(cells.get(column)?).parse().ok();
        if let Some(other) = cells.get("format").filter(|name| !name.eq_ignore_ascii_case(FORMAT)) {
            return Err(unknown_format(other).at(cells.line));
        }
        let row = Row {
            service: get("service"),
            subject: get("subject"),
            assertion: get("assertion").unwrap_or_default(),
            method: get("method"),
            broke: get("broke"),
            command: get("command"),
            observed: get("observed").unwrap_or_default(),
            baseline: get("baseline"),
            secrets: get("secrets"),
            image: get("image"),
            verdict: get("verdict"),
            note: get("note"),
            output: get("output"),
            ran_at: get("ran-at"),
            sweep: flag("sweep"),
            asked: get("asked"),
            smoke: flag("smoke"),
            plan: get("plan"),
            repository: get("repository"),
            fingerprint: get("fingerprint"),
            checkout: None,
        };
        let trial = row.into_trial(input).map_err(|problem| problem.at(cells.line))?;
        Ok(Trial { line: Some(cells.line), ..trial })
    });
    rows.collect::<Result<_, _>>().map(Fact::Trials)
}

/// Refuses a field that looks like a misspelling of one that affects the verdict, such as `basline`. Other unknown
/// fields are ignored, but ignoring such a typo could make a check look proved when it is not.
fn refuse_misspelt<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<(), Problem> {
    // `smoke` is a field too, and only two letters from `broke`.
    for name in names.into_iter().filter(|name| *name != "smoke") {
        let meant = closest(name, ["baseline", "broke", "method", "secrets", "verdict"]);
        if let Some(meant) = meant.filter(|meant| meant != name) {
            let hint = format!("Did you mean `{meant}`?");
            return Err(Problem::new(format!("unknown field `{name}`"), hint));
        }
    }
    Ok(())
}

impl Row {
    fn into_trial(self, input: &Input) -> Result<Trial, Problem> {
        let scrub = input.scrub;
        let hint = "Each result needs `service` (or `subject`), `assertion` and `observed`.";
        let lacks = |field: &str| Problem::new(format!("this result lacks `{field}`"), hint);
        let subject = match (scrub.optional(self.service), scrub.optional(self.subject)) {
            (_, Some(subject)) => subject_at(input, &subject, None)?,
            (Some(service), None) => Subject::new(Kind::Service, &service),
            (None, None) => return Err(lacks("service")),
        };
        let assertion = scrub.optional(Some(&self.assertion)).ok_or_else(|| lacks("assertion"))?;
        let broken = Broken {
            method: optional("method", &self.method, &METHODS)?.unwrap_or_default(),
            observed: one_of("observed", &self.observed, &OBSERVED)?,
            stated: optional("verdict", &self.verdict, &VERDICTS)?,
            secrets: match &*keyword(self.secrets.as_deref().unwrap_or_default()) {
                "" => Secrets::Unstated,
                "real" => Secrets::Real,
                _ => Secrets::Dummy,
            },
            broke: scrub.optional(self.broke),
            command: scrub.optional(self.command.filter(|run| Some(run) != self.asked.as_ref())),
            image: scrub.optional(self.image),
            note: scrub.optional(self.note),
            ..Broken::default()
        };
        Ok(Trial {
            subject: Some(subject),
            assertion,
            ran_at: self.ran_at.as_deref().map(date::parse).transpose()?,
            broken: Some(broken),
            baseline: optional("baseline", &self.baseline, &BASELINES)?,
            word: scrub.optional(self.verdict),
            output: scrub.or_empty(self.output),
            asked: scrub.optional(self.asked),
            is_smoke: self.smoke == Some(true),
            is_of_a_sweep: self.sweep,
            stamp: self.fingerprint.map(|fingerprint| Stamp {
                fingerprint,
                plan: scrub.optional(self.plan),
                repository: self.repository,
                ..Stamp::default()
            }),
            code: self.checkout.and_then(RowCheckout::into_code),
            ..Trial::default()
        })
    }

    pub fn has_severed(&self) -> bool {
        matches!(optional("method", &self.method, &METHODS), Ok(None | Some(Method::Sever)))
    }

    /// Whether this result takes the place of an older one. A blind result (the check passed with something broken) is
    /// replaced only by a trial in which the check passed, the check failed, or the service did not boot.
    pub fn replaces(&self, old: &Self) -> bool {
        let subject = |row: &Self| {
            let service = row.service.as_ref().map(|name| Subject::new(Kind::Service, name.trim()));
            row.subject.as_ref().and_then(|id| Subject::parse(id).ok()).or(service)
        };
        let [now, then] = [self, old].map(|row| one_of("observed", &row.observed, &OBSERVED).ok());
        let is_same_trial = self.has_severed() == old.has_severed() && self.broke == old.broke;
        let is_enough = match then {
            Some(Observed::NotTried) => true,
            Some(Observed::CheckPassed) => is_same_trial && now.is_some_and(Observed::is_an_answer),
            _ => is_same_trial && now != Some(Observed::NotTried),
        };
        subject(self) == subject(old) && self.assertion == old.assertion && is_enough
    }

    /// The row that records a trial, without its subject and check.
    pub fn recording(broken: &Broken, baseline: Option<Baseline>) -> Self {
        Self {
            method: Some(word_for(broken.method, &METHODS)),
            observed: word_for(broken.observed, &OBSERVED),
            baseline: baseline.map(|baseline| word_for(baseline, &BASELINES)),
            secrets: match broken.secrets {
                Secrets::Real => Some("real".into()),
                Secrets::Dummy => Some("dummy".into()),
                Secrets::Unstated => None,
            },
            broke: broken.broke.as_ref().map(ToString::to_string),
            command: broken.command.as_ref().map(ToString::to_string),
            note: broken.note.as_ref().map(ToString::to_string),
            ..Self::default()
        }
    }
}

fn word_for<T: PartialEq>(value: T, words: &[(&str, T)]) -> String {
    words.iter().find(|(_, known)| *known == value).map_or("", |(word, _)| word).into()
}

fn optional<T: Copy>(
    field: &str,
    raw: &Option<String>,
    words: &[(&str, T)],
) -> Result<Option<T>, Problem> {
    let raw = raw.as_deref().filter(|raw| !raw.trim().is_empty());
    raw.map(|raw| one_of(field, raw, words)).transpose()
}
