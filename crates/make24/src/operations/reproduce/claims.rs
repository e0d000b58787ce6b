//! The format of a file of claims. docs/reproduce.md describes it.

use std::collections::BTreeMap;

use make24_census::Spelling;
use serde::{Deserialize, Serialize};

use super::ClaimError;
use crate::operations::Result;

/// What is computed for a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Measure {
    Hands,
    Rows,
    Solvable,
    Unsolvable,
    UnsolvableHands,
    SolvableOnlyHere,
    HasFewerUnsolvable,
    Draws,
    UnsolvableDraws,
    Deals,
    SolvableDeals,
    PercentOfDeals,
    HandsMakingEveryTarget,
    HardestTarget,
    Expressions,
    Solutions,
    HandsBySolutions,
    WrittenEach,
    WrittenInAll,
    Threshold,
    NeedStepAbove,
    Values,
    PositiveWholeValues,
    LeastTargetMissed,
    Worked,
    Ranks,
    ConstructionGaps,
}

/// A published or computed value.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(untagged, expecting = "a whole number, true or false, a string, or a list of strings")]
pub enum Value {
    Truth(bool),
    Count(i64),
    Text(String),
    List(Vec<String>),
}

impl Value {
    /// A count past TOML's integers is text.
    pub(super) fn count(count: impl std::fmt::Display) -> Self {
        let digits = count.to_string();
        digits.parse().map_or(Self::Text(digits), Self::Count)
    }

    /// The items of a list. Any other value has none.
    pub fn items(&self) -> &[String] {
        if let Self::List(items) = self { items } else { &[] }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Claim {
    pub id: String,
    #[serde(default)]
    pub says: String,
    #[serde(default)]
    pub source: String,
    #[serde(default)]
    pub game: Spelling,
    /// The game to compare with.
    pub other: Option<Spelling>,
    /// The claim is about these hands alone. A card may be a range.
    pub hands: Option<Vec<String>>,
    pub expression: Option<String>,
    pub limit: Option<u64>,
    pub measure: Measure,
    pub published: Value,
    /// The right value, where the source is wrong.
    pub correct: Option<Value>,
    pub reason: Option<String>,
    #[serde(default)]
    pub slow: bool,
}

/// Many worked expressions of one source, each as `hand: expression`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Worked {
    source: String,
    #[serde(default)]
    game: Spelling,
    expressions: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Claims {
    #[serde(default)]
    pub sources: BTreeMap<String, String>,
    #[serde(default)]
    pub claim: Vec<Claim>,
    #[serde(default)]
    worked: Vec<Worked>,
}

impl Claims {
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let mut claims: Self = toml::from_str(text).map_err(|error| {
            let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
            ClaimError::Syntax {
                file: name.into(),
                line,
                cause: error.message().replace('\n', "; "),
            }
        })?;
        for worked in std::mem::take(&mut claims.worked) {
            let target = worked.game.resolve()?.single_target()?;
            claims.claim.extend(worked.expressions.into_iter().map(|(hand, expression)| Claim {
                id: expression.clone(),
                says: format!("the worked expression {expression} makes {target} from {hand}"),
                source: worked.source.clone(),
                game: worked.game.clone(),
                other: None,
                hands: Some(vec![hand]),
                expression: Some(expression),
                limit: None,
                measure: Measure::Worked,
                published: Value::Count(target),
                correct: None,
                reason: None,
                slow: false,
            }));
        }
        Ok(claims)
    }
}
