//! Noticing changes to whatever the last build read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::config::{Config, MKDOCS_FILES, Options};
use crate::diagnostic::{Fallible, Problem};
use crate::evidence::each_fact;
use crate::evidence::facts::Fact;
use crate::evidence::fetched::RECEIPTS;
use crate::glob;
use crate::project::Project;
use crate::source::git::{self, Tree};
use crate::source::walk;

/// An editor's save is several events. So a build waits for this much quiet, but for no more than `LONGEST_WAIT`.
const QUIET: Duration = Duration::from_millis(30);
const LONGEST_WAIT: Duration = Duration::from_millis(500);

/// How often git is asked whether the code has changed, in a project that has recorded runs.
const CODE_POLL: Duration = Duration::from_secs(1);

pub struct Watch {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
    /// The folders and files whose changes start a build. Changes to other files beside them do not.
    inputs: Vec<PathBuf>,
    /// Globs of paths that do not exist yet, but would be inputs or folders above inputs. Creating one starts a build.
    awaited: Vec<String>,
    dest: Option<PathBuf>,
    /// The checkout as the last build saw it. A recorded run counts only while the checkout stays the same.
    code: Option<Tree>,
}

impl Watch {
    pub fn new(options: &Options) -> Fallible<Self> {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(sender).map_err(|error| {
            let hint = "Close other programs that watch files.";
            Problem::new(format!("cannot watch for changes: {error}"), hint)
                .error("cannot-watch", "")
        })?;
        let mut watch =
            Self { watcher, events, inputs: vec![], awaited: vec![], dest: None, code: None };
        // These paths are watched even while the configuration is broken.
        let usual = ["book.toml", "content", "docs", "src/SUMMARY.md"];
        let usual = usual.into_iter().chain(MKDOCS_FILES).map(|name| options.root.join(name));
        for path in usual.chain(options.config.clone()).chain(options.previous.clone()) {
            watch.add(&walk::resolve(&path));
        }
        Ok(watch)
    }

    /// Watches what the configuration names. Folders are watched one by one, to leave out `target` and `node_modules`.
    pub fn follow(&mut self, config: &Config) {
        let Config { layout, build, html, .. } = config;
        let lists =
            [&build.extra_watch_dirs, &html.additional_css, &html.additional_js, &layout.plans];
        let named = ["templates", "static"]
            .into_iter()
            .chain(lists.into_iter().flatten().map(String::as_str));
        let mut roots: Vec<_> = named.map(|name| walk::resolve(&layout.root.join(name))).collect();
        roots.extend([layout.src.clone(), layout.releases.clone()]);
        roots.retain(|root| *root != layout.src || !layout.has_only_specs);
        roots.extend(layout.specs.iter().map(|spec| spec.base.clone()));
        roots.extend(layout.data.iter().map(|data| data.path.clone()));
        roots.extend([layout.pulled.clone(), layout.store.join(RECEIPTS)]);
        for root in roots {
            self.add(&root);
            if root.is_dir() {
                let folders = layout.list(&root).folders.into_iter().map(|entry| entry.path);
                folders.chain([root.clone()]).for_each(|folder| self.listen(&folder));
            }
        }
        self.awaited.clear();
        let globs = layout.data_globs.iter().chain(&layout.plans);
        globs.for_each(|glob| self.await_matches(&layout.root, glob));
        self.dest = Some(layout.dest.clone());
        // The checkout is noted before the project is loaded, so that an edit during the build starts another build.
        self.code = git::top(&layout.root).and_then(|top| Tree::of(top).ok());
    }

    /// Watches the folders in which a match of `glob` could appear: for `a/*/b.md`, `a` and each folder in `a`.
    fn await_matches(&mut self, root: &Path, glob: &str) {
        let steps: Vec<_> = glob.split('/').collect();
        let Some(first_wild) = steps.iter().position(|step| glob::has_wildcard(step)) else {
            return;
        };
        let fixed = walk::resolve(&root.join(steps[..first_wild].join("/")));
        let as_glob = |path: &Path| glob::escape(&walk::slashes(&path.to_string_lossy()));
        self.awaited.extend(fixed.ancestors().map(as_glob));
        self.listen_to_nearest(&fixed);
        let mut so_far = String::new();
        for step in steps[first_wild..].iter().filter(|step| !step.is_empty()) {
            let folders = glob::find(&fixed, &so_far).into_iter();
            folders.filter(|path| path.is_dir()).for_each(|folder| self.listen(&folder));
            so_far = format!("{so_far}{step}/");
            // A closing `**` would match every file, the output and editors' files among them.
            let whole = format!("{}/{}", as_glob(&fixed), so_far.trim_end_matches('/'));
            self.awaited.extend((*step != "**").then_some(whole));
        }
    }

    /// Watches the files that pages include or show, the plans with their files, and the reports, wherever they are.
    pub fn follow_files(&mut self, project: &Project) {
        let included = project.spec.pages.iter().flat_map(|page| &page.includes);
        included.for_each(|included| self.add(&included.path));
        project.spec.assets.values().for_each(|file| self.add(file));
        for (file, read) in each_fact!(project.evidence, Fact::Plan) {
            let covered = read.plan.checks.iter().flat_map(|check| &check.files);
            covered.chain([&file.path]).for_each(|path| self.add(path));
        }
        // The root is not watched as a whole, since anything may be written there.
        let sources = project.sources.paths().map(|file| {
            file.parent().filter(|folder| *folder != project.config.layout.root).unwrap_or(file)
        });
        for source in sources.collect::<BTreeSet<_>>() {
            self.add(source);
            self.listen(source);
        }
        each_fact!(project.evidence, Fact::Tracker).for_each(|(file, _)| self.add(&file.path));
        // Reports may lie in hidden folders and in `target`, which are not watched as a whole.
        let folders = project.evidence.files.iter().filter_map(|file| file.path.parent());
        BTreeSet::from_iter(folders).into_iter().for_each(|folder| self.listen(folder));
        self.code.take_if(|_| project.evidence.runs.is_empty());
    }

    /// Makes `path` an input. The folder that holds it is watched, since the file may be replaced or may not exist yet.
    fn add(&mut self, path: &Path) {
        path.parent().into_iter().for_each(|folder| self.listen_to_nearest(folder));
        if !self.inputs.iter().any(|input| path.starts_with(input)) {
            self.inputs.push(path.into());
        }
    }

    /// Listens to `folder`, or to the nearest folder above it that exists.
    fn listen_to_nearest(&mut self, folder: &Path) {
        folder
            .ancestors()
            .filter(|above| above.is_dir())
            .take(1)
            .for_each(|above| self.listen(above));
    }

    fn listen(&mut self, folder: &Path) {
        // A folder that has just gone is noticed through its parent.
        let _ = self.watcher.watch(folder, RecursiveMode::NonRecursive);
    }

    /// Waits for a change. Returns false if the watcher has stopped.
    pub fn wait(&mut self) -> bool {
        let mut next_poll = Instant::now() + CODE_POLL;
        let has_changed = loop {
            match self.events.recv_timeout(next_poll.saturating_duration_since(Instant::now())) {
                Ok(Ok(event)) if self.matters(&event) => break true,
                Ok(_) => {}
                Err(RecvTimeoutError::Timeout) if self.has_other_code() => break true,
                Err(RecvTimeoutError::Timeout) => next_poll = Instant::now() + CODE_POLL,
                Err(RecvTimeoutError::Disconnected) => break false,
            }
        };
        // The checkout is forgotten, so that if the next build fails, the same difference does not start another build.
        self.code = None;
        let started = Instant::now();
        while started.elapsed() < LONGEST_WAIT && self.events.recv_timeout(QUIET).is_ok() {}
        has_changed
    }

    fn has_other_code(&self) -> bool {
        let Some(then) = &self.code else { return false };
        let Ok(now) = Tree::of(&then.top) else { return false };
        now.untracked != then.untracked || !then.changed_in(&now).is_empty()
    }

    fn matters(&self, event: &notify::Event) -> bool {
        let is_input = |path: &PathBuf| {
            let is_output = self.dest.as_ref().is_some_and(|dest| path.starts_with(dest));
            let is_hidden =
                path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".");
            let is_match = |glob: &String| !is_hidden && glob::matches_by_step(glob, path);
            let is_read =
                |input: &PathBuf| input.starts_with(path) || path.starts_with(input) && !is_hidden;
            !is_output && (self.inputs.iter().any(is_read) || self.awaited.iter().any(is_match))
        };
        event.need_rescan() || !event.kind.is_access() && event.paths.iter().any(is_input)
    }
}
