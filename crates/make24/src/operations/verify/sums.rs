//! Checks a census `--by` hand or target. The engine counts every puzzle again, the checksum proves
//! those counts, and they are added up here.

use make24_census::{By, Census, Column, Columns};
use make24_check::{Hands, has_checksum};
use make24_core::hand_text;
use make24_store::{Cell, Digester, FreshRows, Row};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::fault::{RowFault, Stop};
use super::proof::Claims;
use super::rows::{Expected, count_cell};
use super::{Check, Checked, READ, Standing};

/// The engine counts every puzzle unasked if that takes one thread no longer than this.
const COUNTING_SECONDS: f64 = 300.0;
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
    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, more)| *sum += more);
    }
}

/// The engine's counts, hand by hand.
struct Puzzles<'a> {
    targets: &'a [i64],
    fresh: &'a mut FreshRows,
    claims: Claims<'a>,
}

impl Puzzles<'_> {
    /// Whether the next hand, which must be `cards`, makes each target.
    fn made(&mut self, cards: &[u64]) -> Result<Vec<bool>, Stop> {
        let hand = hand_text(cards);
        let is_made = |&target: &i64| {
            let row = self.fresh.next_row()?;
            self.claims.add(&row);
            let is_expected =
                row.text(Column::Hand) == Some(&hand) && row.whole(Column::Target) == Some(target);
            is_expected.then(|| row.whole(Column::Expressions) > Some(0)).ok_or(Stop::Certificate)
        };
        self.targets.iter().map(is_made).collect()
    }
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
            let first_missed = made.iter().position(|made| !made).map(|at| self.game.targets[at]);
            let count = made.into_iter().filter(|&made| made).count();
            cells.push((Column::TargetsMade, Cell::Whole(count as i64)));
            cells.push((Column::FirstMissed, first_missed.map_or(Cell::Null, Cell::Whole)));
        }
        Ok(Sum { name: hand.clone(), cells })
    }

    /// All the hands, and those that make each target.
    fn weigh_hands(&self, puzzles: &mut Puzzles<'_>) -> Result<(Weighted, Vec<Weighted>), Stop> {
        let (rules, deck) = (&self.game.rules, &self.stored.game.deck);
        let mut all = Weighted::default();
        let mut by_target = vec![Weighted::default(); self.game.targets.len()];
        for (_, cards) in self.game.hands() {
            let deals =
                Hands::deals(&cards, |card| deck.copies_of(card), rules).unwrap_or_default();
            let hand = Weighted([1u8.into(), Hands::orderings(&cards, rules), deals]);
            all.add(&hand);
            let sums = by_target.iter_mut().zip(puzzles.made(&cards)?);
            sums.filter(|(_, made)| *made).for_each(|(sum, _)| sum.add(&hand));
        }
        Ok((all, by_target))
    }

    fn of_target(&self, target: i64, solvable_and_all: Option<[&Weighted; 2]>) -> Sum {
        let label = Cell::Text(self.stored.game.label().into());
        let mut cells = vec![(Column::Target, Cell::Whole(target)), (Column::Game, label)];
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

    /// Compares every stored row with its right cells. Without `puzzles`, those have no sums.
    fn compare_sums(&self, mut puzzles: Option<&mut Puzzles<'_>>) -> Result<Compared, Stop> {
        if By::of(self.stored.columns) == By::Hand {
            let mut expected = Expected::of(&self.stored.game);
            let of_hand = |dealt| {
                expected.deal(dealt, &self.stored.game, &self.game.rules, self.stored.columns);
                self.of_hand(&expected, puzzles.as_deref_mut())
            };
            return self.compare_rows(&mut self.game.hands().map(of_hand));
        }
        let weighed = puzzles.map(|puzzles| self.weigh_hands(puzzles)).transpose()?;
        let of_target = |(at, &target): (usize, &i64)| {
            Ok(self.of_target(target, weighed.as_ref().map(|(all, solvable)| [&solvable[at], all])))
        };
        self.compare_rows(&mut self.game.targets.iter().enumerate().map(of_target))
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

    /// Compares the sums with those of `certificate`, and says how well those are known.
    fn prove_sums(&self, certificate: &Census) -> Result<(Compared, Standing), Stop> {
        self.announce("counting every puzzle", certificate.times.total());
        let (compared, claimed) = FreshRows::with(certificate, self.job.progress, |fresh| {
            let claims = Claims::new(&self.game, &self.point);
            let mut puzzles = Puzzles { targets: &self.game.targets, fresh, claims };
            Ok::<_, Stop>((self.compare_sums(Some(&mut puzzles))?, puzzles.claims.sum))
        })?;
        let (rows, method) = (compared.rows, Some(certificate.method.name()));
        match has_checksum(&self.game).then(|| self.checksum()).transpose()?.flatten() {
            Some(sum) if sum != claimed => Err(Stop::Certificate),
            Some(_) => Ok((compared, Standing::proved(&self.game))),
            None => Ok((compared, Standing::Recomputed { rows, of: rows, method })),
        }
    }

    pub fn check_sums(&self) -> Result<Checked, Stop> {
        let most_seconds = if self.asked.full { f64::INFINITY } else { COUNTING_SECONDS };
        let (Compared { rows, digest, wrong_sum }, of_sums) =
            match self.plan.certificate(self.engine_resources(), most_seconds) {
                Some(certificate) => self.prove_sums(&certificate)?,
                None => {
                    let why = "to count every puzzle needs more time or memory than it was given";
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
