//! The engine against the independent enumerator: the solver directly, and the methods for whole decks
//! through the solver.

mod bitsets;
mod cases;
mod dealing;
mod distinctness;
mod grading;
mod larger_hands;
mod one_hand;
mod whole_decks;
