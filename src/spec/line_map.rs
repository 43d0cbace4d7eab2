//! Finds the line of a page's file from which a line of the page's expanded text came.

/// Maps a line number after includes are expanded to a line of the page's file. Included lines map to their directive.
#[derive(Default)]
pub struct LineMap {
    /// How many lines of front matter are above the text.
    pub above: usize,
    pub shifts: Vec<Shift>,
}

/// A directive that changed the number of lines.
pub struct Shift {
    /// The directive's line in the expanded text.
    pub start: usize,
    /// How many line breaks the replacement has, and how many the directive had.
    pub added: usize,
    pub removed: usize,
}

impl LineMap {
    pub fn source_line(&self, line: usize) -> usize {
        self.shifts.iter().fold(self.above + line, |found, shift| {
            match line.saturating_sub(shift.start) {
                past if past > shift.added => found + shift.removed - shift.added,
                within => found - within,
            }
        })
    }
}
