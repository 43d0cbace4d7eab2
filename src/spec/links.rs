//! Where each link and image leads, and which files that publishes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use foldhash::HashMap;
use rayon::prelude::*;

use super::addresses::{self, Addresses};
use super::withheld::Withheld;
use super::{HOME, Page, Requirements, other_formats};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Problem, suggest};
use crate::route::{ASSETS, LLMS, PRINT, url};
use crate::source::sha256;
use crate::source::walk::{self, Refusal, composed};

/// A hash of its path keeps a published file apart from others of the same name.
const HASH_DIGITS: usize = 8;

const IMAGES: [&str; 9] = ["apng", "avif", "gif", "ico", "jpeg", "jpg", "png", "svg", "webp"];
/// Schemes that run code in the reader's browser.
const UNSAFE: [&str; 3] = ["javascript", "vbscript", "data"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A URL relative to the site's root.
    Site(String),
    /// The same, for a page that proofbook generates.
    Generated(String),
    /// A URL that is used as it stands.
    Verbatim(String),
    Broken,
}

/// A link that is not to another site, taken apart.
pub struct Local<'a> {
    /// From the source folder, decoded.
    pub path: String,
    query: &'a str,
    fragment: &'a str,
}

impl<'a> Local<'a> {
    pub fn new(folder: &str, written: &'a str) -> Option<Self> {
        if written.starts_with("//") || url::scheme(written).is_some() {
            return None;
        }
        let (rest, fragment) = written.split_at(written.find('#').unwrap_or(written.len()));
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        Some(Self { path: url::join(folder, &url::decode(path)), query, fragment })
    }
}

/// Finds a page by its source, its output or its folder.
pub struct PageIndex(HashMap<String, usize>);

impl PageIndex {
    pub fn new(pages: &[Page]) -> Self {
        let mut index = HashMap::default();
        for (position, page) in pages.iter().enumerate() {
            index.insert(composed(&page.source), position);
            index.extend(page.alias.as_ref().map(|alias| (composed(alias), position)));
            index.insert(composed(&url::decode(&page.url)), position);
        }
        Self(index)
    }

    pub fn find(&self, path: &str) -> Option<usize> {
        let get = |path: &str| self.0.get(path).copied();
        get(path).or_else(|| {
            let (path, (folder, name)) = (composed(path), url::split(path));
            // mdBook books link to a README as `index.md` or as `README.html`.
            let as_index =
                matches!(name, "index.md" | "README.html").then(|| url::join(folder, HOME));
            get(&path)
                .or_else(|| get(&url::join(&path, HOME)))
                .or_else(|| get(&as_index?))
                .or_else(|| get(&format!("{path}.md")))
                .or_else(|| get(&format!("{path}.mdx")))
        })
    }
}

/// Resolves every link, and gives the files to publish. `files` are those beside the pages.
pub fn resolve_all(
    pages: &mut [Page],
    files: BTreeMap<String, PathBuf>,
    withheld: &Withheld,
    requirements: &Requirements,
    config: &Config,
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeMap<String, PathBuf> {
    let (index, addresses) = (PageIndex::new(pages), Addresses::new(pages));
    let resolver =
        Resolver { index, addresses, pages, files: &files, withheld, requirements, config };
    let resolved: Vec<_> =
        (0..pages.len()).into_par_iter().map(|page| resolver.page(page)).collect();
    let mut assets = if config.layout.src_is_project() { BTreeMap::new() } else { files };
    // The source of a page that could not be read is published only if a link leads to it.
    // So is a file that Docusaurus gives no address.
    assets.retain(|path, file| !other_formats::is_page(path) && !withheld.sites.is_partial(file));
    for (page, resolved) in pages.iter_mut().zip(resolved) {
        page.targets = resolved.targets;
        assets.extend(resolved.assets);
        diagnostics.extend(resolved.diagnostics);
    }
    assets
}

struct Resolver<'a> {
    pages: &'a [Page],
    index: PageIndex,
    addresses: Addresses<'a>,
    files: &'a BTreeMap<String, PathBuf>,
    withheld: &'a Withheld,
    requirements: &'a Requirements,
    config: &'a Config,
}

#[derive(Default)]
struct Resolved {
    targets: Vec<(String, Target)>,
    assets: Vec<(String, PathBuf)>,
    diagnostics: Vec<Diagnostic>,
}

type Flaw = (&'static str, Problem);

impl Resolver<'_> {
    fn page(&self, index: usize) -> Resolved {
        let (page, mut resolved) = (&self.pages[index], Resolved::default());
        let line = page.line_finder();
        for link in &page.outline.links {
            let (target, flaw) = self.link(index, &link.written, &mut resolved.assets);
            resolved.diagnostics.extend(
                flaw.map(|(code, problem)| problem.at(line(link.offset)).warning(code, &page.file)),
            );
            resolved.targets.push((link.written.clone(), target));
        }
        resolved.targets.sort_by(|a, b| a.0.cmp(&b.0));
        resolved.targets.dedup();
        resolved
    }

    fn link(
        &self,
        from: usize,
        written: &str,
        assets: &mut Vec<(String, PathBuf)>,
    ) -> (Target, Option<Flaw>) {
        let Some((local, path)) = self.local(&self.pages[from], written) else {
            return external(written);
        };
        let path = self.in_mkdocs(&self.pages[from], written, &path).unwrap_or(path);
        let (Local { query, fragment, .. }, path) = (&local, &path);
        let to_page = |page: usize| {
            let anchor = url::decode(fragment.trim_start_matches('#'));
            let (url, flaw) = (&self.pages[page].url, self.dead_anchor(page, &anchor, written));
            let is_mkdocs = flaw.is_some() && self.config.mkdocs.is_some();
            match is_mkdocs.then(|| addresses::heading(&self.pages[page], &anchor)).flatten() {
                Some(id) => (Target::Site(format!("{url}{query}#{}", url::encode(id))), None),
                None => (Target::Site(format!("{url}{query}{fragment}")), flaw),
            }
        };
        if written.starts_with(['#', '?']) || written.is_empty() {
            return to_page(from);
        }
        if let Some(page) = self.index.find(path) {
            return to_page(page);
        }
        // The Rust Reference links to a requirement by its bare id.
        if let Some(marked) = self.requirements.get(written).filter(|it| it.prefix().is_some()) {
            let url = format!("{}#{}", self.pages[marked.page].url, url::encode(written));
            return (Target::Site(url), None);
        }
        let address = |path: &str| format!("{}{query}{fragment}", url::encode(path));
        // A picture that git ignores is a generated one, if the page shows it.
        let is_shown = || is_media(path) && self.pages[from].shows(written);
        if let Some(file) =
            self.files.get(path).or(self.withheld.ignored.get(path).filter(|_| is_shown()))
        {
            assets.push((path.clone(), file.clone()));
            return (Target::Site(address(path)), None);
        }
        let is_redirect =
            self.config.html.redirect.keys().any(|old| old.trim_start_matches('/') == path);
        let in_static = self.config.layout.root.join("static").join(path);
        let is_static = !path.starts_with("..") && in_static.is_file();
        if is_static && self.config.layout.is_private(&in_static) {
            let admitted = self.config.layout.fence.admit(&in_static).ok();
            let Some(file) = admitted.filter(|_| is_shown() && self.config.file.is_some()) else {
                return broken(written, ignored_by_git());
            };
            assets.push((path.clone(), file));
        }
        let is_generated =
            self.config.routes.reserves(path) || [PRINT, LLMS].contains(&path.as_str());
        if is_generated || is_redirect || is_static {
            let is_folder = walk::extension(path).is_empty() && !is_static;
            return (
                Target::Generated(address(&url::join(path, if is_folder { HOME } else { "" }))),
                None,
            );
        }
        let problem = match self.elsewhere(&local, is_shown(), assets) {
            Ok(target) => return (target, None),
            Err(problem) => problem,
        };
        if let Some(page) = self.addresses.find(&self.pages[from], written, &self.index) {
            return to_page(page);
        }
        broken(written, problem)
    }

    /// In a MkDocs site, resolves a link from the page's URL (`a/b/`) and not from its file
    /// (`a/b.md`). `from_file` is where it leads from the file; MkDocs prefers that if it exists.
    fn in_mkdocs(&self, page: &Page, written: &str, from_file: &str) -> Option<String> {
        self.config.mkdocs.as_ref().filter(|it| it.has_directory_urls())?;
        let is_file =
            |path: &str| self.files.contains_key(path) || self.withheld.ignored.contains_key(path);
        let exists = |path: &String| self.index.find(path).is_some() || is_file(path);
        addresses::from_directory(page, written).filter(|path| !is_file(from_file) && exists(path))
    }

    /// A link as a path from the source folder, and as one in the site. The two differ for the
    /// pages that `[[proofbook.spec]]` brings from elsewhere.
    fn local<'w>(&self, page: &Page, written: &'w str) -> Option<(Local<'w>, String)> {
        let layout = &self.config.layout;
        let Some(folder) =
            page.path.parent().filter(|_| !layout.specs.is_empty() && !written.starts_with('/'))
        else {
            let local = Local::new(page.folder(), written)?;
            let in_site = local.path.clone();
            return Some((local, in_site));
        };
        let local = Local::new(&walk::relative(folder, &layout.root), written)?;
        let above = local.path.split('/').take_while(|name| *name == "..").count();
        let below = local.path.splitn(above + 1, '/').nth(above).unwrap_or_default();
        let file = layout.root.ancestors().nth(above).unwrap_or(&layout.root).join(below);
        let from_src = walk::relative(&file, &layout.src);
        let is_joined = layout.specs.iter().any(|spec| spec.holds(&file));
        let in_site = if is_joined { layout.place_in_site(&file) } else { from_src.clone() };
        Some((Local { path: from_src, ..local }, in_site))
    }

    /// A file of the repository that is not content: an image is published, the rest is linked at its source.
    fn elsewhere(
        &self,
        local: &Local<'_>,
        is_shown: bool,
        assets: &mut Vec<(String, PathBuf)>,
    ) -> Result<Target, Problem> {
        let layout = &self.config.layout;
        let file = layout.fence.admit(&walk::resolve(&layout.src.join(&local.path))).map_err(
            |refusal| match refusal {
                Refusal::Dangling => {
                    let folder = url::split(&local.path).0;
                    let neighbours = self
                        .pages
                        .iter()
                        .filter(|page| page.folder() == folder)
                        .map(|page| url::split(&page.source).1);
                    Problem::new(
                        "there is no such file",
                        suggest(
                            url::split(&local.path).1,
                            neighbours,
                            "Correct the path, or add the file.",
                        ),
                    )
                }
                other => other.problem(),
            },
        )?;
        if !is_shown && layout.is_private(&file) {
            return Err(ignored_by_git());
        } else if self.withheld.sites.exclude(&file) || self.withheld.drafts.contains(&local.path) {
            let hint = "Remove the link; or remove what marks the file as a draft, or excludes it.";
            return Err(Problem::new("that file is kept off the site", hint));
        }
        if file.is_file()
            && IMAGES.contains(&&*walk::extension(&local.path))
            && !layout.is_excluded(&file)
        {
            let published = format!(
                "{ASSETS}/files/{}-{}",
                sha256(local.path.as_bytes(), HASH_DIGITS),
                url::split(&local.path).1
            );
            let target = Target::Site(format!("{}{}", url::encode(&published), local.fragment));
            assets.push((published, file));
            return Ok(target);
        }
        let at_source =
            self.config.source_url(&file, "HEAD").map(|url| Target::Verbatim(url + local.fragment));
        at_source.ok_or_else(|| {
            Problem::new(
                "that file is not part of the site",
                "Move it into the source folder, or set `git-repository-url` to link to it there.",
            )
        })
    }

    fn dead_anchor(&self, index: usize, anchor: &str, written: &str) -> Option<Flaw> {
        let page = &self.pages[index];
        if has_anchor(self.pages, self.requirements, index, anchor) {
            return None;
        }
        let requirements =
            self.requirements.all[self.requirements.on_page(index)].iter().map(|it| it.id.as_str());
        let known =
            page.outline.headings.iter().map(|heading| heading.id.as_str()).chain(requirements);
        let hint = suggest(anchor, known, "Link to a heading or requirement that the page has.");
        Some((
            "dead-anchor",
            Problem::new(
                format!("`{written}` leads to a page that has no anchor `{anchor}`"),
                hint,
            ),
        ))
    }
}

fn broken(written: &str, Problem { message, hint, .. }: Problem) -> (Target, Option<Flaw>) {
    let message = format!("the link to `{written}` is broken: {message}");
    (Target::Broken, Some(("broken-link", Problem::new(message, hint))))
}

fn ignored_by_git() -> Problem {
    Problem::new(
        "git ignores that file, so it is not published",
        "If anyone may read the file, have git track it, or list it in the navigation if it is a page. If not, remove the link.",
    )
}

fn is_media(path: &str) -> bool {
    let kind = mime_guess::from_path(path).first();
    kind.is_some_and(|kind| matches!(kind.type_().as_str(), "image" | "video" | "audio"))
}

fn has_anchor(pages: &[Page], requirements: &Requirements, index: usize, anchor: &str) -> bool {
    matches!(anchor, "" | "top")
        || requirements.get(anchor).is_some_and(|found| found.page == index)
        || pages[index].outline.anchors.contains(anchor)
}

/// The URLs that authors link to, and whose anchors their pages do not have.
pub fn dead_ends(spec: &super::Spec) -> impl Iterator<Item = &String> {
    let index = PageIndex::new(&spec.pages);
    let targets = spec.pages.iter().flat_map(|page| &page.targets);
    targets.filter_map(move |(_, target)| {
        let Target::Site(address) = target else { return None };
        let (path, anchor) = address.split_once('#')?;
        let page = index.find(&url::decode(path))?;
        (!has_anchor(&spec.pages, &spec.requirements, page, &url::decode(anchor)))
            .then_some(address)
    })
}

fn external(written: &str) -> (Target, Option<Flaw>) {
    let is_picture = ["png", "jpeg", "gif", "webp"]
        .iter()
        .any(|kind| written.starts_with(&format!("data:image/{kind};")));
    match url::scheme(written).filter(|scheme| UNSAFE.contains(&&**scheme) && !is_picture) {
        Some(scheme) => (
            Target::Broken,
            Some((
                "unsafe-link",
                Problem::new(
                    format!("a `{scheme}:` link was dropped"),
                    "Link to a page or a file instead.",
                ),
            )),
        ),
        None => (Target::Verbatim(written.into()), None),
    }
}
