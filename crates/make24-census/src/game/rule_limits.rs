//! The two limits that keep a game with further operators finite.

use std::fmt;

use make24_core::{MAX_BITS, Rules};
use serde::Serialize;

use super::options::MAX_UNARY_DEPTH;

/// A wider game allows this many times the bits.
const WIDER: u32 = 4;

/// `--unary-depth` and `--max-bits`, where they have an effect. They are rules of the game, and have
/// defaults that a user may never have seen, so every result states them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RuleLimits {
    /// The most unary operators on one node, in a game that has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unary_depth: Option<u8>,
    /// The most bits in the numerator or the denominator of a step's result.
    pub max_bits: u32,
}

impl RuleLimits {
    /// The limits of `rules`. The four operators need none.
    pub fn of(rules: &Rules) -> Option<Self> {
        let unary_depth = (!rules.ops.unary.is_empty()).then_some(rules.unary_depth);
        Some(Self { unary_depth, max_bits: rules.bit_limit()? })
    }

    /// Limits that are a little looser: deeper, then wider, then both.
    pub fn looser(self) -> Vec<Self> {
        let unary_depth = self.unary_depth.map(|depth| (depth + 1).min(MAX_UNARY_DEPTH));
        let max_bits = (WIDER * self.max_bits).min(MAX_BITS);
        let mut all = Vec::new();
        for limits in [
            Self { unary_depth, ..self },
            Self { max_bits, ..self },
            Self { unary_depth, max_bits },
        ] {
            if limits != self && !all.contains(&limits) {
                all.push(limits);
            }
        }
        all
    }

    /// `rules`, with these limits in place of their own.
    pub fn applied_to(self, rules: Rules) -> Rules {
        let unary_depth = self.unary_depth.unwrap_or(rules.unary_depth);
        Rules { unary_depth, max_bits: Some(self.max_bits), ..rules }
    }
}

/// `--unary-depth 1 --max-bits 128`
impl fmt::Display for RuleLimits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.unary_depth.iter().try_for_each(|depth| write!(f, "--unary-depth {depth} "))?;
        write!(f, "--max-bits {}", self.max_bits)
    }
}
