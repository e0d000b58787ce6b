//! The sparse linear algebra, which knows neither the rules nor what the weights mean.
//!
//! A table has a *polynomial* for each value, with one term for each sub-hand. Each pivot v takes
//! two products:
//!
//! ```text
//! sum[v]  = Σ step · first · second,   over the edges of v      (gather)
//! totals += own[v] · sum[v]                                     (scatter)
//! ```
//!
//! Here `first` and `second` are the polynomials of an edge's other two values, and `own[v]` is the
//! pivot's. A new table is built by gathering alone.
//!
//! Counts are exact. Those of a term are whole and under 2^31, which is asserted as it is stored.
//! Those of a sum are multiples of a half, and under 2^52 in every game that the join serves. They
//! are scattered as integers. So only `ease` is rounded, and it is added in an order that depends
//! on the game alone.

mod dense;
mod element;
mod gather;
mod product;
mod scatter;
mod sink;
mod sparse;

pub use self::element::{Element, Scored, Scores, Term, Weight};
pub use self::gather::{Accumulator, Summands};
pub use self::product::{OrientedTensor, Products, Tensor};
pub use self::scatter::{BATCHES_PER_DENSE, Scatterer};
pub use self::sink::Sink;

/// Some edges count as a half, so the totals are this many times the counts.
pub const COUNT_SCALE: i64 = 2;
