//! Which files belong to each recorded run.

use std::collections::{BTreeMap, HashMap};
use std::iter::successors;
use std::path::Path;

use crate::config::{RECORD, REPLACED, is_run_folder};
use crate::evidence::facts::run::RunRecord;
use crate::evidence::file::DataFile;
use crate::evidence::home::Home;
use crate::route::url;
use crate::words::first_few;

/// The folder of one recorded run. Each file is given by its index in the evidence's `files`.
pub struct RunFolder {
    pub name: String,
    pub home: Home,
    /// `None` if the folder is one that `proofbook run` made, and its record is gone.
    pub record: Option<usize>,
    pub files: Vec<usize>,
    /// Up to two sentences for the user: which of the record's reports are gone, and which were altered.
    pub lost: Vec<String>,
}

impl RunFolder {
    /// Follows a change to the list of files. `new_place` gives a file's new index, or `None` if the file is gone.
    pub(in crate::evidence) fn renumber(&mut self, new_place: impl Fn(usize) -> Option<usize>) {
        self.record = self.record.and_then(&new_place);
        self.files = self.files.iter().copied().filter_map(new_place).collect();
    }

    pub fn record<'a>(&self, files: &'a [DataFile]) -> Option<&'a RunRecord> {
        files[self.record?].record().map(|record| &**record)
    }
}

/// `made` are the folders on disk that `proofbook run` made, even empty ones.
pub fn gather(files: &[DataFile], made: Vec<(String, Home)>, root: &Path) -> Vec<RunFolder> {
    let new = |name: &str, home: &Home, record| {
        let (name, home) = (name.to_owned(), home.clone());
        (name.clone(), RunFolder { name, home, record, files: Vec::new(), lost: Vec::new() })
    };
    let mut runs: BTreeMap<_, _> = made.iter().map(|(name, home)| new(name, home, None)).collect();
    // A run's folder may also lie inside an archive.
    let in_runs = files.iter().filter(|file| is_run_folder(file.folder()));
    runs.extend(in_runs.map(|file| new(file.folder(), &file.home, None)));
    let mut listers = HashMap::new();
    for (at, file) in files.iter().enumerate() {
        if file.record().is_some() {
            runs.extend([new(file.folder(), &file.home, Some(at))]);
            listers.extend(file.listed_reports().map(|(name, _)| (name, file.folder())));
        } else if file.is_unreadable() && url::split(&file.name).1 == RECORD {
            // A damaged record already blocks as an unreadable file, so its folder is not also a run without a record.
            runs.remove(file.folder());
        }
    }
    runs.retain(|name, run| run.record.is_some() || !root.join(name).join(REPLACED).exists());
    if runs.is_empty() {
        return Vec::new();
    }
    for (at, file) in files.iter().enumerate().filter(|(_, file)| file.record().is_none()) {
        // The file's own name, then the name of each folder or archive around it, innermost first.
        let outwards =
            || successors(Some(&*file.name), |name| (!name.is_empty()).then(|| url::split(name).0));
        let describes = |run: &RunFolder| {
            run.home == file.home && run.record(files).is_none_or(|record| record.reports.is_none())
        };
        let listed = outwards().find_map(|name| listers.get(name)).copied();
        let innermost = || outwards().find(|name| runs.contains_key(*name));
        let folder = listed.or_else(|| innermost().filter(|name| describes(&runs[*name])));
        if let Some(run) = folder.and_then(|folder| runs.get_mut(folder)) {
            run.files.push(at);
        }
    }
    for run in runs.values_mut() {
        run.lost = lost_reports(run, files);
    }
    runs.into_values().collect()
}

fn lost_reports(run: &RunFolder, files: &[DataFile]) -> Vec<String> {
    let own = run.files.iter().map(|at| &files[*at]);
    let by_name: HashMap<_, _> = own.map(|file| (&file.name, file)).collect();
    let (mut gone, mut altered) = (Vec::new(), Vec::new());
    for (name, hash) in run.record.into_iter().flat_map(|at| files[at].listed_reports()) {
        let is_same = |own: &str| own.eq_ignore_ascii_case(hash);
        match by_name.get(&name) {
            Some(file) if is_same(&file.sha256) || is_same(&file.sha256_of_lines) => {}
            Some(_) => altered.push(url::split(&name).1.to_owned()),
            None => gone.push(url::split(&name).1.to_owned()),
        }
    }
    let say =
        |what, names: &[_]| (!names.is_empty()).then(|| format!("{what}: {}.", first_few(names)));
    let gone = say("A report that it lists is gone, or git ignores it", &gone);
    gone.into_iter().chain(say("A report was altered after the run", &altered)).collect()
}
