use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::project::*;

fn plan(checks: &[(&str, &str, &str)]) -> Project {
    let checks: String = checks
        .iter()
        .map(|(id, run, bad)| {
            format!("[[check]]\nid = '{id}'\nrun = '{run}'\nknown-bad = '{bad}'\ntimeout-s = 2\n")
        })
        .collect();
    Project::new().with("plan.toml", format!("service = 's'\n{checks}")).with("count.txt", "3\n")
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    state.first().is_some_and(|state| *state != b'Z')
}

#[test]
fn each_check_gets_its_verdict_and_the_real_tree_is_untouched() {
    let project = plan(&[
        ("sharp", "grep 3 count.txt || { echo saw db://u:hunter2@h; exit 1; }", "echo 4 > by-link"),
        ("blunt", "true", "rm count.txt"),
        ("never", "false", "true"),
        ("absent", "./count.sh", "true"),
        ("unbroken", "true", "false"),
        ("untried", "true", ""),
    ]);
    std::os::unix::fs::symlink(project.root.join("count.txt"), project.root.join("by-link"))
        .unwrap();
    assert_holds(
        &project.run("prove plan.toml --jobs 3 -o data/s.json", 1).err,
        &["✓ proved sharp", "saw db://u:[redacted]@h", "⊘ blind blunt", "1 of 6 proved"],
    );
    assert_eq!(project.read("count.txt"), "3\n");
    assert_lacks(&project.read("data/s.json"), &["hunter2"]);
    let file: Value = serde_json::from_str(&project.read("data/s.json")).unwrap();
    project.run(&format!("build --as-of {}", plain(&file["ran_at"])), 0);
    let report = Report(serde_json::from_str(&project.read("book/report/report.json")).unwrap());
    let verdicts = ["sharp", "blunt", "never", "absent", "unbroken", "untried"]
        .map(|id| report.check("service/s", id, "outcome red_proof"));
    assert_eq!(
        verdicts,
        [
            "passed proved",
            "passed blind",
            "failed inconclusive",
            "unproven inconclusive",
            "passed inconclusive",
            "passed untried"
        ]
    );
}

#[test]
fn a_timeout_ends_the_checks_children_too() {
    let project = plan(&[(
        "slow",
        "[ -f count.txt ] || { sleep 60 & echo $! > $NOTE; wait; }",
        "rm count.txt",
    )]);
    let output = project
        .command("prove plan.toml")
        .env("NOTE", project.root.join("../pid"))
        .output()
        .unwrap();
    assert_holds(&String::from_utf8_lossy(&output.stdout), &["\"inconclusive\"", "timed out"]);
    assert!(!is_running(&project.read("../pid")));
}

#[test]
fn an_interrupt_cleans_up_and_writes_nothing() {
    let project =
        plan(&[("slow", "sleep 60 & echo $! > $NOTE.new; mv $NOTE.new $NOTE; wait", "true")])
            .with("../scratch/.keep", "");
    let mut command = project.command("prove plan.toml -o out.json");
    let mut child = command
        .env("NOTE", project.root.join("../pid"))
        .env("TMPDIR", project.root.join("../scratch"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while !project.has("../pid") && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(!project.has("out.json") && !is_running(&project.read("../pid")));
    assert_eq!(std::fs::read_dir(project.root.join("../scratch")).unwrap().count(), 1);
}

#[test]
fn building_runs_none_of_the_projects_commands() {
    let project = plan(&[("a", "touch ran", "touch ran")])
        .configured("[preprocessor.x]\ncommand = 'touch ran'");
    project.run("build --data plan.toml", 0);
    assert!(!project.has("ran"));
}
