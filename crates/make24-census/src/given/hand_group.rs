//! Chooses the methods for some given hands of one size. To the methods that work on a deck, they are hands
//! of the least deck that deals them all.

use std::collections::BTreeMap;

use make24_core::{
    Cancel, Deck, DeckJob, Fraction, Multisets, Outcome, Result, Rules, Tuning, Wanted, Watch,
    naturals, parallel, whole,
};

use crate::methods::{Choice, Hands, Job, MethodLimits, Pipeline, choices};

/// The solver counts a smaller hand before another method has built its tables.
const LEAST_DECK_CARDS: usize = 7;
/// The share of one hand's memory that the other methods' tables may take. The rest is for their
/// searches, and for the error of their estimates.
const SHARE_FOR_TABLES: f64 = 0.6;
/// A thread reads the rows of this many hands at a time.
const HANDS_AT_ONCE: usize = 16;
/// A deck of more values than this has far too many large hands to be joined.
const MOST_JOINED_VALUES: usize = 64;

/// One or more hands of one size, with the same targets.
pub(super) struct HandGroup<'a> {
    rules: Rules,
    wanted: Wanted,
    hands: &'a [&'a [Fraction]],
    targets: &'a [Fraction],
    own_deck: Option<OwnDeck>,
}

/// Given hands and their targets, in the types of a census.
struct OwnDeck {
    hands: Multisets,
    dealt: Vec<Vec<u64>>,
    targets: Vec<i64>,
}

impl OwnDeck {
    fn new(rules: &Rules, hands: &[&[Fraction]], targets: &[Fraction]) -> Option<Self> {
        let (mut copies, mut dealt) = (BTreeMap::<u64, Option<u32>>::new(), Vec::new());
        for hand in hands {
            let mut cards = naturals(hand)?.into_vec();
            rules.space().arrange(&mut cards);
            for card in &cards {
                let (most, count) = (
                    copies.entry(*card).or_default(),
                    cards.iter().filter(|&other| other == card).count(),
                );
                *most = Some(count as u32).max(*most);
            }
            dealt.push(cards);
        }
        let (deck, size) = (Deck::new(copies).ok()?, hands[0].len());
        let targets = targets.iter().copied().map(whole).collect::<Option<_>>()?;
        (deck.values().len() <= MOST_JOINED_VALUES).then(|| Self {
            hands: Multisets::new(deck, size),
            dealt,
            targets,
        })
    }
}

impl<'a> HandGroup<'a> {
    /// Whether any method could beat the solver, which needs no plan.
    pub fn is_worth_a_plan(wanted: Wanted, cards: usize) -> bool {
        cards >= LEAST_DECK_CARDS && wanted.counts()
    }

    pub fn new(
        rules: Rules,
        wanted: Wanted,
        hands: &'a [&'a [Fraction]],
        targets: &'a [Fraction],
    ) -> Self {
        let own_deck = Self::is_worth_a_plan(wanted, hands[0].len())
            .then(|| OwnDeck::new(&rules, hands, targets));
        Self { rules, wanted, hands, targets, own_deck: own_deck.flatten() }
    }

    fn deck_job(&self) -> Option<DeckJob<'_>> {
        let Self { rules, wanted, .. } = *self;
        let OwnDeck { hands, dealt, targets } = self.own_deck.as_ref()?;
        Some(DeckJob {
            hands,
            cards: dealt[0].len(),
            dealt: dealt.len() as u64,
            rules,
            targets,
            wanted,
        })
    }

    /// The fastest choice that fits `bytes`, where a search has tables of up to `depth` cards.
    pub fn choose(&self, depth: usize, bytes: usize) -> Choice {
        let Self { rules, wanted, targets, hands, .. } = *self;
        let cards = hands[0];
        let hands = Hands::Given { rules, cards, targets, depth, as_deck: self.deck_job() };
        let fits = |choice: &Choice| choice.own_bytes(1) <= SHARE_FOR_TABLES * bytes as f64;
        let choice = choices(Job { wanted, hands, undecided: true }).into_iter().find(fits);
        choice.expect("the solver has no tables to begin with")
    }

    /// The time to announce. With extra operators, a witness mostly turns up at once and sometimes
    /// only after a full search, so no time is given for it.
    pub fn announced_nanoseconds(&self, tuning: Tuning, threads: usize) -> f64 {
        if self.rules.ops.has_extra() && !self.wanted.counts() {
            return 0.0;
        }
        let choice = self.choose(tuning.depth, tuning.search_bytes);
        let shared_out = choice.own.setup_nanoseconds + choice.own.join_nanoseconds;
        choice.nanoseconds - shared_out
            + shared_out / Self::threads(&choice, tuning, threads) as f64
    }

    /// How many of at most `threads` have room to work on one hand together.
    pub fn threads(choice: &Choice, tuning: Tuning, threads: usize) -> usize {
        let fits = |&threads: &usize| {
            let searches = choice.solver_bytes(threads, choice.search.ample_search_bytes);
            choice.own_bytes(threads) / SHARE_FOR_TABLES + searches <= tuning.search_bytes as f64
        };
        (2..=threads).rfind(fits).unwrap_or(1)
    }

    /// The outcome for each hand and target, by a choice in which the solver is not alone.
    pub fn solve(&self, choice: &Choice, tuning: Tuning, cancel: &Cancel) -> Result<Vec<Outcome>> {
        let (job, deck) =
            self.deck_job().zip(self.own_deck.as_ref()).expect("only the solver needs no deck");
        let threads = rayon::current_num_threads();
        let search_bytes = (tuning.search_bytes as f64 - choice.own_bytes(threads)) as usize;
        let tuning = Tuning { depth: tuning.depth, ..Tuning::within(search_bytes, threads) };
        let settings =
            MethodLimits { tuning, cache_bytes: choice.own.cache_bytes as usize, cancel };
        let mut pipeline = Pipeline::start(job, choice.assignment, &settings)?;
        pipeline.run_join(&Watch::NONE)?;
        let hands = Vec::from_iter(deck.dealt.iter().map(Vec::as_slice));
        Ok(parallel::try_map(hands.chunks(HANDS_AT_ONCE), |some| pipeline.outcomes(some))?.concat())
    }
}

#[cfg(test)]
mod tests;
