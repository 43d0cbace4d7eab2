//! Finds every file in the data folders. Each is either to be read, or ignored for a stated reason.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::file::Ignored;
use super::found::{Found, Promise, never_read};
use super::home::{self, Home};
use super::input::Format;
use super::pulled;
use crate::config::{Config, DataRoot, Layout, Need, RECORD, STORE, SWEEPS, is_run_folder};
use crate::diagnostic::{Diagnostic, Problem};
use crate::redact::Scrubber;
use crate::route::url;
use crate::source::keyword;
use crate::source::walk::{self, Refusal, slashes};

/// The folders of `target` in which Maven and nextest write reports. CI downloads keep these paths.
const BUILT_REPORTS: [&str; 3] =
    ["surefire-reports", "failsafe-reports", crate::runners::marks::STORE];

#[derive(Default)]
pub struct Discovery {
    pub files: Vec<Found>,
    pub ignored: Vec<Ignored>,
    /// The subject of each folder that is, or lies inside, a subject's own folder such as `suites/unit`.
    pub filed: Vec<Home>,
    /// The path and the [`Home`] (which gives the subject) of each folder that `proofbook run` made.
    pub run_folders: Vec<(String, Home)>,
    pub absent: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `new_run` is the folder of a run that was recorded after `config` was loaded, so `config` may not list it as data.
pub fn discover(config: &Config, new_run: Option<&Path>) -> Discovery {
    let layout = &config.layout;
    let mut finder = Finder { layout, scrub: &config.scrubber, found: Discovery::default() };
    layout.data.iter().for_each(|root| finder.add_root(root));
    if let Some(path) = new_run.filter(|path| !layout.is_in_a_data_root(path)) {
        finder.add_folder(path, path, false);
    }
    if layout.releases.is_dir() {
        for entry in layout.list(&layout.releases).files {
            let file = finder.file(entry.path, Home::default(), false);
            finder.found.files.extend(file.is_release.then_some(file));
        }
    }
    let filed = finder.found.filed.len();
    for folder in [pulled::RUNS, SWEEPS].map(|name| layout.pulled.join(name)) {
        if folder.is_dir() {
            finder.add_folder(&layout.pulled, &folder, false);
        }
    }
    let mut found = finder.found;
    found.filed.truncate(filed);
    pulled::leave_out_copies(&mut found, layout);
    // A file that two entries of `data` lead to is kept once, with the subject that the first entry gave it.
    // `is_pointed_at` is set if either entry names the file itself, and not just its folder.
    let pointed_at = found.files.iter().filter(|file| file.is_pointed_at);
    let pointed_at: HashSet<_> = pointed_at.map(|file| file.name.clone()).collect();
    let mut seen = HashSet::new();
    found.files.retain(|file| seen.insert(file.name.clone()));
    found.files.iter_mut().for_each(|file| file.is_pointed_at = pointed_at.contains(&file.name));
    found.files.sort_by(|a, b| a.name.cmp(&b.name));
    found.ignored.retain(|file| seen.insert(file.name.clone()));
    found
}

struct Finder<'a> {
    layout: &'a Layout,
    scrub: &'a Scrubber,
    found: Discovery,
}

impl Finder<'_> {
    fn add_root(&mut self, DataRoot { path, need }: &DataRoot) {
        let (is_absent, name) = (path.symlink_metadata().is_err(), self.layout.name(path));
        if path.is_dir() {
            self.add_folder(path, path, false);
        } else if *need == Need::Argument {
            let (path, promise) = (path.clone(), Promise::Named);
            let file = Found { name, path, promise, is_pointed_at: true, ..Found::default() };
            self.found.files.push(file);
        } else if !is_absent && !self.layout.is_excluded(path) {
            // The folder gives the subject, because an entry such as `../*/proofs.json` matches many folders.
            let file = self.file(path.clone(), home::of(&name, "data", self.scrub), false);
            let is_named = *need == Need::Configured && file.promise.is_for_results_only();
            let promise = if is_named { Promise::Named } else { file.promise };
            self.found.files.push(Found { promise, is_pointed_at: true, ..file });
        } else if is_absent && *need == Need::Configured {
            let hint = "Check out or produce the evidence, or remove the entry.";
            let problem = Problem::new("this entry of `data` matches nothing", hint);
            self.found.diagnostics.push(problem.warning("missing-data", &name));
            self.found.absent.push(name);
        }
    }

    /// Adds `folder`, which is the data folder `root` or lies within it. For `is_tucked_away`, see [`Promise::of`].
    fn add_folder(&mut self, root: &Path, folder: &Path, is_tucked_away: bool) {
        let (layout, scrub) = (self.layout, self.scrub);
        let listing = layout.list(folder);
        let top = root.file_name().unwrap_or_default().to_string_lossy();
        // The data folder's own path may name the subject, as in `data/plugins/<id>`, so that part is kept.
        let above =
            root.strip_prefix(layout.root.join("data")).map_or(top.clone(), Path::to_string_lossy);
        let from_top = |path: &Path| url::join(&slashes(&above), &walk::relative(path, root));
        let home = |path: &Path| home::of(&from_top(path), &top, scrub);
        for entry in listing.folders.iter().filter(|_| !is_tucked_away) {
            let subject = home::filed(&format!("{}/", from_top(&entry.path)), scrub);
            self.found.filed.extend(subject.map(Home::Filed));
        }
        for path in listing.folders.iter().map(|entry| &*entry.path).chain([folder]) {
            let name = layout.name(path);
            if is_run_folder(&name) {
                self.found.run_folders.push((name, home(&path.join(RECORD))));
            }
        }
        for entry in listing.files {
            let home = home(&entry.path);
            self.found.files.push(self.file(entry.path, home, is_tucked_away));
        }
        for entry in listing.skipped {
            let is_excluded = layout.is_excluded(&entry.path);
            let why = if is_excluded { "`exclude` lists it" } else { "it is a built site" };
            self.ignore(&entry.path, why);
        }
        for entry in listing.clutter {
            self.add_clutter(root, home(&entry.path), entry.path);
        }
        for (entry, refusal) in listing.refused {
            let home = home(&entry.path);
            self.add_refused(self.file(entry.path, home, is_tucked_away), &refusal, is_tucked_away);
        }
    }

    /// Adds a hidden file, a hidden folder or a build folder. Only reports are sought in such places.
    fn add_clutter(&mut self, root: &Path, home: Home, path: PathBuf) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if name == STORE {
            // The project's own store is read by other rules, and another project's store is not ours.
        } else if let Some(why) = never_read(&name) {
            self.ignore(&path, why);
        } else if name == "target" {
            self.add_build_folder(root, &path);
        } else if is_real_folder(&path) {
            self.add_folder(root, &path, true);
        } else if self.layout.fence.admit(&path).is_ok_and(|real| real.is_file()) {
            self.found.files.push(self.file(path, home, true));
        } else {
            let why = "it is hidden, and is not an ordinary file or folder of the project";
            self.ignore(&path, why);
        }
    }

    fn add_build_folder(&mut self, root: &Path, target: &Path) {
        let layout = self.layout;
        let is_ours = |path: &PathBuf| is_real_folder(path) && layout.fence.admit(path).is_ok();
        let reports: Vec<_> =
            BUILT_REPORTS.iter().map(|name| target.join(name)).filter(is_ours).collect();
        let is_meant = !reports.is_empty()
            || target.with_file_name("Cargo.toml").exists()
            || layout.data.iter().any(|root| root.path.starts_with(target));
        if !is_meant && !layout.ignores.has(target) {
            let hint = "If it holds reports, name their folder in `data` or `--data`. If not, add it to `exclude`.";
            let problem = Problem::new("a folder named `target` is not read", hint);
            self.found.diagnostics.push(problem.warning("skipped-file", &layout.name(target)));
        }
        let why = "it is a build folder, of which only Maven's and nextest's reports are read";
        self.ignore(target, why);
        for folder in reports.iter().filter(|folder| !layout.is_excluded(folder)) {
            self.add_folder(root, folder, true);
        }
    }

    fn add_refused(&mut self, file: Found, refusal: &Refusal, is_tucked_away: bool) {
        // A folder that cannot be listed may hold a failure, so it must block.
        let may_hold_evidence = !is_tucked_away && *refusal != Refusal::Loop && file.path.is_dir();
        if may_hold_evidence || file.promise.must_parse() {
            let refused = Some(refusal.problem());
            return self.found.files.push(Found { refused, promise: Promise::Named, ..file });
        }
        self.ignore(&file.path, "it is a link or a special file that cannot be read");
        if !is_tucked_away && !self.layout.ignores.has(&file.path) {
            self.found.diagnostics.push(refusal.problem().warning("skipped-file", &file.name));
        }
    }

    fn ignore(&mut self, path: &Path, why: &'static str) {
        self.found.ignored.push(Ignored { name: self.layout.name(path), path: path.into(), why });
    }

    fn file(&self, path: PathBuf, home: Home, is_tucked_away: bool) -> Found {
        let name = self.layout.name(&path);
        let is_in_releases =
            path.parent() == Some(&self.layout.releases) && Format::of(&name) == Some(Format::Toml);
        let is_template = is_in_releases && keyword(url::split(&name).1) == "template.toml";
        let is_release = is_in_releases && !is_template && !is_tucked_away;
        let by_name = Promise::of(&name, is_tucked_away || is_template);
        let promise = if is_release { Promise::Usual } else { by_name };
        Found { name, path, home, promise, is_release, is_pointed_at: false, refused: None }
    }
}

/// Whether `path` is a folder and not a link to one. A link could lead out of the project, or round in a circle.
fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}
