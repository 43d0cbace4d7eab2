//! A saved suite: `[proofbook.suite.NAME]` in `book.toml`, checked.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::{Problem, suggest};
use crate::glob;
use crate::runners::{self, Runner, command};
use crate::source::sha256;
use crate::source::toml::line_of;
use crate::source::walk::slashes;
use crate::verdict::{Kind, Subject};
use crate::words::regex;

const PLACEHOLDERS: [&str; 2] = ["shard", "shards"];
const SHELL_OPERATORS: [&str; 9] = ["&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1"];
const DEFINITION_DIGITS: usize = 16;

/// A test suite, as the one command that runs all of it.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct SuiteTable {
    /// The command, split into words as a shell would, but run with no shell. `--shard` fills `{shard}` and `{shards}`.
    #[schemars(with = "String")]
    command: Spanned<String>,
    /// A command that runs the suite without its declared tests, if the runner is not a known one.
    /// It must write the same reports.
    #[schemars(with = "Option<String>")]
    control: Option<Spanned<String>>,
    /// The known runner behind a wrapper that passes its arguments on, such as "vitest" behind `npm test`.
    #[schemars(with = "Option<String>")]
    runner: Option<Spanned<String>>,
    /// The files, folders or globs that the command writes, from `dir`. A known runner needs none.
    #[schemars(with = "Option<OneOrMore>")]
    report: Option<Spanned<OneOrMore>>,
    /// Where the command runs, from the project's root.
    #[schemars(with = "Option<String>")]
    dir: Option<Spanned<String>>,
    /// Globs, from the project's root, of the files that the suite depends on. The default is the whole repository.
    #[schemars(with = "Option<OneOrMore>")]
    code: Option<Spanned<OneOrMore>>,
    /// Whether the build tool caches results, so that a report which the command did not rewrite still counts.
    #[serde(default)]
    cached: bool,
    /// Whether the runner writes each attempt at a test as a case of its own.
    #[serde(default)]
    retries: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum OneOrMore {
    One(String),
    More(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Suite {
    pub subject: Subject,
    /// The words of the command, with `{shard}` and `{shards}` not yet filled in.
    words: Vec<String>,
    control: Option<Vec<String>>,
    runner: Option<&'static str>,
    pub reports: Vec<String>,
    /// The folder in which the command runs. Empty for the project's root.
    pub dir: String,
    pub code: Vec<String>,
    pub is_cached: bool,
    pub has_retries: bool,
    /// A hash of all of the suite's keys. Only a run that recorded this hash counts as a run of the suite.
    pub definition: String,
    /// The lines of `command`, `dir` and `code` in the configuration.
    pub line: usize,
    pub dir_line: Option<usize>,
    pub code_line: Option<usize>,
}

impl Suite {
    /// `text` is the whole configuration file, from which errors take their line numbers.
    pub(super) fn new(name: &str, table: &SuiteTable, text: &str) -> Result<Self, Problem> {
        let SuiteTable { command, control, runner, report, dir, code, cached, retries } = table;
        let line = line_of(text, command);
        let subject = Subject::new(Kind::Suite, name).with_a_folder();
        let subject = subject.map_err(|why| Problem::new(why, "Rename the suite.").at(line))?;
        let words = split("command", command.get_ref()).map_err(|problem| problem.at(line))?;
        let control_line = control.as_ref().map(|control| line_of(text, control));
        let control = control.as_ref().map(|control| split("control", control.get_ref()));
        let control = control.transpose().map_err(|problem| problem.at(control_line))?;
        let runner_line = runner.as_ref().map(|key| line_of(text, key));
        let known = runner.as_ref().map(|key| known_runner(key.get_ref())).transpose();
        let known = known.map_err(|problem| problem.at(runner_line))?;
        let (reports, globs) = (paths(report), paths(code));
        for (words, line) in [(&words, line)].into_iter().chain(control.iter().zip(control_line)) {
            let program = command::split_variables(words).1;
            if reports.is_empty() && command::find(program, known).is_none() {
                return Err(needs_a_report("`report`", "`runner`").at(line));
            }
        }
        let code_line = code.as_ref().map(|code| line_of(text, code));
        let lists_nothing =
            (code.is_some() && globs.is_empty()).then(|| "`code` lists nothing".into());
        if let Some(why) = globs.iter().find_map(|glob| glob::check(glob).err()).or(lists_nothing) {
            let hint =
                "List globs such as \"src/**\", or leave `code` out for the whole repository.";
            return Err(Problem::new(why, hint).at(code_line));
        }
        let folder = dir.as_ref().map(|dir| crate::route::url::join("", &slashes(dir.get_ref())));
        let (folder, runner) = (folder.unwrap_or_default(), known.map(|runner| runner.key));
        // Each run's record stores the hash of this text. A key that is added to `SuiteTable` must not change the text
        // while that key is unset, or the stored runs would stop counting.
        let keys = serde_json::json!([words, runner, reports, folder, globs, cached, retries]);
        let keys = keys.to_string() + &control.as_deref().map(command::line).unwrap_or_default();
        Ok(Self {
            definition: sha256(keys.as_bytes(), DEFINITION_DIGITS),
            dir_line: dir.as_ref().map(|dir| line_of(text, dir)),
            is_cached: *cached,
            has_retries: *retries,
            dir: folder,
            code: globs,
            subject,
            words,
            control,
            runner,
            reports,
            line,
            code_line,
        })
    }

    /// This suite under another name.
    pub fn named(&self, subject: Subject) -> Self {
        Self { subject, ..self.clone() }
    }

    /// The known runner that the suite's key `runner` names.
    pub fn runner(&self) -> Option<&'static Runner> {
        runners::named(self.runner?)
    }

    /// Each key that is set, with its value as text.
    pub fn keys(&self) -> impl Iterator<Item = (&'static str, String)> {
        let flag = |is_set: bool| if is_set { "true".into() } else { String::new() };
        let all = [
            ("command", command::line(&self.words)),
            ("control", self.control.as_deref().map(command::line).unwrap_or_default()),
            ("runner", self.runner.unwrap_or_default().into()),
            ("report", self.reports.join(", ")),
            ("dir", self.dir.clone()),
            ("code", self.code.join(", ")),
            ("cached", flag(self.is_cached)),
            ("retries", flag(self.has_retries)),
        ];
        all.into_iter().filter(|(_, value)| !value.is_empty())
    }

    /// The suite's command for shard `number` of `count`.
    pub fn command(&self, number: u16, count: u16) -> Vec<String> {
        self.words.iter().map(|word| fill(word, number, count)).collect()
    }

    /// The command in the suite's key `control`, for shard `number` of `count`.
    pub fn control(&self, number: u16, count: u16) -> Option<Vec<String>> {
        Some(self.control.as_ref()?.iter().map(|word| fill(word, number, count)).collect())
    }
}

/// The paths that a key such as `report` lists, with `/` between names.
fn paths(key: &Option<Spanned<OneOrMore>>) -> Vec<String> {
    match key.as_ref().map(Spanned::get_ref) {
        Some(OneOrMore::One(path)) => vec![slashes(path)],
        Some(OneOrMore::More(paths)) => paths.iter().map(|path| slashes(path)).collect(),
        None => Vec::new(),
    }
}

/// `word`, with `{shard}` and `{shards}` filled in.
pub fn fill(word: &str, number: u16, count: u16) -> String {
    let value = |found: &regex::Captures| match found.extract().1 {
        ["", "shard"] => number.to_string(),
        ["", "shards"] => count.to_string(),
        _ => found[0].to_owned(),
    };
    placeholder().replace_all(word, value).into()
}

/// Matches a word in braces, such as `{shard}`. The first group captures a character such as the `$` of `${HOME}` or
/// the `%` of `%{http_code}`, which shows that the word belongs to a shell, curl, git or a template.
fn placeholder() -> &'static regex::Regex {
    regex!(r"([$%^@{]?)\{([A-Za-z][A-Za-z_-]*)\}")
}

fn runner_keys() -> Vec<&'static str> {
    runners::KNOWN.iter().map(|runner| runner.key).collect()
}

pub fn known_runner(key: &str) -> Result<&'static Runner, Problem> {
    runners::named(key).ok_or_else(|| {
        let keys = runner_keys();
        let list = format!("Write one of: {}. Any other runner needs `report`.", keys.join(", "));
        Problem::new(format!("`{key}` is not a known runner"), suggest(key, keys, &list))
    })
}

/// The error for a command with no known runner. `report` and `runner` are how the hint names the two settings that
/// would help: as keys of `book.toml`, or as flags.
pub fn needs_a_report(report: &str, runner: &str) -> Problem {
    let keys = runner_keys().join(", ");
    let message = "the command starts no known runner, so proofbook cannot find its results";
    let hint = format!(
        "Name the report that it writes with {report}. Or, if it passes its arguments on to a known runner, name that with {runner}: {keys}."
    );
    Problem::new(message, hint)
}

/// Splits the command `line`, which is the value of `key`, into words. Refuses what only a shell could run.
fn split(key: &str, line: &str) -> Result<Vec<String>, Problem> {
    let refuse = |why: &str, hint| Problem::new(format!("`{key}` {why}"), hint);
    let unclosed = || refuse("has a quote that is never closed", "Close the quote.");
    let words = shlex::split(line).ok_or_else(unclosed)?;
    if command::split_variables(&words).1.is_empty() {
        return Err(refuse("names no program", "Write the command that runs the tests."));
    }
    let is_operator = |word: &&String| {
        let is_quoted =
            ["'", "\"", "\\"].iter().any(|mark| line.contains(&format!("{mark}{word}")));
        SHELL_OPERATORS.contains(&word.as_str()) && !is_quoted
    };
    if let Some(operator) = words.iter().find(is_operator) {
        let hint = "Hand the script to a shell, as in \"sh -c 'make && make check'\".";
        return Err(refuse(&format!("has `{operator}`, and it runs with no shell"), hint));
    }
    let mut names = placeholder().captures_iter(line).map(|found| found.extract().1);
    let unknown = names.find(|[sign, name]| sign.is_empty() && !PLACEHOLDERS.contains(name));
    let Some([_, name]) = unknown else { return Ok(words) };
    let hint = "Write `{shard}` or `{shards}`. If the braces are the command's own, put a space inside them, or move them into a script.";
    Err(Problem::new(format!("`{{{name}}}` is not a known placeholder"), hint))
}
