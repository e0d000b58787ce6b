//! The functions that read stored censuses.

use std::path::PathBuf;

use make24::operations;
use make24::operations::stored::compare::Comparer;
use make24::operations::stored::rates::{RateFile, RateTable};
use make24::operations::stored::summary::DEFAULT_TOP;
use make24::operations::verify::Thoroughness;
use make24_store::Location;
use pyo3::prelude::*;

use crate::arrow::{Batches, batches_of};
use crate::keywords::Keywords;
use crate::waiting::watched;
use crate::{Watcher, json, with_totals};

/// A path, or any object with `__arrow_c_stream__`.
pub struct Census(Location);

impl FromPyObject<'_, '_> for Census {
    type Error = PyErr;

    fn extract(census: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let location = census.extract::<PathBuf>().map(Location::Path);
        location.or_else(|_| batches_of(&census).map(Location::Memory)).map(Self)
    }
}

#[pyfunction]
pub fn merge(path: PathBuf, keywords: Keywords, watcher: Watcher<'_, '_>) -> PyResult<String> {
    watched(watcher, keywords.finish()?, move |job| operations::census::merge(&path, job).map(json))
}

#[pyfunction]
pub fn summary(
    census: Census,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let (options, top) = (keywords.game()?, keywords.number("top")?.unwrap_or(DEFAULT_TOP));
    watched(watcher, keywords.finish()?, move |job| {
        operations::stored::summary::describe(&census.0, &options, top, job).map(json)
    })
}

#[pyfunction]
pub fn verify(
    census: Census,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let options = keywords.game()?;
    let asked = Thoroughness {
        sample: keywords.number("sample")?,
        seed: keywords.number("seed")?,
        full: keywords.flag("full")?,
    };
    watched(watcher, keywords.finish()?, move |job| {
        operations::verify::verify(&census.0, &options, asked, job).map(json)
    })
}

#[pyfunction]
pub fn rates(
    censuses: Vec<Census>,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let options = keywords.game()?;
    let (out, force) = (keywords.text("out")?, keywords.flag("force")?);
    let censuses: Vec<_> = censuses.into_iter().map(|census| census.0).collect();
    watched(watcher, keywords.finish()?, move |job| {
        let file = out.map(|path| RateFile::create(path.as_ref(), force)).transpose()?;
        let table = RateTable::read(&censuses, &options, job)?;
        file.map(|file| file.write(&table)).transpose().map(|_| json(table))
    })
}

#[pyfunction]
pub fn read(
    path: PathBuf,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<(Batches, String)> {
    let options = keywords.game()?;
    watched(watcher, keywords.finish()?, move |job| {
        operations::stored::read::read(&path, &options, job).map(with_totals)
    })
}

/// Returns the rows in which two censuses differ, and their totals.
#[pyfunction]
pub fn collect_comparison(
    censuses: [Census; 2],
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<(Batches, String)> {
    let censuses = censuses.map(|census| census.0);
    let (options, columns) =
        (keywords.game()?, keywords.read("columns", str::parse)?.unwrap_or_default());
    watched(watcher, keywords.finish()?, move |job| {
        Comparer::open(censuses, &options, columns)?.collect(job).map(with_totals)
    })
}

#[pyfunction]
pub fn write_comparison(
    operands: (Census, Census, PathBuf),
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let (a, b, out) = operands;
    let (options, columns) =
        (keywords.game()?, keywords.read("columns", str::parse)?.unwrap_or_default());
    let force = keywords.flag("force")?;
    watched(watcher, keywords.finish()?, move |job| {
        Comparer::open([a.0, b.0], &options, columns)?.write(Some(&out), force, job).map(json)
    })
}
