//! Running one test under pytest, which knows the test `a.b.C::test` by its node id, `a/b.py::C::test`.

use crate::runners::args::by_patterns;
use crate::runners::one_test::{OneTest, as_operand};
use crate::words::regex;

/// Each file and rest of a node id that the id `class::name` may stand for. The id does not say which of its dots
/// stand for folders.
pub fn possible<'a>(class: &'a str, name: &'a str) -> impl Iterator<Item = (String, String)> {
    let parts: Vec<_> = class.split('.').collect();
    (1..=parts.len()).map(move |end| {
        (format!("{}.py", parts[..end].join("/")), [&parts[end..], &[name]].concat().join("::"))
    })
}

pub fn only_test(test: &OneTest) -> Option<Vec<String>> {
    let with_value = regex!(
        "^-[mpcoWnr]$|^--(?:cov|cov-report|cov-config|tb|rootdir|ignore|ignore-glob|import-mode|dist|color|ds|basetemp|log-level|capture)$"
    );
    let without = regex!(
        "^-(?:[qvxsl]+|[rn].+)$|^--(?:quiet|verbose|exitfirst|showlocals|strict-markers|strict-config|doctest-modules|disable-warnings|no-header|no-cov|cov-branch|ff)$"
    );
    let options = test.direct_args()?.options(|flag| by_patterns(flag, with_value, without));
    // pytest-xdist may end a name with `@group`, which is no part of the node id.
    let is_own_name = |name: &str| regex!(r"^[\w.]+(?:\[.*\])?$").is_match(name);
    let (class, name) = test.halves().filter(|(_, name)| is_own_name(name))?;
    // What follows the file is the test's name, or a class, which starts with a capital.
    let possible = possible(class, name)
        .filter(|(_, rest)| rest == name || rest.starts_with(char::is_uppercase));
    let (file, rest) =
        possible.filter_map(|(file, rest)| Some(((test.find_file)(&file)?, rest))).last()?;
    Some([vec![format!("{}::{rest}", as_operand(&file))], options.certain()?].concat())
}
