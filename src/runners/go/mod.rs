//! `go test`.

mod console;
mod events;

use std::io;

use super::args::by_patterns;
use super::launch::{Launch, OUTPUT};
use super::one_test::OneTest;
use super::runner::{OwnFormat, Runner};
use crate::words::regex;

const JSON: &[&str] = &["-json", "--json"];
const COVERAGE_FILE: &[&str] = &["-coverprofile=", "--coverprofile="];

pub const RUNNER: Runner = Runner {
    key: "go",
    programs: &[("go", "test")],
    usual_command: |folder| folder.join("go.mod").exists().then_some("go test ./..."),
    filters: &["-run=", "--run=", "-test.run=", "-skip=", "--skip=", "-test.skip="],
    never_whole: &["-list=", "-n"],
    variable: Some("GOFLAGS"),
    selectors: &["-short"],
    report_flags: JSON,
    // `-count=1` turns off Go's test cache. That cache does not see the files read by a program that a test starts, so
    // a cached pass may be of older code.
    guard: |launch| {
        if !launch.args().has(&["-count=", "--count="]) {
            launch.add_first(["-count=1"]);
        }
    },
    ask_for_report: |launch| {
        launch.reports.push(OUTPUT.into());
        if !launch.args().has(JSON) {
            launch.translator = Some(console::translator(launch.args().has(&["-v", "--v"])));
            launch.add_first(["-json"]);
        }
        Ok(())
    },
    keep_going: |launch| {
        launch.remove(&["-failfast", "--failfast", "-test.failfast"]);
        launch.add_first(["-failfast=false"]);
    },
    leave_out,
    only_test,
    not_loaded: Some(
        r".*FAIL(?:\s|\\t).*\[(?:build|setup) failed\]|go: (?:errors parsing|go\.mod file not found|cannot find main module)|\S+\.init(?:\.[0-9]+)?\(\)$",
    ),
    ran_none_or_some: Some((
        r"ok .*\[no tests to run\]|\? .*\[no test files\]",
        r"^ok .*(?:s|\))$",
    )),
    // gotestsum gives every failure the message "Failed".
    empty_message: Some("(?i-u:failed)"),
    // Before Go 1.27, the output of `t.Log` looks like that of `t.Error`, so only the source line tells them apart.
    only_logs: |path, line| {
        path.ends_with(".go")
            && regex!(r"^\s*\w+(?:\.T\(\))?\.Logf?\(").is_match(line)
            && !regex!(r"\.(?:(?:Error|Fatal)f?\([^)]|Fail(?:Now)?\()").is_match(line)
    },
    own_format: Some(OwnFormat { recognises: events::recognises, read: events::read }),
    ..Runner::PLAIN
};

/// A pattern for one test, such as `^TestA$/^sub$`. Go splits a pattern at `/`, and matches each level of subtests.
fn pattern(id: &str) -> String {
    let levels = id.split_once("::").map_or(id, |(_, name)| name).split('/');
    levels.map(|level| format!("^{}$", regex::escape(level))).collect::<Vec<_>>().join("/")
}

fn only_test(test: &OneTest) -> Option<Vec<String>> {
    let with_value = regex!(
        "^--?(?:tags|timeout|coverprofile|covermode|coverpkg|ldflags|gcflags|mod|modfile|cpu|shuffle|vet|exec)$"
    );
    let without = regex!("^--?(?:v|race|short|cover|failfast|trimpath|fullpath|benchmem)$");
    // The package comes first, because Go takes no package after a flag of the tests' own. But `-C` must be first.
    let args = test.direct_args().filter(|args| !args.has(&["-C=", "-args", "--args"]))?;
    let options = args.options(|flag| by_patterns(flag, with_value, without)).certain()?;
    let (package, name) = test.halves()?;
    let can_be_named = package != "command-line-arguments" && !package.starts_with('-');
    let filter = format!("-run={}", pattern(&test.case.id));
    (can_be_named && !name.starts_with("Benchmark"))
        .then(|| [vec![package.into()], options, vec![filter]].concat())
}

fn leave_out(launch: &mut Launch, ids: &[String]) -> io::Result<()> {
    let patterns = ids.iter().map(|id| pattern(id));
    let own = launch.take_filter(&["-skip=", "--skip=", "-test.skip="])?.pop();
    launch.add_first([&format!("-skip={}", patterns.chain(own).collect::<Vec<_>>().join("|"))]);
    if launch.own_args().has(COVERAGE_FILE) {
        launch.remove(COVERAGE_FILE);
        launch.add_first([&format!("-coverprofile={}", launch.scratch("coverage"))]);
    }
    Ok(())
}
