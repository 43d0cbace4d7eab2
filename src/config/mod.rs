//! Combines `book.toml` and the command line into one validated `Config`, before a command does any work.

mod file;
mod layout;
mod misplaced;
mod mkdocs;
mod options;
mod policy;
pub mod repository;
pub mod source_folder;
mod spec;
pub mod suite;
pub mod tracey;
mod unsupported;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Regex;
use toml::Spanned;

use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::redact::Scrubber;
use crate::route::{Base, OutPath, Routes, url};
use crate::source::toml::line_of;
use crate::source::{self, walk};
use crate::words::regex;

pub use file::{Book, BookToml, Build, ClaimSettings, DecisionStatus, Html, RawHtml};
pub use layout::{
    ACCEPTED, DataRoot, EDITED, Layout, Need, PULLED, RECORD, REPLACED, RUN_FILES, STAGED, STORE,
    SWEEPS, is_run_folder,
};
pub use mkdocs::{MKDOCS_FILES, MkDocs};
pub use options::Options;
pub use policy::Policy;
pub use repository::Repository;
pub use spec::Syntax;
pub use suite::Suite;

const REQUIREMENT_ID: &str = "[A-Z]+[0-9]*-R[0-9]+";

pub struct Config {
    /// The name of the configuration file. `None` if the project has no such file.
    pub file: Option<String>,
    pub book: Book,
    pub build: Build,
    pub html: Html,
    pub layout: Layout,
    /// The MkDocs configuration, if MkDocs reads its pages from the source folder.
    pub mkdocs: Option<MkDocs>,
    pub policy: Policy,
    pub repositories: Vec<Repository>,
    pub routes: Routes,
    pub base: Base,
    pub previous: Option<PathBuf>,
    /// Whether `previous` only supplies each check's history, so that the build is not compared with `previous`.
    pub history_only: bool,
    pub requirement_id: Regex,
    pub claims: Option<ClaimSettings>,
    pub raw_html: RawHtml,
    pub status_aliases: BTreeMap<String, DecisionStatus>,
    pub scrubber: Scrubber,
    pub diagnostics: Vec<Diagnostic>,
}

impl Config {
    pub fn load(options: &Options) -> Fallible<Self> {
        let root = walk::resolve(&options.root);
        if !root.is_dir() {
            let hint = "Check the path, or start one with `proofbook init`.";
            let problem = Problem::new("the project folder does not exist", hint);
            return Err(problem.error("bad-config", &options.root.to_string_lossy()));
        }
        // Look for settings in the wrong file, unless `--config` has said which file holds them.
        if options.config.is_none() {
            let top = source::git::top(&root).filter(|top| *top != root);
            misplaced::beside_book(&root, &root)?;
            top.map_or(Ok(()), |top| misplaced::beside_book(top, &root))?;
        }
        let path = match &options.config {
            Some(named) => Some(walk::resolve(named)),
            None => Some(root.join("book.toml")).filter(|path| path.symlink_metadata().is_ok()),
        };
        let name = path.as_ref().map(|path| walk::relative(path, &root));
        let text = path.map_or(Ok(String::new()), |path| source::text::read(&path));
        text.and_then(|text| Self::resolve(root, name.clone(), &text, options))
            .map_err(|problem| problem.error("bad-config", name.as_deref().unwrap_or_default()))
    }

    /// The configuration that the project would have if the configuration file held `text`.
    pub fn with_text(&self, text: &str, options: &Options) -> Result<Self, Problem> {
        Self::resolve(self.layout.root.clone(), Some(self.file_name().into()), text, options)
    }

    fn resolve(
        root: PathBuf,
        name: Option<String>,
        text: &str,
        options: &Options,
    ) -> Result<Self, Problem> {
        let file: BookToml = source::toml::parse(text)?;
        misplaced::in_book(text)?;
        let unsupported = unsupported::keys(&source::toml::parse(text)?, &root)?;
        let layout = Layout::new(root, &file, text, options)?;
        let BookToml { book, build, output, proofbook: settings } = file;
        let ignored =
            |keys: Problem| keys.warning("unsupported-key", name.as_deref().unwrap_or(""));
        let mut diagnostics = Vec::from_iter(unsupported.map(ignored));
        let Layout { root, src, .. } = &layout;
        let mkdocs = MkDocs::read(root).unwrap_or_else(|(file, problem)| {
            diagnostics.push(problem.warning("bad-navigation", file));
            None
        });
        if book.src.is_none() && !layout.has_only_specs {
            diagnostics.extend(source_folder::passed_over(root, src, mkdocs.as_ref()));
        }
        if !layout.declines_specs {
            let tracey = tracey::Tracey::read(root);
            diagnostics.extend(tracey.map_or_else(Some, |tracey| tracey.unread_pages(&layout)));
        }
        let report_dir = settings.report_dir.as_ref().map(|dir| {
            let message = "`report-dir` must be a folder inside the site";
            let problem = Problem::new(message, "Write a name such as \"report\".");
            let path = dir.get_ref().trim_start_matches("./").trim_end_matches('/');
            OutPath::new(path).ok_or(problem.at(line_of(text, dir)))
        });
        let requirement_id =
            settings.requirement_id.as_ref().map(|id| pattern(id, text)).transpose()?;
        let redact = settings.redact.iter().map(|secret| pattern(secret, text));
        let site_url = options.base_url.as_deref().or(output.html.site_url.as_deref());
        let alias = |(word, status): (&String, &_)| (source::keyword(word), *status);
        let policy = Policy::new(&settings, text, options)?;
        let repositories = settings.repository.iter().map(|(name, table)| {
            let prefix = format!("{name}.");
            if let Some(suite) =
                policy.suites.iter().find(|suite| suite.subject.name().starts_with(&prefix))
            {
                let message =
                    format!("{} is named like a suite of the repository `{name}`", suite.subject);
                return Err(Problem::new(message, "Rename the suite.").at(suite.line));
            }
            Repository::new(name, table, text)
        });
        Ok(Self {
            repositories: repositories.collect::<Result<_, _>>()?,
            policy,
            routes: Routes::new(report_dir.transpose()?.as_deref().unwrap_or("report")),
            base: Base::new(site_url.unwrap_or_default()),
            previous: options.previous.clone(),
            history_only: options.history_only,
            requirement_id: requirement_id.unwrap_or_else(|| regex!(REQUIREMENT_ID).clone()),
            claims: settings.claims.clone(),
            raw_html: settings.raw_html,
            status_aliases: settings.status_aliases.iter().map(alias).collect(),
            scrubber: Scrubber::new(redact.collect::<Result<_, _>>()?),
            mkdocs: mkdocs.filter(|mkdocs| mkdocs.folder(root) == *src),
            diagnostics,
            file: name,
            html: output.html,
            book,
            build,
            layout,
        })
    }

    /// The address of the repository's web view, if the configuration gives one.
    pub fn web_view(&self) -> Option<&str> {
        let address = self.html.git_repository_url.as_deref().filter(|given| url::is_web(given))?;
        // A book in a subfolder often gives that folder's address, such as `…/tree/main/docs`.
        let address = address.split("/tree/").next()?.trim_end_matches("/-");
        Some(address.trim_end_matches('/').trim_end_matches(".git"))
    }

    /// The address of a file in the repository's web view, if the configuration gives one.
    pub fn source_url(&self, file: &Path, revision: &str) -> Option<String> {
        let top = Some(&self.layout.repository).filter(|top| file.starts_with(top))?;
        Some(url::of_source(self.web_view()?, revision, &walk::relative(file, top)))
    }

    /// The file that a message about a setting names.
    pub fn file_name(&self) -> &str {
        self.file.as_deref().unwrap_or("book.toml")
    }
}

/// Compiles a regular expression from the configuration, whose whole text is `text`.
fn pattern(given: &Spanned<String>, text: &str) -> Result<Regex, Problem> {
    let written = given.get_ref();
    // Ids are found within sentences, where `^…$` would never match, so those anchors are removed.
    let bare = written.strip_prefix('^').and_then(|rest| rest.strip_suffix('$'));
    let message = match Regex::new(bare.unwrap_or(written)).map_err(|error| error.to_string()) {
        Ok(regex) if regex.is_match("") => format!("`{written}` matches empty text"),
        Ok(regex) => return Ok(regex),
        Err(error) => {
            let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("`{written}` is not valid: {why}")
        }
    };
    Err(Problem::new(message, "Correct the regular expression.").at(line_of(text, given)))
}
