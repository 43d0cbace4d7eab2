//! A project with a saved suite, whose runner is a shell script that a test can steer.

use std::process::Stdio;

use crate::project::*;
use crate::recorder::finish;

/// Each line of the file `$1` is a test's name and `ok` or `bad`. `$2`, if given, is the only test to run.
/// `FAIL`, `SKIP` and `DROP` each name a test, and `THEN` is run in place of the end.
const RUNNER: &str = r#"echo started >> ../calls
status=0 cases=
while read -r name ending; do
    [ "$name" != "$DROP" ] && [ "$name" = "${2:-$name}" ] || continue
    inner=
    if [ "$name" = "$SKIP" ]; then inner='<skipped/>'
    elif [ "$name" = "$FAIL" ] || [ "$ending" = bad ]; then inner='<failure message="one short"/>' status=1
    fi
    cases="$cases<testcase classname='c' name='$name'>$inner</testcase>"
done < "$1"
echo "<testsuite>$cases</testsuite>" > junit.xml
eval "$THEN"
exit $status
"#;
pub const SAVED: &str =
    "[proofbook.suite.unit]\ncommand = 'sh runner.sh tests.txt'\nreport = 'junit.xml'\n";

impl Project {
    /// The tests `a` and `b`, which pass, on the branch `main`. Git ignores the runs.
    pub fn with_saved_suite() -> Self {
        let project = Self::repository()
            .configured(SAVED)
            .with(".gitignore", "/book\n/junit.xml\n/data/*/*/run-*/\n")
            .with("runner.sh", RUNNER)
            .with("tests.txt", "a ok\nb ok\n");
        project.commit();
        project.git("branch -M main");
        project
    }

    /// Runs `line` with these variables, and gives what proofbook printed.
    #[track_caller]
    pub fn steered(&self, line: &str, variables: &[(&str, &str)], exit: i32) -> String {
        finish(self.command(line).envs(variables.iter().copied()).stdin(Stdio::null()), exit)
    }

    /// How often the runner has been started.
    pub fn calls(&self) -> usize {
        std::fs::read_to_string(self.root.join("../calls")).unwrap_or_default().lines().count()
    }

    /// The role of each kept run, by subject and newest first.
    pub fn roles(&self) -> String {
        let listed: serde_json::Value =
            serde_json::from_str(&self.run("list runs --format json", 0).out).unwrap();
        listed["runs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|run| plain(&run["role"]))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Runs, in a shell, the first command that the gate prints with `words` in it.
    #[track_caller]
    pub fn obey(&self, gate: &str, words: &str) {
        let printed = self.run(gate, 1).out;
        let mut lines = printed.lines().filter(|line| line.contains(words));
        let command = lines
            .find_map(|line| line.split_once(": proofbook "))
            .unwrap_or_else(|| panic!("{printed}"))
            .1;
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("\"$0\" {command}"), env!("CARGO_BIN_EXE_proofbook")]);
        finish(shell.current_dir(&self.root).stdin(Stdio::null()), 0);
    }
}
