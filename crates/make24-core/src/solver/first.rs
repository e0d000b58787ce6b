//! The early exit: any one solution, found by trying the most even splits first.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;

use super::FOLDED_CARDS;
use super::memo::Memoised;
use super::quota::hashed_bytes;
use super::search::{Node, Search};
use super::sieve::FreeValues;
use super::ways::{Operand, Way};
use crate::instructions::each_where;
use crate::score::{is_whole, nearest_whole};
use crate::{Binary, Fraction, Result, Token, naturals, whole};

/// It pays to read whole tables for this many targets, if they fill this share of their range.
const LEAST_TARGETS: usize = 64;
const LEAST_SHARE_OF_RANGE: f64 = 0.25;

/// The first solutions that the tables of a hand's selections give.
#[derive(Default)]
pub(super) struct TabledSolutions {
    lowest: i64,
    /// The solution of each target from the lowest, which is empty if no table has the target.
    tokens: Vec<Vec<Token>>,
    /// Any other solution uses at least this many cards.
    pub least_other_cards: usize,
}

impl TabledSolutions {
    /// The range of some sorted targets, if they are many, close together, and whole numbers from zero up.
    pub fn range_of(targets: &[Fraction]) -> Option<RangeInclusive<i64>> {
        let lowest = u32::try_from(whole(targets[0])?).ok()?;
        let highest = u32::try_from(whole(targets[targets.len() - 1])?).ok()?;
        let is_suited = targets.len() >= LEAST_TARGETS
            && targets.len() as f64 >= LEAST_SHARE_OF_RANGE * f64::from(highest - lowest)
            && targets.iter().all(Fraction::is_integer);
        is_suited.then_some(lowest.into()..=highest.into())
    }

    /// The solution of one of those targets, if there is one here.
    pub fn take(&mut self, target: Fraction) -> Option<Vec<Token>> {
        let tokens = self.tokens.get_mut((target.numer() - self.lowest) as usize)?;
        Some(std::mem::take(tokens)).filter(|tokens| !tokens.is_empty())
    }
}

impl<N: Memoised> Search<'_, N> {
    /// The first solution in a fixed order, among the selections of at least `least_cards`. `spell` says
    /// whether its tokens are wanted.
    pub fn first(&self, target: &N, least_cards: usize, spell: bool) -> Result<Option<Vec<Token>>> {
        let mut tokens = Vec::with_capacity(if spell { 16 } else { 0 });
        let selections = &self.sub_hands.selections;
        let start = selections.partition_point(|&part| self.sub_hands.size(part) < least_cards);
        let found = selections[start..].iter().copied().any(|part| {
            self.operand(self.node(part), target).is_some_and(|root| {
                if spell { self.spell(&root, &mut tokens) } else { self.reaches(&root) }
            })
        });
        self.checked(found.then_some(tokens))
    }

    /// The first solutions of all the `targets` that a selection with a table makes. It reads each table
    /// once from end to end, which is far quicker than looking up many targets in it.
    pub fn first_of_each(&self, targets: RangeInclusive<i64>) -> Result<TabledSolutions> {
        let (lowest, highest, depth) = (*targets.start(), *targets.end(), self.depth.get());
        let mut tokens = Vec::from_iter(targets.map(|_| Vec::new()));
        for part in self.selections().take_while(|&part| self.sub_hands.size(part) <= depth) {
            let (table, node, cards) = (self.table(part), self.node(part), self.cards(part));
            let (estimates, cards) = (table.estimates.as_flattened(), naturals(&cards));
            let is_target =
                |_, &x: &f64| (lowest as f64 <= x) & (x <= highest as f64) & is_whole(x);
            each_where(&estimates[..table.values.len()], is_target, |at, &estimate| {
                let target = nearest_whole(estimate).cast_signed();
                let (tokens, value) = (&mut tokens[(target - lowest) as usize], &N::whole(target));
                if tokens.is_empty() && (N::IS_MACHINE || table.value(at) == value) {
                    let kept = table.witnesses.get(at).zip(cards.as_ref());
                    match kept.and_then(|(kept, cards)| kept.tokens(cards)) {
                        Some(known) => tokens.extend(known),
                        None => {
                            self.spell(&Operand { node, value, entry: Some((table, at)) }, tokens);
                        }
                    }
                }
            });
        }
        self.checked(TabledSolutions { lowest, tokens, least_other_cards: depth + 1 })
    }

    /// The first solution in which the two halves of the hand meet, if there is one.
    pub fn first_even(&self, target: &N) -> Result<Option<Vec<Token>>> {
        let mut tokens = Vec::with_capacity(32);
        let splits = self.splits(self.sub_hands.whole());
        let even =
            splits.iter().take_while(|split| self.sub_hands.size(split.1) == FOLDED_CARDS / 2);
        let even = &splits[..even.count()];
        let mut take = |way: Way<'_, N>| self.take(&way, &mut tokens);
        let found = self.permits(target)
            && self.ways_across(even, target, FreeValues::Some.into(), &mut take).is_break();
        self.checked(found.then_some(tokens))
    }

    /// Whether the hand makes `value` by a last step that adds or subtracts.
    pub fn ends_in_sum(&self, value: &N) -> Result<bool> {
        let mut visit = |way: Way<'_, N>| match way {
            Way::Binary { op: Binary::Add | Binary::Sub, .. } if self.is_open(&way) => Break(()),
            _ => Continue(()),
        };
        let whole = self.node(self.sub_hands.whole());
        self.checked(self.ways(whole, value, FreeValues::Some.into(), &mut visit).is_break())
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
            self.ways(operand.node, operand.value, FreeValues::Some.into(), &mut visit).is_break();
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
        if is_spelled && !self.quota.is_stopped() {
            kept.keep(&tokens[start..], cards);
        }
        is_spelled
    }

    fn spell_afresh(&self, operand: &Operand<'_, N>, tokens: &mut Vec<Token>) -> bool {
        let Operand { node, value, .. } = *operand;
        self.ways(node, value, FreeValues::Some.into(), &mut |way| self.take(&way, tokens))
            .is_break()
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
