//! The first phase, which sorts the facts into a dossier for each subject.

mod planned;
mod runs;

use std::collections::BTreeSet;

use super::model::Dossiers;
use crate::config::Policy;
use crate::evidence::facts::Fact;
use crate::evidence::{Arrival, DataFile, Evidence, Fetched, Reading, each_fact};
use crate::verdict::{Kind, Role, Subject};

pub fn gather<'a>(evidence: &'a Evidence, policy: &'a Policy) -> Dossiers<'a> {
    let mut all = Dossiers::new();
    let copies = runs::copies(evidence);
    let files = evidence.files.iter().filter(|file| !copies.contains(&*file.name));
    let files: Vec<_> = files.collect();
    files.iter().for_each(|file| file_under(&mut all, file));
    planned::gather(&mut all, evidence, &files);
    runs::gather(&mut all, evidence, &copies);
    for subject in &evidence.filed {
        all.entry(subject.clone()).or_default().has_folder = true;
    }
    for suite in
        policy.suites.iter().chain(evidence.repositories.iter().flat_map(|other| &other.suites))
    {
        let own = evidence.kept_runs.iter().filter(|kept| kept.subject == suite.subject);
        let own = own.filter(|kept| kept.arrival == Arrival::Local || kept.role != Role::OtherCode);
        let saved = own.map(|kept| &kept.record).filter(|record| record.definition.is_some());
        let newest = saved.max_by_key(|record| record.began());
        let dossier = all.entry(suite.subject.clone()).or_default();
        dossier.saved = Some(suite);
        dossier.last_narrowed_by = newest.and_then(|record| record.narrowed_by.as_deref());
    }
    let of_others = evidence.repositories.iter().flat_map(|other| &other.expect);
    policy.expect.iter().chain(of_others).for_each(|expected| expect(&mut all, expected));
    for (file, entries) in each_fact!(evidence, Fact::Declarations) {
        for entry in entries {
            // A declaration that is limited to one environment must not add a subject that has no evidence here,
            // because this build may not include that environment.
            if entry.env.is_none() || all.contains_key(&entry.subject) {
                all.entry(entry.subject.clone()).or_default().declarations.push((file, entry));
            }
        }
    }
    note_unreadable(&mut all, evidence);
    note_repositories(&mut all, evidence);
    all
}

/// Applies one entry of the `expect` setting. `suite/unit@windows` requires results from `suite/unit` in the
/// environment `windows`, unless a subject is really called `suite/unit@windows`.
fn expect<'a>(all: &mut Dossiers<'a>, expected: &'a Subject) {
    let (kind, name) = (expected.kind(), expected.name());
    let has_envs = matches!(kind, Kind::Suite | Kind::Plugin) && !all.contains_key(expected);
    let (name, env) = match name.rsplit_once('@') {
        Some((name, env)) if has_envs && !name.is_empty() && !env.is_empty() => (name, Some(env)),
        _ => (name, None),
    };
    let dossier = all.entry(Subject::new(kind, name)).or_default();
    dossier.is_expected = true;
    dossier.expected_envs.extend(env);
}

fn file_under<'a>(all: &mut Dossiers<'a>, file: &'a DataFile) {
    let plugin = || file.home.subject(Kind::Plugin);
    let suite = || file.home.subject(Kind::Suite);
    let Some(fact) = file.fact() else { return };
    match fact {
        Fact::Proofs(report) => all.entry(plugin()).or_default().reports.push((file, report)),
        Fact::Manifest(read) => all.entry(plugin()).or_default().manifests.push((file, read)),
        Fact::Target(target) => all.entry(plugin()).or_default().target = Some(target),
        Fact::Tests(report) => all.entry(suite()).or_default().tests.push((file, report)),
        Fact::Mutation(run) => all.entry(suite()).or_default().mutations.push((file, run)),
        Fact::Grades(results) => {
            let library = Subject::new(Kind::Library, &results.library);
            all.entry(library).or_default().grades.push((file, results));
        }
        Fact::Registry(entries) => {
            for entry in entries {
                let dossier = all.entry(Subject::new(Kind::Plugin, &entry.id)).or_default();
                (dossier.is_registered, dossier.named_manifest) = (true, entry.manifest.as_ref());
            }
        }
        Fact::Lifecycle(services) => {
            for (name, lifecycle) in services {
                let service = Subject::new(Kind::Service, name);
                all.entry(service).or_default().lifecycle = Some(lifecycle);
            }
        }
        _ => {}
    }
}

fn note_repositories<'a>(all: &mut Dossiers<'a>, evidence: &'a Evidence) {
    for (subject, dossier) in all.iter_mut().filter(|_| !evidence.repositories.is_empty()) {
        let files = dossier.files();
        let is_named_by = |other: &&Fetched| {
            let mut plugins = other.plugins.iter().filter(|_| subject.kind() == Kind::Plugin);
            other.own_name(subject).is_some() || plugins.any(|plugin| *plugin.id == *subject.name())
        };
        // A registered plugin may also have its files in the project's own data, and then needs no `pull`.
        let named = evidence.repositories.iter().find(is_named_by).filter(|_| files.is_empty());
        dossier.repository =
            files.iter().find_map(|file| evidence.repository_at(&file.path)).or(named);
    }
}

/// An unreadable file cannot say whose evidence it is, so it counts against each subject with files in its folder.
fn note_unreadable<'a>(all: &mut Dossiers<'a>, evidence: &'a Evidence) {
    let is_unreadable = |file: &&DataFile| matches!(file.reading, Reading::Unreadable(_));
    let unreadable: Vec<_> = evidence.files.iter().filter(is_unreadable).collect();
    for (subject, dossier) in all.iter_mut().filter(|_| !unreadable.is_empty()) {
        // The plans of all subjects may share a folder. So an unreadable plan counts against the
        // subjects whose results name that plan, and not against the subjects of the plans beside it.
        let is_plan = |file: &DataFile| matches!(file.fact(), Some(Fact::Plan(_)));
        let files = dossier.files().into_iter().filter(|file| !is_plan(file));
        let folders: BTreeSet<_> = files.map(|file| file.path.parent()).collect();
        let stamps = dossier.trials.iter().filter_map(|tried| tried.trial.stamp.as_ref());
        let plans: BTreeSet<_> = stamps.filter_map(|stamp| stamp.plan_file.as_ref()).collect();
        let may_be_its = |file: &&DataFile| {
            file.home.owner() == Some(subject)
                || folders.contains(&file.path.parent())
                || plans.contains(&file.name)
        };
        dossier.unreadable = unreadable.iter().copied().filter(may_be_its).collect();
    }
}
