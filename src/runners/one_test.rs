//! Turns the command of a whole suite into the command that runs one of its tests.

use std::path::Path;

use super::args::{Args, program};
use super::results::Case;
use super::runner::Runner;
use super::{command, marks, script};

/// The flags that give a run only a share of the tests. The one test may fall outside that share.
const SHARDING: &[&str] = &[
    "--shard=",
    "--test-shard=",
    "--partition=",
    "--splits=",
    "--group=",
    "--shard-id=",
    "--num-shards=",
];

/// A suite's command, taken apart.
pub struct SuiteCommand {
    runner: &'static Runner,
    /// The words before the runner's own arguments, such as `uv run pytest` or `npm test --`.
    start: Vec<String>,
    /// The runner's arguments, without the flags that filter tests or ask for a report.
    args: Vec<String>,
    /// The arguments that a script of `package.json` gives the runner. `None` if no script starts the runner.
    script: Option<Vec<String>>,
}

/// What a runner's `only_test` is given.
pub struct OneTest<'a> {
    pub(super) case: &'a Case,
    pub(super) args: Args<'a>,
    pub(super) script: Option<Args<'a>>,
    /// Finds the one file of the repository whose path has this ending, and names it from the command's folder.
    pub(super) find_file: &'a dyn Fn(&str) -> Option<String>,
}

impl SuiteCommand {
    /// `None` if it is not known how the command `words`, which ran in `folder`, passes arguments to a known runner.
    /// `hidden` is the suite's `runner` setting. `has_our_report` says whether proofbook chose the reporter.
    pub fn new(
        words: &[String],
        hidden: Option<&'static Runner>,
        folder: &Path,
        has_our_report: bool,
    ) -> Option<Self> {
        let (variables, command) = command::split_variables(words);
        let found = command::find(command, hidden)?;
        let runner = found.runner;
        if runner.has_many_reporters && !has_our_report {
            return None;
        }
        let choosing = [runner.filters, runner.never_whole, SHARDING].concat();
        let dashes = command.iter().position(|word| word == "--");
        // npm keeps flags for itself unless they follow `--`.
        let lacks_dashes = dashes.is_none() && program(&command[0]) == "npm";
        let first_arg = found.start.or(dashes.map(|at| at + 1)).filter(|_| !lacks_dashes);
        let (program, args) = command.split_at(first_arg.unwrap_or(command.len()));
        let script = match found.start {
            Some(_) => None,
            None => {
                let (own, given) = script::runner_behind(command, folder)?;
                let is_narrowed = Args(&given).has(&choosing) || Args(program).has(&choosing);
                Some((own.key == runner.key && !is_narrowed).then_some(given)?)
            }
        };
        let set = variables.iter().zip(words);
        let set =
            set.filter(|((name, value), _)| command::by_variable(name, value, false).is_none());
        let mut start: Vec<_> = set.map(|(_, word)| word).chain(program).cloned().collect();
        start.extend(lacks_dashes.then(|| "--".into()));
        let args = Args(args).without(&[&choosing[..], runner.report_flags].concat());
        Some(Self { runner, start, args: args.into_iter().map(String::from).collect(), script })
    }

    /// The command that runs the test of `case`, as a line for a POSIX shell. `None` if it cannot be known.
    pub fn for_test(
        &self,
        case: &Case,
        find_file: &dyn Fn(&str) -> Option<String>,
    ) -> Option<String> {
        let (args, script) = (Args(&self.args), self.script.as_deref().map(Args));
        let test = OneTest { case, args, script, find_file };
        let args = (self.runner.only_test)(&test).filter(|_| !marks::is_stand_in(case))?;
        Some(command::line(&[&self.start[..], &args].concat()))
    }
}

impl OneTest<'_> {
    /// The test's id, divided at its first `::`.
    pub(super) fn halves(&self) -> Option<(&str, &str)> {
        self.case.id.split_once("::")
    }

    /// The arguments that come only from the command itself. `None` behind a script, whose paths cannot be taken out.
    pub(super) fn direct_args(&self) -> Option<Args<'_>> {
        self.script.is_none().then_some(self.args)
    }
}

/// `path` as an argument that no program takes for a flag.
pub fn as_operand(path: &str) -> String {
    if path.starts_with(['-', '@', '+']) { format!("./{path}") } else { path.into() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::Scrubber;

    fn command_for(line: &str, id: &str) -> String {
        let case = Case {
            id: Scrubber::default().text(id),
            file: Some("a.test.js".into()),
            ..Case::default()
        };
        let find = |ending: &str| (ending == "tests/test_a.py").then(|| ending.into());
        let suite = SuiteCommand::new(&shlex::split(line).unwrap(), None, Path::new(""), true);
        suite.and_then(|suite| suite.for_test(&case, &find)).unwrap_or_default()
    }

    #[test]
    fn settings_stay_and_whatever_chose_the_tests_goes() {
        for (line, id, expected) in [
            (
                "TZ=UTC uv run pytest -q tests more -k b --junitxml r.xml -n 4 --cov src --splits 2",
                "tests.test_a.TestB::test_c[it's a::b]",
                r"TZ=UTC uv run pytest 'tests/test_a.py::TestB::test_c[it'\''s a::b]' -q -n 4 --cov src",
            ),
            (
                "GOFLAGS=-run=X go test -race -tags db ./... -json",
                "shop/till::TestA/b+c",
                r"go test shop/till -race -tags db '-run=^TestA$/^b\+c$'",
            ),
            (
                "cargo test -p till fees -- --include-ignored --skip slow",
                "till::fees::caps",
                "cargo test -p till -- --include-ignored --exact fees::caps caps",
            ),
            (
                "npm exec jest",
                "a.test.js::adds",
                r"npm exec jest -- '--testNamePattern=^\s*adds\s*$' a.test.js",
            ),
        ] {
            assert_eq!(command_for(line, id), expected);
        }
    }

    #[test]
    fn there_is_no_command_where_it_might_be_wrong() {
        for (line, id) in [
            ("make test", "tests.test_a::test_b"),
            ("pytest --of-a-plugin tests", "tests.test_a::test_b"),
            ("pytest", "tests.test_gone::test_b"),
            ("pytest", "tests.test_a::test_b@group"),
            ("go test a_test.go", "command-line-arguments::TestA"),
            ("go test ./... -args -x", "till::TestA"),
            ("cargo test", "till::doc::src/lib.rs - fee"),
            ("mocha", "a.js::till > \"before all\" hook"),
        ] {
            assert_eq!(command_for(line, id), "", "{line}: {id}");
        }
    }
}
