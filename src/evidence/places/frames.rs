//! The files and lines that a failure's trace names.

use crate::route::url;
use crate::runners::results::Failure;
use crate::words::regex;

/// How many frames at the start of a trace are searched.
const MOST_FRAMES: usize = 40;

pub struct Frame<'t> {
    pub path: &'t str,
    /// The last folders of the file's path, if the trace gives only its name: `com/shop` for Java's package `com.shop`.
    pub folder: String,
    pub line: u32,
}

/// The first frames of `trace` in order, without the frames in libraries and runtimes. `id` is the id of the test.
pub fn of<'t>(trace: &'t str, id: &'t str) -> impl Iterator<Item = Frame<'t>> {
    among_first(MOST_FRAMES, trace, id)
}

/// The file and line of the innermost frame of a failure that is not in a library.
pub fn origin(failure: &Failure, id: &str) -> Option<Box<str>> {
    // Go's trace also holds the test's logs, so the test's last error is searched first.
    let texts = failure.parts.last().map(|part| &part.trace).into_iter();
    let Frame { path, folder, line } =
        texts.chain([&failure.trace, &failure.message]).find_map(|text| {
            match of(text, id).next()? {
                // Python lists its innermost frame last.
                first if first.path.ends_with(".py") => among_first(usize::MAX, text, id).last(),
                first => Some(first),
            }
        })?;
    Some(format!("{folder}/{path}:{line}").into())
}

fn among_first<'t>(most: usize, trace: &'t str, id: &'t str) -> impl Iterator<Item = Frame<'t>> {
    let frame = regex!(
        r#"(?x)
        File\ "(?<python>[^"\n]+)",\ line\ (?<a>[0-9]+)
        | \)\ in\ (?<dotnet>[^\n]+?):line\ (?<b>[0-9]+)
        | (?<method>[A-Za-z0-9_.$]+)\((?<java>[A-Za-z0-9_$]+\.(?:java|kt|scala|groovy)):(?<c>[0-9]+)\)
        | (?:at|file)\ (?<script>[^\s:]+\.(?:t|pl|pm|bats|bash|sh)),?\ line\ (?<d>[0-9]+)
        | (?<other>(?:file://|[A-Za-z]:[/\\])?[^\s:()\[\]<>'"`,;=]+
            \.(?:py|[cm]?[jt]sx?|rs|go|rb|php|c|cc|cpp|cxx|h|hpp|cs|swift|dart|exs?|lua|ps1|vue|svelte|feature))
          :(?<e>[0-9]+)"#
    );
    let foreign = regex!(
        r"node_modules|(?:site|dist)-packages|[/\\]\.cargo[/\\]|^/rustc/|[/\\]lib[/\\]python|/pkg/mod/|/src/(?:runtime|testing|reflect)/[a-z_0-9]+\.go|/gems/|^internal/|^//"
    );
    let frames = frame.captures_iter(trace).take(most).filter_map(move |found| {
        let first = |names: [&str; 5]| names.into_iter().find_map(|name| found.name(name));
        let path = first(["python", "dotnet", "java", "script", "other"])?.as_str();
        let line = first(["a", "b", "c", "d", "e"])?.as_str().parse().ok()?;
        let is_bare_go_file = path.ends_with(".go") && !path.contains('/');
        let folder = match found.name("method").map(|method| method.as_str()) {
            // In `com.shop.FeesTest.caps`, the package is what comes before the class and the method.
            Some(method) => method.rsplitn(3, '.').nth(2).unwrap_or_default().replace('.', "/"),
            None if is_bare_go_file => id.split_once("::").unwrap_or_default().0.into(),
            None => String::new(),
        };
        Some(Frame { path, folder, line })
    });
    let platform = regex!(
        "^(?:java|javax|jdk|sun|kotlin|org/(?:junit|testng|assertj|hamcrest|opentest4j|gradle|apache/maven))(?:/|$)"
    );
    frames.filter(|frame| !foreign.is_match(frame.path) && !platform.is_match(&frame.folder))
}

/// A sort key for guessing which file of a trace holds the test with this `id`. A file with `test` or `spec` in its
/// path comes first, and among those, a file whose name is a word of the id.
pub fn test_file_rank(path: &str, id: &str) -> (bool, bool) {
    let stem = url::split(path).1.rsplit_once('.').unwrap_or_default().0;
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_named = id.match_indices(stem).any(|(at, _)| {
        !id[at + stem.len()..].starts_with(is_in_word) && !id[..at].ends_with(is_in_word)
    });
    (!regex!("(?i-u)test|spec").is_match(path), !is_named)
}
