//! Matches the items of two snapshots by their ids.

use foldhash::HashMap;

/// Each id that is in either list, with its item from the old list and its item from the new list.
pub fn pairs<'a, T>(
    old: &'a [T],
    new: &'a [T],
    id: impl Fn(&'a T) -> &'a String,
) -> impl Iterator<Item = (&'a str, Option<&'a T>, Option<&'a T>)> {
    let mut unmatched: HashMap<_, _> = old.iter().map(|item| (id(item), item)).collect();
    let kept = new.iter().map(|item| (id(item).as_str(), unmatched.remove(id(item)), Some(item)));
    let mut all: Vec<_> = kept.collect();
    let gone = old.iter().filter(|item| unmatched.contains_key(id(item)));
    all.extend(gone.map(|item| (id(item).as_str(), Some(item), None)));
    all.into_iter()
}
