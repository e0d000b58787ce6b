//! A weight for each of some values, and one step between two such tables.

use rustc_hash::FxHashMap;

use super::Residue;
use super::value::Value;
use crate::{Binary, Rules, Steps};

pub(super) struct Entry<V> {
    value: V,
    as_divisor: V,
    weight: Residue,
}

/// The weight of some expressions, and of those among them that are not zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub all: Residue,
    pub not_zero: Residue,
}

pub(super) struct Table<V> {
    pub entries: Vec<Entry<V>>,
    weights: FxHashMap<V, Residue>,
}

impl<V: Value> Table<V> {
    /// The bytes of each slot of the map, as that grows or once the entries are listed beside it.
    const SLOT_BYTES: usize =
        size_of::<(V, Residue)>() * 5 / 4 + size_of::<Entry<V>>() + V::HEAP_BYTES;

    pub fn new(weights: FxHashMap<V, Residue>) -> Self {
        let entry = |(value, &weight): (&V, &Residue)| Entry {
            value: value.clone(),
            as_divisor: value.as_divisor(),
            weight,
        };
        Self { entries: weights.iter().map(entry).collect(), weights }
    }

    /// What a table with this map takes.
    pub fn bytes_for(weights: &FxHashMap<V, Residue>) -> usize {
        size_of::<Self>() + weights.capacity() * Self::SLOT_BYTES
    }

    pub fn bytes(&self) -> usize {
        Self::bytes_for(&self.weights)
    }

    #[inline]
    pub fn find(&self, value: &V) -> Option<Residue> {
        self.weights.get(value).copied()
    }

    pub fn at_zero(&self) -> Residue {
        self.find(&V::whole(0)).unwrap_or_default()
    }

    pub fn totals(&self) -> Totals {
        let all = self.entries.iter().map(|entry| entry.weight).sum();
        Totals { all, not_zero: all - self.at_zero() }
    }

    /// Σ of its weight times the other's, over the values.
    pub fn dot(&self, other: &Self) -> Residue {
        self.entries.iter().filter_map(|entry| Some(entry.weight * other.find(&entry.value)?)).sum()
    }
}

/// The steps that a game has.
#[derive(Clone, Copy)]
pub(super) struct Operators {
    add: bool,
    sub: bool,
    mul: bool,
    div: bool,
    pub steps: Steps,
}

impl Operators {
    pub fn of(rules: &Rules) -> Self {
        let [add, sub, mul, div] = [Binary::Add, Binary::Sub, Binary::Mul, Binary::Div]
            .map(|op| rules.binary.contains(&op));
        Self { add, sub, mul, div, steps: rules.steps }
    }

    /// Emits the value of each `a op b` and `b op a`, with its weight.
    #[inline]
    pub fn up<V: Value>(self, a: &Entry<V>, b: &Entry<V>, mut emit: impl FnMut(V, Residue)) {
        let once = a.weight * b.weight;
        let mut step = |value: Option<V>, weight| {
            if let Some(value) = value.filter(|value| value.is_allowed(self.steps)) {
                emit(value, weight);
            }
        };
        if self.add {
            step(Some(a.value.plus(&b.value)), once + once);
        }
        if self.sub {
            step(Some(a.value.minus(&b.value)), once);
            step(Some(b.value.minus(&a.value)), once);
        }
        if self.mul {
            step(Some(a.value.times(&b.value)), once + once);
        }
        if self.div {
            step(a.value.over(&b.as_divisor), once);
            step(b.value.over(&a.as_divisor), once);
        }
    }

    /// Emits each x for which `x op known` or `known op x` is `result`, with its weight. It leaves
    /// out `0*x` and `0/x`, which take any x.
    #[inline]
    pub fn down<V: Value>(
        self,
        result: &Entry<V>,
        known: &Entry<V>,
        mut emit: impl FnMut(V, Residue),
    ) {
        if !result.value.is_allowed(self.steps) {
            return;
        }
        let once = result.weight * known.weight;
        if self.add {
            emit(result.value.minus(&known.value), once + once);
        }
        if self.sub {
            emit(result.value.plus(&known.value), once);
            emit(known.value.minus(&result.value), once);
        }
        if known.value == V::whole(0) {
            return;
        }
        if self.mul
            && let Some(x) = result.value.over(&known.as_divisor)
        {
            emit(x, once + once);
        }
        if self.div {
            emit(result.value.times(&known.value), once);
            if let Some(x) = known.value.over(&result.as_divisor) {
                emit(x, once);
            }
        }
    }

    /// The weight of the contexts that need zero, beside a known operand that is zero.
    pub fn absorbing<V: Value>(self, results: &Table<V>, known: &Table<V>) -> Residue {
        let allows_zero = self.steps != Steps::Positive && (self.mul || self.div);
        if allows_zero { results.at_zero() * known.at_zero() } else { Residue::ZERO }
    }

    /// The weight of `0*x`, `x*0` and `0/x`, over some expressions x.
    pub fn absorbed(self, x: Totals) -> Residue {
        times(2, self.mul) * x.all + times(1, self.div) * x.not_zero
    }

    /// In a game with fractions, the weight of every `a op b`, in that order.
    pub fn all_steps(self, a: Totals, b: Totals) -> Residue {
        let with_any = times(1, self.add) + times(1, self.sub) + times(1, self.mul);
        a.all * (with_any * b.all + times(1, self.div) * b.not_zero)
    }
}

fn times(count: i64, is_there: bool) -> Residue {
    (count * i64::from(is_there)).into()
}
