//! Loading a project: the one step that reads its files. All later steps work on what it holds.

use crate::cite::Sources;
use crate::config::Config;
use crate::diagnostic::Fallible;
use crate::evidence::Evidence;
use crate::spec::Spec;

/// Everything that was read.
pub struct Project {
    pub config: Config,
    pub spec: Spec,
    pub evidence: Evidence,
    pub sources: Sources,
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
}
