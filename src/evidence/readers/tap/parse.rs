//! The lines of TAP as a tree of test points (`ok`, `not ok`). Other lines are the tests' output.

use std::collections::BTreeSet;

use crate::diagnostic::Problem;
use crate::source::limits;
use crate::words::{counted, regex};

#[derive(Default)]
pub struct Point<'t> {
    pub is_ok: bool,
    number: Option<usize>,
    pub name: String,
    pub directive: Option<Directive>,
    pub time_ms: Option<f64>,
    /// The lines of the point's YAML block, without their common indentation.
    pub yaml: Vec<&'t str>,
    pub comments: Vec<&'t str>,
    /// If the point is `not ok`, the lines since the previous point that are neither TAP nor comments.
    pub printed: Vec<&'t str>,
    pub inner: Vec<Point<'t>>,
}

/// A `# SKIP` or `# TODO` after a test point, with its reason.
pub enum Directive {
    Skip(String),
    Todo(String),
}

impl Point<'_> {
    /// Parses an `ok` or `not ok` line. `None` for any other line.
    fn new(line: &str) -> Option<Self> {
        let found =
            regex!(r"^(not )?ok(?: +([0-9]+))?(?: +-)?(?: +(.*?))??(?: \{)?$").captures(line)?;
        let rest = found.get(3).map_or("", |rest| rest.as_str());
        let timed = regex!(r"(?:^| )# time=([0-9.]+)ms$").captures(rest);
        let rest = &rest[..timed.as_ref().map_or(rest.len(), |time| time.get_match().start())];
        let marked = regex!(r"(?:^|\s)#\s*(?i-u:(skip)[a-z]*|todo\b)[\s:,.-]*(.*)$").captures(rest);
        let directive = marked.as_ref().map(|marked| {
            let why = marked.get(2).map_or("", |why| why.as_str()).into();
            if marked.get(1).is_some() { Directive::Skip(why) } else { Directive::Todo(why) }
        });
        let name = &rest[..marked.map_or(rest.len(), |mark| mark.get_match().start())];
        Some(Self {
            is_ok: found.get(1).is_none(),
            number: found.get(2).and_then(|number| number.as_str().parse().ok()),
            name: regex!(r"\\([\\#])").replace_all(name.trim(), "$1").into(),
            time_ms: timed.and_then(|time| time[1].parse().ok()),
            directive,
            ..Self::default()
        })
    }

    pub fn field(&self, key: &str) -> Option<String> {
        field(&self.yaml, key)
    }
}

/// The text under one key of a YAML block. Runners write invalid YAML too often for a parser to be used.
pub fn field(yaml: &[&str], key: &str) -> Option<String> {
    let values = yaml.iter().map(|line| line.strip_prefix(key)?.strip_prefix(':'));
    let (at, first) = values.enumerate().find_map(|(at, value)| Some((at, value?.trim())))?;
    if !matches!(first, "" | "|" | "|-" | ">" | ">-") {
        let unquoted = |mark| first.strip_prefix(mark)?.strip_suffix(mark);
        return Some(['\'', '"', '`'].into_iter().find_map(unquoted).unwrap_or(first).into());
    }
    let block =
        || yaml[at + 1..].iter().take_while(|line| line.is_empty() || line.starts_with(' '));
    let indents = block().filter(|line| !line.is_empty());
    let indent = indents.map(|line| line.len() - line.trim_start_matches(' ').len()).min()?;
    Some(block().map(|line| line.get(indent..).unwrap_or(line)).collect::<Vec<_>>().join("\n"))
}

/// The points at one indentation.
#[derive(Default)]
struct Level<'t> {
    indent: usize,
    points: Vec<Point<'t>>,
    /// The count in each plan, such as 4 for `1..4`. A file may hold several documents, each with a plan.
    plans: Vec<usize>,
    /// Whether the last point ended with `{`, and so comes before its subtests.
    is_braced: bool,
}

impl Level<'_> {
    fn planned(&self) -> usize {
        self.plans.iter().copied().fold(0, usize::saturating_add)
    }

    /// If the points do not match the plan line (`1..4`), says how, as in "it planned 4 tests, and has 3".
    fn fault(&self) -> Option<String> {
        let (planned, count) = (self.planned(), self.points.len());
        // node reports a file with no tests as one test, numbered among the files, so its number is not checked.
        let tests =
            self.points.iter().filter(|point| !regex!(r"\.[cm]?[jt]s$").is_match(&point.name));
        let numbers: Vec<_> = tests.filter_map(|point| point.number).collect();
        let distinct: BTreeSet<_> =
            numbers.iter().filter(|number| (1..=planned).contains(number)).collect();
        if self.plans.is_empty() {
            Some("it has no plan, such as `1..4`, to show that it ended".into())
        } else if planned != count {
            Some(format!("it planned {}, and has {count}", counted(planned, "test")))
        } else {
            (self.plans.len() == 1 && distinct.len() != numbers.len())
                .then(|| "the numbers of its tests are not those of its plan".into())
        }
    }
}

#[derive(Default)]
struct Parser<'t> {
    top: Level<'t>,
    /// The subtests that are open, outermost first.
    nested: Vec<Level<'t>>,
    fault: Option<String>,
    /// Whether a YAML block or a comment would belong to the last point.
    follows_point: bool,
    /// The lines of output since the last point, plan or version line.
    printed: Vec<&'t str>,
}

/// Parses TAP into its top-level points. If the run did not finish, also gives the reason for thinking so.
pub fn document(text: &str) -> Result<(Vec<Point<'_>>, Option<String>), Problem> {
    let mut parser = Parser::default();
    let mut lines = (1..).zip(text.lines().map(str::trim_end));
    while let Some((number, whole)) = lines.next() {
        let line = whole.trim_start_matches(' ');
        let indent = whole.len() - line.len();
        if line == "---" && indent > 0 && parser.follows_point {
            let block = lines.by_ref().map(|(_, line)| line.get(indent..).unwrap_or_default());
            let yaml = block.take_while(|line| *line != "...").collect();
            if let Some(point) = parser.level().points.last_mut() {
                point.yaml = yaml;
            }
        } else {
            parser.take(whole, indent);
        }
        if parser.nested.len() > limits::NESTING {
            let problem = limits::too_deep(limits::NESTING, "Nest its subtests less deeply.");
            return Err(problem.at(number));
        }
    }
    let unfinished = parser.close_to(0);
    parser.keep_orphans(unfinished);
    let fault = parser.fault.or_else(|| parser.top.fault());
    Ok((parser.top.points, fault))
}

impl<'t> Parser<'t> {
    fn level(&mut self) -> &mut Level<'t> {
        self.nested.last_mut().unwrap_or(&mut self.top)
    }

    fn take(&mut self, whole: &'t str, indent: usize) {
        let line = &whole[indent..];
        let is_braced_here = |level: &Level| level.indent == indent && level.is_braced;
        // `prove -v` prints a bare `ok` when a file has given all the tests that it planned.
        let planned = self.top.planned();
        if line == "ok" && indent == 0 && planned > 0 && planned == self.top.points.len() {
            self.follows_point = false;
        } else if let Some(mut point) = Point::new(line) {
            point.inner = self.close_to(indent);
            point.printed.extend(self.printed.drain(..).filter(|_| !point.is_ok));
            self.level().is_braced = line.ends_with(" {");
            self.level().points.push(point);
            self.follows_point = true;
        } else if let Some(plan) = regex!(r"^1\.\.([0-9]+)(?: *#.*)?$").captures(line) {
            let unfinished = self.close_to(indent);
            self.keep_orphans(unfinished);
            self.level().plans.push(plan[1].parse().unwrap_or(usize::MAX));
            self.printed.clear();
            self.follows_point = false;
        } else if regex!("^(?i-u:bail out!)").is_match(line) {
            self.fault = Some(format!("it says “{line}”"));
        } else if line == "}" && self.nested.iter().chain([&self.top]).any(is_braced_here) {
            let inner = self.close_to(indent);
            self.level().is_braced = false;
            if let Some(point) = self.level().points.last_mut() {
                point.inner = inner;
            }
        } else if line.starts_with("# Subtest") {
            self.follows_point = false;
        } else if self.follows_point
            && (line.starts_with('#') || indent > self.level().indent)
            && let Some(failed) = self.level().points.last_mut().filter(|point| !point.is_ok)
        {
            failed.comments.push(line.trim_start_matches('#').trim());
        } else if line.starts_with("TAP version ") {
            self.printed.clear();
        } else if !line.starts_with('#') {
            self.printed.push(whole);
        }
    }

    /// Makes `indent` the current level, and gives the subtests that this closes.
    fn close_to(&mut self, indent: usize) -> Vec<Point<'t>> {
        let mut closed = Vec::new();
        while self.level().indent > indent {
            self.keep_orphans(closed);
            let level = self.nested.pop().unwrap_or_default();
            self.fault = self.fault.take().or_else(|| level.fault());
            closed = level.points;
        }
        if self.level().indent < indent {
            self.nested.push(Level { indent, ..Level::default() });
        }
        closed
    }

    /// Keeps subtests whose parent's `ok` or `not ok` line never came, since one of them may have failed.
    fn keep_orphans(&mut self, unfinished: Vec<Point<'t>>) {
        if !unfinished.is_empty() {
            self.fault
                .get_or_insert_with(|| "some of its subtests have no test that ends them".into());
            self.level().points.extend(unfinished);
        }
    }
}
