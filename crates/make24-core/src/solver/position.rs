//! The numbers that are left in the middle of a solution, and the steps that can be taken next.

use std::fmt;
use std::ops::ControlFlow::{Break, Continue};

use smallvec::SmallVec;

use crate::number::{Exact, Number};
use crate::score::{Key, Size};
use crate::witness::{Operand, step_text};
use crate::{Binary, Card, Fraction, Notation, Numeral, Rules, Token};

/// How a number came to be there. A result is no digit of a numeral, and its unary operators count
/// towards the game's depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The number was dealt.
    Card,
    /// A step made it.
    Result {
        /// How many unary operators its expression ends in.
        unary_run: u8,
    },
}

impl Origin {
    const BINARY: Self = Self::Result { unary_run: 0 };

    pub(crate) fn unary_run(self) -> u8 {
        if let Self::Result { unary_run } = self { unary_run } else { 0 }
    }
}

/// The numbers that are left. They are sorted, unless the order is fixed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(SmallVec<[(Exact, Origin); 4]>);

#[derive(Clone, Debug)]
pub struct Move {
    /// The step as text, such as `13 - 9 = 4`.
    pub step: String,
    /// What the step adds to `complexity`, in hundredths.
    pub hundredths: u64,
    /// The position after it.
    pub left: Position,
}

impl Position {
    /// The position with these numbers, in the order in which they stand.
    pub fn new(numbers: impl IntoIterator<Item = (Exact, Origin)>, rules: &Rules) -> Self {
        // A result that the rules treat as they do a card is one, so that equal positions are equal.
        let is_digit = |value: &Exact| value.to_i64().is_some_and(|whole| (0..=9).contains(&whole));
        let plain = |(value, origin): (Exact, Origin)| {
            let is_set_apart =
                origin.unary_run() > 0 || (!rules.ops.notation.is_empty() && is_digit(&value));
            (value, if is_set_apart { origin } else { Origin::Card })
        };
        let mut numbers: SmallVec<[_; 4]> = numbers.into_iter().map(plain).collect();
        rules.space().arrange(&mut numbers);
        Self(numbers)
    }

    /// The position before the first step.
    pub fn dealt(cards: &[impl Card], rules: &Rules) -> Self {
        Self::new(cards.iter().map(|card| (Exact::given(card.value()), Origin::Card)), rules)
    }

    /// The numbers as a hand, unless one is too large for a card.
    pub(crate) fn cards(&self) -> Option<SmallVec<[Fraction; 8]>> {
        self.0.iter().map(|(value, _)| value.to_card()).collect()
    }

    /// The origin of each number, or nothing if all are as good as cards.
    pub(crate) fn origins(&self) -> SmallVec<[Origin; 8]> {
        let has_results = self.0.iter().any(|(_, origin)| *origin != Origin::Card);
        self.0.iter().filter(|_| has_results).map(|(_, origin)| *origin).collect()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Each different step that the rules allow, or `None` if there are more than `most`. To write a
    /// numeral is a step.
    pub fn moves(&self, rules: &Rules, most: usize) -> Option<Vec<Move>> {
        let mut lister = Lister { from: self, rules, most, moves: Vec::new() };
        for first in (0..self.size()).filter(|&at| self.is_first_of_its_kind(at, 0, rules)) {
            lister.unary_steps(first);
            for second in self.partners(first, rules) {
                lister.binary_steps(first, second);
            }
            lister.numerals(&mut vec![first]);
        }
        let mut moves = (lister.moves.len() <= most).then_some(lister.moves)?;
        // With a fixed order, or a card and a result of one value, two places can give one move.
        if rules.space().is_ordered() || !self.origins().is_empty() {
            moves.sort_by(|a, b| (&a.step, &a.left).cmp(&(&b.step, &b.left)));
            moves.dedup_by(|a, b| a.step == b.step && a.left == b.left);
        }
        Some(moves)
    }

    /// Whether no number from `start` on and before `at` could stand in for the one at `at`.
    fn is_first_of_its_kind(&self, at: usize, start: usize, rules: &Rules) -> bool {
        at == start || rules.space().repeats(&self.0[at - 1..=at]).len() > 1
    }

    /// The later numbers that a step may join to the one at `at`.
    fn partners<'p>(&'p self, at: usize, rules: &'p Rules) -> impl Iterator<Item = usize> + 'p {
        rules
            .space()
            .partners(at, self.size(), rules.use_all)
            .filter(move |&later| self.is_first_of_its_kind(later, at + 1, rules))
    }
}

/// The numbers with single spaces, as a hand is written.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (value, _)) in self.0.iter().enumerate() {
            f.write_str(if at > 0 { " " } else { "" })?;
            value.fmt(f)?;
        }
        Ok(())
    }
}

/// Collects the moves from one position, and stops soon after the `most`.
struct Lister<'p> {
    from: &'p Position,
    rules: &'p Rules,
    most: usize,
    moves: Vec<Move>,
}

impl Lister<'_> {
    fn add(
        &mut self,
        token: &Token,
        used: &[usize],
        operands: &[&Exact],
        result: (Exact, Origin),
        key: Key,
    ) {
        let operands: SmallVec<[_; 2]> =
            operands.iter().map(|value| Operand::Value(value)).collect();
        self.moves.push(Move {
            step: step_text(token, &operands, &result.0).expect("a move is no card"),
            hundredths: key.hundredths(),
            left: Position::new(self.rules.space().unite(&self.from.0, used, result), self.rules),
        });
    }

    fn unary_steps(&mut self, at: usize) {
        let (operand, origin) = &self.from.0[at];
        let unary_run = origin.unary_run() + 1;
        for op in self.rules.ops.unary.iter().filter(|_| unary_run <= self.rules.unary_depth) {
            if let Some(result) = self.rules.unary(op, operand) {
                let key = Key::unary(op, Size::of(operand), Size::of(&result));
                self.add(
                    &Token::Unary(op),
                    &[at],
                    &[operand],
                    (result, Origin::Result { unary_run }),
                    key,
                );
            }
        }
    }

    fn binary_steps(&mut self, first: usize, second: usize) {
        let (earlier, later) = (&self.from.0[first].0, &self.from.0[second].0);
        let orders = |op: Binary| match self.rules.space().is_ordered() {
            true => [Some([earlier, later]), None],
            // The larger number comes first, as in a witness.
            false => [
                Some([later, earlier]),
                (!op.commutes() && earlier != later).then_some([earlier, later]),
            ],
        };
        let steps =
            self.rules.ops.binary.iter().flat_map(|op| {
                orders(op).into_iter().flatten().map(move |operands| (op, operands))
            });
        for (op, [a, b]) in steps.collect::<SmallVec<[_; 8]>>() {
            if let Some(result) = self.rules.binary(op, a, b) {
                let key = Key::binary(op, Size::of(a), Size::of(b), Size::of(&result));
                self.add(
                    &Token::Binary(op),
                    &[first, second],
                    &[a, b],
                    (result, Origin::BINARY),
                    key,
                );
            }
        }
    }

    /// The numerals of the cards at `used`, and of those with later cards.
    fn numerals(&mut self, used: &mut Vec<usize>) {
        let (from, rules, last) = (self.from, self.rules, used[used.len() - 1]);
        let digit = |&at: &usize| match &from.0[at] {
            (value, Origin::Card) => value.to_card()?.natural().filter(|&card| card <= 9),
            _ => None,
        };
        if rules.ops.notation.is_empty() || self.moves.len() > self.most {
            return;
        }
        let Some(digits) = used.iter().map(digit).collect::<Option<Vec<u64>>>() else { return };
        _ = Numeral::each(&digits, rules, |allowed| {
            if let Some((numeral, value)) = allowed {
                let key = Key::numeral(&numeral);
                self.add(&Token::Numeral(numeral.into()), used, &[], (value, Origin::BINARY), key);
            }
            if self.moves.len() > self.most { Break(()) } else { Continue(()) }
        });
        for next in
            from.partners(last, rules).filter(|_| rules.ops.notation.contains(Notation::Concat))
        {
            used.push(next);
            self.numerals(used);
            used.pop();
        }
    }
}
