//! Reads one file as a page, or generates a folder's index.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::decision::{self, Header};
use super::extensions::{self, hidden, mdx};
use super::gaps::Gaps;
use super::layouts::{self, recognise};
use super::markdown::{self, Dialect, PageText, Spanned};
use super::other_sites::OtherSites;
use super::scan::{self, Outline};
use super::{HOME, Origin, Page, front_matter, include, paths, unread};
use crate::config::Config;
use crate::diagnostic::Problem;
use crate::route::url;
use crate::source::walk::{FoundPath, extension};
use crate::source::{self, limits};

/// The most digits in a number that only orders files, such as the `20` of `20-fees.md`, and is left out of the title.
/// A longer number, such as a year, stays in the title.
const ORDER_DIGITS: usize = 3;

impl Page {
    pub(super) fn read(
        found: FoundPath,
        dialect: Dialect,
        sites: &OtherSites,
        config: &Config,
    ) -> Self {
        let FoundPath { path, relative: source } = found;
        let file = config.layout.name(&path);
        let mut page = Self { source, file, path, origin: Origin::Written, ..Self::default() };
        if let Err(problem) = page.fill(dialect, sites, config) {
            page.text = PageText::default();
            page.diagnostics.push(problem.clone().error("unreadable-page", &page.file));
            page.origin = Origin::Unreadable(problem);
        }
        if page.title.is_empty() {
            page.title = match paths::is_readme_or_index(&page.source) || page.is_feature_spec() {
                true => folder_title(page.folder(), config),
                false => title_from(paths::stem(&page.source)),
            };
        }
        page
    }

    fn fill(
        &mut self,
        dialect: Dialect,
        sites: &OtherSites,
        config: &Config,
    ) -> Result<(), Problem> {
        let bytes = source::text::read_bytes(&self.path, limits::TEXT_BYTES)?;
        self.sha256 = source::sha256(&bytes, source::ALL_DIGITS);
        let mut text = source::text::decode(&bytes)?;
        let (front_matter, body_start, flaw) = front_matter::split(&text);
        self.front_matter = front_matter;
        self.diagnostics.extend(flaw.map(|flaw| flaw.warning("bad-front-matter", &self.file)));
        let first_line = source::text::line_at(&text, body_start);
        text.drain(..body_start);
        let site = sites.docusaurus_of(&self.path).unwrap_or(&config.layout.root);
        let expanded = include::expand(text, first_line, &self.path, site, config);
        for problem in expanded.problems {
            self.diagnostics.push(problem.error("missing-include", &self.file));
        }
        self.text.text = expanded.text;
        self.line_map = expanded.lines;
        self.includes = expanded.files;
        markdown::mend_markers(&mut self.text.text);

        // The page is scanned without smart punctuation, which would change the ids of headings.
        let dialect = Dialect { smart_punctuation: false, ..dialect };
        let common = markdown::parse_common(&self.text.text, dialect);
        self.text.is_mdx = mdx::is_mdx(&self.source, &self.text, &common)
            || self.includes.iter().any(|file| file.is_partial)
            || hidden::is_any_among(&common, &self.text, &config.requirement_id);
        if self.text.is_mdx {
            self.left_out = mdx::read(&self.text).left_out;
        }
        let extended = extensions::parse(&self.text, self.text.is_mdx, &common, dialect);
        let events = extended.as_ref().unwrap_or(&common);
        self.outline = self.scan(events, config)?;
        if config.layout.syntaxes_of(&self.path).is_empty() {
            self.unread_syntax = recognise::syntax_of(&self.file, &self.text);
        }
        let given = expanded.title.as_deref().or(self.front_matter.get("title"));
        let heading = self.outline.title.as_deref();
        let full_heading = heading.filter(|heading| heading.contains(given.unwrap_or_default()));
        self.title = full_heading.or(given).unwrap_or_default().into();
        self.header = decision::header_of(self, events, config).map(Box::new);
        // Most pages need no line number after this, so the page does not keep this index of lines.
        let lines = LazyCell::new(|| source::text::Lines::new(&self.text));
        let line = |offset| self.line_map.source_line(lines.at(offset));
        let place = |offset| (self.file.clone(), line(offset));
        self.gaps = Gaps::on_page(&self.text, events, &self.outline.definitions, place, config);
        for unread in unread::find(&self.text, events, &self.includes) {
            let problem = unread.problem().at(line(unread.offset));
            self.diagnostics.push(problem.warning("unread-syntax", &self.file));
            if unread.may_hide_requirements() {
                self.gaps.inclusion.get_or_insert_with(|| place(unread.offset));
            }
        }
        if extended.is_some() && extension(&self.source) != "mdx" {
            let outline = self.scan(&common, config).unwrap_or_default();
            self.keep_stored_wording(outline, decision::header_of(self, &common, config));
        }
        Ok(())
    }

    fn scan(&self, events: &[Spanned<'_>], config: &Config) -> Result<Outline, Problem> {
        let scanned = scan::scan(&self.text, events, config);
        let mut outline = scanned.map_err(|(offset, problem)| problem.at(self.line(offset)))?;
        for syntax in config.layout.syntaxes_of(&self.path) {
            outline.add(layouts::define(syntax, &self.file, &self.text, events));
        }
        Ok(outline)
    }

    /// Takes each requirement's extent and a record's header blocks from `common` and `header`, which come from parsing
    /// the page without call-outs, tabs or MDX. The hashes in `accepted.toml` rely on that parse for `.md` pages. A
    /// requirement that only that parse finds is added, so that the gate does not miss it.
    fn keep_stored_wording(&mut self, common: Outline, header: Option<Header>) {
        let (own, mut lost) = (&mut self.outline.definitions, Vec::new());
        let ids: HashSet<_> = own.iter().map(|defined| defined.id.clone()).collect();
        for stored in common.definitions {
            match own.binary_search_by_key(&stored.offset, |defined| defined.offset) {
                Ok(at) => own[at].source = stored.source,
                Err(_) => lost.extend((!ids.contains(&stored.id)).then_some(stored)),
            }
        }
        self.outline.add(lost);
        if let (Some(own), Some(common)) = (&mut self.header, header) {
            own.blocks = common.blocks;
        }
    }

    pub(super) fn generated(folder: &str, config: &Config) -> Self {
        let url = url::encode(&url::join(folder, HOME)).into();
        let title = folder_title(folder, config);
        Self { source: format!("{folder}/"), url, title, ..Self::default() }
    }
}

fn folder_title(folder: &str, config: &Config) -> String {
    match url::split(folder).1 {
        "" => config.book.title.clone().unwrap_or_else(|| "Contents".into()),
        name => title_from(name),
    }
}

/// `20-release_notes` is "Release notes"; `b-running` is "B · Running".
fn title_from(name: &str) -> String {
    let capitalised = |words: &str| {
        let mut letters = words.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let words = name.replace(['-', '_'], " ");
    let is_order = |word: &str| word.len() <= ORDER_DIGITS && word.parse::<u16>().is_ok();
    match words.split_once(' ') {
        Some((first, rest)) if is_order(first) && !rest.is_empty() => capitalised(rest),
        Some((first, rest)) if first.len() == 1 => [first, rest].map(capitalised).join(" · "),
        _ if matches!(name, "adr" | "adrs") => "Decisions".into(),
        _ => capitalised(&words),
    }
}
