//! Loading a project: the one step that reads its files. All later steps work on what it holds.

use std::collections::BTreeSet;
use std::path::Path;

use crate::cite::Sources;
use crate::config::{Config, is_run_folder};
use crate::diagnostic::Fallible;
use crate::evidence::Evidence;
use crate::evidence::facts::Fact;
use crate::evidence::facts::snapshot::Commit;
use crate::source::git::Checkout;
use crate::spec::{Origin, Spec};

/// Everything that was read.
pub struct Project {
    pub config: Config,
    pub spec: Spec,
    pub evidence: Evidence,
    pub sources: Sources,
}

/// The names of the files that differ from the checked-out commit.
#[derive(Default)]
pub struct Uncommitted {
    pub changes: Vec<String>,
    /// What `accept` and `snapshot` wrote. These files record a review of the commit, and do not change what was reviewed.
    pub sign_off: Vec<String>,
}

impl Project {
    pub fn load(config: Config) -> Fallible<Self> {
        let (spec, evidence) = rayon::join(|| Spec::load(&config), || Evidence::load(&config));
        let (mut spec, evidence) = (spec?, evidence?);
        for (path, problem) in config.layout.ignores.doubts() {
            spec.diagnostics.push(problem.warning("unclear-ignore", &config.layout.name(&path)));
        }
        Ok(Self { sources: Sources::load(&config, &spec, &evidence), spec, evidence, config })
    }

    /// The files besides evidence that the answer rests on: the configuration, the pages with what they include,
    /// the code that cites requirements, and the earlier report that `--previous` names.
    pub fn other_inputs(&self) -> BTreeSet<&Path> {
        let Self { config, spec, sources, .. } = self;
        let pages = spec.pages.iter().filter(|page| !matches!(page.origin, Origin::Generated));
        let included = pages.clone().flat_map(|page| &page.includes).map(|include| &include.path);
        let pages = pages.map(|page| &page.path).chain(included);
        let settings = config.file.as_ref().map(|_| &config.layout.config_file);
        let previous = config.previous.as_ref().filter(|_| !config.history_only);
        let code = sources.files.iter().map(|file| &file.path);
        pages.chain(settings).chain(previous).chain(code).map(|path| &**path).collect()
    }

    /// The inputs and the tested code that differ from the checked-out commit.
    pub fn uncommitted(&self, checkout: &Checkout) -> Uncommitted {
        if checkout.is_clean() {
            return Uncommitted::default();
        }
        let Self { config: Config { layout, .. }, evidence, .. } = self;
        // A recorded run is no change to the commit. The run's record says which code the run tested.
        let data = evidence.files.iter().filter(|file| !is_run_folder(file.folder()));
        let (own, data): (Vec<_>, Vec<_>) = data
            .partition(|file| matches!(file.fact(), Some(Fact::Snapshot(_) | Fact::Accepted(_))));
        let runs = evidence.kept_runs.iter().filter(|run| run.has_this_code());
        let tested = runs.flat_map(|run| &run.record.modified);
        let tested: Vec<_> = tested.map(|path| layout.repository.join(&**path)).collect();
        let names = |paths: Vec<&Path>| {
            let changed = paths.into_iter().filter(|path| checkout.has_changed(path));
            Vec::from_iter(changed.map(|path| layout.name(path)).collect::<BTreeSet<_>>())
        };
        let inputs = data.iter().map(|file| &file.path).chain(&tested).map(|path| &**path);
        Uncommitted {
            changes: names(inputs.chain(self.other_inputs()).collect()),
            sign_off: names(own.iter().map(|file| &*file.path).collect()),
        }
    }

    /// The checked-out commit, as a snapshot stores it.
    pub fn commit(&self, checkout: &Checkout) -> Commit {
        let has_changes = !self.uncommitted(checkout).changes.is_empty();
        Commit { id: checkout.commit.clone(), has_changes }
    }
}
