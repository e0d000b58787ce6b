//! `reproduce`: recomputes published claims, which are data.

mod claims;
mod measure;
mod of_hands;

use std::collections::BTreeMap;
use std::path::Path;

use make24_census::Shortage;
use make24_core::Error;
use make24_tables::Context;
use serde::Serialize;

pub use self::claims::Value;
use self::claims::{Claim, Claims, Measure};
use self::measure::Measurer;
use super::{Failure, Job, Result};
use crate::operations::failure::ClaimError;

const BUILT_IN: &str = include_str!("../../../claims.toml");

/// How a claim came out. docs/reproduce.md explains each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClaimVerdict {
    Match,
    Erratum,
    Comparison,
    Mismatch,
}

impl ClaimVerdict {
    fn of(claim: &Claim, computed: &Value) -> Self {
        match (&claim.correct, claim.published == *computed) {
            _ if claim.measure == Measure::Ranks => Self::Comparison,
            (None, true) => Self::Match,
            (Some(correct), false) if correct == computed => Self::Erratum,
            _ => Self::Mismatch,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Erratum => "erratum",
            Self::Comparison => "comparison",
            Self::Mismatch => "MISMATCH",
        }
    }
}

impl Serialize for ClaimVerdict {
    fn serialize<S: serde::Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        self.name().serialize(out)
    }
}

#[derive(Serialize)]
pub struct Recomputed {
    pub claim: String,
    pub says: String,
    pub source: String,
    pub citation: Option<String>,
    pub published: Value,
    pub computed: Value,
    pub verdict: ClaimVerdict,
    pub reason: Option<String>,
}

#[derive(Serialize)]
pub struct Reproduced {
    pub claims: Vec<Recomputed>,
    pub mismatches: usize,
    /// Slow claims that were not asked for.
    pub skipped: usize,
}

impl Reproduced {
    /// The citation of each source that has one.
    pub fn citations(&self) -> BTreeMap<&str, &str> {
        self.claims
            .iter()
            .filter_map(|claim| Some((&claim.source[..], claim.citation.as_deref()?)))
            .collect()
    }
}

/// Recomputes the claims of `file`, or the built-in ones, that hold one of the `filters`.
pub fn reproduce(
    file: Option<&Path>,
    filters: &[String],
    all: bool,
    job: Job<'_>,
) -> Result<Reproduced> {
    let file = match file {
        Some(path) => Claims::parse(
            &std::fs::read_to_string(path).reading(path)?,
            &path.display().to_string(),
        )?,
        None => Claims::parse(BUILT_IN, "the built-in claims")?,
    };
    let matches = |claim: &Claim| {
        let words = format!("{} {} {}", claim.id, claim.source, claim.says).to_lowercase();
        filters.is_empty() || filters.iter().any(|filter| words.contains(&filter.to_lowercase()))
    };
    let (chosen, slow): (Vec<_>, Vec<_>) =
        file.claim.into_iter().filter(matches).partition(|claim| all || !claim.slow);
    if chosen.is_empty() {
        return Err(if slow.is_empty() {
            ClaimError::NoneMatches
        } else {
            ClaimError::OnlySlowOnesMatch
        }
        .into());
    }

    job.progress.phase("recomputing claims", 0.0);
    let (count, mut measurer, mut claims) = (chosen.len(), Measurer::new(job), Vec::new());
    for claim in chosen {
        job.progress.advance(claims.len() as f64 / count as f64);
        let computed = measurer.measure(&claim).map_err(|failure| match failure {
            Failure::Stopped(Error::Cancelled) => failure,
            // A size that is enough for this claim may not be for the next.
            failure => {
                let cause = failure.or_advise(|| Shortage::unknown("it", job.resources));
                Failure::InClaim { id: claim.id.clone(), cause: cause.into() }
            }
        })?;
        claims.push(Recomputed {
            verdict: ClaimVerdict::of(&claim, &computed),
            citation: file.sources.get(&claim.source).cloned(),
            claim: claim.id,
            says: claim.says,
            source: claim.source,
            published: claim.published,
            computed,
            reason: claim.reason,
        });
    }
    let mismatches = claims.iter().filter(|claim| claim.verdict == ClaimVerdict::Mismatch).count();
    Ok(Reproduced { claims, mismatches, skipped: slow.len() })
}
