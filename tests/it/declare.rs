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
                 constraint = \"assert 0.38 == 0.37\"\nreason = \"Known.\"\nexpires = 2099-01-31\n";
    assert_eq!((project.read(FILE), project.blockers()), (entry.into(), "".into()));
    assert_holds(&out, &[FILE, entry]);
    project.write(JUNIT, failing("assert 0.39 == 0.37"));
    assert_eq!(project.blockers(), "failed");
}

#[test]
fn the_constraint_leaves_out_what_changes_from_run_to_run() {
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
