//! `verify`: checks a stored census with code that shares nothing with the engine.

use std::path::Path;

use make24_census::{Column, Columns, Game, GameOptions, Progress, Resources};
use make24_check::{Enumerator, Hands, Reason, judge_witness};
use make24_core::{Error, Estimate, Result, hand_text};
use make24_store::{Row, Stored};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde_json::json;

use crate::checker::plain_rules;
use crate::report::{Report, counted, grouped};

/// Witnesses that are checked together, on all threads.
const BATCH: usize = 16_384;
/// The default sample is sized for about this many of the enumerator's steps; some seconds.
const SAMPLE_STEPS: f64 = 3e7;
/// Distinct solutions are recounted by listing every expression, up to this many.
const MOST_LISTED: u128 = 150_000;

/// What a row says, as far as the enumerator can check it.
struct Claim {
    cards: Vec<u64>,
    target: i64,
    solvable: bool,
    expressions: Option<i64>,
    solutions: Option<i64>,
}

/// A uniform sample of a stream.
struct Reservoir {
    size: usize,
    seen: usize,
    kept: Vec<Claim>,
}

impl Reservoir {
    fn offer(&mut self, rng: &mut ChaCha8Rng, claim: impl FnOnce() -> Claim) {
        self.seen += 1;
        if self.kept.len() < self.size {
            self.kept.push(claim());
        } else if let Some(place) =
            self.kept.get_mut(rng.random_range(0..self.seen as u64) as usize)
        {
            *place = claim();
        }
    }
}

fn wrong(cards: &[u64], target: i64, what: impl std::fmt::Display) -> Error {
    Error::Damaged(format!("the row of {} for {target}: {what}", hand_text(cards)))
}

/// Rows of each kind, solvable and not, that the enumerator can redo in a few seconds.
fn default_sample(game: &Game, columns: Columns) -> usize {
    let cards = game.deck.most_varied(game.cards.min(12));
    let sizes = Estimate::new(&game.rules, &cards, true);
    let lists_values = cards.len() <= 4 || game.rules.ops.has_extra();
    let steps = if lists_values {
        12.0 * sizes.pairs(cards.len())
    } else {
        50.0 * sizes.query(4) + 1e4 * sizes.values(cards.len() - 3) / 50.0
    };
    let listing = if columns.has(Column::Solutions) && cards.len() > 4 { 4.0 } else { 1.0 };
    // One row is worth a longer wait than a few seconds, but not an endless one.
    ((SAMPLE_STEPS / steps / listing) as usize)
        .clamp(usize::from(steps < 10.0 * SAMPLE_STEPS), 2_000)
}

/// Checks that a row is the expected one, and that its columns agree with each other.
fn check_row(
    game: &Game,
    columns: Columns,
    row: &Row<'_>,
    (id, cards, hand, target): (i64, &[u64], &str, i64),
) -> Result<bool> {
    if (row.hand_id, row.hand, row.target) != (Some(id), Some(hand), Some(target)) {
        let show = |number: Option<i64>| number.map_or("null".into(), |number| number.to_string());
        let found = format!(
            "hand_id {}, {:?} for {}",
            show(row.hand_id),
            row.hand.unwrap_or_default(),
            show(row.target)
        );
        return Err(wrong(
            cards,
            target,
            format!("it is missing; where hand_id {id} should be, there is {found}"),
        ));
    }
    let solvable = row.solvable.ok_or_else(|| wrong(cards, target, "`solvable` is null"))?;
    let counts =
        |count: Option<i64>| count.is_some_and(|count| count.signum() == i64::from(solvable));
    let scores =
        |score: Option<f64>| score.map_or(!solvable, |score| solvable && score.is_finite());
    let agrees = |column: &Column| match column {
        Column::Cards => row.cards.is_some_and(|cards| {
            cards.trim_matches(['[', ']']).split(',').map(str::trim).eq(hand.split(' '))
        }),
        Column::Orderings => {
            row.orderings.is_some_and(|n| Hands::orderings(cards).try_into() == Ok(n))
        }
        Column::Deals => row
            .deals
            .zip(Hands::deals(cards, |card| game.deck.copies_of(card)))
            .is_some_and(|(n, deals)| deals.try_into() == Ok(n)),
        Column::Witness => row.witness.is_some() == solvable,
        Column::Expressions => counts(row.expressions),
        Column::Solutions => counts(row.solutions),
        Column::Complexity => {
            scores(row.complexity) && row.complexity.is_none_or(|cost| cost >= 0.0)
        }
        Column::Difficulty => scores(row.difficulty),
        _ => true,
    };
    match columns.iter().find(|column| !agrees(column)) {
        Some(column) => Err(wrong(
            cards,
            target,
            format!("`{}` does not fit its hand or `solvable`", column.name()),
        )),
        None => Ok(solvable),
    }
}

/// Returns whether `solutions` was recounted too.
fn recount(enumerator: &mut Enumerator, claim: &Claim) -> Result<bool> {
    let Claim { cards, target, .. } = claim;
    let differs = |column, stated: &dyn std::fmt::Display, found: &dyn std::fmt::Display| {
        Err(wrong(
            cards,
            *target,
            format!("`{column}` is {stated}, and the enumerator finds {found}"),
        ))
    };
    let expressions = enumerator.expressions(cards, *target);
    if claim.solvable != (expressions > 0) {
        return differs("solvable", &claim.solvable, &counted(expressions, "expression"));
    }
    if let Some(stated) =
        claim.expressions.filter(|&stated| u128::try_from(stated) != Ok(expressions))
    {
        return differs("expressions", &stated, &expressions);
    }
    let Some(stated) = claim.solutions.filter(|_| expressions <= MOST_LISTED) else {
        return Ok(false);
    };
    let solutions = enumerator.solutions(cards, *target);
    if usize::try_from(stated) == Ok(solutions) {
        Ok(true)
    } else {
        differs("solutions", &stated, &solutions)
    }
}

fn check(
    stored: &Stored,
    sample: Option<usize>,
    seed: u64,
    resources: &Resources,
    progress: &dyn Progress,
) -> Result<Report> {
    let (game, columns, rules) = (&stored.game, stored.columns, plain_rules(&stored.game.rules));
    let size = sample.unwrap_or_else(|| default_sample(game, columns));
    let (mut rng, mut samples) = (
        ChaCha8Rng::seed_from_u64(seed),
        [(); 2].map(|()| Reservoir { size, seen: 0, kept: Vec::new() }),
    );
    let mut waiting: Vec<(Vec<u64>, i64, String)> = Vec::new();
    let judge = |waiting: &mut Vec<(Vec<u64>, i64, String)>| {
        let failure = waiting.par_drain(..).find_map_first(|(cards, target, witness)| {
            let reason = judge_witness(&witness, &cards, target, &rules).reason;
            (reason != Reason::Ok).then(|| {
                wrong(&cards, target, format!("the witness {witness:?} fails: {}", reason.name()))
            })
        });
        failure.map_or(Ok(()), Err)
    };

    progress.phase("checking rows");
    let total = make24_core::Hands::new(game.deck.clone(), game.cards).count(game.cards) as f64;
    let mut hands = Hands::new(&game.deck.iter().collect::<Vec<_>>(), game.cards);
    let (mut rows, mut witnesses, mut cards, mut hand) = (0usize, 0u64, Vec::new(), String::new());
    stored.each_row(Columns::ALL, &resources.cancel, |row| {
        let (id, target) =
            ((rows / game.targets.len()) as i64, game.targets[rows % game.targets.len()]);
        if rows % game.targets.len() == 0 {
            cards = hands.next().ok_or_else(|| {
                Error::Damaged(format!("there are more than the game's {rows} rows"))
            })?;
            hand = hand_text(&cards);
            progress.advance(id as f64 / total);
        }
        rows += 1;
        let solvable = check_row(game, columns, row, (id, &cards, &hand, target))?;
        let claim = || Claim {
            cards: cards.clone(),
            target,
            solvable,
            expressions: row.expressions,
            solutions: row.solutions,
        };
        // A witness is all the proof that a solvable row needs, unless it has counts.
        if row.witness.is_none() || row.expressions.or(row.solutions).is_some() {
            samples[usize::from(solvable)].offer(&mut rng, claim);
        }
        waiting.extend(row.witness.map(|witness| (cards.clone(), target, witness.to_owned())));
        witnesses += u64::from(row.witness.is_some());
        if waiting.len() == BATCH { judge(&mut waiting) } else { Ok(()) }
    })?;
    judge(&mut waiting)?;
    if let Some(cards) = if rows % game.targets.len() == 0 { hands.next() } else { Some(cards) } {
        return Err(wrong(
            &cards,
            game.targets[rows % game.targets.len()],
            "it is missing, and so is any row after it",
        ));
    }

    progress.phase("recounting a sample");
    let [unsolvable, solvable] = samples.each_ref().map(|sample| (sample.kept.len(), sample.seen));
    let mut claims: Vec<Claim> = samples.into_iter().flat_map(|sample| sample.kept).collect();
    claims.sort_by(|a, b| a.cards.cmp(&b.cards));
    let done = std::sync::atomic::AtomicUsize::new(0);
    // Neighbours share sub-hands, and a fresh enumerator for each few bounds its memory.
    let recounted = claims.par_chunks(claims.len().div_ceil(64).clamp(1, 64)).map(|some| {
        let mut enumerator = Enumerator::new(rules.clone());
        some.iter().try_fold(0, |listed, claim| {
            resources.cancel.check()?;
            progress.advance(
                done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) as f64
                    / claims.len() as f64,
            );
            Ok(listed + usize::from(recount(&mut enumerator, claim)?))
        })
    });
    let listed: usize = recounted.collect::<Vec<Result<_>>>().into_iter().sum::<Result<_>>()?;

    let mut lines = vec![
        format!("ok: all {} are there, in order", counted(rows, "row")),
        format!("  witnesses that hold: {}", grouped(witnesses)),
        format!(
            "  unsolvable rows confirmed: {} of {}",
            grouped(unsolvable.0),
            grouped(unsolvable.1)
        ),
    ];
    lines.extend((solvable.1 > 0).then(|| {
        format!("  solvable rows recounted: {} of {}", grouped(solvable.0), grouped(solvable.1))
    }));
    lines.extend(
        columns
            .has(Column::Solutions)
            .then(|| format!("  rows whose `solutions` was recounted: {}", grouped(listed))),
    );
    if claims.len() < solvable.1 + unsolvable.1 {
        lines.push(format!("  the sample has seed {seed}; --sample N and --seed change it"));
    }
    let json = json!({
        "ok": true, "rows": rows, "witnesses": witnesses, "unsolvable_confirmed": unsolvable.0,
        "solvable_recounted": solvable.0, "solutions_recounted": listed, "seed": seed,
    });
    Ok(Report { lines, json, no: false })
}

/// A census that fails is an answer of "no", not an error.
pub(crate) fn verify(
    path: &Path,
    options: &GameOptions,
    sample: Option<usize>,
    seed: u64,
    resources: &Resources,
    progress: &dyn Progress,
) -> Result<Report> {
    match Stored::open(path, options)
        .and_then(|stored| resources.install(|| check(&stored, sample, seed, resources, progress)))
    {
        Err(Error::Damaged(fault)) => {
            let unnamed = make24_store::Format::of(path) == Some(make24_store::Format::Csv)
                && *options == GameOptions::default();
            let hint = if unnamed {
                " (a CSV does not name its game; pass its options if it is not the default)"
            } else {
                ""
            };
            Ok(Report {
                lines: vec![format!("FAILED: {fault}{hint}")],
                json: json!({ "ok": false, "fault": fault }),
                no: true,
            })
        }
        other => other,
    }
}
