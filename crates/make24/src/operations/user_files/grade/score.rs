//! How a set of answers did.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::operations::grader::Traced;

/// Groups after this many are counted as one, so that memory does not grow with the file.
pub(super) const MAX_GROUPS: usize = 10_000;

#[derive(Default, Serialize)]
pub struct Score {
    pub valid: u64,
    /// Answers by reason, `ok` included.
    pub reasons: BTreeMap<&'static str, u64>,
    /// Answers that got a verdict.
    pub answers: u64,
    /// The valid share of those, if there are any.
    pub accuracy: Option<f64>,
    /// With lists of answers: for some `k`, the chance that one of `k` of a row's answers is valid.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pass_at: BTreeMap<usize, f64>,
    /// How many rows have each number of answers and of valid ones.
    #[serde(skip)]
    lists: BTreeMap<List, u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct List {
    answers: usize,
    valid: usize,
}

impl List {
    /// The unbiased estimate of Chen et al. (2021), "Evaluating Large Language Models Trained on
    /// Code". A row with no answers passes at no `k`.
    fn pass_at(&self, k: usize) -> f64 {
        let wrong = self.answers - self.valid;
        let is_wrong =
            |drawn: usize| wrong.saturating_sub(drawn) as f64 / (self.answers - drawn) as f64;
        1.0 - (0..k.min(self.answers)).map(is_wrong).product::<f64>()
    }
}

impl Score {
    pub(super) fn add(&mut self, verdicts: &[Option<Traced>], is_list: bool) {
        let verdicts = verdicts.iter().flatten();
        let (answers, valid) = (
            verdicts.clone().count(),
            verdicts.clone().filter(|traced| traced.verdict.valid).count(),
        );
        self.valid += valid as u64;
        self.answers += answers as u64;
        for traced in verdicts {
            *self.reasons.entry(traced.verdict.reason).or_default() += 1;
        }
        if is_list {
            *self.lists.entry(List { answers, valid }).or_default() += 1;
        }
    }

    /// Adds the answers of `other`, which is not yet concluded.
    pub(super) fn absorb(&mut self, other: &Self) {
        self.valid += other.valid;
        self.answers += other.answers;
        other
            .reasons
            .iter()
            .for_each(|(reason, answers)| *self.reasons.entry(reason).or_default() += answers);
        other.lists.iter().for_each(|(list, rows)| *self.lists.entry(*list).or_default() += rows);
    }

    /// `k` goes up to the shortest list, beyond which the estimate would be biased.
    pub(super) fn concluded(mut self) -> Self {
        self.accuracy = (self.answers > 0).then(|| self.valid as f64 / self.answers as f64);
        let shortest = self.lists.keys().map(|list| list.answers).find(|&answers| answers > 0);
        let usual =
            |k: &usize| k.is_power_of_two() || [5, 10, 100].contains(k) || Some(*k) == shortest;
        let rows: u64 = self.lists.values().sum();
        for k in (1..=shortest.unwrap_or(0)).filter(usual) {
            let passed = self.lists.iter().map(|(list, &rows)| rows as f64 * list.pass_at(k));
            self.pass_at.insert(k, passed.sum::<f64>() / rows as f64);
        }
        self
    }
}

/// The rows that have the same values in the columns of `--by`.
#[derive(Serialize)]
pub struct Group {
    /// Each column's name and value.
    pub group: IndexMap<String, String>,
    /// How they did.
    #[serde(flatten)]
    pub score: Score,
}

impl Group {
    pub(super) fn new(
        names: &[String],
        values: impl IntoIterator<Item = String>,
        score: Score,
    ) -> Self {
        Self { group: names.iter().cloned().zip(values).collect(), score: score.concluded() }
    }
}
