//! The graph for any rules, whose values are exact signed fractions of any size.
//!
//! A value's key is its residue modulo a prime. Different values can share a key, so each candidate
//! that is found is confirmed in exact arithmetic, under the rules.
//!
//! **Time** for a candidate of the four operators is at most one multiplication of words, however
//! large the operands are. Powers and confirmations take exact arithmetic.

use super::{
    AnnihilatorEdges, Direction, EdgeKind, Graph, Keys, MOST_FORMULAS, NO_KEY, POSITIVE,
    WrittenStep,
};
use crate::number::{Number, Residue};
use crate::rules::{Annihilator, Unaries};
use crate::score::Size;
use crate::{Binary, Exact, Rules};

/// The key of a value whose denominator is a multiple of the prime.
const KEY_OF_NO_RESIDUE: u64 = NO_KEY - 1;

/// One operator with x on one side of it. Its position in [`FORMULAS`] is its number.
#[derive(Clone, Copy)]
struct Formula {
    op: Binary,
    /// The step is `y op x`.
    swapped: bool,
    /// Downwards, a power has a second base, which is the negative of the first.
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

/// Each operator has two kinds, of which the odd one is `y op x`.
fn kind_of(op: Binary, swapped: bool) -> EdgeKind {
    EdgeKind(2 * op as u8 + u8::from(swapped))
}

#[derive(Clone)]
pub struct Keyed {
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

pub struct Fractions {
    rules: Rules,
    /// How many of [`FORMULAS`] the operators need.
    formulas: usize,
    steps: Vec<Vec<WrittenStep>>,
    annihilators: Vec<AnnihilatorEdges<Keyed>>,
}

impl Fractions {
    /// The kinds of edge that a formula stands for. In a fixed order, `x+y` and `y+x` are two.
    fn kinds(&self, Formula { op, swapped, .. }: Formula) -> impl Iterator<Item = EdgeKind> {
        let mirror = op.commutes().then(|| kind_of(op, true));
        let kinds = [kind_of(op, swapped)].into_iter().chain(mirror);
        kinds.filter(|kind| !self.steps[usize::from(kind.0)].is_empty())
    }

    fn result(&self, op: Binary, swapped: bool, x: &Exact, y: &Exact) -> Option<Exact> {
        if swapped { self.rules.binary(op, y, x) } else { self.rules.binary(op, x, y) }
    }

    /// The value that this formula gives for a pair, if the rules allow its step.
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
        // Only the inverse of a power can give an x that does not lead back to u.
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

    fn new(rules: Rules) -> Self {
        let mut steps = vec![Vec::new(); usize::from(kind_of(Binary::Pow, true).0) + 1];
        for (op, swapped) in rules.ops.binary.iter().flat_map(|op| [(op, false), (op, true)]) {
            let orders = 1 + u8::from(op.commutes() && !rules.order.is_fixed());
            if !swapped || orders == 1 {
                let step = WrittenStep { op, swapped, signs: [POSITIVE; 3], orders };
                steps[usize::from(kind_of(op, swapped).0)].push(step);
            }
        }
        let prepared = |whole: i64| {
            let mut value = [Keyed::new(whole.into())];
            Self::prepare(&mut value);
            value[0].clone()
        };
        let edges = |Annihilator { op, known_first, known, result }| AnnihilatorEdges {
            kind: kind_of(op, known_first),
            known: prepared(known),
            result: prepared(result),
        };
        let annihilators = Annihilator::all(&rules).map(edges).collect();
        let formulas = if rules.ops.has(Binary::Pow) { MOST_FORMULAS } else { BASIC_FORMULAS };
        Self { rules, formulas, steps, annihilators }
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn value(number: &Exact) -> (Keyed, usize) {
        (Keyed::new(number.clone()), POSITIVE)
    }

    fn exact(value: &Keyed) -> Exact {
        value.exact.clone()
    }

    fn key(value: &Keyed) -> u64 {
        value.key
    }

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

    fn size(value: &Keyed) -> Size<'_> {
        let approx = if value.approx.is_nan() { value.exact.approx() } else { value.approx };
        Size { value: approx, whole: value.exact.is_whole(), exact: Some(&value.exact) }
    }

    fn steps(&self) -> &[Vec<WrittenStep>] {
        &self.steps
    }

    fn mirrored(&self, kind: EdgeKind) -> EdgeKind {
        let mirror = EdgeKind(kind.0 ^ 1);
        if self.steps[usize::from(mirror.0)].is_empty() { kind } else { mirror }
    }

    fn each_edge(
        &self,
        direction: Direction,
        first: &Keyed,
        second: &Keyed,
        mut emit: impl FnMut(EdgeKind, Unaries, Keyed),
    ) {
        let keys = Self::basic_keys(direction, first, second);
        for (at, &formula) in FORMULAS[..self.formulas].iter().enumerate() {
            let Some(third) = self.third(direction, formula, &first.exact, &second.exact) else {
                continue;
            };
            let each = if direction == Direction::Up {
                Unaries::each_result
            } else {
                Unaries::each_operand
            };
            each(&self.rules, third, &mut |unaries, pivot| {
                // The hole of an outside tree takes several cards, so its value is a step's result.
                if direction == Direction::Up || self.rules.allows(&pivot) {
                    let pivot = match keys.as_ref().and_then(|keys| keys.get(at)) {
                        Some(&key) if unaries == Unaries::NONE => Keyed::with_key(key, pivot),
                        _ => Keyed::new(pivot),
                    };
                    self.kinds(formula).for_each(|kind| emit(kind, unaries, pivot.clone()));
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
        [first, y, third]: [&Keyed; 3],
    ) -> [Option<EdgeKind>; 2] {
        let is_step = self.third(direction, FORMULAS[formula], &first.exact, &y.exact).as_ref()
            == Some(&third.exact);
        let x_y_u = if direction == Direction::Up { [first, y, third] } else { [third, y, first] };
        let mut kinds = self
            .kinds(FORMULAS[formula])
            .filter(|&kind| is_step && self.free_operands(kind, x_y_u) == 0);
        [kinds.next(), kinds.next()]
    }

    fn annihilators(&self) -> &[AnnihilatorEdges<Keyed>] {
        &self.annihilators
    }

    fn annihilating(&self, annihilator: &AnnihilatorEdges<Keyed>, x: &Keyed) -> Option<EdgeKind> {
        let WrittenStep { op, swapped, .. } = self.steps[usize::from(annihilator.kind.0)][0];
        let result = self.result(op, swapped, &x.exact, &annihilator.known.exact);
        (result.as_ref() == Some(&annihilator.result.exact)).then_some(annihilator.kind)
    }

    #[inline]
    fn free_operands(&self, kind: EdgeKind, [x, y, u]: [&Keyed; 3]) -> usize {
        let is_same = |one: &Keyed, other: &Keyed| one.key == other.key && one.exact == other.exact;
        let frees_the_other = |kind, known| {
            self.annihilators.iter().any(|edges| {
                is_same(&edges.result, u) && edges.kind == kind && is_same(&edges.known, known)
            })
        };
        usize::from(frees_the_other(kind, y)) + usize::from(frees_the_other(self.mirrored(kind), x))
    }
}
