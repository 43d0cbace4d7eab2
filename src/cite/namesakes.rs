//! Files with no citation that may have a test named like a cited one.
//!
//! A report may not say which file a test is in. If a cited test never ran, a pass of another test with its name must
//! not count for it, so both tests must be known. Runners also run files outside `sources`, so those are searched too.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::language::Language;
use super::model::{Role, SourceFile};
use super::{listing, scan};
use crate::config::Config;
use crate::evidence::Evidence;
use crate::source::{git, walk};

/// `listed` are the files that `sources` names.
pub fn find(
    listed: &[PathBuf],
    cited: &[SourceFile],
    config: &Config,
    evidence: &Evidence,
) -> Vec<SourceFile> {
    let mut signs = BTreeMap::<Language, BTreeSet<String>>::new();
    for (file, language) in cited.iter().filter_map(|file| Some((file, file.language?))) {
        for at in file.verified_items() {
            let inside = file.items[file.inwards(at)].iter().skip(1);
            let tests = inside.filter(|item| item.role == Role::Test).chain([&file.items[at]]);
            let tests = tests.filter(|item| item.role != Role::Group);
            let signs = signs.entry(language.family()).or_default();
            signs.extend(tests.filter_map(|test| language.sign_of_namesake(test)));
        }
    }
    // A file with a `#[path]` attribute may give a cited file another module name, so such a file is parsed too.
    if let Some(signs) = signs.get_mut(&Language::Rust) {
        signs.insert("#[path".into());
    }
    let search = |(language, signs)| Some((language, AhoCorasick::new(signs).ok()?));
    let searches: BTreeMap<_, _> = signs.into_iter().filter_map(search).collect();
    let mut paths: BTreeSet<_> = listed.iter().cloned().collect();
    // The search of the project's root passes over hidden folders, and so over the checkouts of other repositories.
    let fetched =
        cited.iter().filter_map(|file| Some(evidence.repository_at(&file.path)?.top.clone()));
    for folder in fetched.chain(folders(cited, config)).collect::<BTreeSet<_>>() {
        paths.extend(listing::under(&folder, &config.layout, &mut Vec::new()));
    }
    for file in cited {
        paths.remove(&file.path);
    }
    let parsed = paths.par_iter().filter_map(|path| {
        let language = Language::of(&path.to_string_lossy())?;
        let search = searches.get(&language.family())?;
        let text = listing::read_code(path).ok()?;
        let text = text.filter(|text| search.is_match(text) && language.may_have_tests(text))?;
        scan::read(path, &text, Vec::new(), config).file
    });
    parsed.collect()
}

/// The outermost folders in which a runner of the cited tests may have started: the project's root,
/// the folder of a saved suite, or the repository of a test that lies outside the project.
fn folders(cited: &[SourceFile], config: &Config) -> Vec<PathBuf> {
    let root = &config.layout.root;
    let suites = config.policy.suites.iter().map(|suite| walk::resolve(&root.join(&suite.dir)));
    let starts: Vec<_> = suites.chain([root.clone()]).collect();
    let mut folders = BTreeSet::new();
    for file in cited.iter().filter(|file| !file.verified_items().is_empty()) {
        folders.extend(file.path.ancestors().filter(|above| starts.iter().any(|dir| dir == above)));
        if !file.path.starts_with(root) {
            let outside = file.path.ancestors().take_while(|above| !root.starts_with(above));
            folders.extend(git::top(&file.path).or_else(|| outside.last()));
        }
    }
    let is_inner = |folder: &Path| folder.ancestors().skip(1).any(|above| folders.contains(above));
    folders.iter().filter(|folder| !is_inner(folder)).map(PathBuf::from).collect()
}
