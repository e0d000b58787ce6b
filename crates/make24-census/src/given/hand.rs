//! Chooses the methods for one given hand. To those that work on a deck, it is the only hand of a
//! deck of its own cards.

use make24_core::{
    Cancel, Deck, DeckJob, Fraction, Multisets, Outcome, Result, Rules, Tuning, Wanted, Watch,
    naturals, whole,
};

use crate::methods::{Choice, Hands, Job, MethodLimits, Pipeline, choices};

/// The solver counts a smaller hand before another method has built its tables.
const LEAST_DECK_CARDS: usize = 7;
/// The share of one hand's memory that the other methods' tables may take. The rest is for their
/// searches, and for the error of their estimates.
const SHARE_FOR_TABLES: f64 = 0.6;

pub(super) struct GivenHand<'a> {
    rules: Rules,
    wanted: Wanted,
    cards: &'a [Fraction],
    targets: &'a [Fraction],
    own_deck: Option<OwnDeck>,
}

/// A given hand and its targets, in the types of a census.
struct OwnDeck {
    hands: Multisets,
    cards: Vec<u64>,
    targets: Vec<i64>,
}

impl OwnDeck {
    fn new(rules: &Rules, cards: &[Fraction], targets: &[Fraction]) -> Option<Self> {
        let mut cards = naturals(cards)?.into_vec();
        rules.space().arrange(&mut cards);
        let mut sorted = cards.clone();
        sorted.sort_unstable();
        let runs = sorted.chunk_by(u64::eq).map(|run| (run[0], Some(run.len() as u32)));
        let hands =
            Multisets::new(Deck::new(runs).expect("a hand's cards are a deck"), cards.len());
        Some(Self {
            hands,
            cards,
            targets: targets.iter().copied().map(whole).collect::<Option<_>>()?,
        })
    }
}

impl<'a> GivenHand<'a> {
    /// Whether any method could beat the solver, which needs no plan.
    pub fn is_worth_a_plan(wanted: Wanted, cards: usize) -> bool {
        cards >= LEAST_DECK_CARDS && wanted.counts()
    }

    pub fn new(
        rules: Rules,
        wanted: Wanted,
        cards: &'a [Fraction],
        targets: &'a [Fraction],
    ) -> Self {
        let own_deck = Self::is_worth_a_plan(wanted, cards.len())
            .then(|| OwnDeck::new(&rules, cards, targets));
        Self { rules, wanted, cards, targets, own_deck: own_deck.flatten() }
    }

    fn deck_job(&self) -> Option<DeckJob<'_>> {
        let Self { rules, wanted, .. } = *self;
        let OwnDeck { hands, cards, targets } = self.own_deck.as_ref()?;
        Some(DeckJob { hands, cards: cards.len(), dealt: 1, rules, targets, wanted })
    }

    /// The fastest choice that fits `bytes`, where a search has tables of up to `depth` cards.
    pub fn choose(&self, depth: usize, bytes: usize) -> Choice {
        let Self { rules, wanted, cards, targets, .. } = *self;
        let hands = Hands::Given { rules, cards, targets, depth, as_deck: self.deck_job() };
        let fits = |choice: &Choice| choice.own_bytes(1) <= SHARE_FOR_TABLES * bytes as f64;
        let choice = choices(Job { wanted, hands, undecided: true }).into_iter().find(fits);
        choice.expect("the solver has no tables to begin with")
    }

    /// The time to announce. With extra operators, a witness mostly turns up at once and sometimes
    /// only after a full search, so no time is given for it.
    pub fn announced_nanoseconds(&self, tuning: Tuning) -> f64 {
        let is_unknown = self.rules.ops.has_extra() && !self.wanted.counts();
        if is_unknown { 0.0 } else { self.choose(tuning.depth, tuning.search_bytes).nanoseconds }
    }

    /// The outcome for each target, by a choice in which the solver is not alone.
    pub fn solve(&self, choice: &Choice, tuning: Tuning, cancel: &Cancel) -> Result<Vec<Outcome>> {
        let (job, deck) =
            self.deck_job().zip(self.own_deck.as_ref()).expect("only the solver needs no deck");
        let search_bytes = (tuning.search_bytes as f64 - choice.own_bytes(1)) as usize;
        let tuning = Tuning { depth: tuning.depth, ..Tuning::within(search_bytes, 1) };
        let settings =
            MethodLimits { tuning, cache_bytes: choice.own.cache_bytes as usize, cancel };
        let mut pipeline = Pipeline::start(job, choice.assignment, &settings)?;
        pipeline.run_join(&Watch::NONE)?;
        pipeline.outcomes(&[&deck.cards])
    }
}

#[cfg(test)]
mod tests;
