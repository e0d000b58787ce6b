//! Recovers the steps of a hand's easiest solution from its key and the cut where it was met.
//! Keys add, so any step whose key makes up the difference is the right one. Each entry of a
//! table remembers its [`Origin`], so only the step at the cut is searched for, and only if it has
//! no [`Clue`].

use std::ops::Range;

use super::absorbed::AbsorbedLevels;
use super::clue::{Clue, CutStep};
use super::layer::{Layer, Part, Parting};
use super::link::{Direction, Formula, Fraction, Link};
use super::passes::{Finding, Pass};
use super::probe::Meeting;
use super::ranking::Ranked;
use super::signs::{POSITIVE, Signing};
use super::tables::{Entry, Magnitudes, Origin, Pairing, Tables};
use super::totals::Cut;
use super::weight::Weight;
use crate::deal::Cards;
use crate::score::Key;
use crate::witness::{Step, assemble};
use crate::{Expression, Numeral};

/// The pair at a cut is usually an easy one, so the pairs of all its pairings are tried in rounds.
/// These bound each round's share of the most that a pair could cost.
const ROUNDS: [f64; 4] = [0.0, 0.6, 0.75, 1.0];

/// One sign of a value that some cards make or need, with its least key.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    pub part: Part,
    pub fraction: Fraction,
    pub sign: usize,
    pub best: f64,
}

/// A [`Cut`], with what tracing needs of it for any hand and target.
pub(super) struct ReadCut<'p> {
    pass: &'p Pass,
    combined: Part,
    /// The cards of `combined`, sorted.
    cards: Vec<u64>,
    partings: Vec<Parting>,
}

impl<'p> ReadCut<'p> {
    pub fn new(cut: Cut, passes: &'p [Pass], layer: &Layer<'_>) -> Self {
        let pass = &passes[cut.pass_number()];
        let combined = Part { size: pass.combined() as u32, id: cut.combined_id() };
        let cards = layer.cards_of(combined);
        Self { pass, combined, partings: pass.partings(layer, &cards), cards }
    }

    /// The rest of the sorted `hand`.
    fn indexed(&self, hand: &[u64]) -> Cards {
        let mut unmatched = self.cards.iter().peekable();
        hand.iter().copied().filter(|card| unmatched.next_if_eq(&card).is_none()).collect()
    }
}

pub(super) struct Tracer<'t, W> {
    tables: Tables<'t, W>,
    pub steps: Vec<Step<f64>>,
}

impl<'t, W: Weight> Tracer<'t, W> {
    pub fn new(tables: Tables<'t, W>) -> Self {
        Self { tables, steps: Vec::with_capacity(2 * tables.layer.cards()) }
    }

    /// The expression of the steps so far, over the sorted `cards`.
    pub fn expression(self, cards: &[u64], target: i64) -> Expression {
        assemble(self.steps, cards, |card| card as f64, target as f64, &self.tables.layer.rules)
    }

    /// Traces the solution of all the sorted `cards` whose key is `best`, and which has this `cut`.
    pub fn cut(
        &mut self,
        cards: &[u64],
        cut: &ReadCut<'_>,
        clue: Clue,
        best: f64,
        absorbed: &AbsorbedLevels<W>,
    ) {
        let (tables, pass, indexed) = (self.tables, cut.pass, cut.indexed(cards));
        if pass.finding() == Finding::Leaves {
            self.leaf(cut.combined, &indexed, best);
            return;
        }
        let indexed = tables.layer.part_of(&indexed);
        if let Some(CutStep { pairing, formula, entries }) = clue.step() {
            let pairing = tables.pairing(pass.direction, cut.partings[pairing]);
            let is_traced = self.link(&pairing, entries, formula, indexed, best);
            assert!(is_traced, "the clue has this key");
            return;
        }
        let pairings = Vec::from_iter(
            cut.partings.iter().map(|&parting| tables.pairing(pass.direction, parting)),
        );
        let is_linked = |round: &[f64]| {
            pairings.iter().any(|pairing| self.by_value(pairing, indexed, best, round[0]..round[1]))
        };
        if pass.finding() == Finding::ByValue && ROUNDS.windows(2).any(is_linked) {
            return;
        }
        // No step links them by value, so the indexed cards stand in `0*x` or `0/x`.
        let absorbed = &absorbed[indexed.size as usize][indexed.id as usize];
        let left = best - absorbed.weight.best();
        self.steps.extend_from_slice(&absorbed.steps);
        let key = |table: &Magnitudes<W>| {
            table.zero().map_or(f64::INFINITY, |zero| zero.scores(POSITIVE).best)
        };
        let mut zeros =
            pairings.iter().filter(|pairing| key(pairing.first) + key(pairing.second) == left);
        let [context, zero] = zeros.next().expect("the cut has this key").parts;
        self.entry(Direction::Down, context, 0, POSITIVE);
        self.entry(Direction::Up, zero, 0, POSITIVE);
    }

    /// For a card or a numeral of the sorted `cards`, in this context.
    fn leaf(&mut self, context: Part, cards: &[u64], best: f64) {
        let table = self.tables.get(Direction::Down, context);
        // A card alone takes no step.
        let is_traced = best == 0.0
            || table.ranked().easier_than(best).any(|&Ranked { fraction, entry: at, .. }| {
                let left = best - table.entries[at].weight.scores(POSITIVE).best;
                let is_there = self.numeral(cards, fraction, left);
                if is_there {
                    self.entry(Direction::Down, context, at, POSITIVE);
                }
                is_there
            });
        assert!(is_traced, "the cut has this key");
    }

    /// Takes the numeral of `cards` that has this value and this key, if there is one.
    fn numeral(&mut self, cards: &[u64], value: Fraction, key: f64) -> bool {
        let numerals = Numeral::with_value(cards, &self.tables.layer.rules, &value.exact());
        let found = numerals.into_iter().find(|numeral| Key::numeral(numeral).0 as f64 == key);
        found.map(|numeral| self.steps.push(Step::numeral(numeral, value.value()))).is_some()
    }

    /// Looks for a step of `pairing` that meets an entry of `indexed`, with the key `best` in all.
    /// It tries the pairs that take this `share` of what they could.
    fn by_value(
        &mut self,
        pairing: &Pairing<'_, W>,
        indexed: Part,
        best: f64,
        share: Range<f64>,
    ) -> bool {
        let beyond = self.tables.get(pairing.direction.opposite(), indexed).ranked();
        let (firsts, seconds) = (pairing.first.ranked(), pairing.second.ranked());
        let most = best - beyond.least_key;
        // Whole, so that sums with them are exact and no pair falls between two rounds.
        let [floor, ceiling] = [share.start, share.end].map(|share| (share * most) as i64 as f64);
        for second in seconds.easier_than(ceiling - firsts.least_key) {
            let easy_enough = firsts.easier_than(ceiling - second.best);
            for first in easy_enough.skip_while(|first| first.best + second.best < floor) {
                let mut may_link = [false; Formula::ALL.len()];
                for (may, formula) in may_link.iter_mut().zip(Formula::ALL) {
                    let value = formula.apply(first.fraction, second.fraction).value();
                    *may = beyond.may_have(value);
                }
                if may_link == [false; Formula::ALL.len()] {
                    continue;
                }
                let entries = [first.entry, second.entry];
                let mut formulas = Formula::ALL.into_iter().zip(may_link);
                if formulas.any(|(formula, may)| {
                    may && self.link(pairing, entries, formula, indexed, best)
                }) {
                    return true;
                }
            }
        }
        false
    }

    /// Takes a step of `formula` on these `entries`, and the entry of `indexed` that it meets, if
    /// they have the key `best` in all.
    fn link(
        &mut self,
        pairing: &Pairing<'_, W>,
        entries: [usize; 2],
        formula: Formula,
        indexed: Part,
        best: f64,
    ) -> bool {
        let (side, rules) = (pairing.direction.opposite(), self.tables.layer.rules);
        let table = self.tables.get(side, indexed);
        let [first, second] = pairing.entries(entries).map(|entry| entry.weight.best());
        let (room, mut is_traced) = (best - first - second, false);
        pairing.steps(&rules, entries, &[formula], |Meeting { link, .. }, value| {
            let Some(at) = table.position(value) else { return };
            let beyond = &table.entries[at].weight;
            for sign in (0..W::SCORES).filter(|&sign| beyond.scores(sign).best < room) {
                let sought = (sign, best - beyond.scores(sign).best);
                if !is_traced && self.step(pairing.direction, pairing.parts, entries, link, sought)
                {
                    self.entry(side, indexed, at, sign);
                    is_traced = true;
                }
            }
        });
        is_traced
    }

    /// The steps behind one sign of one entry of a table.
    #[inline]
    pub fn entry(&mut self, direction: Direction, part: Part, at: usize, sign: usize) {
        let table = self.tables.get(direction, part);
        let best = table.entries[at].weight.scores(sign).best;
        if best > 0.0 {
            let reached = Reached { part, fraction: table.fraction(at), sign, best };
            self.origin(direction, table.origins[at * W::SCORES + sign], reached);
        }
    }

    /// The steps behind a value that came from `origin`.
    pub fn origin(&mut self, direction: Direction, origin: Origin, reached: Reached) {
        let Reached { part, fraction, sign, best } = reached;
        let is_traced = match origin.kind {
            None => best == 0.0 || self.numeral(&self.tables.layer.cards_of(part), fraction, best),
            Some(kind) => {
                let entries = origin.entries.map(|entry| entry as usize);
                let [first, second] = self.operands(direction, origin.parts, entries);
                let link = kind.link(direction, [first.value, second.value, fraction.value()]);
                if W::SCORES == 1 {
                    // The step has one signing, so its key need not be computed to tell which.
                    let key = Key((best - first.weight.best() - second.weight.best()) as u64);
                    let signing = Signing::all(link.op, W::SCORES)[0];
                    self.take(direction, origin.parts, entries, (link, signing, key));
                    return;
                }
                self.step(direction, origin.parts, entries, link, (sign, best))
            }
        };
        assert!(is_traced, "an entry has the key of its origin");
    }

    #[inline(always)]
    fn operands(
        &self,
        direction: Direction,
        parts: [Part; 2],
        [i, j]: [usize; 2],
    ) -> [&'t Entry<W>; 2] {
        [
            &self.tables.get(direction, parts[0]).entries[i],
            &self.tables.get(Direction::Up, parts[1]).entries[j],
        ]
    }

    /// Takes `link` and all beneath it, if some signing of it leads to this sign with this key.
    fn step(
        &mut self,
        direction: Direction,
        parts: [Part; 2],
        entries: [usize; 2],
        link: Link,
        (sign, best): (usize, f64),
    ) -> bool {
        let [first, second] = self.operands(direction, parts, entries);
        for signing in
            Signing::all(link.op, W::SCORES).iter().filter(|signing| signing.exists(link))
        {
            let [of_first, of_second, found] = signing.by_table(link, direction);
            let left =
                best - first.weight.scores(of_first).best - second.weight.scores(of_second).best;
            if found != sign || left <= 0.0 {
                continue;
            }
            let key = signing.key(link);
            if key.0.cast_signed() as f64 == left {
                self.take(direction, parts, entries, (link, *signing, key));
                return true;
            }
        }
        false
    }

    /// Takes one signing of `link`, and all beneath it.
    #[inline(always)]
    fn take(
        &mut self,
        direction: Direction,
        parts: [Part; 2],
        entries: [usize; 2],
        (link, signing, key): (Link, Signing, Key),
    ) {
        let (values, [of_first, of_second, _]) =
            (signing.values(link), signing.by_table(link, direction));
        self.steps.push(Step::binary(key, signing.op, values, values[0] >= values[1]));
        self.entry(direction, parts[0], entries[0], of_first);
        self.entry(Direction::Up, parts[1], entries[1], of_second);
    }
}
