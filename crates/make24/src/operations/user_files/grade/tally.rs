//! Accuracy, over a whole table and by the user's own columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use make24_census::Progress;
use serde::Serialize;

use crate::operations::grader::Traced;
use crate::words::grouped;

/// Groups after this many are counted as one, so that memory does not grow with the file.
const MAX_GROUPS: usize = 10_000;
/// The longest name of a group, in characters.
const MAX_NAME: usize = 200;
const LATER_GROUPS: &str = "(all others)";

/// How some rows did.
#[derive(Default, Serialize)]
pub struct Score {
    /// Valid answers.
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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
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
    fn add(&mut self, verdicts: &[Traced], is_list: bool) {
        let valid = verdicts.iter().filter(|traced| traced.verdict.valid).count();
        self.valid += valid as u64;
        self.answers += verdicts.len() as u64;
        for traced in verdicts {
            *self.reasons.entry(traced.verdict.reason).or_default() += 1;
        }
        if is_list {
            *self.lists.entry(List { answers: verdicts.len(), valid }).or_default() += 1;
        }
    }

    /// `k` goes up to the shortest list, beyond which the estimate would be biased.
    fn concluded(mut self) -> Self {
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

/// What `grade` found.
#[derive(Serialize)]
pub struct Graded {
    /// Over all rows.
    #[serde(flatten)]
    pub all: Score,
    /// For each group, in the order of their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<Group>,
}

pub(super) struct Tally {
    all: Score,
    group_names: Vec<String>,
    groups: IndexMap<Vec<String>, Score>,
    has_lists: bool,
}

impl Tally {
    pub fn new(group_names: Vec<String>, has_lists: bool) -> Self {
        Self { all: Score::default(), group_names, groups: IndexMap::new(), has_lists }
    }

    pub fn add(&mut self, group: &[Cow<'_, str>], verdicts: &[Traced]) {
        self.all.add(verdicts, self.has_lists);
        if group.is_empty() {
            return;
        }
        let mut key: Vec<String> = group.iter().map(|value| name_of(value)).collect();
        if self.groups.len() >= MAX_GROUPS && !self.groups.contains_key(&key) {
            key.fill(LATER_GROUPS.into());
        }
        self.groups.entry(key).or_default().add(verdicts, self.has_lists);
    }

    pub fn conclude(mut self, progress: &dyn Progress) -> Graded {
        if self.groups.len() > MAX_GROUPS {
            let first = grouped(MAX_GROUPS);
            progress.note(&format!("--by counts {first} groups, and the rest as {LATER_GROUPS:?}"));
        }
        // Level 2 comes before level 10.
        let order = |value: &String| (value.parse::<i64>().unwrap_or(i64::MAX), value.clone());
        self.groups.sort_by_cached_key(|key, _| key.iter().map(order).collect::<Vec<_>>());
        let group = |(key, score): (Vec<String>, Score)| Group {
            group: self.group_names.iter().cloned().zip(key).collect(),
            score: score.concluded(),
        };
        let by = std::mem::take(&mut self.groups).into_iter().map(group).collect();
        Graded { all: self.all.concluded(), by }
    }
}

/// A long value, such as a prompt, is cut; its checksum keeps it apart from the others.
fn name_of(value: &str) -> String {
    match value.trim().char_indices().nth(MAX_NAME) {
        Some((end, _)) => {
            format!("{}… {:08x}", &value.trim()[..end], crc32fast::hash(value.as_bytes()))
        }
        None => value.trim().to_owned(),
    }
}
