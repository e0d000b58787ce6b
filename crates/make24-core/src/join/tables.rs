//! Builds the tables that one problem keeps, from the smallest up.
//!
//! **Time** and **memory** grow 20 to 50 times with each card of the largest table, which has half a
//! hand unless the cut is raised or an annihilator needs more.

use std::ops::Range;

use super::cells::Cells;
use super::context::Context;
use super::executor::Subproblem;
use super::graph::{Graph, ValueIndex};
use super::read;
use super::semiring::{Expressions, Semiring};
use super::space::Shape;
use super::sum::{Annihilators, CutSum};
use super::table::{Polynomials, Table, TableBuilder, TablePair};
use crate::witness::KeptWitness;
use crate::{Outcome, Result, Solver, parallel};

/// Some targets that are summed together.
pub struct TargetBatch<R: Semiring> {
    /// The positions of the targets among those of the problem.
    pub targets: Range<usize>,
    /// The outside tables that are kept, by cards.
    pub outside: Vec<Table<R>>,
}

pub struct Tables<'g, R: Semiring> {
    pub context: Context<'g>,
    pub semiring: R,
    /// The inside tables by cards. One that is streamed has only the known operands of annihilators.
    pub inside: Vec<Table<R>>,
    pub batches: Vec<TargetBatch<R>>,
    pub annihilators: Annihilators,
    /// The witnesses of the first cells, once they have been traced.
    pub witnesses: Vec<KeptWitness>,
}

/// [`Tables`] of any semiring.
pub trait AnyTables: Send + Sync {
    fn context(&self) -> &Context<'_>;

    /// Divides the hands of one size, for the batch with this number, into partitions.
    fn subproblem(&self, batch: usize, cards: usize) -> Result<Box<dyn Subproblem + '_>>;

    /// The outcome for each hand and target, once `cells` hold every share. A witness is missing where
    /// its steps can be put together in several ways that are all as easy.
    fn outcomes(&self, cells: &Cells, hands: &[&[u64]]) -> Vec<Outcome>;

    /// The rows of every hand for the batch with this number, whose finished totals are `cells`.
    fn settle(&self, batch: usize, cells: &Cells) -> Vec<u64>;

    /// As [`outcomes`](Self::outcomes), from the rows of every batch.
    fn settled_outcomes(&self, settled: &[Vec<u64>], hands: &[&[u64]]) -> Vec<Outcome>;
}

impl<'g, R: Semiring> Tables<'g, R> {
    pub fn new(context: Context<'g>, semiring: R) -> Result<Self> {
        let (shape, values) = (Shape::inside(0), ValueIndex::new(Vec::new()));
        let cut = context.problem.largest_cut();
        let witnesses = (0..context.problem.kept_witnesses()).map(|_| Default::default()).collect();
        let mut tables = Self {
            witnesses,
            context,
            semiring,
            inside: vec![Table { shape, values, polynomials: Polynomials::new() }],
            batches: Vec::new(),
            annihilators: Annihilators::default(),
        };
        tables.build_inside(cut.largest_child)?;
        let batches = Vec::from_iter(tables.context.problem.batches());
        for together in batches.chunks(rayon::current_num_threads()) {
            let bytes = tables.context.budget.edge_bytes() / together.len();
            let built = parallel::try_map(together, |targets| tables.build_batch(targets, bytes))?;
            tables.batches.extend(built);
        }
        tables.update_budget();
        Ok(tables)
    }

    fn update_budget(&mut self) {
        let outside = self.batches.iter().flat_map(|batch| &batch.outside);
        let bytes = self.inside.iter().chain(outside).map(Table::bytes).sum();
        self.context.budget.set_table_bytes(bytes);
    }

    /// The table of this shape. `outside` has the tables of one batch.
    pub fn get<'t>(&'t self, outside: &'t [Table<R>], shape: Shape) -> &'t Table<R> {
        if shape.is_outside { &outside[shape.cards] } else { &self.inside[shape.cards] }
    }

    /// The tables of each pair of shapes, whose edges lead to a table of the shape `pivot`.
    pub fn pairs<'t>(
        &'t self,
        outside: &'t [Table<R>],
        shapes: impl IntoIterator<Item = [Shape; 2]>,
        pivot: Shape,
    ) -> Vec<TablePair<'t, R>> {
        let tables = shapes.into_iter().map(|pair| pair.map(|shape| self.get(outside, shape)));
        tables.map(|pair| TablePair::new(&self.context.space, pair, pivot)).collect()
    }

    fn build_inside(&mut self, most_cards: usize) -> Result<()> {
        let cut = self.context.problem.largest_cut();
        for cards in self.inside.len()..=most_cards {
            let builder = TableBuilder::new(self, &[], Shape::inside(cards), &[]);
            let table = if cut.keeps(builder.shape) {
                builder.build(self.context.budget.edge_bytes())?
            } else {
                let annihilators = self.semiring.graph().annihilators();
                let known =
                    Vec::from_iter(annihilators.iter().map(|edges| R::Graph::key(&edges.known)));
                let route = |value: &_| known.contains(&R::Graph::key(value)).then_some(0);
                builder.build_part(builder.scan(1, route)?.remove(0))?
            };
            self.inside.push(table);
        }
        Ok(())
    }

    fn build_batch(&self, targets: &Range<usize>, bytes: usize) -> Result<TargetBatch<R>> {
        let (problem, mut outside) = (&self.context.problem, Vec::new());
        for shape in problem.largest_cut().kept_outside().map(Shape::outside) {
            let table = TableBuilder::new(self, &outside, shape, &problem.targets[targets.clone()])
                .build(bytes)?;
            outside.push(table);
        }
        Ok(TargetBatch { targets: targets.clone(), outside })
    }

    /// The most cards that the free operand of an annihilator has in any solution.
    fn most_free_cards(&self) -> usize {
        let cut = self.context.problem.largest_cut();
        let free_cards = self.semiring.graph().annihilators().iter().filter_map(|edges| {
            // A streamed table is not there to be asked, so it is taken to have the result.
            let has_result = |batch: &TargetBatch<R>, cards: usize| {
                let table = batch.outside.get(cards);
                table.is_none_or(|table| table.values.find(&edges.result).is_some())
            };
            let outside = (0..=cut.largest_outside())
                .find(|&cards| self.batches.iter().any(|batch| has_result(batch, cards)))?;
            let known =
                self.inside.iter().position(|table| table.values.find(&edges.known).is_some())?;
            cut.cards.checked_sub(outside + known)
        });
        free_cards.max().unwrap_or(0)
    }
}

impl<G: Graph, const C: usize, const S: usize> Tables<'_, Expressions<G, C, S>> {
    /// Adds the sums of the annihilators. Without a `counter`, they may need larger inside tables.
    pub fn with_annihilators(mut self, counter: Option<&Solver>) -> Result<Self> {
        let most_cards = self.most_free_cards();
        if counter.is_none() {
            self.build_inside(most_cards.saturating_sub(1))?;
            self.update_budget();
        }
        Ok(Self { annihilators: Annihilators::new(&self, most_cards, counter)?, ..self })
    }
}

impl<R: Semiring> AnyTables for Tables<'_, R> {
    fn context(&self) -> &Context<'_> {
        &self.context
    }

    fn subproblem(&self, batch: usize, cards: usize) -> Result<Box<dyn Subproblem + '_>> {
        Ok(Box::new(CutSum::new(self, &self.batches[batch], cards)?))
    }

    fn outcomes(&self, cells: &Cells, hands: &[&[u64]]) -> Vec<Outcome> {
        read::outcomes(self, cells, hands)
    }

    fn settle(&self, batch: usize, cells: &Cells) -> Vec<u64> {
        read::settled::settle(self, batch, cells)
    }

    fn settled_outcomes(&self, settled: &[Vec<u64>], hands: &[&[u64]]) -> Vec<Outcome> {
        read::settled::outcomes(self, settled, hands)
    }
}
