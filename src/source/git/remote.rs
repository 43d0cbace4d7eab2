//! The addresses of remotes, and the names that they give a repository.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::command::git;
use crate::source::walk::slashes;
use crate::words::regex;

/// The names that the remotes give the repository at `top`. The name from `origin` comes first.
pub fn names(top: &Path) -> Vec<String> {
    let listed = git(top, r"config --get-regexp ^remote\..*\.url$").unwrap_or_default();
    let mut remotes: Vec<_> = listed.lines().filter_map(|line| line.split_once(' ')).collect();
    remotes.sort_by_key(|(key, _)| *key != "remote.origin.url");
    remotes.into_iter().filter_map(|(_, address)| repository_at(address)).collect()
}

/// The names of repositories, cached so that git is asked once for each repository.
#[derive(Default)]
pub struct Repositories(HashMap<PathBuf, Option<String>>);

impl Repositories {
    /// The repository's host and path, with no scheme, user or `.git`, such as `forge.example/team/shop`.
    pub fn name_of(&mut self, top: &Path) -> Option<&str> {
        self.0.entry(top.into()).or_insert_with(|| names(top).into_iter().next()).as_deref()
    }
}

/// The host and path in a remote's address. `None` if the address is a folder on this machine.
pub fn repository_at(address: &str) -> Option<String> {
    let with_scheme = regex!(r"^[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::[0-9]*)?/(.+?)(?:\.git)?/?$");
    let like_scp = regex!(r"^(?:[^/@]+@)?([^/:@]{2,}):/?([^/].*?)(?:\.git)?/?$");
    let found = with_scheme.captures(address).or_else(|| like_scp.captures(address))?;
    Some(format!("{}/{}", &found[1], &found[2]))
}

/// The host in a remote's address, in lower case. `None` if the address is a folder on this machine.
pub fn host_of(address: &str) -> Option<String> {
    Some(repository_at(address)?.split('/').next()?.to_lowercase())
}

/// Resolves `url` as git resolves a submodule's: from `host:team/spec.git`, `../shop` is `host:team/shop`. A `url` that
/// starts with neither `./` nor `../` is whole already.
pub fn beside(origin: &str, url: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.into();
    }
    // The start holds the host, which no `..` may remove.
    let start = regex!(r"^(?:[A-Za-z+]+://[^/]*/?|[^/\\]*:[/\\]?|/)?")
        .find(origin)
        .map_or("", |start| start.as_str());
    let path = slashes(&origin[start.len()..]);
    let mut names: Vec<_> = path.split('/').filter(|name| !matches!(*name, "" | ".git")).collect();
    for name in url.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name != ".." || names.pop_if(|last| *last != "..").is_none() {
            names.push(name);
        }
    }
    format!("{start}{}", names.join("/"))
}

/// `text` without the user and the password of any URL in it. A token may stand in the place of either.
pub fn without_credentials(text: &str) -> String {
    regex!(r"://[^\s/]*@|://[^\s/:]*:[^\s@0-9][^\s@]*@").replace_all(text, "://").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_address_is_resolved_as_a_submodule_s_is() {
        for (origin, url, whole) in [
            (
                "https://job:t@forge.example/team/spec.git/",
                "../shop",
                "https://job:t@forge.example/team/shop",
            ),
            (
                "https://forge.example/team/spec",
                "../../other/shop.git",
                "https://forge.example/other/shop.git",
            ),
            ("git@forge.example:spec.git", "../shop", "git@forge.example:shop"),
            ("file:///srv/spec", "../shop", "file:///srv/shop"),
            ("/srv/spec/.git", "../shop", "/srv/shop"),
            ("../remotes/spec", "../shop", "../remotes/shop"),
            ("/srv/spec", "https://forge.example/shop", "https://forge.example/shop"),
        ] {
            assert_eq!(beside(origin, url), whole);
        }
        let said = "cannot reach 'https://token@a.example/x' or 'https://u:p@ss@b.example:8/y'";
        assert_eq!(
            without_credentials(said),
            "cannot reach 'https://a.example/x' or 'https://b.example:8/y'"
        );
    }

    #[test]
    fn every_address_of_a_repository_gives_one_name_without_its_credentials() {
        for address in [
            "https://forge.example/team/shop",
            "https://job:s3cret@forge.example/team/shop.git/",
            "ssh://git@forge.example:2222/team/shop.git",
            "git@forge.example:team/shop.git",
        ] {
            let name = repository_at(address);
            assert_eq!(name.as_deref(), Some("forge.example/team/shop"), "{address}");
        }
        for address in ["/srv/shop.git", "file:///srv/shop", "../shop", r"C:\shop"] {
            assert_eq!(repository_at(address), None, "{address}");
        }
    }
}
