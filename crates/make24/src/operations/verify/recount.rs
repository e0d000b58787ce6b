//! A seeded sample of rows, counted again by the plain enumerator.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use make24_census::Game;
use make24_check::Enumerator;
use make24_core::Rules;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use super::{Coverage, RowFault, Stop};
use crate::operations::Job;
use crate::operations::checker::plain_rules;
use crate::words::counted;

/// Distinct solutions are recounted by listing every expression, up to this many.
const MOST_LISTED: u128 = 150_000;
/// Neighbours share sub-hands, so up to this many rows share an enumerator.
const ROWS_PER_ENUMERATOR: usize = 64;

/// What a row says, as far as the enumerator can check it.
pub(super) struct Claim {
    pub cards: Vec<u64>,
    pub target: i64,
    pub solvable: bool,
    pub expressions: Option<i64>,
    pub solutions: Option<i64>,
}

/// A uniform sample of a stream.
#[derive(Default)]
struct Reservoir {
    seen: usize,
    kept: Vec<Claim>,
}

pub(super) struct Sample {
    size: usize,
    rng: ChaCha8Rng,
    unsolvable: Reservoir,
    solvable: Reservoir,
}

/// How far one row was recounted.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// It did not fit the memory.
    Skipped,
    Expressions,
    Solutions,
}

pub(super) struct Recounted {
    pub unsolvable: Coverage,
    pub solvable: Coverage,
    /// Rows whose `solutions` was recounted too.
    pub solutions: usize,
    pub skipped: usize,
}

/// Compares a row with what the enumerator finds, unless that is stopped on the way.
fn recount(enumerator: &mut Enumerator<'_>, claim: &Claim) -> Result<Depth, RowFault> {
    let miscounted = |column, stated: &dyn ToString, found: &dyn ToString| {
        Err(RowFault::Miscounted { column, stated: stated.to_string(), found: found.to_string() })
    };
    let expressions = enumerator.expressions(&claim.cards, claim.target);
    if enumerator.was_stopped() {
        return Ok(Depth::Skipped);
    }
    if claim.solvable != (expressions > 0) {
        return miscounted("solvable", &claim.solvable, &counted(expressions, "expression"));
    }
    if let Some(stated) =
        claim.expressions.filter(|&stated| u128::try_from(stated) != Ok(expressions))
    {
        return miscounted("expressions", &stated, &expressions);
    }
    let Some(stated) = claim.solutions.filter(|_| expressions <= MOST_LISTED) else {
        return Ok(Depth::Expressions);
    };
    match enumerator.solutions(&claim.cards, claim.target) {
        _ if enumerator.was_stopped() => Ok(Depth::Skipped),
        solutions if usize::try_from(stated) == Ok(solutions) => Ok(Depth::Solutions),
        solutions => miscounted("solutions", &stated, &solutions),
    }
}

impl Sample {
    /// Of `size` solvable rows, and as many unsolvable.
    pub fn new(size: usize, seed: u64) -> Self {
        let rng = ChaCha8Rng::seed_from_u64(seed);
        Self { size, rng, unsolvable: Reservoir::default(), solvable: Reservoir::default() }
    }

    /// Its two lists, which are joined into a third.
    pub fn bytes(size: usize, game: &Game) -> usize {
        2 * size * (3 * size_of::<Claim>() + size_of::<u64>() * game.cards)
    }

    pub fn len(&self) -> usize {
        self.unsolvable.kept.len() + self.solvable.kept.len()
    }

    pub fn offer(&mut self, solvable: bool, claim: impl FnOnce() -> Claim) {
        let Reservoir { seen, kept } =
            if solvable { &mut self.solvable } else { &mut self.unsolvable };
        *seen += 1;
        if kept.len() < self.size {
            kept.push(claim());
        } else if let Some(place) = kept.get_mut(self.rng.random_range(0..*seen as u64) as usize) {
            *place = claim();
        }
    }

    /// Each thread's enumerator may hold `bytes`.
    pub fn recount(self, rules: &Rules, bytes: usize, job: Job<'_>) -> Result<Recounted, Stop> {
        let Self { unsolvable, solvable, .. } = self;
        let mut claims: Vec<Claim> = unsolvable.kept.into_iter().chain(solvable.kept).collect();
        claims.sort_by(|a, b| a.cards.cmp(&b.cards));
        let (cancel, done) = (&job.resources.cancel, AtomicUsize::new(0));
        let may_hold = |held: usize| held <= bytes && !cancel.is_cancelled();
        let recount_some = |some: &[Claim]| {
            let fresh = || Enumerator::limited(plain_rules(rules), &may_hold);
            let (mut enumerator, mut is_fresh) = (fresh(), true);
            let recount_one = |claim: &Claim| loop {
                let wrong =
                    |fault| Stop::Row { cards: claim.cards.clone(), target: claim.target, fault };
                let depth = recount(&mut enumerator, claim).map_err(wrong)?;
                cancel.check()?;
                // What earlier rows left may have been in the way.
                let tries_again = depth == Depth::Skipped && !is_fresh;
                is_fresh = depth == Depth::Skipped;
                if is_fresh {
                    enumerator = fresh();
                }
                if !tries_again {
                    job.progress
                        .advance((done.fetch_add(1, Relaxed) + 1) as f64 / claims.len() as f64);
                    return Ok(depth);
                }
            };
            some.iter().map(recount_one).collect::<Result<Vec<Depth>, Stop>>()
        };
        let rows_each = claims.len().div_ceil(ROWS_PER_ENUMERATOR).clamp(1, ROWS_PER_ENUMERATOR);
        // Collected whole, so that the fault that is named is the first, on any number of threads.
        let depths: Vec<_> = claims.par_chunks(rows_each).map(recount_some).collect();
        let depths = depths.into_iter().collect::<Result<Vec<_>, _>>()?.concat();

        let rows_at = |wanted: Depth| depths.iter().filter(|&&depth| depth == wanted).count();
        let checked = |solvable: bool| {
            let rows = claims.iter().zip(&depths);
            rows.filter(|&(claim, &depth)| claim.solvable == solvable && depth != Depth::Skipped)
                .count()
        };
        Ok(Recounted {
            unsolvable: Coverage { checked: checked(false), of: unsolvable.seen },
            solvable: Coverage { checked: checked(true), of: solvable.seen },
            solutions: rows_at(Depth::Solutions),
            skipped: rows_at(Depth::Skipped),
        })
    }
}
