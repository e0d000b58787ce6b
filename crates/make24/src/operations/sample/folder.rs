//! A sample as a folder with one file for each side, which Hugging Face's `load_dataset` reads.

use std::io::Write;
use std::path::{Path, PathBuf, is_separator};

use arrow_array::cast::AsArray;
use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use make24_tables::{Context, Pending, TableWriter, excerpt};

use crate::operations::{Failure, Result};

/// The sides that `load_dataset` knows by their files' names. The first is that of a sample with no split.
const USUAL_SIDES: [&str; 3] = ["train", "validation", "test"];
/// The data set's card, which names any other sides.
const CARD: &str = "README.md";

pub(super) struct Folder {
    sides: Vec<(String, TableWriter<'static>)>,
    card: Option<Pending>,
    /// Parquet files that were there already, and stay.
    pub others: Vec<PathBuf>,
}

impl Folder {
    /// Whether `out` names a folder.
    pub fn is_named(out: &Path) -> bool {
        out.to_string_lossy().ends_with(is_separator) || (out.is_dir() && out.extension().is_none())
    }

    pub fn create(path: &Path, sides: &[&str], force: bool) -> Result<Self> {
        let sides = if sides.is_empty() { &USUAL_SIDES[..1] } else { sides };
        if let Some(side) =
            sides.iter().find(|side| !side.chars().all(|c| c.is_alphanumeric() || c == '_'))
        {
            return Err(Failure::SideName(excerpt(side)));
        }
        std::fs::create_dir_all(path).writing(path)?;
        let files: Vec<_> = sides.iter().map(|side| path.join(format!("{side}.parquet"))).collect();
        let there = path.read_dir().reading(path)?.flatten().map(|entry| entry.path());
        let others = there
            .filter(|file| {
                file.extension().is_some_and(|end| end == "parquet") && !files.contains(file)
            })
            .collect();
        let writer = |(side, file): (&&str, &PathBuf)| {
            Result::Ok(((*side).to_owned(), TableWriter::for_new_table(Some(file), force)?))
        };
        let needs_card = sides.iter().any(|side| !USUAL_SIDES.contains(side));
        Ok(Self {
            sides: sides.iter().zip(&files).map(writer).collect::<Result<_>>()?,
            card: needs_card.then(|| Pending::create(&path.join(CARD), force)).transpose()?,
            others,
        })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        for (side, writer) in &mut self.sides {
            let of_side = batch.column_by_name("split").map(|names| {
                let is_kept =
                    BooleanArray::from_unary(names.as_string::<i32>(), |name| name == side);
                filter_record_batch(batch, &is_kept).expect("there is a flag for each row")
            });
            writer.write_new(of_side.as_ref().unwrap_or(batch))?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let listed = self
            .sides
            .iter()
            .map(|(side, _)| format!("  - split: \"{side}\"\n    path: {side}.parquet\n"));
        let text = format!(
            "---\nconfigs:\n- config_name: default\n  data_files:\n{}---\n",
            listed.collect::<String>()
        );
        self.sides.into_iter().try_for_each(|(_, writer)| writer.finish())?;
        let Some(mut card) = self.card else { return Ok(()) };
        let path = card.path().to_owned();
        card.write_all(text.as_bytes()).writing(&path)?;
        Ok(card.commit()?)
    }
}
