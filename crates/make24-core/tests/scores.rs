//! Both scores for any target and operators, against the formula of docs/scores.md applied to each
//! expression that the plain enumerator lists.

use make24_check::{self as check, Binary as B, Tree, Unary as U};
use make24_core::*;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Formula(toml::Table);

fn lg(value: f64) -> f64 {
    let power = value.max(1.0).log2().floor();
    (power + value.max(1.0) / power.exp2() - 1.0).min(32.0)
}

fn size(value: &BigRational) -> f64 {
    value.abs().to_f64().unwrap()
}

impl Formula {
    fn weight(&self, table: &str, name: &str) -> f64 {
        self.0[table][name].as_float().unwrap()
    }

    /// The sum of some step weights, each times its amount.
    fn terms(&self, terms: &[(&str, f64)]) -> f64 {
        terms.iter().map(|(name, amount)| self.weight("step", name) * amount).sum()
    }

    fn of_size(&self, values: &[&BigRational], is_further: bool) -> f64 {
        let largest = values.iter().map(|value| size(value)).fold(0.0, f64::max);
        self.terms(&[
            ("large", (lg(largest) - lg(100.0)).max(0.0)),
            ("larger_factor", (lg(largest) - lg(30.0)).max(0.0) * f64::from(is_further)),
            ("fraction", values.iter().any(|value| !value.is_integer()).into()),
        ])
    }

    fn of_binary(&self, op: B, values: [&BigRational; 3]) -> f64 {
        let [a, b, result] = values.map(size);
        let (is_sum, is_small) = (matches!(op, B::Add | B::Sub), a.max(b).max(result) <= 30.0);
        let is_neutral = values.iter().any(|value| value.is_zero())
            || (!is_sum && b == 1.0)
            || (op == B::Mul && a == 1.0);
        let (p, q) = if matches!(op, B::Add | B::Mul) { (a, b) } else { (b, result) };
        let own = match op {
            B::Pow => return 3.5 + self.of_size(&values, true),
            _ if is_small && is_neutral => self.weight("step", "neutral"),
            B::Div if is_small && result == 1.0 => self.weight("step", "self_divide"),
            B::Add | B::Sub => self.terms(&[
                (if op == B::Add { "add" } else { "sub" }, 1.0),
                ("sum_pair", if is_small { lg(p.min(q)).min(2.0) } else { 2.0 }),
                ("sum_result", if is_small { lg(result).min(3.0) } else { 3.0 }),
            ]),
            B::Mul | B::Div => self.terms(&[
                ("product", 1.0),
                ("division", (op == B::Div).into()),
                ("larger_factor", lg(p.max(q))),
                ("smaller_factor", (lg(p.min(q)) - 2.0).max(0.0)),
                ("product_unequal", (p != q).into()),
                ("product_odd", (result < 9e15 && result % 2.0 == 1.0).into()),
            ]),
        };
        own + self.terms(&[("high_operand", (!is_sum && a.max(b) > 12.0).into())])
            + self.of_size(&values, false)
    }

    /// In hundredths, or `None` if a negative value turns back where it need not.
    fn of_tree(&self, tree: &Tree, negatives_avoidable: bool) -> Option<f64> {
        let below = |operand| self.of_tree(operand, negatives_avoidable);
        let (own, below) = match tree {
            Tree::Card(_) => (0.0, 0.0),
            Tree::Numeral(_, check::Numeral { whole, fraction, repeating }) => {
                let joins = (whole.len() + fraction.len() + repeating.len() - 1) as f64;
                (
                    2.0 * joins
                        + 4.0 * f64::from(!fraction.is_empty())
                        + 5.0 * f64::from(!repeating.is_empty()),
                    0.0,
                )
            }
            Tree::Unary(value, op, operand) => {
                let base = [(U::Sqrt, 3.0), (U::Factorial, 3.5), (U::Primorial, 4.5)]
                    .iter()
                    .find(|(known, _)| known == op)?
                    .1;
                (base + self.of_size(&[value, operand.value()], true), below(operand)?)
            }
            Tree::Binary(value, op, left, right) => {
                let has_negative_operand =
                    left.value().is_negative() || right.value().is_negative();
                if negatives_avoidable && has_negative_operand && !value.is_negative() {
                    return None;
                }
                let negative = f64::from(has_negative_operand || value.is_negative());
                (
                    self.of_binary(*op, [left.value(), right.value(), value]) + negative,
                    below(left)? + below(right)?,
                )
            }
        };
        Some((100.0 * own.min(39.0) + 0.500_001).floor() + below)
    }

    fn of_hand(&self, cards: &[u64]) -> f64 {
        let (count, total) = (cards.len() as f64, cards.iter().sum::<u64>() as f64);
        self.weight("hand", "cards") * count
            + self.weight("hand", "ones") * cards.iter().filter(|&&card| card == 1).count() as f64
            + self.weight("hand", "repeats") * (count - cards.chunk_by(u64::eq).count() as f64)
            + self.weight("hand", "mean_card") * lg((total / count).min(12.0))
    }
}

const OPERATORS: [&str; 7] = [
    "add,sub,mul,div",
    "add,sub,mul",
    "sub,mul,div",
    "add,sub,mul,div,pow",
    "add,sub,mul,div,sqrt,factorial",
    "add,sub,mul,div,primorial,concat",
    "add,sub,mul,div,concat,decimal,repeat",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(24), failure_persistence: None, ..Default::default() })]

    #[test]
    fn scores_follow_their_formula(
        mut cards in prop::collection::vec(prop_oneof![9 => 0..=9u64, 1 => 10..=60u64], 2..=4),
        names in prop::sample::select(&OPERATORS),
        use_all: bool,
        pick: prop::sample::Index,
    ) {
        let ops: Ops = Ops::ALL.iter().filter(|op| names.split(',').any(|name| name == op.name())).collect();
        cards.truncate(if ops.has_extra() { 3 } else { 4 });
        cards.sort_unstable();
        let rules = Rules { ops, use_all, max_bits: ops.has_extra().then_some(40), ..Rules::default() };
        let operators = check::Rules::with_operators(names.split(',')).unwrap();
        let mut enumerator = check::Enumerator::new(check::Rules { use_all, max_bits: rules.bit_limit().map(u64::from), ..operators });
        // Any whole value of the hand, below zero too, so that no case is unsolvable.
        let values = enumerator.reach(&cards).into_iter().map(|(value, _)| value).filter(BigRational::is_integer);
        let target = *pick.get(&values.map(|value| value.to_i64().unwrap()).collect::<Vec<_>>());

        let formula = Formula(include_str!("../weights.toml").parse().unwrap());
        let avoidable = !ops.has(Binary::Pow) && ops.has(Binary::Add);
        let trees = enumerator.list(&cards, target);
        let costs: Vec<f64> = trees.iter().filter_map(|tree| Some(formula.of_tree(tree, avoidable)? / 100.0)).collect();
        let difficulty = formula.of_hand(&cards) - costs.iter().map(|cost| (-cost).exp()).sum::<f64>().ln();

        let solver = Solver::new(rules, Wanted::ALL, Tuning::within(1 << 30, 1), Cancel::default());
        let outcome = solver.solve(&cards, &[target]).unwrap().remove(0);
        prop_assert_eq!(outcome.complexity, costs.iter().copied().reduce(f64::min), "target {}", target);
        prop_assert!((outcome.difficulty.unwrap() - difficulty).abs() < 1e-9, "target {}", target);
    }
}
