//! The keys that turn on the layouts that a project already has.

use std::collections::BTreeSet;
use std::path::Path;

use crate::config::Syntax;
use crate::source::git::Repositories;
use crate::source::{git, regex, text, walk};
use crate::spec::recognise;

pub struct Found {
    /// Each `path`, with its `syntax`.
    pub specs: BTreeSet<(String, Syntax)>,
    sources: BTreeSet<String>,
}

impl Found {
    pub fn at(root: &Path) -> Self {
        let mut found = Self { specs: recognise::layouts(root), sources: BTreeSet::new() };
        // Tracey's configuration says which pages are the specification, and which code cites it.
        let styx = text::read(&root.join(".config/tracey/config.styx")).unwrap_or_default();
        let lists = regex!(r"\b(?:test_)?include\s*\(([^)]*)\)").captures_iter(&styx);
        let globs =
            lists.filter_map(|list| list.get(1)).flat_map(|list| list.as_str().split_whitespace());
        let globs = globs.map(|glob| glob.trim_matches(['"', ',']).to_owned());
        let (pages, code): (Vec<_>, Vec<_>) = globs
            .filter(|glob| !glob.starts_with("..") && !walk::matching(root, glob).is_empty())
            .partition(|glob| glob.ends_with(".md"));
        if !pages.is_empty() {
            found.specs.retain(|(_, syntax)| *syntax != Syntax::Tracey);
            found.specs.extend(pages.into_iter().map(|glob| (glob, Syntax::Tracey)));
        }
        found.sources =
            if code.is_empty() { [".".into()].into() } else { code.into_iter().collect() };
        found
    }

    /// A line of the table `[proofbook]`.
    pub fn sources_key(&self) -> String {
        format!(
            "sources = {}\n",
            toml::Value::from(self.sources.iter().map(|it| &**it).collect::<Vec<_>>())
        )
    }

    pub fn spec_tables(&self) -> String {
        let table = |(path, syntax): &(String, Syntax)| {
            format!(
                "\n[[proofbook.spec]]\npath = {}\nsyntax = \"{}\"\n",
                toml::Value::from(&**path),
                syntax.key()
            )
        };
        self.specs.iter().map(table).collect()
    }
}

/// The table that makes a citation a link, where the repository is on a host whose addresses are known.
pub fn repository_table(root: &Path) -> Option<String> {
    let name = Repositories::default().name_of(git::top(root)?)?.to_owned();
    let address = toml::Value::from(format!("https://{name}"));
    (name.starts_with("github.com/") || name.starts_with("gitlab.com/"))
        .then(|| format!("\n[output.html]\ngit-repository-url = {address}\n"))
}
