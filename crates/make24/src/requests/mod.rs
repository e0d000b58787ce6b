//! One typed request for each command, which declares each of its options once, with its help.
//!
//! The command line and Python both parse their options into these. A command's operands are not part
//! of its request, since Python gives them as objects and not as text.

mod census;
mod game;
mod hands;
mod sample;
mod user_files;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::error::Error as _;
use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};

use clap::{Args, Command, FromArgMatches};
use make24_census::{Limits, OptionError};

pub use self::census::{
    CensusRequest, CompareRequest, Summarised, SummaryRequest, ThresholdRequest, VerifyRequest,
};
pub use self::game::GameRequest;
pub use self::hands::{ReachRequest, SolveRequest};
pub use self::sample::SampleRequest;
pub use self::user_files::{AnnotateRequest, GradeRequest, TableRequest};

/// Headings of `--help`, for the options that fewer people need.
pub(crate) const RUNNING: &str = "Any command";
pub(crate) const LONG_RUNS: &str = "Long runs";
pub(crate) const READING: &str = "Reading files";
pub(crate) const FINDING: &str = "Finding the answer";
pub(crate) const EXCLUDING: &str = "Leaving hands out";

// The options that every command takes. A doc comment here would replace the help of the program.
#[derive(Args)]
pub struct LimitsRequest {
    /// Worker threads [default: every core]
    #[arg(long, global = true, value_name = "N", help_heading = RUNNING, value_parser = Limits::parse_threads)]
    threads: Option<usize>,
    /// Memory budget, such as 500MB or 4GB [default: half of the machine's]
    #[arg(long, global = true, value_name = "SIZE", help_heading = RUNNING, value_parser = Limits::parse_memory)]
    memory: Option<usize>,
}

impl LimitsRequest {
    pub fn limits(&self) -> Limits {
        Limits { threads: self.threads, memory: self.memory }
    }
}

/// Parses options that are not on a command line. Each has its name, and its text unless it is a flag.
/// The error is the line that the command would print.
pub fn parse<R: Args + 'static>(
    options: impl IntoIterator<Item = (String, Option<OsString>)>,
) -> Result<(R, Limits), String> {
    // A grammar takes far longer to build than a small hand takes to solve.
    static GRAMMARS: Mutex<BTreeMap<TypeId, Command>> = Mutex::new(BTreeMap::new());
    let mut grammars = GRAMMARS.lock().unwrap_or_else(PoisonError::into_inner);
    let grammar = grammars.entry(TypeId::of::<R>()).or_insert_with(|| {
        let grammar = LimitsRequest::augment_args(R::augment_args(Command::new("make24")));
        // Each value is joined to its option, so one that is missing must not take the next option.
        grammar.no_binary_name(true).mut_args(|arg| arg.allow_hyphen_values(false))
    });
    let as_argument = |(name, text): (String, Option<OsString>)| {
        let words = [format!("--{name}").into()].into_iter().chain(text);
        Vec::from_iter(words).join("=".as_ref())
    };
    let parsed = grammar.try_get_matches_from_mut(options.into_iter().map(as_argument)).and_then(
        |matches| {
            Ok((
                R::from_arg_matches(&matches)?,
                LimitsRequest::from_arg_matches(&matches)?.limits(),
            ))
        },
    );
    parsed.map_err(|error| one_line(&error))
}

/// The cause of a mistake in the options.
pub(crate) fn one_line(error: &clap::Error) -> String {
    // Our own readers of values name the option themselves.
    if let Some(cause) = error.source().and_then(|cause| cause.downcast_ref::<OptionError>()) {
        return cause.to_string();
    }
    let text = error.render().to_string();
    let is_cause = |part: &&str| !part.starts_with("Usage:") && !part.starts_with("For more");
    let on_one_line = |part: &str| part.split_whitespace().collect::<Vec<_>>().join(" ");
    let cause: Vec<_> = text.split("\n\n").take_while(is_cause).map(on_one_line).collect();
    format!("{}; see --help", cause.join("; ").trim_start_matches("error: "))
}
