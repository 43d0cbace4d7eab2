//! `cargo test`. Stable Rust writes no report, so proofbook reads what cargo prints.

mod binaries;
mod log;

use std::io;

use super::args::Args;
use super::launch::{Launch, OUTPUT};
use super::names;
use super::one_test::OneTest;
use super::runner::{OwnFormat, Runner, by_arguments};
use crate::words::regex;

/// The flags of cargo, nextest and the test harness whose value could be mistaken for a filter on test names.
const FLAGS_WITH_VALUES: &str = "-p= --package= --exclude= --bin= --example= --test= --bench= -F= --features= \
    -j= --jobs= --profile= --target= --target-dir= --manifest-path= --lockfile-path= --message-format= --color= \
    --config= -Z= --test-threads= --format= --logfile= --shuffle-seed=";

pub const RUNNER: Runner = Runner {
    key: "cargo",
    programs: &[("cargo", "test"), ("cargo", "t")],
    usual_command: |folder| folder.join("Cargo.toml").exists().then_some("cargo test"),
    filters: &["--skip="],
    filter_word: |args| plain_words(args, "").find(|word| !word.is_empty()),
    never_whole: &["--no-run", "--list"],
    guard: |launch| launch.add_unless(&["--no-fail-fast"], "--no-fail-fast"),
    ask_for_report: |launch| {
        // Quiet output names no test that passed, and only standard error names the binaries.
        launch.remove(&["-q", "--quiet"]);
        launch.variables.push(("CARGO_TERM_QUIET".into(), "false".into()));
        launch.joins_streams = true;
        launch.reports.push(OUTPUT.into());
        Ok(())
    },
    leave_out,
    only_test,
    signs: &[(
        log::stopped_at_a_failure,
        "`cargo test` stopped at the first test binary that failed. Pass `--no-fail-fast`.",
    )],
    not_loaded: Some(r"error(?:\[E\d+\]:|: could not compile|: no test target)"),
    ran_none_or_some: Some((r"test result: ok\. 0 passed", r"[1-9]\d* (?:passed|ignored)")),
    // The error is cut before the backtrace or the note about it, which depend on `RUST_BACKTRACE`.
    steady_part: |error| {
        Some(&error[..regex!("(?m)^(?:note: run with|stack backtrace:)").find(error)?.start()])
    },
    advice: Some(
        r"note: (?:run with `RUST_BACKTRACE|Some details are omitted).*|[Ss]tack backtrace:(?:\n +(?:[0-9]+: |at ).*)*",
    ),
    own_format: Some(OwnFormat {
        recognises: |text, may_be_console_output| {
            may_be_console_output && regex!("(?m)^running [0-9]+ tests? *$").is_match(text)
        },
        read: log::read,
    }),
    ..Runner::PLAIN
};

/// Skips the tests `ids` with `--skip` and `--exact`. But `--exact` would change the user's own filter, and cannot name
/// a documentation test, whose name is split at spaces. In those cases, `--skip` gets the last word of each id.
fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    let has_filter = by_arguments(&RUNNER, launch.args().0).is_some();
    let was_exact = launch.args().has(&["--exact"]);
    let is_exact = was_exact || !has_filter && !ids.iter().any(|id| id.contains(' '));
    let skipped = ids.iter().flat_map(|id| match is_exact {
        true => names::endings(id).collect(),
        false => Vec::from_iter(names::last_title(id).rsplit(' ').next()),
    });
    let mut flags = Vec::new();
    for name in skipped {
        launch.filtered_titles.push(name.into());
        flags.push(format!("--skip={name}"));
    }
    flags.extend((is_exact && !was_exact).then(|| "--exact".into()));
    launch.add_after_dashes(flags);
    Ok(())
}

fn only_test(test: &OneTest) -> Option<Vec<String>> {
    let mut args = options(test, "")?;
    if !args.iter().any(|word| word == "--") {
        args.push("--".into());
    }
    args.push("--exact".into());
    args.extend(possible_names(&test.case.id)?.into_iter().map(String::from));
    Some(args)
}

/// The names that the test `id` may have in its binary, whose own name takes the first one or two parts of the id.
/// `None` for a documentation test, which no filter can name exactly.
pub(super) fn possible_names(id: &str) -> Option<Vec<&str>> {
    let is_path = |name: &&str| regex!(r"^\w[\w:#]*$").is_match(name);
    let names: Vec<_> = names::endings(id).skip(1).take(2).filter(is_path).collect();
    (!names.is_empty()).then_some(names)
}

/// The flags of the suite's command, without its filters. `more` lists further flags that take a value.
pub(super) fn options(test: &OneTest, more: &str) -> Option<Vec<String>> {
    let takes_value = |flag: &str| {
        let mut known = FLAGS_WITH_VALUES.split_whitespace().chain(more.split_whitespace());
        Some(known.any(|own| own.strip_suffix('=') == Some(flag)))
    };
    let mut words = test.direct_args()?.options(takes_value).words;
    words.retain(|word| word != "--exact");
    Some(words)
}

/// The arguments that are neither flags nor the values of flags. `more` lists further flags that take a value.
pub(super) fn plain_words<'a>(args: Args<'a>, more: &str) -> impl Iterator<Item = &'a str> {
    let flags: Vec<_> =
        FLAGS_WITH_VALUES.split_whitespace().chain(more.split_whitespace()).collect();
    args.without(&flags).into_iter().filter(|word| !word.starts_with(['-', '$']))
}
