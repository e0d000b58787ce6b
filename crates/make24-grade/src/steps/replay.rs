//! Plays an answer's steps on the hand, one operator at a time, to find the first that is unsound.
//!
//! A written number may be a card, a result, or digits to join, and `8/3` may be a number or a step.
//! Every reading is followed, and those that go furthest are kept.

use std::rc::Rc;

use make24_check::{Numeral, Reason, Token};
use num_rational::BigRational;

use crate::Question;
use crate::equation::Equation;
use crate::played::{judge, literals_at_start, without_zero};

/// The most readings that are followed at once.
const MAX_READINGS: usize = 256;

/// A number that is still there.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Held {
    pub value: BigRational,
    /// For a result, how many unary operators its expression ends in. `None` for a card.
    pub unary_run: Option<u32>,
}

/// One reading of an answer, as far as its steps are sound.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The numbers before the first step, and after each sound one, in the order in which they stand.
    pub states: Vec<Rc<[Held]>>,
    /// Whether another step follows, which is false, is not allowed, or lacks a number.
    pub has_bad_step: bool,
}

/// An operand that a formula has written or computed, and no step has used yet.
#[derive(Clone, PartialEq)]
enum Operand {
    /// A number as it was written, which is looked for only when its step is taken.
    Written(Numeral),
    /// A fraction or a negative number, likewise.
    Literal(BigRational),
    /// The result of the step of this number.
    Result(usize),
}

/// A number that is still there, with the step that made it while its formula has a use for it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    held: Held,
    reserved_by: Option<usize>,
}

/// The slots, ascending, that an operand takes, and what they stand for.
struct Taken {
    slots: Vec<usize>,
    held: Held,
}

#[derive(Clone)]
struct Reading {
    slots: Vec<Slot>,
    stack: Vec<Operand>,
    /// The position of the next token in the formula.
    next: usize,
    states: Vec<Rc<[Held]>>,
}

impl Reading {
    /// Each way to find `operand` among the slots that are not `busy`.
    fn find(&self, operand: &Operand, busy: &[usize], question: Question<'_>) -> Vec<Taken> {
        let (value, owner) = match operand {
            Operand::Written(numeral) => (Some(numeral.value()), None),
            Operand::Literal(value) => (Some(value.clone()), None),
            Operand::Result(step) => (None, Some(*step)),
        };
        let fits = |(at, slot): &(usize, &Slot)| {
            !busy.contains(at)
                && slot.reserved_by == owner
                && value.as_ref().is_none_or(|value| slot.held.value == *value)
        };
        let slots = self.slots.iter().enumerate().filter(fits);
        let mut ways: Vec<_> =
            slots.map(|(at, slot)| Taken { slots: vec![at], held: slot.held.clone() }).collect();
        if !question.rules.fixed_order {
            ways.dedup_by(|a, b| a.held == b.held);
        }
        if let Operand::Written(numeral) = operand {
            let starts = 0..if question.rules.fixed_order { self.slots.len() } else { 1 };
            for numeral in [numeral].into_iter().chain(&without_zero(numeral, question.rules)) {
                ways.extend(
                    starts
                        .clone()
                        .filter_map(|start| self.find_digits(numeral, start, busy, question)),
                );
            }
        }
        ways
    }

    /// The cards that `numeral` is written with, from the slot `start` on, if the game allows it.
    fn find_digits(
        &self,
        numeral: &Numeral,
        start: usize,
        busy: &[usize],
        question: Question<'_>,
    ) -> Option<Taken> {
        let (rules, digits) = (question.rules, Vec::from_iter(numeral.digits()));
        let is_one_card = digits.len() == 1 && numeral.whole.len() == 1;
        let is_allowed = || {
            let judged = judge(&[Token::Number(numeral.clone())], &digits, 0, rules);
            matches!(judged.reason, Reason::Ok | Reason::WrongValue)
        };
        if is_one_card || !rules.joins_digits() || !is_allowed() {
            return None;
        }
        let mut slots: Vec<usize> = Vec::new();
        for digit in digits {
            let card = Held { value: BigRational::from_integer(digit.into()), unary_run: None };
            let from = slots.last().filter(|_| rules.fixed_order).map_or(start, |last| last + 1);
            let is_free = |at: &usize| !busy.contains(at) && !slots.contains(at);
            slots.push(
                (from..self.slots.len()).filter(is_free).find(|&at| self.slots[at].held == card)?,
            );
        }
        slots.sort_unstable();
        Some(Taken { slots, held: Held { value: numeral.value(), unary_run: Some(0) } })
    }

    /// The reading after a step that uses `operands`, from left to right, and gives `result`.
    fn after(&self, operands: &[&Taken], result: Held, question: Question<'_>) -> Option<Self> {
        let (rules, step) = (question.rules, self.states.len());
        let used: Vec<usize> =
            operands.iter().flat_map(|taken| taken.slots.iter().copied()).collect();
        let (first, last) = (used[0], used[used.len() - 1]);
        if rules.fixed_order
            && !(used.is_sorted() && (!rules.use_all || last + 1 - first == used.len()))
        {
            return None;
        }
        // With a fixed order, the numbers between the operands can no longer be played.
        let is_kept = |at: &usize| {
            if rules.fixed_order { !(first..=last).contains(at) } else { !used.contains(at) }
        };
        let mut slots: Vec<_> =
            (0..self.slots.len()).filter(is_kept).map(|at| self.slots[at].clone()).collect();
        let slot = Slot { held: result, reserved_by: Some(step) };
        slots.insert(
            if rules.fixed_order { first } else { slots.partition_point(|other| *other < slot) },
            slot,
        );
        let mut states = self.states.clone();
        states.push(slots.iter().map(|slot| slot.held.clone()).collect());
        let stack =
            [&self.stack[..self.stack.len() - operands.len()], &[Operand::Result(step)]].concat();
        Some(Self { slots, stack, next: self.next + 1, states })
    }

    /// The readings after the next token, or after a literal that starts there.
    fn advance(&self, tokens: &[Token], question: Question<'_>) -> Vec<Self> {
        let rules = question.rules;
        let find = |back: usize, busy: &[usize]| {
            self.find(&self.stack[self.stack.len() - back], busy, question)
        };
        let with = |operand, length| Self {
            stack: [&self.stack[..], &[operand]].concat(),
            next: self.next + length,
            ..self.clone()
        };
        match &tokens[self.next] {
            Token::Number(numeral) => {
                let is_there =
                    |value: &BigRational| self.slots.iter().any(|slot| slot.held.value == *value);
                let literals = literals_at_start(&tokens[self.next..])
                    .filter(|(length, value)| *length > 1 && is_there(value));
                let literals =
                    literals.map(|(length, value)| with(Operand::Literal(value), length));
                literals.chain([with(Operand::Written(numeral.clone()), 1)]).collect()
            }
            Token::Card(card) => vec![with(Operand::Literal(card.value()), 1)],
            Token::Unary(op) if rules.unary.contains(op) => {
                let step = |operand: Taken| {
                    let run = Some(operand.held.unary_run.unwrap_or(0) + 1)
                        .filter(|run| *run <= rules.unary_depth)?;
                    let result = Held {
                        value: rules.unary_step(*op, &operand.held.value)?,
                        unary_run: Some(run),
                    };
                    self.after(&[&operand], result, question)
                };
                find(1, &[]).into_iter().filter_map(step).collect()
            }
            Token::Binary(op) if rules.binary.contains(op) => {
                let step = |left: &Taken, right: &Taken| {
                    let value = rules.binary_step(*op, &left.held.value, &right.held.value)?;
                    self.after(&[left, right], Held { value, unary_run: Some(0) }, question)
                };
                let with_left = |left: Taken| {
                    Vec::from_iter(
                        find(1, &left.slots).iter().filter_map(|right| step(&left, right)),
                    )
                };
                find(2, &[]).into_iter().flat_map(with_left).collect()
            }
            Token::Unary(_) | Token::Binary(_) => Vec::new(),
        }
    }

    /// The readings once a formula has been read to its end, and its result is free to be used.
    fn conclude(&self, question: Question<'_>) -> Vec<Self> {
        // A numeral alone is a step, and a number that is there is none.
        let ways = self.find(&self.stack[0], &[], question).into_iter();
        let is_there =
            |taken: &Taken| matches!(taken.slots[..], [at] if self.slots[at].held == taken.held);
        let ways = ways.filter_map(|taken| {
            if is_there(&taken) {
                Some(self.clone())
            } else {
                self.after(&[&taken], taken.held.clone(), question)
            }
        });
        let freed = |reading: Self| {
            let mut slots: Vec<_> =
                reading.slots.into_iter().map(|slot| Slot { reserved_by: None, ..slot }).collect();
            if !question.rules.fixed_order {
                slots.sort();
            }
            Self { slots, stack: Vec::new(), next: 0, states: reading.states }
        };
        ways.map(freed).collect()
    }

    fn is_like(&self, other: &Self) -> bool {
        self.next == other.next
            && self.slots == other.slots
            && self.stack == other.stack
            && self.states == other.states
    }
}

/// How far a reading goes: the equations that it plays, and then the tokens of the next.
type Progress = (usize, usize);

/// The readings that go furthest, or `None` if there are too many to follow. With `is_cut`, another
/// step follows the `equations`, which does not parse.
fn furthest(
    equations: &[Equation],
    is_cut: bool,
    question: Question<'_>,
) -> Option<(Progress, Vec<Replay>)> {
    let dealt = question.cards.iter().map(|card| Held { value: card.value(), unary_run: None });
    let mut slots: Vec<_> = dealt.map(|held| Slot { held, reserved_by: None }).collect();
    if !question.rules.fixed_order {
        slots.sort();
    }
    let states = vec![slots.iter().map(|slot| slot.held.clone()).collect()];
    let mut readings = vec![Reading { slots, stack: Vec::new(), next: 0, states }];
    let replays = |readings: Vec<Reading>, has_bad_step| {
        Vec::from_iter(
            readings.into_iter().map(|reading| Replay { states: reading.states, has_bad_step }),
        )
    };
    for (done, equation) in equations.iter().enumerate() {
        let tokens = equation.work.tokens();
        // A false claim is the fault of the formula's last step.
        let is_false = equation.false_claim(question).is_some();
        for at in 0..=tokens.len() {
            let mut next: Vec<Reading> = Vec::new();
            for reading in &readings {
                let further = match at {
                    _ if reading.next > at => vec![reading.clone()],
                    _ if is_false && at + 1 >= tokens.len() => Vec::new(),
                    _ if at == tokens.len() => reading.conclude(question),
                    _ => reading.advance(tokens, question),
                };
                for reading in further {
                    if !next.iter().any(|other| other.is_like(&reading)) {
                        next.push(reading);
                    }
                }
            }
            if next.is_empty() {
                return Some(((done, at), replays(readings, true)));
            }
            readings = (next.len() <= MAX_READINGS).then_some(next)?;
        }
    }
    Some(((equations.len(), 0), replays(readings, is_cut)))
}

/// The readings of `steps` that go furthest. There are none if the first does not parse, and `None`
/// if there are too many to follow.
pub(crate) fn replay(steps: &[String], question: Question<'_>) -> Option<Vec<Replay>> {
    let plain: Vec<_> =
        steps.iter().map_while(|step| Equation::parse(step, question).ok()).collect();
    if plain.is_empty() {
        return Some(Vec::new());
    }
    let is_cut = plain.len() < steps.len();
    let (progress, mut replays) = furthest(&plain, is_cut, question)?;
    // In `8 / 1/3`, a third that is there may be one number.
    let bracketed = super::parse(&steps[..plain.len()], question).unwrap_or_default();
    if bracketed.iter().zip(&plain).any(|(a, b)| a.work != b.work) {
        let (other_progress, others) = furthest(&bracketed, is_cut, question)?;
        if other_progress > progress {
            replays.clear();
        }
        replays.extend(others.into_iter().filter(|_| other_progress >= progress));
    }
    Some(replays)
}
