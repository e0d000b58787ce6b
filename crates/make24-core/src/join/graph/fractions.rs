//! The graph of any rules, in exact signed fractions of any size.
//!
//! A value's key is its residue modulo a prime. A candidate of the four operators then takes one
//! multiplication at most, however large its operands. A key that is found is confirmed exactly, by
//! [`Rules::binary`], which is the one place where the rules are applied.

use std::ops::ControlFlow::Continue;

use super::{
    Absorber, Chain, Direction, Graph, Keys, Kind, MOST_FORMULAS, NO_KEY, POSITIVE, Written,
};
use crate::number::{Number, Residue};
use crate::score::Size;
use crate::{Binary, Deck, Exact, Numeral, Rules};

/// The bound on absorbed cards is asked for many times, so it tries only this many values of a deck.
const MOST_TRIED_CARDS: usize = 128;
/// The key of a value whose denominator is a multiple of the prime.
const KEY_OF_NO_RESIDUE: u64 = NO_KEY - 1;

/// One operator with x on one side of it. Its position in [`FORMULAS`] is its number.
#[derive(Clone, Copy)]
struct Formula {
    op: Binary,
    /// The step is `y op x`.
    swapped: bool,
    /// Going down, a power has a second base, which is the negative of the first.
    negated: bool,
}

const FORMULAS: [Formula; MOST_FORMULAS] = {
    const fn plain(op: Binary, swapped: bool) -> Formula {
        Formula { op, swapped, negated: false }
    }
    [
        plain(Binary::Add, false),
        plain(Binary::Sub, false),
        plain(Binary::Sub, true),
        plain(Binary::Mul, false),
        plain(Binary::Div, false),
        plain(Binary::Div, true),
        plain(Binary::Pow, false),
        plain(Binary::Pow, true),
        Formula { op: Binary::Pow, swapped: false, negated: true },
    ]
};
/// The formulas of the four operators come first.
const BASIC_FORMULAS: usize = 6;

fn kind_of(op: Binary, swapped: bool) -> Kind {
    Kind(2 * op as u8 + u8::from(swapped))
}

#[derive(Clone)]
pub(in crate::join) struct Keyed {
    exact: Exact,
    key: u64,
    /// The inverse of the residue, once the value is prepared. It is zero if there is none.
    inverse: Residue,
    /// The nearest double, once the value is prepared.
    approx: f64,
}

impl Keyed {
    fn new(exact: Exact) -> Self {
        Self::with_key(Residue::of(&exact).map_or(KEY_OF_NO_RESIDUE, Residue::get), exact)
    }

    fn with_key(key: u64, exact: Exact) -> Self {
        Self { exact, key, inverse: Residue::ZERO, approx: f64::NAN }
    }
}

pub(in crate::join) struct Fractions {
    rules: Rules,
    /// How many of [`FORMULAS`] the operators need.
    formulas: usize,
    written: Vec<Vec<Written>>,
    absorbers: Vec<Absorber<Keyed>>,
}

impl Fractions {
    pub fn new(rules: Rules) -> Self {
        let mut written = vec![Vec::new(); Kind::MOST];
        for (op, swapped) in rules.ops.binary.iter().flat_map(|op| [(op, false), (op, true)]) {
            let orders = 1 + u8::from(op.commutes() && !rules.order.is_fixed());
            if !swapped || orders == 1 {
                let step = Written { op, swapped, signs: [POSITIVE; 3], orders };
                written[usize::from(kind_of(op, swapped).0)].push(step);
            }
        }
        let prepared = |whole: i64| {
            let mut value = [Keyed::new(whole.into())];
            Self::prepare(&mut value);
            value[0].clone()
        };
        let mut absorbers = Vec::new();
        for step in written.iter().flatten() {
            for [result, known] in step.op.absorbing(step.swapped) {
                absorbers.extend(rules.allows(&Exact::from(*result)).then(|| Absorber {
                    result: prepared(*result),
                    known: prepared(*known),
                    kind: kind_of(step.op, step.swapped),
                }));
            }
        }
        let formulas = if rules.ops.has(Binary::Pow) { MOST_FORMULAS } else { BASIC_FORMULAS };
        Self { rules, formulas, written, absorbers }
    }

    /// A lower bound on the cards of a context whose hole is the x of an absorber, if any has one.
    ///
    /// Some cards make the absorber's y, and some turn its result into a target. Each is tried with
    /// one card, and otherwise taken to need two.
    pub fn least_beside_absorbed(rules: &Rules, deck: &Deck, targets: &[i64]) -> Option<usize> {
        let makes = |value: Exact, is_wanted: &dyn Fn(&Exact) -> bool| {
            let mut is_made = false;
            Chain::each(rules, Direction::Up, value, &mut |_, made| is_made |= is_wanted(&made));
            is_made
        };
        let is_target = |value: &Exact| {
            value.to_i64().is_some_and(|value| targets.binary_search(&value).is_ok())
        };
        let mut of_one_card = Vec::new();
        for &card in deck.values().iter().take(MOST_TRIED_CARDS) {
            let mut add = |leaf| {
                Chain::each(rules, Direction::Up, leaf, &mut |_, made| of_one_card.push(made))
            };
            add(card.cast_signed().into());
            _ = Numeral::each(&[card], rules, |allowed| {
                allowed.into_iter().for_each(|(_, leaf)| add(leaf));
                Continue(())
            });
        }
        let are_all_tried = deck.values().len() <= MOST_TRIED_CARDS;
        let cards_beside = |&[result, known]: &[i64; 2]| {
            let mut results = Vec::new();
            Chain::each(rules, Direction::Up, result.into(), &mut |_, made| results.push(made));
            let leads_to_target = |(result, leaf): (&Exact, &Exact)| {
                let steps = rules.ops.binary.iter().flat_map(|op| {
                    [rules.binary(op, result, leaf), rules.binary(op, leaf, result)]
                });
                steps.flatten().any(|made| makes(made, &is_target))
            };
            let mut pairs = results
                .iter()
                .flat_map(|result| of_one_card.iter().map(move |leaf| (result, leaf)));
            let for_target = match results.iter().any(is_target) {
                true => 0,
                false => 2 - usize::from(!are_all_tried || pairs.any(leads_to_target)),
            };
            let is_a_card = of_one_card.contains(&known.into())
                || (!are_all_tried && !rules.ops.unary.is_empty());
            for_target + 2 - usize::from(is_a_card)
        };
        let absorbing = rules
            .ops
            .binary
            .iter()
            .flat_map(|op| [op.absorbing(false), op.absorbing(true)])
            .flatten();
        absorbing.filter(|[result, _]| rules.allows(&Exact::from(*result))).map(cards_beside).min()
    }

    /// The kinds of link that a formula stands for. One that commutes may stand on either side.
    fn kinds(&self, Formula { op, swapped, .. }: Formula) -> impl Iterator<Item = Kind> {
        let mirror = op.commutes().then(|| kind_of(op, true));
        let kinds = [kind_of(op, swapped)].into_iter().chain(mirror);
        kinds.filter(|kind| !self.written[usize::from(kind.0)].is_empty())
    }

    fn result(&self, op: Binary, swapped: bool, x: &Exact, y: &Exact) -> Option<Exact> {
        if swapped { self.rules.binary(op, y, x) } else { self.rules.binary(op, x, y) }
    }

    /// The value that an allowed step of this formula links with a pair.
    fn third(
        &self,
        direction: Direction,
        formula: Formula,
        first: &Exact,
        y: &Exact,
    ) -> Option<Exact> {
        let Formula { op, swapped, negated } = formula;
        if !self.rules.ops.has(op) {
            return None;
        }
        if direction == Direction::Up {
            return if negated { None } else { self.result(op, swapped, first, y) };
        }
        let x = op.operand_for(first, y, swapped, self.rules.growth_limit())?;
        let x = if negated { Some(x.negated()).filter(|x| !x.is_zero())? } else { x };
        // Of the inverses, only a power's can fail to lead back.
        let holds = match op {
            Binary::Pow => self.result(op, swapped, &x, y).as_ref() == Some(first),
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Div => self.rules.allows(first),
        };
        holds.then_some(x)
    }

    /// The keys of the formulas of the four operators, unless a value has no inverse.
    #[inline(always)]
    fn basic_keys(direction: Direction, first: &Keyed, y: &Keyed) -> Option<[u64; BASIC_FORMULAS]> {
        if first.inverse == Residue::ZERO || y.inverse == Residue::ZERO {
            return None;
        }
        let (a, b) = (Residue::reduced(first.key), Residue::reduced(y.key));
        let (over, under) = (a * y.inverse, b * first.inverse);
        let keys = match direction {
            Direction::Up => [a + b, a - b, b - a, a * b, over, under],
            Direction::Down => [a - b, a + b, b - a, over, a * b, under],
        };
        Some(keys.map(Residue::get))
    }
}

impl Graph for Fractions {
    type Value = Keyed;
    type Number = Exact;

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn value(number: &Exact) -> (Keyed, usize) {
        (Keyed::new(number.clone()), POSITIVE)
    }

    fn exact(value: &Keyed) -> Exact {
        value.exact.clone()
    }

    #[inline(always)]
    fn key(value: &Keyed) -> u64 {
        value.key
    }

    #[inline(always)]
    fn are_equal(one: &Keyed, other: &Keyed) -> bool {
        one.exact == other.exact
    }

    fn prepare(values: &mut [Keyed]) {
        let residue = |value: &Keyed| match value.key {
            KEY_OF_NO_RESIDUE => Residue::ZERO,
            key => Residue::reduced(key),
        };
        let inverses = Residue::inverses(&Vec::from_iter(values.iter().map(residue)));
        for (value, inverse) in values.iter_mut().zip(inverses) {
            (value.inverse, value.approx) = (inverse, value.exact.approx());
        }
    }

    #[inline(always)]
    fn size(value: &Keyed) -> Size<'_> {
        let approx = if value.approx.is_nan() { value.exact.approx() } else { value.approx };
        Size { value: approx, whole: value.exact.is_whole(), exact: Some(&value.exact) }
    }

    #[inline(always)]
    fn written(&self) -> &[Vec<Written>] {
        &self.written
    }

    #[inline(always)]
    fn mirrored(&self, kind: Kind) -> Kind {
        let mirror = Kind(kind.0 ^ 1);
        if self.written[usize::from(mirror.0)].is_empty() { kind } else { mirror }
    }

    fn each_link(
        &self,
        direction: Direction,
        first: &Keyed,
        second: &Keyed,
        mut emit: impl FnMut(Kind, Chain, Keyed),
    ) {
        let keys = Self::basic_keys(direction, first, second);
        for (at, &formula) in FORMULAS[..self.formulas].iter().enumerate() {
            let Some(third) = self.third(direction, formula, &first.exact, &second.exact) else {
                continue;
            };
            Chain::each(&self.rules, direction, third, &mut |chain, home| {
                // What a context needs is made of several cards, so it is the result of a step.
                if direction == Direction::Up || self.rules.allows(&home) {
                    let home = match keys.as_ref().and_then(|keys| keys.get(at)) {
                        Some(&key) if chain == Chain::NONE => Keyed::with_key(key, home),
                        _ => Keyed::new(home),
                    };
                    self.kinds(formula).for_each(|kind| emit(kind, chain, home.clone()));
                }
            });
        }
    }

    #[inline(never)]
    fn candidates(
        &self,
        direction: Direction,
        firsts: &[Keyed],
        second: &Keyed,
        keys: &mut Keys,
    ) -> usize {
        for (at, first) in firsts.iter().enumerate() {
            let by_residues = Self::basic_keys(direction, first, second);
            let by_residues = by_residues.as_ref().map_or(&[][..], |keys| keys);
            keys.iter_mut().zip(by_residues).for_each(|(keys, &key)| keys[at] = key);
            for formula in by_residues.len()..self.formulas {
                let third = self.third(direction, FORMULAS[formula], &first.exact, &second.exact);
                keys[formula][at] = third.map_or(NO_KEY, |third| Keyed::new(third).key);
            }
        }
        self.formulas
    }

    #[inline]
    fn confirm(
        &self,
        direction: Direction,
        formula: usize,
        [first, second, home]: [&Keyed; 3],
        emit: impl FnMut(Kind),
    ) {
        let third = self.third(direction, FORMULAS[formula], &first.exact, &second.exact);
        if third.as_ref() == Some(&home.exact) {
            self.kinds(FORMULAS[formula]).for_each(emit);
        }
    }

    fn absorbers(&self) -> &[Absorber<Keyed>] {
        &self.absorbers
    }

    fn absorbs(&self, absorber: &Absorber<Keyed>, x: &Keyed) -> Option<Kind> {
        let Written { op, swapped, .. } = self.written[usize::from(absorber.kind.0)][0];
        let result = self.result(op, swapped, &x.exact, &absorber.known.exact);
        (result.as_ref() == Some(&absorber.result.exact)).then_some(absorber.kind)
    }
}
