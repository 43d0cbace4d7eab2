//! A commit that the user named, and a copy of its files that is made without touching the user's checkout.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use super::command::{command, git, output, text};
use super::database::{Database, unwritable};
use super::{is_top, remote};

/// Outranks the commit's own `.gitattributes`, which could otherwise have git run a filter program on each file.
const NO_FILTERS: &str = "* -filter\n";
const SUBMODULE_MODE: &str = "160000 ";

pub struct Revision {
    /// The commit's whole id, in hexadecimal.
    pub commit: String,
}

impl Revision {
    /// The commit that `name` stands for in the repository at `top`, such as a branch, a tag or `HEAD~2`.
    pub fn named(top: &Path, name: &str) -> Option<Self> {
        let mut ask = command(top, "rev-parse --verify --quiet --end-of-options");
        // A partial clone would otherwise ask its remote for an id that the clone lacks.
        ask.env("GIT_NO_LAZY_FETCH", "1").arg(format!("{name}^{{commit}}"));
        Self::printed(&output(&mut ask).ok()?)
    }

    fn printed(line: &[u8]) -> Option<Self> {
        let commit = text(line).trim().to_owned();
        let is_id = !commit.is_empty() && commit.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then_some(Self { commit })
    }

    /// The commit at which the checked-out branch left this revision. `None` if git finds no commit that both have.
    pub fn fork_point(&self, top: &Path) -> Option<Self> {
        Self::printed(&output(command(top, "merge-base HEAD").arg(&self.commit)).ok()?)
    }

    pub fn committed_at(&self, top: &Path) -> Option<Timestamp> {
        let seconds =
            git(top, &format!("log -1 --no-show-signature --format=%ct {} --", self.commit))?;
        Timestamp::from_second(seconds.trim().parse().ok()?).ok()
    }

    /// Makes `copy` a checkout of this commit of the repository at `top`. The copy borrows that repository's objects,
    /// and has an index of its own. A submodule is checked out too, if the user's checkout has the submodule's commit.
    ///
    /// # Errors
    /// git's reason, or why `copy` cannot be written.
    pub fn check_out(&self, top: &Path, copy: &Path) -> Result<(), String> {
        let paths = "rev-parse --git-path objects --git-path shallow";
        let paths = text(&output(&mut command(top, paths))?);
        let paths: Vec<_> = paths.lines().map(|path| top.join(path)).collect();
        let [objects, shallow] = &paths[..] else { return Err("git names no objects".into()) };
        self.write_repository(&copy.join(".git"), [objects, shallow], &remote::names(top))
            .map_err(unwritable)?;
        // Meanwhile the caller reads the working tree, so git gets half of the processors.
        let workers = (rayon::current_num_threads() / 2).max(1);
        let read = format!(
            "-c checkout.workers={workers} read-tree --reset -u --no-recurse-submodules HEAD"
        );
        output(&mut command(copy, &read))?;
        // git hashes again each file that is as new as the index. Nothing edits the copy, so that work is saved.
        let later = SystemTime::now() + Duration::from_secs(2);
        let index = File::options().write(true).open(copy.join(".git/index"));
        index.and_then(|index| index.set_modified(later)).map_err(unwritable)?;
        if copy.join(".gitmodules").exists() {
            check_out_submodules(top, copy);
        }
        Ok(())
    }

    /// Writes the copy's `.git`. `names` are what the remotes call the user's repository.
    fn write_repository(
        &self,
        dir: &Path,
        [objects, shallow]: [&Path; 2],
        names: &[String],
    ) -> io::Result<()> {
        let mut config = String::new();
        // Only the names are copied, because a remote's own address may hold a credential.
        for (at, name) in names.iter().enumerate() {
            let remote = if at == 0 { "origin".into() } else { at.to_string() };
            config += &format!("[remote \"{remote}\"]\nurl = {:?}\n", format!("none://{name}"));
        }
        Database::write(dir, &self.commit, &config)?;
        fs::write(dir.join("HEAD"), format!("{}\n", self.commit))?;
        fs::write(dir.join("info/attributes"), NO_FILTERS)?;
        fs::write(dir.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        if shallow.exists() {
            fs::copy(shallow, dir.join("shallow"))?;
        }
        Ok(())
    }
}

/// A submodule that cannot be checked out stays an empty folder, as in a clone that was made without submodules.
fn check_out_submodules(top: &Path, copy: &Path) {
    let index = git(copy, "ls-files --stage -z").unwrap_or_default();
    for entry in index.split('\0').filter_map(|entry| entry.strip_prefix(SUBMODULE_MODE)) {
        let Some(((commit, _), (_, path))) = entry.split_once(' ').zip(entry.split_once('\t'))
        else {
            continue;
        };
        let own = top.join(path);
        if let Some(revision) = is_top(&own).then(|| Revision::named(&own, commit)).flatten()
            && revision.check_out(&own, &copy.join(path)).is_err()
        {
            drop(fs::remove_dir_all(copy.join(path)));
        }
    }
}

/// Whether the repository has the reference `refs/<name>`, such as `heads/main` or `remotes/origin/main`.
pub fn has_ref(top: &Path, name: &str) -> bool {
    Revision::named(top, &format!("refs/{name}")).is_some()
}
