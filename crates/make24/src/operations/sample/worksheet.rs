//! A sample's rows as a teacher hands them out: the puzzles, and then the answers.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray, new_null_array};
use arrow_schema::DataType;
use make24_census::{Audience, Column, rules_in_words};
use make24_core::hand_text;
use make24_sample::{NEAREST, SampleRequest};
use make24_tables::Page;

/// Widths, in digits.
const NARROW: usize = 6;
const WIDE: usize = 34;
const OTHER: usize = 14;
/// What a pupil's page has in all, at [`PUPIL_POINTS`].
const PUPIL_WIDTH: usize = 58;
const LEAST_ROOM: usize = 24;
/// Sizes of type.
const PUPIL_POINTS: f64 = 16.0;
const TEACHER_POINTS: f64 = 12.0;
const NAME_LINE: &str = "Name: _________________________     Date: ____________";
/// The sample's columns that the first columns of a sheet stand for.
const SHOWN: [&str; 8] =
    [NEAREST, "hand", "target", "solvable", "witness", "nums", "level", "prompt"];

/// One column of a sheet: its heading, its cells and its width.
type Shown<'b> = (&'b str, ArrayRef, usize);

pub(super) struct Handout<'r> {
    request: &'r SampleRequest,
    /// How many puzzles have been handed out.
    puzzles: i64,
    /// The level of the page that is being filled.
    level: Option<i64>,
}

/// A formula with the signs that are taught in school.
fn in_school_signs(formula: &str) -> String {
    let spaced =
        formula.replace('+', " + ").replace('-', " − ").replace('*', " × ").replace('/', " ÷ ");
    // A unary minus stands at the start or after a bracket, and close to its operand.
    format!("({spaced}").replace("( − ", "(−")[1..].to_owned()
}

fn answer(witness: Option<&str>, way_to_nearest: Option<&str>) -> String {
    match (witness, way_to_nearest.and_then(|way| way.split_once('='))) {
        (Some(witness), _) => in_school_signs(witness),
        (None, Some((witness, value))) => format!(
            "no solution; nearest: {} = {}",
            in_school_signs(witness),
            in_school_signs(value)
        ),
        (None, None) => "no solution".into(),
    }
}

/// The name of a column as words for a teacher.
fn heading(name: &str) -> String {
    let words = match name {
        "hand_id" => "hand number",
        "novice_difficulty" => "difficulty for beginners",
        "nearest_whole" => "nearest whole number",
        "expressions" => "ways to write it",
        "solutions" => "different solutions",
        "complexity" => "cost of the answer",
        "split" => "set",
        _ => &name.replace('_', " "),
    };
    words[..1].to_uppercase() + &words[1..]
}

/// A chain of steps with the signs that are taught in school. Its fractions stay as they are.
fn steps(chain: &str) -> String {
    chain.replace(" * ", " × ").replace(" / ", " ÷ ").replace('-', "−")
}

/// `page`, with the widths of `columns`, and their cells.
fn sheet<'b>(page: Page, columns: impl Iterator<Item = Shown<'b>>) -> (Page, RecordBatch) {
    let (columns, widths): (Vec<_>, _) =
        columns.map(|(name, cells, width)| ((name, cells), width)).unzip();
    (
        Page { widths, ..page },
        RecordBatch::try_from_iter(columns).expect("each has a cell for each row"),
    )
}

impl<'r> Handout<'r> {
    pub fn new(request: &'r SampleRequest) -> Self {
        Self { request, puzzles: 0, level: None }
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
            ("No.", Arc::new(numbers), NARROW - 1),
            (
                "Numbers",
                Arc::new(StringArray::from_iter_values(nums)),
                longest_hand.clamp(OTHER - 2, WIDE),
            ),
            (
                "Target",
                batch[Column::Target.name()].clone(),
                longest_target.into_iter().fold(NARROW, usize::max) + 1,
            ),
        ];
        let optional = |heading, name, width| {
            batch.column_by_name(name).map(|cells| (heading, cells.clone(), width))
        };

        let (levels, sections) = self.pages(batch);
        shared.extend(levels.map(|levels| ("Level", levels, NARROW)));

        let mut for_pupils =
            Vec::from_iter(shared.iter().cloned().chain(optional("Task", "prompt", WIDE)));
        let room = PUPIL_WIDTH.saturating_sub(for_pupils.iter().map(|column| column.2).sum());
        for_pupils.push(("Answer", new_null_array(&DataType::Utf8, rows), room.max(LEAST_ROOM)));

        let nearest = batch.column_by_name(NEAREST).map(|ways| ways.as_string::<i32>());
        let ways = nearest.into_iter().flatten().chain(std::iter::repeat(None));
        let answers = batch[Column::Witness.name()]
            .as_string::<i32>()
            .iter()
            .zip(ways)
            .map(|(witness, way)| answer(witness, way));
        let width = if nearest.is_some() { WIDE + OTHER } else { WIDE };
        let answers: Shown<'_> =
            ("Answer", Arc::new(StringArray::from_iter_values(answers)), width);
        let headings =
            Vec::from_iter(batch.schema_ref().fields().iter().map(|field| heading(field.name())));
        let others = batch
            .schema_ref()
            .fields()
            .iter()
            .map(|field| field.name().as_str())
            .zip(headings.iter().map(String::as_str).zip(batch.columns()));
        let others =
            others.filter(|(name, _)| !SHOWN.contains(name)).map(|(name, (heading, cells))| {
                match name {
                    "steps" => (
                        heading,
                        Arc::new(
                            cells
                                .as_string::<i32>()
                                .iter()
                                .map(|chain| chain.map(steps))
                                .collect::<StringArray>(),
                        ) as ArrayRef,
                        WIDE,
                    ),
                    _ => (heading, cells.clone(), OTHER.max(heading.len())),
                }
            });
        let rules = rules_in_words(&game.rules, self.request.unsolvable() > 0, Audience::Pupil);
        let puzzles = Page {
            name: "Puzzles",
            first_line: NAME_LINE.into(),
            title: format!("Make the target. {rules} Show your working."),
            widths: Vec::new(),
            font_points: PUPIL_POINTS,
            row_points: 44.0..=110.0,
            sections,
        };
        let key = Page {
            name: "Answers",
            first_line: format!("Answers (seed {})", self.request.seed),
            title: "The easiest answer to each. Others may be right too.".into(),
            widths: Vec::new(),
            font_points: TEACHER_POINTS,
            row_points: if batch.column_by_name("steps").is_some() {
                34.0..=34.0
            } else {
                20.0..=28.0
            },
            sections: Vec::new(),
        };
        [
            sheet(puzzles, for_pupils.into_iter()),
            sheet(key, shared.into_iter().chain([answers]).chain(others)),
        ]
    }

    /// The level of each row's page, if there are levels, and the rows that start a page. An
    /// unsolvable puzzle has no level, which would give it away, so it takes that of its page.
    fn pages(&mut self, batch: &RecordBatch) -> (Option<ArrayRef>, Vec<usize>) {
        let Some(own) =
            batch.column_by_name("level").map(|levels| levels.as_primitive::<Int64Type>())
        else {
            return (None, Vec::new());
        };
        let (mut levels, mut sections) = (Vec::new(), Vec::new());
        self.level = self.level.or_else(|| own.iter().flatten().next());
        for (row, level) in own.iter().enumerate() {
            if level.is_some() && level != self.level {
                sections.push(row);
                self.level = level;
            }
            levels.push(self.level);
        }
        (Some(Arc::new(Int64Array::from(levels))), sections)
    }
}
