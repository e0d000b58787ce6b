//! One sentence for each column that make24 writes. It stands in the column's metadata, and in `--help`.

use arrow_schema::Field;

use super::{Column, Columns};

/// The key of the sentence in an Arrow field's metadata.
const KEY: &str = "description";

/// The names of some columns, each with its sentence.
type Sentences = &'static [(&'static str, &'static str)];

/// The columns of `census --list`.
pub const OF_LISTS: Sentences = &[
    ("solution", "One distinct solution, in its easiest way of being written."),
    ("cost", "The sum of the costs of that solution's steps."),
    ("rank", "The solution's place among those of its puzzle, from 1 for the easiest."),
];
/// The columns of `sample`, beside those of a census.
pub const OF_SAMPLES: Sentences = &[
    ("nums", "The cards as they are to be shown, which is shuffled unless the order is fixed."),
    ("steps", "The steps of the witness, as a chain that `grade` accepts."),
    ("level", "The puzzle's band of difficulty in this sample and size, from 1 for the easiest."),
    ("split", "The side of the split that has this puzzle."),
    ("prompt", "The puzzle as it is put to a model."),
    ("completion", "A worked answer to the prompt."),
    ("messages", "The prompt and the completion as one chat."),
    ("data_source", "The name by which verl chooses the reward."),
    ("ability", "The kind of task, as verl names it."),
    ("reward_model", "The cards, the target and the rules by which verl's reward judges a reply."),
    ("extra_info", "The row's position in the sample, for verl."),
];
pub const OF_GRADES: Sentences = &[
    ("valid", "Whether the answer keeps the rules and makes the target."),
    ("reason", "`ok`, or a word for the first thing that is wrong with the answer."),
    ("value", "What the answer equals, exactly."),
    ("extracted", "The part of the reply that was judged."),
    ("detail", "What is wrong with the answer, in words."),
    ("bad_step", "The number of the first step that is false or breaks a rule."),
    ("losing_step", "The number of the first step after which the target cannot be made."),
    ("left", "The numbers that the answer's right steps leave."),
    ("agrees", "Whether the verdict is that of the column named by `--against`."),
    ("error", "Why the row has no result, or null if it has one."),
];
/// The column that `solve` adds.
const OF_TARGETS: Sentences =
    &[("exact_target", "The target as text, since it may be a fraction.")];
/// The columns of `threshold --out`, beside `target`.
pub const OF_THRESHOLDS: Sentences = &[
    (
        "threshold",
        "The least hand size at which every hand makes the target, or null if none was found.",
    ),
    (
        "holds_from",
        "The size from which every larger hand is known to make it too, or null if that is open.",
    ),
    (
        "largest_failure",
        "A hand that misses the target, of the largest size at which one was found.",
    ),
];

impl Column {
    pub fn description(self) -> &'static str {
        match self {
            Self::HandId => {
                "The hand's position from 0, which holds only within one deck and hand size, so join censuses on `hand`."
            }
            Self::Hand => "The cards with single spaces, sorted unless the order is fixed.",
            Self::Target => "The number to be made.",
            Self::Solvable => "Whether the hand makes the target under the game's rules.",
            Self::Cards => "The cards as a list of numbers.",
            Self::Orderings => "The ordered draws with replacement that give this hand.",
            Self::Deals => "The ways to deal this hand from the deck.",
            Self::Witness => {
                "One solution, which is the easiest wherever `complexity` is computed."
            }
            Self::Expressions => {
                "The written expressions that equal the target, with equal cards told apart."
            }
            Self::Solutions => "The solutions that still differ once they are simplified.",
            Self::Complexity => "The sum of the costs of the steps of the easiest solution.",
            Self::Difficulty => {
                "A fitted score of how hard people and models find the puzzle, higher for harder."
            }
            Self::NearestWhole => {
                "The whole value nearest the target that the hand makes, and the lower at a tie."
            }
            Self::Distance => "How far the nearest whole value is from the target.",
            Self::CardsUsed => "The fewest cards that make the target.",
            Self::Needs => {
                "Each operator that every solution uses, and `fraction` if every one has a fraction."
            }
            Self::TargetsMade => "How many of the targets the hand makes.",
            Self::FirstMissed => {
                "The lowest target that the hand misses, or null if it makes them all."
            }
            Self::HandsSolvable => "The hands that make the target.",
            Self::RateByHand => "The share of the different hands that make the target.",
            Self::RateByDraw => "The chance that cards drawn with replacement make the target.",
            Self::RateByDeal => "The chance that a hand dealt from the deck makes the target.",
            Self::DrawsSolvable => "The ordered draws with replacement that make the target.",
            Self::DealsSolvable => "The deals from the deck that make the target.",
            Self::AllHands => "The different hands of the game.",
            Self::AllDraws => "The ordered draws with replacement of the game.",
            Self::AllDeals => "The deals from the deck of the game.",
            Self::NoviceDifficulty => {
                "A fitted score of how hard novices find the puzzle, higher for harder."
            }
            Self::Game => "The game, as the options that give it.",
            Self::Size => "The number of cards in the hand.",
        }
    }
}

/// The columns of a census, each with its sentence.
pub fn of_censuses() -> impl Iterator<Item = (&'static str, &'static str)> {
    Columns::all().iter().map(|column| (column.name(), column.description()))
}

/// What the cells mean in any column that make24 writes under this name.
pub fn description(name: &str) -> Option<&'static str> {
    let others = [OF_LISTS, OF_SAMPLES, OF_GRADES, OF_TARGETS, OF_THRESHOLDS].into_iter().flatten();
    of_censuses()
        .chain(others.copied())
        .find(|(known, _)| *known == name)
        .map(|(_, sentence)| sentence)
}

/// `field`, which says what its cells mean.
pub fn described(mut field: Field, sentence: impl Into<String>) -> Field {
    field.metadata_mut().insert(KEY.into(), sentence.into());
    field
}
