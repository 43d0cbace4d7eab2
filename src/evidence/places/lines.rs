//! The lines of the repository's source files. Each file is read once.

use std::path::Path;

use foldhash::HashMap;

use crate::runners::results::SourcePath;
use crate::source::{text, walk::Fence};

pub struct SourceLines<'c> {
    top: &'c Path,
    by_file: HashMap<String, Vec<String>>,
}

impl<'c> SourceLines<'c> {
    pub fn new(top: &'c Path) -> Self {
        Self { top, by_file: HashMap::default() }
    }

    /// No lines, if the file cannot be read or is not known for certain.
    pub fn of(&mut self, file: &SourcePath) -> &[String] {
        let name = file.name.written();
        self.by_file.entry(name.into()).or_insert_with(|| {
            let path = Fence(vec![self.top.into()]).admit(&self.top.join(name)).ok();
            let source = path.filter(|_| file.can_be_linked).and_then(|it| text::read(&it).ok());
            source.unwrap_or_default().lines().map(String::from).collect()
        })
    }
}
