//! Arrow data in and out through the PyCapsule interface, with no copy.

use std::ffi::CStr;

use arrow_array::ffi_stream::{ArrowArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;
use arrow_schema::ffi::FFI_ArrowSchema;
use make24_tables::{Cells, Table};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule};

const STREAM: &CStr = c"arrow_array_stream";
const SCHEMA: &CStr = c"arrow_schema";

fn invalid(error: ArrowError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Batches that any number of readers may take, each sharing the same buffers.
#[pyclass(frozen, module = "make24._native")]
pub struct Batches {
    /// Never empty, so that there is a schema.
    batches: Vec<RecordBatch>,
}

impl Batches {
    pub fn new(batches: Vec<RecordBatch>) -> Self {
        Self { batches }
    }
}

#[pymethods]
impl Batches {
    /// The interface lets a producer pass over the schema that a reader would prefer.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let reader = RecordBatchIterator::new(
            self.batches.clone().into_iter().map(Ok),
            self.batches[0].schema(),
        );
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }

    fn __arrow_c_schema__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let schema = FFI_ArrowSchema::try_from(&**self.batches[0].schema_ref()).map_err(invalid)?;
        PyCapsule::new_with_value(py, schema, SCHEMA)
    }

    fn __len__(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// Reads batches from an Arrow stream, which is how they pickle.
    #[new]
    fn from_stream(stream: &[u8]) -> PyResult<Self> {
        StreamReader::try_new(stream, None).and_then(all_of).map(Self::new).map_err(invalid)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        let mut writer =
            StreamWriter::try_new(Vec::new(), self.batches[0].schema_ref()).map_err(invalid)?;
        self.batches.iter().try_for_each(|batch| writer.write(batch)).map_err(invalid)?;
        Ok((PyBytes::new(py, &writer.into_inner().map_err(invalid)?),))
    }

    /// The first `rows`.
    fn head(&self, mut rows: usize) -> Self {
        let mut batches = Vec::new();
        for batch in &self.batches {
            batches.push(batch.slice(0, rows.min(batch.num_rows())));
            rows = rows.saturating_sub(batch.num_rows());
            if rows == 0 {
                break;
            }
        }
        Self::new(batches)
    }

    fn names(&self) -> Vec<String> {
        self.batches[0].schema_ref().fields().iter().map(|field| field.name().clone()).collect()
    }

    /// The cells of the column at this position as text, which is empty for a null.
    fn texts(&self, column: usize) -> PyResult<Vec<String>> {
        let mut texts = Vec::new();
        for batch in &self.batches {
            let mut cells = Cells::new(batch, column).map_err(crate::raised)?;
            texts.extend((0..batch.num_rows()).map(|row| cells.text(row).into_owned()));
        }
        Ok(texts)
    }
}

/// There is at least one batch, so that there is a schema.
fn all_of(reader: impl RecordBatchReader) -> Result<Vec<RecordBatch>, ArrowError> {
    let schema = reader.schema();
    let batches: Vec<_> = reader.collect::<Result<_, _>>()?;
    Ok(if batches.is_empty() { vec![RecordBatch::new_empty(schema)] } else { batches })
}

/// The rows of any object with `__arrow_c_stream__`.
pub fn import(table: &Bound<'_, PyAny>) -> PyResult<Table> {
    batches_of(table).map(|batches| Table::in_memory(batches[0].schema(), batches))
}

/// The rows of any object with `__arrow_c_stream__`, in at least one batch.
#[allow(unsafe_code)]
pub fn batches_of(table: &Bound<'_, PyAny>) -> PyResult<Vec<RecordBatch>> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let stream = capsule.pointer_checked(Some(STREAM))?.cast::<FFI_ArrowArrayStream>();
    // SAFETY: by the interface, a capsule of this name holds a valid stream, and `capsule` keeps
    // it alive. `from_raw` moves it out and leaves a released one for the capsule to drop.
    let reader = unsafe { ArrowArrayStreamReader::from_raw(stream.as_ptr()) }.map_err(invalid)?;
    all_of(reader).map_err(invalid)
}
