//! A run: the reports that one command wrote, and what is known of how it went.

use crate::evidence::DataFile;
use crate::evidence::facts::run::{RunRecord, Tested};
use crate::id::typed_id;
use crate::verdict::{RunState, Text};

typed_id! {
    /// A run's place among those of its subject.
    RunId
}

/// The facts of one run. Reports that no record describes make a run too, of which little is known.
#[derive(Clone)]
pub struct Run<'a> {
    /// `None` for reports that were not recorded.
    pub folder: Option<&'a str>,
    /// `None` for reports that were not recorded, and for a recorded run whose record is gone.
    pub record: Option<(&'a DataFile, &'a RunRecord)>,
    pub files: Vec<&'a DataFile>,
    pub tested: &'a Tested,
}

impl<'a> Run<'a> {
    pub fn record(&self) -> Option<&'a RunRecord> {
        self.record.map(|(_, record)| record)
    }

    pub fn env(&self) -> Option<&'a Text> {
        self.record()?.env.as_ref()
    }

    pub fn reports(&self) -> impl Iterator<Item = &'a DataFile> + '_ {
        self.files.iter().copied().filter(|file| file.is_report())
    }

    /// What tells a recorded run from the others of its subject: its folder, environment and shard.
    pub fn name(&self) -> Option<String> {
        let shard =
            self.record().and_then(|record| record.shard).map(|shard| format!("shard {shard}"));
        let labels: Vec<_> = self.env().map(ToString::to_string).into_iter().chain(shard).collect();
        let folder = self.folder?;
        Some(if labels.is_empty() {
            folder.into()
        } else {
            format!("{folder} ({})", labels.join(", "))
        })
    }

    /// The file to point at when something is wrong with it.
    pub fn file(&self) -> Option<&'a str> {
        self.record
            .map(|(file, _)| &*file.name)
            .or(self.folder)
            .or(self.files.first().map(|file| &*file.name))
    }
}

/// A run, judged.
pub struct RunVerdict<'a> {
    pub run: Run<'a>,
    /// Why it is incomplete, as sentences.
    pub faults: Vec<String>,
    pub binding: Binding,
    pub state: RunState,
    /// Whether only declared failures explain its exit status, so that something else may have failed too.
    pub has_excused_exit: bool,
    /// Sentences, if it started on the code at hand and that code changed while it ran.
    pub rewritten: Option<String>,
}

impl RunVerdict<'_> {
    /// What its record leaves in doubt: the noun by which each is counted, and why.
    pub fn doubts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let excused = "Only declared failures explain its exit status, so something outside the tests may have failed too.";
        let exit = self.has_excused_exit.then_some(("excused exit", excused));
        exit.into_iter().chain(self.rewritten.as_deref().map(|why| ("rewritten checkout", why)))
    }
}

/// What ties a run to the code at hand.
pub enum Binding {
    SameCode,
    /// The sentences give both commits, and what differs.
    OtherCode(String),
    /// The clause says why its code is not known.
    Unbound(String),
    /// None is asked of it.
    Exempt,
}
