use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::fleet::is_running;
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

// Verifies: PB-R18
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

// Verifies: PB-R22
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

// Verifies: PB-R22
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

// Verifies: PB-R31
#[test]
fn building_runs_none_of_the_projects_commands() {
    let project = plan(&[("a", "touch ran", "touch ran")])
        .configured("[preprocessor.x]\ncommand = 'touch ran'");
    project.run("build --data plan.toml", 0);
    assert!(!project.has("ran"));
}

/// What a check shows if, once broken, it prints `output` and exits with `status`.
fn observed(command: &str, status: i32, output: &str, more: &str) -> String {
    let plan = format!(
        "service = 's'\n[[check]]\nid = 'a'\nrun = 'sh {command}'\nknown-bad = 'touch broken'\n{more}"
    );
    let project = Project::new()
        .with("plan.toml", plan)
        .with(command, format!("[ ! -f broken ] || {{ cat output; exit {status}; }}"))
        .with("output", output);
    let file: Value =
        serde_json::from_slice(&project.command("prove plan.toml").output().unwrap().stdout)
            .unwrap();
    plain(&file["results"][0]["observed"])
}

// Verifies: PB-R19
#[test]
fn a_check_that_was_killed_or_ran_no_test_proves_nothing() {
    for (command, status, output) in [
        ("check", 124, ""),
        ("check", 137, ""),
        ("check", 255, ""),
        ("check", 1, "E       x = (\nE           ^\nE   SyntaxError: '(' was never closed"),
        ("check", 1, "IndentationError: unexpected indent"),
        ("check", 1, "# SyntaxError: Unexpected end of input\n#     at wrapSafe (node:internal)"),
        ("check", 1, r#"{"Action":"output","Output":"FAIL\tshop [build failed]\n"}"#),
        ("pytest", 2, ""),
        ("pytest", 5, "3 deselected in 0.01s"),
        ("check", 2, "!!! Interrupted: 1 error during collection !!!"),
        ("check", 1, "    x = (\n        ^\nSyntaxError: '(' was never closed"),
        ("check", 101, "error: could not compile `shop` (lib test) due to 1 previous error"),
        ("check", 0, "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored"),
        ("check", 1, "FAIL\tshop [build failed]"),
        ("check", 0, "ok  \tshop\t0.002s [no tests to run]"),
        ("check", 1, "  ● Test suite failed to run"),
        ("check", 1, "No test files found, exiting with code 1"),
    ] {
        assert_eq!(observed(command, status, output, ""), "inconclusive", "{status} {output}");
    }
}

#[test]
fn a_real_failure_is_not_taken_for_a_runner_that_ran_nothing() {
    for (command, status, output) in [
        ("pytest", 1, "1 failed in 0.01s"),
        ("pytest", 2, "Interrupted: stopping after 1 failures\n1 failed in 0.4s"),
        ("check", 2, "grep: total: No such file or directory"),
        ("check", 1, "SyntaxError: Unexpected token < in JSON"),
    ] {
        assert_eq!(observed(command, status, output, ""), "check-failed", "{output}");
    }
    let compiler = "a.ts(1,7): error TS2322: Type 'string' is not assignable";
    assert_eq!(observed("check", 2, compiler, "fails-with = 'TS2322'"), "check-failed");
    let named = "fails-with = 'wrong total'";
    assert_eq!(
        [255, 137].map(|it| observed("check", it, "wrong total", named)),
        ["check-failed", "inconclusive"]
    );
    let skipped = "test result: ok. 0 passed; 0 failed; 1 ignored";
    assert_eq!(observed("check", 0, skipped, ""), "check-passed");
}

// Verifies: PB-R21
#[test]
fn an_unlisted_plan_is_found_through_its_results() {
    let project = plan(&[("a", "sh check.sh", "rm count.txt")]).with("check.sh", "cat count.txt");
    project.run("prove plan.toml -o data/s.json", 0);
    assert_eq!(project.blockers_today(), "");
    project.write("check.sh", "true");
    assert_eq!(project.blockers_today(), "changed-check");
    project.run("prove plan.toml -o data/s.json", 1);
    project.write("plan.toml", project.read("plan.toml").replace("rm count.txt", ""));
    project.run("prove plan.toml -o data/s.json", 1);
    assert_eq!(project.blockers_today(), "blind");
    project.write("plan.toml", "[");
    assert_eq!(project.blockers_today(), "blind unreadable-evidence");
}
