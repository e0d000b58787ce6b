//! Proves every count of a census by the checksum, or its `solvable` by way of the engine's counts.

use make24_census::{Census, Column};
use make24_check::{Game, Point, Residue, Stopped, Watch, checksum, culprit, has_checksum};
use make24_store::{Cell, Row};

use super::Check;
use super::fault::{RowFault, Stop};

/// Adds up what rows claim.
pub(super) struct Claims<'a> {
    game: &'a Game,
    point: &'a Point,
    /// Otherwise no row claims anything.
    has_checksum: bool,
    /// The hand of the last row.
    hand: String,
    cards: Vec<u64>,
    /// `None` for a hand that the game lacks.
    weight: Option<Residue>,
    pub sum: Residue,
}

/// The cards of a row that has been found to be the game's.
pub(super) fn cards_of(row: &Row<'_>) -> Vec<u64> {
    let hand = row.text(Column::Hand).unwrap_or_default();
    hand.split(' ').filter_map(|card| card.parse().ok()).collect()
}

pub(super) fn target_of(row: &Row<'_>) -> i64 {
    row.whole(Column::Target).unwrap_or_default()
}

impl<'a> Claims<'a> {
    pub fn new(game: &'a Game, point: &'a Point) -> Self {
        Self {
            game,
            point,
            has_checksum: has_checksum(game),
            hand: String::new(),
            cards: Vec::new(),
            weight: None,
            sum: Residue::default(),
        }
    }

    /// Adds a row's claim, and passes over a row that the game lacks.
    pub fn add(&mut self, row: &Row<'_>) {
        let count = row.whole(Column::Expressions).filter(|_| self.has_checksum);
        let Some(count @ 1..) = count else { return };
        if let Some(hand) = row.text(Column::Hand).filter(|hand| *hand != self.hand) {
            hand.clone_into(&mut self.hand);
            self.cards = cards_of(row);
            self.weight = self.game.has_hand(&self.cards).then(|| self.point.of_hand(&self.cards));
        }
        let target = target_of(row);
        if let Some(weight) =
            self.weight.filter(|_| self.game.targets.binary_search(&target).is_ok())
        {
            self.sum += weight * self.point.of_target(target) * count.into();
        }
    }
}

/// Why a search for a wrong row ended.
enum Ended {
    Stopped,
    Failed(Stop),
}

impl From<Stopped> for Ended {
    fn from(Stopped: Stopped) -> Self {
        Self::Stopped
    }
}

impl Check<'_> {
    /// `None` if it does not fit the memory.
    fn watched<T>(
        &self,
        phase: &str,
        work: impl FnOnce(&Watch<'_>) -> Result<T, Ended>,
    ) -> Result<Option<T>, Stop> {
        let (cancel, progress, free_bytes) =
            (&self.job.resources.cancel, self.job.progress, self.free_bytes);
        progress.phase(phase, 0.0);
        let may_hold = |held: usize| held <= free_bytes && !cancel.is_cancelled();
        match work(&Watch { may_hold: &may_hold, progress: &|done| progress.advance(done) }) {
            Ok(result) => Ok(Some(result)),
            Err(Ended::Stopped) => Ok(cancel.check().map(|()| None)?),
            Err(Ended::Failed(stop)) => Err(stop),
        }
    }

    /// The checksum of the game, or of one with some of its targets.
    pub fn checksum(&self, game: &Game) -> Result<Option<Residue>, Stop> {
        self.watched("proving the counts", |watch| Ok(checksum(game, &self.point, watch)?))
    }

    /// Whether the stored counts, which add up to `claimed`, could be proved within the memory.
    pub fn prove_counts(&self, claimed: Residue) -> Result<bool, Stop> {
        match self.checksum(&self.game)? {
            Some(sum) if sum != claimed => Err(self.wrong_count()?),
            sum => Ok(sum.is_some()),
        }
    }

    fn wrong_count(&self) -> Result<Stop, Stop> {
        let (read, cancel) = (Column::LEAST | Column::Expressions, &self.job.resources.cancel);
        let claimed = |game: &Game, point: &Point| {
            let mut claims = Claims::new(game, point);
            let add = |row: &Row<'_>| {
                claims.add(row);
                Ok(())
            };
            self.stored.each_row(read, cancel, add).map_err(Ended::Failed)?;
            Ok(claims.sum)
        };
        let search = |watch: &Watch<'_>| culprit(&self.game, &self.point, watch, claimed);
        let Some(wrong) = self.watched("looking for a wrong count", search)? else {
            return Ok(Stop::SomeCount);
        };
        let right = Cell::Whole(wrong.expressions.cast_signed());
        self.stored.each_row(read, cancel, |row| {
            if target_of(row) != wrong.target || cards_of(row) != wrong.cards {
                return Ok(());
            }
            RowFault::unless_equal(Column::Expressions, &row.cell(Column::Expressions), &right)
                .map_err(|fault| fault.at(&wrong.cards, wrong.target))
        })?;
        Ok(Stop::SomeCount)
    }

    /// Whether `solvable` could be proved within the memory. The counts of `certificate` are
    /// trusted only once they pass the checksum.
    pub fn prove_solvable(&self, certificate: &Census) -> Result<bool, Stop> {
        let (mut claims, mut first_fault) = (Claims::new(&self.game, &self.point), None);
        self.stored.each_row_beside(certificate, self.job.progress, |stored, fresh| {
            claims.add(fresh);
            let is_made = Cell::Flag(fresh.whole(Column::Expressions) > Some(0));
            if let Err(fault) =
                RowFault::unless_equal(Column::Solvable, &stored.cell(Column::Solvable), &is_made)
            {
                first_fault.get_or_insert_with(|| fault.at(&cards_of(stored), target_of(stored)));
            }
            Ok::<(), Stop>(())
        })?;
        match self.checksum(&self.game)? {
            Some(sum) if sum != claims.sum => Err(Stop::Certificate),
            sum => first_fault.map_or(Ok(sum.is_some()), Err),
        }
    }
}
