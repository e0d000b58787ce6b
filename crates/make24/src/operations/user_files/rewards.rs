//! Grades one row at a time, as a reward function gets them.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use make24_census::{GameOptions, GivenGame, Limits};
use make24_core::Allowance;
use make24_grade::opens_thinking;
use make24_tables::{
    ColumnChoices, FileChoices, PuzzleColumns, Record, Sought, excerpt, prompt_text,
};

use super::Reading;
use super::games::{Games, is_played_alike, row_style};
use crate::operations::grader::{Finding, Grader, Traced, Tracing};
use crate::operations::{Failure, Job, Result};

/// The column in which a row has its prompt.
const PROMPT: &str = "prompt";

/// Finds a row's puzzle and game, and judges a reply to it.
pub struct Rewarder {
    reading: Reading,
    games: Games,
    finding: Finding,
    /// Whether a prompt that ends in an open tag makes thinking expected.
    reads_prompts: bool,
    limits: Limits,
    /// The game of the last row, which is nearly always that of the next.
    last: Mutex<Option<Arc<Played>>>,
}

struct Played {
    label: String,
    game: GivenGame,
    grader: Grader,
}

impl Rewarder {
    /// `stored` is the label of the game that the options of `reading` override.
    pub fn new(
        reading: Reading,
        stored: Option<&str>,
        finding: Finding,
        reads_prompts: bool,
        limits: Limits,
    ) -> Result<Self> {
        let games = Games::new(&reading.options, stored.map(GivenGame::from_label).transpose()?)?;
        Ok(Self { reading, games, finding, reads_prompts, limits, last: Mutex::default() })
    }

    fn played(&self, label: String) -> Result<Arc<Played>> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(played) = last.as_ref().filter(|played| played.label == label) {
            return Ok(played.clone());
        }
        let game = self.games.of_row(&label)?;
        let grader = Grader::within(&game, self.finding.clone(), self.limits);
        Ok(last.insert(Arc::new(Played { label, game, grader })).clone())
    }

    /// The verdict on `reply`, or `None` if the row's hand is null. `cells` has the name of each
    /// column, and its cell as JSON.
    pub fn grade(
        &self,
        cells: &[(String, String)],
        reply: &str,
        allowance: Allowance<'_>,
    ) -> Result<Option<Traced>> {
        let sought = Sought { is_record: true, ..self.reading.sought(&self.games.usual, None) };
        let Some(record) = Record::read(cells, &sought)? else { return Ok(None) };
        let played = self.played(record.game()?)?;
        let (cards, target) = record.puzzle(row_style(&played.game))??;
        if let Some(truth) =
            record.unread_truth.filter(|truth| !played.grader.is_reference(truth, &cards, target))
        {
            return Err(Failure::UnreadTruth { truth: excerpt(&truth), target });
        }
        let prompt = cells.iter().find(|(name, _)| self.reads_prompts && name == PROMPT);
        let is_opened = prompt.is_some_and(|(_, json)| {
            let text = serde_json::from_str::<String>(json);
            opens_thinking(&prompt_text(text.as_deref().unwrap_or(json).into(), true))
        });
        Ok(Some(played.grader.grade_or_warn(
            &cards,
            target,
            reply,
            is_opened,
            Tracing::default(),
            allowance,
        )))
    }
}

/// The label, uncut, of the game that the file or directory at `path` names, in its metadata or in
/// its column `game`.
pub fn game_of_file(path: PathBuf, job: Job<'_>) -> Result<String> {
    let (name, options) = (path.display().to_string(), GameOptions::default());
    let reading = Reading::new(options.clone(), ColumnChoices::default())?;
    let table = reading.choices.open(&[path], &FileChoices::default(), job.resources.memory)?;
    let usual = Games::of_file(&options, table.origins()[0])?.usual;
    let columns = PuzzleColumns::find(&table, &reading.sought(&usual, None))?;
    let mut found: Option<GivenGame> = None;
    table.each_batch::<Failure>(Some(&columns.columns()), |batch| {
        let games = Games::of_file(&options, &batch.origin)?;
        let mut labels = columns.games(&batch.columns)?.unwrap_or_else(|| vec!["".into()]);
        labels.sort_unstable();
        labels.dedup();
        for label in labels.iter().filter(|label| games.is_stored() || !label.is_empty()) {
            let game = games.of_row(label)?;
            if !is_played_alike(found.get_or_insert_with(|| game.clone()), &game) {
                return Err(Failure::SeveralGames(name.clone()));
            }
        }
        Ok(Continue(()))
    })?;
    found.map(|game| game.command_line()).ok_or(Failure::NoGame(name))
}
