//! The graph of the four operators, in doubles.
//!
//! A number and its negative meet the same partners, so a value is only a magnitude. That leaves
//! five candidates for a pair of values a and b, whichever way the step is read:
//!
//! | formula | going up | going down, for the unknown x |
//! | --- | --- | --- |
//! | a + b | a + b | x − b = a |
//! | \|a − b\| | a − b, or b − a | x + b = a, or b − x = a |
//! | a × b | a × b | x ÷ b = a |
//! | a ÷ b | a ÷ b | x × b = a |
//! | b ÷ a | b ÷ a | b ÷ x = a |
//!
//! One link then stands for every way to put signs on its three values.
//!
//! Values are unreduced fractions, whose rounded quotient is an exact key under the bound of
//! [`fast`](crate::number). [`Magnitudes::are_exact`] applies that bound to a whole deck.

use strum::VariantArray;

use super::{Absorber, Chain, Direction, Graph, Keys, Kind, NEGATIVE, POSITIVE, Written};
use crate::number::{Fast, fast_is_exact};
use crate::score::{Size, is_whole};
use crate::{Binary, Exact, Magnitude, Rules, Steps};

/// A fraction of zero or more, which is not reduced.
#[derive(Clone, Copy)]
pub(in crate::join) struct Ratio {
    numerator: f64,
    denominator: f64,
}

impl Ratio {
    pub const fn whole(value: f64) -> Self {
        Self { numerator: value, denominator: 1.0 }
    }

    #[inline(always)]
    pub fn quotient(self) -> f64 {
        self.numerator / self.denominator
    }

    #[inline(always)]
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

/// How the magnitudes x, y and u of a link are related. None is zero unless the name says so.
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

    /// The relation of its link. Beside a zero several formulas agree, and only one has a link.
    #[inline(always)]
    fn relation(self, direction: Direction, a: Ratio, b: Ratio) -> Option<Relation> {
        use Relation::*;
        let is_up = direction == Direction::Up;
        if a.numerator == 0.0 || b.numerator == 0.0 {
            return match (self, a.numerator == 0.0, b.numerator == 0.0) {
                (Self::Plus, true, true) => Some(SumOfZeros),
                (Self::Plus, true, false) => Some(if is_up { ZeroPlusY } else { EqualTerms }),
                (Self::Plus, false, _) => Some(XPlusZero),
                (Self::Times, true, false) => Some(ZeroTimesY),
                (Self::Times, true, true) if is_up => Some(ProductOfZeros),
                (Self::Times, false, _) if is_up => Some(XTimesZero),
                _ => None,
            };
        }
        // Looked up, since which of a and b is the greater cannot be foreseen.
        const OF_GAPS: [[Relation; 3]; 2] =
            [[YLessX, ZeroPlusY, Sum], [YLessX, EqualTerms, XLessY]];
        const OF_OTHERS: [[Relation; 5]; 2] =
            [[XLessY, XLessY, XOverY, Product, YOverX], [Sum, Sum, Product, XOverY, YOverX]];
        let (of_a, of_b) = (a.numerator * b.denominator, a.denominator * b.numerator);
        Some(match self {
            Self::Gap => {
                OF_GAPS[usize::from(is_up)][usize::from(of_a >= of_b) + usize::from(of_a > of_b)]
            }
            _ => OF_OTHERS[usize::from(is_up)][self as usize],
        })
    }
}

impl Relation {
    /// Its operators, and some x, y and u that are related in this way and no other.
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

    /// Every step that the rules allow on its example, with any signs that a value can have.
    fn written(self, rules: &Rules) -> Vec<Written> {
        let (ops, magnitudes) = self.example();
        let mut written = Vec::new();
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
                    let step = Written { op, swapped, signs, orders };
                    let [left, right] = step.operands(&x, &y);
                    written.extend(
                        (rules.binary(op, left, right).as_ref() == Some(&u)).then_some(step),
                    );
                }
            }
        }
        written
    }
}

pub(in crate::join) struct Magnitudes {
    rules: Rules,
    written: Vec<Vec<Written>>,
    absorbers: Vec<Absorber<Ratio>>,
}

impl Magnitudes {
    /// For rules that [have only the four operators](Rules::suits_magnitudes).
    pub fn new(rules: Rules) -> Self {
        let written = Relation::VARIANTS.iter().map(|relation| relation.written(&rules)).collect();
        let mut graph = Self { rules, written, absorbers: Vec::new() };
        let (zero, kind) = (Ratio::whole(0.0), graph.kind(Relation::XTimesZero));
        graph.absorbers.extend(kind.map(|kind| Absorber { result: zero, known: zero, kind }));
        graph
    }

    /// Whether any value can be negative.
    pub fn has_negatives(rules: &Rules) -> bool {
        rules.steps.allow_negatives() && rules.ops.has(Binary::Sub)
    }

    /// Whether links of this kind multiply or divide with a zero.
    pub fn has_zero_factor(kind: Kind) -> bool {
        let (ops, [_, _, result]) = Relation::VARIANTS[usize::from(kind.0)].example();
        ops.contains(&Binary::Mul) && result == 0
    }

    /// Whether keys tell values apart. `highest` are the leaves of the highest hand, in ascending
    /// order, and no target is greater than `target`.
    ///
    /// A link pairs the values of any two hands, so in what it leads to every leaf counts as the
    /// greatest. That is compared with the values of the other cards of a hand. In a level that is an
    /// operand, of at most `reached` cards or of `needing` cards and the target, it is also compared
    /// with the values that dealt hands have.
    pub fn are_exact(
        highest: &[Magnitude],
        target: Magnitude,
        [reached, needing]: [usize; 2],
    ) -> bool {
        let linked = |leaves: usize| std::iter::repeat_n(highest[highest.len() - 1], leaves);
        let with_dealt =
            |leaves: usize| linked(leaves).chain(highest.iter().rev().take(leaves).copied());
        fast_is_exact(linked(highest.len()).chain([target]))
            && fast_is_exact(with_dealt(reached))
            && (needing == 0 || fast_is_exact(with_dealt(needing).chain([target; 2])))
    }

    #[inline(always)]
    fn kind(&self, relation: Relation) -> Option<Kind> {
        (!self.written[relation as usize].is_empty()).then_some(Kind(relation as u8))
    }
}

impl Graph for Magnitudes {
    type Value = Ratio;
    type Number = Fast;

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

    #[inline(always)]
    fn key(value: &Ratio) -> u64 {
        value.quotient().to_bits()
    }

    #[inline(always)]
    fn are_equal(_: &Ratio, _: &Ratio) -> bool {
        true
    }

    fn prepare(_: &mut [Ratio]) {}

    #[inline(always)]
    fn size(value: &Ratio) -> Size<'_> {
        Size { value: value.quotient(), whole: is_whole(value.quotient()), exact: None }
    }

    #[inline(always)]
    fn written(&self) -> &[Vec<Written>] {
        &self.written
    }

    #[inline(always)]
    fn mirrored(&self, kind: Kind) -> Kind {
        use Relation::*;
        Kind(match Relation::VARIANTS[usize::from(kind.0)] {
            same @ (Sum | EqualTerms | SumOfZeros | Product | ProductOfZeros) => same,
            XLessY => YLessX,
            YLessX => XLessY,
            ZeroPlusY => XPlusZero,
            XPlusZero => ZeroPlusY,
            XOverY => YOverX,
            YOverX => XOverY,
            ZeroTimesY => XTimesZero,
            XTimesZero => ZeroTimesY,
        } as u8)
    }

    #[inline(always)]
    fn each_link(
        &self,
        direction: Direction,
        &first: &Ratio,
        &second: &Ratio,
        mut emit: impl FnMut(Kind, Chain, Ratio),
    ) {
        for formula in Formula::VARIANTS {
            let home = formula.apply(first, second);
            if let Some(relation) = formula.relation(direction, first, second)
                && let Some(kind) = self.kind(relation)
                && (self.rules.steps == Steps::Any || is_whole(home.quotient()))
            {
                emit(kind, Chain::NONE, home);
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
        emit: impl FnMut(Kind),
    ) {
        let relation = Formula::VARIANTS[formula].relation(direction, first, second);
        relation.and_then(|relation| self.kind(relation)).map(emit);
    }

    fn absorbers(&self) -> &[Absorber<Ratio>] {
        &self.absorbers
    }

    #[inline]
    fn absorbs(&self, _: &Absorber<Ratio>, x: &Ratio) -> Option<Kind> {
        self.kind(if x.numerator == 0.0 { Relation::ProductOfZeros } else { Relation::XTimesZero })
    }
}
