//! Accuracy, over a whole table and by the user's own columns.

use std::borrow::Cow;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use make24_census::Progress;
use serde::Serialize;

use super::against::Agreement;
use super::bands::{Bands, order_of};
use super::score::{Group, MAX_GROUPS, Score};
use crate::operations::grader::Traced;
use crate::operations::grader::{TurningPoint, UNDECIDED_STEPS};
use crate::words::{counted, grouped};

/// The longest name of a group, in characters.
const MAX_NAME: usize = 200;
const LATER_GROUPS: &str = "(all others)";

#[derive(Serialize)]
pub struct Graded {
    /// Over all rows.
    #[serde(flatten)]
    pub all: Score,
    /// The score of each group, in the order of their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<Group>,
    /// The same rows in fewer groups, if a column has many numbers.
    #[serde(skip)]
    pub bands: Vec<Group>,
    /// With the columns of steps: the answers that are lost at each step.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub lost_at: BTreeMap<usize, Losses>,
    /// The agreement with the labels of `--against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Agreement>,
}

/// The answers that are lost at one step.
#[derive(Default, Serialize)]
pub struct Losses {
    /// The step is sound, and the target cannot be made after it.
    pub losing: u64,
    /// The step is unsound, and no earlier one lost the game.
    pub bad: u64,
}

pub(super) struct Tally {
    lost_at: BTreeMap<usize, Losses>,
    /// The answers whose losing step is undecided.
    undecided: usize,
    all: Score,
    group_names: Vec<String>,
    groups: IndexMap<Vec<String>, Score>,
    bands: Bands,
    has_lists: bool,
}

impl Tally {
    pub fn new(group_names: Vec<String>, has_lists: bool) -> Self {
        Self {
            lost_at: BTreeMap::new(),
            undecided: 0,
            all: Score::default(),
            group_names,
            groups: IndexMap::new(),
            bands: Bands::default(),
            has_lists,
        }
    }

    pub fn add(&mut self, group: &[Cow<'_, str>], verdicts: &[Option<Traced>]) {
        self.all.add(verdicts, self.has_lists);
        for TurningPoint { bad_step, losing_step, is_undecided, .. } in
            verdicts.iter().flatten().map(|traced| &traced.steps)
        {
            match (losing_step, bad_step) {
                _ if *is_undecided => self.undecided += 1,
                (Some(step), _) => self.lost_at.entry(*step).or_default().losing += 1,
                (None, Some(step)) => self.lost_at.entry(*step).or_default().bad += 1,
                (None, None) => {}
            }
        }
        if group.is_empty() {
            return;
        }
        let mut key: Vec<String> = group.iter().map(|value| name_of(value)).collect();
        if self.groups.len() >= MAX_GROUPS && !self.groups.contains_key(&key) {
            let mut score = Score::default();
            score.add(verdicts, self.has_lists);
            self.bands.add(&key, &score);
            key.fill(LATER_GROUPS.into());
        }
        self.groups.entry(key).or_default().add(verdicts, self.has_lists);
    }

    pub fn conclude(mut self, against: Option<Agreement>, progress: &dyn Progress) -> Graded {
        for (key, score) in self.groups.iter().take(MAX_GROUPS) {
            self.bands.add(key, score);
        }
        let bands = self.bands.conclude(&self.group_names);
        if self.groups.len() > MAX_GROUPS {
            let (first, which) =
                (grouped(MAX_GROUPS), if bands.is_empty() { "--by" } else { "with --json, --by" });
            progress
                .note(&format!("{which} counts {first} groups, and the rest as {LATER_GROUPS:?}"));
        }
        if self.undecided > 0 {
            progress.note(&format!("in {}, {UNDECIDED_STEPS}", counted(self.undecided, "answer")));
        }
        // Level 2 comes before level 10.
        let order = |value: &String| (value.parse().map_or(i64::MAX, order_of), value.clone());
        self.groups.sort_by_cached_key(|key, _| key.iter().map(order).collect::<Vec<_>>());
        let by =
            self.groups.into_iter().map(|(key, score)| Group::new(&self.group_names, key, score));
        Graded {
            all: self.all.concluded(),
            by: by.collect(),
            bands,
            lost_at: self.lost_at,
            against,
        }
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
