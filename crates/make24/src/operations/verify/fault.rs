//! What can be wrong with a census.

use make24_census::Column;
use make24_check::Reason;
use make24_core::hand_text;
use make24_store::{Cell, Damage};

use crate::operations::Failure;

#[derive(Debug, thiserror::Error)]
pub(super) enum RowFault {
    #[error("it is missing; where hand_id {id} should be, there is {found}")]
    Missing { id: i64, found: String },
    #[error("it is missing, and so is any row after it")]
    MissingToTheEnd,
    #[error("it is there twice")]
    Repeated,
    #[error("`{}` does not fit `solvable`", .0.name())]
    Disagrees(Column),
    #[error("the `witness` {witness:?} fails: {}", reason.name())]
    Witness { witness: String, reason: Reason },
    #[error("the `witness` {witness:?} is not an easiest solution, which costs {least}")]
    NotEasiest { witness: String, least: f64 },
    #[error("`{}` is {stated}, and should be {right}", column.name())]
    Wrong { column: Column, stated: String, right: String },
}

impl RowFault {
    pub fn unless_equal(column: Column, stated: &Cell<'_>, right: &Cell<'_>) -> Result<(), Self> {
        // Other tools put spaces in a list.
        let is_spaced = matches!((column, stated, right), (Column::Cards, Cell::Text(list), Cell::Text(right))
            if list.replace(' ', "") == *right);
        if is_spaced || stated.agrees(right, column) {
            return Ok(());
        }
        Err(Self::Wrong { column, stated: stated.to_string(), right: right.to_string() })
    }

    pub fn at(self, cards: &[u64], target: i64) -> Stop {
        Stop::Row { cards: cards.into(), target, fault: self }
    }
}

/// Why a check ended early: the census is wrong, or could not be checked.
#[derive(Debug, thiserror::Error)]
pub(super) enum Stop {
    #[error("the row of {} for {target}: {fault}", hand_text(cards))]
    Row { cards: Vec<u64>, target: i64, fault: RowFault },
    #[error("the row of {name}: {fault}")]
    Sum { name: String, fault: RowFault },
    #[error("there are more than the game's {0} rows")]
    SurplusRows(u64),
    #[error("some row's `expressions` is wrong, and to name it needs more --memory")]
    SomeCount,
    #[error("make24's own counts for this game fail the checksum; please report that")]
    Certificate,
    #[error("the rows have the digest {found}, and were written with {stated}")]
    Digest { found: String, stated: String },
    #[error(transparent)]
    Damage(Damage),
    #[error(transparent)]
    Failed(Failure),
}

impl<E: Into<Failure>> From<E> for Stop {
    fn from(error: E) -> Self {
        match error.into() {
            Failure::Damage(damage) => Self::Damage(damage),
            failure => Self::Failed(failure),
        }
    }
}
