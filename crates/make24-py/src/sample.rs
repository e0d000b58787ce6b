//! `make24.sample`.

use std::path::PathBuf;

use make24::operations::sample::Sampler;
use make24::operations::{Job, Result};
use make24_tables::{ColumnChoices, FileChoices, Table};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrow::{self, Batches};
use crate::keywords::Keywords;
use crate::waiting::watched;
use crate::{Watcher, json, raised, with_totals};

/// The files and the data frames whose hands are left out.
type Exclude<'py> = (Vec<PathBuf>, Vec<Bound<'py, PyAny>>);

/// A sample whose exclusions have yet to be read.
struct Call {
    sampler: Sampler,
    paths: Vec<PathBuf>,
    frames: Vec<Table>,
    files: FileChoices,
    choices: ColumnChoices,
}

impl Call {
    fn new((paths, frames): Exclude<'_>, keywords: &mut Keywords) -> PyResult<Self> {
        let puzzles = keywords
            .number("n")?
            .ok_or_else(|| PyValueError::new_err("sample takes a number of puzzles"))?;
        Ok(Self {
            sampler: Sampler::new(puzzles, &keywords.spelling()?, keywords.options()?)
                .map_err(raised)?,
            paths,
            frames: frames.iter().map(arrow::import).collect::<PyResult<_>>()?,
            files: FileChoices {
                encoding: keywords.text("encoding")?,
                sheet: keywords.text("sheet")?,
                ..FileChoices::default()
            },
            choices: keywords.column_choices()?,
        })
    }

    fn sampler(self, job: Job<'_>) -> Result<Sampler> {
        let Self { mut sampler, paths, frames, files, choices } = self;
        for path in paths {
            sampler.exclusions.add_file(path, &files, &choices, job)?;
        }
        for frame in frames {
            sampler.exclusions.add_table("a data frame", &frame, &choices, job)?;
        }
        Ok(sampler)
    }
}

/// Draws a sample in memory, and returns it with its totals.
#[pyfunction]
pub fn collect_sample(
    exclude: Exclude<'_>,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<(Batches, String)> {
    let call = Call::new(exclude, &mut keywords)?;
    watched(watcher, keywords.finish()?, move |job| {
        call.sampler(job)?.collect(job).map(with_totals)
    })
}

#[pyfunction]
pub fn write_sample(
    operands: (PathBuf, Exclude<'_>),
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let (out, exclude) = operands;
    let (call, force) = (Call::new(exclude, &mut keywords)?, keywords.flag("force")?);
    watched(watcher, keywords.finish()?, move |job| {
        call.sampler(job)?.write(Some(&out), force, job).map(json)
    })
}
