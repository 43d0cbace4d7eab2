//! What must hold for any recorded runs.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::project::*;
use crate::recorder::*;

type Case = (&'static str, &'static str);

fn cases() -> impl Strategy<Value = Vec<Case>> {
    let all = &[PASS, PASS, FAIL, ("b", ""), ("a", "<skipped/>"), ("d", "<failure/>")][..];
    prop::collection::vec(select(all), 1..4)
}

/// The flags of a run, its cases and its exit status.
fn run() -> impl Strategy<Value = (&'static str, Vec<Case>, i32)> {
    (select(&["", "", "--shard 1/2", "--env linux"][..]), cases(), select(&[0, 1, 137][..]))
}

/// What `run` must exit with. The run is good if it ended by itself, with no failure that is not declared.
fn exit_of(cases: &[Case], status: i32, is_declared: bool) -> i32 {
    let failures = || cases.iter().filter(|(_, inner)| inner.contains("failure"));
    let has_ended = status == 0 || status == 1 && failures().count() > 0;
    i32::from(!has_ended || failures().any(|case| !is_declared || *case != FAIL))
}

/// Everything that the gate concludes, without the names of files.
fn verdicts(project: &Project) -> Vec<String> {
    let report = project.build(0);
    let findings = report
        .findings()
        .iter()
        .map(|it| format!("{} {} {}", it["code"], it["level"], it["count"]));
    let checks = report.entry("subjects", UNIT)["assertions"].as_array().unwrap().iter();
    let mut all: Vec<_> = checks
        .map(|it| format!("{} {} {} {}", it["id"], it["outcome"], it["cause"], it["state"]))
        .chain(findings)
        .collect();
    all.push(plain(&report.entry("requirements", "A-R1")["standing"]));
    all.sort();
    all
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    // Verifies: PB-R16
    #[test]
    fn taking_away_or_cutting_short_a_file_of_a_run_never_turns_blocked_into_ready(
        (flags, cases, status) in run(), is_code_changed: bool, cut: Index,
    ) {
        // A sound run beside it keeps `no-evidence` from doing the blocking.
        let project = Project::repository().with("data/declarations.toml", DECLARE).with("data/suites/unit/bare.xml", junit(&[("z", ""), FAIL]));
        project.record(flags, &cases, status, exit_of(&cases, status, true));
        if is_code_changed {
            project.write("till.py", "CAP = 6\n");
        }
        if project.blockers().is_empty() {
            return Ok(());
        }
        let folder = project.run_folders().into_iter().find(|name| name.contains("run-")).unwrap();
        for path in ["run.toml", "junit.xml"].map(|name| format!("{folder}/{name}")) {
            let whole = project.read(&path);
            project.remove(&path);
            prop_assert_ne!(project.blockers(), "", "without {}", path);
            // Cuts at the end of a line, and within the exit status, leave a record that still parses.
            let line_ends = whole.match_indices('\n').map(|(at, _)| at).skip(cut.index(3)).step_by(3);
            let in_exit = whole.find("exit = ").map(|at| at + "exit = 1".len());
            for length in line_ends.chain(in_exit).chain([0, cut.index(whole.len())]) {
                project.write(&path, &whole[..length]);
                prop_assert_ne!(project.blockers(), "", "with {:?}", &whole[..length]);
            }
            project.write(&path, whole);
        }
    }

    #[test]
    fn the_order_of_runs_and_their_files_changes_nothing(
        (runs, shuffled) in prop::collection::vec(run(), 2..5).prop_flat_map(|runs| (Just(runs.clone()), Just(runs).prop_shuffle()))
    ) {
        let [first, second] = [runs, shuffled].map(|runs| {
            let project = Project::new().with("content/rules.md", rules(&["It MUST add up."])).with("data/links.toml", link(UNIT, "c::a", "A-R1"));
            project.write("data/declarations.toml", DECLARE);
            for (number, (flags, cases, status)) in runs.iter().enumerate() {
                let label = flags.trim_start_matches('-').split_once(' ').map(|(key, value)| format!("{key} = '{value}'"));
                let record = format!("format = 'proofbook.run/v1'\nran_at = {AS_OF}\nexit = {status}\n{}", label.unwrap_or_default());
                project.write(&format!("data/suites/unit/{number}/run.toml"), record);
                project.write(&format!("data/suites/unit/{number}/r.xml"), junit(cases));
            }
            verdicts(&project)
        });
        prop_assert_eq!(first, second);
    }

    // Verifies: PB-R1
    #[test]
    fn a_badge_agrees_with_the_gate_of_its_subject(
        (flags, cases, status) in run(),
        others in prop::sample::subsequence(vec![
            ("data/services/platform/cut.json", "{"),
            ("data/cut.xml", "<testsuite>"),
            ("data/more.toml", "[[link]]\nsubject = 'suite/none'\nrequirements = ['A-R1']"),
            ("data/service_lifecycle.yml", "services: { wiki: retired }"),
            ("data/declarations.toml", DECLARE),
        ], 0..3),
    ) {
        let project = Project::repository().with("data/services/platform/a.json", sweep(AS_OF, &["wiki check-failed"]));
        project.record(flags, &cases, status, exit_of(&cases, status, false));
        others.iter().for_each(|(path, text)| project.write(path, text));
        project.command("build").output().unwrap();
        for (subject, badge) in [(UNIT, "suites/unit"), ("service/wiki", "services/wiki")] {
            let is_ready = project.gate(&format!("--subject {subject}")).codes("block").is_empty();
            let badge = project.read(&format!("book/report/badges/{badge}.svg"));
            prop_assert_eq!(badge.contains("ready"), is_ready, "{}", badge);
        }
    }
}
