//! A line of a file, with its link to the repository's web view.

use std::path::Path;

use serde::Serialize;

use crate::assess::{Check, Run, Verdicts};
use crate::cite::SourceFile;
use crate::config::PULLED;
use crate::diagnostic::place;
use crate::project::Project;
use crate::route::url;
use crate::runners::results::SourcePath;
use crate::site::context::Site;
use crate::source::walk;

#[derive(Serialize)]
pub struct Place {
    name: String,
    /// `None` if the repository's web view is not known, or does not have the file.
    pub url: Option<String>,
}

impl Place {
    /// A file of this checkout. The link leads to this build's commit, unless the file has changed since.
    pub fn here(site: &Site, name: &str, path: &Path, line: Option<usize>) -> Self {
        let checkout = site.checkout.as_ref().filter(|checkout| !checkout.has_changed(path));
        let commit = checkout.map(|checkout| &*checkout.commit);
        Self { name: place(name, line), url: link(site, path, line, commit) }
    }

    /// A file that is named from the project's root, such as `data/waivers.toml`.
    pub fn in_project(site: &Site, name: &str, line: Option<usize>) -> Self {
        Self::here(site, name, &walk::resolve(&site.project.config.layout.root.join(name)), line)
    }

    /// The file and line of a test, if a report gives them.
    pub fn of_test(site: &Site, check: &Check) -> Option<Self> {
        let (statement, place) = check.place()?;
        let verdicts = &site.assessment.subjects[check.at.0];
        let run = statement.run.and_then(|at| verdicts.runs.get(at.0));
        Some(Self::as_tested(
            site,
            &place.path,
            place.line,
            verdicts,
            run.map(|verdict| &verdict.run),
        ))
    }

    /// A source file, named from the top of its repository. A fetched repository's name comes first, as in `shop:a.py`.
    pub fn in_code(site: &Site, file: &SourceFile, line: usize) -> Self {
        let top = &site.project.config.layout.repository;
        let name = match site.project.evidence.repository_at(&file.path) {
            Some(other) => format!("{}:{}", other.name(), walk::relative(&file.path, &other.top)),
            None if file.path.starts_with(top) => walk::relative(&file.path, top),
            None => file.name.clone(),
        };
        Self::here(site, &name, &file.path, Some(line))
    }

    /// A file that a report names. The link leads to the commit that `run` tested, or else to this build's commit.
    pub fn as_tested(
        site: &Site,
        path: &SourcePath,
        line: Option<u32>,
        verdicts: &Verdicts,
        run: Option<&Run>,
    ) -> Self {
        let (config, record) = (&site.project.config, run.and_then(Run::record));
        let built = site.checkout.as_ref().map(|checkout| &*checkout.commit);
        let commit = record.and_then(|record| record.commit.as_deref()).or(built);
        let own_name = config.html.git_repository_url.as_deref().unwrap_or_default().to_lowercase();
        // A fork or a mirror has another owner or host, so only the `repo` of `host/owner/repo` is compared.
        let is_ours =
            |tested: &str| own_name.contains(&format!("/{}", url::split(tested).1.to_lowercase()));
        let fetched = verdicts.dossier.repository;
        let has_link = path.can_be_linked
            && (fetched.is_some()
                || record.and_then(|record| record.repository.as_deref()).is_none_or(is_ours));
        let line = line.map(|line| line as usize);
        let top = fetched.map_or(&config.layout.repository, |other| &other.top);
        let url = link(site, &top.join(&*path.name), line, commit);
        Self { name: place(&path.name, line), url: url.filter(|_| has_link) }
    }
}

fn link(site: &Site, path: &Path, line: Option<usize>, commit: Option<&str>) -> Option<String> {
    let Project { config, evidence, .. } = site.project;
    let url = match evidence.repository_at(path) {
        _ if path.ancestors().any(|above| above.ends_with(PULLED)) => None,
        Some(other) => other.source_url(path),
        None => config.source_url(path, &url::encode(commit.unwrap_or("HEAD"))),
    }?;
    Some(url + &line.map(|line| format!("#L{line}")).unwrap_or_default())
}
