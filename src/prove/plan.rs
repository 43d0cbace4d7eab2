//! The plan: which checks to run, and how to break things for each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::{Config, Options};
use crate::diagnostic::{Fallible, Problem};
use crate::source::{self, walk};
use crate::verdict::{Scrubber, Subject};

/// Checks, each with a command that breaks what it checks.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanFile {
    /// The service that the checks belong to.
    pub service: Option<String>,
    /// In place of `service`: any subject, such as "suite/unit".
    pub subject: Option<String>,
    /// Globs of files and folders that are not copied, such as "target".
    #[serde(default)]
    exclude: Vec<String>,
    pub check: Vec<Check>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Check {
    pub id: String,
    /// A shell command that exits 0 when all is well.
    pub run: String,
    /// A shell command that breaks the copy. Without one the check is untried.
    #[serde(alias = "known_bad")]
    pub known_bad: Option<String>,
    /// What that breaks, in a few words.
    pub breaks: Option<String>,
    /// The limit for each command, in seconds.
    #[serde(default = "default_timeout", alias = "timeout_s")]
    pub timeout_s: u32,
}

fn default_timeout() -> u32 {
    60
}

pub struct Plan {
    pub file: PlanFile,
    /// The folder that is copied.
    pub folder: PathBuf,
    pub exclude: GlobSet,
    pub scrubber: Scrubber,
}

impl Plan {
    pub fn load(path: &Path) -> Fallible<Self> {
        let parsed =
            source::text::read(path).and_then(|text| source::toml::parse(&text)).and_then(checked);
        let (file, exclude) =
            parsed.map_err(|problem| problem.error("bad-plan", &path.to_string_lossy()))?;
        let folder = walk::resolve(path).parent().map(Path::to_owned).unwrap_or_default();
        // The project's own `redact` patterns apply to what its checks print.
        let here = walk::resolve(Path::new("."));
        let project =
            folder.ancestors().chain([&*here]).find(|above| above.join("book.toml").is_file());
        let config = project
            .map(|root| Config::load(&Options { root: root.into(), ..Options::default() }))
            .transpose()?;
        Ok(Self {
            file,
            exclude,
            scrubber: config.map(|config| config.scrubber).unwrap_or_default(),
            folder,
        })
    }
}

fn checked(file: PlanFile) -> Result<(PlanFile, GlobSet), Problem> {
    match (&file.service, &file.subject) {
        (Some(service), None) if !service.trim().is_empty() => {}
        (None, Some(subject)) => drop(
            Subject::parse(subject)
                .map_err(|why| Problem::new(why, "For example: \"suite/unit\"."))?,
        ),
        _ => {
            return Err(Problem::new(
                "the plan must say whose checks these are",
                "Give either `service` or `subject`.",
            ));
        }
    }
    if file.check.is_empty() {
        return Err(Problem::new(
            "the plan has no checks",
            "Add a `[[check]]` with `id`, `run` and `known-bad`.",
        ));
    }
    let mut seen = HashSet::new();
    for check in &file.check {
        if check.id.trim().is_empty() || check.run.trim().is_empty() {
            return Err(Problem::new("a check has an empty `id` or `run`", "Fill it in."));
        }
        if !seen.insert((&check.id, &check.breaks)) {
            return Err(Problem::new(
                format!("the check `{}` is listed twice", check.id),
                "Give each its own `id`, or its own `breaks`.",
            ));
        }
    }
    let invalid =
        |error: globset::Error| Problem::new(error.to_string(), "Correct the glob in `exclude`.");
    let mut exclude = GlobSetBuilder::new();
    for glob in &file.exclude {
        exclude.add(Glob::new(glob.trim_end_matches('/')).map_err(invalid)?);
    }
    let exclude = exclude.build().map_err(invalid)?;
    Ok((file, exclude))
}
