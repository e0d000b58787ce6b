//! Checks `expressions` in every row of a census at once. docs/verify.md has the argument.
//!
//! Give each card value a random weight x, and each target a random weight r. The rows claim
//!
//! ```text
//! Σ over the rows of  expressions · r · Π x^m / m!,      where the hand has m copies of a value.
//! ```
//!
//! That is also the weight of the expressions that make a target when every card is *wild*: each
//! value, with its weight. So it is the count of one hand, or of a few [`patterns`].
//!
//! In a fixed order a value has a weight for each place, and a hand has the product of its cards'.

mod culprit;
mod cuts;
mod fraction;
mod further;
mod operators;
mod patterns;
mod residue;
mod table;
mod value;
mod weigh;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::culprit::{Culprit, culprit};
use self::fraction::Fraction;
use self::further::FurtherSteps;
use self::operators::Operators;
use self::patterns::Patterns;
pub use self::residue::{PRIME, Residue};
use self::value::Value;
use self::weigh::Weigher;
use crate::{Binary, Game, Rules, Steps};

/// With more cards, any one operator has as many expressions as the prime.
const MOST_CARDS: usize = 36;
/// Tables grow with the targets, so they are taken this many at a time, or fewer if need be.
const TARGETS_AT_ONCE: usize = 1_000;

/// The checksum was told not to go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

/// How a caller follows the work.
pub struct Watch<'a> {
    /// Takes the bytes held, and says whether to go on.
    pub may_hold: &'a (dyn Fn(usize) -> bool + Sync),
    /// Takes the fraction done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl Watch<'_> {
    /// A watch that never stops the work.
    pub const NONE: Watch<'static> = Watch { may_hold: &|_| true, progress: &|_| () };

    fn check(&self, bytes: usize) -> Result<(), Stopped> {
        (self.may_hold)(bytes).then_some(()).ok_or(Stopped)
    }
}

/// x^m / m!
fn weight_of_copies(weight: Residue, copies: usize) -> Residue {
    static INVERSES: LazyLock<Vec<Residue>> =
        LazyLock::new(|| (1..=MOST_CARDS as i64).map(|k| Residue::from(k).inverse()).collect());
    INVERSES[..copies].iter().map(|&inverse| weight * inverse).product()
}

/// A weight for each value of a deck, and for each target.
#[derive(Clone)]
pub struct Point {
    /// For each place in a fixed order. Otherwise there is one.
    cards: Vec<HashMap<u64, Residue>>,
    targets: FxHashMap<i64, Residue>,
}

impl Point {
    /// `random` gives any number from 1 to below [`PRIME`], each as likely.
    pub fn new(game: &Game, mut random: impl FnMut() -> u64) -> Self {
        let mut weight = || Residue::from(random().cast_signed());
        let places = if game.rules.fixed_order { game.cards } else { 1 };
        let of_place = |_| game.deck.iter().map(|&(card, _)| (card, weight())).collect();
        let cards = (0..places).map(of_place).collect();
        Self { cards, targets: game.targets.iter().map(|&target| (target, weight())).collect() }
    }

    fn of_card(&self, place: usize, card: u64) -> Residue {
        self.cards[place][&card]
    }

    /// A row claims its count times this, times [`of_hand`](Self::of_hand).
    pub fn of_target(&self, target: i64) -> Residue {
        self.targets[&target]
    }

    /// The weight of a hand of the game, which is sorted unless its order is fixed.
    pub fn of_hand(&self, cards: &[u64]) -> Residue {
        if self.cards.len() > 1 {
            return (0..).zip(cards).map(|(place, &card)| self.of_card(place, card)).product();
        }
        let of_run = |run: &[u64]| weight_of_copies(self.of_card(0, run[0]), run.len());
        cards.chunk_by(u64::eq).map(of_run).product()
    }
}

/// Whether the game has any operator beyond the four.
fn has_further_steps(rules: &Rules) -> bool {
    // Every field is named, so that a new rule has to be considered here.
    let Rules {
        binary,
        unary,
        concat,
        decimal,
        repeat,
        max_bits: _,
        max_value: _,
        steps: _,
        use_all: _,
        fixed_order: _,
        unary_depth: _,
    } = rules;
    binary.contains(&Binary::Pow) || !unary.is_empty() || *concat || *decimal || *repeat
}

/// No hand has more written expressions, whatever their values. It saturates.
fn most_expressions(Game { cards, rules, .. }: &Game) -> u64 {
    let product = |factors: &[u64]| factors.iter().copied().fold(1, u64::saturating_mul);
    let choices = |of: usize, taken: usize| num_integer::binomial(of as u64, taken as u64);
    let longer = |chains: u64, _| product(&[chains, rules.unary.len() as u64]).saturating_add(1);
    let chains = (0..rules.depth()).fold(1, longer);
    let (mut by_size, mut orders) = (vec![0], 1);
    for size in 1..=*cards {
        orders = product(&[orders, if rules.fixed_order { 1 } else { size as u64 }]);
        // A point and the start of the repeating digits may each stand anywhere.
        let points = if rules.decimal || rules.repeat { choices(size + 2, 2) } else { 1 };
        let leaves = product(&[u64::from(size == 1 || rules.concat), orders, points]);
        let steps = |left: usize| {
            let splits = if rules.fixed_order { 1 } else { choices(size, left) };
            product(&[rules.binary.len() as u64, splits, by_size[left], by_size[size - left]])
        };
        by_size.push(product(&[chains, (1..size).map(steps).fold(leaves, u64::saturating_add)]));
    }
    let used = if rules.use_all { *cards } else { 1 }..=*cards;
    used.map(|size| product(&[choices(*cards, size), by_size[size]])).fold(0, u64::saturating_add)
}

/// Whether [`checksum`] serves a game: no count can reach the prime, and any operator beyond the four
/// has a limit.
pub fn has_checksum(game: &Game) -> bool {
    game.cards <= MOST_CARDS
        && most_expressions(game) < PRIME
        && (game.rules.max_bits.is_some() || !has_further_steps(&game.rules))
}

/// The chance that wrong rows pass: a polynomial of this degree is zero at no more of the points.
pub fn chance_of_a_miss(game: &Game) -> f64 {
    (game.cards + 1) as f64 / (PRIME - 1) as f64
}

/// What the rows of `game` add up to at `point`, if they are right.
///
/// ```
/// use make24_check::{Game, Point, Residue, Rules, Watch, checksum};
///
/// let deck = vec![(3, Some(2)), (8, Some(2))];
/// let game = Game { deck, cards: 4, holdings: vec![], targets: vec![24], rules: Rules::default() };
/// let point = Point::new(&game, || 12_345);
/// let claimed = Residue::from(4) * point.of_target(24) * point.of_hand(&[3, 3, 8, 8]);
/// assert_eq!(checksum(&game, &point, &Watch::NONE), Ok(claimed));
/// ```
pub fn checksum(game: &Game, point: &Point, watch: &Watch<'_>) -> Result<Residue, Stopped> {
    assert!(has_checksum(game), "the checksum does not serve this game");
    let rules = &game.rules;
    if has_further_steps(rules) || rules.max_bits.is_some() {
        let further = FurtherSteps::new(rules);
        return checksum_by(
            game,
            &Operators::of(rules, Some(&further)),
            &game.targets,
            point,
            watch,
        );
    }
    // No value is as large as Π(card + 1), even with wild cards.
    let highest = game.deck.iter().map(|&(card, _)| u128::from(card)).max().unwrap_or(0);
    let height = (highest + 1).saturating_pow(game.cards as u32);
    let size = |target: &i64| u128::from(target.unsigned_abs());
    let targets: Vec<i64> =
        game.targets.iter().copied().filter(|target| size(target) < height).collect();
    let bound = height.saturating_mul(targets.iter().map(size).max().unwrap_or(0) + 1);
    // A residue does not tell how large its value is.
    if bound >= PRIME.into() || (rules.steps == Steps::Any && rules.max_value.is_some()) {
        checksum_by(game, &Operators::<Fraction>::of(rules, None), &targets, point, watch)
    } else if rules.steps == Steps::Any {
        checksum_by(game, &Operators::<Residue>::of(rules, None), &targets, point, watch)
    } else {
        checksum_by(game, &Operators::<i64>::of(rules, None), &targets, point, watch)
    }
}

fn checksum_by<V: Value>(
    game: &Game,
    operators: &Operators<'_, V>,
    all_targets: &[i64],
    point: &Point,
    watch: &Watch<'_>,
) -> Result<Residue, Stopped> {
    let patterns = Patterns::new(game, watch).ok_or(Stopped)?;
    let groups = patterns.used(point);
    let (mut sum, mut done, mut at_once) = (Residue::ZERO, 0, TARGETS_AT_ONCE);
    while done < all_targets.len() {
        let targets = &all_targets[done..all_targets.len().min(done + at_once)];
        let mut weigher = Weigher::new(operators, &patterns, point, targets, watch);
        let of_group = |(at, (named, group)): (usize, (&Vec<_>, &BTreeMap<Vec<_>, Residue>))| {
            let share = targets.len() as f64 * at as f64 / groups.len() as f64;
            (watch.progress)((done as f64 + share) / all_targets.len() as f64);
            weigher.make_room(named);
            let terms = group.iter().map(|(pattern, &factor)| Ok(factor * weigher.weigh(pattern)?));
            terms.sum::<Result<Residue, Stopped>>()
        };
        match groups.iter().enumerate().map(of_group).sum::<Result<Residue, _>>() {
            Ok(more) => (sum, done) = (sum + more, done + targets.len()),
            Err(Stopped) if targets.len() > 1 => at_once = targets.len() / 2,
            Err(Stopped) => return Err(Stopped),
        }
    }
    Ok(sum)
}
