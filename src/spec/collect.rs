//! Which files are pages, the address of each, and their order.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::addresses::PageIndex;
use super::gaps::Gaps;
use super::markdown::Dialect;
use super::nav::{self, Nav};
use super::summary::{self, Item};
use super::withheld::Withheld;
use super::{HOME, NOT_FOUND, Page, Spec, other_formats, paths};
use crate::config::{Config, Layout};
use crate::diagnostic::{Diagnostic, Fallible, Problem};
use crate::route::url;
use crate::source::text;
use crate::source::walk::{FoundPath, Listing, is_markdown, resolve};

/// Disks ignore the case of a file's name by default on these systems.
const DISKS_IGNORE_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// A specification with pages and navigation, and no requirement or decision yet. Its `assets` are
/// all the other files of the source folder.
pub fn collect(config: &Config) -> Fallible<(Spec, Gaps)> {
    let layout = &config.layout;
    let (mut listing, mut diagnostics) = (listing(layout), Vec::new());
    let has_theme = config.file.is_some() && layout.src_is_project();
    let is_theme = |file: &FoundPath| file.path.starts_with(layout.root.join("templates"));
    // A project with no configuration file may use `data` for chapters, so Markdown files there stay as pages.
    let is_chapter = |file: &FoundPath| config.file.is_none() && is_markdown(&file.relative);
    listing.files.retain(|file| !layout.is_data(&file.path) || is_chapter(file));
    listing.files.retain(|file| !(has_theme && is_theme(file)));
    // A summary is read even if git ignores it, since tools generate a summary with their pages.
    let summary = listing.files.extract_if(.., |file| file.relative == summary::FILE).next();
    let mut summary = summary.and_then(|file| {
        let items = text::read(&file.path).and_then(|text| summary::parse(&text));
        let name = layout.name(&file.path);
        items.map_err(|problem| diagnostics.push(problem.error("unreadable-page", &name))).ok()
    });
    let mut withheld = Withheld::take(&mut listing, summary.as_deref(), config)?;
    for (file, why) in listing.refused.iter().filter(|(file, _)| !layout.is_data(&file.path)) {
        diagnostics.push(why.problem().warning("skipped-file", &layout.name(&file.path)));
    }
    if !layout.src.is_dir() {
        let message = format!("the source folder `{}` does not exist", layout.name(&layout.src));
        let problem = Problem::new(message, "Create it, or remove `book.src`.");
        diagnostics.push(problem.warning("no-requirements", config.file_name()));
    }
    let (mut sources, files): (Vec<_>, Vec<_>) =
        listing.files.into_iter().partition(|file| is_markdown(&file.relative));
    diagnostics.extend(other_formats::warning(&files, &layout.root));
    let aliases = take_aliases(&mut sources);

    let dialect = Dialect::new(config, summary.is_some());
    let mut pages: Vec<_> = sources
        .into_par_iter()
        .map(|file| Page::read(file, dialect, &withheld.sites, config))
        .collect();
    pages.iter_mut().for_each(|page| page.alias = aliases.get(&page.source).cloned());
    let withheld_ids = withheld.take_drafts(&mut pages, dialect, config);
    let on_pages = pages.iter_mut().map(|page| take(&mut page.gaps));
    let gaps = Gaps::of_project(on_pages, &files, withheld_ids, config);
    address(&mut pages, &mut diagnostics);
    keep_published(&mut pages, summary.as_deref(), config);
    if let Some(items) = &mut summary {
        let unlisted = pages.iter().filter(|page| page.is_unlisted()).map(|page| &page.source);
        let off_the_menu: HashSet<_> = unlisted.chain(&withheld.drafts).collect();
        items.retain(|item| item.path.as_ref().is_none_or(|path| !off_the_menu.contains(path)));
    }
    // A source folder that is the whole project is not copied to the site.
    let copied = if layout.src_is_project() { &[] } else { &files[..] };
    add_indexes(&mut pages, copied, summary.is_some(), config);
    pages.par_sort_by_cached_key(nav::reading_order);
    nav::docusaurus::arrange(&mut pages, &files, config, &mut diagnostics);
    diagnostics.extend(pages.iter_mut().flat_map(|page| take(&mut page.diagnostics)));

    let copied = copied.iter().map(|file| &file.relative);
    let mut paths = pages.iter().map(|page| &page.source).chain(copied);
    if let Some(clash) = paths.find(|path| config.routes.reserves(path)) {
        let hint = "Rename the folder, or set `report-dir` under `[proofbook]` to another name.";
        let problem = Problem::new("this is in the folder where generated pages go", hint);
        return Err(problem.error("report-dir-clash", &layout.name(&layout.src.join(clash))));
    }
    let nav = match (summary, config.mkdocs.as_ref().filter(|mkdocs| mkdocs.keys.nav.is_array())) {
        (Some(items), _) => summary::navigation(&items, &pages, config, &mut diagnostics),
        (_, Some(site)) => nav::mkdocs::read(site, &pages, &withheld.drafts, &mut diagnostics),
        (None, None) => nav::infer(Nav::default(), pages.iter()),
    };
    let assets = files.into_iter().map(|file| (file.relative, file.path)).collect();
    Ok((Spec { pages, nav, assets, withheld, dialect, diagnostics, ..Spec::default() }, gaps))
}

/// The files of the source folder, and the pages that `[[proofbook.spec]]` adds to them.
fn listing(layout: &Layout) -> Listing {
    let has_own = layout.src.is_dir() && !layout.has_only_specs;
    let mut all = if has_own { layout.list(&layout.src) } else { Listing::default() };
    if layout.specs.is_empty() {
        return all;
    }
    let mut seen: HashSet<_> = all.files.iter().map(|file| file.path.clone()).collect();
    for path in layout.specs.iter().flat_map(|spec| &spec.matches) {
        let mut paths = vec![path.clone()];
        if path.is_dir() {
            let Listing { files, refused, .. } = layout.list(path);
            paths = files.into_iter().map(|file| file.path).collect();
            all.refused.extend(refused);
        }
        for path in paths.into_iter().filter(|path| !layout.is_excluded(path)) {
            let relative = layout.place_in_site(&path);
            if is_markdown(&relative) && seen.insert(path.clone()) {
                all.files.push(FoundPath { path, relative });
            }
        }
    }
    all
}

/// Removes each README that is only a symbolic link to the index beside it, and each index that links so to a README.
/// Returns a map from the path of the page that stays to the path of the removed link.
fn take_aliases(sources: &mut Vec<FoundPath>) -> BTreeMap<String, String> {
    let is_link = |(link, page): &(&FoundPath, &FoundPath)| {
        // On a disk that has no symbolic links, git checks a link out as a file that holds the target's name.
        link.path.is_symlink() && resolve(&link.path) == resolve(&page.path)
            || text::read(&link.path).is_ok_and(|target| target == url::split(&page.relative).1)
    };
    let (mut by_folder, mut aliases) = (BTreeMap::new(), BTreeMap::new());
    for file in sources.iter().filter(|file| paths::is_readme_or_index(&file.relative)) {
        let Some(other) = by_folder.insert(url::split(&file.relative).0, file) else { continue };
        let pair = [(other, file), (file, other)].into_iter().find(is_link);
        aliases.extend(pair.map(|(link, page)| (page.relative.clone(), link.relative.clone())));
    }
    let links: BTreeSet<_> = aliases.values().collect();
    sources.retain(|file| !links.contains(&file.relative));
    aliases
}

/// Gives each page its URL: `a/b.md` is `a/b.html`. A README is its folder's index, unless an `index.md` is.
fn address(pages: &mut Vec<Page>, diagnostics: &mut Vec<Diagnostic>) {
    let is_named = |page: &Page, stem: &str| paths::stem(&page.source).eq_ignore_ascii_case(stem);
    let indexes = pages.iter().filter(|page| is_named(page, "index"));
    let indexed: HashSet<String> = indexes.map(|page| page.folder().into()).collect();
    // The URLs in use, grouped by their lower-case form, so that `A.html` is seen to clash with `a.html`.
    let mut taken = HashMap::<String, Vec<String>>::default();
    pages.retain_mut(|page| {
        let mut path = format!("{}.html", paths::without_extension(&page.source));
        if is_named(page, "readme") && indexed.contains(page.folder()) {
            let message = format!("index.md is this folder's index, so this page is {path}");
            let problem = Problem::new(message, "Keep one of the two.");
            diagnostics.push(problem.warning("readme-beside-index", &page.file));
        } else if paths::is_readme_or_index(&page.source) {
            path = url::join(page.folder(), HOME);
        }
        page.url = url::encode(&path).into();
        let twins = taken.entry(path.to_lowercase()).or_default();
        let is_free = !twins.contains(&path);
        let clash = twins.first().map(|twin| match is_free {
            true => format!("{path} and {twin} are one file on a disk that ignores case"),
            false => format!("another page is already {path}"),
        });
        twins.push(path);
        let Some(message) = clash else { return true };
        let problem = Problem::new(message, "Rename one of the two.");
        let can_be_written = is_free && !DISKS_IGNORE_CASE;
        let report = if can_be_written { Problem::warning } else { Problem::error };
        diagnostics.push(report(problem, "duplicate-page", &page.file));
        can_be_written
    });
}

/// Drops two kinds of page, unless a published page links to them. One is a file that is only a part of other pages. The
/// other is a page that `SUMMARY.md` leaves out, unless it has a requirement, is a decision record, is marked
/// `unlisted`, or comes from outside the source folder. A page with an error is always kept.
fn keep_published(pages: &mut Vec<Page>, summary: Option<&[Item]>, config: &Config) {
    let includes = pages.iter().flat_map(|page| &page.includes).filter(|file| file.is_fragment);
    let included: HashSet<_> = includes.map(|file| &file.path).collect();
    if included.is_empty() && summary.is_none() {
        return;
    }
    let index = PageIndex::new(pages);
    let stands_alone = |page: &Page| {
        let is_fragment = included.contains(&page.path) && !page.is_index();
        let counts = summary.is_none()
            || page.is_unlisted()
            || page.header.is_some()
            || !page.outline.definitions.is_empty()
            || !page.path.starts_with(&config.layout.src);
        let has_error = page.diagnostics.iter().any(Diagnostic::is_error);
        page.url == NOT_FOUND || has_error || counts && !is_fragment
    };
    let mut pending: Vec<_> = (0..pages.len()).filter(|at| stands_alone(&pages[*at])).collect();
    pending.extend(summary.into_iter().flatten().flat_map(|item| index.find(item.path.as_ref()?)));
    let mut published = vec![false; pages.len()];
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut published[at], true) {
            let links = pages[at].outline.links.iter().map(|link| &link.written);
            let target = |link: &String| index.find(&paths::linked(pages[at].folder(), link)?);
            pending.extend(links.filter(|link| !link.starts_with('#')).filter_map(target));
        }
    }
    let mut published = published.into_iter();
    pages.retain(|_| published.next().unwrap_or(true));
}

/// Generates an index for each folder that has none among the pages or the `copied` files.
/// A book's front page is its first chapter, so a book's top folder gets no index.
fn add_indexes(pages: &mut Vec<Page>, copied: &[FoundPath], is_book: bool, config: &Config) {
    let listed = pages.iter().filter(|page| !page.is_unlisted());
    let mut folders = BTreeSet::from_iter((!is_book || pages.is_empty()).then_some(""));
    folders.extend(listed.flat_map(|page| paths::folders_above(&page.source)));
    for page in pages.iter().filter(|page| page.is_index()) {
        folders.remove(page.folder());
    }
    for file in copied.iter().filter(|file| url::split(&file.relative).1 == HOME) {
        folders.remove(url::split(&file.relative).0);
    }
    let indexes: Vec<_> = folders.iter().map(|folder| Page::generated(folder, config)).collect();
    pages.extend(indexes);
}
