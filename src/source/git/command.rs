//! Calling git.

use std::path::Path;
use std::process::{Command, Stdio};

/// git sets these variables for a hook. They would turn a call about any repository into a call about the hook's.
const HOOK_VARIABLES: [&str; 6] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
];

/// A git command with `args`, split at spaces. Add a path or other text that may hold spaces with `Command::arg`.
pub fn command(folder: &Path, args: &str) -> Command {
    let mut command = Command::new("git");
    // Both settings can name a program for git to run, and a build must never run a project's programs.
    command.args(["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"]);
    command.args(super::lfs::settings()).arg("--no-optional-locks").args(args.split(' '));
    for name in HOOK_VARIABLES {
        command.env_remove(name);
    }
    command.current_dir(folder).stdin(Stdio::null());
    command
}

/// What git printed; or, if it failed or could not be started, the reason in one line.
pub fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.output().map_err(|error| format!("git cannot be started: {error}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let reason = said.lines().find_map(|line| line.strip_prefix("fatal: ")).or(said.lines().next());
    // The reason may be published, so it holds no path of this machine.
    let folder = command.get_current_dir().unwrap_or(Path::new(".")).to_string_lossy();
    Err(format!("git says “{}”", reason.unwrap_or_default().replace(&*folder, ".")))
}

/// What git printed, or `None` if git failed.
pub fn git(folder: &Path, args: &str) -> Option<String> {
    Some(text(&output(&mut command(folder, args)).ok()?))
}

/// The paths that `git ls-files` lists in `folder` with `flags`.
pub fn ls_files(folder: &Path, flags: &str) -> Option<Vec<String>> {
    let listed = git(folder, &format!("ls-files -z {flags}"))?;
    Some(listed.split_terminator('\0').map(str::to_owned).collect())
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
