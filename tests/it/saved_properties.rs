//! Any history of edits, commits, branches and runs, against a small model of what the gate may say.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::project::*;

#[derive(Clone, Copy, Debug)]
enum Step {
    /// Writes a file of code, tracked or not, with one of a few texts. So the same code comes round again.
    Edit(&'static str, u8),
    Reword,
    Commit,
    /// Commits, and goes to this branch.
    Switch(&'static str),
    /// The saved command, with a variable that steers the runner, and that variable's value.
    Whole(&'static str, &'static str),
    /// Another command, which runs only the test `b`, and whether that fails.
    Filtered(bool),
    Killed,
}

fn step() -> impl Strategy<Value = Step> {
    let steering =
        [("NONE", ""), ("NONE", ""), ("FAIL", "a"), ("FAIL", "b"), ("SKIP", "b"), ("DROP", "a")];
    prop_oneof![
        3 => (select(&["till.py", "new.py"][..]), 0..2_u8).prop_map(|(file, text)| Step::Edit(file, text)),
        1 => Just(Step::Reword),
        1 => Just(Step::Commit),
        2 => select(&["main", "topic"][..]).prop_map(Step::Switch),
        6 => select(steering.to_vec()).prop_map(|(name, value)| Step::Whole(name, value)),
        2 => any::<bool>().prop_map(Step::Filtered),
        1 => Just(Step::Killed),
    ]
}

/// What has happened on one code.
#[derive(Default)]
struct Known {
    has_finished: bool,
    standing_failures: BTreeSet<&'static str>,
}

/// The texts of the two files of code. `new.py` is there from the start, and untracked until the first commit.
fn code(project: &Project) -> [String; 2] {
    ["till.py", "new.py"].map(|file| project.read(file))
}

fn take(step: Step, project: &Project, known: &mut Known) {
    let run = |line: &str, variable: (&str, &str)| {
        project.command(line).env(variable.0, variable.1).stdin(Stdio::null()).output().unwrap();
    };
    match step {
        Step::Edit(file, text) => project.write(file, format!("VALUE = {text}\n")),
        Step::Reword => {
            project.write("content/README.md", project.read("content/README.md") + "More.\n")
        }
        Step::Commit => drop(project.commit()),
        Step::Switch(branch) => {
            project.commit();
            let is_new = project.git(&format!("branch --list {branch}")).is_empty();
            project.git(&format!("switch -q {}{branch}", if is_new { "-c " } else { "" }));
        }
        Step::Whole(name, value) => {
            run("run unit", (name, value));
            known.has_finished = true;
            known.standing_failures.retain(|test| *test == value);
            known.standing_failures.extend((name == "FAIL").then_some(value));
        }
        Step::Filtered(fails) => {
            run(
                "run unit --report junit.xml -- sh runner.sh tests.txt b",
                ("FAIL", if fails { "b" } else { "" }),
            );
            known.standing_failures.extend(fails.then_some("b"));
        }
        Step::Killed => {
            // The runner kills its own parent, which is the proofbook that this test started.
            run("run unit", ("THEN", "kill -9 $PPID"));
            known.has_finished = false;
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, max_shrink_iters: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    // Verifies: PB-R17, PB-R48, PB-R49
    #[test]
    fn the_gate_is_ready_just_when_the_suite_finished_on_this_code_and_no_failure_stands(steps in prop::collection::vec(step(), 6..14)) {
        let project = Project::with_saved_suite().with("new.py", "VALUE = 0\n");
        let mut by_code = BTreeMap::<_, Known>::new();
        for step in steps {
            take(step, &project, by_code.entry(code(&project)).or_default());
            let known = by_code.entry(code(&project)).or_default();
            let may_ship = known.has_finished && known.standing_failures.is_empty();
            prop_assert_eq!(project.blockers().is_empty(), may_ship, "after {:?}", step);
        }
        project.run("run", 0);
        prop_assert_eq!(project.blockers(), "");
    }
}
