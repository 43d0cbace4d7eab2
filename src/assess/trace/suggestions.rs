//! Ranks the tests that may show a requirement, by the words that each test shares with the requirement. A suggestion is never evidence.
//!
//! The score is the cosine of two TF-IDF vectors: one of the requirement's words, and one of the test's name.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::assess::model::{Assessment, Check, CheckId, Item};
use crate::glob::Pattern;
use crate::runners::{cases, marks, names::last_title};
use crate::spec::{Provision, RequirementId};
use crate::terms::Vocabulary;

/// How many candidates a requirement gets.
const BEST: usize = 5;
/// The weight of a word in a test's file, class, group or parameters, beside 1 for a word in the test's own name.
const CONTEXT_WEIGHT: f32 = 0.5;
/// A requirement's first words count twice, because a title or the requirement's topic comes first.
const LEADING_WORDS: usize = 8;

/// A test, or all the cases of one parametrised test.
pub struct Candidate {
    /// What to write as a link's `assertion`: the test's id, or a glob for its cases.
    pub assertion: String,
    pub checks: Vec<CheckId>,
}

/// The candidates of a project, with an index of their words.
pub struct Ranker<'a> {
    pub candidates: Vec<Candidate>,
    assessment: &'a Assessment<'a>,
    /// For each term, the candidates that have the term, each with the term's weight in the candidate's unit vector.
    postings: Vec<Vec<(u32, f32)>>,
    /// The terms of each requirement, in order.
    requirements: Vec<Vec<usize>>,
    /// How telling each term is in a requirement. A word that most requirements have, such as "must", tells little.
    rarity: Vec<f32>,
}

impl<'a> Ranker<'a> {
    pub fn new(assessment: &'a Assessment<'a>) -> Self {
        let (project, candidates) = (assessment.project, candidates(assessment));
        let mut vocabulary = Vocabulary::new(project.config.book.language.as_deref());
        let checks = |candidate: &Candidate| {
            Vec::from_iter(candidate.checks.iter().map(|at| &assessment.subjects[*at]))
        };
        let tests: Vec<_> =
            candidates.iter().map(|each| weighted_terms(&checks(each), &mut vocabulary)).collect();
        let requirements = RequirementId::each(&project.spec.requirements.all).map(|(at, own)| {
            let wording = project.spec.wording_of(Provision::Requirement(at));
            [&own.id, &*wording].iter().flat_map(|text| vocabulary.terms(text)).collect::<Vec<_>>()
        });
        let requirements: Vec<_> = requirements.collect();
        let of_tests = inverse_frequency(
            tests.iter().map(|terms| terms.keys().copied().collect()),
            vocabulary.len(),
        );
        let of_requirements = inverse_frequency(
            requirements.iter().map(|terms| terms.iter().copied().collect()),
            vocabulary.len(),
        );
        let mut postings = vec![Vec::new(); vocabulary.len()];
        for (at, terms) in (0..).zip(tests) {
            let vector =
                unit(terms.into_iter().map(|(term, weight)| (term, weight * of_tests[term])));
            vector.into_iter().for_each(|(term, weight)| postings[term].push((at, weight)));
        }
        let rarity = of_tests.iter().zip(of_requirements).map(|(a, b)| (a * b).sqrt()).collect();
        Self { candidates, assessment, postings, requirements, rarity }
    }

    /// For each requirement, the places in `candidates` of its best few, each with a score between 0 and 1. A test that
    /// shares no word with the requirement, or that is linked to the requirement already, is left out.
    pub fn rank(&self, requirements: &[RequirementId]) -> Vec<Vec<(usize, f32)>> {
        let scores = || vec![0.0; self.candidates.len()];
        requirements.par_iter().map_init(scores, |scores, at| self.best(*at, scores)).collect()
    }

    /// `scores` has a zero for each candidate, before and after the call.
    fn best(&self, at: RequirementId, scores: &mut [f32]) -> Vec<(usize, f32)> {
        let mut counts = HashMap::<usize, f32>::default();
        for (place, term) in self.requirements[at.0].iter().enumerate() {
            *counts.entry(*term).or_default() += if place < LEADING_WORDS { 2.0 } else { 1.0 };
        }
        let weights =
            counts.into_iter().map(|(term, count)| (term, (1.0 + count.ln()) * self.rarity[term]));
        for (term, weight) in unit(weights) {
            for (candidate, own) in &self.postings[term] {
                scores[*candidate as usize] += weight * own;
            }
        }
        let linked = self.assessment.trace.linked.get(&at).map_or(&[][..], |linked| &linked.items);
        let is_linked = |check: &CheckId| {
            linked.binary_search_by_key(&Item::Check(*check), |link| link.0).is_ok()
        };
        let (mut best, mut least) = (Vec::<(usize, f32)>::new(), 0.0);
        for (candidate, score) in scores.iter_mut().map(std::mem::take).enumerate() {
            if score > least && !self.candidates[candidate].checks.iter().all(is_linked) {
                best.insert(best.partition_point(|(_, other)| *other >= score), (candidate, score));
                best.truncate(BEST);
                least = best.get(BEST - 1).map_or(0.0, |(_, last)| *last);
            }
        }
        best
    }
}

fn candidates(assessment: &Assessment) -> Vec<Candidate> {
    let mut all = Vec::<Candidate>::new();
    for verdicts in &assessment.subjects {
        // A smoke check proves nothing, and a stand-in reports a file or a hook, not a test.
        let is_test = |check: &&Check| !check.is_smoke && !check.cases().any(marks::is_stand_in);
        let mut checks: Vec<_> = verdicts.checks.iter().filter(is_test).collect();
        // Ties go to the first candidate, so the order must not depend on the verdicts. A Go test comes before its cases.
        checks.sort_by_key(|check| &*check.id);
        let mut places = HashMap::<_, usize>::default();
        for check in checks {
            match places.entry(cases::split(&check.id).map_or(&*check.id, |(test, _)| test)) {
                Entry::Occupied(place) => all[*place.get()].checks.push(check.at),
                Entry::Vacant(place) => {
                    place.insert(all.len());
                    let assertion =
                        cases::glob(&check.id).unwrap_or_else(|| Pattern::for_check(&check.id));
                    all.push(Candidate { assertion, checks: vec![check.at] });
                }
            }
        }
    }
    all
}

/// The terms of one candidate's checks, each with its weight.
fn weighted_terms(checks: &[&Check], vocabulary: &mut Vocabulary) -> HashMap<usize, f32> {
    let mut weights = HashMap::default();
    let Some(first) = checks.first() else { return weights };
    let test = cases::split(&first.id).map_or(&*first.id, |(test, _)| test);
    // The words of a test with many cases would drown in those of its parameters.
    let context = checks.iter().take(BEST).map(|check| (&*check.id, CONTEXT_WEIGHT));
    let own = [last_title(test)].into_iter().chain(first.title().map(|title| &**title));
    for (text, weight) in context.chain(own.map(|text| (text, 1.0))) {
        weights.extend(vocabulary.terms(text).into_iter().map(|term| (term, weight)));
    }
    weights
}

/// For each term, a weight that is higher the fewer `documents` have the term. Zero if no document has the term.
fn inverse_frequency(
    documents: impl ExactSizeIterator<Item = HashSet<usize>>,
    terms: usize,
) -> Vec<f32> {
    let (total, mut counts) = (documents.len() as f32, vec![0.0f32; terms]);
    documents.flatten().for_each(|term| counts[term] += 1.0);
    counts
        .into_iter()
        .map(|count| if count > 0.0 { (total / count).ln_1p() } else { 0.0 })
        .collect()
}

/// The vector scaled to length 1, in order of term so that sums are repeatable.
fn unit(vector: impl Iterator<Item = (usize, f32)>) -> Vec<(usize, f32)> {
    let mut vector: Vec<_> = vector.filter(|(_, weight)| *weight > 0.0).collect();
    vector.sort_by_key(|(term, _)| *term);
    let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    vector.into_iter().map(|(term, weight)| (term, weight / length)).collect()
}
