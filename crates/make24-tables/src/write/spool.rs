//! `rust_xlsxwriter` keeps a sheet's rows in a temporary file, and panics if it cannot write that.
//! This turns those panics, and no others, into errors.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Once;

use crate::{IoError, Result};

/// The system's words, if the panic is an unwrapped `io::Error`.
fn system_error(payload: &(dyn std::any::Any + Send)) -> Option<std::io::Error> {
    let (_, rest) = payload.downcast_ref::<String>()?.split_once("Os { code: ")?;
    Some(std::io::Error::from_raw_os_error(rest.split_once(',')?.0.parse().ok()?))
}

/// Runs `work`, which writes to the workbook that is to be at `path`.
pub(super) fn spooling(path: &Path, work: impl FnOnce() -> Result<()>) -> Result<()> {
    static QUIETENED: Once = Once::new();
    QUIETENED.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let is_spool = panic.location().is_some_and(|at| at.file().contains("rust_xlsxwriter"));
            if !is_spool || system_error(panic.payload()).is_none() {
                report(panic);
            }
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let Some(cause) = system_error(&*payload) else { panic::resume_unwind(payload) };
        Err(IoError::Temporary(format!("{cause}, for the rows of {}", path.display())).into())
    })
}
