//! The command line: parses into the operations, renders their results, and sets the exit status.

mod args;
mod commands;
mod examples;
mod interrupts;
mod printer;
mod render;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use make24_census::Resources;

use self::args::Cli;
use self::commands::{Answer, Invocation};
use self::interrupts::Interrupts;
use self::printer::Printer;
use self::terminal::Terminal;
use crate::Error;
use crate::operations::{Failure, Job};
use crate::requests::one_line;

const SUCCESS: u8 = 0;
const NO: u8 = 1;
const REFUSED: u8 = 2;
const IO_FAILED: u8 = 3;
const INTERRUPTED: u8 = 130;

/// Runs the `make24` command with these arguments, the program's name first, and returns its exit
/// status. A command that writes files takes over Ctrl-C for the rest of the process, and ends the
/// process if it cannot stop within a second.
///
/// ```
/// assert_eq!(make24::run(["make24", "solve", "1", "1", "1", "1"]), 1);
/// ```
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    match Cli::try_parse_from(with_negative_cards(args.into_iter().map(Into::into))) {
        Ok(cli) => run_parsed(&cli),
        Err(help)
            if !help.use_stderr()
                || help.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            _ = help.print();
            if help.use_stderr() { REFUSED } else { SUCCESS }
        }
        Err(error) => fail(&one_line(&error), REFUSED),
    }
}

/// The parser takes `-4` for a value, but `-8/3` and `-4,6` for options. A space before them settles
/// it, in the commands whose operands are cards.
fn with_negative_cards(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    let is_cards = |arg: &str| {
        let size = arg.strip_prefix('-').unwrap_or_default();
        size.starts_with(|c: char| c.is_ascii_digit()) && size.contains(['/', ',', ' '])
    };
    args.scan(false, move |takes_cards, arg| {
        *takes_cards |= ["solve", "moves", "reach"].iter().any(|command| arg == *command);
        Some(match arg.to_str() {
            Some(cards) if *takes_cards && is_cards(cards) => format!(" {cards}").into(),
            _ => arg,
        })
    })
}

/// Each option in the help of `command`, with its help and whether it takes a value. The Python
/// package makes its docstrings from these, and tests its type hints against them.
pub fn option_help(command: &str) -> Vec<(String, String, bool)> {
    let cli = Cli::command();
    let own = cli.find_subcommand(command).into_iter().flat_map(|command| command.get_arguments());
    let shown = own.chain(cli.get_arguments()).filter(|arg| !arg.is_hide_set());
    let describe = |arg: &clap::Arg| {
        Some((
            arg.get_long()?.into(),
            arg.get_help()?.to_string(),
            arg.get_value_names().is_some_and(|_| arg.get_action().takes_values()),
        ))
    };
    shown.filter_map(describe).collect()
}

fn run_parsed(cli: &Cli) -> u8 {
    let interrupts = Interrupts::default();
    let resources = Resources::new(cli.limits.limits(), interrupts.cancel());
    let terminal = Terminal::new(cli.command.prints_as_it_goes());
    let job = Job { resources: &resources, progress: &terminal };
    let invocation =
        Invocation { cli, job, interrupts: &interrupts, printer: Printer::new(&terminal) };
    match terminal.watching(&interrupts, resources.memory, || invocation.execute()) {
        Ok(Answer::Yes) | Err(Failure::Table(make24_tables::Error::ReaderGone)) => SUCCESS,
        Ok(Answer::No) => NO,
        Err(failure) => match Error::from(failure) {
            Error::Cancelled => fail(interrupts.message(), INTERRUPTED),
            Error::Io(line) => fail(&line, IO_FAILED),
            Error::Refused(line) | Error::Damaged(line) => fail(&line, REFUSED),
        },
    }
}

fn fail(line: &str, status: u8) -> u8 {
    _ = writeln!(io::stderr(), "make24: {}", line.replace(['\r', '\n'], " "));
    status
}
