//! A deck, a hand size, targets and rules.

use make24_core::{Copies, Deck, Op, Result, Rules, Solver, Steps, orderings, refuse};

use crate::options::USES;
use crate::{Column, Columns, GameOptions, lists};

/// Above this many cards, `solutions` is written only when asked for.
const DEFAULT_SOLUTIONS_UP_TO: usize = 6;

/// A game whose options have been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// The deck.
    pub deck: Deck,
    /// The size of a hand.
    pub cards: usize,
    /// Ascending, and not empty.
    pub targets: Vec<i64>,
    /// The rules.
    pub rules: Rules,
    /// What A, J, Q and K count as.
    pub letters: [u64; 4],
    pub(crate) lean: bool,
}

impl Game {
    /// The one spelling of this game, with no preset in it.
    pub fn options(&self) -> GameOptions {
        let rules = &self.rules;
        let copies_text = |copies: Copies| copies.map_or("unlimited".into(), |n| n.to_string());
        let listed: Vec<_> = self.deck.iter().collect();
        let uniform = listed.iter().all(|item| item.1 == listed[0].1);
        let runs = listed.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1).map(|run| {
            let range = lists::ranges_text(
                &run.iter().map(|item| item.0.cast_signed()).collect::<Vec<_>>(),
            );
            if uniform { range } else { format!("{range}x{}", copies_text(run[0].1)) }
        });
        let ops: Vec<_> =
            Op::NAMED.iter().filter(|op| rules.ops.has(op.1)).map(|op| op.0).collect();
        GameOptions {
            cards: Some(self.cards.to_string()),
            values: Some(runs.collect::<Vec<_>>().join(",")),
            copies: uniform.then(|| copies_text(listed[0].1)),
            target: Some(lists::ranges_text(&self.targets)),
            ops: Some(ops.join(",")),
            steps: Some(lists::name_of(rules.steps, &Steps::NAMED).into()),
            using: Some(lists::name_of(rules.use_all, &USES).into()),
            unary_depth: rules.ops.unary().next().map(|_| rules.unary_depth.to_string()),
            max_bits: rules.bit_limit().map(|bits| bits.to_string()),
            ..GameOptions::default()
        }
    }

    /// Cards, values and targets, and whatever else differs from the 24 game, as option and value.
    pub fn distinctions(&self) -> Vec<(&'static str, String)> {
        let own = self.options();
        let unless = |option: Option<String>, usual: &str| option.filter(|text| text != usual);
        let all = [
            ("cards", own.cards),
            ("values", own.values),
            ("copies", unless(own.copies, "4")),
            ("target", own.target),
            ("ops", unless(own.ops, "add,sub,mul,div")),
            ("steps", unless(own.steps, "any")),
            ("use", unless(own.using, "all")),
            ("unary-depth", unless(own.unary_depth, "1")),
            ("max-bits", unless(own.max_bits, "128")),
        ];
        all.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
    }

    /// The one target of a command that takes only one.
    pub fn single_target(&self) -> Result<i64> {
        match self.targets[..] {
            [target] => Ok(target),
            _ => refuse!(
                "this command takes one target, not {}; give --target a single number",
                lists::ranges_text(&self.targets)
            ),
        }
    }

    /// The columns of a census: those `asked` for, or the default with a note on what it omits.
    pub fn columns(&self, asked: Option<&str>) -> Result<(Columns, Option<String>)> {
        let possible = if self.deck.size().is_some() {
            Columns::ALL
        } else {
            Columns::ALL.without(Column::Deals)
        };
        Ok(match asked {
            Some(text) if text.trim() == "all" => (possible, None),
            Some(text) => (Columns::parse(text)?.with_least(), None),
            None if self.lean => (
                Columns::LEAST,
                Some("this preset writes only `solvable`; --columns asks for more".into()),
            ),
            None if self.cards > DEFAULT_SOLUTIONS_UP_TO => {
                let note = format!(
                    "`solutions` is left out above {DEFAULT_SOLUTIONS_UP_TO} cards; --columns all has it"
                );
                (possible.without(Column::Solutions), Some(note))
            }
            None => (possible, None),
        })
    }

    /// Refuses a census with no hands, or with a column that might not fit its type.
    pub(crate) fn check(&self, columns: Columns) -> Result<()> {
        let (deck, cards) = (&self.deck, self.cards);
        if let Some(size) = deck.size().filter(|&size| size < cards as u64) {
            refuse!(
                "the deck holds {size} cards, too few for a hand of {cards}; lower --cards, or raise --copies"
            );
        }
        Solver::check_size(&self.rules, columns.wanted(), cards)?;
        if columns.has(Column::Orderings) && orderings(&deck.most_varied(cards)).to_i64().is_none()
        {
            refuse!("`orderings` would pass 64 bits at {cards} cards; leave it out of --columns");
        }
        if columns.has(Column::Deals) {
            match deck.most_deals(cards) {
                None => refuse!(
                    "`deals` has no meaning with unlimited copies; leave it out of --columns, or set --copies"
                ),
                Some(most) if most.to_i64().is_none() => {
                    refuse!("`deals` would pass 64 bits for this deck; leave it out of --columns")
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
