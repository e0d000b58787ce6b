//! Adds up the rows of a stored census, and checks that they are those of its game.

use make24_census::{By, Column, Columns, Progress, Resources, Shortage, Summary, Weighted};
use make24_core::hand_text;

use crate::{Damage, Digester, Error, Result, Row, Stored};

impl Stored {
    /// The totals of the rows, which are also shown to `visit`. `visitor_bytes` is what that holds.
    /// The rows must be exactly those of the game, and the totals must fit the memory budget.
    pub fn summary(
        &self,
        resources: &Resources,
        visitor_bytes: usize,
        progress: &dyn Progress,
        visit: &mut dyn FnMut(&Row<'_>),
    ) -> Result<Summary> {
        let game = &self.game;
        let bytes = (self.reading_bytes()? + Summary::bytes(game) + game.targets.len())
            .saturating_add(visitor_bytes);
        if bytes > resources.memory {
            return Err(Shortage::known("this summary", resources, bytes as f64).into());
        }
        progress.phase("reading rows", 0.0);
        let mut digester = Digester::new(game, self.columns);
        let mut summary = match By::of(self.columns) {
            By::Puzzle | By::Hand => self.add_hands(resources, progress, |row| {
                digester.add(row);
                visit(row);
            })?,
            By::Target => self.add_targets(resources, |row| digester.add(row))?,
        };
        summary.digest = digester.digest();
        let (found, expected) = (summary.hands(), game.dealer().count());
        if found != expected {
            return Err(
                Damage::TooFewHands { path: self.files[0].name().into(), found, expected }.into()
            );
        }
        Ok(summary)
    }

    fn misfit(&self, row: &Row<'_>, expected: impl Into<String>) -> Error {
        let target = || row.whole(Column::Target).map(|target| target.to_string());
        let hand = row.text(Column::Hand).map(String::from).or_else(target).unwrap_or_default();
        Damage::Misfit { path: self.files[0].name().into(), hand, expected: expected.into() }.into()
    }

    fn count(&self, row: &Row<'_>, column: Column) -> Result<u64> {
        u64::try_from(row.whole(column).unwrap_or(0))
            .map_err(|_| self.misfit(row, "no count below 0"))
    }

    fn add_hands(
        &self,
        resources: &Resources,
        progress: &dyn Progress,
        mut visit: impl FnMut(&Row<'_>),
    ) -> Result<Summary> {
        let (game, dealer) = (&self.game, self.game.dealer());
        let (by, targets) = (By::of(self.columns), game.targets.len());
        let (mut dealt, mut summary) = (dealer.deal(0..dealer.count()), Summary::new(game));
        let (mut cards, mut hand, mut solvable) = (Vec::new(), String::new(), Vec::new());
        let read = Columns::all() - Column::Cards;
        self.each_row(read, &resources.cancel, |row| {
            if solvable.is_empty() {
                (_, cards) = dealt.next().ok_or_else(|| self.misfit(row, "no row"))?;
                hand = hand_text(&cards);
                progress.advance(summary.hands() as f64 / dealer.count() as f64);
                // Decks with other copies can deal the same hands.
                let deals = || game.deals(&cards).and_then(|deals| deals.to_i64());
                let is_its_hand = row.text(Column::Hand) == Some(&hand);
                if is_its_hand
                    && self.columns.contains(Column::Deals)
                    && row.whole(Column::Deals) != deals()
                {
                    return Err(self.misfit(row, "another number of deals"));
                }
            }
            let is_its_hand = row.text(Column::Hand) == Some(&hand);
            if by == By::Hand {
                let made =
                    row.whole(Column::TargetsMade).and_then(|made| usize::try_from(made).ok());
                let is_complete = row.whole(Column::FirstMissed).is_none();
                let made = made.filter(|&made| {
                    is_its_hand && made <= targets && is_complete == (made == targets)
                });
                let expected = || format!("{hand} for {targets} target(s)");
                summary.add_hand_total(
                    game,
                    &cards,
                    made.ok_or_else(|| self.misfit(row, expected()))?,
                );
            } else {
                let target = game.targets[solvable.len()];
                let made = row
                    .flag(Column::Solvable)
                    .filter(|_| is_its_hand && row.whole(Column::Target) == Some(target));
                solvable
                    .push(made.ok_or_else(|| self.misfit(row, format!("{hand} for {target}")))?);
                if solvable.len() == targets {
                    summary.add_hand(game, &cards, &solvable);
                    solvable.clear();
                }
            }
            summary.expressions += u128::from(self.count(row, Column::Expressions)?);
            summary.solutions += u128::from(self.count(row, Column::Solutions)?);
            visit(row);
            Ok(())
        })?;
        Ok(summary)
    }

    /// Each part of an unfinished run has a row for every target, over its own hands.
    fn add_targets(
        &self,
        resources: &Resources,
        mut visit: impl FnMut(&Row<'_>),
    ) -> Result<Summary> {
        let targets = &self.game.targets;
        let (mut summary, mut at) = (Summary::new(&self.game), 0);
        self.each_row(Columns::all(), &resources.cancel, |row| {
            let weighted = |[hands, draws, deals]: [Column; 3]| -> Result<Weighted> {
                Ok(Weighted {
                    hands: self.count(row, hands)?,
                    draws: self.count(row, draws)?,
                    deals: self.count(row, deals)?,
                })
            };
            let all = weighted([Column::AllHands, Column::AllDraws, Column::AllDeals])?;
            let solvable =
                weighted([Column::HandsSolvable, Column::DrawsSolvable, Column::DealsSolvable])?;
            let unsolvable =
                all.without(solvable).filter(|_| row.whole(Column::Target) == Some(targets[at]));
            let unsolvable = unsolvable
                .ok_or_else(|| self.misfit(row, format!("the target {}", targets[at])))?;
            summary.add_target(at, all, unsolvable);
            visit(row);
            at = (at + 1) % targets.len();
            Result::Ok(())
        })?;
        if at > 0 {
            let expected = format!("the target {}", targets[at]);
            return Err(Damage::Misfit {
                path: self.files[0].name().into(),
                hand: "the end".into(),
                expected,
            }
            .into());
        }
        Ok(summary)
    }
}
