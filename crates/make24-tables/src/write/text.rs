//! Rows as CSV, TSV or JSON Lines.

use arrow_array::RecordBatch;
use arrow_schema::Schema;

use crate::{Cells, Format, Result};

/// `None` for JSON Lines.
fn delimiter(format: Format) -> Option<u8> {
    match format {
        Format::Csv => Some(b','),
        Format::Tsv => Some(b'\t'),
        Format::JsonLines => None,
        Format::Parquet => unreachable!("Parquet is not text"),
    }
}

/// What a file in this text format starts with.
pub fn text_header(schema: &Schema, format: Format) -> Vec<u8> {
    let Some(delimiter) = delimiter(format) else { return Vec::new() };
    let name =
        |_, column: usize, out: &mut Vec<u8>| out.extend(schema.field(column).name().bytes());
    delimited(1, schema.fields().len(), delimiter, name)
}

/// The rows of a batch in this text format.
///
/// # Errors
///
/// If a column's type has no text.
pub fn text_rows(batch: &RecordBatch, format: Format) -> Result<Vec<u8>> {
    let columns = (0..batch.num_columns()).map(|at| Cells::new(batch, at));
    let mut columns = columns.collect::<Result<Vec<_>>>()?;
    let Some(delimiter) = delimiter(format) else { return json_lines(batch, &mut columns) };
    let cell = |row, column: usize, out: &mut Vec<u8>| columns[column].write_text(row, out);
    Ok(delimited(batch.num_rows(), batch.num_columns(), delimiter, cell))
}

/// `write_cell` appends the text at a row and a column.
fn delimited(
    rows: usize,
    columns: usize,
    delimiter: u8,
    mut write_cell: impl FnMut(usize, usize, &mut Vec<u8>),
) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(Vec::new());
    let (mut record, mut cell) = (csv::ByteRecord::new(), Vec::new());
    for row in 0..rows {
        record.clear();
        for column in 0..columns {
            cell.clear();
            write_cell(row, column, &mut cell);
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
