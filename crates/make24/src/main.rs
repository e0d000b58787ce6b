//! The `make24` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    make24::run(std::env::args_os()).into()
}
