//! Running one command, with a time limit that reaches its children too.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::is_interrupted;

/// How much of the start of the output is kept, and how much of its end.
const KEPT_BYTES: u64 = 256 * 1024;
/// A command that prints more than this is stopped before it fills the disk.
const MOST_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled,
    /// We stopped it.
    Overran,
}

pub struct Ran {
    pub ending: Ending,
    /// Standard output and standard error together, not yet redacted.
    pub output: String,
}

pub fn run(script: &str, folder: &Path, limit: Duration) -> io::Result<Ran> {
    // A file, unlike a pipe, neither fills up nor stays open in a child that lives on.
    let mut log = tempfile::tempfile()?;
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(shell);
    command
        .args([flag, script])
        .current_dir(folder)
        .env("PWD", folder)
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    for leads_back in ["OLDPWD", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(leads_back);
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let (mut group, started) = (Group(command.spawn()?), Instant::now());
    let ending = loop {
        match group.0.try_wait()? {
            Some(status) => break status.code().map_or(Ending::Signalled, Ending::Exited),
            None if started.elapsed() > limit
                || is_interrupted()
                || log.metadata()?.len() > MOST_BYTES =>
            {
                break Ending::Overran;
            }
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    drop(group);

    let (length, mut bytes) = (log.metadata()?.len(), Vec::new());
    log.rewind()?;
    (&log).take(2 * KEPT_BYTES).read_to_end(&mut bytes)?;
    if length > 2 * KEPT_BYTES {
        // Cuts fall between lines, so that no credential is left in halves that escape redaction.
        bytes.truncate(memchr::memrchr(b'\n', &bytes[..KEPT_BYTES as usize]).unwrap_or(0));
        let mut tail = Vec::new();
        log.seek(SeekFrom::Start(length - KEPT_BYTES))?;
        (&log).take(KEPT_BYTES).read_to_end(&mut tail)?;
        bytes.extend(
            b"\n[truncated]"
                .iter()
                .chain(&tail[memchr::memchr(b'\n', &tail).unwrap_or(tail.len())..]),
        );
    }
    Ok(Ran {
        ending,
        output: String::from_utf8_lossy(&bytes).replace(&*folder.to_string_lossy(), "."),
    })
}

/// Ends a command and everything that it started.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        // Each of these fails only if the processes have already gone.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::KILL,
        );
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
