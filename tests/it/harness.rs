//! Starting a service, taking a dependency away, and cleaning up.

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::fleet::*;
use crate::project::*;

// Verifies: PB-R18
#[test]
fn each_check_is_tried_against_each_dependency_that_it_needs() {
    let cache = "[dependency.cache]\nstart = '$SERVICE {port}'";
    let only_db = format!("{SOUND}\nneeds = ['db']");
    let project = fleet(&[START, DB, cache], &[("a", &only_db), ("b", SOUND), ("up", SMOKE)]);
    let proved = project.sweep(1);
    assert_eq!(
        proved.observed(),
        "a/db check-failed, b/db check-failed, b/cache check-passed, up/null not-tried"
    );
    assert_eq!(
        ["baseline", "secrets", "plan", "command", "output"].map(|it| plain(&proved.rows[0][it])),
        [
            "passed",
            "real",
            PLAN,
            "GET /rows, expecting 200 and “soup”",
            "503 Service Unavailable\nno database for None"
        ]
    );
    assert_holds(
        &proved.err,
        &[
            "⊘ blind   s        b      cache   the check still passed",
            "add \"b/cache\" to `dropped`",
            "2 of 3 proved",
        ],
    );
    let report = project.build_today();
    assert_eq!(
        ["a", "b", "up"].map(|id| report.check("service/s", id, "outcome red_proof state")),
        ["passed proved proved", "passed blind blind", "passed null smoke"]
    );
    assert_holds(
        &project.text("report/services/s.html"),
        &[
            "Without cache",
            "no claim",
            "no database for None",
            "the check is unchanged",
            "any failure counted",
            "What to do:",
        ],
    );
}

#[test]
fn not_booting_proves_something_only_after_a_baseline() {
    let observed = |start: &str, exit| fleet(&[start, DB], &[("a", SOUND)]).sweep(exit).observed();
    assert_eq!(observed(EAGER, 0), "a/db did-not-boot");
    for start in
        ["./unbuilt {port}", "exit 3", "true", "$SERVICE {port} {db.port} eager || kill -9 $$"]
    {
        assert_eq!(observed(&format!("start = '{start}'"), 1), "a/db error", "{start}");
    }
    let project =
        fleet(&[EAGER, "[dependency.db]\nstart = 'echo no disk; exit 1'"], &[("a", SOUND)]);
    assert_holds(&project.sweep(1).err, &["db did not get ready", "no disk"]);
    assert_eq!(project.blockers_today(), "inconclusive-red-proof unproven");
}

#[test]
fn a_pid_file_or_a_lock_is_not_taken_for_a_missing_dependency() {
    let leaves = "start = '[ ! -f $NOTES/pid ] && touch $NOTES/pid && $SERVICE {port} {db.port}'";
    assert_eq!(fleet(&[leaves, DB], &[("a", CACHED)]).sweep(1).observed(), "a/db inconclusive");
    // This refuses the second start only, as a lock that another trial held just then would.
    let once = "start = 'echo >> $NOTES/starts; [ $(wc -l < $NOTES/starts) -ne 2 ] && $SERVICE {port} {db.port}'";
    assert_eq!(fleet(&[once, DB], &[("a", CACHED)]).sweep(1).observed(), "a/db check-passed");
}

#[test]
fn a_clone_that_listens_and_never_gets_ready_is_still_checked() {
    let project = fleet(&[START, "ready = { get = '/rows', timeout-s = 2 }", DB], &[("a", CACHED)]);
    assert_eq!(project.sweep(1).observed(), "a/db check-passed");
}

// Verifies: PB-R19
#[test]
fn a_check_that_fails_anyway_or_hangs_is_no_proof() {
    let checks = [
        ("wrong", "get = '/rows'\ncontains = 'stew'"),
        ("slow", "get = '/hang'\ncontains = 's'\ntimeout-s = 2"),
    ];
    let project = fleet(&[START, DB], &checks);
    assert_eq!(project.sweep(1).observed(), "wrong/db check-failed, slow/db inconclusive");
    let report = project.build_today();
    assert_eq!(
        ["wrong", "slow"].map(|id| report.check("service/s", id, "outcome red_proof")),
        ["failed inconclusive", "passed inconclusive"]
    );
}

#[test]
fn one_check_cannot_make_a_proof_for_the_next() {
    let crash = "get = '/crash'\ncontains = 'soup'";
    let project = fleet(&[START, DB], &[("first", crash), ("second", CACHED)]);
    assert_eq!(project.sweep(1).observed(), "first/db check-failed, second/db check-passed");

    // The second reads what the first wrote, although the first claims nothing of the database.
    let post = "post = '/post'\nbody = '{\"a\": 1}'\nheaders = { x-port = '{port}' }\nstatus = 201\nsmoke = true";
    let read = r#"get = '/posted'
contains = 'content-type: application/json'"#;
    let moved = "get = '/moved'\nstatus = 302\nsmoke = true";
    let proved = fleet(&[START, DB], &[("post", post), ("read", read), ("moved", moved)]).sweep(1);
    assert_eq!(
        proved.observed(),
        "read/db check-passed, post/null not-tried, moved/null not-tried"
    );
    assert!(proved.rows.iter().all(|row| row["baseline"] == "passed"));
    assert_holds(&plain(&proved.rows[0]["output"]), &["POST /post", "x-port: ", "{\"a\": 1}"]);
    assert_lacks(&plain(&proved.rows[0]["output"]), &["{port}"]);
}

#[test]
fn losing_another_dependency_or_a_port_is_no_proof() {
    let cache = "[dependency.cache]\nstart = '$SERVICE {port} & echo $! > cache.pid; wait; exit 1'";
    let kills =
        "run = '[ -f db.up ] || { kill $(cat cache.pid); sleep 1; exit 1; }'\nneeds = ['db']";
    let db = "[dependency.db]\nstart = 'touch db.up; $SERVICE {port}'";
    assert_eq!(fleet(&[START, db, cache], &[("a", kills)]).sweep(1).observed(), "a/db error");

    let start = |unless: &str| {
        format!(
            "start = '[ -f db.up ] || {unless} || {{ touch $NOTES/lost; echo Address already in use; exit 1; }}; $SERVICE {{port}} {{db.port}}'"
        )
    };
    let once = fleet(&[&start("[ -f $NOTES/lost ]"), db], &[("a", CACHED)]);
    assert_eq!(once.sweep(1).observed(), "a/db check-passed");
    assert_eq!(fleet(&[&start("false"), db], &[("a", CACHED)]).sweep(1).observed(), "a/db error");
}

#[test]
fn fails_with_names_the_one_failure_that_counts() {
    for (start, text, observed) in [
        (START, "no database", "check-failed"),
        (START, "no cache", "inconclusive"),
        (EAGER, "no database", "did-not-boot"),
        (EAGER, "no cache", "inconclusive"),
    ] {
        let project = fleet(&[start, DB], &[("a", &format!("{SOUND}\nfails-with = '{text}'"))]);
        let proved = project.sweep((observed == "inconclusive").into());
        assert_eq!(proved.observed(), format!("a/db {observed}"));
    }
}

#[test]
fn without_a_baseline_the_plan_vouches_for_the_secrets() {
    let project = |start: &str, secrets: &str, more: &str| {
        let keys = format!("network = 'own'\nsecrets = '{secrets}'\n[dependency.db]\n{more}");
        fleet(&[start, &keys], &[("a", &format!("{SOUND}\nfails-with = 'no database'"))])
    };
    let real = project(EAGER, "real", "");
    real.sweep(0);
    assert_eq!(real.build_today().check("service/s", "a", "outcome red_proof"), "null proved");
    assert_holds(&real.text("report/services/s.html"), &["with no baseline"]);
    assert_holds(&project(EAGER, "dummy", "").sweep(1).err, &["secrets were dummies"]);
    for start in ["true", "./unbuilt {port}", "sh unwritten.sh {port}", "cd gone && ./s {port}"] {
        assert_eq!(
            project(&format!("start = '{start}'"), "real", "").sweep(1).observed(),
            "a/db error"
        );
    }
    // The database is absent from the cache's trial too, so that failure says nothing of the cache.
    let both = project(START, "real", "[dependency.cache]\nstart = '$SERVICE {port}'");
    assert_eq!(both.sweep(1).observed(), "a/db check-failed, a/cache inconclusive");
}

#[test]
fn a_trial_that_must_be_isolated_never_runs_otherwise() {
    let start = "start = 'readlink /proc/self/ns/net > $NOTES/network; $SERVICE {port} {db.port}'";
    let project = fleet(&[start, "network = 'none'", DB], &[("a", SOUND)]);
    let output = project.proving("plans").output().unwrap();
    if output.status.success() {
        let own = std::fs::read_link("/proc/self/ns/net").unwrap();
        assert!(project.read("../network").starts_with("net:"));
        assert_ne!(project.read("../network").trim(), own.to_str().unwrap());
        project.remove("../network");
    } else {
        assert_holds(&String::from_utf8_lossy(&output.stderr), &["nothing was started"]);
    }
    // This `unshare` says that all is well, and isolates nothing.
    project.write("../bin/unshare", "#!/bin/sh\nshift 2\nexec \"$@\"");
    Command::new("chmod").arg("+x").arg(project.root.join("../bin/unshare")).status().unwrap();
    let path = format!("{}/../bin:{}", project.root.display(), std::env::var("PATH").unwrap());
    let output = project.proving("plans").env("PATH", path).output().unwrap();
    assert_holds(&String::from_utf8_lossy(&output.stdout), &["\"observed\": \"error\""]);
    assert!(!project.has("../network"));
}

#[test]
fn the_env_file_reaches_the_service_and_nothing_that_is_written() {
    let start = "start = 'ls -R > $NOTES/copied; $SERVICE {port} {db.port}'";
    let db = "[dependency.db]\nstart = '[ -z \"$LOGIN\" ] && $SERVICE {port}'";
    let project = fleet(&[start, "env-file = 'a.env'", db], &[("a", SOUND)]);
    assert_holds(&project.sweep(2).err, &["plans/s.toml:4", "`a.env` does not exist"]);
    project.write("plans/a.env", "A=1\nLOGIN=heron 52\"reed\n");
    let refused = project.sweep(2).err;
    assert_holds(&refused, &["a.env:2"]);
    project.write("plans/a.env", "\u{feff}# Rendered\r\nexport LOGIN='heron 52\"reed'\r\n");
    let proved = project.sweep(0);
    assert_holds(
        &plain(&proved.rows[0]["output"]),
        &["no database for Some(\"[redacted:LOGIN*]\")"],
    );
    assert_lacks(&format!("{refused}{}{:?}", proved.err, proved.rows), &["heron", "reed"]);
    assert_lacks(&project.read("../copied"), &["a.env"]);
    project.remove("plans/a.env");
    assert_eq!(project.blockers_today(), "");
    assert!(project.prove_changed(0).rows.is_empty());
}

/// The service is a daemon that leaves its process group, and the database ignores being asked to end.
#[cfg(target_os = "linux")]
fn stubborn(check: &str) -> Project {
    let start = "start = 'setsid $SERVICE {port} {db.port} & echo $! >> $NOTES/pids'";
    let db =
        "[dependency.db]\nstart = 'trap \"\" TERM; echo $$ >> $NOTES/pids; exec $SERVICE {port}'";
    fleet(&[start, "stop = 'echo {port} >> $NOTES/stopped'", db], &[("a", check)])
}

#[cfg(target_os = "linux")]
fn is_tidy(project: &Project) -> bool {
    !project.read("../pids").lines().any(is_running)
        && std::fs::read_dir(project.root.join("../scratch")).unwrap().count() == 1
}

#[cfg(target_os = "linux")]
// Verifies: PB-R22
#[test]
fn daemons_are_waited_for_and_then_ended() {
    let project = stubborn(SOUND);
    assert_eq!(project.sweep(0).observed(), "a/db check-failed");
    assert!(is_tidy(&project));
    assert_eq!(project.read("../stopped").lines().count(), 3);
}

#[cfg(target_os = "linux")]
// Verifies: PB-R22
#[test]
fn an_interrupt_or_a_crash_leaves_nothing_running_and_loses_nothing() {
    for signal in ["INT", "KILL"] {
        let project =
            stubborn("run = 'echo $$ >> $NOTES/pids; touch $NOTES/asked; exec sleep 600'");
        let earlier = sweep("2026-06-01", &["s check-passed"]);
        project.write("out.json", &earlier);
        let mut child = project.proving("plans -o out.json").stderr(Stdio::null()).spawn().unwrap();
        while !project.has("../asked") && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(5));
        }
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), (signal == "INT").then_some(2));
        // After a crash, the trial's own process is still cleaning up.
        let mut looks = 0..if signal == "INT" { 0 } else { 1000 };
        while !is_tidy(&project) && looks.next().is_some() {
            std::thread::sleep(Duration::from_millis(50));
        }
        assert!(is_tidy(&project) && project.has("../stopped"), "{signal}");
        assert_eq!(project.read("out.json"), earlier);
    }
}

#[test]
fn trials_run_at_the_same_time() {
    // Each service comes up only once the other has been started.
    let start = |own: &str, other: &str| {
        format!(
            "start = 'touch $NOTES/{own}; until [ -f $NOTES/{other} ]; do sleep 0.05; done; $SERVICE {{port}} {{db.port}}'"
        )
    };
    let other = plan(&[&start("t", "s"), DB], &[("a", SOUND)]).replace("'s'", "'t'");
    let project = fleet(&[&start("s", "t"), DB], &[("a", SOUND)]).with("plans/t.toml", other);
    assert_eq!(project.sweep(0).observed(), "a/db check-failed, a/db check-failed");
}

#[test]
fn the_example_fleet_has_a_sound_check_a_blind_one_and_a_service_that_does_not_boot() {
    let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/fleet");
    let project = Project::empty();
    let is_made = |path: &std::path::Path| {
        ["fleet", "book", "data/sweeps"].iter().any(|it| path.starts_with(it))
    };
    for (path, bytes) in files(&source).iter().filter(|(path, _)| !is_made(path)) {
        project.write(path.to_str().unwrap(), bytes);
    }
    let mut run = Command::new("sh");
    run.arg(project.root.join("run")).env("PROOFBOOK", env!("CARGO_BIN_EXE_proofbook"));
    let output = run.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_holds(
        &project.text("report/services/index.html"),
        &["2 of 3", "1 proved only by not booting"],
    );
    let gate = project.gate_today();
    assert_eq!(
        (gate.findings().len(), plain(&gate.finding("blind")["subject"])),
        (1, "service/search".into())
    );
}
