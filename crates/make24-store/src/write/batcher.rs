//! Turns a census's rows into Arrow batches, and keeps their digest.

use std::sync::Mutex;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use make24_census::{Columns, Game, Rows};

use crate::format::header::Header;
use crate::format::row::Typed;
use crate::{Digester, Row};

pub(crate) struct Batcher {
    columns: Columns,
    pub schema: SchemaRef,
    unused: Digester,
    all: Mutex<Digester>,
}

impl Batcher {
    pub fn new(game: &Game, columns: Columns) -> Self {
        let (schema, unused) =
            (Header::of(game, columns).schema(columns, None), Digester::new(game, columns));
        Self { columns, schema, all: unused.clone().into(), unused }
    }

    /// The rows of one slice as a batch. Any thread may call this.
    pub fn batch(&self, rows: &Rows<'_>) -> RecordBatch {
        let arrays = self.columns.iter().map(|column| rows.array(column)).collect();
        let batch = RecordBatch::try_new(self.schema.clone(), arrays);
        let batch = batch.expect("the plan checked that every cell fits");
        let mut digester = self.unused.clone();
        let columns = Typed::of_fresh(&batch, self.columns, digester.columns());
        (0..batch.num_rows()).for_each(|at| digester.add(&Row { columns: &columns, at }));
        self.all.lock().expect("a panic ends the whole census").include(&digester);
        batch
    }

    /// The digest of every batch so far.
    pub fn digest(&self) -> String {
        self.all.lock().expect("a panic ends the whole census").digest()
    }
}
