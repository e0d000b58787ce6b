//! Counts a hand's distinct solutions from the reduced forms of what it can leave:
//!
//! ```text
//! solutions(hand) = Σ reduced(numbers + extras),  over the numbers above 1 that it keeps,
//!                                                 and the extras that its spare cards supply
//! ```
//!
//! *Extras* are leaves 1 and OVER. [`Forms`] weighs each size of bag in a layer of its
//! own, and [`spare`] says what is supplied. A target below zero takes the forms of its
//! magnitude that can be negated: those with a subtraction, and the others where the spare cards can
//! turn the sign. So it needs the forms with no subtraction too, which are a second set of layers.

mod spare;

use std::borrow::Cow;

pub(super) use self::spare::SPARE_BYTES;
use self::spare::{EXTRA_BITS, Extras, PER_ONE, Spares, Supply};
use super::run::{Cells, Layer};
use super::weights::{Forms, OVER};
use crate::DeckJob;
use crate::deal::{Split, SubHand};
use crate::number::Number;
use crate::{Binary, Cancel, Deck, Exact, Multisets, Result, Rules, Steps, Tuning};

/// The bags of this many leaves that a hand could leave. Beyond the 1s that were dealt, an extra
/// takes two cards, so the larger bags have fewer.
fn bags(game: &DeckJob<'_>, leaves: usize) -> Option<Multisets> {
    let deck = game.hands.deck();
    let dealt = deck.copies_of(1).map_or(leaves, |copies| copies as usize);
    let most = leaves.min(dealt + game.cards - leaves) as u32;
    // OVER and whole divisors make a fraction.
    let extras = if game.rules.steps == Steps::Any { &[OVER, 1][..] } else { &[1] };
    let extras = extras.iter().filter(|_| most > 0).map(|&extra| (extra, Some(most)));
    let deck = Deck::new(extras.chain(deck.iter().filter(|&(card, _)| card > 1))).ok()?;
    Some(Multisets::new(deck, leaves)).filter(|bags| bags.count(leaves) > 0)
}

/// Whether some step may give `target`.
fn may_be_made(rules: &Rules, target: i64) -> bool {
    rules.allows(&Exact::whole(target))
}

/// The bags of one size, with one set of operators.
pub(super) struct FormLayer<'g> {
    pub layer: Layer<'g>,
    subtracts: bool,
    whole_operands: bool,
}

impl FormLayer<'_> {
    /// The operators of the forms. Any step is allowed with them.
    pub fn rules(&self) -> Rules {
        let mut rules = Rules::CLASSIC;
        if !self.subtracts {
            rules.ops.binary -= Binary::Sub;
        }
        rules
    }

    pub fn weights(&self) -> Forms {
        Forms::new(self.rules(), self.layer.cards(), self.whole_operands)
    }
}

/// The layers that weigh the reduced forms, in the order in which they are run.
pub(super) fn layers<'g>(game: &DeckJob<'g>) -> Vec<FormLayer<'g>> {
    let mut layers = Vec::new();
    for subtracts in [true, false] {
        let targets = game.targets.iter().filter(|&&target| subtracts || target < 0);
        let targets = targets.filter(|&&target| may_be_made(&game.rules, target));
        let mut magnitudes: Vec<i64> = targets.map(|target| target.abs()).collect();
        magnitudes.sort_unstable();
        magnitudes.dedup();
        let layer = |leaves| {
            let layer = Layer {
                hands: Cow::Owned(bags(game, leaves)?),
                order: game.rules.order,
                sizes: leaves..=leaves,
                targets: magnitudes.clone().into(),
                raised_cut: None,
                is_traced: false,
            };
            Some(FormLayer { layer, subtracts, whole_operands: game.rules.steps != Steps::Any })
        };
        layers.extend((1..=game.cards).filter(|_| !magnitudes.is_empty()).filter_map(layer));
    }
    layers
}

/// Where the bags with some extras and some count of numbers are.
#[derive(Clone, Copy)]
struct Shelf {
    layer: usize,
    /// The id of the last of them. Each other lies before it by the `later` of its numbers, which is
    /// the same in every deck that has those numbers.
    last: usize,
}

/// The layers of one set of operators.
struct Shelves {
    /// By the count of numbers, then the bit of the extras.
    shelves: Vec<[Option<Shelf>; EXTRA_BITS]>,
    /// For each of the game's targets, its position in these layers.
    positions: Vec<Option<usize>>,
}

impl Shelves {
    fn new(game: &DeckJob<'_>, layers: &[FormLayer<'_>], subtracts: bool) -> Self {
        let mut shelves = vec![[None; EXTRA_BITS]; game.cards + 1];
        let mut magnitudes: &[i64] = &[];
        for (at, FormLayer { layer, .. }) in
            layers.iter().enumerate().filter(|(_, forms)| forms.subtracts == subtracts)
        {
            let (bags, leaves) = (&layer.hands, layer.cards());
            magnitudes = &layer.targets;
            for (ones, overs) in
                (0..=leaves).flat_map(|ones| (0..=leaves - ones).map(move |overs| (ones, overs)))
            {
                let numbers = leaves - ones - overs;
                let with = |bag: SubHand, (extra, count): (u64, usize)| {
                    let rank = || {
                        bags.deck()
                            .rank_of(extra)
                            .filter(|&rank| bags.deck().usable(rank, count) == count)
                    };
                    (0..count).try_fold(bag, |bag, _| Some(bags.with_lower(bag, rank()?)))
                };
                let bag = [(1, ones), (OVER, overs)]
                    .into_iter()
                    .try_fold(SubHand { size: numbers, later: 0 }, with);
                let last = bag.and_then(|bag| bags.count(leaves).checked_sub(1 + bag.later));
                shelves[numbers][ones * PER_ONE + overs] =
                    last.map(|last| Shelf { layer: at, last: last as usize });
            }
        }
        let position = |&target: &i64| {
            let is_needed = may_be_made(&game.rules, target) && (subtracts || target < 0);
            magnitudes.binary_search(&target.abs()).ok().filter(|_| is_needed)
        };
        Self { shelves, positions: game.targets.iter().map(position).collect() }
    }
}

pub(super) struct Solutions<'g> {
    game: DeckJob<'g>,
    pub layers: Vec<FormLayer<'g>>,
    /// For each layer, its number of targets and the scale of its counts.
    measures: Vec<(usize, i64)>,
    all: Shelves,
    unsubtracted: Shelves,
    spares: Spares<'g>,
}

impl<'g> Solutions<'g> {
    /// `tuning` is for the searches of spare cards.
    pub fn new(game: DeckJob<'g>, tuning: Tuning, cancel: &Cancel) -> Result<Self> {
        let layers = layers(&game);
        let signed = game.rules.needs_negatives(game.targets[0]);
        let measure = |FormLayer { layer, .. }: &FormLayer<'_>| {
            (layer.targets.len(), Forms::scale(layer.cards()))
        };
        Ok(Self {
            game,
            measures: layers.iter().map(measure).collect(),
            all: Shelves::new(&game, &layers, true),
            unsubtracted: Shelves::new(&game, &layers, false),
            spares: Spares::new(game.hands, game.cards, game.rules, signed, tuning, cancel)?,
            layers,
        })
    }

    /// The count for each target, once `cells` hold the whole of each layer.
    pub fn count(&self, cells: &[Cells], hand: &[u64]) -> Vec<i64> {
        let DeckJob { hands, targets, .. } = self.game;
        let mut counts = vec![0; targets.len()];
        let mut add = |numbers: SubHand, Supply { extras, with_either_sign }: Supply| {
            self.each_count(&self.all, cells, numbers, extras, |at, forms| counts[at] += forms);
            if targets[0] < 0 {
                let unsigned = extras & !with_either_sign;
                let take_back = |at: usize, forms| counts[at] -= forms;
                self.each_count(&self.unsubtracted, cells, numbers, unsigned, take_back);
            }
        };

        let (lowest, numbers) = hand.split_at(hand.partition_point(|&card| card <= 1));
        hands.each_split(numbers, |Split { taken, rest, .. }| {
            if taken.size > 0 {
                let rank = |&card| hands.deck().rank_of(card).expect("the deck deals this hand");
                let spare = lowest
                    .iter()
                    .rev()
                    .map(rank)
                    .fold(rest, |rest, rank| hands.with_lower(rest, rank));
                add(taken, self.spares.get(spare).supply);
            }
        });
        let zero = targets.binary_search(&0).ok();
        if zero.is_some() || self.may_need_no_numbers(hand) {
            let spare = self.spares.of_hand(hand);
            add(SubHand::EMPTY, spare.supply);
            zero.into_iter().for_each(|at| counts[at] += i64::from(spare.simplifies_to_zero));
        }
        counts
    }

    /// Whether some target is small enough for the extras alone: k of them make less than 2^k.
    fn may_need_no_numbers(&self, hand: &[u64]) -> bool {
        let most_extras = (hand.len() + hand.iter().filter(|&&card| card == 1).count()) / 2;
        let targets = self.game.targets;
        let limit = 1 << most_extras;
        targets
            .get(targets.partition_point(|&target| target <= -limit))
            .is_some_and(|&target| target < limit)
    }

    /// Gives `add` the position of each target, with the reduced forms of each of these bags.
    #[inline]
    fn each_count(
        &self,
        Shelves { shelves, positions }: &Shelves,
        cells: &[Cells],
        numbers: SubHand,
        mut extras: Extras,
        mut add: impl FnMut(usize, i64),
    ) {
        while extras != 0 {
            let shelf = shelves[numbers.size][extras.trailing_zeros() as usize];
            extras &= extras - 1;
            let Some(Shelf { layer, last }) = shelf else { continue };
            let (targets, scale) = self.measures[layer];
            for (at, position) in positions.iter().enumerate() {
                if let Some(position) = position {
                    let cell = (last - numbers.later as usize) * targets + position;
                    add(at, cells[layer].count(cell, scale).cast_signed());
                }
            }
        }
    }
}
