//! `construct`: Xu Pin's algorithm, which makes 24 from any nine or more cards of 1..10 with no
//! search. docs/reproduce.md gives its steps, and the cases that the paper leaves open.

use make24_core::{Expression, Op, Result, Rules, Token, refuse};

const LEAST_CARDS: usize = 9;

/// A number on the table: its value, and the node that makes it.
#[derive(Clone, Copy)]
struct Number {
    value: u64,
    node: usize,
}

enum Node {
    Card(u64),
    Step(Op, usize, usize),
}

/// The expression, and how it was made.
pub(crate) struct Construction {
    pub expression: Expression,
    /// Headings, and indented steps.
    pub explanation: Vec<String>,
    /// The three numbers beside 1 1 1, if the paper has no case for them.
    pub gap: Option<[u64; 3]>,
}

struct Table {
    nodes: Vec<Node>,
    /// The numbers not yet used, by value.
    piles: [Vec<Number>; 11],
    explanation: Option<Vec<String>>,
}

pub(crate) fn construct(cards: &[u64], explain: bool) -> Result<Construction> {
    if cards.len() < LEAST_CARDS {
        refuse!(
            "the construction needs {LEAST_CARDS} or more cards, not {}; `make24 solve` takes any hand",
            cards.len()
        );
    }
    if let Some(card) = cards.iter().find(|card| !(1..=10).contains(*card)) {
        refuse!(
            "the construction takes cards of 1..10, not {card}; `make24 solve` takes any hand, and --deck faces-one reads J, Q and K as 1"
        );
    }
    let mut table =
        Table { nodes: Vec::new(), piles: Default::default(), explanation: explain.then(Vec::new) };
    for (node, &value) in cards.iter().enumerate() {
        table.nodes.push(Node::Card(value));
        table.put(Number { value, node });
    }
    let mut gap = None;
    let root = if table.make_three_ones() {
        let ones = [(); 3].map(|()| table.take(1));
        table.reduce_to_three(cards.len() - 3 - (table.nodes.len() - cards.len()));
        let three = [(); 3].map(|()| table.take(table.lowest()));
        ones.into_iter().for_each(|one| table.put(one));
        table.finish(three, &mut gap)
    } else {
        table.say(|| "The one exception: 1 1 2 4 6 8 10 has no third 1.".into());
        table.play("1 1 + 2 + 4 - 6 + 8 + 10 +".into())
    };
    Ok(Construction {
        expression: table.expression(root),
        explanation: table.explanation.unwrap_or_default(),
        gap,
    })
}

impl Table {
    fn say(&mut self, line: impl FnOnce() -> String) {
        self.explanation.iter_mut().zip([line]).for_each(|(lines, line)| lines.push(line()));
    }

    fn put(&mut self, number: Number) {
        self.piles[number.value as usize].push(number);
    }

    fn take(&mut self, value: u64) -> Number {
        self.piles[value as usize].pop().expect("every case uses the numbers that are there")
    }

    fn count(&self, value: u64) -> usize {
        self.piles[value as usize].len()
    }

    fn lowest(&self) -> u64 {
        (1..=10).find(|&value| self.count(value) > 0).expect("the table is not empty")
    }

    fn step(&mut self, a: Number, op: Op, b: Number) -> Number {
        let (x, y) = (a.value, b.value);
        let (sign, value) = match op {
            Op::Add => ('+', x + y),
            Op::Sub => ('-', x - y),
            Op::Mul => ('*', x * y),
            _ => ('/', x / y),
        };
        self.say(|| format!("  {x} {sign} {y} = {value}"));
        self.nodes.push(Node::Step(op, a.node, b.node));
        Number { value, node: self.nodes.len() - 1 }
    }

    /// The larger less the smaller, or 1 where they are equal.
    fn cancel(&mut self, high: Number, low: Number) -> Number {
        self.step(high, if high.value == low.value { Op::Div } else { Op::Sub }, low)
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
                self.step(high, Op::Add, low)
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
            let combined = self.step(high, if y1 + y3 <= 8 { Op::Add } else { Op::Sub }, low);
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
            let number = match ["+", "-", "*", "/"].iter().position(|&sign| sign == word) {
                Some(at) => {
                    let operands: Vec<Number> = stack.split_off(stack.len() - 2);
                    self.step(operands[0], [Op::Add, Op::Sub, Op::Mul, Op::Div][at], operands[1])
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
                    Token::Apply(op)
                }
            });
        }
        tokens.reverse();
        Expression::new(tokens, &Rules::default())
    }
}

/// A formula that takes `from` to `to` and uses up exactly `ones` 1s.
fn nudge(from: u64, to: u64, ones: usize) -> String {
    match (from, to) {
        (6, 3) if ones == 2 => "6 1 1 + /".into(),
        (2, 6) => "2 1 1 + 1 + *".into(),
        (7, 3) => "7 1 - 1 1 + /".into(),
        (8, 3) => "8 1 1 + / 1 -".into(),
        (9, 3) => "9 1 1 + 1 + /".into(),
        _ => {
            let (moves, each) =
                (from.abs_diff(to) as usize, if from < to { " 1 +" } else { " 1 -" });
            format!("{from}{}{}", each.repeat(moves), " 1 *".repeat(ones - moves))
        }
    }
}

/// The paper's lemma: 1 1 1 a b makes 24 for a in 2..8 and b in 4..10.
fn lemma(a: u64, b: u64) -> Option<String> {
    let product = |x: String, y: String| format!("{x} {y} *");
    Some(match (a, b) {
        (2..=6, 4) => product(nudge(a, 6, 3), "4".into()),
        (2..=6, 5..=6) => product(nudge(a, 4, 2), nudge(b, 6, 1)),
        (2..=6, 7..=9) => product(nudge(a, 3, 2), nudge(b, 8, 1)),
        (7, 4..=6) => product(nudge(7, 6, 1), nudge(b, 4, 2)),
        (7, 7) => "7 7 * 1 - 1 1 + /".into(),
        (7, 8) => "1 1 + 7 1 + * 8 +".into(),
        (7, 9) => "1 1 + 9 * 7 + 1 -".into(),
        (8, 4..=9) => product("8".into(), nudge(b, 3, 3)),
        (2, 10) => "1 1 + 10 + 1 * 2 *".into(),
        (3, 10) => "3 1 - 10 + 1 1 + *".into(),
        (4..=5, 10) => format!("1 1 + 10 * {} +", nudge(a, 4, 1)),
        (6..=8, 10) => format!("1 1 + {} * 10 +", nudge(a, 7, 1)),
        _ => return None,
    })
}

fn papers_case(three: [u64; 3]) -> Option<&'static str> {
    Some(match three {
        [5, 5, 5] => "5 1 - 5 * 5 + 1 1 * -",
        [10, 10, 10] => "10 1 + 1 + 10 10 / 1 + *",
        [1, 9, 10] => "1 1 + 9 1 - 1 - * 10 +",
        [1, 10, 10] => "1 1 + 1 + 1 + 10 + 10 +",
        _ => return None,
    })
}

fn open_case(three: [u64; 3]) -> String {
    match three {
        [1, 1, 4] => "1 1 + 1 + 1 1 + * 4 *".into(),
        [1, 1, x @ 5..=7] => format!("1 1 + 1 + 1 + {} *", nudge(x, 6, 1)),
        [1, 1, x @ 8..=10] => format!("1 1 + 1 + {} *", nudge(x, 8, 2)),
        [3, 3, 6] => "3 3 / 1 + 1 + 1 + 6 *".into(),
        [4, 4, 5] => "4 4 * 5 + 1 + 1 + 1 +".into(),
        [4, 5, 5] => "4 5 * 5 + 1 1 * 1 * -".into(),
        // 1 1 1, 1 1 2, 1 1 3 and 1 2 2 have no case; docs/reproduce.md shows why none arises.
        _ => unreachable!("step B never ends in {three:?}"),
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
