//! What the words of a test command say about its run.

use std::ffi::OsString;

use crate::source::sha256;

/// Variables that runners read as more arguments. They can choose tests, so they are part of the command.
const MORE_ARGUMENTS: [&str; 4] = ["PYTEST_ADDOPTS", "GTEST_FILTER", "GOFLAGS", "MAVEN_ARGS"];

/// The flags that stop a runner at its first failure, for runners whose output does not show it.
/// Each has the word that the command must also hold, or none.
const FAIL_FAST: [(&str, &str); 7] = [
    ("--bail", "mocha"),
    ("-b", "mocha"),
    ("--stop-on-failure", ""),
    ("--gtest_fail_fast", ""),
    ("--abort", ""),
    ("--fail-fast", "rspec"),
    ("-failfast", ""),
];

/// The command as a shell would need it, with each word passed through `change`.
pub fn line(words: &[OsString], change: impl Fn(&str) -> String) -> String {
    let settings = MORE_ARGUMENTS.iter().filter_map(|name| {
        let value = std::env::var(name).ok().filter(|value| !value.is_empty())?;
        Some(format!("{name}={}", quoted(&change(&value))))
    });
    let words = words.iter().map(|word| quoted(&change(&word.to_string_lossy())));
    settings.chain(words).collect::<Vec<_>>().join(" ")
}

/// What tells a command from others. `place` is where it runs, from the project's root.
pub fn id(place: &str, line: &str) -> String {
    const DIGITS: usize = 8;
    sha256(format!("{place}\0{line}").as_bytes(), DIGITS)
}

/// As one word of a POSIX shell.
pub fn quoted(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=./:,@%+".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// A sentence, if the command was told to stop at its first failure. It is asked only of one that failed.
pub fn stops_at_a_failure(words: &[OsString]) -> Option<String> {
    let (flag, _) = FAIL_FAST.iter().find(|(flag, runner)| {
        words.iter().any(|word| word == flag)
            && words.iter().any(|word| word.to_string_lossy().contains(runner))
    })?;
    Some(format!(
        "`{flag}` stops it at its first failure, so later tests may not have run. Leave that out."
    ))
}
