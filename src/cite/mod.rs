//! Reads source files, and gives their citations, each on the function or test that it belongs to.
//!
//! Nothing here reads a report. `assess` joins the tests to their verdicts.

mod attach;
pub mod duvet;
mod finder;
mod language;
mod languages;
mod listing;
mod model;
mod muted;
mod namesakes;
mod near_misses;
mod outline;
mod packages;
mod scan;
mod tracked;
mod written;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;

use crate::config::{Config, Layout};
use crate::diagnostic::Diagnostic;
use crate::evidence::{Evidence, Fetched};
use crate::source::git;
use crate::source::walk::slashes;
use crate::spec::Spec;
use finder::Finder;
use packages::Packages;
use scan::Scanned;

pub use language::Language;
pub use languages::is_named_like_a_test;
pub use model::{ANY, Citation, Cited, Item, On, Role, SourceFile, Verb};
pub use outline::joined;
pub use written::is_test_type;

#[derive(Default)]
pub struct Sources {
    /// The files that hold a citation, and the files that may have a test named like a cited one, in order of name.
    pub files: Vec<SourceFile>,
    /// The path of every file that `sources` or a tracker names, by its file name.
    by_file_name: HashMap<OsString, Vec<PathBuf>>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Sources {
    pub fn load(config: &Config, spec: &Spec, evidence: &Evidence) -> Self {
        let mut diagnostics = Vec::new();
        let mut paths = listing::files(config, evidence, &mut diagnostics);
        let asked = tracked::tests(evidence);
        let unlisted: Vec<_> = asked.keys().filter(|path| paths.insert((**path).into())).collect();
        let mut duvet = duvet::folder_warning(&config.layout);
        let (paths, finder) = (Vec::from_iter(paths), Finder::new(spec, config));
        let scan = |path: &PathBuf| scan::scan(path, asked.contains_key(&**path), &finder, config);
        let scanned: Vec<_> = paths.par_iter().map(scan).collect();
        let mut files = Vec::new();
        for (path, Scanned { mut file, problems, duvet_line }) in paths.iter().zip(scanned) {
            // A file that a tracker names, and `sources` does not, is read only for its tests. The
            // citations in its comments are dropped, with their warnings.
            if unlisted.binary_search(&&&**path).is_ok() {
                file.iter_mut().for_each(|file| file.citations.clear());
            } else {
                diagnostics.extend(problems);
                let warning = |line| duvet::warning(&config.layout.name(path), Some(line));
                duvet = duvet.or_else(|| duvet_line.map(warning));
            }
            if let Some(tests) = asked.get(&**path) {
                let unparsed = || SourceFile::unparsed(path, config.layout.name(path));
                tracked::cite(file.get_or_insert_with(unparsed), tests, spec);
            }
            files.extend(file);
        }
        diagnostics.extend(duvet.filter(|_| !config.layout.declines_specs));
        files.extend(namesakes::find(&paths, &files, config, evidence));
        files.sort_by(|a, b| a.name.cmp(&b.name));
        give_homes(&mut files, config);
        for file in &mut files {
            if let Some(other) = evidence.repository_at(&file.path) {
                file.repository = Some(other.name().into());
            }
        }
        let mut by_file_name = HashMap::<_, Vec<_>>::default();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_owned();
            by_file_name.entry(name).or_default().push(path);
        }
        Self { files, by_file_name, diagnostics }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.by_file_name.values().flatten()
    }

    /// The parsed file that a mutation report calls `path`, which may lack some folders at its start.
    /// `hash` is the hash of the file's source, if the report embeds the source. `repository` is the report's.
    pub fn named(
        &self,
        path: &str,
        hash: Option<&String>,
        repository: Option<&Fetched>,
        layout: &Layout,
    ) -> Option<&SourceFile> {
        let path = PathBuf::from(slashes(path));
        let alike = self.by_file_name.get(path.file_name()?)?;
        let is_there = |known: &Path| {
            repository
                .map_or(!known.starts_with(&layout.store), |other| known.starts_with(&other.top))
        };
        let alike: Vec<_> =
            alike.iter().filter(|known| known.ends_with(&path) && is_there(known)).collect();
        let parsed = |path: &&PathBuf| {
            let name = layout.name(path);
            Some(&self.files[self.files.binary_search_by(|file| file.name.cmp(&name)).ok()?])
        };
        if let [only] = &alike[..] {
            return parsed(only);
        }
        let whole = [repository.map_or(&layout.repository, |other| &other.top), &layout.root]
            .map(|top| top.join(&path));
        let same_text = alike.iter().filter_map(parsed).find(|file| Some(&file.hash) == hash);
        same_text.or_else(|| parsed(alike.iter().find(|known| whole.contains(known))?))
    }
}

fn give_homes(files: &mut [SourceFile], config: &Config) {
    let mut packages = Packages::default();
    for file in files.iter_mut() {
        let Some(language) = file.language else { continue };
        let root = &config.layout.root;
        let beside_root = || root.ancestors().find(|above| file.path.starts_with(above));
        let top = git::top(&file.path).or_else(beside_root).unwrap_or(root);
        file.homes = language.homes(&file.path, top, &mut packages);
        file.package = packages.name_of(&file.path, top);
    }
    languages::mount_modules(files);
}

/// Reads `text` as a file of each language, and gives how many citations were found in all.
#[cfg(any(fuzzing, test))]
pub fn read_as_each_language(text: &str, spec: &Spec, config: &Config) -> usize {
    let finder = Finder::new(spec, config);
    let count = |name: &str| {
        Language::of(name)?.readings(text, Some(text));
        let path = config.layout.root.join(name);
        Some(scan::read(&path, text, finder.find(text, name), config).file?.citations.len())
    };
    ["a.rs", "a.py", "a.js", "a.ts", "a.go", "a.java", "a.cs"].into_iter().filter_map(count).sum()
}
