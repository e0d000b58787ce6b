//! All that is read of each row: its puzzle, its answers, its group and its owner's label.

use std::borrow::Cow;

use make24_core::{Fraction, Puzzle};

use super::chooser::Chooser;
use super::place::Place;
use super::puzzle::{PuzzleColumns, RowStyle, named_target};
use super::replies::{ReplyColumns, refuse_several_filters};
use super::{ColumnError, RowResult, Sought};
use crate::hands::cards::excerpt;
use crate::{Answer, Batch, Error, Result, Table};

/// One row, read.
pub struct PuzzleRow<'a> {
    pub position: usize,
    /// The row's cards, and its own target or else the game's.
    pub puzzle: Puzzle,
    /// The row's answers, as many as are sought.
    pub answers: Vec<Answer<'a>>,
    /// The row's value in each of the columns that rows are grouped by.
    pub group: Vec<Cow<'a, str>>,
    /// Whether its owner holds it to be right, in their own words.
    pub label: Cow<'a, str>,
}

/// The columns that a command reads. With a second table of puzzles, they are those of a
/// [joined](super::Join) batch, which has that table's columns first.
pub struct Layout {
    /// Where the hands, targets and games are.
    pub puzzles: PuzzleColumns,
    replies: Option<ReplyColumns>,
    group: Vec<Place>,
    /// The other columns that rows are grouped by, which the caller computes. Each has its position among
    /// them all.
    pub computed: Vec<(usize, &'static str)>,
    label: Option<Place>,
    /// The reply's key and the puzzle's, with a second table.
    pub(super) keys: Option<[Place; 2]>,
    /// How many columns come from the second table.
    pub(super) joined_columns: usize,
    /// What the user should know of the choice.
    pub notes: Vec<String>,
}

impl Layout {
    /// `second` is a table of puzzles, to which the rows of `table` refer by a key.
    pub fn find(table: &Table, second: Option<&Table>, sought: &Sought<'_>) -> Result<Self> {
        let (choices, own) = (sought.choices, Chooser::new(table, sought)?);
        let of_second = second.map(|second| Chooser::new(second, sought)).transpose()?;
        let of_puzzles = of_second.as_ref().unwrap_or(&own);
        let keys = match (&choices.on, &of_second) {
            (Some(on), Some(second)) => {
                let (reply, puzzle) = on.split_once('=').unwrap_or((on, on));
                Some([own.named("--on", reply.trim())?, second.named("--on", puzzle.trim())?])
            }
            (None, None) => None,
            _ => return Err(ColumnError::HalfAJoin.into()),
        };
        let is_one_table = keys.is_none();

        let target = named_target(of_puzzles, sought)?;
        let own_key = keys.as_ref().map(|[reply, _]| reply);
        let taken: Vec<_> =
            if is_one_table { target.iter().collect() } else { own_key.into_iter().collect() };
        let mut answer = match &choices.answer {
            Some(name) => Some(own.named("--answer-column", name)?),
            None if sought.answers.is_none() => None,
            None => own.answer(&taken)?,
        };
        let puzzles = PuzzleColumns::choose(
            of_puzzles,
            sought,
            target,
            answer.as_ref().filter(|_| is_one_table),
        )?;

        let joined_columns = second.map_or(0, |second| second.schema().fields().len());
        let in_either =
            |find: &dyn Fn(&Chooser<'_>) -> Result<Vec<Place>>| match (find(&own), &of_second) {
                (Err(absent @ Error::Columns(ColumnError::Absent { .. })), Some(second)) => {
                    find(second).map_err(|_| absent)
                }
                (found, _) => {
                    Ok(found?.into_iter().map(|place| place.shifted(joined_columns)).collect())
                }
            };
        let (mut group, mut computed) = (Vec::new(), Vec::new());
        let by = choices.by.as_deref();
        // The name of one column may have a comma in it.
        match by.filter(|_| is_one_table).map(|names| own.all_named("--by", names)) {
            Some(Ok(all)) => group = all,
            _ => {
                for name in by.iter().flat_map(|names| names.split(',')) {
                    let known = choices.computable.iter().find(|known| **known == name.trim());
                    match (in_either(&|chooser| chooser.all_named("--by", name)), known) {
                        (Err(Error::Columns(ColumnError::Absent { .. })), Some(&known)) => {
                            computed.push((group.len() + computed.len(), known));
                        }
                        (found, _) => group.extend(found?),
                    }
                }
            }
        }
        let label =
            choices.against.as_ref().map(|name| own.named("--against", name)).transpose()?;

        let mut notes = Vec::new();
        if sought.answers.is_some() && choices.answer.is_none() {
            let mut taken: Vec<_> =
                puzzles.places().filter(|_| is_one_table).chain(own_key).chain(&label).collect();
            let found = answer.map_or_else(|| own.unnamed_answer(&taken), Ok)?;
            taken.push(&found);
            notes.extend(own.other_answers(&taken).map(|others| {
                format!("if the answers are in {others} instead, choose with --answer-column")
            }));
            answer = Some(found);
        }
        if let Some(filter) = own.filter().filter(|_| sought.answers.is_some()) {
            match refuse_several_filters(table, &filter) {
                Err(Error::Columns(ColumnError::SeveralFilters(..)))
                    if group.contains(&filter.shifted(joined_columns)) =>
                {
                    notes.push(
                        "the totals over all rows count each reply once for each filter".into(),
                    );
                }
                checked => checked?,
            }
        }
        if puzzles.seems_to_have_targets_last {
            notes.push("no column has targets, and each hand seems to end in one; if so, give --target-last".into());
        }
        if puzzles.seems_to_be_prompts {
            notes.push(format!(
                "the first cells of {} are no hands; if they are prompts, give --hand-pattern and --target-pattern",
                puzzles.hand_names()
            ));
        }
        Ok(Self {
            puzzles,
            replies: answer
                .zip(sought.answers)
                .map(|(place, reader)| ReplyColumns::new(place, reader, &own, joined_columns)),
            group,
            computed,
            label: label.map(|place| place.shifted(joined_columns)),
            keys,
            joined_columns,
            notes,
        })
    }

    /// The columns of a joined batch that it reads, ascending.
    pub(super) fn joined(&self) -> Vec<usize> {
        let answer = self.replies.iter().flat_map(ReplyColumns::places);
        Place::columns(self.puzzles.places().chain(answer).chain(&self.group).chain(&self.label))
    }

    /// The columns of the table itself that it reads, ascending.
    pub fn columns(&self) -> Vec<usize> {
        let own =
            self.joined().into_iter().filter_map(|column| column.checked_sub(self.joined_columns));
        let mut own: Vec<_> = own.chain(self.keys.iter().map(|[reply, _]| reply.column)).collect();
        own.sort_unstable();
        own.dedup();
        own
    }

    pub fn group_names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.group.iter().map(|place| place.name.clone()));
        self.computed.iter().for_each(|&(at, name)| names.insert(at, name.into()));
        names
    }

    pub fn label_name(&self) -> Option<String> {
        self.label.as_ref().map(|place| place.name.clone())
    }

    /// Says which columns were taken. `target` is for rows that have none.
    pub fn describe(&self, target: Option<Fraction>) -> String {
        let of_second = if self.keys.is_some() { " of the puzzles" } else { "" };
        let answers = self
            .replies
            .as_ref()
            .map(|replies| format!("answers from {}, ", excerpt(&replies.answer.name)));
        let (hands, targets) = (self.puzzles.hand_names(), self.puzzles.describe_targets(target));
        format!("took hands from {hands}{of_second}, {}{targets}", answers.unwrap_or_default())
    }

    /// The puzzle of each of `rows`, or why it has none.
    pub fn read<'b>(
        &self,
        batch: &'b Batch,
        rows: &[usize],
        style: RowStyle,
    ) -> Result<Vec<RowResult<PuzzleRow<'b>>>> {
        let values = |place: &Place| place.values(&batch.columns);
        let mut puzzles = self.puzzles.cells(&batch.columns)?;
        let mut group = self.group.iter().map(values).collect::<Result<Vec<_>>>()?;
        let mut labels = self.label.as_ref().map(values).transpose()?;
        let mut replies =
            self.replies.as_ref().map(|replies| replies.cells(&batch.columns)).transpose()?;
        let puzzle = |&row: &usize| {
            batch.faults[row].clone().map_or(Ok(()), Err)?;
            let (cards, target) = puzzles.read(row, style)?;
            let answers = replies.as_mut().map(|cells| cells.read(row));
            Ok(PuzzleRow {
                position: row,
                puzzle: Puzzle { cards: cards.into(), target },
                answers: answers.transpose()?.unwrap_or_default(),
                group: group.iter_mut().map(|cells| cells.text(row)).collect(),
                label: labels.as_mut().map(|cells| cells.text(row)).unwrap_or_default(),
            })
        };
        Ok(rows.iter().map(puzzle).collect())
    }
}
