//! One hand and many targets: the tally of `solve`, and its table with a row for each target.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray};
use make24_census::{
    Column, ColumnRequest, GameOption, GivenGame, Hand, OneHand, PlanError, RowTargets, Rows,
    RuleLimits, Silent, ranges_text,
};
use make24_core::{Fraction, HandIds, MAX_CARDS, Rules, Solvable, check_size, hand_text, whole};
use make24_store::{Derivation, Derived};
use make24_tables::TableWriter;
use serde::{Serialize, Serializer};

use super::solve::TARGETS_AT_ONCE;
use crate::operations::user_files::AnnotateColumns;
use crate::operations::{Failure, Job, Result};

/// Which targets a hand makes.
#[derive(Serialize)]
pub struct TargetTally {
    pub hand: String,
    pub targets: usize,
    pub made: usize,
    /// The others, ascending. In JSON they are text, as `--target` takes them.
    #[serde(serialize_with = "as_ranges")]
    pub missed: Vec<Fraction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<RuleLimits>,
    /// Where the rows went.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

fn as_ranges<S: Serializer>(targets: &[Fraction], out: S) -> std::result::Result<S::Ok, S::Error> {
    out.serialize_str(&ranges_text(targets))
}

impl TargetTally {
    pub fn new(cards: &[Fraction], rules: &Rules) -> Self {
        let limits = RuleLimits::of(rules);
        Self { hand: hand_text(cards), targets: 0, made: 0, missed: Vec::new(), limits, path: None }
    }

    pub fn add(&mut self, target: Fraction, is_made: bool) {
        self.targets += 1;
        self.made += usize::from(is_made);
        self.missed.extend((!is_made).then_some(target));
    }
}

/// A row for each target of `game`.
pub struct TargetTable<'a> {
    /// The rules and the targets.
    pub game: &'a GivenGame,
    pub cards: &'a [Fraction],
    pub columns: AnnotateColumns,
    /// Count even a hand for which that is slow.
    pub always_count: bool,
}

impl TargetTable<'_> {
    fn run(
        &self,
        job: Job<'_>,
        mut write: impl FnMut(RecordBatch) -> Result<()>,
    ) -> Result<TargetTally> {
        let Self { game, cards, columns: AnnotateColumns { of_census, has_steps }, always_count } =
            *self;
        let plan = OneHand::new(game, cards, job.resources);
        let request = match of_census {
            ColumnRequest::DefaultAnd(named)
                if !plan.wanted(always_count).map_err(PlanError::Size)?.counts() =>
            {
                if named.is_empty() {
                    job.progress.note("the hand is slow to count, so it gets only a witness; --columns asks for more");
                }
                ColumnRequest::Named(named | Column::Witness)
            }
            request => request,
        };
        // A hand that is counted by default has `solutions` too, whatever its size.
        let written = request.for_given_hands(0, &Silent)?;
        let solved = if has_steps { written | Column::Witness } else { written };
        let wanted = Column::needs(solved);
        check_size(&game.rules, wanted, cards.len()).map_err(PlanError::Size)?;
        let shortage = || plan.solve_shortage(wanted, false);
        let solver = plan.puzzle_solver(solved).ok_or_else(shortage)?.for_worked_answers(has_steps);
        let hand_ids = written
            .contains(Column::HandId)
            .then(|| HandIds::new(game.deck.clone(), MAX_CARDS, game.rules.order));
        let hand = Hand::given(cards, hand_ids.as_ref());

        // The stored game lets `grade` judge the witnesses. Its targets are in the rows.
        let mut spelling = game.spelling();
        spelling.insert(GameOption::Target, game.targets[0].to_string());
        let derived = Derived::new(Derivation::Targets, &BTreeMap::from([("game", spelling)]));
        job.progress.phase("solving", 0.0);
        let (all, mut tally) = (&game.targets, TargetTally::new(cards, &game.rules));
        let has_fractions = all.iter().any(|target| !target.is_integer());
        for targets in all.chunks(TARGETS_AT_ONCE) {
            job.progress.advance(tally.targets as f64 / all.len() as f64);
            let (outcomes, analyses) = solver
                .solve_each(cards, targets)
                .map_err(|cause| Failure::from(cause).or_advise(shortage))?;
            targets
                .iter()
                .zip(&outcomes)
                .for_each(|(target, outcome)| tally.add(*target, outcome.solvable));
            let rows = Rows {
                game,
                hands: vec![hand.clone(); targets.len()],
                targets: RowTargets::OneEach(targets.iter().copied().map(whole).collect()),
                solvable: Solvable::of_outcomes(1, &outcomes),
                outcomes,
                analyses,
            };
            let exact = || {
                Arc::new(StringArray::from_iter_values(targets.iter().map(Fraction::to_string)))
                    as ArrayRef
            };
            let columns = (written.iter().map(|column| (column.name(), rows.array(column))))
                .chain(has_steps.then(|| ("steps", Arc::new(rows.steps()) as ArrayRef)))
                .chain(has_fractions.then(|| ("exact_target", exact())));
            let batch = RecordBatch::try_from_iter_with_nullable(
                columns.map(|(name, array)| (name, array, true)),
            );
            write(derived.stamp(batch.expect("each has a cell for each target")))?;
        }
        Ok(tally)
    }

    /// Writes it to `out`, or as CSV to standard output.
    pub fn write(&self, out: Option<&Path>, force: bool, job: Job<'_>) -> Result<TargetTally> {
        let mut writer = TableWriter::for_new_table(out, force)?;
        let tally = self.run(job, |batch| Ok(writer.write_new(&batch)?))?;
        writer.finish()?;
        Ok(TargetTally { path: out.map(|path| path.display().to_string()), ..tally })
    }

    /// The table's rows, in at least one batch.
    pub fn collect(&self, job: Job<'_>) -> Result<(Vec<RecordBatch>, TargetTally)> {
        let mut batches = Vec::new();
        let tally = self.run(job, |batch| {
            batches.push(batch);
            Ok(())
        })?;
        Ok((batches, tally))
    }
}
