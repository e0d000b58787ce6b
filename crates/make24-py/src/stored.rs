//! The functions that read stored censuses.

use std::path::PathBuf;

use make24::operations::census;
use make24::operations::stored::read::read as read_census;
use make24::requests::{CompareRequest, GameRequest, SummaryRequest, VerifyRequest};
use make24_store::Location;
use pyo3::prelude::*;

use crate::arrow::batches_of;
use crate::waiting::watched;
use crate::{Keywords, Rows, Watcher, collected, written};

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
pub fn merge(path: PathBuf, keywords: Keywords<()>, watcher: Watcher<'_, '_>) -> PyResult<Rows> {
    watched(watcher, keywords.1, move |job| census::merge(&path, job).map(written))
}

#[pyfunction]
pub fn summary(
    censuses: Vec<Census>,
    keywords: Keywords<SummaryRequest>,
    watcher: Watcher<'_, '_>,
) -> PyResult<Rows> {
    let censuses = Vec::from_iter(censuses.into_iter().map(|census| census.0));
    let Keywords(request, limits) = keywords;
    watched(watcher, limits, move |job| request.run(&censuses, job).map(written))
}

#[pyfunction]
pub fn verify(
    census: Census,
    keywords: Keywords<VerifyRequest>,
    watcher: Watcher<'_, '_>,
) -> PyResult<Rows> {
    watched(watcher, keywords.1, move |job| keywords.0.run(census.0, job).map(written))
}

#[pyfunction]
pub fn read(
    path: PathBuf,
    keywords: Keywords<GameRequest>,
    watcher: Watcher<'_, '_>,
) -> PyResult<Rows> {
    let Keywords(game, limits) = keywords;
    watched(watcher, limits, move |job| read_census(&path, &game.0, job).map(collected))
}

/// Gives the rows in which two censuses differ, unless they are to be written.
#[pyfunction]
pub fn compare(
    censuses: [Census; 2],
    keywords: Keywords<CompareRequest>,
    watcher: Watcher<'_, '_>,
) -> PyResult<Rows> {
    let (censuses, Keywords(request, limits)) = (censuses.map(|census| census.0), keywords);
    watched(watcher, limits, move |job| match &request.out {
        Some(path) => request.open(censuses)?.write(Some(path), request.force, job).map(written),
        None => request.open(censuses)?.collect(job).map(collected),
    })
}
