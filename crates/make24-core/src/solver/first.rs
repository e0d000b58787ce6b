//! The early exit: any one solution, found by trying the most even splits first.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;

use super::Solver;
use super::allowance::{Allowance, hashed_bytes};
use super::memo::Memoised;
use super::search::{Node, Search};
use super::sieve::Absorb;
use super::ways::{Operand, Way};
use crate::card::fractions;
use crate::kept_witness::KeptWitness;
use crate::number::{Exact, Fast, Number, fast_is_exact};
use crate::{Binary, Expression, Fraction, Result, Token, Wanted, naturals, whole};

/// A larger hand is first folded down to this many cards, which two shared tables then cover.
pub const FOLDED_CARDS: usize = 8;
/// Foldings to try before the full search.
const FOLDINGS: u64 = 200;

/// The sizes of the sub-hands whose first solutions are kept. With fewer cards they are as quick to
/// find again.
pub(super) const KEPT_SIZES: RangeInclusive<usize> = 3..=KeptWitness::MOST_CARDS;

/// Whether the shared tables keep their first solutions.
pub(super) fn keeps_witnesses(wanted: Wanted) -> bool {
    wanted.witness && !wanted.easiest()
}

impl<N: Memoised> Search<'_, N> {
    /// The first solution in a fixed order. `spell` says whether its tokens are wanted.
    pub fn first(&self, target: &N, spell: bool) -> Result<Option<Vec<Token>>> {
        let mut tokens = Vec::with_capacity(if spell { 16 } else { 0 });
        let found = self.selections().any(|part| {
            self.operand(self.node(part), target).is_some_and(|root| {
                if spell { self.spell(&root, &mut tokens) } else { self.reaches(&root) }
            })
        });
        self.checked(found.then_some(tokens))
    }

    /// As `first`, but gives up unless the two halves of the hand meet.
    fn first_even(&self, target: &N) -> Result<Option<Vec<Token>>> {
        let mut tokens = Vec::with_capacity(32);
        let splits = self.splits(self.shape.whole()).iter();
        let mut even = splits.take_while(|split| self.shape.size(split.1) == FOLDED_CARDS / 2);
        let found = self.permits(target)
            && even.any(|&split| {
                let mut take = |way: Way<'_, N>| self.take(&way, &mut tokens);
                self.ways_across(split, target, Absorb::Some.into(), &mut take).is_break()
            });
        self.checked(found.then_some(tokens))
    }

    /// Whether the hand makes `value` by a last step that adds or subtracts.
    pub fn ends_in_sum(&self, value: &N) -> Result<bool> {
        let mut visit = |way: Way<'_, N>| match way {
            Way::Binary { op: Binary::Add | Binary::Sub, .. } if self.is_open(&way) => Break(()),
            _ => Continue(()),
        };
        let whole = self.node(self.shape.whole());
        self.checked(self.ways(whole, value, Absorb::Some.into(), &mut visit).is_break())
    }

    pub fn reaches(&self, operand: &Operand<'_, N>) -> bool {
        if operand.entry.is_some() {
            return true;
        }
        let question = (operand.node, operand.value.clone());
        let bytes = hashed_bytes::<(Node, N)>() + operand.value.heap_bytes();
        if self.dead_ends.borrow().contains(&question) || !self.answers.hold(bytes) {
            return false;
        }
        let mut visit = |way: Way<'_, N>| if self.is_open(&way) { Break(()) } else { Continue(()) };
        let found =
            self.ways(operand.node, operand.value, Absorb::Some.into(), &mut visit).is_break();
        if !found {
            self.dead_ends.borrow_mut().insert(question);
        }
        found
    }

    fn is_open(&self, way: &Way<'_, N>) -> bool {
        way.operands().iter().all(|operand| self.reaches(operand))
    }

    /// Appends the first solution of `operand`, if it has one.
    fn spell(&self, operand: &Operand<'_, N>, tokens: &mut Vec<Token>) -> bool {
        // A sub-hand's first solution is the same in every hand that a deck could deal.
        let entry = operand.entry.filter(|_| self.has_natural_cards);
        let Some(kept) = entry.and_then(|(table, at)| table.witnesses.get(at)) else {
            return self.spell_afresh(operand, tokens);
        };
        let cards = &naturals(&self.cards(operand.node.part)).expect("a deck could hold them");
        if let Some(known) = kept.tokens(cards) {
            tokens.extend(known);
            return true;
        }
        let start = tokens.len();
        let is_spelled = self.spell_afresh(operand, tokens);
        if is_spelled && !self.allowance.is_stopped() {
            kept.keep(&tokens[start..], cards);
        }
        is_spelled
    }

    fn spell_afresh(&self, operand: &Operand<'_, N>, tokens: &mut Vec<Token>) -> bool {
        let Operand { node, value, .. } = *operand;
        self.ways(node, value, Absorb::Some.into(), &mut |way| self.take(&way, tokens)).is_break()
    }

    /// Spells the way out, if its operands can be made.
    fn take(&self, way: &Way<'_, N>, tokens: &mut Vec<Token>) -> ControlFlow<()> {
        if !self.is_open(way) {
            return Continue(());
        }
        for operand in way.operands() {
            self.spell(operand, tokens);
        }
        tokens.push(match way {
            Way::Card(card) => Token::card(*card),
            Way::Numeral(numeral) => Token::Numeral(Box::new((*numeral).clone())),
            Way::Unary(op, _) => Token::Unary(*op),
            Way::Binary { op, .. } => Token::Binary(*op),
        });
        Break(())
    }
}

impl Solver {
    /// A solution by a cheap route that may miss: with the four operators alone, or by folding.
    pub(super) fn shortcut(
        &self,
        allowance: &Allowance<'_>,
        cards: &[Fraction],
        target: Fraction,
    ) -> Result<Option<Expression>> {
        if let Some(basic) = &self.basic {
            let plain = basic.solve_within(allowance, cards, &[target])?.remove(0).witness;
            let within_limit = plain.filter(|plain| plain.values(&self.rules).is_some());
            return Ok(within_limit.map(|plain| Expression::new(plain.tokens, &self.rules)));
        }
        if cards.len() <= FOLDED_CARDS || !self.rules.is_plain() {
            return Ok(None);
        }
        let Some((cards, target)) = naturals(cards).zip(whole(target)) else { return Ok(None) };
        for attempt in 0..FOLDINGS {
            let Some((mut hand, value, folded)) = self.fold(&cards, target, attempt) else {
                continue;
            };
            hand.insert(hand.partition_point(|&card| card < value), value);
            let (signed, depth) = (self.rules.needs_negatives(target), FOLDED_CARDS / 2);
            let found =
                if self.tuning.machine_numbers && fast_is_exact(&hand, target.unsigned_abs()) {
                    Search::<Fast>::new(self, allowance, &fractions(&hand), signed, depth)?
                        .first_even(&Fast::whole(target))?
                } else {
                    Search::<Exact>::new(self, allowance, &fractions(&hand), signed, depth)?
                        .first_even(&Exact::whole(target))?
                };
            if let Some(mut tokens) = found {
                let at = tokens.iter().position(|token| *token == Token::Card(value));
                let at = at.expect("the folded value is one of the cards");
                tokens.splice(at..=at, folded);
                return Ok(Some(Expression::new(tokens, &self.rules)));
            }
        }
        Ok(None)
    }

    /// Keeps seven cards and folds the rest into one whole number. The first attempt keeps an
    /// even spread and a small number, so that its tables are ones that other hands share. Later
    /// attempts draw their choices from a fixed sequence.
    fn fold(
        &self,
        cards: &[u64],
        target: i64,
        attempt: u64,
    ) -> Option<(Vec<u64>, u64, Vec<Token>)> {
        let mut state = attempt;
        let mut draw = |bound: usize| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (attempt > 0).then_some((state >> 33) as usize % bound)
        };
        let mut rest = cards.to_vec();
        let mut kept = Vec::with_capacity(FOLDED_CARDS);
        for k in (0..FOLDED_CARDS - 1).rev() {
            let spread = k * (cards.len() - 1) / (FOLDED_CARDS - 2);
            kept.push(rest.remove(draw(rest.len()).unwrap_or(spread)));
        }
        kept.sort_unstable();

        let ceiling = target.unsigned_abs().max(cards[cards.len() - 1]).min(i64::MAX as u64);
        let mut value = rest.pop()?;
        let mut tokens = Vec::with_capacity(2 * rest.len() + 1);
        tokens.push(Token::Card(value));
        while let Some(card) = rest.pop() {
            let (high, low) = (value.max(card), value.min(card));
            let result = |op| match op {
                Binary::Sub => Some(high - low),
                Binary::Div => (low > 0 && high % low == 0).then(|| high / low),
                Binary::Add => high.checked_add(low),
                Binary::Mul => high.checked_mul(low),
                Binary::Pow => None,
            };
            let order = [Binary::Sub, Binary::Div, Binary::Add, Binary::Mul];
            let steps = order.into_iter().cycle().skip(draw(4).unwrap_or(0)).take(4);
            let steps =
                steps.filter(|&op| self.rules.ops.has(op)).filter_map(|op| Some((op, result(op)?)));
            let allowed = |result: u64| {
                i64::try_from(result).is_ok_and(|r| self.rules.allows(&Exact::whole(r)))
            };
            let (op, result) =
                steps.filter(|step| allowed(step.1)).min_by_key(|&(_, r)| r == 0 || r > ceiling)?;
            tokens.insert(if card > value { 0 } else { tokens.len() }, Token::Card(card));
            tokens.push(Token::Binary(op));
            value = result;
        }
        Some((kept, value, tokens))
    }
}
