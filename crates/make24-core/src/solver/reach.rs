//! Every value that one hand reaches.

use rustc_hash::FxHashSet;

use super::Solver;
use super::memo::{Memoised, ValueTable};
use super::quota::hashed_bytes;
use super::search::Search;
use super::weigh::Weighed;
use crate::number::{Exact, Fast, Number};
use crate::{Expression, Fraction, Result};

#[derive(Clone, Debug, PartialEq)]
pub struct Reached {
    pub value: Exact,
    pub expressions: u64,
    /// The easiest of them.
    pub witness: Expression,
}

struct Entry {
    value: Exact,
    weighed: Weighed,
    /// The position of the split that has the easiest last binary step, where that is known.
    split: Option<u16>,
}

/// The bytes that [`Reach`] holds for each value, beside the tables.
pub(super) const REACHED_BYTES: usize = size_of::<Entry>();

/// The values of a hand, ascending. There may be millions, so witnesses are traced as they are read.
pub struct Reach<'s> {
    entries: Vec<Entry>,
    witness: &'s dyn Fn(&Entry) -> Result<Expression>,
}

impl Reach<'_> {
    /// Each value, with how many written expressions have it.
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&Exact, u64)> {
        self.entries.iter().map(|entry| (&entry.value, entry.weighed.tally.count))
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Reached>> {
        self.entries.iter().map(|entry| {
            Ok(Reached {
                value: entry.value.clone(),
                expressions: entry.weighed.tally.count,
                witness: (self.witness)(entry)?,
            })
        })
    }
}

type Reader<'a> = &'a mut dyn FnMut(&Reach<'_>);

impl Solver {
    /// Any two values of the hand may be compared here, so the bound is squared.
    fn lists_in_machine_numbers(&self, cards: &[Fraction]) -> bool {
        self.machine_numbers(&cards.repeat(2), &[])
    }

    /// Lets `read` have the values of `cards` that pass `keep`. The solver must want scores.
    pub fn reach<T>(
        &self,
        cards: &[Fraction],
        keep: &dyn Fn(&Exact) -> bool,
        read: impl FnOnce(&Reach<'_>) -> T,
    ) -> Result<T> {
        let (mut read, mut result) = (Some(read), None);
        self.reach_into(cards, keep, &mut |reach| result = read.take().map(|read| read(reach)))?;
        Ok(result.expect("a search that is not stopped is read"))
    }

    /// This is not generic, so that the search is compiled once.
    fn reach_into(
        &self,
        cards: &[Fraction],
        keep: &dyn Fn(&Exact) -> bool,
        read: Reader<'_>,
    ) -> Result<()> {
        let (quota, depth) = (&self.quota(), cards.len());
        match self.lists_in_machine_numbers(cards) {
            true => Search::<Fast>::new(self, quota, cards, true, depth)?.reach(keep, read),
            false => Search::<Exact>::new(self, quota, cards, true, depth)?.reach(keep, read),
        }
    }

    /// How many different values of `cards` pass `keep`.
    pub fn count_values(&self, cards: &[Fraction], keep: &dyn Fn(&Exact) -> bool) -> Result<usize> {
        let quota = &self.quota();
        let search = Search::<Exact>::new(self, quota, cards, true, cards.len())?;
        let account = quota.account();
        let values = search.selections().flat_map(|part| search.table(part).values.keys());
        let kept = values.filter(|value| keep(value) && account.hold(hashed_bytes::<&Exact>()));
        search.checked(kept.collect::<FxHashSet<_>>().len())
    }

    /// The value nearest to `target`, with a way to make it. Of two it takes the smaller in size,
    /// and then the positive.
    pub fn nearest(
        &self,
        cards: &[Fraction],
        target: Fraction,
    ) -> Result<Option<(Exact, Expression)>> {
        let quota = &self.quota();
        let signed = self.rules.needs_negatives(target);
        if self.lists_in_machine_numbers(cards) {
            Search::<Fast>::new(self, quota, cards, signed, cards.len())?.nearest(target)
        } else {
            Search::<Exact>::new(self, quota, cards, signed, cards.len())?.nearest(target)
        }
    }
}

impl<N: Memoised> Search<'_, N> {
    fn reach(&self, keep: &dyn Fn(&Exact) -> bool, read: Reader<'_>) -> Result<()> {
        let (selections, whole) = (&self.sub_hands.selections, self.sub_hands.whole());
        // No larger part needs the whole hand's values, so those that are not kept are never held.
        let (mut splits, account) = (Vec::new(), self.quota.account());
        let note = |at: usize, split: usize| {
            splits.resize(splits.len().max(at + 1), None);
            splits[at] = u16::try_from(split).ok();
        };
        let (of_whole, splits) =
            (self.build(whole, |value| keep(&value.to_exact()), note).0, &splits);
        account.hold(of_whole.len() * ValueTable::<N>::ENTRY_BYTES);
        let kept = || {
            let of_part = |&part| {
                let values =
                    if part == whole { &of_whole } else { &self.table(part).values }.iter();
                values.enumerate().map(move |(at, (value, tally))| Entry {
                    split: splits.get(at).copied().flatten().filter(|_| part == whole),
                    value: value.to_exact(),
                    weighed: self.weighed(part, self.tally_in(part, value, tally)),
                })
            };
            let all = selections.iter().flat_map(of_part);
            all.take_while(|_| self.quota.has_room(0)).filter(|entry| keep(&entry.value))
        };
        // Counting first spares a growing list, which would hold three times as much.
        let count = kept().count();
        account.hold(count * REACHED_BYTES);
        let mut entries = Vec::with_capacity(self.checked(count)?);
        entries.extend(kept());
        entries.sort_unstable_by(|a, b| {
            a.value.cmp(&b.value).then(a.weighed.part.cmp(&b.weighed.part))
        });
        entries.dedup_by(|later, first| {
            let same = later.value == first.value;
            if same {
                self.merge(&mut first.weighed, later.weighed);
                first.split = later.split.filter(|_| first.weighed.part == later.weighed.part);
            }
            same
        });
        let witness = &|entry: &Entry| {
            self.forget_if_large();
            self.easiest(entry.weighed, &N::from_exact(entry.value.clone()), entry.split)
        };
        read(&Reach { entries: self.checked(entries)?, witness });
        Ok(())
    }

    fn nearest(&self, target: Fraction) -> Result<Option<(Exact, Expression)>> {
        let values = self.selections().flat_map(|part| self.table(part).values.keys());
        let values = values.take_while(|_| self.quota.has_room(0));
        let rank = |value: &&N| {
            let value = value.to_exact();
            (value.sub(&Exact::given(target)).abs(), value.abs(), value.is_negative())
        };
        let Some(value) = self.checked(values.min_by_key(rank))? else { return Ok(None) };
        let tokens =
            self.first(value, Default::default(), true)?.expect("a listed value has an expression");
        Ok(Some((value.to_exact(), Expression::of(tokens, self.rules))))
    }
}
