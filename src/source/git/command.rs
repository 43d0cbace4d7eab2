//! Calling git.

use std::path::Path;
use std::process::{Command, Stdio};

pub fn command(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A file-system monitor is a command of the project's, and a build runs none of those.
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(args);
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

pub fn git(folder: &Path, args: &[&str]) -> Option<String> {
    output(&mut command(folder, args))
        .ok()
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}
