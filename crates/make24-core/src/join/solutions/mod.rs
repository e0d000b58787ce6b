//! Counts a hand's distinct solutions, from the reduced forms that its cards can simplify to:
//!
//! ```text
//! solutions(hand) = Σ forms(numbers + extras),   over the cards above 1 that stay as numbers,
//!                                                and the extras that the other cards can supply
//! ```
//!
//! The *extras* are the leaves 1 and [`OVER`], and a *bag* is the multiset of a form's leaves. Each
//! size of bag is one problem for the join, in the semiring [`Forms`]. The module [`spare`] says which
//! extras the other cards can supply.
//!
//! A target below zero takes those forms of its magnitude that can be negated: the ones that have a
//! subtraction, and any others whose spare cards can turn the sign. So it also needs the forms with no
//! subtraction, which are a second set of problems.
//!
//! **Time** for a hand is one read for each split of its cards, set of extras and target.

mod spare;

use std::borrow::Cow;

pub use self::spare::SPARE_BYTES;
use self::spare::{EXTRA_BITS, Extras, PER_ONE, Spares, Supply};
use super::cells::Cells;
use super::problem::Problem;
use super::semiring::{Forms, OVER};
use crate::deal::{Split, SubHand};
use crate::number::Number;
use crate::{
    Binary, Cancel, Deck, DeckJob, Exact, Multisets, Result, Rules, Steps, Tuning, Unary, Wanted,
};

/// Whether a minus can give any solution either sign.
fn negates(rules: &Rules) -> bool {
    rules.ops.unary.contains(Unary::Neg) && rules.unary_room() > 0 && rules.steps.allow_negatives()
}

/// The game that has the same forms with only some of the four operators, if those can be counted.
///
/// A minus turns sums into differences and back, and is no part of a form. Without `add` or `mul`, a
/// form such as `a+b` may still come of `a-(0-b)`. Whether it can depends on the form and not only on
/// the spare cards, so those games are not counted.
pub fn game_of_forms<'g>(game: &DeckJob<'g>) -> Option<DeckJob<'g>> {
    let (ops, sums) = (game.rules.ops, Binary::Add | Binary::Sub);
    let mut basic = ops.basic();
    if negates(&game.rules) && !ops.binary.is_disjoint(sums) {
        basic.binary |= sums;
    }
    let is_counted = ops.keeps_values_bounded()
        && ops.notation.is_empty()
        && (basic.has(Binary::Add) || !basic.has(Binary::Sub))
        && (basic.has(Binary::Mul) || !basic.has(Binary::Div));
    is_counted.then_some(DeckJob { rules: Rules { ops: basic, ..game.rules }, ..*game })
}

/// The bags of this many leaves that a hand could simplify to. An extra that is not a dealt 1 takes
/// two cards, so the larger bags have fewer extras.
fn bags(game: &DeckJob<'_>, leaves: usize) -> Option<Multisets> {
    let deck = game.hands.deck();
    let dealt = deck.copies_of(1).map_or(leaves, |copies| copies as usize);
    let most = leaves.min(dealt + game.cards - leaves) as u32;
    // OVER with whole divisors is a fraction, which a game of whole steps forbids.
    let has_over = game.rules.steps == Steps::Any && game.rules.ops.has(Binary::Div);
    let extras = if has_over { &[OVER, 1][..] } else { &[1] };
    let extras = extras.iter().filter(|_| most > 0).map(|&extra| (extra, Some(most)));
    let deck = Deck::new(extras.chain(deck.iter().filter(|&(card, _)| card > 1))).ok()?;
    Some(Multisets::new(deck, leaves)).filter(|bags| bags.count(leaves) > 0)
}

/// Whether `target` needs the forms of the game's operators, or else those that have no subtraction.
fn needs_forms(rules: &Rules, target: i64, subtracts: bool) -> bool {
    let needs_subtraction = target < 0 && !negates(rules);
    rules.allows(&Exact::whole(target))
        && if needs_subtraction { rules.ops.has(Binary::Sub) } else { subtracts }
}

/// The bags of one size, with one set of operators.
pub struct FormProblem<'g> {
    pub problem: Problem<'g>,
    /// The operators of the forms. Any step is allowed with them.
    pub rules: Rules,
    /// This is false in the second set of problems.
    subtracts: bool,
    whole_operands: bool,
    /// How many times the totals count each form.
    scale: i64,
}

impl FormProblem<'_> {
    pub fn semiring(&self) -> Forms {
        Forms::new(self.rules, self.problem.cards(), self.whole_operands)
    }
}

/// The problems that count the reduced forms, in the order in which they are run.
pub fn problems<'g>(game: &DeckJob<'g>) -> Vec<FormProblem<'g>> {
    let Some(of_forms) = game_of_forms(game) else { return Vec::new() };
    let mut problems = Vec::new();
    for subtracts in [true, false] {
        let targets = game.targets.iter().filter(|&&at| needs_forms(&game.rules, at, subtracts));
        let mut magnitudes: Vec<i64> = targets.map(|target| target.abs()).collect();
        magnitudes.sort_unstable();
        magnitudes.dedup();
        let mut rules = Rules { ops: of_forms.rules.ops, ..Rules::CLASSIC };
        if !subtracts {
            rules.ops.binary -= Binary::Sub;
        }
        let problem = |leaves| {
            let problem = Problem {
                hands: Cow::Owned(bags(&of_forms, leaves)?),
                order: game.rules.order,
                sizes: leaves..=leaves,
                targets: magnitudes.clone().into(),
                raised_cut: None,
                streams_inside: false,
                settles: false,
                wanted: Wanted::NONE,
            };
            let whole_operands = game.rules.steps != Steps::Any;
            Some(FormProblem {
                problem,
                rules,
                subtracts,
                whole_operands,
                scale: Forms::scale(leaves),
            })
        };
        problems.extend((1..=game.cards).filter(|_| !magnitudes.is_empty()).filter_map(problem));
    }
    problems
}

/// Locates the bags that have the same extras and the same count of numbers, whose ids are consecutive.
#[derive(Clone, Copy)]
struct BagRun {
    problem: usize,
    /// The id of the last such bag. Any other is before it by the [`SubHand::later`] of its numbers,
    /// which is the same in every deck that has those numbers.
    last: usize,
}

/// Locates bags and targets in the problems of one set of operators.
struct BagIndex {
    /// The runs by their count of numbers, and then by the bit of their extras.
    runs: Vec<[Option<BagRun>; EXTRA_BITS]>,
    /// For each of the game's targets, its position in these problems.
    positions: Vec<Option<usize>>,
}

impl BagIndex {
    fn new(game: &DeckJob<'_>, problems: &[FormProblem<'_>], subtracts: bool) -> Self {
        let mut runs = vec![[None; EXTRA_BITS]; game.cards + 1];
        let mut magnitudes: &[i64] = &[];
        for (at, FormProblem { problem, .. }) in
            problems.iter().enumerate().filter(|(_, forms)| forms.subtracts == subtracts)
        {
            let (bags, deck, leaves) = (&problem.hands, problem.hands.deck(), problem.cards());
            magnitudes = &problem.targets;
            for (ones, overs) in
                (0..=leaves).flat_map(|ones| (0..=leaves - ones).map(move |overs| (ones, overs)))
            {
                let numbers = leaves - ones - overs;
                let with = |bag: SubHand, (extra, count): (u64, usize)| {
                    let rank = deck.rank_of(extra).filter(|&at| deck.usable(at, count) == count);
                    (0..count).try_fold(bag, |bag, _| Some(bags.with_lower(bag, rank?)))
                };
                let bag = [(1, ones), (OVER, overs)]
                    .into_iter()
                    .try_fold(SubHand { size: numbers, later: 0 }, with);
                let last = bag.and_then(|bag| bags.count(leaves).checked_sub(1 + bag.later));
                runs[numbers][ones * PER_ONE + overs] =
                    last.map(|last| BagRun { problem: at, last: last as usize });
            }
        }
        let position = |&target: &i64| {
            let is_needed = needs_forms(&game.rules, target, subtracts);
            magnitudes.binary_search(&target.abs()).ok().filter(|_| is_needed)
        };
        Self { runs, positions: game.targets.iter().map(position).collect() }
    }
}

pub struct Solutions<'g> {
    game: DeckJob<'g>,
    pub problems: Vec<FormProblem<'g>>,
    all: BagIndex,
    unsubtracted: BagIndex,
    spares: Spares<'g>,
}

impl<'g> Solutions<'g> {
    /// `tuning` is for the searches of spare cards.
    pub fn new(game: DeckJob<'g>, tuning: Tuning, cancel: &Cancel) -> Result<Self> {
        let problems = problems(&game);
        let signed = problems.iter().any(|forms| !forms.subtracts);
        let rules = game_of_forms(&game).expect("the join counts these solutions").rules;
        Ok(Self {
            game,
            all: BagIndex::new(&game, &problems, true),
            unsubtracted: BagIndex::new(&game, &problems, false),
            spares: Spares::new(game.hands, game.cards, rules, signed, tuning, cancel)?,
            problems,
        })
    }

    /// The count for each target, once `cells` hold the whole of each problem.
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
                let spare =
                    lowest.iter().rfold(rest, |rest, card| hands.with_lower(rest, rank(card)));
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
        BagIndex { runs, positions }: &BagIndex,
        cells: &[Cells],
        numbers: SubHand,
        mut extras: Extras,
        mut add: impl FnMut(usize, i64),
    ) {
        while extras != 0 {
            let run = runs[numbers.size][extras.trailing_zeros() as usize];
            extras &= extras - 1;
            let Some(BagRun { problem, last }) = run else { continue };
            let (targets, scale) =
                (self.problems[problem].problem.targets.len(), self.problems[problem].scale);
            for (at, position) in positions.iter().enumerate() {
                if let Some(position) = position {
                    let cell = (last - numbers.later as usize) * targets + position;
                    add(at, cells[problem].count(cell, scale).cast_signed());
                }
            }
        }
    }
}
