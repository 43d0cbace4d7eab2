//! Vitest.

use std::io;
use std::path::PathBuf;

use super::command::is_package_manager;
use super::habits::{Habits, InstantPasses};
use super::launch::Launch;
use super::output::falls_short;
use super::{Runner, depends_on, text_of};
use crate::source::{regex, text};

const REPORTER: &[&str] = &["--reporter=", "--reporters="];
const CONFIG: &[&str] = &["--config=", "-c="];

pub const RUNNER: Runner = Runner {
    key: "vitest",
    programs: &[("vitest", "")],
    usual_command: |folder| depends_on(folder, "vitest").then_some("npx vitest run"),
    filters: &["-t=", "--testNamePattern="],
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
        if !launch.args().has(&["run", "--run"]) {
            launch.add(["--run"]);
        }
        if !launch.args().has(&["--allowOnly"]) {
            launch.add(["--allowOnly=false"]);
        }
        Ok(())
    },
    ask_for_report,
    signs: &[
        (
            |text| {
                regex!(r"(?m)^ +(?:Test Files|Tests) +(.*) \(([0-9]+)\)$")
                    .captures_iter(text)
                    .any(falls_short)
            },
            "Vitest stopped before it had run every test. Leave out `--bail`.",
        ),
        (
            |text| {
                regex!(r"(?m)^Vitest caught [0-9]+ unhandled error|^ +Errors +[0-9]+ errors?$")
                    .is_match(text)
            },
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

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    let args = launch.args();
    let (reporters, shared_file) = (args.values(REPORTER), args.value(&["--outputFile="]));
    let own = args.value(&["--outputFile.junit="]).or(shared_file);
    if let Some(own) = own.filter(|_| reporters.contains(&"junit")) {
        launch.reports.push(own.into());
        return Ok(());
    }
    let json_file = shared_file.map(|file| format!("--outputFile.json={file}"));
    let (has_reporters, has_junit) = (!reporters.is_empty(), reporters.contains(&"junit"));
    let report = launch.expect_junit();
    if let Some(config) = config_with_reporters(launch).filter(|_| !has_reporters) {
        let [config, report] =
            [config.to_string_lossy().into(), report].map(serde_json::Value::String);
        let text = include_str!("config.mjs")
            .replace("\"./project-config.mjs\"", &config.to_string())
            .replace("\"junit.xml\"", &report.to_string());
        let flag = format!("--config={}", launch.helper("vitest.config.mjs", &text)?);
        launch.remove(CONFIG);
        launch.add([&flag]);
        return Ok(());
    }
    // Vitest takes one `--outputFile` for all reporters, or one for each.
    if let Some(flag) = json_file {
        launch.remove(&["--outputFile="]);
        launch.add([&flag]);
    }
    if !has_reporters {
        launch.add(["--reporter=default"]);
        if launch.variable("GITHUB_ACTIONS") == "true" {
            launch.add(["--reporter=github-actions"]);
        }
    }
    if !has_junit {
        launch.add(["--reporter=junit"]);
    }
    launch.add([&format!("--outputFile.junit={report}")]);
    Ok(())
}

/// The project's configuration, if it names reporters, which a `--reporter` flag would drop.
fn config_with_reporters(launch: &Launch) -> Option<PathBuf> {
    // A wrapper may choose a configuration of its own, and ours must not take that one's place.
    let script_has_flags = || {
        regex!(r"vitest[^\n]* (?:--config|-c|--root|-r|--reporter)\b")
            .is_match(&text_of(launch.folder, "package.json"))
    };
    let is_in_sight =
        launch.is_direct() || is_package_manager(&launch.words[0]) && !script_has_flags();
    if !is_in_sight || launch.args().has(&["--root=", "-r="]) {
        return None;
    }
    let usual = || {
        let endings = ["ts", "mts", "cts", "js", "mjs", "cjs"];
        let names =
            ["vitest", "vite"].map(|it| endings.map(|ending| format!("{it}.config.{ending}")));
        launch.nearest(&names.as_flattened().iter().map(String::as_str).collect::<Vec<_>>())
    };
    let config =
        launch.args().value(CONFIG).map(|named| launch.folder.join(named)).or_else(usual)?;
    text::read(&config).is_ok_and(|text| text.contains("reporter")).then_some(config)
}
