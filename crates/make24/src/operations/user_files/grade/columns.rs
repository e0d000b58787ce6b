//! Verdicts as columns.

use std::str::FromStr;
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, ListArray, StringArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;

use crate::operations::grader::Traced;
use crate::operations::user_files::NewColumns;

/// The columns that are written only when named.
#[derive(Clone, Copy, Debug, Default)]
pub struct GradeColumns {
    /// The text that was judged.
    pub extracted: bool,
    /// What is wrong with it.
    pub detail: bool,
}

/// A name that `--columns` of `grade` does not have.
#[derive(Debug, thiserror::Error)]
#[error("--columns: grade has no column {0:?}; choose from extracted and detail")]
pub struct UnknownColumn(String);

impl GradeColumns {
    /// What `all` means, now and in every later release, and what `--trace` adds.
    pub const ALL: Self = Self { extracted: true, detail: true };

    /// With `as_lists`, a cell has an item for each answer of its row. With `--against`, `agrees`
    /// has an item for each answer of the rows that were graded.
    pub(super) fn arrays(
        self,
        rows: &[Option<Vec<Traced>>],
        agrees: Option<Vec<Option<bool>>>,
        as_lists: bool,
    ) -> NewColumns {
        let cells: Vec<Option<&Traced>> = match as_lists {
            true => rows.iter().flatten().flatten().map(Some).collect(),
            false => rows.iter().map(|row| row.as_ref()?.first()).collect(),
        };
        let texts = |text: fn(&Traced) -> Option<&str>| -> ArrayRef {
            Arc::new(cells.iter().map(|cell| text((*cell)?)).collect::<StringArray>())
        };
        let valid: BooleanArray = cells.iter().map(|cell| Some((*cell)?.verdict.valid)).collect();
        let mut columns = vec![
            ("valid", Arc::new(valid) as ArrayRef),
            ("reason", texts(|traced| Some(traced.verdict.reason))),
            ("value", texts(|traced| traced.verdict.value.as_deref())),
        ];
        columns
            .extend(self.extracted.then(|| ("extracted", texts(|traced| Some(&traced.extracted)))));
        columns.extend(self.detail.then(|| ("detail", texts(|traced| traced.detail.as_deref()))));
        if let Some(mut agrees) = agrees.map(Vec::into_iter) {
            let flags: BooleanArray =
                cells.iter().map(|cell| cell.and_then(|_| agrees.next()?)).collect();
            columns.push(("agrees", Arc::new(flags)));
        }
        for (_, column) in columns.iter_mut().filter(|_| as_lists) {
            let item = Field::new_list_field(column.data_type().clone(), true);
            let offsets =
                OffsetBuffer::from_lengths(rows.iter().map(|row| row.as_ref().map_or(0, Vec::len)));
            let is_graded = rows.iter().map(Option::is_some).collect();
            *column =
                Arc::new(ListArray::new(item.into(), offsets, column.clone(), Some(is_graded)));
        }
        columns
    }
}

impl FromStr for GradeColumns {
    type Err = UnknownColumn;

    fn from_str(names: &str) -> Result<Self, UnknownColumn> {
        let mut columns = Self::default();
        for name in names.split(',').map(str::trim) {
            match name.to_ascii_lowercase().as_str() {
                "all" => columns = Self::ALL,
                "extracted" => columns.extracted = true,
                "detail" => columns.detail = true,
                "valid" | "reason" | "value" => {}
                _ => return Err(UnknownColumn(name.into())),
            }
        }
        Ok(columns)
    }
}
