//! A run whose shards are done on other machines.

use std::path::PathBuf;

use make24::operations::allocator::release_memory;
use make24::operations::census::Begun;
use make24::requests::CensusRequest;
use make24_store::Run;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::waiting::watched;
use crate::{Keywords, raised};

/// Begins the run at `path`, or takes up the one there. Returns its ticket, how many shards it has,
/// and those that are missing.
#[pyfunction]
pub fn begin_shards(
    path: PathBuf,
    shards: Option<u32>,
    usual_shards: u32,
    keywords: Keywords<CensusRequest>,
    watcher: &Bound<'_, PyAny>,
) -> PyResult<(String, u32, Vec<u32>)> {
    let Keywords(request, limits) = keywords;
    let begun = watched(watcher, limits, move |job| {
        request.spec()?.begin(&path, shards, usual_shards, request.force, job)
    });
    begun.map(|Begun { ticket, shards, missing }| (ticket, shards, missing))
}

/// Does one shard in the empty folder `scratch`, and returns its files.
#[pyfunction]
pub fn run_shard<'py>(
    ticket: String,
    index: u32,
    scratch: PathBuf,
    keywords: Keywords<CensusRequest>,
    watcher: &Bound<'py, PyAny>,
) -> PyResult<Vec<(String, Bound<'py, PyBytes>)>> {
    let Keywords(CensusRequest { method, .. }, limits) = keywords;
    let files = watched(watcher, limits, move |job| {
        Ok(Run::shard_files(&ticket, index, &scratch, method, job.resources.clone(), job.progress)?)
    });
    let copy = |(name, content): (String, Vec<u8>)| (name, PyBytes::new(watcher.py(), &content));
    let files = files.map(|files| files.into_iter().map(copy).collect());
    release_memory();
    files
}

/// Puts the files of one shard in the run at `path`.
#[pyfunction]
pub fn receive_shard(
    py: Python<'_>,
    path: PathBuf,
    index: u32,
    files: Vec<(String, Bound<'_, PyBytes>)>,
) -> PyResult<()> {
    let files: Vec<_> =
        files.iter().map(|(name, content)| (name.clone(), content.as_bytes())).collect();
    py.detach(|| make24_store::receive_shard(&path, index, &files)).map_err(raised)
}
