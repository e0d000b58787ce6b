//! The early exit: any one solution, found by trying the most even splits first.

use std::ops::ControlFlow::{self, Break, Continue};

use super::FOLDED_CARDS;
use super::memo::Memoised;
use super::quota::hashed_bytes;
use super::search::{Node, Search};
use super::sieve::FreeValues;
use super::ways::{Operand, Way};
use crate::deal::SubHandId;
use crate::witness::Tokens;
use crate::{Binary, Result, Token};

/// A place in the order in which solutions are sought: the position of a selection, and of one of its
/// splits.
#[derive(Clone, Copy, Default)]
pub(super) struct Start {
    pub selection: usize,
    pub split: usize,
}

impl<N: Memoised> Search<'_, N> {
    /// The first solution from `start` on, in a fixed order. `spell` says whether its tokens are wanted.
    pub fn first(&self, target: &N, start: Start, spell: bool) -> Result<Option<Tokens>> {
        let mut split = start.split;
        self.checked(self.selections().skip(start.selection).find_map(|part| {
            let (split, root) =
                (std::mem::take(&mut split), self.operand(self.node(part), target)?);
            match spell {
                true if split > 0 => self.spell_from(&root, split),
                true => self.spell(&root),
                false => self.reaches(&root).then(Tokens::default),
            }
        }))
    }

    /// The first solution in which the two halves of the hand meet, if there is one.
    pub fn first_even(&self, target: &N) -> Result<Option<Tokens>> {
        let splits = self.splits(self.sub_hands.whole());
        let even = splits.partition_point(|split| self.sub_hands.size(split.1) == FOLDED_CARDS / 2);
        self.checked(self.first_across(&splits[..even], target))
    }

    /// The first solution whose last step is across one of these splits.
    pub fn first_across(&self, splits: &[(SubHandId, SubHandId)], value: &N) -> Option<Tokens> {
        let (mut tokens, sieve) = (None, FreeValues::Some.into());
        if self.permits(value) {
            _ = self.ways_across(splits, value, sieve, &mut |way| self.take(&way, &mut tokens));
        }
        tokens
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

    /// The first solution of `operand`, if it has one.
    #[inline(always)]
    pub fn spell(&self, operand: &Operand<'_, N>) -> Option<Tokens> {
        let Some((table, at)) = operand.entry else { return self.spell_from(operand, 0) };
        // A sub-hand's first solution is the same in every hand that a deck could deal.
        let kept = table.witnesses.get(at).zip(table.small_cards);
        kept.and_then(|(kept, cards)| kept.get(cards)).or_else(|| {
            let split = table.split_starts.partition_point(|&start| start <= at).saturating_sub(1);
            let tokens = self.spell_from(operand, split).filter(|_| !self.quota.is_stopped())?;
            kept.into_iter().for_each(|(kept, cards)| kept.keep(&tokens, cards));
            Some(tokens)
        })
    }

    /// The same, where no solution comes before the split at this position. Unless that is the first,
    /// only binary steps are tried.
    #[inline(never)]
    fn spell_from(
        &self,
        &Operand { node, value, .. }: &Operand<'_, N>,
        split: usize,
    ) -> Option<Tokens> {
        if split > 0 {
            return self.first_across(self.splits(node.part).get(split..)?, value);
        }
        let mut tokens = None;
        _ = self
            .ways(node, value, FreeValues::Some.into(), &mut |way| self.take(&way, &mut tokens));
        tokens
    }

    /// Spells the way out, if its operands can be made.
    fn take(&self, way: &Way<'_, N>, taken: &mut Option<Tokens>) -> ControlFlow<()> {
        if !self.is_open(way) {
            return Continue(());
        }
        let mut tokens = Tokens::default();
        for operand in way.operands() {
            // Only a search that has been stopped fails here.
            tokens.append(self.spell(operand).map_or(Break(()), Continue)?);
        }
        tokens.append(Tokens::from(match way {
            Way::Card(card) => Token::card(*card),
            Way::Numeral(numeral) => Token::Numeral(Box::new((*numeral).clone())),
            Way::Unary(op, _) => Token::Unary(*op),
            Way::Binary { op, .. } => Token::Binary(*op),
        }));
        *taken = Some(tokens);
        Break(())
    }
}
