//! `construct`: Xu Pin's algorithm, which makes 24 from any nine or more cards of 1..10 with no
//! search. docs/reproduce.md gives its steps, and the cases that the paper leaves open.

mod cases;

use make24_census::check_budget;
use make24_core::{Binary, Card, Expression, Fraction, Ops, Rules, Token};
use make24_tables::{Letters, parse_cards};
use serde::Serialize;

use self::cases::{lemma, nudge, open_case, papers_case};
use super::Job;
use crate::operations::failure::ConstructError;

const LEAST_CARDS: usize = 9;
/// What one card takes from its text to the expression's, and with the steps in words.
const BYTES_PER_CARD: usize = 300;
const EXPLAINED_BYTES_PER_CARD: usize = 400;

#[derive(Serialize)]
pub struct Constructed {
    pub cards: usize,
    pub expression: String,
    /// Headings, and indented steps.
    pub steps: Option<Vec<String>>,
}

/// Refuses a text of this many bytes if the cards that it could hold might not fit the budget.
pub fn check_length(bytes: usize, explain: bool, job: Job<'_>) -> super::Result<()> {
    let each = if explain { EXPLAINED_BYTES_PER_CARD } else { BYTES_PER_CARD };
    Ok(check_budget("this construction", job.resources, bytes.div_ceil(2) * each)?)
}

/// Makes 24 from the cards in `text`.
pub fn from_text(
    text: &str,
    letters: Letters,
    explain: bool,
    job: Job<'_>,
) -> super::Result<Constructed> {
    check_length(text.len(), explain, job)?;
    let cards = parse_cards(text, letters).map_err(ConstructError::Unreadable)?;
    let natural = |card: Fraction| card.natural().ok_or(ConstructError::NotNatural(card));
    let cards = cards.into_iter().map(natural).collect::<Result<Vec<_>, _>>()?;
    let made = construct(&cards, explain)?;
    let steps = explain.then_some(made.explanation);
    Ok(Constructed { cards: cards.len(), expression: made.expression.to_string(), steps })
}

/// A number on the table: its value, and the node that makes it.
#[derive(Clone, Copy)]
struct Number {
    value: u64,
    node: usize,
}

enum Node {
    Card(u64),
    Step(Binary, usize, usize),
}

/// The expression, and how it was made.
pub(crate) struct Construction {
    pub expression: Expression,
    /// Headings, and indented steps.
    pub explanation: Vec<String>,
    /// The three numbers beside 1 1 1, if the paper has no case for them.
    pub gap: Option<[u64; 3]>,
}

struct Piles {
    nodes: Vec<Node>,
    /// The numbers not yet used, by value.
    by_value: [Vec<Number>; 11],
    explanation: Option<Vec<String>>,
}

pub(crate) fn construct(cards: &[u64], explain: bool) -> Result<Construction, ConstructError> {
    if cards.len() < LEAST_CARDS {
        return Err(ConstructError::TooFew { least: LEAST_CARDS, given: cards.len() });
    }
    if let Some(&card) = cards.iter().find(|card| !(1..=10).contains(*card)) {
        return Err(ConstructError::OutOfRange(card));
    }
    let mut piles = Piles {
        nodes: Vec::new(),
        by_value: Default::default(),
        explanation: explain.then(Vec::new),
    };
    for (node, &value) in cards.iter().enumerate() {
        piles.nodes.push(Node::Card(value));
        piles.put(Number { value, node });
    }
    let mut gap = None;
    let root = if piles.make_three_ones() {
        let ones = [(); 3].map(|()| piles.take(1));
        piles.reduce_to_three(cards.len() - 3 - (piles.nodes.len() - cards.len()));
        let three = [(); 3].map(|()| piles.take(piles.lowest()));
        ones.into_iter().for_each(|one| piles.put(one));
        piles.finish(three, &mut gap)
    } else {
        piles.say(|| "The one exception: 1 1 2 4 6 8 10 has no third 1.".into());
        piles.play("1 1 + 2 + 4 - 6 + 8 + 10 +".into())
    };
    Ok(Construction {
        expression: piles.expression(root),
        explanation: piles.explanation.unwrap_or_default(),
        gap,
    })
}

impl Piles {
    fn say(&mut self, line: impl FnOnce() -> String) {
        self.explanation.iter_mut().zip([line]).for_each(|(lines, line)| lines.push(line()));
    }

    fn put(&mut self, number: Number) {
        self.by_value[number.value as usize].push(number);
    }

    fn take(&mut self, value: u64) -> Number {
        self.by_value[value as usize].pop().expect("every case uses the numbers that are there")
    }

    fn count(&self, value: u64) -> usize {
        self.by_value[value as usize].len()
    }

    fn lowest(&self) -> u64 {
        (1..=10).find(|&value| self.count(value) > 0).expect("the table is not empty")
    }

    fn step(&mut self, a: Number, op: Binary, b: Number) -> Number {
        let (x, y) = (a.value, b.value);
        let value = match op {
            Binary::Add => x + y,
            Binary::Sub => x - y,
            Binary::Mul => x * y,
            Binary::Div => x / y,
            Binary::Pow => unreachable!("the construction uses the four operators"),
        };
        self.say(|| format!("  {x} {} {y} = {value}", op.sign()));
        self.nodes.push(Node::Step(op, a.node, b.node));
        Number { value, node: self.nodes.len() - 1 }
    }

    /// The larger less the smaller, or 1 where they are equal.
    fn cancel(&mut self, high: Number, low: Number) -> Number {
        self.step(high, if high.value == low.value { Binary::Div } else { Binary::Sub }, low)
    }

    /// Step A. It fails only when 1 1 2 4 6 8 10 is left.
    fn make_three_ones(&mut self) -> bool {
        self.say(|| "A. Make three 1s from equal or neighbouring cards.".into());
        while self.count(1) < 3 {
            let equal = (2..=10).find(|&v| self.count(v) > 1).map(|v| (v, v));
            let neighbours =
                (2..10).find(|&v| self.count(v) > 0 && self.count(v + 1) > 0).map(|v| (v + 1, v));
            let Some((high, low)) = equal.or(neighbours) else { return false };
            let (high, low) = (self.take(high), self.take(low));
            let one = self.cancel(high, low);
            self.put(one);
        }
        true
    }

    /// Step B, on the `left` numbers beside the three 1s.
    fn reduce_to_three(&mut self, left: usize) {
        self.say(|| {
            "B. Combine the largest and the smallest of the rest until three are left.".into()
        });
        for _ in 3..left {
            let low = self.take(self.lowest());
            let high = self.take(
                (1..=10).rfind(|&value| self.count(value) > 0).expect("over three were left"),
            );
            let next = if high.value + low.value <= 10 {
                self.step(high, Binary::Add, low)
            } else {
                self.cancel(high, low)
            };
            self.put(next);
        }
    }

    /// Step C, with 1 1 1 on the table and the ascending `three` in hand.
    fn finish(&mut self, three: [Number; 3], gap: &mut Option<[u64; 3]>) -> Number {
        let ([low, middle, high], values) = (three, three.map(|number| number.value));
        let [y1, y2, y3] = values;
        let combined = if y1 + y3 <= 8 { y1 + y3 } else { y3 - y1 };
        let mut begin =
            |case: &str| self.say(|| format!("C. Finish 1 1 1 {y1} {y2} {y3} by {case}."));
        if let Some(formula) = lemma(combined, y2).or_else(|| lemma(y2, combined)) {
            begin("the lemma");
            let combined =
                self.step(high, if y1 + y3 <= 8 { Binary::Add } else { Binary::Sub }, low);
            [combined, middle].into_iter().for_each(|number| self.put(number));
            return self.play(formula);
        }
        let near = [(high, middle, low), (low, high, middle)]
            .into_iter()
            .find(|case| (6..=9).contains(&case.0.value));
        if let Some((kept, a, b)) = near.filter(|_| y3 - y1 <= 1) {
            begin("making a fourth 1");
            let one = self.cancel(a, b);
            [kept, one].into_iter().for_each(|number| self.put(number));
            let formula = if kept.value == 6 {
                "6 1 1 + 1 + 1 + *".into()
            } else {
                format!("1 1 + 1 + {} *", nudge(kept.value, 8, 1))
            };
            return self.play(formula);
        }
        let in_paper = papers_case(values).map(String::from);
        begin(if in_paper.is_some() {
            "a special case of the paper"
        } else {
            "a case that the paper leaves open"
        });
        *gap = in_paper.is_none().then_some(values);
        three.into_iter().for_each(|number| self.put(number));
        self.play(in_paper.unwrap_or_else(|| open_case(values)))
    }

    /// Carries out a postfix formula on the numbers of the table.
    fn play(&mut self, formula: String) -> Number {
        let mut stack = Vec::new();
        for word in formula.split(' ') {
            let number = match Ops::BASIC.binary.iter().find(|op| op.sign() == word) {
                Some(op) => {
                    let operands: Vec<Number> = stack.split_off(stack.len() - 2);
                    self.step(operands[0], op, operands[1])
                }
                None => self.take(word.parse().expect("a formula holds numbers and signs")),
            };
            stack.push(number);
        }
        stack[0]
    }

    fn expression(&self, root: Number) -> Expression {
        // Node, right, left is postfix order backwards.
        let (mut tokens, mut pending) = (Vec::with_capacity(self.nodes.len()), vec![root.node]);
        while let Some(node) = pending.pop() {
            tokens.push(match self.nodes[node] {
                Node::Card(card) => Token::Card(card),
                Node::Step(op, left, right) => {
                    pending.extend([left, right]);
                    Token::Binary(op)
                }
            });
        }
        tokens.reverse();
        Expression::new(tokens, &Rules::default())
    }
}

#[cfg(test)]
mod tests {
    use make24_check::{Hands, Reason, Rules, judge_witness};
    use rand::{RngExt, SeedableRng};

    use super::construct;

    fn assert_makes_24(cards: &[u64]) {
        let text = construct(cards, false).unwrap().expression.to_string();
        assert_eq!(
            judge_witness(&text, cards, 24, &Rules::default()).reason,
            Reason::Ok,
            "{cards:?}"
        );
    }

    #[test]
    fn every_hand_of_nine_ten_and_eleven_cards() {
        let deck: Vec<_> = (1..=10).map(|value| (value, None)).collect();
        let checked = [9, 10, 11]
            .map(|size| Hands::new(&deck, size).inspect(|hand| assert_makes_24(hand)).count());
        assert_eq!(checked, [48_620, 92_378, 167_960]);
    }

    #[test]
    fn seeded_large_hands() {
        let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(24);
        for size in (12..400).chain([100_000; 3]) {
            let low = rng.random_range(1..=10);
            let high = rng.random_range(low..=10);
            assert_makes_24(&(0..size).map(|_| rng.random_range(low..=high)).collect::<Vec<_>>());
        }
        assert_makes_24(&[1; 100_000]);
    }
}
