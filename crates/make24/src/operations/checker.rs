//! The bridge to the independent checker, which has its own types for everything.

use make24_census::Game;
use make24_core::{Holding, Op, Rules, Steps};

pub(crate) fn plain_rules(rules: &Rules) -> make24_check::Rules {
    // Every field is named, so that a new rule has to be passed on.
    let Rules { ops, steps, use_all, order, unary_depth, max_bits: _, max_value } = *rules;
    let operators = make24_check::Rules::with_operators(ops.iter().map(Op::name));
    make24_check::Rules {
        steps: match steps {
            Steps::Any => make24_check::Steps::Any,
            Steps::Integer => make24_check::Steps::Integer,
            Steps::Natural => make24_check::Steps::Natural,
            Steps::Positive => make24_check::Steps::Positive,
        },
        use_all,
        fixed_order: order.is_fixed(),
        unary_depth: unary_depth.into(),
        max_bits: rules.bit_limit().map(u64::from),
        max_value: max_value.map(i64::unsigned_abs),
        ..operators.expect("the checker has its own copy of every operator")
    }
}

/// The game of a census in the checker's terms.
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
