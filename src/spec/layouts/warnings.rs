//! A layout that is turned on and has no requirement, and one that has some and is not turned on.

use std::collections::BTreeMap;

use super::{recognise, sought};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Problem};
use crate::route::url;
use crate::spec::{Page, Requirements};

// Implements: PB-R38
pub fn of(pages: &[Page], requirements: &Requirements, config: &Config) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for root in &config.layout.specs {
        let foreign = requirements.all.iter().filter(|it| it.details.is_some());
        if !foreign.map(|it| &pages[it.page]).any(|page| root.holds(&page.path)) {
            let (path, syntax) = (&root.glob, root.syntax);
            let message = match root.matches.is_empty() {
                true => format!(
                    "`{path}` matches nothing, so it has no requirement in the syntax `{}`",
                    syntax.key()
                ),
                false => format!("`{path}` has no requirement in the syntax `{}`", syntax.key()),
            };
            let hint = format!("Correct `path` or `syntax`. What is sought is {}.", sought(syntax));
            let problem = Problem::new(message, hint).at(root.line);
            warnings.push(problem.warning("no-requirements", config.file_name()));
        }
    }
    warnings.extend(unread(pages, config));
    warnings
}

/// One warning for each syntax, at the first place where it was seen.
fn unread(pages: &[Page], config: &Config) -> Vec<Diagnostic> {
    let layout = &config.layout;
    if layout.declines_specs {
        return Vec::new();
    }
    let is_unread = |folder: &str| {
        let path = layout.root.join(folder);
        let is_named = layout.specs.iter().any(|it| it.base.starts_with(&path) || it.holds(&path));
        !is_named && !layout.is_excluded(&path) && !layout.is_private(&path)
    };
    let mut seen = BTreeMap::new();
    for (folder, syntax) in recognise::usual_folders(&layout.root, is_unread) {
        seen.insert(syntax, (folder, folder));
    }
    for (syntax, file) in pages.iter().filter_map(|page| Some((page.unread_syntax?, &*page.file))) {
        let folder = url::split(file).0;
        let path = if syntax.has_features() { url::split(folder).0 } else { folder };
        seen.entry(syntax).or_insert((file, if path.is_empty() { "." } else { path }));
    }
    let warning = |(syntax, (file, path)): (crate::config::Syntax, (&str, &str))| {
        let message = format!("this holds {} requirements, which are not read", syntax.title());
        let hint = format!(
            "To read them, add `[[proofbook.spec]]` to {}, with `path = \"{path}\"` and `syntax = \"{}\"`. To leave them, set `spec = []` under `[proofbook]`, or list them under `exclude`.",
            config.file_name(),
            syntax.key()
        );
        Problem::new(message, hint).warning("unread-layout", file)
    };
    seen.into_iter().map(warning).collect()
}
