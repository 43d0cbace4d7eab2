//! Another repository whose evidence the gate needs: `[proofbook.repository.NAME]` in `book.toml`, checked.

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use crate::diagnostic::Problem;
use crate::route::{OutPath, url};
use crate::source::git::without_credentials;
use crate::source::toml::line_of;
use crate::source::walk::slashes;
use crate::words::regex;

/// A repository that `proofbook pull` fetches, with the runs that it has pushed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RepositoryTable {
    /// A whole URL; or, as for a submodule, a path such as "../shop" from this repository's origin.
    #[schemars(with = "String")]
    url: Spanned<String>,
    /// A branch, a tag, or the whole id of a commit. The default is the remote's default branch.
    #[serde(rename = "ref")]
    #[schemars(with = "Option<String>")]
    reference: Option<Spanned<String>>,
    /// The folder of the repository's own book.toml. The default is the top.
    #[schemars(with = "Option<String>")]
    root: Option<Spanned<String>>,
    /// Folders, files or globs, from the top of that repository, in which comments cite our requirements.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    sources: Vec<Spanned<String>>,
}

#[derive(Clone, Debug)]
pub struct Repository {
    pub name: String,
    /// This may hold a credential. Print [`Self::terms`] instead.
    pub url: String,
    pub reference: Option<String>,
    /// Empty for the top of the repository.
    pub root: String,
    /// The entries of `sources`, each with its line.
    pub sources: Vec<(String, usize)>,
    /// The line of `url`. `None` for a repository that only the plugin registry names.
    pub line: Option<usize>,
}

impl Repository {
    /// `text` is the whole configuration file, from which errors take their line numbers.
    pub(super) fn new(name: &str, table: &RepositoryTable, text: &str) -> Result<Self, Problem> {
        let line = line_of(text, &table.url);
        let inside = |key: &str, value: &Spanned<String>| {
            let (path, line) = (slashes(value.get_ref()), line_of(text, value));
            let within = url::join("", &path);
            if path.starts_with('/') || !within.is_empty() && OutPath::new(&within).is_none() {
                let message = format!("`{path}` in `{key}` leads outside the repository `{name}`");
                return Err(
                    Problem::new(message, "Write it from the top of that repository.").at(line)
                );
            }
            Ok((within, line))
        };
        check_name(name).map_err(|problem| problem.at(line))?;
        let url = table.url.get_ref().trim();
        if url.is_empty() || url.starts_with('-') || url.contains(char::is_control) {
            let hint = "Write a whole URL, or a path such as \"../shop\".";
            return Err(Problem::new("`url` is not the address of a repository", hint).at(line));
        }
        let reference = table.reference.as_ref().map(|written| {
            checked_reference(written.get_ref())
                .map_err(|problem| problem.at(line_of(text, written)))
        });
        let root = table.root.as_ref().map(|root| inside("root", root)).transpose()?;
        Ok(Self {
            name: name.into(),
            url: url.into(),
            reference: reference.transpose()?,
            root: root.map(|(path, _)| path).unwrap_or_default(),
            sources: table
                .sources
                .iter()
                .map(|entry| inside("sources", entry))
                .collect::<Result<_, _>>()?,
            line: Some(line),
        })
    }

    /// The repository called `name` beside this one's origin, as an entry of the plugin registry names it.
    pub fn beside(name: &str, reference: Option<&str>) -> Result<Self, Problem> {
        check_name(name)?;
        let (url, reference) =
            (format!("../{name}"), reference.map(checked_reference).transpose()?);
        Ok(Self {
            name: name.into(),
            url,
            reference,
            root: String::new(),
            sources: Vec::new(),
            line: None,
        })
    }

    /// Stands for an entry of the plugin registry that [`Self::beside`] refuses. Such a repository is never fetched.
    pub fn unusable(name: &str) -> Self {
        let (url, root) = Default::default();
        Self { name: name.into(), url, reference: None, root, sources: Vec::new(), line: None }
    }

    /// What is fetched, in words and without credentials, such as "../shop at main".
    pub fn terms(&self) -> String {
        let mut terms = without_credentials(&self.url);
        terms.extend(self.reference.as_ref().map(|name| format!(" at {name}")));
        terms.extend((!self.root.is_empty()).then(|| format!(", in {}", self.root)));
        terms
    }
}

fn check_name(name: &str) -> Result<(), Problem> {
    let message = || format!("`{name}` cannot name a repository's folder");
    let is_plain = regex!(r"^[\w][\w.-]{0,99}$").is_match(name) && !name.ends_with('.');
    is_plain
        .then_some(())
        .ok_or_else(|| Problem::new(message(), "Use letters, digits, `-`, `_` and `.`."))
}

pub fn checked_reference(name: &str) -> Result<String, Problem> {
    if name.is_empty() || regex!(r"^[-+]|[\s\x00-\x1f:?*\[\\^~]|\.\.").is_match(name) {
        let hint = "Write a branch, a tag, or the whole id of a commit.";
        return Err(Problem::new(format!("`{name}` cannot be a `ref`"), hint));
    }
    Ok(name.into())
}
