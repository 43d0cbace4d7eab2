//! The files of a plugin in its own repository. Such a repository has many other files, so only these are read: the
//! manifest, the target, the report, and the recordings that the manifest names.

use super::Fetched;
use crate::config::Config;
use crate::evidence::account::Account;
use crate::evidence::facts::Fact;
use crate::evidence::found::{Found, Promise};
use crate::evidence::home::Home;
use crate::evidence::{DataFile, Evidence, each_fact};
use crate::route::{OutPath, url};
use crate::source::walk::{self, slashes};
use crate::verdict::{Kind, Subject};

const USUAL_FILES: [&str; 3] = ["plugin.toml", "targets.toml", "proofs.json"];

/// Adds the plugins that the registry places in `repository`. If it places none there, a plugin in the repository's own
/// root is added, under the id in its manifest.
pub fn add(evidence: &mut Evidence, repository: &Fetched, config: &Config) {
    let mut all = Vec::new();
    for plugin in &repository.plugins {
        let given = [&plugin.manifest, &plugin.targets, &plugin.report];
        let beside_manifest = url::split(plugin.manifest.as_deref().unwrap_or_default()).0;
        let paths = given.into_iter().zip(USUAL_FILES).map(|(given, usual)| {
            given.as_deref().map_or_else(|| url::join(beside_manifest, usual), slashes)
        });
        all.extend(read(paths.collect(), Some(&plugin.id), repository, config));
    }
    let usual = USUAL_FILES.map(|name| url::join(&repository.wanted.root, name));
    if repository.plugins.is_empty() && repository.top.join(&usual[2]).is_file() {
        all.extend(read(usual.into(), None, repository, config));
    }
    for file in all {
        match evidence.files.iter_mut().find(|known| known.path == file.path) {
            Some(known) => *known = file,
            None => evidence.files.push(file),
        }
    }
}

fn read(
    paths: Vec<String>,
    id: Option<&str>,
    repository: &Fetched,
    config: &Config,
) -> Vec<DataFile> {
    let mut account = Account::default();
    let add = |account: &mut Account, mut paths: Vec<String>| {
        paths.sort();
        paths.dedup();
        let inside = paths.iter().filter_map(|path| OutPath::new(&url::join("", path)));
        let paths = inside.map(|path| repository.top.join(&*path)).filter(|path| path.is_file());
        let found = paths.map(|path| {
            let name = repository.name_of(&path);
            Found { name, path, promise: Promise::Named, is_pointed_at: true, ..Found::default() }
        });
        account.add(&Vec::from_iter(found), &config.scrubber);
    };
    add(&mut account, paths);
    let (mut recordings, mut own_id) = (Vec::new(), None);
    for (file, manifest) in each_fact!(account, Fact::Manifest) {
        let path = walk::relative(&file.path, &repository.top);
        for definition in &manifest.definitions {
            let declared = definition.expected.iter().map(|(claimed, _)| &claimed.fixture);
            let names = definition.fixture.iter().chain(declared);
            recordings.extend(names.map(|name| url::join(url::split(&path).0, &slashes(name))));
        }
        own_id = manifest.id.clone();
    }
    add(&mut account, recordings);
    let plugin = Subject::new(Kind::Plugin, id.or(own_id.as_deref()).unwrap_or(repository.name()));
    account
        .files
        .into_iter()
        .map(|file| DataFile { home: Home::Filed(plugin.clone()), ..file })
        .collect()
}
