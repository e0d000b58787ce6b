//! Finds which columns hold the hand, the target and the answer, by name and by content.

use std::borrow::Cow;

use arrow_array::RecordBatch;
use make24_census::{Game, Progress};
use make24_core::{Error, Result, refuse};
use make24_store::{Batch, Cells};

use crate::cards::{excerpt, narrowed, parse_cards, parse_hand, parse_target};

/// The rows whose content is looked at.
const SAMPLE: usize = 200;

// Names as `plain` leaves them. Each inner list is preferred to the next.
const HANDS: &[&[&str]] = &[
    &[
        "hand", "hands", "cards", "puzzle", "puzzles", "nums", "numbers", "choices", "tiles",
        "digits",
    ],
    &["input", "inputs", "problem", "question"],
];
const TARGETS: &[&[&str]] =
    &[&["target", "targets", "goal", "targetnumber", "targetvalue"], &["output"]];
const ANSWERS: &[&[&str]] = &[
    &["answer", "answers", "response", "completion", "prediction", "modelanswer", "studentanswer"],
    &["expression", "equation", "solution", "attempt", "output", "witness"],
];
/// A column of one card is named with one of these and a number or a letter, or a letter alone.
const CARD_STEMS: [&str; 9] = ["card", "number", "num", "tile", "digit", "n", "c", "x", ""];

/// What the user has settled.
#[derive(Default)]
pub(crate) struct Choices<'a> {
    pub hand: Option<&'a str>,
    pub target: Option<&'a str>,
    pub answer: Option<&'a str>,
    /// `--target` was given, and so holds for every row.
    pub fixed_target: bool,
}

/// A name without its case, spacing and punctuation.
fn plain(name: &str) -> String {
    narrowed(name).to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The stem of a name such as `card 1`, `n2` or `b`.
fn card_stem(name: &str) -> Option<&'static str> {
    let name = plain(name);
    let numbered = |stem: &str, rest: &str| match rest.as_bytes() {
        // `n/a` is not the card a.
        [b'a'..=b'h'] => stem.len() != 1,
        digits => matches!(digits, [b'0'..=b'9'] | [b'1', b'0'..=b'9']),
    };
    CARD_STEMS
        .into_iter()
        .find(|stem| name.strip_prefix(stem).is_some_and(|rest| numbered(stem, rest)))
}

impl Choices<'_> {
    pub fn is_heading(&self, cell: &str) -> bool {
        let name = plain(cell);
        let given = [self.hand, self.target, self.answer]
            .into_iter()
            .flatten()
            .flat_map(|names| names.split(','));
        [HANDS, TARGETS, ANSWERS].concat().concat().contains(&name.as_str())
            || card_stem(cell).is_some_and(|stem| !stem.is_empty())
            || given.map(plain).any(|given| given == name && name.contains(char::is_alphabetic))
    }
}

/// A row of data has a number in it, or nothing but cards.
pub(super) fn is_data(row: &[String]) -> bool {
    let cards = |cell: &String| parse_cards(cell, [1; 4]).ok();
    let numeric = |cell: &String| {
        cards(cell).is_some() && narrowed(cell).contains(|c: char| c.is_ascii_digit())
    };
    row.iter().any(numeric) || row.iter().all(|cell| cards(cell).is_some())
}

/// One row, read.
pub(crate) struct Item<'a> {
    pub cards: Vec<u64>,
    pub target: i64,
    pub answer: Cow<'a, str>,
}

pub(super) struct Layout {
    hand: Vec<usize>,
    target: Option<usize>,
    answer: Option<usize>,
}

/// A column's name, and what its first cells look like.
struct Seen {
    name: String,
    /// The hand that each cell spells, if it spells one.
    hands: Vec<Option<Vec<u64>>>,
    filled: usize,
    whole_numbers: usize,
}

impl Seen {
    fn mostly(&self, test: impl Fn(&[u64]) -> bool) -> bool {
        2 * self.hands.iter().flatten().filter(|hand| test(hand)).count() >= self.filled.max(1)
    }

    fn holds_hands(&self) -> bool {
        self.mostly(|hand| hand.len() > 1)
    }

    fn holds_one_card(&self) -> bool {
        self.mostly(|hand| hand.len() == 1) && !self.holds_hands()
    }
}

struct Finder(Vec<Seen>);

impl Finder {
    fn quoted(&self, columns: impl IntoIterator<Item = usize>) -> String {
        columns.into_iter().map(|at| excerpt(&self.0[at].name)).collect::<Vec<_>>().join(", ")
    }

    fn matching(&self, test: impl Fn(usize, &Seen) -> bool) -> Vec<usize> {
        (0..self.0.len()).filter(|&at| test(at, &self.0[at])).collect()
    }

    /// By its exact name, its plain name, or its position from 1.
    fn named(&self, option: &str, name: &str) -> Result<usize> {
        let exact = self.matching(|_, seen| seen.name == name);
        let found = if exact.is_empty() {
            self.matching(|_, seen| plain(&seen.name) == plain(name))
        } else {
            exact
        };
        match (&found[..], name.trim().parse::<usize>()) {
            ([only], _) => Ok(*only),
            ([], Ok(position)) if (1..=self.0.len()).contains(&position) => Ok(position - 1),
            ([], _) => refuse!(
                "{option}: there is no column {name:?}; the columns are {}",
                self.quoted(0..self.0.len())
            ),
            _ => refuse!(
                "{option}: several columns are named {name:?}; give the position of one, from 1"
            ),
        }
    }

    /// The columns of the first list of names that has any which pass `test`.
    fn by_names(
        &self,
        names: &[&[&str]],
        test: impl Fn(usize, &Seen, usize) -> bool,
    ) -> Vec<usize> {
        let of_rank = |(rank, names): (usize, &&[&str])| {
            self.matching(|at, seen| {
                names.contains(&plain(&seen.name).as_str()) && test(at, seen, rank)
            })
        };
        names.iter().enumerate().map(of_rank).find(|found| !found.is_empty()).unwrap_or_default()
    }

    fn one_of(&self, found: Vec<usize>, what: &str) -> Result<Option<usize>> {
        match found[..] {
            [_, _, ..] => refuse!(
                "each of {} could hold the {what}; choose one with --{what}-column",
                self.quoted(found)
            ),
            _ => Ok(found.first().copied()),
        }
    }

    fn hand(&self, taken: &[Option<usize>]) -> Result<Vec<usize>> {
        let free = |at: usize| !taken.contains(&Some(at));
        let agreeing = |mut found: Vec<usize>| {
            found.dedup_by(|a, b| self.0[*a].hands == self.0[*b].hands);
            self.one_of(found, "hand")
        };
        if let Some(column) =
            agreeing(self.by_names(HANDS, |at, seen, _| free(at) && seen.holds_hands()))?
        {
            return Ok(vec![column]);
        }
        for stem in CARD_STEMS {
            let cards = self.matching(|at, seen| free(at) && card_stem(&seen.name) == Some(stem));
            if cards.iter().filter(|&&at| self.0[at].holds_one_card()).count() > 1 {
                return Ok(cards);
            }
        }
        let named = self.by_names(HANDS, |at, seen, _| free(at) && !seen.holds_one_card());
        let unnamed = self.matching(|at, seen| free(at) && seen.holds_hands());
        if let Some(column) = agreeing(if unnamed.is_empty() { named } else { unnamed })? {
            return Ok(vec![column]);
        }
        // With no header, a table of nothing but single cards has one column a card.
        let rest = self.matching(|at, _| free(at));
        if rest.len() > 1
            && rest.iter().all(|&at| {
                self.0[at].name == format!("column_{}", at + 1) && self.0[at].holds_one_card()
            })
        {
            return Ok(rest);
        }
        refuse!(
            "none of the columns {} looks like hands such as \"3 3 8 8\"; name it with --hand-column, or name one column for each card with commas between",
            self.quoted(0..self.0.len())
        )
    }
}

impl Layout {
    pub fn find(
        batch: &RecordBatch,
        game: &Game,
        choices: &Choices<'_>,
        answers: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let look = |at: usize| {
            let mut cells = Cells::new(batch, at).ok();
            let texts: Vec<_> = (0..batch.num_rows().min(SAMPLE))
                .filter_map(|row| Some(cells.as_mut()?.text(row)))
                .collect();
            Seen {
                name: batch.schema_ref().field(at).name().clone(),
                hands: texts.iter().map(|text| parse_hand(text, game.letters).ok()).collect(),
                filled: texts.iter().filter(|text| !text.trim().is_empty()).count(),
                whole_numbers: texts.iter().filter(|text| parse_target(text).is_ok()).count(),
            }
        };
        let finder = Finder((0..batch.num_columns()).map(look).collect());
        let numeric = |seen: &Seen| 2 * seen.whole_numbers > seen.filled;

        let found = || finder.by_names(TARGETS, |_, seen, rank| rank == 0 || numeric(seen));
        let target = match choices.target {
            Some(_) if choices.fixed_target => {
                refuse!("--target and --target-column both give the target; leave one out")
            }
            Some(name) => Some(finder.named("--target-column", name)?),
            None if choices.fixed_target => None,
            None => finder.one_of(found(), "target")?,
        };
        let mut answer = match choices.answer {
            Some(name) => Some(finder.named("--answer-column", name)?),
            None if answers => {
                finder.one_of(finder.by_names(ANSWERS, |at, _, _| Some(at) != target), "answer")?
            }
            None => None,
        };
        let hand = match choices.hand {
            Some(name) if finder.0.iter().any(|seen| seen.name == name) => {
                vec![finder.named("--hand-column", name)?]
            }
            Some(names) => names
                .split(',')
                .map(|name| finder.named("--hand-column", name))
                .collect::<Result<_>>()?,
            None => finder.hand(&[target, answer])?,
        };
        if answers && answer.is_none() {
            let rest = finder
                .matching(|at, seen| !hand.contains(&at) && Some(at) != target && !numeric(seen));
            let [only] = rest[..] else {
                refuse!(
                    "none of the columns {} is clearly the answers; name it with --answer-column",
                    finder.quoted(0..finder.0.len())
                )
            };
            answer = Some(only);
        }

        let of_target = match target {
            Some(column) => format!("targets from {}", finder.quoted([column])),
            None => format!("the target {} for every row", game.single_target()?),
        };
        let of_answer = answer
            .map_or(String::new(), |column| format!(", answers from {}", finder.quoted([column])));
        progress.note(&format!(
            "took hands from {}{of_answer}, and {of_target}",
            finder.quoted(hand.clone())
        ));
        Ok(Self { hand, target, answer })
    }

    /// Whether a row left one of its columns of cards empty.
    pub fn is_short(&self, item: &Item<'_>) -> bool {
        item.cards.len() < self.hand.len()
    }

    pub fn items<'b>(&self, batch: &'b Batch, game: &Game) -> Result<Vec<Result<Item<'b>>>> {
        let cells = |&at: &usize| Cells::new(&batch.columns, at);
        let mut hand = self.hand.iter().map(cells).collect::<Result<Vec<_>>>()?;
        let mut target = self.target.as_ref().map(cells).transpose()?;
        let mut answer = self.answer.as_ref().map(cells).transpose()?;
        let item = |(row, fault): (usize, &Option<String>)| {
            fault.clone().map_or(Ok(()), |fault| Err(Error::Refused(fault)))?;
            let cards = match &mut hand[..] {
                [cells] => parse_hand(&cells.text(row), game.letters)?,
                columns => one_card_each(columns, row, game.letters)?,
            };
            Ok(Item {
                cards,
                target: target
                    .as_mut()
                    .map_or(Ok(game.targets[0]), |cells| parse_target(&cells.text(row)))?,
                answer: answer.as_mut().map(|cells| cells.text(row)).unwrap_or_default(),
            })
        };
        Ok(batch.faults.iter().enumerate().map(item).collect())
    }
}

/// An empty cell is no card. `4,0` or `1 000` in a cell must not become two.
fn one_card_each(columns: &mut [Cells<'_>], row: usize, letters: [u64; 4]) -> Result<Vec<u64>> {
    let mut hand = Vec::new();
    for text in columns.iter_mut().map(|cells| cells.text(row)) {
        match (&parse_cards(&text, letters)?[..], parse_target(&text)) {
            (cards @ ([] | [_]), _) => hand.extend(cards),
            (_, Ok(card)) => hand.push(card.unsigned_abs()),
            _ => refuse!(
                "{} is not one card; write one whole number a column, with no separators",
                excerpt(&text)
            ),
        }
    }
    crate::cards::sorted(hand)
}
