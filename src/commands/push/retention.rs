//! Which runs the branch keeps, so that it stays small.
//!
//! The runs of one version of the code go together, because otherwise a pass could outlast an earlier failure. Several
//! commits can have the same code, so a note under `commits/` lists the hashes of the code that a commit has.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::change::Place;
use super::offer::Offer;
use crate::branch;
use crate::config::Config;
use crate::evidence::code::Checkout;
use crate::evidence::{Arrival, Evidence, KeptRun};
use crate::source::git::Tree;
use crate::source::limits;
use crate::verdict::Role;

/// Each subject keeps the runs of this many of the newest versions of the code.
const CODES_KEPT: usize = 20;
/// Fewer versions are kept if their runs have more bytes than this.
const BYTES_KEPT: u64 = 200 * limits::MIB;
/// Of the runs that a later run of the same code has replaced, each part of a suite keeps this many.
const RERUNS_KEPT: usize = 5;
const NOTES: &str = "commits/";

/// The hashes of the code of each commit.
type Notes = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
pub struct Retained {
    /// The ids of the runs that go.
    pub old_runs: HashSet<String>,
    /// The paths of the notes that go.
    pub old_notes: HashSet<String>,
    /// The path and the content of each note that is new or changed.
    pub notes: Vec<(String, Vec<u8>)>,
}

/// What the runs of one version of the code have in common.
fn code_of(run: &KeptRun) -> &str {
    run.record.code.as_deref().unwrap_or(run.id())
}

/// A run whose record cannot be read is not among the evidence's runs, so it stays until someone drops it.
pub fn choose(evidence: &Evidence, offer: &Offer, place: &Place, config: &Config) -> Retained {
    let sizes = sizes(offer, place);
    let own = evidence.kept_runs.iter().filter(|run| run.arrival != Arrival::Fetched);
    let runs: Vec<_> = own.filter(|run| sizes.contains_key(run.id())).collect();
    let (before, head) = (read_notes(place), place.store.head.clone());
    let mut notes = before.clone();
    let of_head: BTreeSet<_> = offer.of_commit.iter().map(|run| code_of(run).to_owned()).collect();
    if let Some(head) = head.filter(|_| !of_head.is_empty()) {
        notes.entry(head).or_default().extend(of_head.iter().cloned());
    }

    let commits = &place.refs.commits;
    let tags: BTreeSet<_> = commits
        .iter()
        .filter(|(name, _)| name.starts_with("refs/tags/"))
        .map(|(_, id)| id)
        .collect();
    let lasting: BTreeSet<_> = tags.iter().copied().chain(commits.get("HEAD")).collect();
    let tips = commits.iter().filter(|(name, _)| name.starts_with("refs/heads/"));
    let of_branches = codes_of(&tips.map(|(_, id)| id).collect(), &runs, &notes);
    let (mut old, mut replaced) =
        (of_old_code(&runs, &of_head, &of_branches, &sizes), replaced(&runs, offer));
    // If the code of a tag cannot be found out, any run may be that tag's, and none goes.
    if (old.is_empty() && replaced.is_empty())
        || !complete(&mut notes, &lasting, &runs, place, config)
    {
        (old, replaced) = (Vec::new(), Vec::new());
    }
    let (of_tags, of_lasting) = (codes_of(&tags, &runs, &notes), codes_of(&lasting, &runs, &notes));
    old.retain(|run| !of_lasting.contains(code_of(run)));
    replaced.retain(|run| !of_tags.contains(code_of(run)));
    let old_runs: HashSet<_> =
        old.into_iter().chain(replaced).map(|run| run.id().to_owned()).collect();

    let staying: HashSet<_> =
        runs.iter().filter(|run| !old_runs.contains(run.id())).map(|run| code_of(run)).collect();
    notes.retain(|id, codes| {
        lasting.contains(id) || codes.iter().any(|code| staying.contains(&**code))
    });
    let changed = notes.iter().filter(|(id, codes)| before.get(*id) != Some(codes));
    let lines =
        |codes: &BTreeSet<String>| codes.iter().flat_map(|code| [code, "\n"]).collect::<String>();
    Retained {
        old_runs,
        old_notes: before
            .keys()
            .filter(|id| !notes.contains_key(*id))
            .map(|id| format!("{NOTES}{id}"))
            .collect(),
        notes: changed.map(|(id, codes)| (format!("{NOTES}{id}"), lines(codes).into())).collect(),
    }
}

/// The versions of the code that `commits` are known to have.
fn codes_of(commits: &BTreeSet<&String>, runs: &[&KeptRun], notes: &Notes) -> HashSet<String> {
    let made_there =
        runs.iter().filter(|run| run.record.commit.as_ref().is_some_and(|id| commits.contains(id)));
    let noted = commits.iter().filter_map(|id| notes.get(*id)).flatten().cloned();
    noted.chain(made_there.map(|run| code_of(run).into())).collect()
}

/// The bytes of each run that the branch has or is about to get, by the run's id.
fn sizes<'a>(offer: &'a Offer, Place { branch, part, .. }: &'a Place) -> HashMap<&'a str, u64> {
    let stored = branch.files.iter().filter_map(|file| Some((part.inner(&file.path)?, file.bytes)));
    let offered = offer.files.iter().map(|(inner, bytes)| (&**inner, bytes.len() as u64));
    let mut sizes = HashMap::new();
    for (id, bytes) in
        stored.chain(offered).filter_map(|(inner, bytes)| Some((branch::run_of(inner)?, bytes)))
    {
        *sizes.entry(id).or_default() += bytes;
    }
    sizes
}

/// The runs that are not of the newest versions of the code, nor of the code at the tip of a branch.
fn of_old_code<'r>(
    runs: &[&'r KeptRun],
    of_head: &BTreeSet<String>,
    of_branches: &HashSet<String>,
    sizes: &HashMap<&str, u64>,
) -> Vec<&'r KeptRun> {
    let mut versions = BTreeMap::<_, Vec<&KeptRun>>::new();
    runs.iter().for_each(|run| versions.entry((&run.subject, code_of(run))).or_default().push(run));
    let mut versions = Vec::from_iter(versions);
    versions.sort_by_key(|((_, code), runs)| {
        Reverse((of_head.contains(*code), runs.iter().map(|run| run.record.began()).max()))
    });
    let (mut counts, mut bytes) = (HashMap::<_, usize>::new(), 0);
    versions.retain(|((subject, code), runs)| {
        let count = counts.entry(*subject).and_modify(|count| *count += 1).or_insert(1);
        let is_recent = *count <= CODES_KEPT || of_branches.contains(*code);
        bytes +=
            runs.iter().filter(|_| is_recent).filter_map(|run| sizes.get(run.id())).sum::<u64>();
        !(of_head.contains(*code) || *count == 1 || is_recent && bytes <= BYTES_KEPT)
    });
    versions.into_iter().flat_map(|(_, runs)| runs).collect()
}

/// The older runs of this code that add nothing to the answer, as a weekly schedule leaves them.
fn replaced<'r>(runs: &[&'r KeptRun], offer: &Offer) -> Vec<&'r KeptRun> {
    let mut parts = BTreeMap::<_, Vec<&KeptRun>>::new();
    let adds_nothing = |run: &KeptRun| run.role == Role::Superseded && !run.shows_a_flake;
    for run in runs.iter().filter(|run| adds_nothing(run) && !offer.partial.contains(&run.subject))
    {
        parts.entry((&run.subject, run.part())).or_default().push(run);
    }
    parts.values_mut().for_each(|runs| runs.sort_by_key(|run| Reverse(run.record.began())));
    parts.into_values().flat_map(|runs| runs.into_iter().skip(RERUNS_KEPT)).collect()
}

fn read_notes(Place { branch, part, .. }: &Place) -> Notes {
    let commit_of = |path| part.inner(path)?.strip_prefix(NOTES);
    let files = branch
        .files
        .iter()
        .filter(|file| branch::is_sound(file) && commit_of(&file.path).is_some());
    let mut notes = Notes::new();
    // A note that is not read here is worked out again from its commit.
    drop(branch.database.read(&Vec::from_iter(files), |file, content| {
        let (mut bytes, id) =
            (Vec::new(), part.inner(&file.path).and_then(|inner| inner.strip_prefix(NOTES)));
        content.read_to_end(&mut bytes)?;
        let codes: BTreeSet<_> =
            String::from_utf8_lossy(&bytes).lines().map(String::from).collect();
        let is_whole = codes
            .iter()
            .all(|code| crate::words::regex!("^(?:[0-9a-f]{64}|run-.*)$").is_match(code));
        notes.extend(id.filter(|_| is_whole).map(|id| (id.into(), codes)));
        Ok(())
    }));
    notes
}

/// Adds a note for each of `commits` that has none, by comparing the commit's files with `runs`. False if that fails.
fn complete(
    notes: &mut Notes,
    commits: &BTreeSet<&String>,
    runs: &[&KeptRun],
    place: &Place,
    config: &Config,
) -> bool {
    let (top, mut absent) = (&config.layout.repository, Vec::new());
    let outputs = runs.iter().flat_map(|run| run.record.written.iter()).collect();
    let codes_in = |tree: Tree| {
        let code = Checkout::new(tree, config);
        let same = runs.iter().filter(|run| code.has_code_of(&run.record, &outputs));
        same.map(|run| code_of(run).to_owned()).collect()
    };
    for &id in Vec::from_iter(commits.iter().filter(|id| !notes.contains_key(**id))) {
        match Tree::at(top, id) {
            Some(tree) => drop(notes.insert(id.clone(), codes_in(tree))),
            None => absent.push(id),
        }
    }
    let Ok(database) = place.store.database(None) else { return false };
    if place.remote.fetch_listings(&absent, &database).is_err() {
        return false;
    }
    // A tag may also name something that has no files.
    notes.extend(
        absent
            .into_iter()
            .map(|id| (id.clone(), database.tree(id, top).map(codes_in).unwrap_or_default())),
    );
    true
}
