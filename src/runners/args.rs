//! Reading the words of a command. In a list of flags, a flag that ends in `=` takes a value.

use std::ops::Range;

use regex::Regex;

/// The arguments that a runner is given.
#[derive(Clone, Copy)]
pub struct Args<'a>(pub &'a [String]);

/// A command's flags and their values.
pub struct Options {
    pub words: Vec<String>,
    /// False if a word after an unknown flag was kept, although that word may be an operand.
    is_certain: bool,
}

impl Options {
    pub fn certain(self) -> Option<Vec<String>> {
        self.is_certain.then_some(self.words)
    }
}

/// For [`Args::options`]: whether `flag` takes a value. `None` if neither pattern matches the flag.
pub fn by_patterns(flag: &str, with_value: &Regex, without: &Regex) -> Option<bool> {
    with_value.is_match(flag).then_some(true).or(without.is_match(flag).then_some(false))
}

impl<'a> Args<'a> {
    /// Each use of one of `flags`: the flag's name, its value (empty if it has none), and the indexes of its words.
    fn uses<'f>(self, flags: &[&'f str]) -> impl Iterator<Item = (&'f str, &'a str, Range<usize>)> {
        self.0.iter().enumerate().filter_map(move |(at, word)| {
            let (flag, rest) = flags.iter().find_map(|flag| Some((*flag, after(flag, word)?)))?;
            let name = flag.trim_end_matches('=');
            Some(match self.0.get(at + 1).filter(|_| flag.ends_with('=') && rest.is_empty()) {
                Some(next) => (name, next.as_str(), at..at + 2),
                None => (name, rest.strip_prefix('=').unwrap_or(rest), at..at + 1),
            })
        })
    }

    pub fn has(self, flags: &[&str]) -> bool {
        self.uses(flags).next().is_some()
    }

    pub fn values(self, flags: &[&str]) -> Vec<&'a str> {
        self.uses(flags).map(|(_, value, _)| value).collect()
    }

    /// The value of the last use of one of `flags`.
    pub fn value(self, flags: &[&str]) -> Option<&'a str> {
        self.values(flags).pop()
    }

    /// The arguments, without these flags and their values.
    pub fn without(self, flags: &[&str]) -> Vec<&'a str> {
        let used: Vec<_> = self.uses(flags).flat_map(|(.., places)| places).collect();
        let kept = self.0.iter().enumerate().filter(|(at, _)| !used.contains(at));
        kept.map(|(_, word)| word.as_str()).collect()
    }

    /// The flags and their values, without the operands, such as the paths of tests. `takes_value` says whether a flag
    /// has its value in the next word, or `None` for a flag that is not known.
    pub fn options(self, takes_value: impl Fn(&str) -> Option<bool>) -> Options {
        let (mut options, mut is_value) =
            (Options { words: Vec::new(), is_certain: true }, Some(false));
        for word in self.0 {
            if word.starts_with('-') {
                is_value = if word.contains('=') { Some(false) } else { takes_value(word) };
            } else if is_value == Some(false) {
                continue;
            } else if is_value == Some(true) || word.parse::<f64>().is_ok() {
                is_value = Some(false);
            } else {
                options.is_certain = false;
            }
            options.words.push(word.clone());
        }
        options
    }

    /// The first of `flags` that is given and takes effect. `-k ""` and `-failfast=false` have no effect.
    pub fn first_of<'f>(self, flags: &[&'f str]) -> Option<&'f str> {
        let off_value = |name: &str| if flags.contains(&name) { "false" } else { "" };
        self.uses(flags).find_map(|(name, value, _)| (value != off_value(name)).then_some(name))
    }
}

/// The rest of `word` after `flag`, if `word` is a use of that flag: `=a` for `--grep=a`, and `fees` for `-kfees`.
fn after<'w>(flag: &str, word: &'w str) -> Option<&'w str> {
    if let [b'-', letter, b'='] = flag.as_bytes() {
        // Short flags can be run together, as in `-xk fees`.
        let letters = word.strip_prefix('-')?.trim_start_matches(['v', 'q', 'x', 's', 'l']);
        return letters.strip_prefix(char::from(*letter));
    }
    let rest = word.strip_prefix(flag.trim_end_matches('='))?;
    (rest.is_empty() || rest.starts_with('=')).then_some(rest)
}

/// A program's name, without its folder, its version or the ending that Windows gives it.
pub(super) fn program(word: &str) -> &str {
    let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending));
    stem.unwrap_or(name).split('@').next().unwrap_or_default()
}
