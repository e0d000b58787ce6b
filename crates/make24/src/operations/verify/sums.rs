//! Checks a census `--by` hand or target. The engine decides every puzzle again, and they are added up here.
//!
//! Where there is time, the engine counts the expressions, and the checksum proves those counts. Otherwise
//! it does that for as many of the targets as it can, and the checker recomputes a sample of the puzzles.

use std::collections::HashMap;

use make24_census::{By, Census, Column, Columns, Recount};
use make24_check::{Game, Hands, has_checksum};
use make24_store::{Cell, Digester, Row};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

use super::fault::{RowFault, Stop};
use super::puzzles::Puzzles;
use super::rows::{Expected, count_cell};
use super::{Check, Checked, READ, Standing};

/// For hands, draws and deals: the columns of those that are solvable, of all, and of the rate.
const WEIGHTINGS: [[Column; 3]; 3] = [
    [Column::HandsSolvable, Column::AllHands, Column::RateByHand],
    [Column::DrawsSolvable, Column::AllDraws, Column::RateByDraw],
    [Column::DealsSolvable, Column::AllDeals, Column::RateByDeal],
];

/// Some hands, under each of [`WEIGHTINGS`].
#[derive(Clone, Default)]
struct Weighted([BigUint; 3]);

impl Weighted {
    fn add(&mut self, hand: &Self, times: u64) {
        self.0.iter_mut().zip(&hand.0).for_each(|(sum, each)| *sum += each * times);
    }
}

/// The hands that have the same weights.
struct Class {
    each: Weighted,
    hands: u64,
    /// How many of them make each target.
    by_target: Vec<u64>,
}

/// The right cells of one row.
struct Sum {
    /// Its hand or its target.
    name: String,
    cells: Vec<(Column, Cell<'static>)>,
}

/// What reading the stored rows found.
struct Compared {
    rows: u64,
    digest: String,
    /// The first sum that differs from the engine's, which is wrong once those are proved.
    wrong_sum: Option<Stop>,
}

impl Check<'_> {
    fn of_hand(&self, expected: &Expected, puzzles: Option<&mut Puzzles<'_>>) -> Result<Sum, Stop> {
        let Expected { id, cards, hand, of_hand, .. } = expected;
        let mut cells = vec![(Column::HandId, Cell::Whole(*id))];
        cells.push((Column::Hand, Cell::Text(hand.clone().into())));
        cells.extend_from_slice(of_hand);
        if let Some(made) = puzzles.map(|puzzles| puzzles.made(cards)).transpose()? {
            let first_missed = made.missed().next().map(|at| self.game.targets[at]);
            let count = made.count();
            cells.push((Column::TargetsMade, Cell::Whole(count as i64)));
            cells.push((Column::FirstMissed, first_missed.map_or(Cell::Null, Cell::Whole)));
        }
        Ok(Sum { name: hand.clone(), cells })
    }

    /// All the hands, and those that make each target.
    fn weigh_hands(&self, puzzles: &mut Puzzles<'_>) -> Result<(Weighted, Vec<Weighted>), Stop> {
        let (rules, deck) = (&self.game.rules, &self.stored.game.deck);
        let targets = puzzles.targets.len();
        // The weights depend only on each card's copies, in the deck and earlier in the hand.
        let (mut numbers, mut classes) = (HashMap::new(), Vec::new());
        let (mut key, mut last_key, mut number) = (Vec::new(), Vec::new(), 0);
        for (_, cards) in self.game.hands() {
            let earlier = |at: usize| cards[..at].iter().filter(|&&card| card == cards[at]).count();
            key.clear();
            key.extend((0..cards.len()).map(|at| (deck.copies_of(cards[at]), earlier(at))));
            if key != last_key {
                number = *numbers.entry(key.clone()).or_insert_with(|| {
                    let deals = Hands::deals(&cards, |card| deck.copies_of(card), rules);
                    let each = Weighted([
                        1u8.into(),
                        Hands::orderings(&cards, rules),
                        deals.unwrap_or_default(),
                    ]);
                    classes.push(Class { each, hands: 0, by_target: vec![0; targets] });
                    classes.len() - 1
                });
                std::mem::swap(&mut key, &mut last_key);
            }
            let class = &mut classes[number];
            class.hands += 1;
            for (counts, &word) in class.by_target.chunks_mut(64).zip(puzzles.made(&cards)?.words())
            {
                let mut left = word;
                while left != 0 {
                    counts[left.trailing_zeros() as usize] += 1;
                    left &= left - 1;
                }
            }
        }
        let (mut all, mut by_target) = (Weighted::default(), vec![Weighted::default(); targets]);
        for Class { each, hands, by_target: counts } in classes {
            all.add(&each, hands);
            by_target.iter_mut().zip(counts).for_each(|(sum, count)| sum.add(&each, count));
        }
        Ok((all, by_target))
    }

    fn of_target(&self, target: i64, solvable_and_all: Option<[&Weighted; 2]>) -> Sum {
        let label = Cell::Text(self.stored.game.label().into());
        let mut cells = vec![(Column::Target, Cell::Whole(target)), (Column::Game, label)];
        cells.push((Column::Size, Cell::Whole(self.stored.game.cards as i64)));
        for (at, columns) in WEIGHTINGS.into_iter().enumerate() {
            let Some(counts) = solvable_and_all.map(|both| both.map(|hands| &hands.0[at])) else {
                break;
            };
            let [solvable, all] = counts.map(|count| count.to_f64().unwrap_or(f64::NAN));
            let whole = counts.map(|count| count_cell(Some(count.clone())));
            cells.extend(
                columns.into_iter().zip(whole.into_iter().chain([Cell::Real(solvable / all)])),
            );
        }
        Sum { name: format!("the target {target}"), cells }
    }

    /// Compares every stored row with its right cells. Those have sums only for the targets of `puzzles`.
    fn compare_sums(&self, mut puzzles: Option<&mut Puzzles<'_>>) -> Result<Compared, Stop> {
        if By::of(self.stored.columns) == By::Hand {
            let mut expected = Expected::of(&self.stored.game);
            let of_hand = |dealt| {
                expected.deal(dealt, &self.stored.game, &self.game.rules, self.stored.columns);
                self.of_hand(&expected, puzzles.as_deref_mut())
            };
            return self.compare_rows(&mut self.game.hands().map(of_hand));
        }
        let decided = puzzles.as_ref().map_or(&[][..], |puzzles| puzzles.targets);
        let weighed = puzzles.map(|puzzles| self.weigh_hands(puzzles)).transpose()?;
        let of_target = |&target: &i64| {
            let weighed = weighed.as_ref().zip(decided.binary_search(&target).ok());
            Ok(self.of_target(target, weighed.map(|((all, solvable), at)| [&solvable[at], all])))
        };
        self.compare_rows(&mut self.game.targets.iter().map(of_target))
    }

    fn compare_rows(
        &self,
        right: &mut dyn Iterator<Item = Result<Sum, Stop>>,
    ) -> Result<Compared, Stop> {
        let stored = self.stored;
        let mut digester = Digester::new(&stored.game, stored.columns);
        let (mut rows, mut wrong_sum) = (0, None);
        stored.each_row(Columns::all(), &self.job.resources.cancel, |row: &Row<'_>| {
            let Sum { name, cells } = right.next().ok_or(Stop::SurplusRows(rows))??;
            for (column, right) in
                cells.iter().filter(|(column, _)| stored.columns.contains(*column))
            {
                let Err(fault) = RowFault::unless_equal(*column, &row.cell(*column), right) else {
                    continue;
                };
                let fault = Stop::Sum { name: name.clone(), fault };
                if READ.contains(*column) {
                    return Err(fault);
                }
                wrong_sum.get_or_insert(fault);
            }
            digester.add(row);
            rows += 1;
            Ok(())
        })?;
        match right.next().transpose()? {
            Some(Sum { name, .. }) => Err(Stop::Sum { name, fault: RowFault::MissingToTheEnd }),
            None => Ok(Compared { rows, digest: digester.digest(), wrong_sum }),
        }
    }

    /// Compares the sums with those of a `certificate`, which has the counts of some of the targets. The
    /// result says whether the checksum could prove those.
    fn prove_sums(&self, certificate: &Census) -> Result<(Compared, bool), Stop> {
        self.announce("counting every puzzle", certificate.times.total());
        let (compared, claimed) = self.with_puzzles(certificate, 0, |puzzles| {
            Ok((self.compare_sums(Some(puzzles))?, puzzles.claimed))
        })?;
        let game = Game { targets: certificate.game.targets.to_vec(), ..self.game.clone() };
        match has_checksum(&game).then(|| self.checksum(&game)).transpose()?.flatten() {
            Some(sum) if sum != claimed => Err(Stop::Certificate),
            sum => Ok((compared, sum.is_some())),
        }
    }

    /// Proves the rows of as many targets as can be counted in this time, and returns how many.
    fn prove_some_targets(&self, seconds: f64) -> Result<u64, Stop> {
        let mut targets = self.game.targets.clone();
        targets.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        while targets.len() > 1 && By::of(self.stored.columns) == By::Target {
            targets.truncate(targets.len() / 2);
            let mut some = targets.clone();
            some.sort_unstable();
            let game = self.stored.game.with_targets(some);
            if let Some(certificate) =
                Recount::new(&game).certificate(self.engine_resources(), seconds)
            {
                let (compared, is_proved) = self.prove_sums(&certificate)?;
                return compared
                    .wrong_sum
                    .map_or(Ok(u64::from(is_proved) * targets.len() as u64), Err);
            }
        }
        Ok(0)
    }

    /// Compares the sums with those of `again`, and checks what there is time for of its puzzles.
    fn add_up(&self, again: &Census) -> Result<(Compared, Standing), Stop> {
        let seconds = Recount::seconds_for_sums(again.cpu_seconds());
        let size = self.asked.sample.unwrap_or_else(|| self.plan.sampled_puzzles(seconds));
        self.announce("deciding every puzzle", again.times.total());
        let (compared, sample) = self.with_puzzles(again, size, |puzzles| {
            Ok((self.compare_sums(Some(puzzles))?, puzzles.take_sample()))
        })?;
        self.job.progress.phase("recomputing puzzles", 0.0);
        let recomputed = self.recount_claims(&sample, 0.0)?;
        let puzzles_sampled =
            recomputed.iter().filter(|columns| !columns.is_empty()).count() as u64;
        let rows_proved = self.prove_some_targets(seconds)?;
        Ok((
            compared,
            Standing::AddedUp { method: again.method.name(), rows_proved, puzzles_sampled },
        ))
    }

    pub fn check_sums(&self) -> Result<Checked, Stop> {
        let again = self.plan.of_hands(&self.engine_resources()).ok();
        let most_seconds = match &again {
            _ if self.asked.full => f64::INFINITY,
            again => Recount::seconds_for_sums(again.as_ref().map_or(0.0, Census::cpu_seconds)),
        };
        let (Compared { rows, digest, wrong_sum }, of_sums) =
            match (self.plan.certificate(self.engine_resources(), most_seconds), again) {
                (Some(certificate), _) => match self.prove_sums(&certificate)? {
                    (compared, true) => (compared, Standing::proved(&self.game)),
                    (compared, false) => {
                        let (rows, method) = (compared.rows, Some(certificate.method.name()));
                        (compared, Standing::Recomputed { rows, of: rows, method })
                    }
                },
                (None, Some(again)) => self.add_up(&again)?,
                (None, None) => {
                    let why = "to decide every puzzle needs more memory than it was given";
                    (self.compare_sums(None)?, Standing::NotChecked { why })
                }
            };
        wrong_sum.map_or(Ok(()), Err)?;
        self.check_digest(&digest)?;
        let standing =
            |column| if READ.contains(column) { Standing::Checked } else { of_sums.clone() };
        Ok(self.checked(rows, digest, standing, &self.stored.other_columns()?))
    }
}
