//! Accuracy, over a whole table and by the user's own columns.

use std::borrow::Cow;

use indexmap::IndexMap;
use make24_census::Progress;
use serde::Serialize;

use super::against::Agreement;
use super::bands::{Bands, order_of};
use super::score::{Group, MAX_GROUPS, Score};
use crate::operations::grader::Traced;
use crate::words::grouped;

/// The longest name of a group, in characters.
const MAX_NAME: usize = 200;
const LATER_GROUPS: &str = "(all others)";

/// What `grade` found.
#[derive(Serialize)]
pub struct Graded {
    /// Over all rows.
    #[serde(flatten)]
    pub all: Score,
    /// For each group, in the order of their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by: Vec<Group>,
    /// The same rows in fewer groups, if a column has many numbers.
    #[serde(skip)]
    pub bands: Vec<Group>,
    /// With `--against`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Agreement>,
}

pub(super) struct Tally {
    all: Score,
    group_names: Vec<String>,
    groups: IndexMap<Vec<String>, Score>,
    bands: Bands,
    has_lists: bool,
}

impl Tally {
    pub fn new(group_names: Vec<String>, has_lists: bool) -> Self {
        Self {
            all: Score::default(),
            group_names,
            groups: IndexMap::new(),
            bands: Bands::default(),
            has_lists,
        }
    }

    pub fn add(&mut self, group: &[Cow<'_, str>], verdicts: &[Traced]) {
        self.all.add(verdicts, self.has_lists);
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
        // Level 2 comes before level 10.
        let order = |value: &String| (value.parse().map_or(i64::MAX, order_of), value.clone());
        self.groups.sort_by_cached_key(|key, _| key.iter().map(order).collect::<Vec<_>>());
        let by =
            self.groups.into_iter().map(|(key, score)| Group::new(&self.group_names, key, score));
        Graded { all: self.all.concluded(), by: by.collect(), bands, against }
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
