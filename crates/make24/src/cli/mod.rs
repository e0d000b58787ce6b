//! The command line: parses, dispatches, prints, and sets the exit status.

pub(crate) mod args;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Parser;
use clap::error::ErrorKind;
use make24_census::{GameOptions, Progress, Resources, parse_range};
use make24_core::{Error, Exact, Result, refuse};
use make24_store::Context;
use num_rational::BigRational;
use serde_json::json;

use self::args::{Cli, Command, GradeArgs, HandArgs};
use self::terminal::{Terminal, catch_interrupts};
use crate::census::{self, Written};
use crate::checker::Grader;
use crate::hand::{self, Listing};
use crate::report::Report;
use crate::user_files::{self, Annotator, Marker};
use crate::{cards, construct, reproduce, summary, threshold, verify};

/// Runs the `make24` command with these arguments, the program's name first, and returns its exit
/// status. A command that writes files takes over Ctrl-C for the rest of the process.
///
/// ```
/// assert_eq!(make24::run(["make24", "solve", "1", "1", "1", "1"]), 1);
/// ```
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let outcome = match Cli::try_parse_from(args) {
        Ok(cli) => run_parsed(&cli),
        Err(error)
            if error.use_stderr()
                && error.kind() != ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
        {
            Err(args::one_line(&error))
        }
        Err(help) => {
            _ = help.print();
            return if help.use_stderr() { 2 } else { 0 };
        }
    };
    outcome.unwrap_or_else(|error| {
        _ = writeln!(io::stderr(), "make24: {}", error.to_string().replace(['\r', '\n'], " "));
        match error {
            Error::Io(_) => 3,
            Error::Cancelled => 130,
            _ => 2,
        }
    })
}

fn run_parsed(cli: &Cli) -> Result<u8> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let resources = cli.resources(Arc::clone(&interrupted).into())?;
    let report =
        match execute(cli, &resources, &Terminal::default(), &|| catch_interrupts(&interrupted)) {
            // With no signal, it was a reader such as `head` that had enough.
            Err(Error::Cancelled) if resources.cancel.check().is_ok() => return Ok(0),
            report => report?,
        };
    let mut out = io::BufWriter::new(io::stdout().lock());
    let printed = if cli.json {
        writeln!(out, "{:#}", report.json)
    } else {
        report.lines.iter().try_for_each(|line| writeln!(out, "{line}"))
    };
    match printed.and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Io(format!("cannot write standard output: {error}")))
        }
        _ => Ok(report.no.into()),
    }
}

/// Runs a command. `before_writing` is called once its input is read and files are about to be made.
pub fn execute(
    cli: &Cli,
    resources: &Resources,
    progress: &dyn Progress,
    before_writing: &dyn Fn(),
) -> Result<Report> {
    let table_out = |table: &args::TableArgs| match &table.out {
        Some(path) if path != Path::new("-") => {
            before_writing();
            Ok(())
        }
        _ if cli.json => refuse!(
            "--json prints a summary where the table would go; send the table to a file with --out, such as x.jsonl"
        ),
        _ => Ok(()),
    };
    match &cli.command {
        Command::Census(args) => {
            let shard = args.shard.as_deref().map(census::parse_shard).transpose()?;
            let planned = args.plan(resources.clone(), progress)?;
            before_writing();
            Ok(census::write(&planned, args.out.as_deref(), shard, args.force, progress)?
                .report(&planned.game, planned.columns))
        }
        Command::Merge { dir } => {
            before_writing();
            let merged = make24_store::merge(dir, resources.clone(), progress)?;
            Ok(Written { path: dir.clone(), summary: Some(merged.summary) }
                .report(&merged.game, merged.columns))
        }
        Command::Solve { hand, explain, limit, count } => {
            let (game, cards) = hand.game.with_hand(&hand.hand.join(" "))?;
            let limit = limit.unwrap_or(if game.targets.len() > 1 { 1 } else { usize::MAX });
            let solved = hand::solve(
                game.rules,
                &cards,
                &game.targets,
                Listing { limit, always_count: *count },
                resources,
            )?;
            Ok(hand::solve_report(&solved, &game.rules, *explain))
        }
        Command::Reach { hand, whole, range } => reach(hand, *whole, range.as_deref(), resources),
        Command::Summary { stored, top } => {
            summary::summarise(&stored.path, &stored.game.options(), *top, &resources.cancel)
        }
        Command::Verify { stored, sample, seed } => verify::verify(
            &stored.path,
            &stored.game.options(),
            *sample,
            *seed,
            resources,
            progress,
        ),
        Command::Reproduce { filter, all, claims } => {
            reproduce::reproduce(claims.as_deref(), filter, *all, resources, progress)
        }
        Command::Threshold { game, max_cards, limit } => Ok(threshold::report(&threshold::find(
            &game.for_given_hands()?,
            max_cards.map(usize::from),
            *limit,
            resources,
            progress,
        )?)),
        Command::Construct { hand, explain, deck } => construct(hand, *explain, deck.clone()),
        Command::Annotate(args) => {
            let (game, choices) =
                (args.game.for_given_hands()?, args.table.choices(&args.game, None));
            let annotator = Annotator::new(&game, args.columns.as_deref(), resources)?;
            let table = user_files::open(&args.file, &choices, progress)?;
            table_out(&args.table)?;
            user_files::process(
                &table,
                (args.table.out.as_deref(), args.table.force),
                annotator,
                (&game, &choices),
                resources,
                progress,
            )
        }
        Command::Grade(args @ GradeArgs { file: Some(file), .. }) => {
            let (game, choices) = (
                args.game.for_given_hands()?,
                args.table.choices(&args.game, args.answer_column.as_deref()),
            );
            let table = user_files::open(file, &choices, progress)?;
            table_out(&args.table)?;
            user_files::process(
                &table,
                (args.table.out.as_deref(), args.table.force),
                Marker::new(&game),
                (&game, &choices),
                resources,
                progress,
            )
        }
        Command::Grade(args) => {
            let (game, cards) = args.game.with_hand(args.hand.as_deref().unwrap_or_default())?;
            let verdict = Grader::new(&game).grade(
                &cards,
                game.single_target()?,
                args.answer.as_deref().unwrap_or_default(),
            );
            let value =
                verdict.value.as_ref().map_or(String::new(), |value| format!(", value {value}"));
            let line = format!(
                "{}: {}{value}",
                if verdict.valid { "valid" } else { "invalid" },
                verdict.reason
            );
            Ok(Report { lines: vec![line], no: !verdict.valid, json: json!(verdict) })
        }
    }
}

/// `--target` is one more filter here.
fn reach(
    args: &HandArgs,
    whole: bool,
    range: Option<&str>,
    resources: &Resources,
) -> Result<Report> {
    let (game, cards) = args.game.with_hand(&args.hand.join(" "))?;
    let range = range.map(|text| parse_range("--range", text)).transpose()?;
    let range = range.map(|range| {
        BigRational::from_integer((*range.start()).into())
            ..=BigRational::from_integer((*range.end()).into())
    });
    let keep = |value: &Exact| {
        let value = value.to_rational();
        let is_target = || {
            value.is_integer()
                && value
                    .numer()
                    .try_into()
                    .is_ok_and(|whole| game.targets.binary_search(&whole).is_ok())
        };
        (!whole || value.is_integer())
            && range.as_ref().is_none_or(|range| range.contains(&value))
            && (!args.game.has_target() || is_target())
    };
    Ok(hand::reach_report(&cards, &hand::reach(game.rules, &cards, &keep, resources)?))
}

fn construct(words: &[String], explain: bool, deck: Option<String>) -> Result<Report> {
    let letters = GameOptions { deck, ..GameOptions::default() }.resolve()?.letters;
    let mut text = words.join(" ").into_bytes();
    if text.is_empty() || text == b"-" {
        text.clear();
        io::stdin().read_to_end(&mut text).reading(Path::new("standard input"))?;
    }
    let cards = cards::parse_cards(&String::from_utf8_lossy(&text), letters);
    let cards = cards.map_err(|error| {
        Error::Refused(format!("{error}; `construct` takes 1..10, and `make24 solve` any hand"))
    })?;
    let made = construct::construct(&cards, explain)?;
    let expression = made.expression.to_string();
    let json = json!({ "cards": cards.len(), "expression": expression, "steps": explain.then_some(&made.explanation) });
    Ok(Report {
        lines: made.explanation.into_iter().chain([expression]).collect(),
        json,
        no: false,
    })
}
