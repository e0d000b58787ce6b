//! The steps whose result does not depend on one of their operands, such as `0*x` and `x^0`.
//!
//! Such a step cannot be solved for that operand, so the join and the solver both sum over its
//! values instead. This is the one list of them.

use std::ops::ControlFlow::Continue;

use super::Unaries;
use crate::number::Number;
use crate::{Binary, Deck, Exact, Numeral, Rules};

/// [`Annihilator::least_cards`] is called for every plan, so it tries only this many card values.
const MOST_TRIED_CARDS: usize = 128;

/// A step whose result follows from one operand, the *known* one. The other operand is *free*.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Annihilator {
    pub op: Binary,
    /// The known operand stands on the left.
    pub known_first: bool,
    pub known: i64,
    pub result: i64,
}

/// Lower bounds on the cards that stand around the free operand of an annihilator.
#[derive(Clone, Copy)]
pub(crate) struct LeastCards {
    /// The cards that make the known operand.
    pub known: usize,
    /// The cards that turn the result into a target.
    pub outside: usize,
}

impl Annihilator {
    const ALL: [Self; 8] = {
        const fn of(op: Binary, known_first: bool, known: i64, result: i64) -> Annihilator {
            Annihilator { op, known_first, known, result }
        }
        [
            of(Binary::Mul, true, 0, 0),
            of(Binary::Mul, false, 0, 0),
            of(Binary::Div, true, 0, 0),
            of(Binary::Pow, true, 0, 0),
            of(Binary::Pow, true, 1, 1),
            of(Binary::Pow, true, -1, 1),
            of(Binary::Pow, true, -1, -1),
            of(Binary::Pow, false, 0, 1),
        ]
    };

    /// The annihilators that the rules allow. Where `0*x` may be rearranged into `x*0`, only the
    /// second is listed, and it stands for both.
    pub fn all(rules: &Rules) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|this| {
            let is_mirror = this.known_first && this.op.commutes() && !rules.order.is_fixed();
            rules.ops.has(this.op) && rules.allows(&Exact::from(this.result)) && !is_mirror
        })
    }

    /// Whether a step with this operator, known operand and result has a free operand.
    pub fn exists(op: Binary, known_first: bool, known: i64, result: i64) -> bool {
        Self::ALL.contains(&Self { op, known_first, known, result })
    }

    /// Each bound is found by trying single cards, and is two where none of them will do.
    pub fn least_cards(self, rules: &Rules, deck: &Deck, targets: &[i64]) -> LeastCards {
        let with_unaries = |value: Exact| {
            let mut values = Vec::new();
            Unaries::each_result(rules, value, &mut |_, result| values.push(result));
            values
        };
        let mut of_one_card = Vec::new();
        for &card in deck.values().iter().take(MOST_TRIED_CARDS) {
            of_one_card.extend(with_unaries(card.cast_signed().into()));
            _ = Numeral::each(&[card], rules, |allowed| {
                of_one_card.extend(allowed.into_iter().flat_map(|(_, leaf)| with_unaries(leaf)));
                Continue(())
            });
        }
        let has_untried = deck.values().len() > MOST_TRIED_CARDS;
        let is_one_card = of_one_card.contains(&self.known.into())
            || (has_untried && !rules.ops.unary.is_empty());

        let is_target = |value: &Exact| {
            value.to_i64().is_some_and(|value| targets.binary_search(&value).is_ok())
        };
        let is_one_card_away = |result: &Exact| {
            let steps = |op, leaf| [rules.binary(op, result, leaf), rules.binary(op, leaf, result)];
            let made = of_one_card
                .iter()
                .flat_map(|leaf| rules.ops.binary.iter().flat_map(move |op| steps(op, leaf)));
            made.flatten().any(|value| with_unaries(value).iter().any(is_target))
        };
        let results = with_unaries(self.result.into());
        let outside = match results.iter().any(is_target) {
            true => 0,
            false => 2 - usize::from(has_untried || results.iter().any(is_one_card_away)),
        };
        LeastCards { known: 2 - usize::from(is_one_card), outside }
    }
}
