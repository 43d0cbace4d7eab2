//! Works out every URL and output path. Each depends only on ids, such as a subject's or a requirement's.

mod path;
pub mod url;

pub use path::OutPath;
pub use url::Base;

use crate::source::sha256;
use crate::verdict::{Kind, Subject};

/// An id that is longer than this, or unsafe in a path, gets a file name made of its start and a hash.
const LONGEST_PLAIN_NAME: usize = 80;
const LIKENESS_BYTES: usize = 40;
const HASH_DIGITS: usize = 12;

/// The folder of the theme's files and of generated assets.
pub const ASSETS: &str = "proofbook";

/// The whole specification on one page, at mdBook's address.
pub const PRINT: &str = "print.html";
/// The summary for coding assistants, at the address where they look.
pub const LLMS: &str = "llms.txt";

/// The paths of generated pages, relative to the site's root.
#[derive(Clone, Debug)]
pub struct Routes {
    dir: String,
}

impl Routes {
    pub fn new(report_dir: &str) -> Self {
        Self { dir: report_dir.into() }
    }

    /// Whether `path` is where generated pages go, even on a disk that ignores case.
    pub fn reserves(&self, path: &str) -> bool {
        let (start, rest) = path.split_at_checked(self.dir.len()).unwrap_or_default();
        start.eq_ignore_ascii_case(&self.dir) && (rest.is_empty() || rest.starts_with('/'))
    }

    /// The URL of a generated file with a fixed name, such as `method.html`.
    pub fn file(&self, name: &str) -> String {
        format!("{}/{name}", url::encode(&self.dir))
    }

    pub fn readiness(&self) -> String {
        self.file("index.html")
    }

    pub fn report(&self) -> String {
        self.file("report.json")
    }

    pub fn record(&self) -> String {
        self.file("record.html")
    }

    pub fn matrix(&self) -> String {
        self.file("matrix.csv")
    }

    pub fn problems(&self) -> String {
        self.file("problems.html")
    }

    pub fn changes(&self) -> String {
        self.file("changes.html")
    }

    pub fn data_files(&self) -> String {
        self.file("files.html")
    }

    pub fn method(&self) -> String {
        self.file("method.html")
    }

    pub fn decisions(&self) -> String {
        self.file("decisions.html")
    }

    pub fn contents(&self) -> String {
        self.file("contents.html")
    }

    pub fn upstream(&self) -> String {
        self.file("upstream.html")
    }

    pub fn releases(&self) -> String {
        self.file("releases/index.html")
    }

    pub fn kind(&self, kind: Kind) -> String {
        self.file(&format!("{}/index.html", kind.plural()))
    }

    /// The URL of one page of a subject's checks. Pages count from 0.
    pub fn subject(&self, subject: &Subject, page: usize) -> String {
        match page {
            0 => self.file(&format!("{}.html", subject_stem(subject))),
            _ => self.file(&format!("{}/page/{}.html", subject_stem(subject), page + 1)),
        }
    }

    /// The start of the URLs of the scripts that list a subject's checks.
    pub fn names(&self, subject: &Subject) -> String {
        self.file(&format!("{}/names/", subject_stem(subject)))
    }

    /// The page of one long text of a check, such as its trace. A check's long texts count from 1.
    pub fn long_text(&self, subject: &Subject, check: &str, number: usize) -> String {
        let check = stem(check, Case::Lower);
        self.file(&format!("{}/texts/{check}-{number}.html", subject_stem(subject)))
    }

    /// The page of a cell of one of a library's older versions.
    pub fn older_cell(
        &self,
        library: &Subject,
        version: &str,
        scenario: &str,
        provider: &str,
    ) -> String {
        let [version, scenario, provider] =
            [version, scenario, provider].map(|id| stem(id, Case::Lower));
        self.file(&format!(
            "{}/versions/{version}/{scenario}/{provider}.html",
            subject_stem(library)
        ))
    }

    /// The page of a cell of a library's newest version.
    pub fn cell(&self, library: &Subject, scenario: &str, provider: &str) -> String {
        let (scenario, provider) = (stem(scenario, Case::Lower), stem(provider, Case::Lower));
        self.file(&format!("{}/cells/{scenario}/{provider}.html", subject_stem(library)))
    }

    pub fn scenario(&self, id: &str) -> String {
        self.file(&format!("scenarios/{}.html", stem(id, Case::Lower)))
    }

    pub fn requirement(&self, id: &str) -> String {
        self.file(&format!("requirements/{}.html", stem(id, Case::Upper)))
    }

    pub fn traceability(&self) -> String {
        self.file("requirements/index.html")
    }

    /// A page of the long list that starts at `first`. Pages count from 0.
    pub fn page_of(&self, first: &str, page: usize) -> String {
        match page {
            0 => first.into(),
            _ => format!("{}/page/{}.html", self.folder_of(first), page + 1),
        }
    }

    /// The URL prefix of the scripts that hold the rows of the list whose first page is `first`. Its filters load them.
    pub fn rows_of(&self, first: &str) -> String {
        format!("{}/page/rows-", self.folder_of(first))
    }

    /// The folder for a list's later pages. It is always among the generated pages, so no author's file clashes.
    fn folder_of(&self, first: &str) -> String {
        if !self.reserves(&url::decode(first)) {
            return self.file(&format!("folders/{}", stem(first, Case::Lower)));
        }
        let page = first.strip_suffix(".html").unwrap_or(first);
        page.strip_suffix("/index").unwrap_or(page).into()
    }

    pub fn release(&self, version: &str) -> String {
        self.file(&format!("releases/{}.html", stem(version, Case::Lower)))
    }

    /// A subject's badge, or the release's.
    pub fn badge(&self, subject: Option<&Subject>) -> String {
        self.file(&format!("badges/{}.svg", subject.map_or("release".into(), subject_stem)))
    }
}

/// The anchor of a check on its subject's page.
pub fn check_anchor(id: &str) -> String {
    format!("check-{}", stem(id, Case::Lower))
}

/// The anchor of the heading above the tests that fail with the same cause as the check `id`.
pub fn cause_anchor(id: &str) -> String {
    format!("cause-{}", stem(id, Case::Lower))
}

/// A name for a file that is stored under `label`.
pub fn file_stem(label: &str) -> String {
    stem(label, Case::Lower)
}

fn subject_stem(subject: &Subject) -> String {
    format!("{}/{}", subject.kind().plural(), stem(subject.name(), Case::Lower))
}

/// The letter case that an id must have to be used unchanged as a file name. Some disks treat `api` and `API` as one.
#[derive(Clone, Copy)]
enum Case {
    Lower,
    Upper,
}

/// The file name for `id`: the id itself if that is safe on every disk and host, or else its safe part and a hash.
fn stem(id: &str, case: Case) -> String {
    let is_plain = |byte: u8| match case {
        Case::Lower => matches!(byte, b'a'..=b'z' | b'0'..=b'9'),
        Case::Upper => matches!(byte, b'A'..=b'Z' | b'0'..=b'9'),
    };
    let safe = id.len() <= LONGEST_PLAIN_NAME
        && id.bytes().all(|byte| is_plain(byte) || b"-_.".contains(&byte))
        && id.bytes().next().is_some_and(is_plain)
        && !id.ends_with('.')
        && !is_reserved(&id.to_ascii_lowercase());
    if safe {
        return id.into();
    }
    let words = id.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut likeness = words.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    likeness.truncate(LIKENESS_BYTES);
    // No safe id holds `~`, so a hashed name never equals a plain name.
    format!(
        "{}~{}",
        if likeness.is_empty() { "id" } else { &likeness },
        sha256(id.as_bytes(), HASH_DIGITS)
    )
}

/// Whether `name` could clash with our own files (`index`, `*.html`), or is a device name on Windows, such as `nul`.
fn is_reserved(name: &str) -> bool {
    let base = name.split('.').next().unwrap_or_default();
    let is_port = base.len() == "com1".len()
        && matches!(base.trim_end_matches(|c: char| c.is_ascii_digit()), "com" | "lpt");
    name == "index"
        || name.ends_with(".html")
        || is_port
        || matches!(base, "con" | "prn" | "aux" | "nul")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_two_ids_share_a_file_even_without_case() {
        let ids = [
            "api",
            "API",
            "Api",
            "a/b",
            "a:b",
            "a b",
            "..",
            "index",
            "nul",
            "api.html",
            "仕様",
            "выпуск",
        ];
        let stems: HashSet<_> = ids.iter().map(|id| stem(id, Case::Lower).to_lowercase()).collect();
        assert_eq!(stems.len(), ids.len());
        assert_eq!(stems.iter().filter(|stem| !stem.contains('~')).collect::<Vec<_>>(), ["api"]);
        assert_eq!(stem("F1-R2", Case::Upper), "F1-R2");
    }
}
