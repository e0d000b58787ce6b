//! The functions that read stored censuses.

use std::path::PathBuf;

use make24::operations;
use make24::operations::compare::Comparer;
use make24::operations::rates::RateTable;
use make24::operations::summary::DEFAULT_TOP;
use make24::operations::verify::Thoroughness;
use pyo3::prelude::*;

use crate::arrow::Batches;
use crate::keywords::Keywords;
use crate::waiting::watched;
use crate::{Watcher, json, with_totals};

#[pyfunction]
pub fn merge(path: PathBuf, keywords: Keywords, watcher: Watcher<'_, '_>) -> PyResult<String> {
    watched(watcher, keywords.finish()?, move |job| operations::census::merge(&path, job).map(json))
}

#[pyfunction]
pub fn summary(
    path: PathBuf,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let (options, top) = (keywords.game()?, keywords.number("top")?.unwrap_or(DEFAULT_TOP));
    watched(watcher, keywords.finish()?, move |job| {
        operations::summary::describe(&path, &options, top, job).map(json)
    })
}

#[pyfunction]
pub fn verify(path: PathBuf, mut keywords: Keywords, watcher: Watcher<'_, '_>) -> PyResult<String> {
    let options = keywords.game()?;
    let asked = Thoroughness {
        sample: keywords.number("sample")?,
        seed: keywords.number("seed")?,
        full: keywords.flag("full")?,
    };
    watched(watcher, keywords.finish()?, move |job| {
        operations::verify::verify(&path, &options, asked, job).map(json)
    })
}

#[pyfunction]
pub fn rates(
    paths: Vec<PathBuf>,
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let options = keywords.game()?;
    watched(watcher, keywords.finish()?, move |job| {
        RateTable::read(&paths, &options, job).map(json)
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
        operations::read::read(&path, &options, job).map(with_totals)
    })
}

/// Returns the rows in which two censuses differ, and their totals.
#[pyfunction]
pub fn collect_comparison(
    paths: [PathBuf; 2],
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<(Batches, String)> {
    let [a, b] = paths;
    let (options, columns) =
        (keywords.game()?, keywords.read("columns", str::parse)?.unwrap_or_default());
    keywords.ignore(&["force"]);
    watched(watcher, keywords.finish()?, move |job| {
        Comparer::open([&a, &b], &options, columns)?.collect(job).map(with_totals)
    })
}

#[pyfunction]
pub fn write_comparison(
    paths: [PathBuf; 3],
    mut keywords: Keywords,
    watcher: Watcher<'_, '_>,
) -> PyResult<String> {
    let [a, b, out] = paths;
    let (options, columns) =
        (keywords.game()?, keywords.read("columns", str::parse)?.unwrap_or_default());
    let force = keywords.flag("force")?;
    watched(watcher, keywords.finish()?, move |job| {
        Comparer::open([&a, &b], &options, columns)?.write(Some(&out), force, job).map(json)
    })
}
