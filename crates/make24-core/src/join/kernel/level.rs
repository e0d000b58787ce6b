//! A *level*: every value that any k cards make, or that any k cards need, with its polynomial.

use super::{Origin, Sum, Term};
use crate::instructions::prefetch_at;
use crate::join::graph::{Graph, Values};
use crate::join::space::Shape;

pub(in crate::join) struct Level<G: Graph, const C: usize, const S: usize> {
    pub shape: Shape,
    pub values: Values<G>,
    pub polynomials: Polynomials<C, S>,
}

impl<G: Graph, const C: usize, const S: usize> Level<G, C, S> {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let Polynomials { spans, chunks, origins, .. } = &self.polynomials;
        let terms: usize = chunks.iter().map(|terms| size_of_val(&terms[..])).sum();
        self.values.bytes() + size_of_val(&spans[..]) + terms + size_of_val(&origins[..])
    }

    #[inline(always)]
    pub fn value(&self, id: u32) -> &G::Value {
        &self.values.list()[id as usize]
    }
}

#[derive(Clone, Copy)]
struct Span {
    chunk: u32,
    start: u32,
    length: u32,
}

/// One polynomial for each id.
pub(in crate::join) struct Polynomials<const C: usize, const S: usize> {
    spans: Vec<Span>,
    /// The terms of each slice stay where they were built, since a copy would double the memory.
    chunks: Vec<Vec<Term<C, S>>>,
    /// The position in the level of each chunk's first term.
    first_terms: Vec<u32>,
    /// For each term and each of its scores, if witnesses are traced.
    pub origins: Vec<Origin>,
}

impl<const C: usize, const S: usize> Polynomials<C, S> {
    pub const BYTES_PER_VALUE: usize = size_of::<Span>();

    pub fn new() -> Self {
        Self {
            spans: Vec::new(),
            chunks: vec![Vec::new()],
            first_terms: vec![0],
            origins: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> &[Term<C, S>] {
        let Span { chunk, start, length } = self.spans[id as usize];
        &self.chunks[chunk as usize][start as usize..][..length as usize]
    }

    #[inline(always)]
    pub fn length(&self, id: u32) -> u32 {
        self.spans[id as usize].length
    }

    /// The position in the level of a polynomial's first term.
    #[inline(always)]
    pub fn first_term(&self, id: u32) -> u32 {
        let Span { chunk, start, .. } = self.spans[id as usize];
        self.first_terms[chunk as usize] + start
    }

    #[inline(always)]
    pub fn prefetch_span(&self, id: u32) {
        prefetch_at(&self.spans, id as usize);
    }

    #[inline(always)]
    pub fn prefetch_terms(&self, id: u32) {
        let Span { chunk, start, .. } = self.spans[id as usize];
        prefetch_at(&self.chunks[chunk as usize], start as usize);
    }

    /// Adds a term to the polynomial that is being built, which is in the only chunk.
    #[inline(always)]
    pub fn push(&mut self, hand: u32, sum: &Sum<C, S>) {
        let counts = sum.counts.map(|count| count as i32);
        assert!(counts.map(f64::from) == sum.counts, "the counts of a term are whole, and fit");
        self.chunks[0].push(Term { hand, counts, scores: sum.scores });
    }

    /// Ends the polynomial that is being built, and says whether it has any terms and so an id.
    pub fn end(&mut self) -> bool {
        let start = self.spans.last().map_or(0, |last| last.start + last.length);
        let length = u32::try_from(self.chunks[0].len()).expect("a slice is small") - start;
        self.spans.extend((length > 0).then_some(Span { chunk: 0, start, length }));
        length > 0
    }

    /// Frees the room that building left over.
    pub fn compact(&mut self) {
        self.chunks[0] = self.chunks[0].to_vec();
    }

    /// Takes the polynomials of one slice, whose ids follow these.
    pub fn append(&mut self, mut slice: Self) {
        let (chunk, last) = (self.chunks.len() as u32, self.chunks.len() - 1);
        self.spans.extend(slice.spans.iter().map(|&span| Span { chunk, ..span }));
        self.first_terms.push(self.first_terms[last] + self.chunks[last].len() as u32);
        self.chunks.append(&mut slice.chunks);
        self.origins.append(&mut slice.origins);
    }
}
