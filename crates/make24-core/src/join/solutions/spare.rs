//! Finds what can become of the *spare* cards of a solution, which are those that are not numbers in
//! its reduced form. That depends on the spare cards alone, and never on the form.
//!
//! The spare cards must split into a group for each leaf 1, a group for each leaf OVER, and groups
//! that vanish. Call the card 1, or a sum or difference of value 1, a *dropped factor*.
//!
//! | a group that | is |
//! | --- | --- |
//! | gives a 1 | the card 1, two equal cards, or two dropped factors |
//! | gives an OVER | two equal cards, or a dropped factor |
//! | vanishes | the card 0, two equal cards, a dropped factor, or cards of which a proper part makes 0 |
//!
//! Making 0 is not enough, since `4*6+3+4-7` flattens and keeps all five cards. Under `--use any`
//! every card may also vanish by being left out. With fewer operators, a group plays only the roles
//! that those can give it.
//!
//! **Time** is up to three searches for each sub-hand, and **memory** is at most 48 bytes for each.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::deal::{Split, SubHand};
use crate::join::semiring::MOST_LEAVES;
use crate::{Binary, Cancel, Multisets, Result, Rules, Solver, Steps, Tuning, Wanted, may_make};

/// A set of pairs, each of which is a count of leaves 1 and a count of leaves OVER, as one bit each.
pub type Extras = u128;
/// The bit of a pair is `ones * PER_ONE + overs`.
pub const PER_ONE: usize = MOST_LEAVES + 1;
pub const EXTRA_BITS: usize = PER_ONE * PER_ONE;

/// Whether a group can play some role.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Plays {
    #[default]
    No,
    Yes,
    /// The spare cards can also turn the sign of the whole expression, as `0-x` and `x*(2-3)` do.
    WithEitherSign,
}

fn plays(condition: bool, how: Plays) -> Plays {
    if condition { how } else { Plays::No }
}

/// The leaves that some spare cards can give, while the rest of them vanish.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Supply {
    pub extras: Extras,
    /// The extras with which the spare cards can turn the sign.
    pub with_either_sign: Extras,
}

impl Supply {
    /// The supply of no cards.
    const NOTHING: Self = Self { extras: 1, with_either_sign: 0 };

    /// Adds what `rest` supplies together with `group`, in each role that the group can play.
    #[inline]
    fn include(&mut self, group: &Spare, rest: Self) {
        for (role, shift) in
            [(group.vanishes, 0), (group.gives_over, 1), (group.gives_one, PER_ONE)]
        {
            let signed = match role {
                Plays::No => continue,
                Plays::Yes => rest.with_either_sign,
                Plays::WithEitherSign => rest.extras,
            };
            self.extras |= rest.extras << shift;
            self.with_either_sign |= signed << shift;
        }
    }
}

/// What some spare cards can supply, and the roles that they can play as one group.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Spare {
    pub supply: Supply,
    /// The cards have a solution for 0 whose form is the number 0: a product, or a sum that
    /// cancels.
    pub simplifies_to_zero: bool,
    makes_zero: bool,
    is_dropped: Plays,
    vanishes: Plays,
    gives_one: Plays,
    gives_over: Plays,
}

pub const SPARE_BYTES: usize = size_of::<Spare>();

/// A [`Spare`] for every sub-hand that has fewer cards than a hand.
pub struct Spares<'g> {
    hands: &'g Multisets,
    rules: Rules,
    /// Few of them differ, so each sub-hand has only a position among `kinds`, and these fit the cache.
    by_size: Vec<Vec<u32>>,
    kinds: IndexSet<Spare, FxBuildHasher>,
}

impl<'g> Spares<'g> {
    /// `signed` says whether it matters which groups can turn a sign.
    pub fn new(
        hands: &'g Multisets,
        cards: usize,
        rules: Rules,
        signed: bool,
        tuning: Tuning,
        cancel: &Cancel,
    ) -> Result<Self> {
        let nothing = Spare { supply: Supply::NOTHING, ..Spare::default() };
        let mut spares =
            Self { hands, rules, by_size: vec![vec![0]], kinds: IndexSet::from_iter([nothing]) };
        let solver =
            Solver::new(Rules { use_all: true, ..rules }, Wanted::NONE, tuning, cancel.clone());
        for size in 1..cards {
            let examine = |id| {
                let cards = hands.unrank(size, id);
                let mut spare = spares.by_its_parts(&cards);
                spares.search(&mut spare, &cards, signed, &solver)?;
                cancel.check().map(|()| spares.completed(spare))
            };
            let of_size =
                (0..hands.count(size)).into_par_iter().map(examine).collect::<Result<Vec<_>>>()?;
            let position = |&spare: &Spare| spares.kinds.insert_full(spare).0 as u32;
            spares.by_size.push(of_size.iter().map(position).collect());
        }
        Ok(spares)
    }

    #[inline]
    pub fn get(&self, cards: SubHand) -> &Spare {
        &self.kinds[self.by_size[cards.size][self.hands.id(cards) as usize] as usize]
    }

    /// A whole hand that was one dropped factor would leave no form, so it needs no search.
    pub fn of_hand(&self, cards: &[u64]) -> Spare {
        self.completed(self.by_its_parts(cards))
    }

    /// All that follows from what is known of fewer cards.
    fn by_its_parts(&self, cards: &[u64]) -> Spare {
        let is_pair = matches!(cards, [a, b] if a == b && *a > 0);
        let allows_zero = self.rules.steps != Steps::Positive;
        let [adds, subtracts, multiplies, divides] =
            [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div].map(|op| self.rules.ops.has(op));
        let (mut has_zero_part, mut part_simplifies) = (false, false);
        let mut spare = Spare {
            is_dropped: plays(cards == [1] && multiplies, Plays::Yes),
            gives_one: plays(cards == [1] || (is_pair && divides), Plays::Yes),
            gives_over: plays(is_pair, Plays::Yes),
            vanishes: plays(cards.len() == 1 && !self.rules.use_all, Plays::Yes),
            ..Spare::default()
        };
        self.hands.each_split(cards, |Split { taken, rest, .. }| {
            if taken.size == 0 || rest.size == 0 {
                return;
            }
            let (group, rest) = (self.get(taken), self.get(rest));
            has_zero_part |= group.makes_zero;
            let rest_goes = !self.rules.use_all || (adds && allows_zero && rest.simplifies_to_zero);
            part_simplifies |= group.simplifies_to_zero && rest_goes;
            if rest.is_dropped > Plays::No {
                spare.gives_one = spare.gives_one.max(group.is_dropped);
                let takes_zero = plays(adds && group.makes_zero, Plays::WithEitherSign);
                spare.is_dropped = spare.is_dropped.max(takes_zero);
            }
            spare.supply.include(group, rest.supply);
        });
        let cancels = cards == [0] || (is_pair && subtracts) || (has_zero_part && multiplies);
        let vanishes = (cancels && adds) || (is_pair && divides);
        spare.vanishes = spare.vanishes.max(plays(vanishes, Plays::WithEitherSign));
        spare.makes_zero = cancels && allows_zero;
        // A card is not a step, so the card 0 makes 0 under any rule.
        spare.simplifies_to_zero = spare.makes_zero || cards == [0] || part_simplifies;
        spare
    }

    /// Adds what only a search of the cards can tell.
    fn search(
        &self,
        spare: &mut Spare,
        cards: &[u64],
        signed: bool,
        solver: &Solver,
    ) -> Result<()> {
        if cards.len() == 1 {
            return Ok(());
        }
        let ends_in_sum = |value| {
            Ok(may_make(&Rules::CLASSIC, cards, value) && solver.ends_in_sum(cards, value)?)
        };
        if !spare.makes_zero {
            // A product of value 0 has a proper part that makes it.
            spare.makes_zero = ends_in_sum(0)?;
        }
        if spare.is_dropped == Plays::No && self.rules.ops.has(Binary::Mul) {
            spare.is_dropped = plays(ends_in_sum(1)?, Plays::Yes);
        }
        if signed && spare.is_dropped == Plays::Yes && ends_in_sum(-1)? {
            spare.is_dropped = Plays::WithEitherSign;
        }
        Ok(())
    }

    /// Adds what the cards supply when they are all one group.
    fn completed(&self, mut spare: Spare) -> Spare {
        spare.vanishes = spare.vanishes.max(spare.is_dropped);
        spare.gives_over = spare.gives_over.max(spare.is_dropped);
        let group = spare;
        spare.supply.include(&group, Supply::NOTHING);
        spare
    }
}
