//! cargo-nextest.

use std::io;
use std::path::PathBuf;

use super::launch::Launch;
use super::{Runner, cargo};
use crate::source::{regex, text};

const SETTINGS: &str = ".config/nextest.toml";
/// The folder of `target` in which nextest writes its reports.
pub const STORE: &str = "nextest";
const FLAGS_WITH_VALUES: &str = "-P= --build-jobs= --cargo-profile= --cargo-message-format= --run-ignored= \
    --partition= --platform-filter= --retries= --flaky-result= --max-fail= --no-tests= --stress-count= \
    --stress-duration= --failure-output= --success-output= --status-level= --final-status-level= \
    --show-progress= --max-progress-running= --message-format-version= --archive-file= --archive-format= \
    --extract-to= --cargo-metadata= --workspace-remap= --binaries-metadata= --target-dir-remap= \
    --build-dir-remap= --config-file= --user-config-file= --tool-config-file=";

pub const RUNNER: Runner = Runner {
    key: "nextest",
    programs: &[("cargo", "nextest"), ("cargo-nextest", "nextest")],
    usual_command: |folder| folder.join(SETTINGS).exists().then_some("cargo nextest run"),
    filters: &["-E=", "--filterset=", "--filter-expr=", "--skip="],
    filter_word: |args| {
        let words = args.without(&cargo::flags_with_values(FLAGS_WITH_VALUES));
        // The first plain word is the subcommand, `run`.
        words.into_iter().filter(|word| !word.starts_with(['-', '$'])).nth(1)
    },
    never_whole: &["--no-run", "-R=", "--rerun="],
    guard: |launch| {
        if !launch.args().has(&["--no-fail-fast", "--nff", "--fail-fast", "--ff", "--max-fail="]) {
            launch.add(["--no-fail-fast"]);
        }
        Ok(())
    },
    ask_for_report,
    signs: &[(
        |text| regex!(r"(?m)^warning: [0-9]+/[0-9]+ tests? (?:was|were) not run").is_match(text),
        "nextest stopped before it had run every test. Pass `--no-fail-fast`.",
    )],
    not_loaded: Some("error: no tests to run"),
    // Its message is only the place of the panic.
    empty_message: Some(r"thread .* panicked at \S+"),
    ..Runner::PLAIN
};

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    if let Some(own) = own_report(launch) {
        launch.reports.push(own.to_string_lossy().into());
        return Ok(());
    }
    let path = toml::Value::from(launch.expect_junit());
    let settings = format!("[profile.default.junit]\npath = {path}\n");
    let flag =
        format!("--tool-config-file=proofbook:{}", launch.helper("nextest.toml", &settings)?);
    launch.add([&flag]);
    Ok(())
}

/// Where the project's own settings put a JUnit file. Those settings win over ours.
fn own_report(launch: &Launch) -> Option<PathBuf> {
    let workspace =
        launch.nearest(&["Cargo.lock"]).and_then(|lock| Some(lock.parent()?.to_owned()));
    let workspace = workspace.unwrap_or_else(|| launch.folder.into());
    let named = launch.args().value(&["--config-file="]).map(|file| launch.folder.join(file));
    let settings = text::read(&named.unwrap_or_else(|| workspace.join(SETTINGS))).ok()?;
    let settings: serde_json::Value = toml::from_str(&settings).ok()?;
    let inherited = launch.variable("NEXTEST_PROFILE");
    let profile = launch.args().value(&["-P=", "--profile="]).unwrap_or(&inherited);
    let profile = if profile.is_empty() { "default" } else { profile };
    let parent = settings["profile"][profile]["inherits"].as_str().unwrap_or("default");
    let mut paths = [profile, parent, "default"].into_iter();
    let path = paths.find_map(|name| settings["profile"][name]["junit"]["path"].as_str())?;
    let store = settings["store"]["dir"].as_str().map_or(format!("target/{STORE}"), str::to_owned);
    Some(workspace.join(store).join(profile).join(path))
}
