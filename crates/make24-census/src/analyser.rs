//! The columns that ask more of a row than its solutions, for `census` and `annotate` alike.

use make24_core::{
    Binary, Cancel, Card, Fraction, Needs, Op, Rational, Result, Rules, Solver, Steps, Tuning,
    Wanted, fractions, whole,
};

use crate::{Analysis, Column, Columns, FRACTION};

const DIVISION: Op = Op::Binary(Binary::Div);
/// The columns that search under the game's own rules.
const OF_OWN_RULES: Columns =
    enumset::enum_set!(Column::NearestWhole | Column::Distance | Column::CardsUsed);

/// The columns that search under narrower rules.
const OF_NARROWER_RULES: Columns = enumset::enum_set!(Column::Needs | Column::NoviceDifficulty);

/// A larger hand has so many solutions that a search without each operator ends sooner than one for all.
const MOST_CARDS_FOR_ONE_SEARCH: usize = 6;

/// What a hand is asked to do without: an operator, or else fractions.
type Lacking = Option<Op>;

fn name_of(lacking: Lacking) -> &'static str {
    lacking.map_or(FRACTION, Op::name)
}

/// Computes those columns, with solvers of its own.
pub struct Analyser {
    nearest: bool,
    cards_used: bool,
    needs: bool,
    /// Under the game's own rules.
    solver: Solver,
    /// Each thing that a hand is asked to do without, with the solver that must.
    lacking: Vec<(Lacking, Solver)>,
    /// One search can find all that a small hand needs.
    has_one_search: bool,
}

/// The rules with each operator taken away, and with fractions taken away, as far as `columns` ask.
fn narrower(rules: Rules, columns: Columns) -> impl Iterator<Item = (Lacking, Rules)> {
    let without = move |op: Op| (Some(op), rules.without(op));
    let whole =
        (rules.steps == Steps::Any).then_some((None, Rules { steps: Steps::Integer, ..rules }));
    rules.ops.iter().map(without).chain(whole).filter(move |&(lacking, _)| {
        columns.contains(Column::Needs)
            || (columns.contains(Column::NoviceDifficulty) && lacking == Some(DIVISION))
    })
}

impl Analyser {
    /// The columns that it has a part in.
    pub const COLUMNS: Columns = enumset::enum_set_union!(OF_OWN_RULES, OF_NARROWER_RULES);

    /// How many searches of a hand these columns take, roughly.
    pub(crate) fn searches(rules: Rules, columns: Columns) -> usize {
        narrower(rules, columns).count() + usize::from(!columns.is_disjoint(OF_OWN_RULES))
    }

    /// Whether `needs` can have this name under `rules`.
    pub fn may_need(rules: Rules, name: &str) -> bool {
        narrower(rules, Column::Needs.into()).any(|(lacking, _)| name_of(lacking) == name)
    }

    /// `None` unless `columns` has one of them. Its solvers divide the shared tables of `tuning`.
    pub fn new(rules: Rules, columns: Columns, tuning: Tuning, cancel: &Cancel) -> Option<Self> {
        if columns.is_disjoint(Self::COLUMNS) {
            return None;
        }
        let shared_bytes = tuning.shared_bytes / Self::searches(rules, columns).max(1);
        let solver = |rules| {
            Solver::new(rules, Wanted::NONE, Tuning { shared_bytes, ..tuning }, cancel.clone())
        };
        Some(Self {
            nearest: !columns.is_disjoint(Column::NearestWhole | Column::Distance),
            cards_used: columns.contains(Column::CardsUsed),
            solver: solver(rules),
            needs: columns.contains(Column::Needs),
            lacking: narrower(rules, columns).map(|(op, rules)| (op, solver(rules))).collect(),
            has_one_search: columns.contains(Column::Needs) && !rules.ops.has_extra(),
        })
    }

    /// What the solutions need, or `Some(None)` if there are none. It is `None` unless one search can tell.
    pub(crate) fn needs(
        &self,
        cards: &[impl Card],
        targets: &[impl Rational],
    ) -> Result<Option<Option<Needs>>> {
        let is_one_search =
            self.has_one_search && cards.len() <= MOST_CARDS_FOR_ONE_SEARCH && targets.len() == 1;
        is_one_search.then(|| self.solver.needs(&fractions(cards), targets[0].value())).transpose()
    }

    /// The analysis of `cards` for each of the sorted `targets`, given whether it is `solvable`, and its
    /// `needs` if those are known already.
    pub fn analyse(
        &self,
        cards: &[impl Card],
        targets: &[impl Rational],
        solvable: &[bool],
        needs: Option<Needs>,
    ) -> Result<Vec<Analysis>> {
        let targets = &Vec::from_iter(targets.iter().map(|target| target.value()));
        let mut analyses = vec![Analysis::default(); targets.len()];
        if self.nearest {
            self.find_nearest(cards, targets, solvable, &mut analyses)?;
        }
        let (rows, made): (Vec<usize>, Vec<Fraction>) =
            targets.iter().enumerate().filter(|&(row, _)| solvable[row]).unzip();
        if made.is_empty() {
            return Ok(analyses);
        }
        if self.cards_used {
            for (&row, fewest) in
                rows.iter().zip(self.solver.fewest_cards(&fractions(cards), &made)?)
            {
                analyses[row].cards_used = Some(fewest as i64);
            }
        }
        rows.iter().for_each(|&row| analyses[row].needs = self.needs.then(Vec::new));
        let all = if needs.is_some() { needs } else { self.needs(cards, &made)?.flatten() };
        for &(lacking, ref solver) in &self.lacking {
            let is_needed = match all {
                Some(all) => vec![lacking.map_or(all.fractions, |op| all.has(op))],
                None => solver.solve(cards, &made)?.iter().map(|found| !found.solvable).collect(),
            };
            for (&row, _) in rows.iter().zip(is_needed).filter(|&(_, is_needed)| is_needed) {
                analyses[row].needs.iter_mut().for_each(|needs| needs.push(name_of(lacking)));
                analyses[row].needs_division |= lacking == Some(DIVISION);
            }
        }
        Ok(analyses)
    }

    fn find_nearest(
        &self,
        cards: &[impl Card],
        targets: &[Fraction],
        solvable: &[bool],
        analyses: &mut [Analysis],
    ) -> Result<()> {
        // A row settles another only if every number that is nearer is a target too, and missed.
        let by_other_rows = |row: usize| {
            let at = |offset: isize| {
                let other = row.checked_add_signed(offset)?;
                let value = whole(*targets.get(other)?)?;
                (value == whole(targets[row])?.checked_add(offset as i64)?)
                    .then(|| (value, solvable[other]))
            };
            let outwards = (0..).flat_map(|distance| [-distance, distance]).map_while(at);
            outwards.filter(|&(_, is_made)| is_made).map(|(value, _)| value).next()
        };
        let is_any_made = solvable.contains(&true);
        let mut nearest: Vec<_> =
            (0..targets.len()).map(|row| is_any_made.then(|| by_other_rows(row))?).collect();
        let open: Vec<Fraction> = targets
            .iter()
            .zip(&nearest)
            .filter(|(_, found)| found.is_none())
            .map(|(&target, _)| target)
            .collect();
        if !open.is_empty() {
            let unsettled = nearest.iter_mut().filter(|found| found.is_none());
            unsettled
                .zip(self.solver.nearest_wholes(&fractions(cards), &open)?)
                .for_each(|(found, whole)| *found = whole);
        }
        for ((answer, found), target) in analyses.iter_mut().zip(nearest).zip(targets) {
            (answer.nearest_whole, answer.distance) = (
                found,
                found.zip(whole(*target)).map(|(nearest, target)| (nearest - target).abs()),
            );
        }
        Ok(())
    }
}
