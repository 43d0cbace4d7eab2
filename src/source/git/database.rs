//! A git database that proofbook makes for itself, to hold what it fetches and what it is about to push.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use super::command::{command, git, output, text};
use super::tree::{LIST_COMMIT, Tree};
use crate::source::limits;

/// The length of a commit's id in a repository that uses SHA-256.
const SHA256_DIGITS: usize = 64;
/// Outranks a commit's own `.gitattributes`, so that git runs no filter program, and writes each file as it was committed.
const AS_COMMITTED: &str = "* -filter -text -ident -working-tree-encoding\n";
/// Who commits, if git does not know the user.
const NOBODY: &str = "proofbook <proofbook@localhost>";

pub struct Database {
    pub(super) dir: PathBuf,
}

/// A file in a commit.
pub struct Blob {
    pub path: String,
    pub id: String,
    pub bytes: u64,
    /// False for a link, a submodule, and a file whose name is not UTF-8.
    pub is_ordinary: bool,
}

/// The content of a file in a new commit.
pub enum Content<'a> {
    /// The id of content that the database has.
    Stored(&'a str),
    New(&'a [u8]),
}

pub(super) fn unwritable(error: io::Error) -> String {
    format!("no temporary file can be written: {error}")
}

impl Database {
    /// Writes the least that git takes for a repository. `commit` is any commit's id, whose length shows the kind of hash.
    /// `config` is added to git's settings.
    pub(super) fn write(dir: &Path, commit: &str, config: &str) -> io::Result<Self> {
        for folder in ["objects/info", "refs", "info"] {
            fs::create_dir_all(dir.join(folder))?;
        }
        let hash = if commit.len() == SHA256_DIGITS { "sha256" } else { "sha1" };
        let format =
            format!("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {hash}\n");
        fs::write(dir.join("config"), format + config)?;
        fs::write(dir.join("HEAD"), "ref: refs/heads/none\n")?;
        Ok(Self { dir: dir.into() })
    }

    /// Makes an empty database in `dir`, for objects whose ids are as long as `commit`.
    pub fn new(dir: &Path, commit: &str) -> Result<Self, String> {
        // git then writes a link as an ordinary file, so no path in a checkout can lead out of the checkout.
        Self::write(dir, commit, "[core]\nsymlinks = false\n").map_err(unwritable)
    }

    /// The folder in which git works: that of the checkout, if the database belongs to one.
    fn folder(&self) -> &Path {
        self.dir.parent().filter(|_| self.dir.ends_with(".git")).unwrap_or(&self.dir)
    }

    pub(super) fn command(&self, args: &str) -> Command {
        let mut command = command(self.folder(), args);
        command.env("GIT_DIR", &self.dir);
        command
    }

    /// The id of an object, such as `refs/fetched^{commit}`.
    pub fn resolve(&self, name: &str) -> Result<String, String> {
        let id = output(self.command("rev-parse --verify --end-of-options").arg(name))?;
        Ok(text(&id).trim().into())
    }

    /// How many bytes have been fetched so far.
    pub(super) fn packed_bytes(&self) -> u64 {
        let packs = fs::read_dir(self.dir.join("objects/pack")).into_iter().flatten().flatten();
        packs.filter_map(|pack| Some(pack.metadata().ok()?.len())).sum()
    }

    /// The files of `commit`. A small commit can list billions of files, so the listing stops at the limits.
    pub fn files(&self, commit: &str) -> Result<Vec<Blob>, String> {
        let mut list = self.command("ls-tree -r -l -z --full-tree");
        read_from(list.arg(commit), |listing| {
            let (mut files, mut total) = (Vec::new(), 0);
            for entry in listing.split(0) {
                let entry = entry.map_err(|error| error.to_string())?;
                let (is_unicode, entry) = (str::from_utf8(&entry).is_ok(), text(&entry));
                let (fields, path) = entry.split_once('\t').unwrap_or_default();
                let [mode, _, id, bytes] = fields.split_whitespace().collect::<Vec<_>>()[..] else {
                    continue;
                };
                let (bytes, is_ordinary) =
                    (bytes.parse().unwrap_or(0), is_unicode && mode.starts_with("100"));
                total += bytes + path.len() as u64;
                files.push(Blob { path: path.into(), id: id.into(), bytes, is_ordinary });
                if total > limits::FETCHED_BYTES || files.len() > limits::FETCHED_FILES {
                    return Err(limits::too_much_fetched());
                }
            }
            Ok(files)
        })
    }

    /// The paths and ids of the files of `commit`, which is a commit of the repository at `top`.
    pub fn tree(&self, commit: &str, top: &Path) -> Option<Tree> {
        Tree::listed_by(self.command(LIST_COMMIT), top, commit)
    }

    /// Gives `take` the content of each of `files`, in order.
    pub fn read(
        &self,
        files: &[&Blob],
        mut take: impl FnMut(&Blob, &mut dyn Read) -> io::Result<()>,
    ) -> Result<(), String> {
        let ids = input(|ids| files.iter().try_for_each(|file| writeln!(ids, "{}", file.id)))?;
        read_from(self.command("cat-file --batch").stdin(ids), |all| {
            let each = files.iter().try_for_each(|file| {
                all.skip_until(b'\n')?;
                let mut content = all.take(file.bytes);
                take(file, &mut content)?;
                io::copy(&mut content, &mut io::sink())?;
                all.skip_until(b'\n').map(drop)
            });
            each.map_err(|error| format!("a file cannot be written: {error}"))
        })
    }

    /// Writes the files of `commit` into the folder that holds this database, which must be called `.git`.
    pub fn check_out(&self, commit: &str) -> Result<(), String> {
        self.files(commit)?;
        fs::write(self.dir.join("info/attributes"), AS_COMMITTED).map_err(unwritable)?;
        fs::write(self.dir.join("HEAD"), format!("{commit}\n")).map_err(unwritable)?;
        let read = "-c core.sparseCheckout=false read-tree --reset -u --no-recurse-submodules HEAD";
        output(&mut self.command(read)).map(drop)
    }

    /// Makes a commit that has exactly `files`, and gives its id. The committer is the user of the repository at `top`.
    pub fn commit<'a>(
        &self,
        files: impl Iterator<Item = (&'a str, Content<'a>)>,
        parent: Option<&str>,
        message: &str,
        top: &Path,
    ) -> Result<String, String> {
        let user =
            git(top, "-c user.useConfigOnly=true var GIT_COMMITTER_IDENT").unwrap_or_default();
        let user = user.rfind('>').map_or(NOBODY, |end| &user[..=end]);
        // See git-fast-import(1) for the commands.
        let commands = input(|to| {
            writeln!(
                to,
                "commit refs/made\ncommitter {user} now\ndata {}\n{message}",
                message.len()
            )?;
            parent.iter().try_for_each(|parent| writeln!(to, "from {parent}\ndeleteall"))?;
            for (path, content) in files {
                let path: String = path.bytes().map(|byte| format!("\\{byte:03o}")).collect();
                match content {
                    Content::Stored(id) => writeln!(to, "M 100644 {id} \"{path}\"")?,
                    Content::New(bytes) => {
                        writeln!(to, "M 100644 inline \"{path}\"\ndata {}", bytes.len())?;
                        to.write_all(bytes).and_then(|()| writeln!(to))?;
                    }
                }
            }
            Ok(())
        })?;
        // Two files whose names differ only in case must both stay, even on a system that ignores case.
        let import = "-c core.ignoreCase=false fast-import --quiet --force --date-format=now";
        output(self.command(import).stdin(commands))?;
        self.resolve("refs/made")
    }
}

/// A temporary file with what `write` writes, ready to be read by git.
fn input(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<File, String> {
    let written = tempfile::tempfile().and_then(|file| {
        let mut to = BufWriter::new(file);
        write(&mut to)?;
        let mut file = to.into_inner()?;
        file.rewind().map(|()| file)
    });
    written.map_err(unwritable)
}

/// Runs git, and lets `read` take its output piece by piece. git is stopped if `read` fails.
fn read_from<T>(
    command: &mut Command,
    read: impl FnOnce(&mut dyn BufRead) -> Result<T, String>,
) -> Result<T, String> {
    let started = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child: Child = started.map_err(|error| format!("git cannot be started: {error}"))?;
    let result = read(&mut BufReader::with_capacity(
        1 << 16,
        child.stdout.take().ok_or("git has no output")?,
    ));
    if result.is_err() {
        drop(child.kill());
    }
    match child.wait() {
        Ok(exit) if exit.success() || result.is_err() => result,
        _ => Err("git cannot read what it fetched".into()),
    }
}
