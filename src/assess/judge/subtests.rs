//! A test that failed only because its subtests did is excused when all of those are.

use std::collections::BTreeMap;

use crate::assess::model::{Check, Statement};
use crate::verdict::{Cause, Outcome, OutcomeKind};

pub fn excuse_parents(checks: &mut [Check]) {
    let statements = || {
        let each = checks.iter().enumerate();
        each.flat_map(|(at, check)| {
            check.statements.iter().enumerate().map(move |(nth, it)| ((at, nth), check, it))
        })
    };
    let is_parent =
        |it: &Statement| it.fails_with_subtests() && it.outcome.cause() == Some(Cause::Assertion);
    if !statements().any(|(.., it)| is_parent(it)) {
        return;
    }
    let mut failures = BTreeMap::<_, Vec<_>>::new();
    for (_, check, it) in statements().filter(|(.., it)| !it.fails_with_subtests()) {
        if matches!(it.outcome.kind(), OutcomeKind::Failed | OutcomeKind::FailingAsDeclared) {
            failures.entry((&*it.file.name, check.id.written())).or_default().push(&it.outcome);
        }
    }
    let parents = statements().filter(|(.., it)| is_parent(it));
    let excused = parents.filter_map(|(place, check, it)| {
        let (file, start) = (&*it.file.name, format!("{}/", check.id.written()));
        let below = failures.range((file, &*start)..);
        let below = below.take_while(|((of, id), _)| *of == file && id.starts_with(&start));
        let excuses = below.flat_map(|(_, outcomes)| outcomes).map(|it| it.declarations());
        let excuses: Option<Vec<_>> = excuses.map(|it| (!it.is_empty()).then_some(it)).collect();
        let mut all = excuses?.concat();
        all.dedup();
        (!all.is_empty()).then(|| (place, Outcome::declared(all)))
    });
    for ((at, nth), outcome) in excused.collect::<Vec<_>>() {
        checks[at].statements[nth].outcome = outcome;
    }
}

/// A test passes or fails with its subtests, so it shares their quarantine.
pub fn quarantine_parents(checks: &mut [Check]) {
    let mut by_parent = BTreeMap::new();
    for (check, quarantine) in checks.iter().filter_map(|it| Some((it, it.quarantine.as_ref()?))) {
        let id = check.id.written();
        let name = id.rfind("::").unwrap_or(0);
        let parents = id.match_indices('/').filter(|(at, _)| *at > name);
        by_parent.extend(parents.map(|(at, _)| (id[..at].to_owned(), quarantine.clone())));
    }
    for check in checks.iter_mut().filter(|it| !by_parent.is_empty() && it.quarantine.is_none()) {
        check.quarantine = by_parent.get(check.id.written()).cloned();
    }
}
