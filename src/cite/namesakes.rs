//! Files with no citation that may have a test named like a cited one.
//!
//! A report may not say which file a test is in. If the cited test never ran, its namesake's pass
//! must not speak for it, so the join has to know both.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use aho_corasick::AhoCorasick;
use rayon::prelude::*;

use super::model::{Role, SourceFile};
use super::{Language, scan};
use crate::config::Config;

pub fn among(paths: &[&Path], cited: &[SourceFile], config: &Config) -> Vec<SourceFile> {
    let mut signs = BTreeMap::<Language, BTreeSet<String>>::new();
    for (file, language) in cited.iter().filter_map(|file| Some((file, file.language?))) {
        for at in file.verified_items() {
            let tests =
                file.inwards(at).filter(|it| *it == at || file.items[*it].role == Role::Test);
            let tests = tests.map(|it| &file.items[it]).filter(|it| it.role != Role::Group);
            signs
                .entry(language.family())
                .or_default()
                .extend(tests.filter_map(|it| language.sign_of_namesake(it)));
        }
    }
    // A file with a `#[path]` attribute may give a cited file another module name, so it is parsed
    // too.
    if let Some(signs) = signs.get_mut(&Language::Rust) {
        signs.insert("#[path".into());
    }
    let searches: BTreeMap<_, _> = signs
        .into_iter()
        .filter_map(|(language, signs)| Some((language, AhoCorasick::new(signs).ok()?)))
        .collect();
    let parsed = paths.par_iter().filter_map(|path| {
        let language = Language::of(&path.to_string_lossy())?;
        let search = searches.get(&language.family())?;
        let text = scan::read_text(path)
            .ok()
            .filter(|text| search.is_match(text) && language.may_have_tests(text))?;
        scan::parsed(path, &text, language, Vec::new(), config).ok()?.file
    });
    parsed.collect()
}
