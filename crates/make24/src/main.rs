//! The `make24` command.

use std::process::ExitCode;

/// Rows and tables come and go in large blocks, which the system allocator would fault in afresh.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    make24::run(std::env::args_os()).into()
}
