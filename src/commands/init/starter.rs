//! The files that a project starts with, made from the templates in `files/`.

use std::io::ErrorKind;
use std::path::Path;

use crate::diagnostic::Fallible;
use crate::output::terminal::DIM;
use crate::publish::{Existing, cannot_write, write_whole};
use crate::source::{date, git, walk};
use crate::words::regex;

pub const LINKS: &str = "data/links.toml";

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Ci {
    Github,
    Gitlab,
}

/// The lines that tell the user what became of each file.
#[derive(Default)]
pub struct Written {
    pub changed: String,
    pub kept: String,
}

impl Written {
    pub fn note(&mut self, name: &str, is_new: bool) {
        match is_new {
            true => self.changed += &format!("  created  {name}\n"),
            false => self.kept += &format!("  kept     {name} {DIM}(it exists){DIM:#}\n"),
        }
    }

    /// Writes the file at `path` from the root, unless that file exists.
    pub fn create(&mut self, root: &Path, path: impl AsRef<Path>, text: &str) -> Fallible<()> {
        let path = root.join(path);
        let exists = |kind| kind == ErrorKind::AlreadyExists && path.symlink_metadata().is_ok();
        match write_whole(&path, text.as_bytes(), Existing::Keep) {
            Err(error) if !exists(error.kind()) => return Err(cannot_write(&path, &error)),
            written => self.note(&walk::relative(&path, root), written.is_ok()),
        }
        Ok(())
    }

    pub fn create_samples(&mut self, root: &Path, with_pages: bool) -> Fallible<()> {
        self.create(root, LINKS, include_str!("files/links.toml"))?;
        if with_pages {
            self.create(root, "content/README.md", include_str!("files/home.md"))?;
            self.create(root, "content/requirements.md", include_str!("files/requirements.md"))?;
            let text =
                include_str!("files/decision.md").replace("@DATE@", &date::today().to_string());
            self.create(root, "content/decisions/0001-gate-releases-on-evidence.md", &text)?;
        }
        Ok(())
    }

    /// Returns the name of the pipeline's file, unless that file was already there.
    pub fn create_pipeline(
        &mut self,
        root: &Path,
        ci: Ci,
        has_plans: bool,
    ) -> Fallible<Option<&'static str>> {
        let (name, template) = match ci {
            Ci::Github => (".github/workflows/proofbook.yml", include_str!("files/github.yml")),
            Ci::Gitlab => (".gitlab-ci.yml", include_str!("files/gitlab.yml")),
        };
        // Hosts look for pipelines only at the top of a repository.
        let top = git::top(root).unwrap_or(root);
        let within = if top == root { ".".into() } else { walk::relative(root, top) };
        let is_new = !top.join(name).exists();
        let template = if has_plans { template.into() } else { without_prove_job(template) };
        self.create(root, top.join(name), &filled_pipeline(&template, &within))?;
        Ok(is_new.then_some(name))
    }
}

/// Takes the job `prove` out of a CI template. In a template, a blank line ends each job.
fn without_prove_job(template: &str) -> String {
    // Only that job uses the anchor `upload`, and actionlint refuses an unused anchor.
    let job_and_anchor = regex!(r"(?ms)^ *prove:.*?\n\n|&upload\s+");
    job_and_anchor.replace_all(template, "").replace("[test, prove]", "[test]")
}

/// Fills a CI template with the project's folder, and with the install script that GitHub and GitLab share.
fn filled_pipeline(template: &str, root: &str) -> String {
    let filled = regex!(r"(?m)^( *)# @INSTALL@\n").replace(template, |found: &regex::Captures| {
        let lines = include_str!("files/install.sh").lines();
        lines.map(|line| format!("{}{line}\n", &found[1])).collect::<String>()
    });
    filled.replace("\"@ROOT@\"", &serde_json::Value::from(root).to_string())
}

/// The text of a new book.toml. `keys` are its `sources` and `exclude` lines, which say where to look for citations.
pub fn book_toml(
    root: &Path,
    title: Option<String>,
    src: Option<&str>,
    keys: Option<&str>,
) -> String {
    let folder = root.file_name().map(|name| name.to_string_lossy().into_owned());
    let title = title.or(folder).unwrap_or_else(|| "Specification".into());
    let src = src.map(|src| format!("src = {}\n", toml::Value::from(src))).unwrap_or_default();
    let keys = keys.unwrap_or("# sources = [\"src\", \"tests\"]\n");
    let filled = include_str!("files/book.toml").replace("@SOURCES@", keys).replace("@SRC@", &src);
    filled.replace("@TITLE@", &toml::Value::from(title).to_string())
}
