//! One hand's view of the shared tables, and the recurrence that builds them upwards:
//!
//! reach(S) = ⊕ over splits S = A + B, a in reach(A), b in reach(B), and operators: a op b.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Solver;
use super::memo::{Memoised, Table, Values};
use super::shape::{Part, Shape};
use crate::cost::{Key, Size};
use crate::hands::Cards;
use crate::outcome::Tally;
use crate::{Error, Numeral, Op, Result, Rules, hand_text};

/// The most sub-hands that one search keeps track of.
const MAX_PARTS: usize = 1 << 18;
/// Shapes with more parts are rare and large, so they are not kept.
const MAX_SHARED_PARTS: usize = 1 << 9;

/// Some cards, and how many more unary operators may stand at the top of their expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub part: Part,
    pub room: u8,
}

pub(super) struct Search<'s, N> {
    solver: &'s Solver,
    pub rules: &'s Rules,
    pub shape: Arc<Shape>,
    /// Whether negative values are kept. Without them `count` shows only that there is a way.
    pub signed: bool,
    /// Parts of up to this many cards are looked up; larger ones are searched.
    pub depth: usize,
    hand: Cards,
    tables: Vec<OnceCell<Arc<Table<N>>>>,
    numerals: Vec<OnceCell<Vec<(Numeral, N)>>>,
    pub tallies: RefCell<FxHashMap<(Node, N), Tally>>,
    pub dead_ends: RefCell<FxHashSet<(Node, N)>>,
    pub absorbed: RefCell<FxHashMap<Part, [Tally; 2]>>,
    /// Bytes held. Once over the budget or cancelled, a search unwinds with meaningless results,
    /// and `checked` turns them into an error.
    held: Cell<usize>,
    stopped: Cell<bool>,
}

impl<'s, N: Memoised> Search<'s, N> {
    /// `cards` are sorted.
    pub fn new(solver: &'s Solver, cards: &[u64], signed: bool, depth: usize) -> Result<Self> {
        let copies: SmallVec<[u8; 16]> =
            cards.chunk_by(u64::eq).map(|run| run.len() as u8).collect();
        let parts = Shape::parts_of(&copies);
        if parts > MAX_PARTS {
            crate::refuse!(
                "no quick solution turned up for {}, and it has too many sub-hands for a full search; use fewer cards",
                hand_text(cards)
            );
        }
        let known = solver.shapes.get(&copies[..]).map(|shape| shape.clone());
        let shape = known.unwrap_or_else(|| {
            let shape = Arc::new(Shape::new(&copies));
            if parts <= MAX_SHARED_PARTS && solver.shapes.len() < MAX_SHARED_PARTS {
                solver.shapes.insert(copies.to_vec(), shape.clone());
            }
            shape
        });
        let rules = &solver.rules;
        let has_numerals =
            [Op::Concat, Op::Decimal, Op::Repeat].iter().any(|&op| rules.ops.has(op));
        Ok(Self {
            solver,
            rules,
            shape,
            signed,
            depth: depth.min(cards.len() - 1).max(cards.len() / 2),
            hand: Cards::from_slice(cards),
            tables: vec![OnceCell::new(); parts],
            numerals: vec![OnceCell::new(); if has_numerals { parts } else { 0 }],
            tallies: RefCell::default(),
            dead_ends: RefCell::default(),
            absorbed: RefCell::default(),
            held: Cell::new(0),
            stopped: Cell::new(false),
        })
    }

    #[inline]
    pub fn cards(&self, part: Part) -> Cards {
        self.shape.positions(part).map(|at| self.hand[at]).collect()
    }

    pub fn node(&self, part: Part) -> Node {
        Node { part, room: self.rules.unary_room() }
    }

    /// The parts that a solution may use, the smallest first.
    pub fn selections(&self) -> SmallVec<[Part; 4]> {
        let whole = self.shape.whole();
        let mut parts: SmallVec<_> = (if self.rules.use_all { whole } else { 1 }..=whole).collect();
        parts.sort_by_key(|&part| self.shape.size(part));
        parts
    }

    pub fn scores(&self) -> bool {
        self.solver.wanted.scores()
    }

    /// Counts bytes against the budget, and says whether to go on.
    pub fn hold(&self, bytes: usize) -> bool {
        self.held.set(self.held.get() + bytes);
        self.has_room(0)
    }

    pub fn has_room(&self, bytes: usize) -> bool {
        let full = self.held.get().saturating_add(bytes) > self.solver.tuning.search_bytes;
        self.stopped.set(self.stopped.get() || full || self.solver.cancel.check().is_err());
        !self.stopped.get()
    }

    /// `result`, unless the search was cut short on the way to it.
    pub fn checked<T>(&self, result: T) -> Result<T> {
        if !self.stopped.get() {
            return Ok(result);
        }
        self.solver.cancel.check()?;
        Err(Error::Refused(format!(
            "the search of {} outgrew its {} MB; raise --memory, or use fewer --threads, cards, operators or columns",
            hand_text(&self.cards(self.shape.whole())),
            self.solver.tuning.search_bytes / 1_000_000
        )))
    }

    /// Whether a step may give `result`, and this search keeps such values.
    #[inline]
    pub fn permits(&self, result: &N) -> bool {
        (self.signed || !result.is_negative()) && self.rules.allows(result)
    }

    pub fn numerals(&self, part: Part) -> &[(Numeral, N)] {
        let Some(cell) = self.numerals.get(part as usize) else { return &[] };
        cell.get_or_init(|| {
            let all = Numeral::all(&self.cards(part), self.rules).into_iter();
            all.map(|(numeral, value)| (numeral, N::from_exact(value))).collect()
        })
    }

    /// The weight of one binary step. A step that turns a negative value back is not scored,
    /// since the same solution can be written without it.
    #[inline]
    pub fn step(&self, op: Op, a: &N, b: &N, result: &N) -> Tally {
        if !self.scores() {
            return Tally::ONE;
        }
        let turns_back = (a.is_negative() || b.is_negative()) && !result.is_negative();
        if turns_back && self.rules.negatives_avoidable() {
            return Tally::UNSCORED;
        }
        Tally::step(Key::binary(op, Size::of(a), Size::of(b), Size::of(result)))
    }

    pub fn unary_step(&self, op: Op, operand: &N, result: &N) -> Tally {
        Tally::step(Key::unary(op, Size::of(operand), Size::of(result)))
    }

    #[inline]
    pub fn table(&self, part: Part) -> &Table<N> {
        self.tables[part as usize].get_or_init(|| self.fetch(part))
    }

    fn fetch(&self, part: Part) -> Arc<Table<N>> {
        let (memo, cards) = (N::memo(self.solver), self.cards(part));
        let table = memo.get(self.signed, &cards).unwrap_or_else(|| {
            let table = Arc::new(Table::new(&cards, self.build(part)));
            // A table above the depth is a rare need, and would push out many useful ones.
            if !self.stopped.get() && cards.len() <= self.depth {
                memo.insert(self.signed, cards, table.clone(), self.solver.tuning.shared_bytes);
            }
            table
        });
        self.hold(table.bytes());
        table
    }

    fn build(&self, part: Part) -> Values<N> {
        let mut values = Values::default();
        let include = |values: &mut Values<N>, value, tally| {
            values.entry(value).or_insert(Tally::NONE).include(tally);
        };
        self.forward(
            part,
            |_| true,
            |value, tally| {
                include(&mut values, value, tally);
                // A growing map briefly holds its old room and twice as much.
                values.len() % 1024 != 0
                    || self.has_room(3 * values.len() * Table::<N>::ENTRY_BYTES)
            },
        );
        let mut layer: Vec<(N, Tally)> = Vec::new();
        for depth in 0..self.rules.unary_room() {
            let raise = |(operand, tally): (&N, &Tally), next: &mut Vec<_>| {
                for op in self.rules.ops.unary() {
                    let result = self.rules.unary(op, operand);
                    next.extend(
                        result.map(|v| (v.clone(), tally.times(self.unary_step(op, operand, &v)))),
                    );
                }
            };
            let mut next = Vec::new();
            if depth == 0 {
                values.iter().for_each(|entry| raise(entry, &mut next));
            }
            layer.iter().for_each(|(value, tally)| raise((value, tally), &mut next));
            next.iter().for_each(|(value, tally)| include(&mut values, value.clone(), *tally));
            layer = next;
        }
        values
    }

    /// Emits the `wanted` values of the expressions of `part` that do not end in a unary operator.
    /// A value may come many times. `emit` says whether to go on.
    pub fn forward(
        &self,
        part: Part,
        wanted: impl Fn(&N) -> bool,
        mut emit: impl FnMut(N, Tally) -> bool,
    ) {
        if let [card] = self.cards(part)[..]
            && wanted(&N::card(card))
        {
            emit(N::card(card), Tally::ONE);
        }
        for (numeral, value) in self.numerals(part).iter().filter(|(_, value)| wanted(value)) {
            emit(value.clone(), Tally::step(Key::numeral(numeral)));
        }
        for &(small, large) in self.shape.splits(part) {
            // Equal halves meet each pair in both orders anyway.
            let mirrored = small != large;
            for (x, x_tally) in &self.table(small).values {
                let others = &self.table(large).values;
                let mut going = self.has_room(0);
                for (y, y_tally) in others {
                    if !going {
                        return;
                    }
                    macro_rules! try_step {
                        ($op:expr, $a:expr, $b:expr) => {
                            if self.rules.ops.has($op)
                                && let Some(result) = self.rules.binary($op, $a, $b)
                                && (self.signed || !result.is_negative())
                                && wanted(&result)
                            {
                                let step = self.step($op, $a, $b, &result);
                                let written = 1 + u64::from(mirrored && $op.commutes());
                                going &= emit(
                                    result,
                                    x_tally.times(*y_tally).times(step).repeated(written),
                                );
                            }
                        };
                    }
                    try_step!(Op::Add, x, y);
                    try_step!(Op::Sub, x, y);
                    try_step!(Op::Mul, x, y);
                    try_step!(Op::Div, x, y);
                    try_step!(Op::Pow, x, y);
                    if mirrored {
                        try_step!(Op::Sub, y, x);
                        try_step!(Op::Div, y, x);
                        try_step!(Op::Pow, y, x);
                    }
                }
            }
        }
    }
}
