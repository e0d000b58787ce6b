//! Where a table keeps its replies, and what its other columns say of the requests for them.

use std::ops::ControlFlow::Continue;

use arrow_array::RecordBatch;

use super::chooser::Chooser;
use super::names::{FILTERED_RESPONSES, RAW_REPLIES, RESPONSES, is_among, plain};
use super::place::{Place, Values};
use super::{ColumnError, RowResult};
use crate::answers::{Status, status_keys};
use crate::hands::cards::excerpt;
use crate::{Answer, AnswerError, AnswerReader, Error, Result, Table};

/// The place of the answers, and the columns such as `error` and `finish_reason` beside it.
pub(super) struct ReplyColumns {
    pub answer: Place,
    reader: AnswerReader,
    status: Vec<Place>,
}

impl ReplyColumns {
    /// `shift` is the number of columns that a second table puts before those of `chooser`.
    pub fn new(answer: Place, reader: AnswerReader, chooser: &Chooser<'_>, shift: usize) -> Self {
        let status = status_keys().filter_map(|key| chooser.exactly(key));
        let status = status.filter(|place| place.column != answer.column);
        Self {
            status: status.map(|place| place.shifted(shift)).collect(),
            answer: of_first_request(answer).shifted(shift),
            reader,
        }
    }

    pub fn places(&self) -> impl Iterator<Item = &Place> {
        [&self.answer].into_iter().chain(&self.status)
    }

    pub fn cells<'b>(&self, batch: &'b RecordBatch) -> Result<ReplyCells<'_, 'b>> {
        let column = batch.schema_ref().field(self.answer.column).name().clone();
        let whole = Place { column: self.answer.column, path: Vec::new(), name: column };
        Ok(ReplyCells {
            columns: self,
            answers: self.answer.values(batch)?,
            envelopes: (!self.answer.path.is_empty()).then(|| whole.values(batch)).transpose()?,
            status: self.status.iter().map(|place| place.values(batch)).collect::<Result<_>>()?,
            holds_raw_replies: is_among(&whole.name, RAW_REPLIES),
        })
    }
}

/// The cells of those columns in one batch.
pub(super) struct ReplyCells<'c, 'b> {
    columns: &'c ReplyColumns,
    answers: Values<'b>,
    /// The whole column, where the answers are a field inside it.
    envelopes: Option<Values<'b>>,
    status: Vec<Values<'b>>,
    holds_raw_replies: bool,
}

impl<'b> ReplyCells<'_, 'b> {
    /// The answers of a row, or why it has none.
    pub fn read(&mut self, row: usize) -> RowResult<Vec<Answer<'b>>> {
        let (text, reader) = (self.answers.text(row), self.columns.reader);
        // The path to a reply leads nowhere in the response to a request that failed.
        if let Some(envelopes) = self.envelopes.as_mut().filter(|_| text.is_empty())
            && let Err(failure @ AnswerError::RequestFailed(_)) = reader.read(envelopes.text(row))
        {
            return Err(failure.into());
        }
        let answers = reader.read(text);
        if self.status.is_empty() || matches!(answers, Err(AnswerError::RequestFailed(_))) {
            return Ok(answers?);
        }
        let status = Status::of(|key| {
            let at = self.columns.status.iter().position(|place| place.name == key);
            at.map(|at| self.status[at].text(row)).unwrap_or_default()
        });
        // Beside an extracted answer, a plain `error` may only say that none was found.
        let is_of_request = self.holds_raw_replies || status.is_certain;
        if let Some(failure) = status.failure(answers.as_deref().ok()).filter(|_| is_of_request) {
            return Err(failure.into());
        }
        let mut answers = answers?;
        status.mark(&mut answers);
        Ok(answers)
    }
}

/// lm-eval logs a list with an item for each request, and a task that generates text makes one.
fn of_first_request(place: Place) -> Place {
    let is_log =
        place.path.is_empty() && [RESPONSES, FILTERED_RESPONSES].contains(&&*plain(&place.name));
    if is_log { place.inside("0") } else { place }
}

/// Refuses a log of lm-eval that has its rows once for each of several filters, which are named in
/// the column `filter`. Logs of different tasks, each with one filter, may be pooled.
pub(super) fn refuse_several_filters(table: &Table, filter: &Place) -> Result<()> {
    let mut first: Option<(Option<String>, String)> = None;
    table.each_batch::<Error>(Some(&[filter.column]), |batch| {
        let mut names = filter.values(&batch.columns)?;
        for name in
            (0..batch.lines.len()).map(|row| names.text(row)).filter(|name| !name.is_empty())
        {
            match &first {
                Some((file, known)) if *file == batch.file && *known != name => {
                    return Err(ColumnError::SeveralFilters(excerpt(known), excerpt(&name)).into());
                }
                Some((file, _)) if *file == batch.file => {}
                _ => first = Some((batch.file.clone(), name.into_owned())),
            }
        }
        Ok(Continue(()))
    })
}
