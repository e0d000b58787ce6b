//! Why options give no game.

use std::ops::RangeInclusive;

use make24_core::{DeckError, Fraction, Ops};

pub(super) const MAX_SHARDS: u32 = 100_000;

/// Why the text of one option cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    #[error("{option}: {text} is too large; the limit is {limit}", limit = i64::MAX)]
    TooLarge { option: &'static str, text: String },
    #[error(
        "{option}: {text:?} is not a whole number; write a number such as 24, or a range such as 1..13"
    )]
    NotWhole { option: &'static str, text: String },
    #[error("--target: {0:?} is not a fraction; write one such as 1/6 or -8/3")]
    NotAFraction(String),
    #[error(
        "--target: the point in {0} could mark decimals or thousands; leave it out, or write {0}0"
    )]
    AmbiguousPoint(String),
    #[error("{option} takes a whole number from {low} to {high}, not {text:?}")]
    OutOfBounds { option: &'static str, low: String, high: String, text: String },
    #[error("{0} has an empty item; write a list such as 1..10,25")]
    EmptyItem(&'static str),
    #[error("{option}: the range {text:?} lacks an end; write both, as in 1..13")]
    OpenRange { option: &'static str, text: String },
    #[error("{option}: the range {low}..{high} is reversed; write {high}..{low}")]
    ReversedRange { option: &'static str, low: i64, high: i64 },
    #[error("{option} lists more than the limit of {limit} numbers; narrow {}..{}", range.start(), range.end())]
    TooMany { option: &'static str, limit: usize, range: RangeInclusive<i64> },
    #[error("{option} takes a number of copies from 1 to {limit}, or unlimited, not {text:?}", limit = u32::MAX)]
    NotCopies { option: &'static str, text: String },
    #[error("--values: a card is zero or more, and {0} is not")]
    NegativeCard(i64),
    #[error("{option} has no {text:?}; choose from {}", known.join(", "))]
    UnknownName { option: &'static str, text: String, known: Vec<&'static str> },
    #[error("--memory takes a size such as 500MB or 4GB, not {0:?}")]
    NotASize(String),
    #[error(
        "--shard takes I/N with I from 0 to N-1 and N up to {MAX_SHARDS}, such as 0/8, not {0:?}"
    )]
    NotAShard(String),
    #[error("--holding takes K:LIST, such as 2:25,50,75,100 or 1..2:11..13, not {0:?}")]
    NotAHolding(String),
    #[error("--unsolvable takes a share such as 10% or 0.1, not {0:?}")]
    NotAShare(String),
    #[error(
        "--split takes different names, each with a proportion above 0, such as train=90,test=10, not {0:?}"
    )]
    NotASplit(String),
    #[error(
        "--split: no side can be named all, which `load_dataset` keeps for every side together"
    )]
    SideNamedAll,
    #[error(
        "--keep takes a test such as difficulty=2.5..4, solutions=3.., level=1,4 or needs!=fraction, not {0:?}"
    )]
    NotATest(String),
    #[error(
        "--prompt has no {{nums}}, so it would not show the cards; write one such as \"Make {{target}} from {{nums}}\""
    )]
    PromptLacksNums,
    #[error(
        "--completion has neither {{steps}} nor {{witness}}, so it would give no answer; write one such as \"{{steps}}. Answer: {{witness}}\""
    )]
    CompletionLacksAnswer,
    #[error("{what} has no column `{column}`; choose from {}", known.join(", "))]
    NoSuchColumn { what: String, column: &'static str, known: Vec<&'static str> },
}

/// Why some options give no game, or not the one that a command needs.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GameError {
    #[error("{0:?} is no option of a game, or has no value")]
    NoOption(String),
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error(transparent)]
    Deck(#[from] DeckError),
    #[error("--copies is too large for this deck; use unlimited")]
    TooManyCopies,
    #[error("--unary-depth has no effect here; add {} to --ops, or leave it out", any_unary())]
    UnaryDepthHasNoEffect,
    #[error(
        "--max-bits has no effect on the four operators, which are exact at any size; add another to --ops, or leave it out"
    )]
    MaxBitsHaveNoEffect,
    #[error("--cards has no effect on this command, which takes hands of any size; leave it out")]
    CardsHaveNoEffect,
    #[error("--cards says {said}, and the hand has {held}; leave --cards out")]
    WrongSize { said: usize, held: usize },
    #[error("that deck cannot deal {0}; leave out --deck, --values and --copies to take any hand")]
    NotDealt(String),
    #[error("this command takes one target, not {0}; give --target a single number")]
    SeveralTargets(String),
    #[error("--holding lists {0}, and the deck has no such card; change it, or --values")]
    NotInDeck(String),
    #[error("--holding asks for {least} cards, and a hand has {cards}")]
    HoldsTooMany { least: usize, cards: usize },
    #[error("there are too many --holding options for a deck of this size; give fewer")]
    TooManyHoldings,
    #[error(
        "--holding chooses the hands of a census, and has no effect on this command; leave it out"
    )]
    HoldingHasNoEffect,
    #[error(
        "with --order fixed, this deck has too many different numbers of copies for such large hands; use fewer --cards, or one --copies for all"
    )]
    TooManyKindsOfValue,
    #[error(
        "the target {0} is a fraction, which only solve, reach, annotate and grade take, since a census or a sample has whole targets"
    )]
    FractionTarget(Fraction),
    #[error("{0} takes hands in any order, and so cannot take --order fixed; use census")]
    OrderHasNoMeaning(&'static str),
}

/// `sqrt, factorial, primorial or neg`
fn any_unary() -> String {
    let mut names: Vec<&str> = Ops::ALL.unary.iter().map(Into::into).collect();
    let last = names.pop().unwrap_or_default();
    format!("{} or {last}", names.join(", "))
}
