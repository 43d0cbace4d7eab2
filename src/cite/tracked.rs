//! The tests that a tracker names, as `path::test_name`. Each is a citation of that test.

use std::collections::BTreeMap;
use std::path::Path;

use super::model::{Citation, Cited, On, Role, SourceFile, Verb};
use crate::evidence::facts::Fact;
use crate::evidence::{Evidence, each_fact};
use crate::spec::Spec;

/// The id of a requirement, and the name of a test of it.
pub type Asked<'e> = (&'e str, &'e str);

/// By file. A test of work that is not done would show only part of a requirement, so it is left out.
pub fn tests(evidence: &Evidence) -> BTreeMap<&Path, Vec<Asked<'_>>> {
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    let rows = each_fact!(evidence, Fact::Tracker).flat_map(|(_, tracker)| &tracker.rows);
    for row in rows.filter(|row| row.is_done) {
        for (path, name) in &row.tests {
            by_file.entry(&**path).or_default().push((row.ids.written(), name.written()));
        }
    }
    by_file
}

pub fn cite(file: &mut SourceFile, asked: &[Asked], spec: &Spec) {
    for (id, name) in asked {
        // An unknown id is reported once, for the tracker.
        let Ok(named) = spec.requirements.resolve(id, "") else { continue };
        let has_name = |at: &usize| {
            let own = || file.outwards(*at).map(|at| &*file.items[at].name);
            own().next() == Some(name)
                || name.rsplit("::").zip(own().chain([""])).all(|(a, b)| a == b)
        };
        let found: Vec<_> = (1..file.items.len()).filter(has_name).collect();
        let is_test = |at: &usize| file.inwards(*at).any(|it| file.items[it].role == Role::Test);
        let has_test = found.iter().any(is_test);
        let citation = |line, verb, on| Citation {
            line,
            verb,
            on,
            cited: Cited::Requirement(named),
            artifact: None,
            needs: Vec::new(),
        };
        let mut citations: Vec<_> = (found.iter().filter(|at| is_test(at) == has_test))
            .map(|at| {
                let verb = if has_test { Verb::Verifies } else { Verb::Implements };
                citation(*file.items[*at].lines.start(), verb, On::Item(*at))
            })
            .collect();
        let is_unparsed = file.language.is_none() && file.why_unparsed.is_some();
        let on = if is_unparsed { On::Unparsed } else { On::Missing((*name).into()) };
        citations.extend(found.is_empty().then(|| citation(1, Verb::Verifies, on)));
        file.citations.append(&mut citations);
    }
}
