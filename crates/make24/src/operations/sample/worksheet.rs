//! A sample's rows as a teacher hands them out: the puzzles, and then the answers.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, new_null_array};
use arrow_schema::DataType;
use make24_census::{Audience, Column, SampleRequest, rules_in_words};
use make24_core::hand_text;
use make24_tables::Page;

/// Widths, in characters.
const NARROW: usize = 8;
const WIDE: usize = 44;
const OTHER: usize = 18;
/// The sample's columns that the first columns of a sheet stand for.
const SHOWN: [&str; 7] = ["hand", "target", "solvable", "witness", "nums", "level", "prompt"];

/// One column of a sheet: its heading, its cells and its width.
type Shown<'b> = (&'b str, ArrayRef, usize);

pub(super) struct Handout<'r> {
    request: &'r SampleRequest,
    /// That have been handed out.
    puzzles: i64,
}

/// With the signs that are taught in school.
fn answer(witness: Option<&str>) -> String {
    witness.map_or("no solution".into(), |witness| {
        let spaced =
            witness.replace('+', " + ").replace('-', " − ").replace('*', " × ").replace('/', " ÷ ");
        // A unary minus stands at the start or after a bracket, and close to its operand.
        format!("({spaced}").replace("( − ", "(−")[1..].to_owned()
    })
}

fn sheet<'b>(
    name: &'static str,
    title: String,
    columns: impl Iterator<Item = Shown<'b>>,
) -> (Page, RecordBatch) {
    let (columns, widths): (Vec<_>, _) =
        columns.map(|(name, cells, width)| ((name, cells), width)).unzip();
    (
        Page { name, title, widths },
        RecordBatch::try_from_iter(columns).expect("each has a cell for each row"),
    )
}

impl<'r> Handout<'r> {
    pub fn new(request: &'r SampleRequest) -> Self {
        Self { request, puzzles: 0 }
    }

    /// The next rows of the two sheets.
    pub fn sheets(&mut self, batch: &RecordBatch) -> [(Page, RecordBatch); 2] {
        let (game, rows) = (self.request.largest_game(), batch.num_rows());
        let numbers = Int64Array::from_iter_values((self.puzzles + 1..).take(rows));
        self.puzzles += rows as i64;
        let nums = batch["nums"].as_list::<i32>().iter().flatten().map(|nums| {
            let texts = nums.as_primitive::<Int64Type>().values().iter().map(i64::to_string);
            texts.collect::<Vec<_>>().join(", ")
        });
        let longest_hand = hand_text(&game.deck.highest(game.cards)).len() + game.cards;
        let longest_target = [game.targets[0], game.targets[game.targets.len() - 1]]
            .map(|end| end.to_string().len());
        let mut shared: Vec<Shown<'_>> = vec![
            ("No.", Arc::new(numbers), NARROW),
            (
                "Numbers",
                Arc::new(StringArray::from_iter_values(nums)),
                (longest_hand + 2).clamp(OTHER, WIDE),
            ),
            (
                "Target",
                batch[Column::Target.name()].clone(),
                longest_target.into_iter().fold(NARROW, usize::max),
            ),
        ];
        let optional = |heading, name, width| {
            batch.column_by_name(name).map(|cells| (heading, cells.clone(), width))
        };

        // An unsolvable puzzle has no level, which would give it away.
        let has_unsolvable = self.request.unsolvable() > 0;
        let level = optional("Level", "level", NARROW);
        let (level_for_all, level_for_teacher) =
            if has_unsolvable { (None, level) } else { (level, None) };
        shared.extend(level_for_all);

        let blank = ("Answer", new_null_array(&DataType::Utf8, rows), WIDE);
        let for_pupils =
            shared.clone().into_iter().chain(optional("Task", "prompt", WIDE)).chain([blank]);
        let answers = batch[Column::Witness.name()].as_string::<i32>().iter().map(answer);
        let answers: Shown<'_> = ("Answer", Arc::new(StringArray::from_iter_values(answers)), WIDE);
        let others = batch.schema_ref().fields().iter().zip(batch.columns());
        let others = others.filter(|(field, _)| !SHOWN.contains(&field.name().as_str())).map(
            |(field, cells)| {
                (
                    field.name().as_str(),
                    cells.clone(),
                    if field.name() == "steps" { WIDE } else { OTHER },
                )
            },
        );
        let for_teacher =
            shared.into_iter().chain(level_for_teacher).chain([answers]).chain(others);
        let title = format!(
            "The easiest answer to each. Others may be right too. (Seed {})",
            self.request.seed
        );
        [
            sheet(
                "Puzzles",
                format!(
                    "Make the target. {}",
                    rules_in_words(&game.rules, has_unsolvable, Audience::Pupil)
                ),
                for_pupils,
            ),
            sheet("Answers", title, for_teacher),
        ]
    }
}
