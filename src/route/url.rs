//! Splitting, joining and comparing URLs, and paths with `/` between names.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn encode(path: &str) -> Cow<'_, str> {
    utf8_percent_encode(path, IN_PATH).into()
}

pub fn decode(url: &str) -> Cow<'_, str> {
    percent_decode_str(url).decode_utf8_lossy()
}

/// The folder and the name of a path.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whether `path` lies below `folder`, at any depth.
pub fn is_in(folder: &str, path: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Resolves `path` from `folder`: `a/b` and `../c` give `a/c`. A `..` that climbs past the top is kept.
pub fn join(folder: &str, path: &str) -> String {
    let folder = if path.starts_with('/') { "" } else { folder };
    let mut names: Vec<&str> = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            "" | "." => {}
            ".." if names.pop_if(|last| *last != "..").is_some() => {}
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// The way from the page at `url` up to the site's root: empty, or ending in `/`.
pub fn to_root(url: &str) -> String {
    "../".repeat(url.matches('/').count())
}

/// The shortest link from the page at `from` to `to`. Both are relative to the site's root.
pub fn relative(mut from: &str, mut to: &str) -> String {
    while let (Some((a, from_rest)), Some((b, to_rest))) =
        (from.split_once('/'), to.split_once('/'))
        && a == b
    {
        (from, to) = (from_rest, to_rest);
    }
    to_root(from) + to
}

/// The scheme of a URL as a browser would see it, in lower case.
pub fn scheme(url: &str) -> Option<String> {
    let (head, _) = url.split_once(':')?;
    let head: String = head.chars().filter(|c| *c > ' ').collect();
    let valid = head.starts_with(|c: char| c.is_ascii_alphabetic())
        && head.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    valid.then(|| head.to_ascii_lowercase())
}

pub fn is_web(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

/// The address of a file in a repository's web view. `path` is from the top of the repository.
pub fn of_source(web_view: &str, revision: &str, path: &str) -> String {
    format!("{web_view}/blob/{revision}/{}", encode(path))
}

/// Where the site is published.
#[derive(Clone, Debug)]
pub struct Base {
    /// `https://host`, if known.
    origin: Option<String>,
    /// Starts and ends with `/`.
    pub path: String,
}

impl Base {
    /// Reads `--base-url`. `spec`, `/spec` and `/spec/` mean the same, and a whole URL also gives the origin.
    pub fn new(given: &str) -> Self {
        let given = given.trim();
        let path_start = given
            .find("://")
            .map(|at| at + "://".len())
            .map(|host| given[host..].find('/').map_or(given.len(), |end| host + end));
        let (origin, path) = given.split_at(path_start.unwrap_or(0));
        let path = join("", &encode(&decode(path)));
        Self {
            origin: is_web(origin).then(|| origin.into()),
            path: if path.is_empty() { "/".into() } else { format!("/{path}/") },
        }
    }

    /// The whole URL of a page, if the origin is known.
    pub fn absolute(&self, url: &str) -> Option<String> {
        Some(format!("{}{}{url}", self.origin.as_ref()?, self.path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_base_is_alike() {
        for given in ["spec", "/spec", "/spec/", "https://example.org/spec"] {
            assert_eq!(Base::new(given).path, "/spec/");
        }
        assert_eq!(
            Base::new("https://example.org").absolute("a.html").unwrap(),
            "https://example.org/a.html"
        );
    }

    #[test]
    fn links_are_the_shortest_way() {
        assert_eq!(relative("a/b/c.html", "a/d.html"), "../d.html");
        assert_eq!(relative("a.html", "b/c.html"), "b/c.html");
        assert_eq!(join("a", "../../b/./c.md"), "../b/c.md");
        assert_eq!(scheme(" Java\tScript:x").as_deref(), Some("javascript"));
    }
}
