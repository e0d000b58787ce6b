//! Writes the sum over a game's hands as a sum over a few *patterns*: hands with wild cards.
//!
//! A wild card is each value of one class, with that value's weight. Values are in one class when
//! the same holdings list them. With unlimited copies and no holdings there is one pattern, of n
//! wild cards.
//!
//! A value with c copies contributes e^x cut off after x^c, where a wild card gives all of e^x. The
//! ratio of the two is 1 + Σ over k > c of (−1)^(k−c)·C(k−1, c)·x^k/k!. So each such term adds the
//! patterns that *name* k copies of that value.
//!
//! In a fixed order each pattern stands for all its arrangements, which have the same coefficient.

use std::collections::BTreeMap;

use super::{Point, Residue, Watch, weight_of_copies};
use crate::Game;

/// A pattern in its list and in its group, with its share of the selections of its cards.
const PATTERN_BYTES: usize = 1_500;
/// A wild card makes a pattern cost about this power of its number of values more.
const COST_OF_WILD: f64 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Face {
    Named(u64),
    /// A wild card of the class with this number.
    Wild(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Card {
    /// In a fixed order, where it stands in the hand. Otherwise 0.
    pub place: usize,
    pub face: Face,
}

/// Sorted.
pub(super) type Pattern = Vec<Card>;

/// Each different way to take some cards of `pattern`, with those that are left.
pub(super) fn splits(pattern: &[Card]) -> Vec<(Pattern, Pattern)> {
    let mut splits = vec![(Vec::new(), Vec::new())];
    for run in pattern.chunk_by(Card::eq) {
        let with_run = |(taken, left): &(Pattern, Pattern), count| {
            ([taken, &run[..count]].concat(), [left, &run[count..]].concat())
        };
        let counts = |split| (0..=run.len()).map(move |count| with_run(split, count));
        splits = splits.iter().flat_map(counts).collect();
    }
    splits
}

/// Each different order of the sorted `cards`.
pub(super) fn arrangements<T: Copy + Eq>(cards: &[T]) -> Vec<Vec<T>> {
    if cards.is_empty() {
        return vec![Vec::new()];
    }
    let starting_with = |at: usize| {
        let rests = arrangements(&[&cards[..at], &cards[at + 1..]].concat());
        rests.into_iter().map(move |rest| [&[cards[at]], &rest[..]].concat())
    };
    let different = (0..cards.len()).filter(|&at| at == 0 || cards[at - 1] != cards[at]);
    different.flat_map(starting_with).collect()
}

/// The values that it names, each once.
pub(super) fn named(pattern: &[Card]) -> Vec<Face> {
    let faces = pattern.iter().map(|card| card.face);
    let mut named = Vec::from_iter(faces.filter(|face| matches!(face, Face::Named(_))));
    named.sort_unstable();
    named.dedup();
    named
}

pub(super) struct Patterns<'g> {
    game: &'g Game,
    watch: &'g Watch<'g>,
    /// The values of each.
    classes: Vec<Vec<u64>>,
    /// The values that may be named, each with its copies.
    nameable: Vec<(u64, usize)>,
    /// The patterns with their coefficients.
    list: Vec<(Vec<Face>, Residue)>,
    /// How many there are, once each is arranged.
    count: f64,
    cost: f64,
}

impl<'g> Patterns<'g> {
    /// The patterns have wild cards, unless the deck has so few copies that its own hands are less
    /// work.
    pub fn new(game: &'g Game, watch: &'g Watch<'g>) -> Option<Self> {
        let mut classes: BTreeMap<Vec<bool>, Vec<u64>> = BTreeMap::new();
        for &(value, _) in &game.deck {
            let listed = game.holdings.iter().map(|holding| holding.values.contains(&value));
            classes.entry(listed.collect()).or_default().push(value);
        }
        let wild = Self::within(game, watch, classes.into_values().collect(), f64::INFINITY);
        let most_cost = wild.as_ref().map_or(f64::INFINITY, |wild| wild.cost);
        Self::within(game, watch, Vec::new(), most_cost).or(wild)
    }

    fn within(
        game: &'g Game,
        watch: &'g Watch<'g>,
        classes: Vec<Vec<u64>>,
        most_cost: f64,
    ) -> Option<Self> {
        let usable = |&(value, copies): &(u64, Option<u32>)| {
            (value, copies.map_or(game.cards, |copies| game.cards.min(copies as usize)))
        };
        let nameable = game.deck.iter().map(usable);
        let nameable = nameable.filter(|&(_, copies)| classes.is_empty() || copies < game.cards);
        let nameable = nameable.collect();
        let mut patterns =
            Self { game, watch, classes, nameable, list: Vec::new(), count: 0.0, cost: 0.0 };
        patterns.name_from(0, &[], Residue::ONE, most_cost).map(|()| patterns)
    }

    /// Adds the patterns that start so, and name no more values before the one at `next`.
    fn name_from(
        &mut self,
        next: usize,
        start: &[Face],
        coefficient: Residue,
        most_cost: f64,
    ) -> Option<()> {
        let room = self.game.cards - start.len();
        self.fill_from(0, start, coefficient);
        (self.cost <= most_cost && self.watch.check(self.bytes()).is_ok()).then_some(())?;
        for at in (next..self.nameable.len()).take_while(|_| room > 0) {
            let (value, copies) = self.nameable[at];
            let is_dealt = self.classes.is_empty();
            for count in if is_dealt { 1..=copies.min(room) } else { copies + 1..=room } {
                let factor = if is_dealt { 1 } else { correction(count, copies) };
                let longer = [start, &vec![Face::Named(value); count]].concat();
                if self.may_be_kept(&longer) {
                    self.name_from(at + 1, &longer, coefficient * factor.into(), most_cost)?;
                }
            }
        }
        Some(())
    }

    /// Fills it up with wild cards, of the classes from `class` on.
    fn fill_from(&mut self, class: usize, start: &[Face], coefficient: Residue) {
        if start.len() < self.game.cards {
            for class in class..self.classes.len() {
                let longer = [start, &[Face::Wild(class)]].concat();
                if self.may_be_kept(&longer) {
                    self.fill_from(class, &longer, coefficient);
                }
            }
            return;
        }
        let cost_of_run = |run: &[Face]| {
            let (cards, values) = (run.len() as f64, self.values(&run[0]).len() as f64);
            (cards + 1.0) * (cards + 2.0) / 2.0 * values.powf(COST_OF_WILD * cards)
        };
        let orders = |cards: &[Face]| (1..=cards.len()).map(|k| k as f64).product::<f64>();
        let arranged = match self.game.rules.fixed_order {
            true => orders(start) / start.chunk_by(Face::eq).map(orders).product::<f64>(),
            false => 1.0,
        };
        self.cost += arranged * start.chunk_by(Face::eq).map(cost_of_run).product::<f64>();
        self.count += arranged;
        self.list.push((start.into(), coefficient));
    }

    /// Whether the holdings keep some hand that starts so.
    fn may_be_kept(&self, start: &[Face]) -> bool {
        let room = self.game.cards - start.len();
        self.game.holdings.iter().all(|holding| {
            let is_listed = |card: &&Face| holding.values.contains(&self.values(card)[0]);
            let held = start.iter().filter(is_listed).count();
            held <= *holding.cards.end() && held + room >= *holding.cards.start()
        })
    }

    pub fn bytes(&self) -> usize {
        (self.count * PATTERN_BYTES as f64) as usize
    }

    /// The values that a card can have.
    pub fn values<'a>(&'a self, card: &'a Face) -> &'a [u64] {
        match card {
            Face::Named(value) => std::slice::from_ref(value),
            Face::Wild(class) => &self.classes[*class],
        }
    }

    fn arranged(&self, faces: &[Face]) -> Vec<Pattern> {
        if !self.game.rules.fixed_order {
            return vec![faces.iter().map(|&face| Card { place: 0, face }).collect()];
        }
        let placed = |order: Vec<Face>| (0..).zip(order).map(|(place, face)| Card { place, face });
        arrangements(faces).into_iter().map(|order| placed(order).collect()).collect()
    }

    /// The patterns whose cards are all used, with their coefficients, by the cards that they name.
    pub fn used(&self, point: &Point) -> BTreeMap<Vec<Face>, BTreeMap<Pattern, Residue>> {
        let mut groups: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        let mut add = |used: Pattern, coefficient| {
            *groups.entry(named(&used)).or_default().entry(used).or_default() += coefficient;
        };
        let left_out = |run: &[Card]| {
            let weights =
                self.values(&run[0].face).iter().map(|&value| point.of_card(run[0].place, value));
            weight_of_copies(weights.sum(), run.len())
        };
        let arranged = self.list.iter().flat_map(|(faces, coefficient)| {
            self.arranged(faces).into_iter().map(move |pattern| (pattern, coefficient))
        });
        for (pattern, coefficient) in arranged {
            if self.game.rules.use_all {
                add(pattern, *coefficient);
                continue;
            }
            for (used, unused) in splits(&pattern).into_iter().filter(|(used, _)| !used.is_empty())
            {
                add(used, *coefficient * unused.chunk_by(Card::eq).map(left_out).product());
            }
        }
        groups
    }
}

/// (−1)^(k−c)·C(k−1, c), for k cards of a value that has c copies.
fn correction(cards: usize, copies: usize) -> i64 {
    let sign = if (cards - copies).is_multiple_of(2) { 1 } else { -1 };
    sign * num_integer::binomial(cards as i64 - 1, copies as i64)
}
