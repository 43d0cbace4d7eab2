//! cargo-nextest.

use std::io;
use std::path::{Path, PathBuf};

use super::launch::{Finished, Launch};
use super::one_test::OneTest;
use super::runner::Runner;
use super::{cargo, names};
use crate::source::text;
use crate::words::regex;

const SETTINGS: &str = ".config/nextest.toml";
const PROFILE: &[&str] = &["-P=", "--profile="];
const FILTERSET: &[&str] = &["-E=", "--filterset=", "--filter-expr="];
const PROFILE_VARIABLE: &str = "NEXTEST_PROFILE";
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
    filters: &[FILTERSET[0], FILTERSET[1], FILTERSET[2], "--skip="],
    // The first plain word is the subcommand, `run`.
    filter_word: |args| cargo::plain_words(args, FLAGS_WITH_VALUES).nth(1),
    never_whole: &["--no-run", "-R=", "--rerun="],
    guard: |launch| {
        let chosen = ["--no-fail-fast", "--nff", "--fail-fast", "--ff", "--max-fail="];
        launch.add_unless(&chosen, "--no-fail-fast");
        launch.finishers.push(name_a_filtering_profile);
    },
    ask_for_report,
    keep_going: |launch| launch.remove(&["--fail-fast", "--ff", "--max-fail="]),
    leave_out,
    only_test,
    no_test: Some((4, "error: no tests to run")),
    summary: Some(r" +Summary \["),
    failed_summary: Some(r" +Summary \[.* [1-9][0-9]* failed"),
    signs: &[(
        |text| regex!(r"(?m)^warning: [0-9]+/[0-9]+ tests? (?:was|were) not run").is_match(text),
        "nextest stopped before it had run every test. Pass `--no-fail-fast`.",
    )],
    not_loaded: Some("error: no tests to run"),
    // nextest's message for a failure gives only the place of the panic.
    empty_message: Some(r"thread .* panicked at \S+"),
    ..Runner::PLAIN
};

/// A filter that matches the tests with exactly these names.
fn any_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let escaped = |c: char| match c {
        _ if c.is_alphanumeric() || "_:".contains(c) => c.to_string(),
        _ => c.escape_unicode().to_string(),
    };
    let test = |name: &str| format!("test(={})", name.chars().map(escaped).collect::<String>());
    names.into_iter().map(test).collect::<Vec<_>>().join(" | ")
}

fn only_test(test: &OneTest) -> Option<Vec<String>> {
    let (package, _) =
        test.halves().filter(|(package, _)| regex!(r"^[\w-]+$").is_match(package))?;
    let filter =
        format!("package(={package}) & ({})", any_of(cargo::possible_names(&test.case.id)?));
    Some(
        [vec!["run".into(), "-E".into(), filter], cargo::options(test, FLAGS_WITH_VALUES)?]
            .concat(),
    )
}

/// Leaves out the tests `ids`. nextest runs the union of its `-E` filters, so ours is subtracted from the user's.
fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    let tests = any_of(ids.iter().flat_map(|id| names::endings(id)));
    let own = launch.take_filter(FILTERSET)?;
    let own = if own.is_empty() { "all()".into() } else { own.join(") | (") };
    launch.add(["-E", &format!("(({own})) - ({tests})")]);
    Ok(())
}

fn ask_for_report(launch: &mut Launch) -> io::Result<()> {
    if let Some(own) = own_report(launch) {
        launch.reports.push(own.to_string_lossy().into());
        return Ok(());
    }
    let path = toml::Value::from(launch.expect_junit());
    // By default, the report leaves out the tests that are marked `#[ignore]`.
    let settings = format!("[profile.default.junit]\npath = {path}\nreport-skipped = 'ignored'\n");
    let file = launch.helper("nextest.toml", &settings)?;
    launch.add([&format!("--tool-config-file=proofbook:{file}")]);
    Ok(())
}

/// The root of the workspace, and the project's settings for nextest.
fn settings(launch: &Launch) -> Option<(PathBuf, serde_json::Value)> {
    let lock = launch.nearest(&["Cargo.lock"]);
    let workspace = lock.as_deref().and_then(Path::parent).unwrap_or(launch.folder).to_owned();
    let named = launch.args().value(&["--config-file="]).map(|file| launch.folder.join(file));
    let settings = text::read(&named.unwrap_or_else(|| workspace.join(SETTINGS))).ok()?;
    Some((workspace, toml::from_str(&settings).ok()?))
}

/// Where the project's own settings put a JUnit file. Those settings win over ours.
fn own_report(launch: &Launch) -> Option<PathBuf> {
    let ((workspace, settings), inherited) = (settings(launch)?, launch.variable(PROFILE_VARIABLE));
    let profile = launch.args().value(PROFILE).unwrap_or(&inherited);
    let profile = if profile.is_empty() { "default" } else { profile };
    let parent = settings["profile"][profile]["inherits"].as_str().unwrap_or("default");
    let mut paths = [profile, parent, "default"].into_iter();
    let path = paths.find_map(|name| settings["profile"][name]["junit"]["path"].as_str())?;
    let store = settings["store"]["dir"].as_str().map_or(format!("target/{STORE}"), str::to_owned);
    Some(workspace.join(store).join(profile).join(path))
}

/// Reports a fault if an inherited `NEXTEST_PROFILE` leaves tests out, because the recorded command would not show it.
fn name_a_filtering_profile(launch: &Launch) -> Finished {
    let profile = launch.variable(PROFILE_VARIABLE);
    let is_in_command = launch.variables.iter().any(|(name, _)| name == PROFILE_VARIABLE);
    let is_inherited = !launch.args().has(PROFILE) && !is_in_command;
    let Some((_, settings)) = settings(launch) else { return Ok(None) };
    let filters = settings["profile"][&profile]["default-filter"].is_string();
    let fault = format!(
        "`{PROFILE_VARIABLE}={profile}` chose a profile that leaves tests out. Unset it, or put `--profile {profile}` in the command."
    );
    Ok((is_inherited && filters && profile != "default").then_some(fault))
}
