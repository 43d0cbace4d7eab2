//! Which subject each file belongs to. A subject's id is decided here, once, before links or waivers are matched to it.

use std::collections::HashMap;

use super::facts::plugin::Registered;
use crate::redact::Scrubber;
use crate::route::url;
use crate::verdict::{Kind, Subject};

/// The folder in which a file lies. The folder gives the file's subject, unless the file names a subject itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// Under `plugins/<id>/`, `services/<id>/` or `suites/<id>/`.
    Filed(Subject),
    /// In the checkout of a plugin that the registry lists. The fields are the folder's name and the plugin.
    Checkout(String, Subject),
    /// In a folder of another repository. The fields are the repository's name and the folder's name.
    Fetched(String, String),
    /// In any other folder, whose name this holds. The name is `default` for a file directly in `data/`.
    Folder(String),
}

impl Home {
    /// The subject of a file here. `kind` is the kind that the file's format suggests, such as `Suite` for JUnit.
    pub fn subject(&self, kind: Kind) -> Subject {
        match self {
            Self::Filed(subject) => subject.clone(),
            Self::Checkout(_, plugin) if kind == Kind::Plugin => plugin.clone(),
            Self::Checkout(name, _) | Self::Folder(name) => Subject::new(kind, name),
            Self::Fetched(repository, name) => Subject::new(kind, name).of_repository(repository),
        }
    }

    /// The subject whose own folder this is, if any.
    pub fn owner(&self) -> Option<&Subject> {
        match self {
            Self::Filed(subject) | Self::Checkout(_, subject) => Some(subject),
            Self::Folder(_) | Self::Fetched(..) => None,
        }
    }

    /// This folder as a project sees it that has fetched the folder's repository.
    pub(super) fn of_repository(&self, repository: &str) -> Self {
        match self {
            Self::Filed(subject) => Self::Filed(subject.of_repository(repository)),
            Self::Checkout(name, plugin) => {
                Self::Checkout(format!("{repository}.{name}"), plugin.clone())
            }
            Self::Folder(name) | Self::Fetched(_, name) => {
                Self::Fetched(repository.into(), name.clone())
            }
        }
    }
}

impl Default for Home {
    fn default() -> Self {
        Self::Folder("default".into())
    }
}

pub fn of(path: &str, top: &str, scrub: &Scrubber) -> Home {
    if let Some(subject) = filed(path, scrub) {
        return Home::Filed(subject);
    }
    match url::split(url::split(path).0) {
        (_, "") if top == "data" => Home::default(),
        ("", "data") => Home::default(),
        (_, "") => Home::Folder(scrub.text(top).to_string()),
        (_, folder) => Home::Folder(scrub.text(folder).to_string()),
    }
}

/// The subject under whose own folder `path` lies: `suites/unit/junit.xml` gives `suite/unit`.
pub fn filed(path: &str, scrub: &Scrubber) -> Option<Subject> {
    let folders: Vec<_> = url::split(path).0.split('/').collect();
    folders.windows(2).find_map(|pair| {
        let mut kinds = [Kind::Plugin, Kind::Service, Kind::Suite].into_iter();
        let kind = kinds.find(|kind| kind.plural().eq_ignore_ascii_case(pair[0]))?;
        Some(Subject::new(kind, &scrub.text(pair[1])))
    })
}

/// The ids of registered plugins, by the name of their repository.
pub struct Registry(HashMap<String, Subject>);

impl Registry {
    pub fn new<'a>(plugins: impl Iterator<Item = &'a Registered>) -> Self {
        let ids = plugins.filter_map(|plugin| Some((plugin.repo.as_deref()?, &plugin.id)));
        Self(ids.map(|(repo, id)| (repo.into(), Subject::new(Kind::Plugin, id))).collect())
    }

    /// A folder that is named like the repository of a registered plugin takes that plugin's id.
    pub fn rename(&self, home: &mut Home) {
        match home {
            Home::Filed(subject) if subject.kind() == Kind::Plugin => {
                *subject = self.0.get(subject.name()).unwrap_or(subject).clone();
            }
            Home::Folder(name) if let Some(plugin) = self.0.get(name) => {
                *home = Home::Checkout(name.clone(), plugin.clone());
            }
            _ => {}
        }
    }
}
