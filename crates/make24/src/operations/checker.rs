//! The bridge to the independent checker, which has its own types for everything.

use make24_census::Game;
use make24_check::{Reason, judge_answer};
use make24_core::{Holding, Op, Rules, Steps};
use serde::Serialize;

/// The same rules in the checker's terms.
pub(crate) fn plain_rules(rules: &Rules) -> make24_check::Rules {
    // Every field is named, so that a new rule has to be passed on.
    let Rules { ops, steps, use_all, unary_depth, max_bits: _ } = *rules;
    let operators = make24_check::Rules::with_operators(ops.iter().map(Op::name));
    make24_check::Rules {
        steps: match steps {
            Steps::Any => make24_check::Steps::Any,
            Steps::Integer => make24_check::Steps::Integer,
            Steps::Natural => make24_check::Steps::Natural,
            Steps::Positive => make24_check::Steps::Positive,
        },
        use_all,
        unary_depth: unary_depth.into(),
        max_bits: rules.bit_limit().map(u64::from),
        ..operators.expect("the checker has its own copy of every operator")
    }
}

/// Likewise the game of a census.
pub(crate) fn plain_game(game: &Game) -> make24_check::Game {
    let plain_holding = |Holding { cards, values }: &Holding| make24_check::Holding {
        cards: cards.clone(),
        values: values.iter().copied().collect(),
    };
    make24_check::Game {
        deck: game.deck.iter().collect(),
        cards: game.cards,
        holdings: game.holdings.iter().map(plain_holding).collect(),
        targets: game.targets.to_vec(),
        rules: plain_rules(&game.rules),
    }
}

/// The verdict on one answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Whether it solves the hand.
    pub valid: bool,
    /// `ok`, `no_answer`, `syntax`, `operator`, `wrong_cards`, `division_by_zero`,
    /// `step_not_allowed`, `wrong_value` or `too_large`.
    pub reason: &'static str,
    /// Its exact value, such as `49/2`, if it has one.
    pub value: Option<String>,
}

/// Judges answers under one game's rules.
pub struct Grader {
    rules: make24_check::Rules,
    letters: [u64; 4],
}

impl Grader {
    /// For the rules of `game`.
    pub fn new(game: &Game) -> Self {
        Self { rules: plain_rules(&game.rules), letters: game.letters }
    }

    /// Judges one answer.
    pub fn grade(&self, cards: &[u64], target: i64, answer: &str) -> Verdict {
        let judged = judge_answer(answer, cards, target, &self.rules, self.letters);
        Verdict {
            valid: judged.reason == Reason::Ok,
            reason: judged.reason.name(),
            value: judged.value.map(|value| value.to_string()),
        }
    }
}
