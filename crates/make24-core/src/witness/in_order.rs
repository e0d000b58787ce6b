//! Builds the expression that takes a bag of steps, where the cards keep their order.
//!
//! Of the easiest expressions, the witness is the first that the solver meets: a card, a numeral, the
//! cuts from the most even, each from the left, and then the unary operators. Within one cut its order
//! is that of its tables, which a bag does not tell. A tie there is rare, and is left to the solver.

use std::ops::Range;

use super::{Names, Step};
use crate::number::Number;
use crate::{Expression, Rules, Token};

/// The expression of `cards` for `target` that takes `steps`, which are those of an easiest one.
pub(crate) fn assemble_in_order<N: Number>(
    steps: &[Step],
    names: &Names<N>,
    cards: &[u64],
    target: &N,
    rules: &Rules,
) -> Option<Expression> {
    let values = Vec::from_iter(cards.iter().map(|&card| names.of(&N::whole(card.cast_signed()))));
    let mut search = Search {
        steps,
        cards,
        values: &values,
        unary_depth: rules.unary_room(),
        known: Vec::new(),
    };
    let (whole, mut tokens) =
        (search.easiest(0..cards.len(), names.of(target), rules.unary_room()), Vec::new());
    search.write(whole.expect("the steps came from an expression"), &mut tokens)?;
    Some(Expression::new(tokens, rules))
}

/// The easiest way in which the steps make one value of some neighbouring cards.
#[derive(Clone, Copy)]
struct Way {
    key: u64,
    /// The position of the last step, or `None` for a card.
    step: Option<usize>,
    /// Where the ways of its operands are among those that are known.
    operands: [Option<usize>; 2],
    /// Ways of a lower rank are met first.
    rank: [usize; 2],
    is_tied: bool,
}

/// Some cards, a value, and how many unary operators may stand at its top.
type Question = (Range<usize>, f64, u8);

struct Search<'s> {
    steps: &'s [Step],
    cards: &'s [u64],
    values: &'s [f64],
    unary_depth: u8,
    known: Vec<(Question, Option<Way>)>,
}

impl Search<'_> {
    /// Where the answer is among those that are known, if the steps make the value at all. A step may
    /// be taken any number of times, since no expression is easier than the one that they came from.
    fn easiest(&mut self, cards: Range<usize>, value: f64, room: u8) -> Option<usize> {
        let is_card = cards.len() == 1 && self.values[cards.start] == value;
        if !is_card && self.steps.iter().all(|step| step.result != value) {
            return None;
        }
        let question = (cards.clone(), value, room);
        if let Some(at) = self.known.iter().position(|(asked, _)| *asked == question) {
            return self.known[at].1.map(|_| at);
        }
        let mut best = is_card.then_some(Way {
            key: 0,
            step: None,
            operands: [None; 2],
            rank: [0; 2],
            is_tied: false,
        });
        for (at, step) in
            self.steps.iter().enumerate().filter(|(_, step)| step.result == value && !is_card)
        {
            let is_repeated = self.steps[..at]
                .iter()
                .any(|earlier| earlier.token == step.token && earlier.operands == step.operands);
            let mut offer = |search: &Self, rank: [usize; 2], operands: [Option<usize>; 2]| {
                let below =
                    operands.iter().flatten().filter_map(|&operand| search.known[operand].1);
                let key = step.key.0 + below.map(|way| way.key).sum::<u64>();
                match &mut best {
                    Some(best) if (best.key, best.rank) == (key, rank) => best.is_tied = true,
                    Some(best) if (best.key, best.rank) < (key, rank) => {}
                    _ => best = Some(Way { key, step: Some(at), operands, rank, is_tied: false }),
                }
            };
            match (&step.token, step.operands) {
                _ if is_repeated => {}
                (Token::Numeral(numeral), _)
                    if numeral.cards()[..] == self.cards[cards.clone()] =>
                {
                    offer(self, [0; 2], [None; 2])
                }
                (Token::Unary(_), [operand, _]) if room > 0 => {
                    if let inner @ Some(_) = self.easiest(cards.clone(), operand, room - 1) {
                        offer(self, [usize::MAX; 2], [inner, None]);
                    }
                }
                (Token::Binary(op), [a, b]) => {
                    let orders = if op.commutes() && a != b { 2 } else { 1 };
                    for [left, right] in [[a, b], [b, a]].into_iter().take(orders) {
                        for cut in cards.start + 1..cards.end {
                            if let left @ Some(_) =
                                self.easiest(cards.start..cut, left, self.unary_depth)
                                && let right @ Some(_) =
                                    self.easiest(cut..cards.end, right, self.unary_depth)
                            {
                                offer(
                                    self,
                                    [(cut - cards.start).max(cards.end - cut), cut],
                                    [left, right],
                                );
                            }
                        }
                    }
                }
                _ => {}
            }
        }
        self.known.push((question, best));
        best.map(|_| self.known.len() - 1)
    }

    /// Adds the tokens of a known way in postfix order, unless it has a tie.
    fn write(&self, at: usize, tokens: &mut Vec<Token>) -> Option<()> {
        let ((cards, ..), way) = &self.known[at];
        let way = way.filter(|way| !way.is_tied)?;
        way.operands.iter().flatten().try_for_each(|&operand| self.write(operand, tokens))?;
        tokens.push(
            way.step.map_or(Token::Card(self.cards[cards.start]), |step| {
                self.steps[step].token.clone()
            }),
        );
        Some(())
    }
}
