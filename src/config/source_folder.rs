//! Which folder holds the pages, and what to say when the wrong folder may have been chosen.

use std::path::{Path, PathBuf};

use super::MkDocs;
use crate::diagnostic::{Diagnostic, Problem};
use crate::route::url;
use crate::source::git::{self, Ignores};
use crate::source::text::line_at;
use crate::source::walk::{self, resolve, slashes};
use crate::words::regex;

const SUMMARY: &str = "src/SUMMARY.md";
const STARLIGHT: &str = "src/content/docs";
pub const MOVE_INSIDE: &str = "Move it into the repository: nothing from outside is published.";

/// The source folder, which must lie inside the project. `top` is the top folder of the project's git repository.
pub fn choose(root: &Path, top: Option<&Path>, given: Option<&str>) -> Result<PathBuf, Problem> {
    let written = given.map_or_else(|| discover(root), |src| root.join(slashes(src)));
    let src = resolve(&written);
    let [named, real] = [&written, &src].map(|path| walk::relative(path, root));
    // Outside a git repository, `src = ".."` may lead out of the project's root, but a symbolic link may not.
    let is_linked = url::join("", &named) != real;
    if !src.starts_with(top.unwrap_or(root)) && (is_linked || top.is_some()) {
        let message = format!("the source folder `{named}` is outside the project");
        return Err(Problem::new(message, MOVE_INSIDE));
    }
    Ok(src)
}

/// The source folder of a project that does not set `book.src`.
pub fn discover(root: &Path) -> PathBuf {
    let candidates =
        [("content", "content"), (SUMMARY, "src"), ("docs", "docs"), (STARLIGHT, STARLIGHT)];
    let exists =
        |(sign, folder): &(&str, &str)| root.join(sign).exists() && root.join(folder).is_dir();
    let mut found: Vec<_> = candidates.into_iter().filter(exists).collect();
    // A folder that git ignores is chosen last: a project may keep private files in `content/`, and pages in `docs/`.
    let ignores = Ignores::new(git::top(root).unwrap_or(root));
    found.sort_by_cached_key(|(_, folder)| ignores.would_have(&root.join(folder).join("index.md")));
    found.first().map_or_else(|| root.into(), |(_, folder)| root.join(folder))
}

/// If mdBook, MkDocs or Starlight builds the project: the path that shows this, such as `mkdocs.yml`, and that
/// tool's source folder.
pub fn of_another_tool(root: &Path, mkdocs: Option<&MkDocs>) -> Option<(&'static str, PathBuf)> {
    let book = root.join(SUMMARY).is_file().then(|| (SUMMARY, resolve(&root.join("src"))));
    let starlight =
        || root.join(STARLIGHT).is_dir().then(|| (STARLIGHT, resolve(&root.join(STARLIGHT))));
    book.or_else(|| mkdocs.map(|mkdocs| (mkdocs.file, mkdocs.folder(root)))).or_else(starlight)
}

/// The error for a `book.src` that names a missing folder. `text` is the content of `book.toml`.
pub fn missing(src: &Path, root: &Path, text: &str) -> Problem {
    let other = of_another_tool(root, MkDocs::read(root).ok().flatten().as_ref());
    let other = other.map(|(_, folder)| folder).filter(|folder| folder.is_dir());
    let likely = other.unwrap_or_else(|| discover(root));
    let example = if likely == root { ".".into() } else { walk::relative(&likely, root) };
    let key = regex!(r"(?m)^[ \t]*(?:book\.)?src[ \t]*=").find(text);
    let message = format!("the source folder `{}` does not exist", walk::relative(src, root));
    let hint = format!(
        "Create it, or set `book.src` to the folder of your pages, such as `src = \"{example}\"`."
    );
    Problem::new(message, hint).at(key.map(|key| line_at(text, key.start())))
}

/// A warning if another tool would build a folder that lies outside the source folder `src`.
pub fn passed_over(root: &Path, src: &Path, mkdocs: Option<&MkDocs>) -> Option<Diagnostic> {
    let (file, folder) = of_another_tool(root, mkdocs)?;
    let [theirs, ours] = [&folder, src].map(|path| walk::relative(path, root));
    let message =
        format!("the pages in `{theirs}` are not read, because `{ours}` is the source folder");
    let hint = format!(
        "Under `[book]` in book.toml, set `src = \"{theirs}\"` to read them, or `src = \"{ours}\"` to leave them out."
    );
    let is_unread = folder.is_dir() && !folder.starts_with(src);
    is_unread.then(|| Problem::new(message, hint).warning("unread-folder", file))
}
