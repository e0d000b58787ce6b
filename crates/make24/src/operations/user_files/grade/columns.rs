//! Verdicts as columns.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Int64Array, ListArray, StringArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use enumset::{EnumSet, EnumSetType, enum_set};
use strum::IntoStaticStr;

use super::Verdicts;
use crate::operations::failure::UnknownColumn;
use crate::operations::grader::{Traced, Tracing};
use crate::operations::user_files::NewColumns;

/// A column that is written only when named.
#[derive(Debug, EnumSetType, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
enum GradeColumn {
    Extracted,
    Detail,
    BadStep,
    LosingStep,
    Left,
}

impl GradeColumn {
    fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct GradeColumns(EnumSet<GradeColumn>);

/// What `--trace` adds.
const TRACE: EnumSet<GradeColumn> = enum_set!(GradeColumn::Extracted | GradeColumn::Detail);

impl GradeColumns {
    /// Reads the values of `--columns` and `--trace`.
    pub fn new(names: Option<&str>, trace: bool) -> Result<Self, UnknownColumn> {
        let mut columns = if trace { TRACE } else { EnumSet::empty() };
        for name in names
            .iter()
            .flat_map(|names| names.split(','))
            .map(|name| name.trim().trim_start_matches('+'))
        {
            match name.to_ascii_lowercase().as_str() {
                "all" => columns = EnumSet::all(),
                "valid" | "reason" | "value" => {}
                lower => {
                    let found =
                        EnumSet::<GradeColumn>::all().iter().find(|column| column.name() == lower);
                    columns |= found.ok_or_else(|| UnknownColumn(name.into()))?;
                }
            }
        }
        Ok(Self(columns))
    }

    /// Whether the columns show the text that was judged, or what is wrong with it.
    pub fn is_traced(self) -> bool {
        !self.0.is_disjoint(TRACE)
    }

    /// What must be traced to fill these columns.
    pub fn tracing(self) -> Tracing {
        Tracing { detail: self.0.contains(GradeColumn::Detail), steps: !self.0.is_subset(TRACE) }
    }

    /// With `as_lists`, a cell has an item for each answer of its row. With `--against`, `agrees`
    /// has an item for each answer of the rows that were graded.
    pub(super) fn arrays(
        self,
        rows: &[Option<Verdicts>],
        agrees: Option<Vec<Option<bool>>>,
        as_lists: bool,
    ) -> NewColumns {
        let cells: Vec<Option<&Traced>> = match as_lists {
            true => rows.iter().flatten().flatten().map(Option::as_ref).collect(),
            false => rows.iter().map(|row| row.as_ref()?.first()?.as_ref()).collect(),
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
        let numbers = |step: fn(&Traced) -> Option<usize>| -> ArrayRef {
            Arc::new(cells.iter().map(|cell| Some(step((*cell)?)? as i64)).collect::<Int64Array>())
        };
        columns.extend(self.0.iter().map(|column| {
            let array = match column {
                GradeColumn::Extracted => texts(|traced| Some(&traced.extracted)),
                GradeColumn::Detail => texts(|traced| traced.detail.as_deref()),
                GradeColumn::BadStep => numbers(|traced| traced.steps.bad_step),
                GradeColumn::LosingStep => numbers(|traced| traced.steps.losing_step),
                GradeColumn::Left => texts(|traced| traced.steps.left.as_deref()),
            };
            (column.name(), array)
        }));
        if let Some(mut agrees) = agrees.map(Vec::into_iter) {
            let is_listed = |cell: &Option<&Traced>| as_lists || cell.is_some();
            let flags: BooleanArray =
                cells.iter().map(|cell| is_listed(cell).then(|| agrees.next()?)?).collect();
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
