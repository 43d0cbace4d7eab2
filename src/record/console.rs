//! What a runner's last words show, where its report does not: that it stopped early, or failed outside any test.
//!
//! The exit status cannot show this when a declared failure already explains it.

use crate::source::regex;

/// Whether the end of a failed command's output shows a fault, and the sentence for it.
type Sign = (fn(&str) -> bool, &'static str);

const SIGNS: &[Sign] = &[
    (
        |text| regex!(r"(?m)^!+ .*stopping after [0-9]+ failures? !+$").is_match(text),
        "pytest stopped at a failure, so later tests never ran. Leave out `-x` and `--maxfail`.",
    ),
    (
        |text| regex!(r"(?m)^!+ Interrupted: [0-9]+ errors? during collection !+$").is_match(text),
        "pytest could not load a test file, and so ran no test.",
    ),
    (
        |text| {
            regex!(r"(?m)^!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit|Interrupted: [^0-9]).* !+$|^INTERNALERROR> ").is_match(text)
        },
        "pytest stopped before it had run every test.",
    ),
    (
        |text| regex!(r"(?m)^warning: [0-9]+/[0-9]+ tests? (?:was|were) not run").is_match(text),
        "nextest stopped before it had run every test. Pass `--no-fail-fast`.",
    ),
    (
        // With `--no-fail-fast`, cargo prints the same error for each binary, and then counts them.
        |text| {
            text.contains("error: test failed, to rerun pass")
                && !regex!(r"(?m)^error: [0-9]+ targets? failed").is_match(text)
        },
        "`cargo test` stopped at the first test binary that failed. Pass `--no-fail-fast`.",
    ),
    (
        |text| {
            regex!(r"(?m)^Test Suites: (.*) of ([0-9]+) total$")
                .captures_iter(text)
                .any(falls_short)
        },
        "Jest stopped before it had run every test file. Leave out `--bail`.",
    ),
    (
        |text| regex!(r"(?m)^ +● Test suite failed to run$").is_match(text),
        "Jest could not run a test file.",
    ),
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
    (
        |text| text.contains("Testing stopped early after"),
        "Playwright stopped at a failure, so later tests never ran. Leave out `-x` and `--max-failures`.",
    ),
    (
        |text| regex!(r"(?m)^Timed out waiting \S+ for the test suite to run").is_match(text),
        "Playwright reached its global timeout, and wrote the unfinished tests as skips.",
    ),
    (
        |text| {
            regex!(r"(?m)^ +[0-9]+ errors? (?:was|were) not a part of any test").is_match(text)
                && !text.contains("Testing stopped early")
                && !text.contains("Timed out waiting")
        },
        "Playwright had an error outside any test.",
    ),
    (
        |text| {
            regex!(r"(?m)^ +[0-9]+ did not run$").is_match(text)
                && !text.contains("Testing stopped early")
                && !text.contains("Timed out waiting")
        },
        "Playwright did not run the tests that come after a failed one in a serial group, or that depend on it.",
    ),
    (
        |text| {
            regex!(r"(?m)^\[INFO\] .* SKIPPED$").is_match(text) && text.contains("Reactor Summary")
        },
        "Maven skipped some modules after a failure. If a test failed, pass `-Dmaven.test.failure.ignore=true`.",
    ),
];

/// `output` is the end of standard output and of standard error.
pub fn faults(output: &[Vec<u8>]) -> Vec<String> {
    let plain = anstream::adapter::strip_bytes(&output.join(&b'\n')).into_vec();
    let text = String::from_utf8_lossy(&plain).replace("\r\n", "\n").replace('\r', "\n");
    SIGNS.iter().filter(|(shows, _)| shows(&text)).map(|(_, sentence)| (*sentence).into()).collect()
}

/// Whether the counts of a summary such as "1 failed | 2 passed (5)" add up to less than its total.
fn falls_short(summary: regex::Captures) -> bool {
    let counts = regex!("([0-9]+) [a-z]")
        .captures_iter(&summary[1])
        .filter_map(|count| count[1].parse().ok());
    summary[2].parse().is_ok_and(|total: usize| counts.fold(0, usize::saturating_add) < total)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(output: &str) -> String {
        faults(&[output.into()]).join(" ")
    }

    #[test]
    fn a_runner_that_stopped_early_is_named_with_its_flag() {
        for (output, flag) in [
            ("!!!!!! stopping after 1 failures !!!!!!\r\n1 failed in 0.02s", "`-x`"),
            ("warning: 2/3 tests were not run due to test failure", "nextest stopped"),
            ("error: test failed, to rerun pass `--lib`\n", "`--no-fail-fast`"),
            ("Test Suites: 1 failed, 1 of 3 total\n", "Jest stopped"),
            (
                "\x1b[2m      Tests \x1b[22m 1 failed | 1 passed\x1b[90m (3)\x1b[39m\n",
                "Vitest stopped",
            ),
            ("     Errors  1 error\n", "unhandled"),
            ("Testing stopped early after 1 maximum allowed failures.", "`--max-failures`"),
            ("  1 failed\n    a.spec.js:3:7 › pays\n  2 did not run\n", "serial group"),
            ("[INFO] Reactor Summary:\n[INFO] till ........ SKIPPED\n", "Maven"),
        ] {
            assert!(seen(output).contains(flag), "{output}");
        }
    }

    #[test]
    fn a_runner_that_failed_and_went_on_is_not() {
        for output in [
            "=== 1 failed, 3 passed in 0.02s ===",
            "error: test failed, to rerun pass `--lib`\nerror: 1 target failed:\n",
            "Test Suites: 1 failed, 1 skipped, 1 passed, 2 of 3 total\n",
            " Test Files  1 failed (1)\n      Tests  1 failed | 1 expected fail | 2 passed | 1 todo (5)\n",
        ] {
            assert_eq!(seen(output), "", "{output}");
        }
    }
}
