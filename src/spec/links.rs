//! Where each link and image leads, and which files are published because a link leads to them.

use std::path::PathBuf;

use foldhash::HashMap;
use rayon::prelude::*;

use super::addresses::{self, PageIndex};
use super::scan::WrittenLink;
use super::{HOME, Page, Spec, Target, include, other_formats, paths};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::route::{ASSETS, LLMS, PRINT, url};
use crate::source::sha256;
use crate::source::walk::{self, Refusal};
use crate::words::regex;

/// The length of the hash of its path that is put before a linked image's name, so that two `logo.png` do not clash.
const HASH_DIGITS: usize = 8;

const IMAGES: [&str; 9] = ["apng", "avif", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp"];
/// Schemes that run code in the reader's browser.
const UNSAFE: [&str; 3] = ["javascript", "vbscript", "data"];

/// Resolves every link. `spec.assets` starts as all the files beside the pages, and ends as only those to publish.
pub fn resolve_all(spec: &mut Spec, config: &Config) {
    let index = &PageIndex::new(&spec.pages);
    let resolve = |(from, page)| {
        Resolver { spec, config, index, from, page, resolved: Resolved::default() }.run()
    };
    let resolved: Vec<_> = spec.pages.par_iter().enumerate().map(resolve).collect();
    // Some files are published only if a link leads to them: a page in a format that we do not read, a Docusaurus file
    // whose name or folder starts with `_`, and every file if the source folder is the whole project.
    let is_copied = !config.layout.src_is_project();
    spec.assets.retain(|path, file| {
        is_copied && !other_formats::is_page(path) && !spec.withheld.sites.is_partial(file)
    });
    for (page, resolved) in spec.pages.iter_mut().zip(resolved) {
        page.targets = resolved.targets;
        spec.assets.extend(resolved.assets);
        spec.diagnostics.extend(resolved.diagnostics);
    }
}

/// Resolves the links of `page`, whose position among the pages is `from`.
struct Resolver<'a> {
    spec: &'a Spec,
    config: &'a Config,
    index: &'a PageIndex<'a>,
    from: usize,
    page: &'a Page,
    resolved: Resolved,
}

#[derive(Default)]
struct Resolved {
    targets: Vec<(String, Target)>,
    assets: Vec<(String, PathBuf)>,
    diagnostics: Vec<Diagnostic>,
}

impl Resolver<'_> {
    fn run(mut self) -> Resolved {
        for link in &self.page.outline.links {
            let target = self.target(link).unwrap_or_else(|Problem { message, hint, .. }| {
                let message = format!("the link to `{}` is broken: {message}", link.written);
                self.warn("broken-link", link, Problem::new(message, hint));
                Target::Broken
            });
            self.resolved.targets.push((link.written.clone(), target));
        }
        if self.page.includes.iter().any(|file| file.is_partial) {
            self.break_ambiguous();
        }
        self.resolved.targets.sort_by(|a, b| a.0.cmp(&b.0));
        self.resolved.targets.dedup();
        self.resolved
    }

    /// A page has one target for each way of writing a link. But `a.png` in a partial from another folder is not the
    /// page's own `a.png`. Both links are then shown as broken, so that neither leads to the wrong file.
    fn break_ambiguous(&mut self) {
        let links = &self.page.outline.links;
        let (mut first, mut ambiguous) = (HashMap::default(), HashMap::default());
        for (link, (_, target)) in links.iter().zip(&self.resolved.targets) {
            if *first.entry(&link.written).or_insert(target) != target {
                ambiguous.entry(&link.written).or_insert(link.offset);
            }
        }
        for (at, link) in links.iter().enumerate() {
            let Some(offset) = ambiguous.get(&link.written) else { continue };
            self.resolved.targets[at].1 = Target::Broken;
            if *offset == link.offset {
                let message = format!(
                    "`{}` means two files, because a partial from another folder has that link too",
                    link.written
                );
                let hint =
                    "Write one of the two links in another way, such as with or without `./`.";
                self.warn("broken-link", link, Problem::new(message, hint));
            }
        }
    }

    fn warn(&mut self, code: &'static str, link: &WrittenLink, problem: Problem) {
        self.resolved.diagnostics.push(self.page.warning(code, link.offset, problem));
    }

    /// Where a link leads. The error says why the link is broken.
    fn target(&mut self, link: &WrittenLink) -> Result<Target, Problem> {
        let Self { spec, config, index, page, .. } = *self;
        let written = &*link.written;
        if written.starts_with(['#', '?']) || written.is_empty() {
            return Ok(self.on_page(self.from, link));
        }
        let Some((from_src, path)) = self.paths(link) else { return Ok(self.external(link)) };
        let path = self.in_mkdocs(written, &path).unwrap_or(path);
        if let Some(found) = index.find(&path) {
            return Ok(self.on_page(found, link));
        }
        // The Rust Reference links to a requirement by its bare id.
        if let Some(marked) = spec.requirements.get(written).filter(|rule| rule.prefix().is_some())
        {
            let url = format!("{}#{}", spec.pages[marked.page].url, url::encode(written));
            return Ok(Target::Site(url));
        }
        let [_, query, fragment] = paths::link_parts(written);
        let address = |path: &str| format!("{}{query}{fragment}", url::encode(path));
        // An image that git ignores is published if the page embeds it, since it is then taken to be generated.
        let is_shown = || is_media(&path) && page.shows(written);
        let generated_picture = || spec.withheld.ignored.get(&path).filter(|_| is_shown());
        if let Some(file) = spec.assets.get(&path).or_else(generated_picture) {
            self.resolved.assets.push((path.clone(), file.clone()));
            return Ok(Target::Site(address(&path)));
        }
        let in_static = config.layout.root.join("static").join(&path);
        let is_static = !path.starts_with("..") && in_static.is_file();
        if is_static && config.layout.is_private(&in_static) {
            let admitted = config.layout.fence.admit(&in_static).ok();
            let file = admitted.filter(|_| is_shown() && config.file.is_some());
            self.resolved.assets.push((path.clone(), file.ok_or_else(ignored_by_git)?));
        }
        let is_redirect =
            config.html.redirect.keys().any(|old| old.trim_start_matches('/') == path);
        let is_generated = config.routes.reserves(&path) || [PRINT, LLMS].contains(&&*path);
        if is_generated || is_redirect || is_static {
            let name = if walk::extension(&path).is_empty() && !is_static { HOME } else { "" };
            return Ok(Target::Generated(address(&url::join(&path, name))));
        }
        self.elsewhere(&from_src, fragment, is_shown()).or_else(|problem| {
            let found = index.find_by_address(page, written).ok_or(problem)?;
            Ok(self.on_page(found, link))
        })
    }

    /// The target of a link to the page at the position `to`. Warns if that page lacks the link's anchor.
    fn on_page(&mut self, to: usize, link: &WrittenLink) -> Target {
        let (spec, page) = (self.spec, &self.spec.pages[to]);
        let [_, query, fragment] = paths::link_parts(&link.written);
        let anchor = url::decode(fragment.trim_start_matches('#'));
        if !has_anchor(spec, to, &anchor) {
            if let Some(id) =
                self.config.mkdocs.as_ref().and_then(|_| addresses::heading(page, &anchor))
            {
                return Target::Site(format!("{}{query}#{}", page.url, url::encode(id)));
            }
            let headings = page.outline.headings.iter().map(|heading| &*heading.id);
            let requirements = &spec.requirements.all[spec.requirements.on_page(to)];
            let known = headings.chain(requirements.iter().map(|requirement| &*requirement.id));
            let hint =
                suggest(&anchor, known, "Link to a heading or requirement that the page has.");
            let message =
                format!("`{}` leads to a page that has no anchor `{anchor}`", link.written);
            self.warn("dead-anchor", link, Problem::new(message, hint));
        }
        Target::Site(format!("{}{query}{fragment}", page.url))
    }

    fn external(&mut self, link: &WrittenLink) -> Target {
        let is_picture = regex!("^data:image/(?:png|jpeg|gif|webp);").is_match(&link.written);
        let scheme = url::scheme(&link.written).unwrap_or_default();
        if is_picture || !UNSAFE.contains(&&*scheme) {
            return Target::Verbatim(link.written.clone());
        }
        let message = format!("a `{scheme}:` link was dropped");
        self.warn("unsafe-link", link, Problem::new(message, "Link to a page or a file instead."));
        Target::Broken
    }

    /// In a MkDocs site, resolves a link from the page's URL (`a/b/`) and not from its file (`a/b.md`).
    /// `from_file` is where the link leads from the file. MkDocs prefers `from_file` if it exists.
    fn in_mkdocs(&self, written: &str, from_file: &str) -> Option<String> {
        self.config.mkdocs.as_ref().filter(|mkdocs| mkdocs.has_directory_urls())?;
        let Spec { assets, withheld, .. } = self.spec;
        let is_file = |path: &str| assets.contains_key(path) || withheld.ignored.contains_key(path);
        let path = addresses::from_directory(self.page, written).filter(|_| !is_file(from_file))?;
        (self.index.find(&path).is_some() || is_file(&path)).then_some(path)
    }

    /// Where a link leads, as a path from the source folder and as a path in the site. The two differ for
    /// the pages that `[[proofbook.spec]]` brings from elsewhere. `None` for a link to another site.
    fn paths(&self, WrittenLink { written, offset, .. }: &WrittenLink) -> Option<(String, String)> {
        let layout = &self.config.layout;
        let partial =
            include::partial_at(&self.page.includes, *offset).and_then(|file| file.path.parent());
        if layout.specs.is_empty() || written.starts_with('/') {
            let folder = partial.map(|folder| walk::relative(folder, &layout.src));
            let path = paths::linked(folder.as_deref().unwrap_or(self.page.folder()), written)?;
            return Some((path.clone(), path));
        }
        let path = paths::linked(&layout.name(partial.or(self.page.path.parent())?), written)?;
        let above = path.split('/').take_while(|name| *name == "..").count();
        let below = path.splitn(above + 1, '/').nth(above).unwrap_or_default();
        let file = layout.root.ancestors().nth(above).unwrap_or(&layout.root).join(below);
        let from_src = walk::relative(&file, &layout.src);
        let is_joined = layout.specs.iter().any(|spec| spec.holds(&file));
        let in_site = if is_joined { layout.place_in_site(&file) } else { from_src.clone() };
        Some((from_src, in_site))
    }

    /// Resolves a link to a repository file that is not part of the site. An image is copied to the site, and a link to
    /// any other file leads to the repository's web site.
    fn elsewhere(&mut self, path: &str, fragment: &str, is_shown: bool) -> Result<Target, Problem> {
        let (layout, withheld) = (&self.config.layout, &self.spec.withheld);
        let (folder, name) = url::split(path);
        let file = match layout.fence.admit(&walk::resolve(&layout.src.join(path))) {
            Ok(file) => file,
            Err(Refusal::Dangling) => {
                let neighbours = self.spec.pages.iter().filter(|page| page.folder() == folder);
                let names = neighbours.map(|page| url::split(&page.source).1);
                let hint = suggest(name, names, "Correct the path, or add the file.");
                return Err(Problem::new("there is no such file", hint));
            }
            Err(refusal) => return Err(refusal.problem()),
        };
        if !is_shown && layout.is_private(&file) {
            return Err(ignored_by_git());
        } else if withheld.sites.exclude(&file) || withheld.drafts.contains(path) {
            let hint = "Remove the link; or remove what marks the file as a draft, or excludes it.";
            return Err(Problem::new("that file is kept off the site", hint));
        }
        if file.is_file() && IMAGES.contains(&&*walk::extension(path)) && !layout.is_excluded(&file)
        {
            let copy = format!("{ASSETS}/files/{}-{name}", sha256(path.as_bytes(), HASH_DIGITS));
            let target = Target::Site(format!("{}{fragment}", url::encode(&copy)));
            self.resolved.assets.push((copy, file));
            return Ok(target);
        }
        let url = self.config.source_url(&file, "HEAD").map(|url| Target::Verbatim(url + fragment));
        let hint =
            "Move it into the source folder, or set `git-repository-url` to link to it there.";
        url.ok_or_else(|| Problem::new("that file is not part of the site", hint))
    }
}

fn ignored_by_git() -> Problem {
    let hint = "If anyone may read the file, have git track it, or list it in the navigation if it is a page. If not, remove the link.";
    Problem::new("git ignores that file, so it is not published", hint)
}

fn is_media(path: &str) -> bool {
    let kind = mime_guess::from_path(path).first();
    kind.is_some_and(|kind| matches!(kind.type_().as_str(), "image" | "video" | "audio"))
}

fn has_anchor(spec: &Spec, page: usize, anchor: &str) -> bool {
    matches!(anchor, "" | "top")
        || spec.requirements.get(anchor).is_some_and(|found| found.page == page)
        || spec.pages[page].outline.anchors.contains(anchor)
}

/// The URL of each link to an anchor that its page does not have.
pub fn dead_ends(spec: &Spec) -> impl Iterator<Item = &String> {
    let index = PageIndex::new(&spec.pages);
    spec.pages.iter().flat_map(|page| &page.targets).filter_map(move |(_, target)| {
        let Target::Site(address) = target else { return None };
        let (path, anchor) = address.split_once('#')?;
        let page = index.find(&url::decode(path))?;
        (!has_anchor(spec, page, &url::decode(anchor))).then_some(address)
    })
}
