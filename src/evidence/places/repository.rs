//! Turns a path that a runner wrote into a path in the repository. The result never shows the runner's own folders.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::frames::Frame;
use crate::config::Config;
use crate::route::url;
use crate::runners::results::{Place, SourcePath};
use crate::source::walk::{self, Fence, slashes};
use crate::source::{git, text};
use crate::words::regex;

pub struct Repository<'c> {
    config: &'c Config,
    /// The paths of the repository's files, by file name. They are listed only when a report first names a file.
    by_name: OnceCell<HashMap<String, Vec<String>>>,
    found: HashMap<String, Option<Arc<SourcePath>>>,
    /// The lines of each file that has been read.
    lines: HashMap<String, Vec<String>>,
}

impl<'c> Repository<'c> {
    pub fn new(config: &'c Config) -> Self {
        Self {
            config,
            by_name: OnceCell::new(),
            found: HashMap::default(),
            lines: HashMap::default(),
        }
    }

    /// Finds the file that a report calls `written`. For a bare file name, `folder` may give the last folders above it.
    pub fn find(&mut self, written: &str, folder: &str) -> Option<Arc<SourcePath>> {
        let key = url::join(folder, written);
        if let Some(found) = self.found.get(&key) {
            return found.clone();
        }
        let found = self.resolve(written, folder).map(|(name, can_be_linked)| {
            Arc::new(SourcePath { name: self.config.scrubber.text(&name), can_be_linked })
        });
        self.found.insert(key, found.clone());
        found
    }

    /// The repository's files whose paths end with the folders and the name in `ending`.
    pub fn ending_with(&self, ending: &str) -> Vec<&str> {
        let namesakes = self.by_name.get_or_init(|| self.list()).get(url::split(ending).1);
        let paths = namesakes.into_iter().flatten().map(String::as_str);
        paths.filter(|path| Path::new(path).ends_with(ending)).collect()
    }

    pub fn place_of(&mut self, frame: &Frame) -> Option<Place> {
        Some(Place { path: self.find(frame.path, &frame.folder)?, line: Some(frame.line) })
    }

    /// Gives no lines if the file cannot be read, or if its path is not known for certain.
    pub fn lines(&mut self, file: &SourcePath) -> &[String] {
        let (top, name) = (&self.config.layout.repository, file.name.written());
        self.lines.entry(name.into()).or_insert_with(|| {
            let path = Fence(vec![top.clone()]).admit(&top.join(name)).ok();
            let path = path.filter(|_| file.can_be_linked);
            let source = path.and_then(|path| text::read(&path).ok());
            source.unwrap_or_default().lines().map(String::from).collect()
        })
    }

    /// The path from the top of the repository, and whether it is probably complete, so that it can be linked to.
    fn resolve(&self, written: &str, folder: &str) -> Option<(String, bool)> {
        let slashed = slashes(written.trim_start_matches("file://"));
        // These prefixes are the top of the repository in .NET's deterministic builds (`/_/`) and on GitHub's runners.
        let top = regex!("^(?:/_|/(?:home|Users)/runner/work/[^/]+/[^/]+|/?D:/a/[^/]+/[^/]+)/");
        let own_top = slashes(&format!("{}/", self.config.layout.repository.display()));
        let within =
            slashed.strip_prefix(&own_top).map_or_else(|| top.replace(&slashed, ""), Into::into);
        let path = within.trim_start_matches("./");
        let is_elsewhere = regex!(r"^(?:[/~]|[A-Za-z]:|[a-z]+://)|(?:^|/)\.\./").is_match(path);

        let whole = url::join(folder, path);
        let by_name = self.by_name.get_or_init(|| self.list());
        let namesakes = by_name.get(url::split(path).1).map_or(&[][..], Vec::as_slice);
        let shared = |file: &str| {
            file.rsplit('/').zip(whole.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        let is_possible = |file: &&String| match shared(file) {
            count if is_elsewhere => count > 1 || !file.contains('/'),
            count => !folder.is_empty() || count == path.split('/').count(),
        };
        let possible = namesakes.iter().filter(is_possible);
        let most = possible.clone().map(|file| shared(file)).max();
        let best: Vec<_> = possible.filter(|file| Some(shared(file)) == most).collect();
        let is_whole_file = |file: &&&String| Some(file.split('/').count()) == most;
        match (best.iter().find(is_whole_file), &best[..]) {
            (Some(file), _) | (_, [file]) => Some(((*file).clone(), true)),
            _ if is_elsewhere || path.is_empty() => None,
            _ => Some((path.into(), best.is_empty() && folder.is_empty())),
        }
    }

    fn list(&self) -> HashMap<String, Vec<String>> {
        let top = &self.config.layout.repository;
        let files = git::not_ignored(top).unwrap_or_else(|| {
            let is_output = |path: &Path, _| path == self.config.layout.dest;
            let listing = walk::walk(top, &Fence(vec![top.clone()]), &is_output);
            listing.files.into_iter().map(|entry| entry.path).collect()
        });
        let mut by_name = HashMap::<_, Vec<_>>::default();
        for path in files.iter().map(|file| walk::relative(file, top)) {
            by_name.entry(url::split(&path).1.to_owned()).or_default().push(path);
        }
        by_name
    }
}
