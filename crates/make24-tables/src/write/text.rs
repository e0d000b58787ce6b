//! Rows as CSV, TSV or JSON Lines.

use arrow_array::RecordBatch;
use arrow_schema::Schema;

use crate::{Cells, Format, Result};

/// What stands before text that a spreadsheet would run as a formula.
const GUARD: char = '\'';

fn would_run(text: &[u8]) -> bool {
    let is_number = || str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok());
    matches!(text, [b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r', _, ..]) && !is_number()
}

/// `text` without the apostrophe that guards it in CSV.
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix(GUARD)
        .filter(|rest| would_run(rest.as_bytes()) && !rest.ends_with(GUARD))
        .unwrap_or(text)
}

/// `None` for JSON Lines.
fn delimiter(format: Format) -> Option<u8> {
    match format {
        Format::Csv => Some(b','),
        Format::Tsv => Some(b'\t'),
        Format::JsonLines => None,
        Format::Parquet => unreachable!("Parquet is not text"),
    }
}

/// What a file in this text format starts with. `guarded` is as for [`text_rows`].
pub fn text_header(schema: &Schema, format: Format, guarded: &[bool]) -> Vec<u8> {
    let Some(delimiter) = delimiter(format) else { return Vec::new() };
    let name =
        |_, column: usize, out: &mut Vec<u8>| out.extend(schema.field(column).name().bytes());
    delimited(1, schema.fields().len(), delimiter, guarded, name)
}

/// The rows of a batch in this text format. In CSV and TSV, text that a spreadsheet would run gets an
/// apostrophe before it, in each column that is `guarded`.
pub fn text_rows(batch: &RecordBatch, format: Format, guarded: &[bool]) -> Result<Vec<u8>> {
    let columns = (0..batch.num_columns()).map(|at| Cells::new(batch, at));
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    let Some(delimiter) = delimiter(format) else { return json_lines(batch, &mut columns) };
    let cell = |row, column: usize, out: &mut Vec<u8>| columns[column].write_text(row, out);
    Ok(delimited(batch.num_rows(), batch.num_columns(), delimiter, guarded, cell))
}

/// `write_cell` appends the text at a row and a column.
fn delimited(
    rows: usize,
    columns: usize,
    delimiter: u8,
    guarded: &[bool],
    mut write_cell: impl FnMut(usize, usize, &mut Vec<u8>),
) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    let (mut record, mut cell) = (csv::ByteRecord::new(), Vec::new());
    for row in 0..rows {
        record.clear();
        for column in 0..columns {
            cell.clear();
            write_cell(row, column, &mut cell);
            if would_run(&cell) && guarded.get(column) == Some(&true) {
                cell.insert(0, GUARD as u8);
            }
            record.push_field(&cell);
        }
        writer.write_byte_record(&record).expect("rows of one length, to memory");
    }
    writer.into_inner().expect("memory takes any bytes")
}

fn json_lines(batch: &RecordBatch, columns: &mut [Cells<'_>]) -> Result<Vec<u8>> {
    let key = |name: &str| format!("{}:", serde_json::Value::from(name));
    let keys: Vec<_> = batch.schema_ref().fields().iter().map(|field| key(field.name())).collect();
    let mut out = Vec::new();
    for row in 0..batch.num_rows() {
        let mut opening = b'{';
        for (key, cells) in
            keys.iter().zip(&mut *columns).filter(|(_, cells)| !cells.is_absent(row))
        {
            out.push(std::mem::replace(&mut opening, b','));
            out.extend(key.bytes());
            cells.write_json(row, &mut out)?;
        }
        out.extend(b"}\n");
    }
    Ok(out)
}
