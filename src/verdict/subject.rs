//! The thing that evidence is about.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Plugin,
    Service,
    Library,
    Suite,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Plugin, Self::Service, Self::Library, Self::Suite];

    pub fn singular(self) -> &'static str {
        ["plugin", "service", "library", "suite"][self as usize]
    }

    pub fn plural(self) -> &'static str {
        ["plugins", "services", "libraries", "suites"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Plugins", "Services", "Libraries", "Test suites"][self as usize]
    }
}

/// `plugin/<name>`, `service/<name>`, `library/<name>` or `suite/<name>`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    kind: Kind,
    id: Arc<str>,
}

impl Subject {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self { kind, id: format!("{}/{name}", kind.singular()).into() }
    }

    /// Reads an id such as `suite/unit`. The error is a sentence for the user.
    pub fn parse(id: &str) -> Result<Self, String> {
        let (prefix, name) = id.trim().split_once('/').unwrap_or_default();
        let kind = Kind::ALL.into_iter().find(|kind| kind.singular().eq_ignore_ascii_case(prefix));
        kind.filter(|_| !name.is_empty()).map(|kind| Self::new(kind, name)).ok_or_else(|| {
            format!("`{id}` is not a subject: write plugin/, service/, library/ or suite/ and then its name")
        })
    }

    /// Returns an error unless the subject's name is safe as the name of its evidence folder on every operating system.
    pub fn with_a_folder(self) -> Result<Self, String> {
        let name = self.name();
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_.+ ".contains(c));
        if !is_plain || name.ends_with(['.', ' ']) || matches!(name, "target" | "node_modules") {
            return Err(format!(
                "`{name}` cannot name a folder of evidence: use letters, digits, `-`, `_` and `.`, and `--env` for an environment"
            ));
        }
        Ok(self)
    }

    /// What another project calls this subject of `repository`. Many repositories have a `suite/unit`, so that one
    /// becomes `suite/shop.unit`. Any other kind of subject keeps its id.
    pub fn of_repository(&self, repository: &str) -> Self {
        match self.kind {
            Kind::Suite => Self::new(Kind::Suite, &format!("{repository}.{}", self.name())),
            _ => self.clone(),
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn name(&self) -> &str {
        &self.id[self.kind.singular().len() + 1..]
    }

    /// The subject as a user types it in a command. A suite needs only its name.
    pub fn as_typed(&self) -> &str {
        if self.kind() == Kind::Suite { self.name() } else { self.id() }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)
    }
}

impl Serialize for Subject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.id)
    }
}
