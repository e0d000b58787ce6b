//! Runs the join: builds the levels, cuts the work into slices, and reads the results.
//!
//! Every expression has one lowest node that holds over half the cards. That node *cuts* a hand of n
//! cards into a context and two children:
//!
//! ```text
//! census = Σ need[c][u] · reach[a][x] · reach[b][y],   over the links (x, y, u), for
//!                                                      a + b + c = n and a, b ≤ n/2 < a + b
//! ```
//!
//! So no level has over half the cards. The exceptions are a leaf of more, such as a long numeral,
//! and the x of an [absorbing](absorbed) step. With many targets, the contexts of all the targets
//! outweigh the children, so the cut is [raised](Cut) towards the root.
//!
//! A [`Layer`] is weighed in *stages*, one for each block of targets and size of hand. A stage is
//! done in *tasks*, most of which are one slice of the values of one level. A task is the unit of a
//! thread, a checkpoint and a shard.
//!
//! **Invariant.** The tasks, and the order of the sums within each, depend on the game alone. A
//! change to them needs a new [`JOIN_LAYOUT`](super::JOIN_LAYOUT).

mod absorbed;
mod bundle;
mod course;
mod cuts;
mod engine;
mod layer;
mod read;
mod recipe;
mod rounds;
mod stage;
mod tasks;
mod totals;
mod trace;

pub(super) use self::course::{Course, Progress};
pub use self::course::{Share, Watch};
pub(super) use self::engine::Engine;
pub(super) use self::layer::{Cut, Layer, Means, Room};
pub(super) use self::read::Weighing;
pub(super) use self::tasks::{batch_bytes, links_per_slice, working_copies};
pub use self::totals::Totals;
pub(super) use self::totals::{Cells, TaskId};
