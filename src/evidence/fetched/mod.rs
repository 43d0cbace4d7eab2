//! The other repositories that a project names, and the evidence in the checkouts that `proofbook pull` made of them.
//!
//! Each checkout is loaded as the project that it is, so its runs are compared with its own code under its own
//! `book.toml`. Its results are then added to ours.

mod merge;
mod plugins;
mod receipt;

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use rayon::prelude::*;

pub use receipt::{RECEIPTS, Receipt};

use super::facts::Fact;
use super::facts::plugin::Registered;
use super::{Evidence, each_fact};
use crate::config::{Config, Layout, Options, Policy, RECORD, Repository, STORE, Suite};
use crate::diagnostic::{Problem, place};
use crate::glob::{self, Pattern};
use crate::route::url;
use crate::source::date::Moment;
use crate::source::git::{self, Revision};
use crate::source::walk;
use crate::verdict::{Kind, Subject};

const CHECKOUTS: &str = "repositories";

/// A repository that `book.toml` or the plugin registry names.
pub struct Fetched {
    pub wanted: Repository,
    /// The entries of the plugin registry that name the repository.
    pub plugins: Vec<Registered>,
    /// Where the checkout is, or would be.
    pub top: PathBuf,
    /// What `pull` noted. `None` if the repository has not been pulled as it is named now.
    pub receipt: Option<Receipt>,
    /// Why the checkout does not count. `None` if it does.
    pub lack: Option<Lack>,
    /// The address of the repository's web view.
    pub web_view: Option<String>,
    /// The repository's own saved suites and `expect`, under the names that their subjects have here.
    pub suites: Vec<Suite>,
    pub expect: Vec<Subject>,
    policy: Option<Policy>,
}

pub enum Lack {
    NotPulled,
    /// The last `pull` could not fetch the repository, for this reason.
    Failed(String),
    /// `pull --at` chose the commit, and no `--as-of` says that an earlier day is being judged.
    Chosen,
    /// The last `pull` was longer ago than `outcome-max-age-days`.
    Old,
    Edited,
    /// An earlier day is being judged, and the commit was made on this later day.
    Later(Date),
    /// The repository, or the registry's entry for it, has this fault.
    Unusable(String),
}

impl Fetched {
    fn new(wanted: Repository, layout: &Layout) -> Self {
        Self {
            top: layout.store.join(CHECKOUTS).join(&wanted.name),
            plugins: Vec::new(),
            receipt: None,
            lack: Some(Lack::NotPulled),
            web_view: None,
            suites: Vec::new(),
            expect: Vec::new(),
            policy: None,
            wanted,
        }
    }

    pub fn name(&self) -> &str {
        &self.wanted.name
    }

    /// False for a repository that only the registry names and that nobody has tried to pull. Its plugins are then judged
    /// by their files in the project's own data, and block if there are none.
    pub fn is_needed(&self) -> bool {
        self.wanted.line.is_some() || self.receipt.is_some()
    }

    /// Whether the repository is missing, and may have a subject that `pattern` matches.
    pub fn may_hide(&self, pattern: &Pattern) -> bool {
        let (suites, written) = (format!("suite/{}.", self.name()), pattern.as_str());
        let start = written.find(glob::WILDCARDS).map(|wildcard| &written[..wildcard]);
        let may_be_a_suite =
            written.starts_with(&suites) || start.is_some_and(|start| suites.starts_with(start));
        let is_a_plugin =
            self.plugins.iter().any(|plugin| pattern.matches(&format!("plugin/{}", plugin.id)));
        self.lack.is_some() && self.is_needed() && (may_be_a_suite || is_a_plugin)
    }

    /// The commit whose evidence counts.
    pub fn commit(&self) -> Option<&str> {
        self.receipt.as_ref().filter(|_| self.lack.is_none())?.commit.as_deref()
    }

    /// The name that a file of the checkout has in messages and reports.
    pub fn name_of(&self, path: &Path) -> String {
        url::join(&format!("{STORE}/{CHECKOUTS}/{}", self.name()), &walk::relative(path, &self.top))
    }

    /// The address of a file of the checkout in the repository's web view.
    pub fn source_url(&self, file: &Path) -> Option<String> {
        Some(url::of_source(
            self.web_view.as_ref()?,
            self.commit()?,
            &walk::relative(file, &self.top),
        ))
    }

    /// The name that a suite has in its own repository, if the suite is this repository's.
    pub fn own_name<'s>(&self, suite: &'s Subject) -> Option<&'s str> {
        let name = suite.name().strip_prefix(self.name())?.strip_prefix('.');
        name.filter(|_| suite.kind() == Kind::Suite)
    }

    /// Whether the repository's own `any-commit` lists the subject.
    pub fn takes_any_commit(&self, subject: &Subject) -> bool {
        let own =
            self.own_name(subject).map_or(subject.clone(), |name| Subject::new(Kind::Suite, name));
        self.policy.as_ref().is_some_and(|policy| policy.takes_any_commit(&own))
    }

    /// Loads the repository's evidence, or notes why there is none.
    fn load(&mut self, outer: &Config) -> Option<Evidence> {
        if matches!(self.lack, Some(Lack::Unusable(_))) {
            return None;
        }
        self.receipt = Receipt::read(&self.wanted, &outer.layout);
        let config = self.check_receipt(&outer.policy).and_then(|()| self.configuration(outer));
        let config = config.map_err(|lack| self.lack = Some(lack)).ok()?;
        let mut evidence = Evidence::of_one_repository(&config);
        merge::rename(&mut evidence, self, &config.layout);
        plugins::add(&mut evidence, self, &config);

        let ours = |subject: &Subject| subject.of_repository(self.name());
        let suites = config.policy.suites.iter().map(|suite| suite.named(ours(&suite.subject)));
        (self.suites, self.expect) =
            (suites.collect(), config.policy.expect.iter().map(ours).collect());
        let from_ours = outer.web_view().map(|ours| git::beside(ours, &self.wanted.url));
        let from_remote = self.receipt.as_ref().and_then(|receipt| receipt.hosted_at.as_ref());
        let guessed = from_ours.filter(|_| self.wanted.url.starts_with("../"));
        let guessed = guessed.or(from_remote.map(|name| format!("https://{name}")));
        let guessed = guessed.map(|address| address.trim_end_matches(".git").into());
        self.web_view = config.web_view().map(String::from).or(guessed);
        (self.lack, self.policy) = (None, Some(config.policy));
        Some(evidence)
    }

    fn check_receipt(&self, policy: &Policy) -> Result<(), Lack> {
        let receipt = self.receipt.as_ref().ok_or(Lack::NotPulled)?;
        match &receipt.failure {
            Some(why) => Err(Lack::Failed(why.clone())),
            None if receipt.is_chosen && policy.given_day.is_none() => Err(Lack::Chosen),
            None if policy.is_stale(Some(Moment { day: receipt.day, time: None })) => {
                Err(Lack::Old)
            }
            None if !receipt.describes(&self.top) => Err(Lack::Edited),
            None if policy.as_of < policy.today => {
                let made = Revision::named(&self.top, "HEAD")
                    .and_then(|head| head.committed_at(&self.top));
                let day = made
                    .map(|at| Moment::from(at).day)
                    .filter(|day| policy.is_after_its_day(Some(*day)));
                day.map_or(Ok(()), |day| Err(Lack::Later(day)))
            }
            None => Ok(()),
        }
    }

    /// The repository's own configuration, from which no path leads out of the checkout.
    fn configuration(&self, outer: &Config) -> Result<Config, Lack> {
        let root = self.top.join(&self.wanted.root);
        let as_of = outer.policy.given_day.or(Some(outer.policy.today));
        let mut config =
            Config::load(&Options { root, as_of, ..Options::default() }).map_err(|error| {
                let file = if error.line.is_some() {
                    place(&error.file, error.line) + ": "
                } else {
                    String::new()
                };
                Lack::Unusable(outer.scrubber.text(&format!("{file}{}", error.message)).to_string())
            })?;
        let layout = &config.layout;
        let globs =
            layout.data_globs.iter().chain(&layout.plans).map(|entry| glob::fixed_part(entry));
        let folders = globs.chain(config.policy.suites.iter().map(|suite| &*suite.dir));
        let mut paths = (folders.map(|folder| walk::resolve(&layout.root.join(folder))))
            .chain(layout.data.iter().map(|data| data.path.clone()))
            .chain([layout.releases.clone()]);
        if paths.any(|path| !path.starts_with(&self.top)) {
            return Err(Lack::Unusable(
                "its book.toml names evidence or a suite outside that repository".into(),
            ));
        }
        (config.layout.sources, config.layout.specs, config.claims) =
            (Vec::new(), Vec::new(), None);
        config.scrubber = config.scrubber.with_patterns_of(&outer.scrubber);
        Ok(config)
    }
}

/// The repositories that the project names, in order of name. No checkout is read.
pub fn named_by(config: &Config) -> Vec<Fetched> {
    let may_be_the_registry =
        |file: &str| walk::extension(file) == "toml" && !file.ends_with(RECORD);
    named(&Evidence::load_some(config, may_be_the_registry), config)
}

/// `evidence` has the plugin registry.
fn named(evidence: &Evidence, config: &Config) -> Vec<Fetched> {
    let tables = config.repositories.iter().cloned();
    let mut all: Vec<_> = tables.map(|wanted| Fetched::new(wanted, &config.layout)).collect();
    for plugin in each_fact!(evidence, Fact::Registry).flat_map(|(_, plugins)| plugins) {
        let Some(name) = plugin.repo.as_deref() else { continue };
        let known = all.iter().position(|known| known.name() == name);
        let mut fault = None;
        let at = known.unwrap_or_else(|| {
            let wanted = Repository::beside(name, plugin.reference.as_deref()).unwrap_or_else(
                |Problem { message, .. }| {
                    fault = Some(format!("in the plugin registry, {message}"));
                    Repository::unusable(name)
                },
            );
            all.push(Fetched::new(wanted, &config.layout));
            all.len() - 1
        });
        let repository = &mut all[at];
        // A table in `book.toml` says where a registered repository is, in place of the registry.
        if known.is_some()
            && repository.wanted.line.is_none()
            && repository.wanted.reference != plugin.reference
        {
            fault = Some("the plugin registry names it with more than one `ref`".into());
        }
        repository.lack = fault.map(Lack::Unusable).or(repository.lack.take());
        repository.plugins.push(plugin.clone());
    }
    all.sort_by(|a, b| a.name().cmp(b.name()));
    all
}

/// Adds the evidence of each repository that the project names.
pub(super) fn add(evidence: &mut Evidence, config: &Config) {
    let mut all = named(evidence, config);
    let loaded: Vec<_> =
        all.par_iter_mut().filter_map(|repository| repository.load(config)).collect();
    merge::all(evidence, loaded);
    evidence.repositories = all;
}
