//! pytest.

mod node_id;
mod plugin;
mod trace;

use std::{fs, io};

use super::habits::Habits;
use super::launch::{Finished, Launch};
use super::project_files::text_of;
use super::results::{Ended, Said};
use super::runner::Runner;
use crate::glob;
use crate::redact::Scrubber;
use crate::source::text;
use crate::words::regex;

const REPORT_FLAGS: &[&str] = &["--junitxml=", "--junit-xml="];
const VARIABLE: &str = "PYTEST_ADDOPTS";
/// The files that may hold pytest's settings, in the order in which pytest tries them.
const SETTINGS: [&str; 6] =
    ["pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
const NOT_COLLECTED: &str = "collection failure";
const UNLOADED_FILE: &str = r"(?m)^!+ Interrupted: [0-9]+ errors? during collection !+$";
const INTERRUPTED: &str = r"(?m)^!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit|Interrupted: [^0-9]).* !+$|^INTERNALERROR> ";

pub const RUNNER: Runner = Runner {
    key: "pytest",
    programs: &[("pytest", ""), ("py.test", "")],
    usual_command: |folder| {
        let is_set_up = SETTINGS.iter().any(|name| text_of(folder, name).contains("pytest"));
        let tests = ["conftest.py", "test_*.py", "test*/**/test_*.py"];
        let has_tests = || tests.iter().any(|pattern| !glob::find(folder, pattern).is_empty());
        let command = if folder.join("uv.lock").exists() { "uv run pytest" } else { "pytest" };
        (is_set_up || has_tests()).then_some(command)
    },
    filters: &["-k=", "--deselect="],
    filter_word: |args| {
        let filter = regex!(r"^[^-].*\.py::|python_(?:functions|classes)=|addopts=.*-k");
        args.without(&["-W=", "--deselect="]).into_iter().find(|word| filter.is_match(word))
    },
    never_whole: &[
        "--lf",
        "--last-failed",
        "--sw",
        "--stepwise",
        "--testmon",
        "--co",
        "--collect-only",
        "--setup-only",
        "--setup-plan",
    ],
    variable: Some(VARIABLE),
    selectors: &["-m=", "--ignore=", "--ignore-glob="],
    report_flags: REPORT_FLAGS,
    guard,
    load_helper: plugin::load,
    show_whole_values,
    ask_for_report,
    keep_going: |launch| launch.add(["--maxfail=0"]),
    leave_out,
    only_test: node_id::only_test,
    no_test: Some((5, r"(?:=+ )?(?:no tests ran|[0-9]+ deselected)")),
    summary: Some(r"(?:=+ )?(?:[0-9]+ [a-z]+,? )+in [0-9.]+s"),
    failed_summary: Some(r"(?:=+ )?[1-9][0-9]* failed(?:, [0-9]+ [a-z]+)* in [0-9.]+s"),
    signs: &[
        (
            |text| regex!(r"(?m)^ImportError while loading conftest '").is_match(text),
            "pytest could not load a `conftest.py`, and so ran no test.",
        ),
        (
            |text| regex!(r"(?m)^!+ .*stopping after [0-9]+ failures? !+$").is_match(text),
            "pytest stopped at a failure, so later tests never ran. Leave out `-x` and `--maxfail`.",
        ),
        (
            |text| regex!(UNLOADED_FILE).is_match(text),
            "pytest could not load a test file, and so ran no test.",
        ),
        (|text| regex!(INTERRUPTED).is_match(text), "pytest stopped before it had run every test."),
    ],
    not_loaded: Some(
        r".*\bno tests ran in|.*errors? during collection|_+ ERROR collecting |ImportError while loading conftest|ERROR: (?:file or directory )?not found",
    ),
    // pytest exits 1 when a test fails, and 2 to 5 when it breaks. But pytest-xdist under `-x`, and make, exit 2 for a
    // failed test. So the output must also count no failed test.
    broke_before_its_tests: |script, status, output| {
        (regex!(r"\bpy\.?test\b").is_match(script) || output.contains("= test session starts ="))
            && (2..=5).contains(&status)
            && !regex!(r"\b[1-9]\d* failed").is_match(output)
    },
    error_lines: trace::error_lines,
    whole_error: trace::whole_error,
    marked_source: trace::marked_source,
    hides_lines: Some(r"Full output truncated \([0-9]+ lines? hidden\)"),
    // The first line has the values, and the rest depends on how verbose pytest was told to be.
    steady_part: |error| regex!(r"\A(?:\w+: )?assert .*").find(error).map(|line| line.as_str()),
    habits: Some(Habits {
        is_shown_by: |element| matches!(&*element.attribute("name"), "pytest" | "pytest tests"),
        counts_lines_from_zero: true,
        repeats_cases: true,
        has_only_users_properties: true,
        if_none_is_counted: Some("pytest lists it and counts no test, as under `--setup-only`."),
        own_output: trace::without_empty_sections,
        ..Habits::PLAIN
    }),
    ending,
    is_stand_in: |case| case.failures.iter().any(|error| error.message.starts_with(NOT_COLLECTED)),
    ..Runner::PLAIN
};

/// The text of each file of settings in the command's folder or above it.
fn settings(launch: &Launch) -> impl Iterator<Item = String> {
    SETTINGS.iter().filter_map(|name| text::read(&launch.nearest(&[name])?).ok())
}

/// Gives pytest an empty cache if the project's settings have `--lf` or `--sw`, so that pytest runs all tests.
fn guard(launch: &mut Launch) {
    let by_last_time = regex!(r"(?m)^[^#;\n]*--(?:lf|last-failed|sw|stepwise)\b");
    if settings(launch).any(|text| by_last_time.is_match(&text)) {
        launch.add(["-o", &format!("cache_dir={}", launch.scratch("cache"))]);
    }
}

fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    for (class, name) in ids.iter().filter_map(|id| id.split_once("::")) {
        for (file, rest) in node_id::possible(class, name) {
            launch.add([&format!("--deselect={file}::{rest}")]);
        }
    }
    Ok(())
}

/// Stops pytest from shortening values. By default it shortens them, and by less where `CI` is set.
fn show_whole_values(launch: &mut Launch) {
    const SETTING: [&str; 2] = ["-o", "verbosity_assertions=2"];
    if launch.has_runner {
        launch.add_first(SETTING);
    } else {
        let options = format!("{} {}", SETTING.join(" "), launch.variable(VARIABLE));
        launch.variables.push((VARIABLE.into(), options));
    }
}

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    if let Some(own) = launch.args().value(REPORT_FLAGS) {
        launch.reports.push(own.into());
        return Ok(());
    }
    let flag = format!("--junitxml={}", launch.expect_junit());
    launch.add([&flag]);
    if !launch.is_control {
        ask_for_output(launch);
        launch.finishers.push(give_the_project_its_copy);
    }
    Ok(())
}

/// Has pytest report what each failed test printed and logged, unless the project has made its own choice.
fn ask_for_output(launch: &mut Launch) {
    let own = [launch.variable(VARIABLE), launch.args().0.join(" ")];
    if !own.into_iter().chain(settings(launch)).any(|text| text.contains("junit_log")) {
        launch.add(["-o", "junit_logging=all", "-o", "junit_log_passing_tests=false"]);
    }
}

/// Copies our report to the project's own `--junitxml` path. pytest writes only one file, and our flag took it over.
fn give_the_project_its_copy(launch: &Launch) -> Finished {
    let flag = regex!(r#"(?m)^[^#;\n]*--junit-?xml(?:=|["']?,? +)["']?([^\s"',{$]+)(?:[\s"',]|$)"#);
    let mut texts = [launch.variable(VARIABLE)].into_iter().chain(settings(launch));
    let own = texts.find_map(|text| Some(launch.folder.join(&flag.captures(&text)?[1])));
    if let Some((own, report)) = own.zip(fs::read(launch.junit()).ok()) {
        own.parent().map(fs::create_dir_all).transpose()?;
        fs::write(own, report)?;
    }
    Ok(None)
}

fn ending(said: &Said, scrub: &Scrubber) -> Option<Ended> {
    let never_ran = |why: String| Ended::NeverRan(scrub.text(&why));
    let before_the_test = ["failed on setup", "test setup failure", NOT_COLLECTED];
    Some(match *said {
        Said::Skip { kind: "pytest.xfail" | "xfailed", reason } => {
            match reason.trim_start_matches("reason: ").strip_prefix("[NOTRUN]") {
                Some(why) => never_ran(format!("It is expected to fail, and was not run:{why}")),
                None => Ended::ExpectedFailure(scrub.text(reason)),
            }
        }
        Said::Error(message) if before_the_test.iter().any(|start| message.starts_with(start)) => {
            never_ran(format!("It never ran: {message}"))
        }
        Said::Failure(message) => {
            Ended::UnexpectedPass(scrub.text(message.strip_prefix("[XPASS(strict)]")?.trim()))
        }
        _ => return None,
    })
}
