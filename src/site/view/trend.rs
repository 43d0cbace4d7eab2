//! The chart of how many checks had each verdict in each snapshot.

use serde::Serialize;

use crate::assess::trend;
use crate::evidence::facts::Snapshot;
use crate::verdict::Tone;

const TONES: [Tone; 5] = [Tone::Good, Tone::Declared, Tone::Doubt, Tone::Bad, Tone::Quiet];
const CHART_WIDTH: f64 = 720.0;
const CHART_HEIGHT: f64 = 160.0;

/// One snapshot in the trend: a stacked column of the chart, and a row of the table.
#[derive(Serialize)]
pub struct Column<'a> {
    label: &'a str,
    as_of: jiff::civil::Date,
    ready: bool,
    /// How many checks have each tone (a verdict's colour, such as good or bad), in the order of `TONES`.
    counts: [usize; 5],
    /// How many checks were flaky. `None` if the snapshot does not say.
    pub flaky: Option<usize>,
    /// The mutation score, such as "60%". Empty if there was no score, and `None` if the snapshot does not say.
    pub score: Option<String>,
    x: f64,
    width: f64,
    /// The tone, the top and the height of each coloured segment of the column.
    pieces: Vec<(Tone, f64, f64)>,
}

pub fn columns<'a>(snapshots: &[&'a Snapshot]) -> Vec<Column<'a>> {
    let counts: Vec<_> = snapshots.iter().map(|snapshot| trend::tally(snapshot)).collect();
    let tallest = counts.iter().map(|counts| counts.iter().sum()).max().unwrap_or(0usize).max(1);
    let rounded = |length: f64| (length * 10.0).round() / 10.0;
    let slot = CHART_WIDTH / snapshots.len() as f64;
    let width = (slot * 0.7).min(56.0);
    let columns = snapshots.iter().zip(counts).enumerate().map(|(at, (snapshot, counts))| {
        let mut top = CHART_HEIGHT;
        let present = TONES.into_iter().zip(counts).filter(|(_, count)| *count > 0);
        let pieces = present.map(|(tone, count)| {
            let height = count as f64 / tallest as f64 * CHART_HEIGHT;
            top -= height;
            // A segment is at least 2 pixels high, so that one failure among thousands of checks is visible.
            (tone, rounded(top), rounded(height.max(2.0)))
        });

        Column {
            label: &snapshot.label,
            as_of: snapshot.as_of,
            ready: snapshot.release.ready,
            counts,
            flaky: trend::flaky(snapshot),
            score: trend::mutation_score(snapshot),
            x: rounded(slot * at as f64 + (slot - width) / 2.0),
            width: rounded(width),
            pieces: pieces.collect(),
        }
    });
    columns.collect()
}
