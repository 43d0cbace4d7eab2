//! What a record says of the code that its run tested.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::folder::random_digits;
use super::job::Job;
use super::mask::Mask;
use super::reports::Taken;
use crate::config::Config;
use crate::diagnostic::{Fallible, Problem};
use crate::evidence::code::{Checkout, scope};
use crate::evidence::facts::file_marks::Marks;
use crate::evidence::facts::run::Scope;
use crate::evidence::readers::run::{CODE_VERSION, RunToml};
use crate::glob;
use crate::source::{git, walk};

/// A record names at most this many modified files.
const MODIFIED_NAMED: usize = 100;

/// The checkout as it was when a command started.
pub struct Start<'c> {
    checkout: Checkout<'c>,
    scope: Scope,
    config: &'c Config,
}

/// The top folder of the repository whose code the job tests. The job may run in a build folder outside any repository.
fn top_of<'j>(job: &'j Job) -> Option<&'j Path> {
    git::top(&job.folder).or(git::top(&job.config.layout.root))
}

/// Refuses a glob in the suite's `code` that matches no file, since changes to the intended files would go unseen.
pub fn check_globs(job @ Job { config, .. }: &Job) -> Fallible<()> {
    let Some(suite) = job.suite.filter(|suite| !suite.code.is_empty()) else { return Ok(()) };
    let top = top_of(job).unwrap_or(&config.layout.root);
    let on_disk = walkdir::WalkDir::new(top).into_iter().flatten();
    let on_disk = on_disk.map(|entry| walk::relative(entry.path(), top));
    let files = git::names_not_ignored(top).unwrap_or_else(|| on_disk.collect());
    let is_idle = |glob: &&String| {
        let globs = glob::any_of(scope::of_code(glob, &config.layout, top));
        !files.iter().any(|file| globs.is_match(file))
    };
    let Some(glob) = suite.code.iter().find(is_idle) else { return Ok(()) };
    let mut message = format!("`{glob}` in `code` matches no file that git tracks or could add");
    if top != config.layout.repository {
        message += " in the repository that holds `dir`";
    }
    let problem = Problem::new(message, "Correct the glob: it is written from the project's root.");
    Err(problem.at(suite.code_line).error("bad-config", config.file_name()))
}

impl<'c> Start<'c> {
    /// `None` if git cannot read the checkout, or tracks no file of the project.
    pub fn read(job @ &Job { config, .. }: &Job<'c>) -> Option<Self> {
        let top = top_of(job)?;
        let code = job.suite.map_or(&[][..], |suite| &suite.code);
        let read = || Checkout::read(top, config, true);
        let (checkout, scope) = rayon::join(read, || scope::of_project(config, code, top));
        let checkout = checkout.ok()?;
        let is_tracked = |folder: &Path| {
            let start = walk::relative(folder, top) + "/";
            checkout.tree.paths().any(|path| start == "/" || path.starts_with(&start))
        };
        let has_code = is_tracked(&job.folder) || is_tracked(&config.layout.root);
        has_code.then_some(Self { checkout, scope, config })
    }

    /// Reads the checkout as it is now.
    pub fn read_again(&self) -> Option<Checkout<'c>> {
        let now = Checkout::read(&self.checkout.tree.top, self.config, true).ok()?;
        Some(now.reusing(&self.checkout))
    }

    pub fn describe(&self, record: &mut RunToml) {
        let (Self { checkout, scope, config }, tree) = (self, &self.checkout.tree);
        record.outside = tree.top != config.layout.repository;
        // Another repository that has no name is named after its folder. If the record had no name, the run would be
        // compared with the project's own checkout.
        let folder = tree.top.file_name().filter(|_| record.outside).map(OsStr::to_string_lossy);
        record.repository = tree.names.first().cloned().or(folder.map(String::from));
        record.commit = Some(tree.commit.clone());
        (record.code, record.code_version) = (Some(checkout.hash(scope)), Some(CODE_VERSION));
        record.checkout = git::ensure_checkout_id(&tree.top, &random_digits());
        [record.untracked, record.untracked_others] =
            [true, false].map(|counts| checkout.untracked_marks(scope, counts).written());
        record.untracked_beside_code = checkout.marks_beside_code(scope).written();
        record.executable = checkout.executable_marks(scope).written();
        record.modified = checkout.keep_code(tree.modified(), scope);
        record.modified.truncate(MODIFIED_NAMED);
        let Scope { left_out, prose, data, only, tested_pages } = scope.clone();
        (record.left_out, record.prose, record.data) = (left_out, prose, data);
        (record.only, record.tested_pages) = (only, tested_pages);
    }

    /// Adds what is known once the command has ended. `end` is the checkout as the command left it.
    pub fn complete(
        &mut self,
        record: &mut RunToml,
        taken: &Taken,
        end: Option<&Checkout>,
        mask: &Mask,
    ) {
        let (tree, before) = (&self.checkout.tree, self.scope.clone());
        // Reports must not count in the hash of the code. Those that git ignores never do, so only the rest are listed.
        let untracked: HashSet<_> = end.iter().flat_map(|end| &end.tree.untracked).collect();
        let is_seen = |path: &&PathBuf| {
            let name = walk::relative(path, &tree.top);
            tree.files.contains_key(name.as_bytes()) || untracked.contains(&name)
        };
        let reports = taken.origins.iter().filter(is_seen);
        let globs = reports.filter_map(|path| scope::glob_for(path, &tree.top));
        // A report's path may hold a credential, and is then kept out of the record.
        let is_new =
            |glob: &String| mask.file_name(glob) == *glob && !before.left_out.contains(glob);
        self.scope.left_out.extend(globs.filter(is_new));
        self.scope.tested_pages = tested_pages(&taken.page_names, &self.checkout);
        if self.scope != before {
            self.describe(record);
        }
        let Some(end) = end else {
            let fault = "git could not read the checkout when the command had ended.";
            return record.faults.push(fault.into());
        };
        record.rewritten = self.checkout.keep_code(tree.changed_in(&end.tree), &self.scope);
        record.rewritten.truncate(MODIFIED_NAMED);
        let at_start = self.checkout.present();
        let written = end.present().iter().filter(|mark| at_start.at(*mark) != Some(*mark));
        record.written = written.collect::<Marks>().written();
    }
}

/// The untracked code that a run in CI had. The job that pushes the run has only hashes of these names.
pub fn untracked_names(end: &Checkout, record: &RunToml) -> Vec<String> {
    let listed = record.untracked.as_deref().filter(|_| record.pipeline.is_some());
    let marks = listed.and_then(Marks::parse).unwrap_or_default();
    end.untracked
        .iter()
        .filter(|file| marks.at(file.mark) == Some(file.mark))
        .map(|file| file.path.clone())
        .collect()
}

/// The checkout's Markdown files that match `names`, which reports mention, for example in the name of a doctest. A
/// runner may write `docs/a.md` as `docs.a.md`.
fn tested_pages(names: &BTreeSet<String>, checkout: &Checkout) -> Vec<String> {
    if names.is_empty() {
        return Vec::new();
    }
    let from_end =
        |path: &str| Vec::from_iter(path.rsplit(['.', '/', '\\', ' ']).map(String::from));
    let file_name = |parts: &[String]| parts.get(..2).map(<[_]>::to_vec);
    let files = checkout.tree.paths().map(String::from).chain(checkout.tree.untracked.clone());
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for page in files.filter(|path| walk::is_markdown(path)) {
        let parts = from_end(&page);
        by_name.entry(file_name(&parts)).or_default().push((parts, page));
    }
    // Names are sorted by their parts in reverse, so a short form such as `a.md` comes just before `docs/a.md`.
    let names = Vec::from_iter(names.iter().map(|name| from_end(name)).collect::<BTreeSet<_>>());
    let mut pages = BTreeSet::new();
    for (at, name) in names.iter().enumerate() {
        let is_short_form = names.get(at + 1).is_some_and(|next| next.starts_with(name));
        let Some(namesakes) = by_name.get(&file_name(name)) else { continue };
        let shared = |parts: &[String]| parts.iter().zip(name).take_while(|(a, b)| a == b).count();
        let most = namesakes.iter().map(|(parts, _)| shared(parts)).max();
        for (parts, page) in namesakes {
            let fits = if is_short_form { parts == name } else { Some(shared(parts)) == most };
            pages.extend(fits.then(|| page.clone()));
        }
    }
    pages.into_iter().collect()
}
