//! Vitest.

use std::io;
use std::path::PathBuf;

use super::habits::{Habits, InstantPasses};
use super::launch::Launch;
use super::names;
use super::one_test::{OneTest, as_operand};
use super::project_files::depends_on;
use super::runner::{Runner, falls_short};
use crate::source::text;
use crate::words::regex;

const REPORTER: &[&str] = &["--reporter=", "--reporters="];
const CONFIG: &[&str] = &["--config=", "-c="];
const UNHANDLED: &str = r"(?m)^Vitest caught [0-9]+ unhandled error|^ +Errors +[0-9]+ errors?$";

pub const RUNNER: Runner = Runner {
    key: "vitest",
    programs: &[("vitest", "")],
    usual_command: |folder| depends_on(folder, "vitest").then_some("npx vitest run"),
    filters: names::FULL_NAME_FILTERS,
    filter_word: |args| {
        let has_line = |word: &&String| regex!(r"\.[cm]?[jt]sx?:[0-9]+$").is_match(word);
        args.0.iter().find(has_line).map(String::as_str)
    },
    never_whole: &["--changed", "related"],
    report_flags: &[
        "--reporter=",
        "--reporters=",
        "--outputFile=",
        "--outputFile.junit=",
        "--outputFile.json=",
    ],
    guard: |launch| {
        // At a terminal, Vitest would wait for files to change.
        launch.add_unless(&["run", "--run"], "--run");
        launch.add_unless(&["--allowOnly"], "--allowOnly=false");
    },
    ask_for_report,
    has_many_reporters: true,
    keep_going: |launch| launch.replace(&["--bail"], "--bail=0"),
    leave_out: |launch, ids| {
        launch.leave_out_by_full_name(ids)?;
        launch.report_only_to_console("--reporter=default");
        Ok(())
    },
    only_test,
    no_test: Some((1, "No test files found")),
    summary: Some(" +Test Files +[0-9]"),
    failed_summary: Some(" +Tests +[1-9][0-9]* failed "),
    signs: &[
        (
            |text| falls_short(regex!(r"(?m)^ +(?:Test Files|Tests) +(.*) \(([0-9]+)\)$"), text),
            "Vitest stopped before it had run every test. Leave out `--bail`.",
        ),
        (
            |text| regex!(UNHANDLED).is_match(text),
            "Vitest caught an unhandled error or rejection outside any test.",
        ),
    ],
    not_loaded: Some(r"No test files found|\s*Tests\s+no tests"),
    habits: Some(Habits {
        is_shown_by: |element| element.attribute("name") == "vitest tests",
        instant_passes: Some(InstantPasses {
            needs_a_failure: true,
            clause: "as Vitest does with those that `--bail` kept from running",
        }),
        ..Habits::PLAIN
    }),
    // A file that does not load is a case whose class and name are both the file's path.
    is_stand_in: |case| {
        let is_file = |name: &str| regex!(r"\.[cm]?[jt]sx?$").is_match(name);
        case.id.split_once("::").is_some_and(|(class, name)| class == name && is_file(name))
    },
    ..Runner::PLAIN
};

fn only_test(test: &OneTest) -> Option<Vec<String>> {
    let once = match test.script {
        None => Some("run"),
        Some(script) => (!script.has(&["run", "--run"])).then_some("--run"),
    };
    let is_switch = regex!("^--(?:run|coverage|globals|passWithNoTests)$");
    let mut options = test.args.options(|flag| is_switch.is_match(flag).then_some(false)).words;
    options.retain(|word| word != "--run" && word != "run");
    let filter = format!("--testNamePattern={}", names::only_full_name(&test.case.id));
    let own = once.map(String::from).into_iter().chain([as_operand(test.halves()?.0), filter]);
    Some(own.chain(options).collect())
}

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    let (report, folder) = (launch.expect_junit(), launch.folder.to_string_lossy());
    let paths = [("./project", &*folder), ("junit.xml", &report)];
    let reporter = launch.helper("reporter.mjs", &filled(include_str!("reporter.mjs"), paths))?;
    if let Some(config) = config_with_reporters(launch) {
        let paths =
            [("./project-config.mjs", &*config.to_string_lossy()), ("./reporter.mjs", &reporter)];
        let ours =
            launch.helper("vitest.config.mjs", &filled(include_str!("config.mjs"), paths))?;
        launch.remove(CONFIG);
        launch.add([&format!("--config={ours}")]);
        return Ok(());
    }
    if !launch.args().has(REPORTER) {
        launch.add(["--reporter=default"]);
        if launch.variable("GITHUB_ACTIONS") == "true" {
            launch.add(["--reporter=github-actions"]);
        }
    }
    launch.add([&format!("--reporter={reporter}")]);
    Ok(())
}

/// A helper's script, with each placeholder string in `paths` replaced by the real path that is paired with it.
fn filled(script: &str, paths: [(&str, &str); 2]) -> String {
    let literal = |text: &str| serde_json::Value::from(text).to_string();
    let fill = |script: String, (mark, path)| script.replace(&literal(mark), &literal(path));
    paths.into_iter().fold(script.into(), fill)
}

/// The project's Vitest config file, if it sets reporters. A `--reporter` flag of ours would switch those off.
fn config_with_reporters(launch: &Launch) -> Option<PathBuf> {
    // A wrapper may choose a configuration of its own, and ours must not replace the wrapper's.
    let is_chosen_by_script = launch.args().has(CONFIG) != launch.own_args().has(CONFIG);
    let has_own_flags = launch.args().has(REPORTER) || launch.args().has(&["--root=", "-r="]);
    if !launch.sees_all_args() || is_chosen_by_script || has_own_flags {
        return None;
    }
    let usual = || {
        let endings = ["ts", "mts", "cts", "js", "mjs", "cjs"];
        let names =
            ["vitest", "vite"].map(|tool| endings.map(|ending| format!("{tool}.config.{ending}")));
        launch.nearest(&names.as_flattened().iter().map(String::as_str).collect::<Vec<_>>())
    };
    let config =
        launch.args().value(CONFIG).map(|named| launch.folder.join(named)).or_else(usual)?;
    text::read(&config).is_ok_and(|text| text.contains("reporter")).then_some(config)
}
