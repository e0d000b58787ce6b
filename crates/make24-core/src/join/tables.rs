//! `reach[S]`, the magnitudes that the cards S make, and `need[C]`, the magnitudes that the cards
//! C turn into the target, for every small sub-hand of the deck.

use std::ops::Range;
use std::sync::OnceLock;

use super::layer::{Layer, Part, Parting};
use super::link::{Direction, Formula, Fraction, Kind, links};
use super::probe::Meeting;
use super::ranking::Ranking;
use super::weight::Weight;
use crate::score::is_whole;
use crate::{Rules, Steps};

/// Fractions are stored in groups of this many, so that they load as vectors.
pub(super) const GROUP: usize = 4;

/// Small whole numbers differ only in the top bits of a double, which a multiplying hash loses.
/// This brings those down, and is its own inverse.
#[inline(always)]
pub(super) fn spread_bits(bits: u64) -> u64 {
    bits ^ bits >> 32
}

#[derive(Clone, Copy)]
pub(super) struct Entry<W> {
    pub value: f64,
    pub weight: W,
}

/// The fractions of some entries. NaN, which matches nothing, fills the last group and stands in
/// for zero, which takes the plain path.
#[derive(Clone, Copy)]
pub(super) struct Group {
    numerators: [f64; GROUP],
    denominators: [f64; GROUP],
}

impl Group {
    pub fn of(mut fractions: impl Iterator<Item = Fraction>) -> Self {
        let mut group = Self { numerators: [f64::NAN; GROUP], denominators: [f64::NAN; GROUP] };
        for (at, fraction) in (0..GROUP).zip(&mut fractions).filter(|(_, f)| f.numerator > 0.0) {
            (group.numerators[at], group.denominators[at]) =
                (fraction.numerator, fraction.denominator);
        }
        group
    }

    #[inline(always)]
    pub fn fraction(&self, at: usize) -> Fraction {
        Fraction { numerator: self.numerators[at], denominator: self.denominators[at] }
    }

    /// A group that has one fraction of this one in every place.
    #[inline(always)]
    pub fn repeated(&self, at: usize) -> Self {
        Self {
            numerators: [self.numerators[at]; GROUP],
            denominators: [self.denominators[at]; GROUP],
        }
    }
}

/// The last step of the easiest way to a value.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    /// `None` for a card, a numeral or the root.
    pub kind: Option<Kind>,
    /// The two tables of its pairing, and an entry of each.
    pub parts: [Part; 2],
    pub entries: [u32; 2],
}

impl Origin {
    #[inline(always)]
    pub fn of<W>(pairing: &Pairing<'_, W>, Meeting { entries, link, .. }: Meeting) -> Self {
        let kind = Some(Kind { op: link.op, flipped: link.flipped });
        Self { kind, parts: pairing.parts, entries: entries.map(|entry| entry as u32) }
    }
}

/// One table: magnitudes in ascending order, with their weights.
pub(super) struct Magnitudes<W> {
    pub entries: Vec<Entry<W>>,
    pub groups: Vec<Group>,
    /// In a traced layer: for each entry, one for each sign that is scored.
    pub origins: Vec<Origin>,
    /// Made when the step at a cut is first searched for here.
    pub ranking: OnceLock<Ranking>,
}

impl<W: Weight> Magnitudes<W> {
    pub fn empty() -> Self {
        Self {
            entries: Vec::new(),
            groups: Vec::new(),
            origins: Vec::new(),
            ranking: OnceLock::new(),
        }
    }

    #[inline(always)]
    pub fn fraction(&self, at: usize) -> Fraction {
        match self.entries[at].value {
            0.0 => Fraction::whole(0.0),
            _ => self.groups[at / GROUP].fraction(at % GROUP),
        }
    }

    #[inline]
    pub fn ranked(&self) -> &Ranking {
        self.ranking.get_or_init(|| Ranking::of(self))
    }

    #[inline]
    pub fn zero(&self) -> Option<W> {
        self.entries.first().filter(|entry| entry.value == 0.0).map(|entry| entry.weight)
    }

    /// The entries that are not zero.
    pub fn above_zero(&self) -> Range<usize> {
        self.zero().is_some().into()..self.entries.len()
    }

    /// The position of the entry for `value`.
    #[inline]
    pub fn position(&self, value: f64) -> Option<usize> {
        // Doubles from zero up sort as their bits do.
        self.entries.binary_search_by_key(&value.to_bits(), |entry| entry.value.to_bits()).ok()
    }

    /// The positions of the entries from `least` to `greatest`.
    pub fn between(&self, least: f64, greatest: f64) -> Range<usize> {
        self.entries.partition_point(|entry| entry.value < least)
            ..self.entries.partition_point(|entry| entry.value <= greatest)
    }
}

/// Tables by size, then id.
pub(super) type Levels<W> = Vec<Vec<Magnitudes<W>>>;

/// Two tables to combine, and the cards behind them.
#[derive(Clone, Copy)]
pub(super) struct Pairing<'t, W> {
    pub direction: Direction,
    pub first: &'t Magnitudes<W>,
    pub second: &'t Magnitudes<W>,
    pub parts: [Part; 2],
    /// Each pair of children is met twice, because the two can change places.
    pub twice: bool,
}

impl<'t, W: Weight> Pairing<'t, W> {
    pub fn share(&self) -> f64 {
        if self.twice { 0.5 } else { 1.0 }
    }

    #[inline(always)]
    pub fn entries(&self, [i, j]: [usize; 2]) -> [&'t Entry<W>; 2] {
        [&self.first.entries[i], &self.second.entries[j]]
    }

    #[inline(always)]
    pub fn fraction(&self, [i, j]: [usize; 2], formula: Formula) -> Fraction {
        formula.apply(self.first.fraction(i), self.second.fraction(j))
    }

    /// Emits each step of these `formulas` from an entry of each table, with the value it leads to.
    #[inline(always)]
    pub fn steps(
        &self,
        rules: &Rules,
        entries: [usize; 2],
        formulas: &[Formula],
        mut emit: impl FnMut(Meeting, f64),
    ) {
        let [a, b] = self.entries(entries).map(|entry| entry.value);
        let (of_a, of_b) = (self.first.fraction(entries[0]), self.second.fraction(entries[1]));
        for &formula in formulas {
            let fraction = formula.apply(of_a, of_b);
            let found = fraction.value();
            if fraction.denominator != 0.0 && (rules.steps == Steps::Any || is_whole(found)) {
                let emit = |link| emit(Meeting { entries, formula, link }, found);
                links(rules, self.direction, formula, [a, b, found], emit);
            }
        }
    }
}

/// The tables of one target, and those that all targets share.
#[derive(Clone, Copy)]
pub(super) struct Tables<'t, W> {
    pub layer: &'t Layer<'t>,
    pub reach: &'t [Vec<Magnitudes<W>>],
    pub need: &'t [Vec<Magnitudes<W>>],
}

impl<'t, W: Weight> Tables<'t, W> {
    /// `reach` going up, `need` going down.
    #[inline]
    pub fn get(self, direction: Direction, part: Part) -> &'t Magnitudes<W> {
        let levels = if direction == Direction::Up { self.reach } else { self.need };
        &levels[part.size as usize][part.id as usize]
    }

    #[inline]
    pub fn pairing(
        self,
        direction: Direction,
        Parting { parts, twice }: Parting,
    ) -> Pairing<'t, W> {
        let (first, second) = (self.get(direction, parts[0]), self.get(Direction::Up, parts[1]));
        Pairing { direction, first, second, parts, twice }
    }

    /// Every way to combine the sorted `cards`.
    pub fn pairings(self, direction: Direction, cards: &[u64]) -> Vec<Pairing<'t, W>> {
        let partings = self.layer.partings(direction, cards, |_| true);
        partings.into_iter().map(|parting| self.pairing(direction, parting)).collect()
    }
}
