//! `--exclude`: the hands of users' tables, read as `annotate` reads them.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use make24_census::{Game, Shortage, check_budget};
use make24_core::naturals;
use make24_sample::Excluded;
use make24_tables::{ColumnChoices, FileChoices, HandStyle, PuzzleColumns, Sought, Table};

use crate::operations::{Failure, Job, Result, hand_style};
use crate::words::counted;

/// A hand beside its cards, in a set that grows by doubling.
const HAND_BYTES: usize = 72;
/// A batch of rows, as it is read and as puzzles.
const BATCH_BYTES: usize = 12_000_000;

/// The hands that a sample leaves out.
pub struct Exclusions {
    style: HandStyle,
    hands: Excluded,
    bytes: usize,
}

impl Exclusions {
    pub(super) fn new(game: &Game) -> Self {
        Self { style: hand_style(game), hands: Excluded::default(), bytes: 0 }
    }

    pub(super) fn hands(&self) -> &Excluded {
        &self.hands
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Adds those of a file or a directory.
    pub fn add_file(
        &mut self,
        path: PathBuf,
        files: &FileChoices,
        choices: &ColumnChoices,
        job: Job<'_>,
    ) -> Result<()> {
        let name = path.display().to_string();
        let table = choices.open(&[path], files, job.resources.memory)?;
        table.notes.iter().for_each(|note| job.progress.note(note));
        self.add_table(&name, &table, choices, job)
    }

    /// Adds those of a table, which notes call `name`.
    pub fn add_table(
        &mut self,
        name: &str,
        table: &Table,
        choices: &ColumnChoices,
        job: Job<'_>,
    ) -> Result<()> {
        let in_table =
            |cause: Failure| Failure::InExcluded { name: name.into(), cause: cause.into() };
        let sought = Sought {
            choices,
            fixed_target: false,
            answers: None,
            style: self.style,
            is_game: Game::is_label,
            is_record: false,
        };
        let layout = PuzzleColumns::find(table, &sought).map_err(|cause| in_table(cause.into()))?;
        let reading_bytes = BATCH_BYTES + table.reading_bytes()?;
        let mut rows = 0;
        table.each_batch::<Failure>(Some(&layout.columns()), |batch| {
            job.resources.cancel.check()?;
            for (row, hand) in layout.hands(&batch, self.style)?.into_iter().enumerate() {
                // To pass over a row would let its hand into the sample.
                let hand = hand.map_err(|cause| {
                    in_table(Failure::UnreadHand { place: batch.place_of(row), cause })
                })?;
                rows += 1;
                // No sample has a negative card or a fraction.
                let Some(hand) = naturals(&hand) else { continue };
                let bytes = HAND_BYTES + size_of_val(&hand[..]);
                self.bytes += if self.hands.insert(hand[..].into()) { bytes } else { 0 };
            }
            check_budget("this sample", job.resources, reading_bytes + self.bytes)
                .map_err(|_| Shortage::unknown("this sample", job.resources))?;
            Ok(Continue(()))
        })?;
        job.progress.note(&format!(
            "left out the hands of {} of {name}, from {}",
            counted(rows, "row"),
            layout.hand_names()
        ));
        if layout.seems_to_have_targets_last {
            job.progress.note(&format!(
                "each hand of {name} seems to end in a target; if so, give --target-last"
            ));
        }
        Ok(())
    }
}
