//! The requests of the commands that read users' own tables.

use std::path::PathBuf;

use clap::Args;
use make24_census::Column;
use make24_tables::{ColumnChoices, FileChoices};

use super::{FINDING, GameRequest, READING};
use crate::operations::Result;
use crate::operations::grader::{Finding, pattern_of};
use crate::operations::user_files::{AnnotateColumns, GradeColumns, Grading, Reading, computable};

#[derive(Args)]
pub struct TableRequest {
    /// A .csv, .tsv, .jsonl, .parquet, .arrow or .xlsx file; text may end in .gz or .zst [default: CSV on standard output]
    #[arg(long, value_name = "PATH")]
    pub out: Option<PathBuf>,
    /// Replace a file that is already there
    #[arg(long)]
    pub force: bool,
    /// The cards of every row, or of --answer
    #[arg(long, value_name = "CARDS", allow_hyphen_values = true, help_heading = READING)]
    pub hand: Option<String>,
    /// The column of hands, by name, position or a path such as a.b.0; or one column for each card, with commas between
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub hand_column: Option<String>,
    /// The column of targets
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub target_column: Option<String>,
    /// Take the cards out of a prompt: they are the pattern's groups, as in '\[(.*?)\]'
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = READING)]
    pub hand_pattern: Option<String>,
    /// Take the target out of a prompt, from the hand's column unless --target-column names another
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = READING)]
    pub target_pattern: Option<String>,
    /// The last number of each hand is its target
    #[arg(long, help_heading = READING)]
    pub target_last: bool,
    /// The encoding of a text file, such as gbk or big5 [default: utf-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub encoding: Option<String>,
    /// The sheet of a workbook, by name or position [default: the first]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub sheet: Option<String>,
    /// Add a column of this name that says which file each row is from
    #[arg(long, value_name = "NAME", help_heading = READING)]
    pub file_column: Option<String>,
    #[command(flatten)]
    pub game: GameRequest,
}

impl TableRequest {
    /// How to find each row's puzzle. `answers` says where a table has any.
    pub fn reading(&self, answers: ColumnChoices) -> Result<Reading> {
        let choices = ColumnChoices {
            hand_pattern: pattern_of("--hand-pattern", self.hand_pattern.as_deref())?,
            target_pattern: pattern_of("--target-pattern", self.target_pattern.as_deref())?,
            hand: self.hand_column.clone(),
            fixed_hand: self.hand.clone(),
            target: self.target_column.clone(),
            target_last: self.target_last,
            ..answers
        };
        Reading::new(self.game.read()?, choices)
    }

    pub fn file_choices(&self) -> FileChoices {
        FileChoices {
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            file_column: self.file_column.clone(),
            output: self.out.clone(),
        }
    }
}

#[derive(Args)]
pub struct AnnotateRequest {
    /// The census columns to add, and steps; or all. +steps adds to the default [default: witness,expressions,solutions,complexity,difficulty]
    #[arg(long, value_name = "LIST")]
    pub columns: Option<AnnotateColumns>,
    #[command(flatten)]
    pub table: TableRequest,
}

#[derive(Args)]
pub struct GradeRequest {
    /// The column of answers
    #[arg(long, value_name = "NAME", help_heading = FINDING)]
    answer_column: Option<String>,
    /// marked takes what a marker such as "Answer:" points to; last takes the last formula or steps of free text [default: marked]
    #[arg(long, value_name = "HOW", help_heading = FINDING)]
    extract: Option<String>,
    /// Your own marker: the answer is the first group of the last match
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, help_heading = FINDING)]
    pattern: Option<String>,
    #[arg(long, help_heading = FINDING, help = "The prompt opened <think>, so a reply whose thinking never ends has no answer")]
    expect_thinking: bool,
    /// The column of keys among the replies, and among the puzzles
    #[arg(long, value_name = "NAME=NAME", help_heading = READING)]
    on: Option<String>,
    /// Compare the verdicts with your own labels in this column, and add the column agrees
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
    /// More columns: extracted, the text that was judged; detail, what is wrong with it; bad_step, losing_step and left, where it went wrong; or all
    #[arg(long, value_name = "LIST")]
    columns: Option<String>,
    /// Show the text that was judged, and what is wrong with it
    #[arg(long)]
    trace: bool,
    /// Give accuracy for each value of this column, or each band of its numbers; or of several, with commas between. A census column that the table lacks, such as size or difficulty, is computed
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Each row has a list of answers: judge each, and give pass@k
    #[arg(long, help_heading = FINDING)]
    each_answer: bool,
    #[command(flatten)]
    pub table: TableRequest,
}

impl GradeRequest {
    pub fn grading(&self) -> Result<Grading> {
        let (extract, pattern) = (self.extract.as_deref(), self.pattern.as_deref());
        Ok(Grading {
            finding: Finding::new(extract, pattern, self.expect_thinking)?,
            columns: GradeColumns::new(self.columns.as_deref(), self.trace)?,
            each_answer: self.each_answer,
        })
    }

    pub fn reading(&self) -> Result<Reading> {
        self.table.reading(ColumnChoices {
            has_answers: true,
            answer: self.answer_column.clone(),
            by: self.by.clone(),
            computable: Column::names(computable()),
            on: self.on.clone(),
            against: self.against.clone(),
            ..ColumnChoices::default()
        })
    }
}
