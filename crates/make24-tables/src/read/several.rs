//! Several files as one table, whose columns are matched by name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch, StringArray, new_null_array};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Schema, SchemaRef};
use indexmap::IndexSet;

use super::Table;
use super::json::JsonType;
use super::partitions::Partition;
use crate::cells::{is_raw_json, raw_json_field};
use crate::error::broken;
use crate::format::{Packing, ending};
use crate::hands::cards::excerpt;
use crate::{Cells, Context, Result, free_name};

/// The endings of the files that are taken from a directory.
const TABLE_ENDINGS: [&str; 11] = [
    "csv", "tsv", "jsonl", "ndjson", "json", "parquet", "arrow", "arrows", "feather", "ipc", "xlsx",
];
/// What Hugging Face's `save_to_disk` writes beside its rows.
const BOOKKEEPING: [&str; 4] =
    ["dataset_info.json", "dataset_infos.json", "dataset_dict.json", "state.json"];

/// The tables under `directory`, in the order of their names, but for the `output` of this job.
pub(super) fn files_under(
    directory: &Path,
    output: Option<&Path>,
    passed_over: &mut Vec<PathBuf>,
) -> Result<Vec<PathBuf>> {
    let entries = directory.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.reading(directory)?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    let output = output.and_then(|path| path.canonicalize().ok());
    let mut files = Vec::new();
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_cache = name.starts_with("cache-") && name.ends_with(".arrow");
        if name.starts_with(['.', '_', '~']) || is_cache || BOOKKEEPING.contains(&name.as_str()) {
            continue;
        }
        let is_table = ending(&Packing::split(&path).0)
            .is_some_and(|ending| TABLE_ENDINGS.contains(&ending.as_str()));
        // A link to a directory is not followed, since it could lead back here.
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(files_under(&path, output.as_deref(), passed_over)?);
        } else if is_table && path.is_file() && path.canonicalize().ok() != output {
            files.push(path);
        } else {
            passed_over.push(path);
        }
    }
    Ok(files)
}

pub(super) struct InputFile {
    pub name: String,
    pub table: Table,
    /// The columns that its folders give it.
    partitions: Vec<Partition>,
    /// The table's own columns, and then those of the partitions.
    schema: SchemaRef,
    /// Where the file has each column of the whole table, if it has it.
    columns: Vec<Option<usize>>,
}

impl InputFile {
    /// Some writers keep a partition's column in the files too, and that copy is then the one read.
    pub fn new(name: String, table: Table, mut partitions: Vec<Partition>) -> Self {
        let schema = table.schema().clone();
        partitions.retain(|partition| schema.index_of(&partition.key).is_err());
        Self { name, table, partitions, schema, columns: Vec::new() }
    }

    pub fn has_partitions(&self) -> bool {
        !self.partitions.is_empty()
    }

    /// A batch of its table, and the columns of its partitions.
    fn with_partitions(&self, batch: &RecordBatch) -> std::result::Result<RecordBatch, ArrowError> {
        let fields = &self.schema.fields()[batch.num_columns()..];
        let added = self.partitions.iter().zip(fields).map(|(partition, field)| {
            partition.column(batch.num_rows(), field.data_type().is_numeric())
        });
        let fields = [&batch.schema_ref().fields()[..], fields].concat();
        let columns = batch.columns().iter().cloned().chain(added).collect();
        RecordBatch::try_new(Schema::new(fields).into(), columns)
    }
}

/// Adds each part's partitions to its schema. A key is a column of numbers if all its values are.
fn add_partition_fields(parts: &mut [InputFile]) {
    let all = parts.iter().flat_map(|part| &part.partitions);
    let texts = all.filter(|partition| partition.value.is_some() && partition.whole().is_none());
    let text_keys: IndexSet<String> = texts.map(|partition| partition.key.clone()).collect();
    for part in parts {
        let field = |Partition { key, .. }: &Partition| {
            let data_type = if text_keys.contains(key) { DataType::Utf8 } else { DataType::Int64 };
            Field::new(key, data_type, true).into()
        };
        let fields = part.schema.fields().iter().cloned().chain(part.partitions.iter().map(field));
        part.schema = Schema::new(Vec::from_iter(fields)).into();
    }
}

pub(super) struct Several {
    pub parts: Vec<InputFile>,
    pub schema: SchemaRef,
    pub json_types: Vec<Option<JsonType>>,
    /// The last column holds the name of each row's file.
    names_files: bool,
}

/// A name, and how many columns of that name come before it in its file.
type Key = (String, usize);

fn keys(schema: &Schema) -> Vec<Key> {
    let key = |(at, field): (usize, &FieldRef)| {
        let twins = schema.fields()[..at].iter().filter(|other| other.name() == field.name());
        (field.name().clone(), twins.count())
    };
    schema.fields().iter().enumerate().map(key).collect()
}

impl Several {
    pub fn new(
        mut parts: Vec<InputFile>,
        file_column: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Self {
        add_partition_fields(&mut parts);
        let all_keys: IndexSet<Key> = parts.iter().flat_map(|part| keys(&part.schema)).collect();
        for part in &mut parts {
            let own = keys(&part.schema);
            part.columns =
                all_keys.iter().map(|key| own.iter().position(|its| its == key)).collect();
        }
        let (mut fields, mut json_types) = (Vec::new(), Vec::new());
        let part_shapes: Vec<_> = parts.iter().map(|part| part.table.json_types()).collect();
        for (at, (name, _)) in all_keys.iter().enumerate() {
            let mut own =
                parts.iter().filter_map(|part| Some(part.schema.field(part.columns[at]?)));
            let first = own.next().expect("some file has each column");
            let is_alike = own.all(|other| {
                other.data_type() == first.data_type() && is_raw_json(other) == is_raw_json(first)
            });
            // Values of different types can all be kept as JSON.
            let field =
                if is_alike { first.clone().with_nullable(true) } else { raw_json_field(name) };
            let mut json_type = if is_alike { JsonType::Unknown } else { JsonType::Mixed };
            for (part, json_types) in parts.iter().zip(&part_shapes) {
                json_type.widen(
                    part.columns[at]
                        .and_then(|own| json_types.get(own)?.clone())
                        .unwrap_or_default(),
                );
            }
            json_types.push(is_raw_json(&field).then_some(json_type));
            fields.push(field);
            if let Some(lacking) = parts.iter().find(|part| part.columns[at].is_none()) {
                notes.push(format!(
                    "{} has no column {}; it is left empty there",
                    lacking.name,
                    excerpt(name)
                ));
            }
        }
        if let Some(name) = file_column {
            fields.push(Field::new(
                free_name(&Schema::new(fields.clone()), name),
                DataType::Utf8,
                true,
            ));
        }
        Self {
            parts,
            schema: Schema::new(fields).into(),
            json_types,
            names_files: file_column.is_some(),
        }
    }

    /// A batch of one part, with the columns of the whole.
    pub fn widened(&self, part: &InputFile, batch: &RecordBatch) -> Result<RecordBatch> {
        let broken = &broken(&part.name, "table");
        let batch = &part.with_partitions(batch).map_err(broken)?;
        let column = |(own, field): (&Option<usize>, &FieldRef)| match *own {
            None => Ok(new_null_array(field.data_type(), batch.num_rows())),
            Some(at) if is_raw_json(field) && !is_raw_json(batch.schema_ref().field(at)) => {
                as_json(batch, at)
            }
            Some(at) => Ok(batch.column(at).clone()),
        };
        let mut columns = part
            .columns
            .iter()
            .zip(self.schema.fields())
            .map(column)
            .collect::<Result<Vec<_>>>()?;
        if self.names_files {
            columns.push(Arc::new(StringArray::from(vec![part.name.as_str(); batch.num_rows()])));
        }
        RecordBatch::try_new(self.schema.clone(), columns).map_err(broken)
    }
}

fn as_json(batch: &RecordBatch, column: usize) -> Result<ArrayRef> {
    crate::cells::check_text(batch.schema_ref().field(column), batch.column(column))?;
    let mut cells = Cells::new(batch, column)?;
    let json = |row| {
        let mut json = Vec::new();
        cells.write_json(row, &mut json).map(|()| Some(String::from_utf8_lossy(&json).into_owned()))
    };
    Ok(Arc::new((0..batch.num_rows()).map(json).collect::<Result<StringArray>>()?))
}
