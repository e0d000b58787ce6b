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

mod culprit;
mod patterns;
mod residue;
mod table;
mod value;
mod weigh;

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use num_rational::BigRational;
use rustc_hash::FxHashMap;

pub use self::culprit::{Culprit, culprit};
use self::patterns::Patterns;
pub use self::residue::{PRIME, Residue};
use self::table::Operators;
use self::value::Value;
use self::weigh::Weigher;
use crate::{Binary, Game, Rules, Steps};

/// No count of this many cards reaches the prime.
const MOST_CARDS: usize = 11;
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
pub struct Point {
    cards: HashMap<u64, Residue>,
    targets: FxHashMap<i64, Residue>,
}

impl Point {
    /// `random` gives any number from 1 to below [`PRIME`], each as likely.
    pub fn new(game: &Game, mut random: impl FnMut() -> u64) -> Self {
        let mut weight = || Residue::from(random().cast_signed());
        let cards = game.deck.iter().map(|&(card, _)| (card, weight())).collect();
        Self { cards, targets: game.targets.iter().map(|&target| (target, weight())).collect() }
    }

    fn of_card(&self, card: u64) -> Residue {
        self.cards[&card]
    }

    /// A row claims its count times this, times [`of_hand`](Self::of_hand).
    pub fn of_target(&self, target: i64) -> Residue {
        self.targets[&target]
    }

    /// The weight of a sorted hand of the game.
    pub fn of_hand(&self, cards: &[u64]) -> Residue {
        cards
            .chunk_by(u64::eq)
            .map(|run| weight_of_copies(self.of_card(run[0]), run.len()))
            .product()
    }
}

/// Whether [`checksum`] serves a game: up to eleven cards, and no operator beyond the four.
pub fn has_checksum(game: &Game) -> bool {
    // Every field is named, so that a new rule has to be considered here.
    let Rules {
        binary,
        unary,
        concat,
        decimal,
        repeat,
        max_bits,
        steps: _,
        use_all: _,
        fixed_order,
        unary_depth: _,
    } = &game.rules;
    let has_extra =
        binary.contains(&Binary::Pow) || !unary.is_empty() || *concat || *decimal || *repeat;
    game.cards <= MOST_CARDS && !has_extra && !fixed_order && max_bits.is_none()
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
///
/// # Errors
///
/// If it is stopped.
pub fn checksum(game: &Game, point: &Point, watch: &Watch<'_>) -> Result<Residue, Stopped> {
    assert!(has_checksum(game), "the checksum does not serve this game");
    // No value is as large as Π(card + 1), even with wild cards.
    let highest = game.deck.iter().map(|&(card, _)| u128::from(card)).max().unwrap_or(0);
    let height = (highest + 1).saturating_pow(game.cards as u32);
    let size = |target: &i64| u128::from(target.unsigned_abs());
    let targets: Vec<i64> =
        game.targets.iter().copied().filter(|target| size(target) < height).collect();
    let bound = height.saturating_mul(targets.iter().map(size).max().unwrap_or(0) + 1);
    match game.rules.steps {
        _ if bound >= PRIME.into() => checksum_in::<BigRational>(game, &targets, point, watch),
        Steps::Any => checksum_in::<Residue>(game, &targets, point, watch),
        Steps::Integer | Steps::Natural | Steps::Positive => {
            checksum_in::<i64>(game, &targets, point, watch)
        }
    }
}

fn checksum_in<V: Value>(
    game: &Game,
    all_targets: &[i64],
    point: &Point,
    watch: &Watch<'_>,
) -> Result<Residue, Stopped> {
    let patterns = Patterns::new(game, watch).ok_or(Stopped)?;
    let groups = patterns.used(point);
    let (mut sum, mut done, mut at_once) = (Residue::ZERO, 0, TARGETS_AT_ONCE);
    while done < all_targets.len() {
        let targets = &all_targets[done..all_targets.len().min(done + at_once)];
        let mut weigher =
            Weigher::<V>::new(Operators::of(&game.rules), &patterns, point, targets, watch);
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
