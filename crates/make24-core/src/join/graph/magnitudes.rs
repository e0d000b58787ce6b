//! The graph for the four operators in any order, whose values are magnitudes in doubles.
//!
//! A number and its negative have edges with the same magnitudes, so one value stands for both. That
//! leaves five formulas for a pair of values a and b, whichever way the step is read:
//!
//! | formula | upwards | downwards, for the unknown x |
//! | --- | --- | --- |
//! | a + b | a + b | x − b = a |
//! | \|a − b\| | a − b, or b − a | x + b = a, or b − x = a |
//! | a × b | a × b | x ÷ b = a |
//! | a ÷ b | a ÷ b | x × b = a |
//! | b ÷ a | b ÷ a | b ÷ x = a |
//!
//! One edge then stands for every way to put signs on its three values.
//!
//! Values are unreduced fractions, whose rounded quotient is an exact key under the bound of
//! [`fast`](crate::number). [`Magnitudes::are_exact`] applies that bound to a whole deck.
//!
//! **Time** is one division for a candidate, and those are done in vectors.

use strum::VariantArray;

use super::{AnnihilatorEdges, Direction, EdgeKind, Graph, Keys, NEGATIVE, POSITIVE, WrittenStep};
use crate::number::{Fast, fast_is_exact};
use crate::rules::Unaries;
use crate::score::{Size, is_whole};
use crate::{Binary, Exact, Magnitude, Rules, Steps};

/// A fraction of zero or more, which is not reduced.
#[derive(Clone, Copy)]
pub struct Ratio {
    numerator: f64,
    denominator: f64,
}

impl Ratio {
    pub const fn whole(value: f64) -> Self {
        Self { numerator: value, denominator: 1.0 }
    }

    pub fn quotient(self) -> f64 {
        self.numerator / self.denominator
    }

    pub fn is_one(self) -> bool {
        self.numerator == self.denominator
    }

    /// The sum of `count` copies.
    pub fn times(self, count: usize) -> Self {
        Self { numerator: count as f64 * self.numerator, ..self }
    }

    /// The product of `count` copies.
    pub fn power(self, count: usize) -> Self {
        (1..count).fold(self, |power, _| Formula::Times.apply(power, self))
    }
}

#[derive(Clone, Copy, VariantArray)]
enum Formula {
    Plus,
    Gap,
    Times,
    Over,
    Under,
}

/// How the magnitudes x, y and u of an edge are related. None is zero unless the name says so.
#[derive(Clone, Copy, VariantArray)]
enum Relation {
    Sum,
    XLessY,
    YLessX,
    EqualTerms,
    ZeroPlusY,
    XPlusZero,
    SumOfZeros,
    Product,
    XOverY,
    YOverX,
    ZeroTimesY,
    XTimesZero,
    ProductOfZeros,
}

impl Formula {
    #[inline(always)]
    fn apply(self, a: Ratio, b: Ratio) -> Ratio {
        // The numerators of a and b over a common denominator.
        let (of_a, of_b) = (a.numerator * b.denominator, a.denominator * b.numerator);
        let common = a.denominator * b.denominator;
        let (numerator, denominator) = match self {
            Self::Plus => (of_a + of_b, common),
            Self::Gap => ((of_a - of_b).abs(), common),
            Self::Times => (a.numerator * b.numerator, common),
            Self::Over => (of_a, of_b),
            Self::Under => (of_b, of_a),
        };
        Ratio { numerator, denominator }
    }

    /// The relation of the formula's edge, for whole numbers a and b. Where one of them is zero,
    /// several formulas give the same value, and only one of those has the edge.
    fn relation(self, direction: Direction, [a, b]: [u8; 2]) -> Option<Relation> {
        use Relation::*;
        let [down, up] = match (self, a, b) {
            (Self::Plus, 0, 0) => [SumOfZeros; 2],
            (Self::Plus, 0, _) => [EqualTerms, ZeroPlusY],
            (Self::Plus, _, 0) => [XPlusZero; 2],
            (Self::Times, 0, 1..) => [ZeroTimesY; 2],
            (Self::Times, _, 0) if direction == Direction::Up => {
                [if a == 0 { ProductOfZeros } else { XTimesZero }; 2]
            }
            (_, 0, _) | (_, _, 0) => return None,
            (Self::Plus, ..) => [XLessY, Sum],
            (Self::Gap, ..) if a < b => [YLessX; 2],
            (Self::Gap, ..) if a == b => [ZeroPlusY, EqualTerms],
            (Self::Gap, ..) => [Sum, XLessY],
            (Self::Times, ..) => [XOverY, Product],
            (Self::Over, ..) => [Product, XOverY],
            (Self::Under, ..) => [YOverX; 2],
        };
        Some(if direction == Direction::Up { up } else { down })
    }
}

/// A relation depends only on how a compares with b, and on whether either is zero. These pairs are
/// one of each such case, in the order of [`case_of`].
const CASES: [[u8; 2]; 6] = [[1, 2], [1, 1], [2, 1], [0, 1], [0, 0], [1, 0]];

/// This has no branch, since one on which value is the greater would be mispredicted.
#[inline(always)]
fn case_of(a: Ratio, b: Ratio) -> usize {
    let (of_a, of_b) = (a.numerator * b.denominator, a.denominator * b.numerator);
    usize::from(of_a >= of_b)
        + usize::from(of_a > of_b)
        + 3 * usize::from((of_a == 0.0) | (of_b == 0.0))
}

impl Relation {
    /// The relation's operators, and some x, y and u that are related in this way and no other.
    fn example(self) -> ([Binary; 2], [i64; 3]) {
        let (additive, multiplicative) = ([Binary::Add, Binary::Sub], [Binary::Mul, Binary::Div]);
        match self {
            Self::Sum => (additive, [2, 3, 5]),
            Self::XLessY => (additive, [5, 3, 2]),
            Self::YLessX => (additive, [3, 5, 2]),
            Self::EqualTerms => (additive, [2, 2, 0]),
            Self::ZeroPlusY => (additive, [0, 2, 2]),
            Self::XPlusZero => (additive, [2, 0, 2]),
            Self::SumOfZeros => (additive, [0, 0, 0]),
            Self::Product => (multiplicative, [2, 3, 6]),
            Self::XOverY => (multiplicative, [6, 3, 2]),
            Self::YOverX => (multiplicative, [3, 6, 2]),
            Self::ZeroTimesY => (multiplicative, [0, 2, 0]),
            Self::XTimesZero => (multiplicative, [2, 0, 0]),
            Self::ProductOfZeros => (multiplicative, [0, 0, 0]),
        }
    }

    /// Every step that the rules allow on the relation's example, with any signs that a value can have.
    fn steps(self, rules: &Rules) -> Vec<WrittenStep> {
        let (ops, magnitudes) = self.example();
        let mut steps = Vec::new();
        for bits in 0..8 {
            let signs = [0, 1, 2].map(|corner| bits >> corner & 1);
            let is_possible = |at: usize| {
                signs[at] == POSITIVE || (magnitudes[at] > 0 && Magnitudes::has_negatives(rules))
            };
            let signed =
                |at: usize| if signs[at] == NEGATIVE { -magnitudes[at] } else { magnitudes[at] };
            let [x, y, u] = [0, 1, 2].map(|at| Exact::from(signed(at)));
            for op in ops.into_iter().filter(|&op| rules.ops.has(op) && (0..3).all(is_possible)) {
                let orders = 1 + u8::from(op.commutes());
                for swapped in [false, true].into_iter().filter(|&swapped| !swapped || orders == 1)
                {
                    let step = WrittenStep { op, swapped, signs, orders };
                    let [left, right] = step.operands(&x, &y);
                    steps.extend(
                        (rules.binary(op, left, right).as_ref() == Some(&u)).then_some(step),
                    );
                }
            }
        }
        steps
    }
}

fn free_operands(kind: EdgeKind) -> usize {
    let is = |relation: Relation| usize::from(kind.0 == relation as u8);
    is(Relation::ZeroTimesY) + is(Relation::XTimesZero) + 2 * is(Relation::ProductOfZeros)
}

pub struct Magnitudes {
    mirrors: Vec<EdgeKind>,
    /// The kind of each edge by its direction, formula and case, unless the rules forbid it.
    kinds: [[[Option<EdgeKind>; CASES.len()]; Formula::VARIANTS.len()]; 2],
    rules: Rules,
    steps: Vec<Vec<WrittenStep>>,
    annihilators: Vec<AnnihilatorEdges<Ratio>>,
}

impl Magnitudes {
    pub fn has_negatives(rules: &Rules) -> bool {
        rules.steps.allow_negatives() && rules.ops.has(Binary::Sub)
    }

    /// The same graph without the edges that multiply or divide a zero.
    pub fn without_annihilators(mut self) -> Self {
        let kinds = self.kinds.as_flattened_mut().as_flattened_mut();
        kinds.iter_mut().for_each(|kind| _ = kind.take_if(|&mut kind| free_operands(kind) > 0));
        Self { annihilators: Vec::new(), ..self }
    }

    /// Whether keys tell values apart. `highest` are the leaves of the highest hand, in ascending
    /// order, and no target is greater than `target`.
    ///
    /// An edge pairs the values of any two sub-hands, even two that the deck cannot deal together, so
    /// every leaf beneath a candidate is taken to be the greatest. A candidate is compared with values
    /// of the other cards of a hand. While a table is built, its candidates are also compared with
    /// each other's dealt values. Such a table has at most `inside` cards, or `outside` and a target.
    pub fn are_exact(
        highest: &[Magnitude],
        target: Magnitude,
        [inside, outside]: [usize; 2],
    ) -> bool {
        let greatest = |leaves: usize| std::iter::repeat_n(highest[highest.len() - 1], leaves);
        let with_dealt =
            |leaves: usize| greatest(leaves).chain(highest.iter().rev().take(leaves).copied());
        fast_is_exact(greatest(highest.len()).chain([target]))
            && fast_is_exact(with_dealt(inside))
            && (outside == 0 || fast_is_exact(with_dealt(outside).chain([target; 2])))
    }

    fn kind(&self, relation: Relation) -> Option<EdgeKind> {
        (!self.steps[relation as usize].is_empty()).then_some(EdgeKind(relation as u8))
    }
}

impl Graph for Magnitudes {
    type Value = Ratio;
    type Number = Fast;

    /// The rules must [have only the four operators](Rules::suits_magnitudes).
    fn new(rules: Rules) -> Self {
        let steps = Relation::VARIANTS.iter().map(|relation| relation.steps(&rules)).collect();
        let mirror = |&relation: &Relation| {
            let (ops, [x, y, u]) = relation.example();
            let other = Relation::VARIANTS.iter().find(|other| other.example() == (ops, [y, x, u]));
            EdgeKind(*other.unwrap_or(&relation) as u8)
        };
        let mirrors = Relation::VARIANTS.iter().map(mirror).collect();
        let mut graph =
            Self { mirrors, kinds: Default::default(), rules, steps, annihilators: Vec::new() };
        graph.kinds = [Direction::Up, Direction::Down].map(|direction| {
            std::array::from_fn(|at| {
                CASES.map(|case| graph.kind(Formula::VARIANTS[at].relation(direction, case)?))
            })
        });
        let (zero, kind) = (Ratio::whole(0.0), graph.kind(Relation::XTimesZero));
        graph.annihilators.extend(kind.map(|kind| AnnihilatorEdges {
            result: zero,
            known: zero,
            kind,
        }));
        graph
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn value(number: &Exact) -> (Ratio, usize) {
        let (numerator, denominator) = number.small().expect("a value is under the bound");
        let ratio = Ratio { numerator: numerator.abs() as f64, denominator: denominator as f64 };
        (ratio, if numerator < 0 { NEGATIVE } else { POSITIVE })
    }

    fn exact(value: &Ratio) -> Exact {
        Exact::new((value.numerator as i64).into(), (value.denominator as i64).into())
    }

    fn key(value: &Ratio) -> u64 {
        value.quotient().to_bits()
    }

    fn are_equal(_: &Ratio, _: &Ratio) -> bool {
        true
    }

    fn prepare(_: &mut [Ratio]) {}

    fn size(value: &Ratio) -> Size<'_> {
        Size { value: value.quotient(), whole: is_whole(value.quotient()), exact: None }
    }

    fn steps(&self) -> &[Vec<WrittenStep>] {
        &self.steps
    }

    fn mirrored(&self, kind: EdgeKind) -> EdgeKind {
        self.mirrors[usize::from(kind.0)]
    }

    #[inline(always)]
    fn each_edge(
        &self,
        direction: Direction,
        &first: &Ratio,
        &second: &Ratio,
        mut emit: impl FnMut(EdgeKind, Unaries, Ratio),
    ) {
        let case = case_of(first, second);
        for (formula, kinds) in Formula::VARIANTS.iter().zip(&self.kinds[direction as usize]) {
            let pivot = formula.apply(first, second);
            if let Some(kind) = kinds[case]
                && (self.rules.steps == Steps::Any || is_whole(pivot.quotient()))
            {
                emit(kind, Unaries::NONE, pivot);
            }
        }
    }

    #[inline(always)]
    fn candidates(
        &self,
        _: Direction,
        firsts: &[Ratio],
        &second: &Ratio,
        keys: &mut Keys,
    ) -> usize {
        let [plus, gap, times, over, under, ..] = keys;
        for (at, &first) in firsts[..firsts.len().min(plus.len())].iter().enumerate() {
            let key = |formula: Formula| Self::key(&formula.apply(first, second));
            (plus[at], gap[at]) = (key(Formula::Plus), key(Formula::Gap));
            times[at] = key(Formula::Times);
            (over[at], under[at]) = (key(Formula::Over), key(Formula::Under));
        }
        Formula::VARIANTS.len()
    }

    #[inline(always)]
    fn confirm(
        &self,
        direction: Direction,
        formula: usize,
        [&first, &second, _]: [&Ratio; 3],
    ) -> [Option<EdgeKind>; 2] {
        let kind = self.kinds[direction as usize][formula][case_of(first, second)];
        [kind.filter(|&kind| free_operands(kind) == 0), None]
    }

    fn annihilators(&self) -> &[AnnihilatorEdges<Ratio>] {
        &self.annihilators
    }

    fn annihilating(&self, _: &AnnihilatorEdges<Ratio>, x: &Ratio) -> Option<EdgeKind> {
        self.kind(if x.numerator == 0.0 { Relation::ProductOfZeros } else { Relation::XTimesZero })
    }

    fn free_operands(&self, kind: EdgeKind, _: [&Ratio; 3]) -> usize {
        free_operands(kind)
    }
}
