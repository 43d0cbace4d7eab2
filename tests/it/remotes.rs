//! Projects that have a bare repository on this machine as their remote, for the tests of `push` and `pull`.

use std::path::PathBuf;

use crate::project::*;

pub const BRANCH: &str = "proofbook-evidence";

impl Project {
    /// A project with a saved suite, whose `origin` is `../remotes/spec`.
    pub fn shared() -> Self {
        let project = Self::with_saved_suite();
        project.publish_beside(&project, "spec");
        project
    }

    pub fn remote(&self, name: &str) -> PathBuf {
        self.root.with_file_name("remotes").join(name)
    }

    /// Gives this project a remote called `name`, beside the remote of `first`, and publishes to it.
    pub fn publish_beside(&self, first: &Self, name: &str) {
        let remote = first.remote(name);
        self.git(&format!("init -q --bare -b main {}", remote.display()));
        self.git(&format!("remote add origin file://{}", remote.display()));
        self.publish();
    }

    /// Commits everything, and pushes the code.
    pub fn publish(&self) -> String {
        let commit = self.commit();
        self.git("push -q --tags origin HEAD:refs/heads/main");
        commit
    }

    /// A shallow clone of this project's remote, as a CI job has. `flags` are more flags of `git clone`.
    pub fn job(&self, flags: &str) -> Self {
        let (job, url) = (Self::empty(), self.git("remote get-url origin"));
        job.git(&format!("clone -q --depth=1 {flags} {url} .").replace("  ", " "));
        job
    }

    /// A job that has pulled.
    pub fn pulled(&self, flags: &str) -> Self {
        let job = self.job(flags);
        job.run("pull", 0);
        job
    }

    /// Publishes new code, runs the suite and pushes. `failing` names a test that fails.
    pub fn ship(&self, version: usize, failing: &str) {
        self.write("till.py", format!("CAP = {version}0\n"));
        self.publish();
        self.steered("run", &[("FAIL", failing)], i32::from(!failing.is_empty()));
        self.run("push", 0);
    }

    /// Runs git in the remote.
    pub fn in_remote(&self, line: &str) -> String {
        let url = self.git("remote get-url origin");
        self.git(&format!("-C {} {line}", url.trim_start_matches("file://")))
    }

    /// The files on the evidence branch whose path has `part`.
    pub fn on_branch(&self, part: &str) -> Vec<String> {
        let listed = self.in_remote(&format!("ls-tree -r --name-only {BRANCH}"));
        listed.lines().filter(|path| path.contains(part)).map(String::from).collect()
    }

    /// Commits to the evidence branch whatever `edit` does to a checkout of that branch.
    pub fn edit_branch(&self, edit: impl FnOnce(&Self)) {
        let checkout = self.job(&format!("--branch={BRANCH}"));
        edit(&checkout);
        checkout.commit();
        checkout.git("push -q");
    }
}

pub fn today() -> String {
    day_in(0)
}

/// The day that is so many days from today.
pub fn day_in(days: i64) -> String {
    crate::fleet::in_days(days).replace("--as-of ", "")
}
