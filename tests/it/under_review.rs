//! A project with a branch under review, for the tests of `diff`.

use serde_json::Value;

use crate::project::*;
use crate::stand_in::SAVED;

pub const GOALS: &str = "data/releases/1.0.toml";
pub const RELEASE: &str = "[proofbook]\nrelease = '1.0'\n";
pub const RULES: [&str; 3] = ["It MUST add up.", "A fee MUST be rounded down.", "Staff MUST pay."];

impl Project {
    /// `main` is ready, with a passing run and the goal A-R1. The working tree is on the branch `topic`.
    pub fn under_review() -> Self {
        let project = Self::with_saved_suite()
            .configured(&format!("{RELEASE}{SAVED}"))
            .with("content/rules.md", rules(&RULES))
            .with("data/links.toml", link(UNIT, "*a", "A-R1"))
            .with(GOALS, "goals = ['A-R1']");
        project.commit();
        project.run("run", 0);
        project.git("switch -qc topic");
        project
    }

    /// Commits the working tree to `main`, and goes on from there on the branch.
    pub fn land(&self) {
        self.commit();
        self.git("branch -f main");
    }

    #[track_caller]
    pub fn diff(&self, sides: &str, exit: i32) -> Value {
        serde_json::from_str(&self.run(&format!("diff {sides} --format json"), exit).out).unwrap()
    }

    /// Each change from `main`, as its kind and what it is about.
    #[track_caller]
    pub fn changes(&self, exit: i32) -> Vec<String> {
        let line = |change: &Value| {
            let about = ["assertion", "requirement", "subject", "name"].map(|key| &change[key]);
            let about = about.into_iter().find(|id| !id.is_null()).unwrap();
            format!("{} {}", plain(&change["kind"]), plain(about))
        };
        self.diff("main", exit)["changes"].as_array().unwrap().iter().map(line).collect()
    }
}
