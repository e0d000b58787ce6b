//! The two kinds of table, each a sparse matrix from values to sub-hands:
//!
//! ```text
//! inside[k][v][h]  = the weight of the expressions of the k cards h whose value is v
//! outside[k][v][h] = the weight of the expressions of the k cards h and one hole, whose value is the
//!                    target when v is put in the hole
//! ```
//!
//! The row of one value is its *polynomial*, and has a *term* for each sub-hand that has any weight.
//!
//! **Memory** is 8 to 44 bytes for a term, and 12 more for each back-pointer.

mod back_pointer;
mod builder;

pub use self::back_pointer::{BackPointer, LastStep};
pub use self::builder::{NewEdge, NewValues, TableBuilder};
use super::graph::{Direction, EdgeKind, Graph, Tile, ValueIndex, ValuePairs};
use super::kernel::{Element, Scored, Term};
use super::semiring::{Semiring, Value};
use super::space::{IndexSpace, Shape, UnionTables};
use crate::instructions::prefetch_at;

/// Partitions differ in size, so this many times the expected room is reserved. Only the pages that
/// are written become resident.
const RESERVE: usize = 2;

pub struct Table<R: Semiring> {
    pub shape: Shape,
    pub values: ValueIndex<R::Graph>,
    pub polynomials: Polynomials<R::Element>,
}

impl<R: Semiring> Table<R> {
    pub fn bytes(&self) -> usize {
        let Polynomials { terms, back_pointers, .. } = &self.polynomials;
        self.values.bytes() + size_of_val(&terms[..]) + size_of_val(&back_pointers[..])
    }

    pub fn value(&self, id: u32) -> &Value<R> {
        &self.values.list()[id as usize]
    }
}

/// The two tables that some edges lead from. The second is always an inside table.
pub struct TablePair<'t, R: Semiring> {
    pub first: &'t Table<R>,
    pub second: &'t Table<R>,
    /// The operands x and y have equally many cards. Then only one of an edge and its mirror image is
    /// listed, and an edge on which x equals y counts as a half.
    pub is_symmetric: bool,
    pub unions: UnionTables,
}

impl<R: Semiring> Clone for TablePair<'_, R> {
    fn clone(&self) -> Self {
        Self { unions: self.unions.clone(), ..*self }
    }
}

impl<'t, R: Semiring> TablePair<'t, R> {
    /// The edges lead to a pivot of the table that has this shape.
    pub fn new(space: &IndexSpace<'_>, [first, second]: [&'t Table<R>; 2], pivot: Shape) -> Self {
        let of_x = if first.shape.is_outside { pivot } else { first.shape };
        let unions = space.tables([first.shape, second.shape]);
        Self { first, second, is_symmetric: of_x == second.shape, unions }
    }

    pub fn direction(&self) -> Direction {
        if self.first.shape.is_outside { Direction::Down } else { Direction::Up }
    }

    pub fn values(&self, graph: &'t R::Graph) -> ValuePairs<'t, R::Graph> {
        ValuePairs::new(graph, self.direction(), [&self.first.values, &self.second.values])
    }

    /// The tiles of all these pairs, each of which has the position of its pair.
    pub fn tiles(pairs: &[Self], graph: &'t R::Graph) -> Vec<Tile> {
        pairs.iter().enumerate().flat_map(|(at, pair)| pair.values(graph).tiles(at)).collect()
    }

    /// The [place](super::space::Place) of y, as a number. Only a fixed order has two places, and in
    /// its graph the odd kinds of edge are `y op x`.
    pub fn place(&self, kind: EdgeKind) -> usize {
        usize::from(kind.0) & self.unions.len().wrapping_sub(1)
    }

    /// Whether an edge counts as a half. The `values` are its first, its second and its pivot.
    pub fn is_diagonal(&self, [first, y, pivot]: [&Value<R>; 3]) -> bool {
        let x = if self.first.shape.is_outside { pivot } else { first };
        self.is_symmetric && R::Graph::key(x) == R::Graph::key(y) && R::Graph::are_equal(x, y)
    }
}

/// One polynomial for each id of a value, as the rows of a sparse matrix.
pub struct Polynomials<E: Element> {
    /// The position of each polynomial's first term, and then the number of terms.
    starts: Vec<u32>,
    terms: Vec<Term<E>>,
    /// One for each term and each of its scores, if witnesses are traced.
    back_pointers: Vec<BackPointer>,
}

impl<E: Element> Polynomials<E> {
    pub fn new() -> Self {
        Self { starts: vec![0], terms: Vec::new(), back_pointers: Vec::new() }
    }

    /// The position of a polynomial's first term, and its terms.
    pub fn get(&self, id: u32) -> (u32, &[Term<E>]) {
        let [start, end] = [self.starts[id as usize], self.starts[id as usize + 1]];
        (start, &self.terms[start as usize..end as usize])
    }

    pub fn length(&self, id: u32) -> u32 {
        self.starts[id as usize + 1].wrapping_sub(self.starts[id as usize])
    }

    /// A polynomial's terms, each with its position.
    pub fn numbered(&self, id: u32) -> impl Iterator<Item = (u32, &Term<E>)> {
        let (start, terms) = self.get(id);
        (start..u32::MAX).zip(terms)
    }

    /// The back-pointer of one sign of the term at this position, if witnesses are traced.
    pub fn back_pointer(&self, term: u32, sign: usize) -> BackPointer {
        *self.back_pointers.get(term as usize * E::SCORES + sign).unwrap_or(&BackPointer::NONE)
    }

    /// The terms of a polynomial that have scores for one sign, each as its sub-hand and those.
    #[inline(always)]
    pub fn scored(&self, id: u32, sign: usize) -> impl Iterator<Item = (u32, Scored)> {
        let terms = self.numbered(id).filter(move |(_, term)| !term.scores()[sign].is_zero());
        terms.map(move |(at, term)| {
            let easiest = self.back_pointer(at, sign);
            (term.hand, Scored { scores: term.scores()[sign], easiest })
        })
    }

    /// Fetches into the cache what [`prefetch`](Self::prefetch) itself reads.
    pub fn prefetch_start(&self, id: u32) {
        prefetch_at(&self.starts, id as usize);
    }

    pub fn prefetch(&self, id: u32) {
        prefetch_at(&self.terms, self.starts[id as usize] as usize);
    }

    /// Adds a polynomial that has the nonzero `sums` as its terms, and says whether there were any.
    #[inline(always)]
    fn push(&mut self, sums: impl Iterator<Item = (u32, E)>, is_traced: bool) -> bool {
        for (hand, sum) in sums.filter(|(_, sum)| !sum.is_zero()) {
            self.terms.push(Term { hand, weight: sum.pack() });
            self.back_pointers
                .extend(sum.scored().iter().filter(|_| is_traced).map(|scored| scored.easiest));
        }
        let end = u32::try_from(self.terms.len()).expect("a table has under 2^32 terms");
        let has_terms = self.starts.last() != Some(&end);
        self.starts.extend(has_terms.then_some(end));
        has_terms
    }

    /// Adds the polynomials of one of a table's `partitions`. Room is reserved for all of them, since
    /// a list that grew would be held twice.
    fn append(&mut self, mut part: Self, partitions: usize) {
        if self.terms.is_empty() {
            self.terms.reserve(RESERVE * partitions * part.terms.len());
            self.back_pointers.reserve(RESERVE * partitions * part.back_pointers.len());
        }
        let first = self.starts[self.starts.len() - 1];
        self.starts.extend(part.starts[1..].iter().map(|start| first + start));
        self.terms.append(&mut part.terms);
        self.back_pointers.append(&mut part.back_pointers);
    }
}
