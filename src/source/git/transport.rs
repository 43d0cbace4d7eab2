//! Talking to a remote with the user's own git and credentials. No other file of proofbook reaches another repository.
//!
//! git works in a [`Database`] of ours, so the user's repository gains no object and no reference. Addresses and settings
//! reach git through its environment, so they are never stored, and never taken for options.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::command::{command, git, output, text};
use super::database::Database;
use super::remote::{beside, host_of, without_credentials};
use crate::source::limits;
use crate::words::{abridge, regex};

/// What git calls the remote while it works for us.
const NAME: &str = "proofbook";
const REASON_LINES: usize = 4;
const REASON_BYTES: usize = 600;

#[derive(Clone)]
pub struct Remote {
    /// The top of the user's repository. An address that is a relative path starts here.
    top: PathBuf,
    url: String,
    /// The settings of the user's repository that git needs to reach the remote. They may hold credentials.
    settings: Vec<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Fetch,
    Push,
}

/// A remote's branches and tags.
#[derive(Default)]
pub struct Refs {
    /// The commit of `HEAD` and of each reference, such as `refs/heads/main`.
    pub commits: BTreeMap<String, String>,
    /// The reference of the default branch.
    default_branch: Option<String>,
}

impl Refs {
    /// The reference of the default branch, and the commit at its tip.
    pub fn default_tip(&self) -> Option<(&String, &String)> {
        self.commits.get_key_value(self.default_branch.as_ref()?)
    }
}

impl Remote {
    /// The remote of the repository at `top` that is called `name`. A name with `/` or `:` may also be an address.
    ///
    /// # Errors
    /// If git refuses the repository, or there is no such remote.
    pub fn of(top: &Path, name: &str, direction: Direction) -> Result<Self, String> {
        output(&mut command(top, "rev-parse --git-dir"))?;
        let listed = git(top, "config --list --show-scope -z").unwrap_or_default();
        let (mut fields, mut all) = (listed.split('\0'), Vec::new());
        while let (Some(scope), Some(entry)) = (fields.next(), fields.next()) {
            all.push((scope, entry.split_once('\n').unwrap_or((entry, "true"))));
        }
        let value = |key: &str| {
            let key = format!("remote.{name}.{key}");
            all.iter().find_map(|(_, (own, value))| (*own == key).then_some(*value))
        };
        let url = value("pushurl").filter(|_| direction == Direction::Push).or(value("url"));
        let url = url.or(name.contains(['/', ':']).then_some(name));
        let url = url.ok_or_else(|| format!("this repository has no remote called `{name}`"))?;
        // git reads the user's global settings by itself.
        let for_transport =
            regex!(r"^(?:(?:http|credential|url|ssh|protocol)\.|core\.(?:sshcommand|askpass)$)");
        let own = all.iter().filter(|(scope, (key, _))| {
            matches!(*scope, "local" | "worktree") && for_transport.is_match(key)
        });
        let settings = own.map(|(_, (key, value))| ((*key).into(), (*value).into())).collect();
        Ok(Self { top: top.into(), url: url.into(), settings })
    }

    /// What a repository with no remote has in place of one: `../shop` is then the folder beside the repository.
    pub fn folder(top: &Path) -> Self {
        Self { top: top.into(), url: top.to_string_lossy().into(), settings: Vec::new() }
    }

    /// The repository at `url`, which may start with `../` as a submodule's address may.
    pub fn neighbour(&self, url: &str) -> Self {
        let mut other = Self { url: beside(&self.url, url), ..self.clone() };
        // These two settings are sent to any host, and they are meant for ours.
        if host_of(&other.url) != host_of(&self.url) {
            other
                .settings
                .retain(|(key, _)| !matches!(&**key, "http.extraheader" | "http.cookiefile"));
        }
        other
    }

    /// The remote's address, fit to be printed.
    pub fn address(&self) -> String {
        without_credentials(&self.url)
    }

    /// `empty` is any database. git needs one to work in, and does not change it.
    pub fn refs(&self, empty: &Database) -> Result<Refs, String> {
        let list = format!("ls-remote --symref {NAME} HEAD refs/heads/* refs/tags/*");
        let mut refs = Refs::default();
        for line in text(&self.talk(self.command(empty, &list), empty)?).lines() {
            match line.split_once('\t') {
                Some((target, "HEAD")) if let Some(branch) = target.strip_prefix("ref: ") => {
                    refs.default_branch = Some(branch.into());
                }
                Some((target, _)) if target.starts_with("ref: ") => {}
                // An annotated tag is listed twice. The second line has its commit, and ends with `^{}`.
                Some((id, name)) => {
                    drop(refs.commits.insert(name.trim_end_matches("^{}").into(), id.into()))
                }
                None => {}
            }
        }
        Ok(refs)
    }

    /// Fetches a reference or a commit, and gives the commit. `with_history` fetches its ancestors too.
    pub fn fetch(&self, what: &str, into: &Database, with_history: bool) -> Result<String, String> {
        let depth = if with_history { "" } else { " --depth=1" };
        let mut fetch = self.fetching(into, depth);
        fetch.arg(format!("+{what}:refs/fetched"));
        self.talk(fetch, into)?;
        into.resolve("refs/fetched^{commit}")
    }

    /// Fetches the lists of files of some commits. A host that can leave out the files' contents does so.
    pub fn fetch_listings(&self, commits: &[&String], into: &Database) -> Result<(), String> {
        // A command line has a limited length.
        commits.chunks(200).try_for_each(|some| {
            let mut fetch = self.fetching(into, " --depth=1 --filter=blob:none");
            fetch.args(some);
            self.talk(fetch, into).map(drop)
        })
    }

    /// The commits that lead up to `what`, which is a reference or a commit. A host that can leave out the files does so.
    pub fn history(&self, what: &str, into: &Database) -> Result<HashSet<String>, String> {
        let mut fetch = self.fetching(into, " --filter=tree:0");
        fetch.arg(format!("+{what}:refs/fetched"));
        self.talk(fetch, into)?;
        let listed = output(&mut into.command("rev-list refs/fetched --"))?;
        Ok(text(&listed).lines().map(String::from).collect())
    }

    /// Points `branch` at `commit`, unless the branch is no longer at `expected`. `None` expects no such branch.
    pub fn replace(
        &self,
        branch: &str,
        commit: &str,
        expected: Option<&str>,
        from: &Database,
    ) -> Result<(), String> {
        let lease = format!("--force-with-lease={branch}:{}", expected.unwrap_or_default());
        let push = format!(
            "push --progress --no-signed --no-follow-tags --no-recurse-submodules {lease} {NAME} {commit}:{branch}"
        );
        self.talk(self.command(from, &push), from).map(drop)
    }

    fn fetching(&self, into: &Database, flags: &str) -> Command {
        let plain = "--progress --keep --no-tags --no-write-fetch-head --no-auto-gc --no-recurse-submodules";
        self.command(into, &format!("fetch {plain}{flags} --end-of-options {NAME}"))
    }

    fn command(&self, database: &Database, args: &str) -> Command {
        let mut command = command(&self.top, args);
        let url = [(format!("remote.{NAME}.url"), self.url.clone())];
        let mut count = env::var("GIT_CONFIG_COUNT")
            .ok()
            .and_then(|count| count.parse().ok())
            .unwrap_or(0_usize);
        for (key, value) in self.settings.iter().chain(&url) {
            command.env(format!("GIT_CONFIG_KEY_{count}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{count}"), value);
            count = count.saturating_add(1);
        }
        command.env("GIT_CONFIG_COUNT", count.to_string()).env("GIT_DIR", &database.dir);
        // Nobody may be there to type a password, so git, its credential manager and ssh fail in place of asking.
        command.env("GIT_TERMINAL_PROMPT", "0").env("GCM_INTERACTIVE", "never");
        if env::var_os("SSH_ASKPASS").is_none() {
            command.env("SSH_ASKPASS", "false");
        }
        // `reason` tells progress from complaints by git's English words.
        command.env("SSH_ASKPASS_REQUIRE", "force").env("LANGUAGE", "en");
        command
    }

    /// Runs git, and gives what git printed. git is stopped if it falls silent, or if `database` grows past the limit.
    fn talk(&self, mut command: Command, database: &Database) -> Result<Vec<u8>, String> {
        let started = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| format!("git cannot be started: {error}"))?;
        let (sender, pieces) = mpsc::channel();
        let printed = child.stdout.take().map(|pipe| Box::new(pipe) as Box<dyn Read + Send>);
        let said = child.stderr.take().map(|pipe| Box::new(pipe) as Box<dyn Read + Send>);
        for (stream, mut pipe) in [printed, said].into_iter().flatten().enumerate() {
            let (sender, mut buffer) = (sender.clone(), [0; 8192]);
            thread::spawn(move || {
                while let Ok(count @ 1..) = pipe.read(&mut buffer)
                    && sender.send((stream, buffer[..count].to_vec())).is_ok()
                {}
            });
        }
        drop(sender);
        let (mut streams, mut heard) = ([Vec::new(), Vec::new()], Instant::now());
        let refusal = loop {
            match pieces.recv_timeout(Duration::from_millis(500)) {
                Ok((stream, piece)) => {
                    streams[stream].extend(piece);
                    heard = Instant::now();
                }
                Err(RecvTimeoutError::Disconnected) => break None,
                // An ssh that stays open for later connections keeps the pipes open after git has ended.
                Err(RecvTimeoutError::Timeout) if matches!(child.try_wait(), Ok(Some(_))) => {
                    break None;
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let spoken = streams.iter().map(|bytes| bytes.len() as u64).sum::<u64>();
            if heard.elapsed().as_secs() >= limits::SILENT_SECONDS {
                break Some(format!(
                    "the remote gave no answer for {} seconds",
                    limits::SILENT_SECONDS
                ));
            } else if spoken > limits::EVIDENCE_BYTES
                || database.packed_bytes() > limits::FETCHED_BYTES
            {
                break Some(limits::too_much_fetched());
            }
        };
        if refusal.is_some() {
            drop(child.kill());
        }
        let ([printed, said], has_succeeded) =
            (streams, child.wait().is_ok_and(|exit| exit.success()));
        match refusal {
            None if has_succeeded => Ok(printed),
            refusal => Err(refusal.unwrap_or_else(|| reason(&text(&said)))),
        }
    }
}

/// git's complaint on one line, without its progress, its general advice or any credential.
fn reason(said: &str) -> String {
    let noise = regex!(
        r"^(?:remote: ?)?(?:$|(?:Enumerating|Counting|Compressing|Writing|Receiving|Resolving|Delta|Total|To|From) |hint:|Please make sure|and the repository exists|error: (?:failed to push some refs|unable to read askpass))"
    );
    let lines = said.split(['\r', '\n']).map(str::trim).filter(|line| !noise.is_match(line));
    let lines: Vec<_> =
        lines.take(REASON_LINES).map(|line| line.trim_start_matches("fatal: ")).collect();
    let line = crate::words::one_line(&without_credentials(&lines.join("; ")));
    format!("git says “{}”", abridge(line.trim_end_matches('.'), REASON_BYTES))
}
