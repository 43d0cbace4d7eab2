//! `proofbook declare`, and the gate's hint that prints it.

use crate::project::*;

const FILE: &str = "data/declarations.toml";

fn failing(message: &str) -> String {
    junit(&[("a", ""), ("b", &format!("<failure message='{message}'/>"))])
}

#[test]
fn it_declares_this_failure_and_no_other() {
    let project = Project::new().with(JUNIT, failing("assert 0.38 == 0.37"));
    let out = project.run("declare unit c::b --reason Known. --expires 2099-01-31", 0).out;
    let entry = "[[declaration]]\nsubject = \"suite/unit\"\nassertion = \"c::b\"\n\
                 constraint = \"assert 0.38 == 0.37\"\nreason = \"Known.\"\nexpires = 2099-01-31\n\
                 says = \"\"\"\nassert 0.38 == 0.37\n\"\"\"\n";
    assert_eq!((project.read(FILE), project.blockers()), (entry.into(), "".into()));
    assert_holds(&out, &[FILE, entry]);
    project.write(JUNIT, failing("assert 0.39 == 0.37"));
    assert_eq!(project.blockers(), "failed");
}

#[test]
fn a_declaration_leaves_out_what_changes_from_run_to_run() {
    let said =
        |port, address| failing(&format!("The ledger refused 127.0.0.1:{port} for {address}"));
    let project = Project::new().with(JUNIT, said(4001, "0x7f00aa"));
    project.run("declare unit c::b --reason Known.", 0);
    project.write(JUNIT, said(4777, "0x7f11bb"));
    assert_eq!(project.blockers(), "");
}

#[test]
fn a_credential_is_not_written() {
    let project = Project::new()
        .with(JUNIT, failing("The ledger refused the login, password=hunter2hunter2"));
    let out = project.run("declare unit c::b --reason Known.", 0).out;
    assert_lacks(&(out + &project.read(FILE)), &["hunter2"]);
    assert_eq!(project.blockers(), "");
}

#[test]
fn what_is_in_the_file_stays_as_it_was() {
    let old = "\u{feff}# Ours.\r\n\r\n  # The last line has no end.";
    let project = Project::new().with(JUNIT, failing("one short")).with(FILE, old);
    project.run("declare unit c::b --reason Known. --constraint short", 0);
    let new = project.read(FILE);
    assert!(new.starts_with(old) && !new.replace("\r\n", "").contains('\n'), "{new:?}");
    assert_holds(&new, &["constraint = \"short\""]);
    assert_eq!(project.blockers(), "");
}

#[test]
fn a_declaration_that_would_not_hold_is_refused_and_nothing_is_written() {
    let cases = [("a", ""), ("b", FAILURE), ("skip", "<skipped/>"), ("mute", "<failure/>")];
    let project = Project::new().with(JUNIT, junit(&cases));
    for (words, why) in [
        ("unit c::a", "does not fail"),
        ("unit c::skip", "does not fail"),
        ("unit c::mute", "does not say how"),
        ("unit c::bb", "c::b"),
        ("units c::b", "suite/unit"),
        ("unit c::b --env windows", "does not fail in windows"),
        ("unit c::b --constraint refused", "nothing like “refused”"),
        ("unit c::b --constraint on", "too short"),
        ("unit c::b --expires 2020-01-01", "already passed"),
        ("unit c::b --decision ADR-0009", "not a decision record"),
    ] {
        assert_holds(&project.run(&format!("declare {words} --reason Known."), 2).err, &[why]);
    }
    assert!(!project.has(FILE));
    project.run("declare unit c::b --reason Known.", 0);
    assert_holds(&project.run("declare unit c::b --reason Again.", 2).err, &["already has"]);
    project.write(FILE, "[[declaration");
    project.run("declare unit c::b --reason Known.", 2);
    assert_eq!(project.read(FILE), "[[declaration");
}

#[cfg(unix)]
#[test]
fn the_gates_hint_can_be_pasted_into_a_shell_whatever_the_test_is_called() {
    for name in ["it's $(touch x) `touch x`; \"q\" \\ *", "-rf", "größe[1 2] !! ~"] {
        let name = name.replace('\'', "&apos;");
        let report = format!("<testsuite><testcase name='{name}'>{FAILURE}</testcase></testsuite>");
        let project = Project::new().with(JUNIT, report);
        let gate = project.run("gate", 1).out;
        let hint = gate.lines().find_map(|it| it.trim().strip_prefix("proofbook declare")).unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("\"$0\" declare{hint}"), env!("CARGO_BIN_EXE_proofbook")]);
        assert!(shell.current_dir(&project.root).output().unwrap().status.success(), "{hint}");
        assert!(project.blockers().is_empty() && !project.has("x"), "{hint}");
    }
}

/// Declares `check` as `report` has it with the first of each pair. It must stay excused when `{run}`
/// changes, and must block when `{fault}` does.
fn assert_tells_apart(file: &str, check: &str, report: &str, runs: [&str; 2]) {
    let said = |run, fault| report.replace("{run}", run).replace("{fault}", fault);
    let project = Project::reporting(file, said(runs[0], "38"));
    let out = project.run(&format!("declare unit {check} --reason Known."), 0).out;
    for (fault, blockers) in [("38", ""), ("999", "failed")] {
        project.write(&format!("data/suites/unit/{file}"), said(runs[1], fault));
        assert_eq!(project.blockers(), blockers, "{out}");
    }
}

// Verifies: PB-R10
#[test]
fn a_declaration_goes_on_past_what_changes() {
    for runs in [
        ["10.0.0.1:4001", "10.0.0.1:4777"],
        ["/tmp/a1/x", "/tmp/b2/x"],
        ["2030-01-02 03:04:05.6 +0000 UTC m=+0.0018", "2030-01-03 04:05:06.7 +0000 UTC m=+0.0021"],
        ["datetime(2030, 1, 2, 3, 4, 5, 678)", "datetime(2030, 1, 3, 4, 5, 6, 789)"],
        ["1893553445.57", "1893553999.1"],
        ["1893553445123456789", "1893553999987654321"],
        ["pid 81", "pid 9021"],
        ["1.5µs", "2.25ms"],
    ] {
        let report = failing("The ledger could not be settled at {run} and was {fault} short");
        assert_tells_apart("junit.xml", "c::b", &report, runs);
    }
}

#[test]
fn a_long_number_is_a_value_and_not_an_id_or_a_time() {
    for number in ["0.16666666666666{fault}", "0.3000000000{fault}00004", "4111111111{fault}1111"] {
        assert_tells_apart("junit.xml", "c::b", &failing(&format!("got {number}")), ["", ""]);
    }
}

// Verifies: PB-R10
#[test]
fn a_declaration_reaches_the_values_wherever_the_runner_puts_them() {
    for said in [
        "#   Failed test 'b'\n#   at t/fees.t line {run}.\n#          got: '{fault}'",
        "# (in test file fees.bats, line {run})\n#   `[ $fee -eq {fault} ]' failed",
        "  got {fault}\n      at Context.<anonymous> (a.js:{run}:9)\n      at next{run} (b.js:1:1)",
        "  ---\n  message: one short\n  at: a.js:{run}\n  ---\n  message: got {fault}\n  ...",
    ] {
        assert_tells_apart("a.tap", "b", &format!("1..1\nnot ok 1 b\n{said}\n"), ["2", "7"]);
    }
    for failure in [
        "<failure message='Failed'>=== RUN   b\n    b_test.go:{run}: got {fault}</failure>",
        "<failure message='thread &apos;b&apos; ({run}) panicked at a.rs:1:1'>thread 'b' ({run}) panicked at a.rs:1:1:\ngot {fault}\nstack backtrace:\n  {run}: b</failure>",
        "<failure>Error: not equal\n\n- Expected\n+ Received\n\n  Object {\n-  37\n+  {fault}\n  }</failure>",
    ] {
        assert_tells_apart("junit.xml", "c::b", &junit(&[("b", failure)]), ["2", "7"]);
    }
    let joined = "     Running tests/a.rs (target/debug/deps/a-0a1b2c3d4e5f6a7b)\n\nrunning 1 test\ntest b ... FAILED\n\nfailures:\n\n\
        ---- b stdout ----\nthread '<unnamed>' ({run}) panicked at a.rs:1:1:\ngot {fault}\n\n\
        thread 'b' (1) panicked at a.rs:2:1:\nan `Err` value: Any { .. }\n\n\nfailures:\n    b\n\n\
        test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n";
    assert_tells_apart("cargo.log", "a::b", joined, ["2", "7"]);
}

// Verifies: PB-R10
#[test]
fn a_hook_that_kept_tests_from_running_cannot_be_declared() {
    let hook = r#"fees "after each" hook for "adds""#;
    let project =
        Project::reporting("a.tap", format!("ok 1 fees adds\nnot ok 2 {hook}\n  db down\n1..2\n"));
    assert_lacks(&project.run("gate", 1).out, &["--reason"]);
    let entry = format!(
        "subject = 'suite/unit'\nassertion = '{hook}'\nconstraint = 'db down'\nreason = 'Known.'"
    );
    project.write(FILE, format!("[[declaration]]\n{entry}"));
    assert_holds(&project.run("gate", 1).out, &["keeps other tests from running"]);
}
