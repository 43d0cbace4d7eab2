use crate::project::*;

const SWEEP: &str = "data/sweep.json";
const LOG: &str = "data/services/s/2026-06-29.log";

fn log(mode: &str, lines: &[&str], counts: &str) -> String {
    let (header, count) = (mode[..1].to_uppercase() + &mode[1..], lines.len());
    let lines: String =
        lines.iter().map(|line| line.replacen(' ', &format!("   {mode}: "), 1) + "\n").collect();
    format!(
        "{header}: executing {count} check(s) with no workers spawned.\n{lines}\n{mode}: {counts} of {count} task(s).\n"
    )
}

// Verifies: PB-R18
#[test]
fn each_observation_has_its_verdict() {
    let rows = [
        ("a check-failed", "proved"),
        ("b did-not-boot secrets=real", "proved"),
        ("c check-passed secrets=dummy", "blind"),
        ("d did-not-boot", "inconclusive"),
        ("e check-failed secrets=dummy", "inconclusive"),
        ("f check-failed baseline=failed", "inconclusive"),
        ("g did-not-boot secrets=real method=known-bad", "inconclusive"),
        ("h error", "inconclusive"),
        ("i not-tried", "untried"),
        ("j check-passed verdict=conformant", "blind"),
        ("k check-failed verdict=BLIND", "blind"),
    ];
    let report = Project::new().with(SWEEP, sweep("2026-06-29", &rows.map(|row| row.0))).build(0);
    for (row, wanted) in rows {
        assert_eq!(
            report.check(&format!("service/{}", &row[..1]), "smoke", "red_proof"),
            wanted,
            "{row}"
        );
    }
    assert_eq!(
        report.codes("block"),
        "baseline-failed blind inconclusive-red-proof missing-evidence report-mismatch"
    );
}

// Verifies: PB-R20
#[test]
fn a_proof_is_current_for_35_days_and_cannot_come_from_the_future() {
    for (day, wanted) in [
        ("2026-05-26", ""),
        ("2026-05-25", "stale-red-proof sweep-silent"),
        ("2026-07-01", ""),
        ("2026-07-02", "unreadable-evidence"),
    ] {
        assert_eq!(
            Project::ready().with(SWEEP, sweep(day, &["s check-failed"])).blockers(),
            wanted,
            "{day}"
        );
    }
}

// Verifies: PB-R20
#[test]
fn a_stale_proof_is_never_green() {
    let project =
        Project::new().with(SWEEP, sweep("2026-01-01", &["s check-failed baseline=passed"]));
    project.build(0);
    assert_lacks(&project.main("report/services/s.html"), &["good"]);
}

#[test]
fn a_page_knows_the_day_on_which_its_baseline_expires() {
    let project = Project::new().with(LOG, log("baseline", &["t pass (rc=0)"], "1 pass"));
    project.build(0);
    for page in ["report/index.html", "report/services/s.html"] {
        assert_holds(&project.main(page), &["data-good-until=\"2026-08-03\""]);
    }
}

#[test]
fn an_undated_baseline_does_not_hide_an_old_one() {
    let (undated, old) =
        ("s,a,known-bad,not-tried,passed,\n", "s,a,known-bad,not-tried,passed,2026-01-01\n");
    for rows in [[old, undated], [undated, old]] {
        let table = format!("service,assertion,method,observed,baseline,ran_at\n{}", rows.concat());
        assert_eq!(
            Project::new().with("data/s.csv", table).blockers(),
            "stale-evidence",
            "{rows:?}"
        );
    }
}

#[test]
fn the_newest_trial_of_each_thing_decides_and_ties_go_to_the_worst() {
    for (older, day, newer, wanted) in [
        ("s check-passed", "2026-06-02", "s check-failed", ""),
        ("s check-passed", "2026-06-01T09:00:00Z", "s check-failed", "blind"),
        ("s check-passed", "2026-06-02", "s not-tried", "blind"),
        ("s check-passed broke=db", "2026-06-02", "s check-failed broke=queue", "blind"),
    ] {
        let project = Project::new()
            .with("data/z.json", sweep("2026-06-01", &[older]))
            .with("data/a.json", sweep(day, &[newer]));
        assert_eq!(project.blockers(), wanted, "{older}, then {newer}");
    }
}

#[test]
fn the_lifecycle_routes_findings_and_notices_silence() {
    let lifecycle = "services:\n  new: {stage: hypercare, dropped: [fax]}\n  live: Accepted\n  quiet: accepted\n  pure: {stage: accepted, exempt: Stateless.}\n  bare: {stage: delivery, plan: none}\n  old: retired\n";
    let rows = [
        "new check-failed broke=db",
        "new check-passed broke=fax",
        "live did-not-boot secrets=real",
        "old check-passed",
        "stray check-failed",
    ];
    let project = Project::new()
        .with(SWEEP, sweep("2026-06-29", &rows))
        .with("data/service_lifecycle.yml", lifecycle);
    let report = project.build(0);
    assert_eq!(
        (&*report.codes("block"), &*report.codes("notice")),
        ("missing-evidence", "no-lifecycle no-plan not-gated")
    );
    assert_eq!(report.finding("missing-evidence")["subject"], "service/quiet");
    assert_eq!(
        ["new", "live", "old"]
            .map(|name| plain(&report.entry("subjects", &format!("service/{name}"))["route"])),
        ["snag", "incident", "null"]
    );
    assert_holds(
        &project.text("report/services/index.html"),
        &["75% 3 of 4", "1 proved only by not booting"],
    );
    project.write("data/service_lifecycle.yml", "services:\n  a: acepted\n");
    assert_holds(
        &project.run("check", 1).err,
        &["service_lifecycle.yml:2", "Did you mean `accepted`?"],
    );
}

// Verifies: PB-R19
#[test]
fn ringers_weak_proofs_are_inconclusive_and_output_cannot_imitate_a_verdict() {
    let lines = [
        "sharp proved (rc=1)\n    nested   prove-fail: BROKEN (x)",
        "absent proved (rc=127)",
        "slow proved (rc=-15, timed out)",
        "empty proved (rc=1)\n    [ringer] missing expected files: out",
        "crash CRASHED (rc=1)",
        "blunt BROKEN (check passed on a known-bad state)",
    ];
    let project = Project::new().with(
        LOG,
        log("prove-fail", &lines, "4 proved, 1 broken, 0 inconclusive, 1 error, 0 skipped"),
    );
    let report = project.build(0);
    let verdicts = ["sharp", "absent", "slow", "empty", "crash", "blunt"]
        .map(|id| report.check("service/s", id, "red_proof"));
    assert_eq!(
        verdicts.join(" "),
        "proved inconclusive inconclusive inconclusive inconclusive blind"
    );
    assert_holds(
        &project.text("report/services/s.html"),
        &["BROKEN (check passed", "nested   prove-fail"],
    );
}

#[test]
fn a_check_must_be_able_to_pass_before_its_failure_proves_anything() {
    let proved = log("prove-fail", &["t proved (rc=1)"], "1 proved");
    let (red, good, never) = (
        log("baseline", &["t FAIL (rc=1)"], "1 fail"),
        log("prove-pass", &["t proved (rc=0)"], "1 proved"),
        log("prove-pass", &["t BROKEN (rc=1)"], "1 broken"),
    );
    for (more, wanted) in [
        (red.clone(), "failed inconclusive"),
        (red + &good, "failed proved"),
        (never, "null inconclusive"),
    ] {
        assert_eq!(
            Project::new().with(LOG, proved.clone() + &more).build(0).check(
                "service/s",
                "t",
                "outcome red_proof"
            ),
            wanted
        );
    }
}

#[test]
fn a_log_needs_a_date_and_a_summary_that_agrees() {
    let project = Project::ready()
        .with("data/services/s/run.log", log("prove-fail", &["t proved (rc=1)"], "1 proved"));
    assert_eq!(project.blockers(), "undated-red-proof");
    project.write("data/services/s/run.toml", "ran_at = 2026-06-29");
    assert_eq!(project.blockers(), "");
    project.write("data/services/s/run.log", log("prove-fail", &["t BROKEN (x)"], "1 proved"));
    assert_eq!(project.build(1).diagnostics(), ["unreadable-evidence data/services/s/run.log:4"]);
}

#[test]
fn an_empty_sweep_or_an_unknown_version_blocks() {
    assert_eq!(
        Project::ready().with(SWEEP, sweep("2026-06-29", &[])).blockers(),
        "missing-evidence"
    );
    assert_eq!(
        Project::ready()
            .with(SWEEP, sweep("2026-06-29", &["s check-failed"]).replace("/v1", "/v2"))
            .blockers(),
        "unreadable-evidence"
    );
}

#[test]
fn the_table_of_services_gives_the_day_of_the_trial_that_it_tells_of() {
    let project = (Project::new()
        .with("data/a.json", sweep("2026-06-10", &["s check-failed broke=db"])))
    .with("data/b.json", sweep("2026-06-20", &["s check-passed broke=cache"]));
    project.build(0);
    let table = project.text("report/services/index.html");
    assert_in_order(&table, &["blind", "2026-06-20", "It cannot fail"]);
    assert_lacks(&table, &["2026-06-10"]);
}
