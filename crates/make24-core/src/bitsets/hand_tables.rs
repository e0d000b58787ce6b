//! The tables of the sub-hands of one hand, each of which is fetched or built when it is first needed.

use std::sync::Arc;

use smallvec::SmallVec;

use super::builder::Builder;
use super::cache::Cache;
use super::game::BitsGame;
use super::near::Near;
use super::pattern::{Pattern, Split};
use super::steps::SplitTables;
use super::table::Table;
use super::window::Window;
use crate::deal::{SubHand, SubHandId};
use crate::instructions::prefetch;
use crate::{Instructions, Steps};

/// Says which values of a sub-hand a table has, by two bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct TableKind(usize);

impl TableKind {
    const COUNT: usize = 4;

    pub fn new(has_fractions: bool, subtracts: bool) -> Self {
        Self(usize::from(has_fractions) | usize::from(subtracts) << 1)
    }

    /// Steps may give fractions.
    pub fn has_fractions(self) -> bool {
        self.0 & 1 != 0
    }

    /// It has only the values of expressions that subtract somewhere. Those are the ones that can be
    /// made negative, by turning a subtraction round.
    pub fn subtracts(self) -> bool {
        self.0 & 2 != 0
    }

    /// The kind that has every value of the same steps.
    pub fn unrestricted(self) -> Self {
        Self(self.0 & 1)
    }
}

/// The tables of one sub-hand of the hand, by kind.
type Fetched = [Option<Arc<Table>>; TableKind::COUNT];
/// The pairs of tables of some splits.
type Pairs<'t> = SmallVec<[SplitTables<'t>; 12]>;

/// The pairs of tables whose steps give the values of one kind that some splits make.
#[inline(always)]
fn add_pairs<'t>(tables: &'t [Fetched], splits: &[Split], kind: TableKind, pairs: &mut Pairs<'t>) {
    let table = |part: SubHandId, kind: TableKind| {
        tables[part as usize][kind.0].as_deref().expect("the table has been fetched")
    };
    let any = kind.unrestricted();
    for &(smaller, larger) in splits {
        let pair = |first, second, subtracts_only| SplitTables {
            smaller: table(smaller, first),
            larger: table(larger, second),
            subtracts_only,
        };
        // An expression subtracts in its last step, or else in one of its two sides.
        pairs.push(pair(any, any, kind.subtracts()));
        if kind.subtracts() {
            pairs.extend([pair(kind, any, false), pair(any, kind, false)]);
        }
    }
}

/// The tables of one thread. Each method takes the pattern of the hand that was last dealt.
pub struct HandTables {
    game: Arc<BitsGame>,
    cache: Cache<Arc<Table>>,
    near_cache: Cache<Near>,
    builder: Builder,
    near_window: Window,
    /// The near values that were last found.
    near: Near,
    hand: Vec<u64>,
    ranks: Vec<usize>,
    /// These are by sub-hand.
    names: Vec<SubHand>,
    tables: Vec<Fetched>,
}

impl HandTables {
    pub fn new(game: &Arc<BitsGame>, cache_bytes: usize, instructions: Instructions) -> Self {
        // Near values take little room unless they have factors.
        let near_bytes = cache_bytes / if game.near_filter.is_some() { 2 } else { 8 };
        Self {
            game: game.clone(),
            cache: Cache::new(game.cards, TableKind::COUNT, cache_bytes - near_bytes),
            near_cache: Cache::new(game.cards, TableKind::COUNT, near_bytes),
            builder: Builder::new(instructions),
            near_window: Window::new(0..=game.top, instructions),
            near: Near::default(),
            hand: Vec::new(),
            ranks: Vec::new(),
            names: Vec::new(),
            tables: Vec::new(),
        }
    }

    /// Whether a hand is the last one with another last card, which neither of them repeats.
    #[inline(always)]
    pub fn is_followed_by(&self, hand: &[u64]) -> bool {
        let (old, last) = (&self.hand[..], hand.len() - 1);
        old.len() == hand.len()
            && (0..last).all(|at| old[at] == hand[at] && hand[at] < old[last].min(hand[last]))
    }

    /// Turns to a sorted hand. If it [follows](Self::is_followed_by), the sub-hands without the last
    /// card stay, which are the first half of them.
    #[inline(always)]
    pub fn deal(&mut self, hand: &[u64], pattern: &Pattern, follows: bool) {
        let (count, hands) = (pattern.lowest_cards.len(), &self.game.hands);
        let rank = |&card: &u64| hands.deck().rank_of(card).expect("the deck deals this hand");
        let kept = if follows { hand.len() - 1 } else { 0 };
        self.ranks.truncate(kept);
        self.ranks.extend(hand[kept..].iter().map(rank));
        hand.clone_into(&mut self.hand);
        self.names.resize(count, SubHand::EMPTY);
        self.tables.resize(count, Fetched::default());
        for part in if follows { count / 2 } else { 1 }..count {
            let (position, others) = pattern.lowest_cards[part];
            self.names[part] = hands.with_lower(self.names[others], self.ranks[position]);
            self.tables[part] = Fetched::default();
        }
    }

    /// Whether a sub-hand has the last card, and so is likely to be followed by one with the next.
    fn has_last_card(&self, part: SubHandId) -> bool {
        2 * part as usize >= self.names.len()
    }

    /// The table of a sub-hand that lacks at least two cards, or has only one.
    #[inline(always)]
    pub fn table(&mut self, pattern: &Pattern, part: SubHandId, kind: TableKind) -> &Table {
        if self.tables[part as usize][kind.0].is_none() {
            self.fetch(pattern, part, kind);
        }
        self.tables[part as usize][kind.0].as_ref().expect("it has just been fetched")
    }

    #[inline(always)]
    fn fetch_sides(&mut self, pattern: &Pattern, splits: &[Split], kind: TableKind) {
        for &(smaller, larger) in splits {
            self.table(pattern, smaller, kind);
            self.table(pattern, larger, kind);
        }
    }

    /// Shows `visit` the pairs of tables whose steps give the values of one kind that some splits make.
    #[inline(always)]
    pub fn with_pairs(
        &mut self,
        pattern: &Pattern,
        splits: &[Split],
        kind: TableKind,
        visit: impl FnOnce(&[SplitTables<'_>]),
    ) {
        let mut pairs = Pairs::new();
        self.fetch_sides(pattern, splits, kind);
        add_pairs(&self.tables, splits, kind, &mut pairs);
        visit(&pairs);
    }

    fn fetch(&mut self, pattern: &Pattern, part: SubHandId, kind: TableKind) {
        if kind.subtracts() {
            self.table(pattern, part, kind.unrestricted());
        }
        let name = self.names[part as usize];
        if self.has_last_card(part) {
            let ahead = |ranks| self.cache.ahead(name, kind.0, ranks).into_iter();
            ahead(2).for_each(|table| prefetch(std::slice::from_ref(&**table)));
            ahead(1).for_each(|table| table.prefetch());
        }
        let table = self.cache.get(name, kind.0).cloned().unwrap_or_else(|| {
            let table = Arc::new(self.build(pattern, part, kind));
            self.cache.insert(&self.game.hands, name, kind.0, table.clone(), table.bytes());
            table
        });
        self.tables[part as usize][kind.0] = Some(table);
    }

    #[inline(never)]
    fn build(&mut self, pattern: &Pattern, part: SubHandId, kind: TableKind) -> Table {
        let cards = self.names[part as usize].size;
        if cards == 1 {
            let card = self.hand[pattern.lowest_cards[part as usize].0];
            return Builder::of_card(&self.game, (!kind.subtracts()).then_some(card));
        }
        let (splits, mut pairs) = (pattern.splits(part), Pairs::new());
        self.fetch_sides(pattern, splits, kind);
        add_pairs(&self.tables, splits, kind, &mut pairs);
        self.builder.find_values(&self.game, &pairs, kind.has_fractions());
        self.builder.table(&self.game, cards, kind.has_fractions())
    }

    /// The near values of a sub-hand that lacks one card. One that `is_met_again` will be so soon. The
    /// others would drive those out of the cache, and are kept only if there is room for them all.
    ///
    /// Values that are not kept, and are only to be `added` to one card, leave out their sums with any other
    /// card. That card can be added last instead.
    #[inline(always)]
    pub fn near(
        &mut self,
        pattern: &Pattern,
        part: SubHandId,
        kind: TableKind,
        is_met_again: bool,
        added: Option<u64>,
    ) -> &Near {
        let name = self.names[part as usize];
        if self.has_last_card(part) {
            self.near_cache.ahead(name, kind.0, 1).into_iter().for_each(Near::prefetch);
        }
        if self.near_cache.get(name, kind.0).is_none() {
            let is_kept =
                is_met_again || self.near_cache.could_keep_all(&self.game.hands, name.size);
            return self.find_near(pattern, part, kind, is_kept, added.filter(|_| !is_kept));
        }
        self.near_cache.get(name, kind.0).expect("it is there")
    }

    #[inline(never)]
    fn find_near(
        &mut self,
        pattern: &Pattern,
        part: SubHandId,
        kind: TableKind,
        is_kept: bool,
        added: Option<u64>,
    ) -> &Near {
        let (name, splits, mut pairs) =
            (self.names[part as usize], pattern.splits(part), Pairs::new());
        self.fetch_sides(pattern, splits, kind);
        add_pairs(&self.tables, splits, kind, &mut pairs);
        let Self { game, builder, near_window: window, near, .. } = self;
        // Listing the factors takes longer than it saves in a single use.
        *near = match game.near_filter.as_ref().filter(|_| is_kept) {
            Some(filter) => {
                builder.find_values(game, &pairs, kind.has_fractions());
                builder.near(game, filter)
            }
            None => {
                window.open();
                let is_needed = |pair: &SplitTables<'_>| {
                    added.zip(pair.smaller.card()).is_none_or(|(card, other)| card as f64 == other)
                };
                let sums = Pairs::from_iter(pairs.iter().copied().filter(is_needed));
                window.mark_sums(&sums, game, kind.has_fractions());
                window.narrow();
                window.mark_products(&pairs, kind.has_fractions());
                Near::of_bits(window.finish(game.steps != Steps::Positive))
            }
        };
        if is_kept {
            self.near_cache.insert(&game.hands, name, kind.0, near.clone(), near.bytes());
        }
        near
    }
}
