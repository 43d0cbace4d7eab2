//! A run that is interrupted or killed, and a command that will not let go.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::project::*;
use crate::recorder::*;

/// Starts a run whose script has written a passing report, and gives it once the script prints a line.
fn started(project: &Project, then: &str) -> Child {
    let script = format!(r#"printf %s "$REPORT" > junit.xml; {then}"#);
    let mut command = project.recording("unit --report junit.xml", &script, &junit(&[PASS]));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "going\n", "output is shown as it comes");
    child
}

// Verifies: PB-R14
#[test]
fn a_signal_is_passed_on_and_the_run_is_incomplete_however_the_command_exits() {
    for (signal, script, exit) in [
        (Signal::TERM, "echo going; read line", 143),
        (Signal::INT, "trap 'exit 0' INT; echo going; read line; exit 9", 0),
    ] {
        let project = Project::repository();
        let mut child = started(&project, script);
        let _open = child.stdin.take();
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(1));
        let report = project.build(0);
        assert_eq!(report.0["runs"][0]["exit"], exit);
        assert_holds(&plain(&report.finding("incomplete-run")["message"]), &["interrupted by SIG"]);
    }
}

// Verifies: PB-R14
#[test]
fn a_killed_run_blocks_and_costs_no_earlier_evidence() {
    let project = Project::repository();
    project.record("", &[PASS], 0, 0);
    let mut child = started(&project, "echo going; read line");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_holds(&project.run("gate", 1).out, &["It never ended"]);
    assert_eq!(project.run_folders().len(), 2);
}

#[test]
fn two_runs_that_write_one_report_take_turns_and_neither_is_cleaned_away() {
    let project = Project::repository();
    let mut first = started(&project, "echo going; read line; true");
    let folder = project.run_folders().remove(0);
    assert_holds(&project.run(&format!("clean --run {folder}"), 2).err, &["still going"]);

    let script = r#"printf %s "$REPORT" > junit.xml"#;
    let mut command = project.recording("other --report junit.xml", script, &junit(&[FAIL]));
    let mut second = command.stderr(Stdio::piped()).spawn().unwrap();
    let (mut said, mut line) = (BufReader::new(second.stderr.take().unwrap()), String::new());
    said.read_line(&mut line).unwrap();
    assert_holds(&line, &["Waiting for the run in", &folder]);
    assert_eq!([first.wait(), second.wait()].map(|it| it.unwrap().code()), [Some(0), Some(1)]);
    assert_eq!(project.outcomes(), ["c::a passed"]);
}

#[test]
fn a_signal_ends_a_run_that_waits_for_its_turn_after_an_earlier_suite() {
    let saved = |name: &str| {
        format!(
            "[proofbook.suite.{name}]\ncommand = 'cp pass.txt {name}.xml'\nreport = '{name}.xml'\n"
        )
    };
    let project = Project::repository()
        .with("book.toml", saved("early") + &saved("junit"))
        .with("pass.txt", junit(&[PASS]));
    let mut holder = started(&project, "echo going; read line; true");
    let mut waiting = project.command("run").stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(waiting.stderr.take().unwrap()).lines();
    assert!(said.any(|line| line.unwrap().contains("Waiting for the run in")));
    kill_process(Pid::from_child(&waiting), Signal::TERM).unwrap();
    holder.wait().unwrap();
    assert_eq!(waiting.wait().unwrap().code(), None);
}

#[test]
fn a_pass_does_not_clear_the_failure_of_a_run_that_was_going_at_the_same_time() {
    let project = Project::repository();
    let script = r#"echo going >&2; read line; printf %s "$REPORT""#;
    let start = |cases| {
        let mut command = project.recording("unit --report -", script, &junit(cases));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stderr.as_mut().unwrap().read_exact(&mut [0; 6]).unwrap();
        child
    };
    let children = [start(&[FAIL]), start(&[("b", "")])];
    assert_eq!(children.map(|mut child| child.wait().unwrap().code()), [Some(1), Some(0)]);
    assert_eq!(project.blockers(), "failed");
}

#[test]
fn all_output_arrives_and_a_server_that_stays_behind_is_not_waited_for() {
    let project = Project::repository();
    // The process in the background holds the output open until this test closes its input.
    let mut child =
        started(&project, "echo going; read line; exec 3<&0; cat <&3 & head -c 3000000 /dev/zero");
    let mut input = child.stdin.take().unwrap();
    std::io::Write::write_all(&mut input, b"\n").unwrap();
    let mut output = Vec::new();
    child.stdout.take().unwrap().read_to_end(&mut output).unwrap();
    assert_eq!((child.wait().unwrap().code(), output.len()), (Some(0), 3_000_000));
}
