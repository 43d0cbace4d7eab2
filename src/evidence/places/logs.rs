//! Some runners write what a test logs just as they write its errors. The source tells them apart.

use std::path::Path;

use foldhash::HashMap;

use super::frames;
use super::repository::Repository;
use crate::config::Config;
use crate::evidence::file::DataFile;
use crate::runners::output::only_logs;
use crate::runners::results::{Case, Failure};
use crate::source::{text, walk::Fence};

pub fn leave_out(files: &mut [DataFile], config: &Config) {
    let (top, repository) = (&config.layout.repository, Repository::new(config));
    let mut logs = Logs { top, repository, lines: HashMap::default() };
    for file in files {
        if let Some(report) = file.tests_mut() {
            report.cases.iter_mut().for_each(|case| logs.leave_out(case));
        }
    }
}

struct Logs<'c> {
    top: &'c Path,
    repository: Repository<'c>,
    /// By file, the numbers of the lines that only log something.
    lines: HashMap<String, Vec<u32>>,
}

impl Logs<'_> {
    /// Takes logs out of the parts of its failures, so that each is headed by its last error.
    /// A part whose source is not found stays, as an error.
    fn leave_out(&mut self, case: &mut Case) {
        for failure in &mut case.failures {
            let count = failure.parts.len();
            failure.parts.retain(|part| !self.is_log(part, case.id.written()));
            if failure.parts.len() == count {
                continue;
            }
            match failure.parts.last() {
                Some(last) => failure.message = last.message.clone(),
                None => case.fails_with_subtests |= case.has_failed_subtest,
            }
        }
    }

    fn is_log(&mut self, part: &Failure, id: &str) -> bool {
        let frame = frames::of(part.trace.written(), id).next();
        frame.is_some_and(|frame| {
            let file =
                self.repository.find(frame.path, &frame.folder).filter(|it| it.can_be_linked);
            file.is_some_and(|file| self.lines_of(file.name.written()).contains(&frame.line))
        })
    }

    fn lines_of(&mut self, file: &str) -> &[u32] {
        self.lines.entry(file.into()).or_insert_with(|| {
            let path = Fence(vec![self.top.into()]).admit(&self.top.join(file)).ok();
            let source = path.and_then(|it| text::read(&it).ok()).unwrap_or_default();
            (1..)
                .zip(source.lines())
                .filter(|(_, it)| only_logs(file, it))
                .map(|(at, _)| at)
                .collect()
        })
    }
}
