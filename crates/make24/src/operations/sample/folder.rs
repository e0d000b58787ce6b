//! A sample as a folder with one file for each side, which Hugging Face's `load_dataset` reads.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf, is_separator};

use arrow_array::cast::AsArray;
use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use make24_sample::{SampleOption, SampleOptions};
use make24_store::{Derivation, Derived};
use make24_tables::{Context, Pending, TableWriter, excerpt};

use crate::operations::{Failure, Result};

/// The sides that `load_dataset` knows by their files' names. The first is that of a sample with no split.
const USUAL_SIDES: [&str; 3] = ["train", "validation", "test"];
/// The data set's card, which names any other sides.
const CARD: &str = "README.md";

pub(super) struct Folder {
    sides: Vec<(String, TableWriter<'static>)>,
    card: Option<Pending>,
    /// The sides and the card of an earlier sample. Left there, they would be loaded with this one.
    replaced: Vec<PathBuf>,
    /// Parquet files that were there already, and stay.
    pub others: Vec<PathBuf>,
}

fn sides_of(options: &SampleOptions) -> Vec<&str> {
    Some(options.side_names()).filter(|sides| !sides.is_empty()).unwrap_or(vec![USUAL_SIDES[0]])
}

/// Whether `file` is a sample, and has the name of one of that sample's sides.
fn is_side_of_a_sample(file: &Path) -> bool {
    let Some(derived) = Derived::of_file(file).filter(|derived| derived.kind == Derivation::Sample)
    else {
        return false;
    };
    let split = derived.setting("options").and_then(|all| all[SampleOption::Split.name()].as_str());
    let mut options = SampleOptions::default();
    split.is_none_or(|split| options.set(SampleOption::Split, split).is_ok())
        && sides_of(&options).iter().any(|side| file.file_stem().is_some_and(|stem| stem == *side))
}

fn card_text<'s>(sides: impl IntoIterator<Item = &'s str>) -> String {
    let listed = |side| format!("  - split: \"{side}\"\n    path: {side}.parquet\n");
    let listed: String = sides.into_iter().map(listed).collect();
    format!("---\nconfigs:\n- config_name: default\n  data_files:\n{listed}---\n")
}

fn sides_in_card(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.trim().strip_prefix("path: ")?.strip_suffix(".parquet"))
}

impl Folder {
    /// Whether `out` names a folder.
    pub fn is_named(out: &Path) -> bool {
        out.to_string_lossy().ends_with(is_separator) || (out.is_dir() && out.extension().is_none())
    }

    /// With `force` it is to replace all that an earlier sample left at `path`, and nothing else.
    pub fn create(path: &Path, options: &SampleOptions, force: bool) -> Result<Self> {
        let sides = sides_of(options);
        if let Some(side) =
            sides.iter().find(|side| !side.chars().all(|c| c.is_alphanumeric() || c == '_'))
        {
            return Err(Failure::SideName(excerpt(side)));
        }
        fs::create_dir_all(path).writing(path)?;
        let files: Vec<_> = sides.iter().map(|side| path.join(format!("{side}.parquet"))).collect();
        let there = path.read_dir().reading(path)?.flatten().map(|entry| entry.path());
        let (mut replaced, others): (Vec<_>, Vec<_>) = there
            .filter(|file| file.extension().is_some_and(|end| end == "parquet"))
            .partition(|file| is_side_of_a_sample(file));
        if let Some(file) = others.iter().find(|file| files.contains(file)) {
            return Err(Failure::NotOfASample(file.clone()));
        }

        let card = path.join(CARD);
        let mut needs_card = sides.iter().any(|side| !USUAL_SIDES.contains(side));
        if card.exists() {
            let text = String::from_utf8_lossy(&fs::read(&card).reading(&card)?).into_owned();
            if text == card_text(sides_in_card(&text)) {
                replaced.push(card.clone());
            } else if BTreeSet::from_iter(sides_in_card(&text)) == sides.iter().copied().collect() {
                needs_card = false;
            } else if needs_card || text.contains("data_files:") {
                return Err(Failure::CardOfOtherSides(card));
            }
        }
        if let Some(file) = replaced.iter().min().filter(|_| !force) {
            return Err(make24_tables::Error::Exists(file.clone()).into());
        }

        let writer = |(side, file): (&&str, &PathBuf)| {
            Result::Ok(((*side).to_owned(), TableWriter::for_new_table(Some(file), force)?))
        };
        Ok(Self {
            sides: sides.iter().zip(&files).map(writer).collect::<Result<_>>()?,
            card: needs_card.then(|| Pending::create(&card, force)).transpose()?,
            replaced,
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
        // The old sides go first, so that a process which is killed here leaves no mix of two samples.
        self.replaced.iter().try_for_each(|file| fs::remove_file(file).writing(file))?;
        let text = card_text(self.sides.iter().map(|(side, _)| side.as_str()));
        self.sides.into_iter().try_for_each(|(_, writer)| writer.finish())?;
        let Some(mut card) = self.card else { return Ok(()) };
        let path = card.path().to_owned();
        card.write_all(text.as_bytes()).writing(&path)?;
        Ok(card.commit()?)
    }
}
