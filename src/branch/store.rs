//! The folder `.proofbook`, in which `pull` and `push` work. git ignores all of it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::config::{Layout, STORE};
use crate::diagnostic::{Fallible, Problem};
use crate::publish::{cannot_write, lock};
use crate::source::git::{self, Database, Revision};

const IGNORE_ALL: &str = "# `proofbook pull` makes this folder again.\n*\n";

pub struct Store {
    /// A folder for unfinished work. It is emptied before and after each command.
    scratch: PathBuf,
    count: AtomicUsize,
    /// The commit that is checked out.
    pub head: Option<String>,
    /// A database in which git can work while it only asks a remote for its references.
    pub empty: Database,
    /// Held so that the commands of one checkout take turns.
    _lock: File,
}

impl Store {
    pub fn open(layout: &Layout) -> Fallible<Self> {
        let folder = &layout.store;
        if !layout.is_in_repository {
            let hint = "Run this in a clone of the project's repository.";
            return Err(
                Problem::new("the project is in no git repository", hint).error("bad-usage", "")
            );
        }
        // A committed link there could make `pull` write anywhere.
        if folder.is_symlink() || git::tracks_any(&layout.root, STORE) {
            let hint =
                format!("Remove it with `git rm -r {STORE}`. proofbook makes the folder again.");
            return Err(Problem::new("this folder is a link, or git tracks it", hint)
                .error("unsafe-output", STORE));
        }
        let scratch = folder.join("scratch");
        let opened = fs::create_dir_all(folder).and_then(|()| {
            let lock = lock(folder)?;
            Self::ignore(folder)?;
            drop(fs::remove_dir_all(&scratch));
            fs::create_dir(&scratch).map(|()| lock)
        });
        let _lock = opened.map_err(|error| cannot_write(folder, &error))?;
        let head = Revision::named(&layout.repository, "HEAD").map(|head| head.commit);
        let empty = Database::new(&scratch.join("empty"), head.as_deref().unwrap_or_default());
        let empty = empty.map_err(|why| cannot_write(folder, &io::Error::other(why)))?;
        Ok(Self { scratch, count: AtomicUsize::new(0), head, empty, _lock })
    }

    /// Makes `folder`, and has git ignore it.
    pub fn ignore(folder: &Path) -> io::Result<()> {
        let rules = folder.join(".gitignore");
        if fs::read(&rules).is_ok_and(|bytes| bytes == IGNORE_ALL.as_bytes()) {
            return Ok(());
        }
        fs::create_dir_all(folder).and_then(|()| fs::write(rules, IGNORE_ALL))
    }

    /// A path at which nothing lies yet. Whatever is made there is removed when the command ends.
    pub fn unused_path(&self) -> PathBuf {
        self.scratch.join(self.count.fetch_add(1, Ordering::Relaxed).to_string())
    }

    /// An empty database for objects like `commit`, or else like those of the project's repository.
    pub fn database(&self, commit: Option<&String>) -> Result<Database, String> {
        Database::new(&self.unused_path(), commit.or(self.head.as_ref()).map_or("", |id| id))
    }

    /// Puts the finished folder `new` in the place of `old`.
    pub fn replace(&self, old: &Path, new: &Path) -> Result<(), String> {
        let replaced = match old.symlink_metadata() {
            Ok(_) => fs::rename(old, self.unused_path()),
            Err(_) => old.parent().map_or(Ok(()), fs::create_dir_all),
        };
        replaced
            .and_then(|()| fs::rename(new, old))
            .map_err(|error| format!("a folder cannot be written: {error}"))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // What cannot be removed now is removed by the next command.
        drop(fs::remove_dir_all(&self.scratch));
    }
}
