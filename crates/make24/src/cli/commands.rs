//! Calls each command's operation, and prints its result.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use make24_census::{GameOption, GameOptions, RuleLimits, check_budget};
use make24_core::{Timings, Wanted, check_size, hand_text};
use make24_store::Location;
use make24_tables::{ColumnChoices, Context, FileChoices};
use serde::Serialize;

use super::args::{Cli, Command, GradeOperands, OfHand};
use super::interrupts::Interrupts;
use super::printer::{Printer, Streamed};
use super::render;
use crate::operations::census::{self, Output};
use crate::operations::census_table::CensusTable;
use crate::operations::grader::{Grader, NEEDS_NEG, Tracing, allowance};
use crate::operations::one_hand::moves::Mover;
use crate::operations::one_hand::targets::TargetTally;
use crate::operations::one_hand::{reach, solve};
use crate::operations::threshold::Threshold;
use crate::operations::user_files::{Annotator, Appender, Grading, Marker, Reading};
use crate::operations::{Failure, Job, Result, construct, reproduce};
use crate::requests::{
    CensusRequest, ReachRequest, SampleRequest, SolveRequest, Summarised, SummaryRequest,
    TableRequest, ThresholdRequest,
};

/// Whether the answer was "no": unsolvable, invalid, or a mismatch.
pub(super) enum Answer {
    Yes,
    No,
}

impl Answer {
    fn yes_if(condition: bool) -> Self {
        if condition { Self::Yes } else { Self::No }
    }
}

/// The file that `--out` names, or `None` for standard output.
fn file_of(out: Option<&Path>) -> Option<&Path> {
    out.filter(|path| *path != Path::new("-"))
}

impl Command {
    pub(super) fn prints_as_it_goes(&self) -> bool {
        let out = match self {
            Self::Annotate { request, .. } => &request.table.out,
            Self::Grade(operands) => &operands.request.table.out,
            Self::Solve(OfHand { request, .. }) if request.columns.is_some() => &request.out,
            Self::Sample { request, .. } => &request.out,
            Self::Census(request) if request.out.is_some() => &request.out,
            _ => return false,
        };
        file_of(out.as_deref()).is_none()
    }
}

pub(super) struct Invocation<'a> {
    pub cli: &'a Cli,
    pub job: Job<'a>,
    pub interrupts: &'a Interrupts,
    pub printer: Printer<'a>,
}

impl Invocation<'_> {
    /// Prints a result as JSON, or as `render` writes it.
    fn print<T: Serialize>(
        &self,
        result: &T,
        render: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
    ) -> Result<()> {
        if self.cli.json {
            self.printer.json(result)
        } else {
            self.printer.text(|out| render(out, result).map_err(Failure::Stdout))
        }
    }

    pub fn execute(&self) -> Result<Answer> {
        let job = self.job;
        if let Some(path) = &self.cli.timings {
            Timings::replace(&std::fs::read_to_string(path).reading(path)?)
                .map_err(Failure::Timings)?;
        }
        match &self.cli.command {
            Command::Census(request) => self.census(request)?,
            Command::Sample { puzzles, exclude, request } => {
                self.sample(*puzzles, exclude, request)?
            }
            Command::Merge { dir } => {
                self.interrupts.catch(true);
                self.print(&census::merge(dir, job)?, render::census::written)?;
            }
            Command::Solve(OfHand { hand, request }) => {
                return self.solve(&hand.join(" "), request);
            }
            Command::Moves(OfHand { hand, request }) => {
                let (game, cards) = request.with_hand(&hand.join(" "))?;
                let moves =
                    Mover::new(&game, job)?.moves(&[(cards, game.single_target()?)])?.remove(0);
                self.print(&moves, render::hands::moves)?;
                return Ok(Answer::yes_if(moves.solvable == Some(true)));
            }
            Command::Reach(OfHand { hand, request }) => self.reach(&hand.join(" "), request)?,
            Command::Summary { paths, request } => self.summary(paths, request)?,
            Command::Compare { a, b, request } => {
                let comparer = request.open([a, b].map(Location::from))?;
                self.interrupts.catch(false);
                let compared = comparer.write(request.out.as_deref(), request.force, job)?;
                self.print(&compared, render::compare::comparison)?;
            }
            Command::Verify { path, request } => {
                let reports = request.run(path.into(), job)?;
                self.print(&reports, render::verify::reports)?;
                return Ok(Answer::yes_if(reports.are_ok()));
            }
            Command::Reproduce { filter, all, claims } => {
                let reproduced = reproduce::reproduce(claims.as_deref(), filter, *all, job)?;
                self.print(&reproduced, render::checks::reproduced)?;
                return Ok(Answer::yes_if(reproduced.mismatches == 0));
            }
            Command::Threshold(request) => return self.threshold(request),
            Command::Construct { hand, explain, deck } => {
                self.construct(hand, *explain, deck.as_deref())?
            }
            Command::Annotate { files, request } => {
                let reading = request.table.reading(ColumnChoices::default())?;
                self.extend::<Annotator>(
                    files,
                    &request.table,
                    &reading,
                    request.columns.unwrap_or_default(),
                )?;
            }
            Command::Grade(request) => return self.grade(request),
        }
        Ok(Answer::Yes)
    }

    fn census(&self, request: &CensusRequest) -> Result<()> {
        if let Some(table) = request.table()? {
            return self.census_table(&table, request);
        }
        let spec = request.spec()?;
        if request.list {
            self.interrupts.catch(false);
            let listed = spec.write_list(request.out.as_deref(), request.force, self.job)?;
            return self.print(&listed, render::census::listed);
        }
        let output = Output::of(request.out.as_deref(), request.shard, &spec)?;
        if request.dry_run {
            let forecast = spec.forecast(&output, self.cli.limits.limits(), self.job)?;
            return self.print(&forecast, render::census::forecast);
        }
        self.interrupts.catch(!matches!(output, Output::File(..)));
        self.print(&spec.write(&output, request.force, self.job)?, render::census::written)
    }

    fn census_table(&self, table: &CensusTable, request: &CensusRequest) -> Result<()> {
        if request.dry_run {
            return self.print(&table.forecast(self.job)?, render::census::forecasts);
        }
        let path = request.out.clone().unwrap_or_else(|| table.default_path());
        let write = |out| table.write(out, request.force, self.job);
        self.write_table(file_of(Some(&path)), write, render::census::tabulated).map(drop)
    }

    /// Writes a table to a file, and prints its totals. Beside a table on standard output, those are notes.
    fn write_table<'p, T: Serialize>(
        &self,
        out: Option<&'p Path>,
        write: impl FnOnce(Option<&'p Path>) -> Result<T>,
        render: impl FnOnce(&mut dyn Write, &T) -> io::Result<()>,
    ) -> Result<T> {
        match out {
            Some(_) => self.interrupts.catch(false),
            None if self.cli.json => return Err(Failure::JsonOverTable),
            None => {}
        }
        let (totals, mut text) = (write(out)?, Vec::new());
        if out.is_some() {
            return self.print(&totals, render).map(|()| totals);
        }
        render(&mut text, &totals).map_err(Failure::Stdout)?;
        let lines = String::from_utf8_lossy(&text);
        lines
            .lines()
            .for_each(|line| self.job.progress.note(line.strip_prefix("  ").unwrap_or(line)));
        Ok(totals)
    }

    fn threshold(&self, request: &ThresholdRequest) -> Result<Answer> {
        let is_compact = request.targets()? > 1 && request.out.is_none() && !self.cli.json;
        let show = |line: String| self.printer.line(&line);
        is_compact.then(render::checks::threshold_heading).into_iter().for_each(show);
        let settled = |found: &Threshold| {
            is_compact.then(|| render::checks::threshold_row(found)).into_iter().for_each(show)
        };
        let run = |_| request.run(&settled, self.job);
        let all = match &request.out {
            Some(path) => self.write_table(file_of(Some(path)), run, |out, all| {
                render::checks::threshold_totals(out, all)?;
                file_of(Some(path))
                    .iter()
                    .try_for_each(|path| writeln!(out, "written to {}", path.display()))
            })?,
            None => {
                let all = run(None)?;
                match &all[..] {
                    [only] => self.print(only, render::checks::threshold)?,
                    _ => self.print(&all, |out, all| render::checks::threshold_totals(out, all))?,
                }
                all
            }
        };
        Ok(Answer::yes_if(all.iter().all(|found| found.threshold.is_some())))
    }

    fn sample(&self, puzzles: usize, exclude: &[PathBuf], request: &SampleRequest) -> Result<()> {
        let (out, job) = (file_of(request.out.as_deref()), self.job);
        let sampler = request.sampler(puzzles, exclude, &[], job)?;
        if request.dry_run {
            return self.print(&sampler.forecast(out, job)?, render::sample::forecast);
        }
        let write = |out| sampler.write(out, request.force, job);
        self.write_table(out, write, render::sample::sampled).map(drop)
    }

    fn summary(&self, paths: &[PathBuf], request: &SummaryRequest) -> Result<()> {
        let summarised =
            request.run(&Vec::from_iter(paths.iter().map(Location::from)), self.job)?;
        self.print(&summarised, |out, summarised| match (summarised, &request.out) {
            (Summarised::One(described), _) => {
                render::summary::described(out, described, request.top)
            }
            (_, Some(path)) => writeln!(out, "written to {}", path.display()),
            (Summarised::Table(table), None) => render::summary::rate_table(out, table),
            (Summarised::Grid(grid), None) => render::summary::rate_grid(out, grid),
        })
    }

    fn solve(&self, hand: &str, request: &SolveRequest) -> Result<Answer> {
        let (game, cards) = request.game.with_hand(hand)?;
        solve::hint_of_digits(&game, &cards).iter().for_each(|hint| self.job.progress.note(hint));
        if request.out.is_some() || request.columns.is_some() {
            let table = request.table(&game, &cards);
            let write = |out| table.write(out, request.force, self.job);
            let tally =
                self.write_table(file_of(request.out.as_deref()), write, render::hands::tally)?;
            return Ok(Answer::yes_if(tally.missed.is_empty()));
        }
        let mut solving = solve::solve(&game, &cards, request.listing(), self.job)?;
        let first = solving.next().expect("a game has a target")?;
        let style = render::hands::Style {
            rules: &game.rules,
            explain: request.explain,
            is_only_target: game.targets.len() == 1,
            can_count: check_size(&game.rules, Wanted::ALL, cards.len()).is_ok(),
        };
        if style.is_only_target {
            self.print(&first, |out, solved| render::hands::solved(out, solved, &style))?;
            return Ok(Answer::yes_if(first.solvable));
        }
        let mut tally = TargetTally::new(&cards, &game.rules);
        let mut all = [Ok(first)].into_iter().chain(solving).inspect(|solved| {
            solved.iter().for_each(|solved| tally.add(solved.exact_target, solved.solvable));
        });
        if self.cli.json {
            let all = Streamed::new(all);
            all.explain(self.printer.json(&all))?;
        } else {
            self.printer.text(|out| {
                all.try_for_each(|solved| {
                    render::hands::solved(out, &solved?, &style).map_err(Failure::Stdout)
                })
            })?;
            self.print(&tally, render::hands::tally)?;
        }
        Ok(Answer::yes_if(tally.missed.is_empty()))
    }

    fn reach(&self, hand: &str, request: &ReachRequest) -> Result<()> {
        #[derive(Serialize)]
        struct Keys<'a, V> {
            hand: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            limits: Option<RuleLimits>,
            values: &'a V,
        }
        let (game, cards) = request.game.with_hand(hand)?;
        let (hand, filter) = (&hand_text(&cards), request.filter());
        let limits = RuleLimits::of(&game.rules);
        reach::reach(&game, &cards, &filter, self.job, |values| {
            let wanted = values.iter().take_while(|_| !self.printer.has_lost_reader());
            if !self.cli.json {
                return self
                    .printer
                    .text(|out| render::hands::reached(out, hand, values, wanted, limits));
            }
            let values = &Streamed::new(wanted);
            values.explain(self.printer.json(&Keys { hand, limits, values }))
        })
    }

    fn construct(&self, words: &[String], explain: bool, deck: Option<&str>) -> Result<()> {
        let mut options = GameOptions::default();
        deck.into_iter().try_for_each(|name| options.set(GameOption::Deck, name))?;
        let letters = options.resolve()?.letters;
        let mut text = words.join(" ").into_bytes();
        if text.is_empty() || text == b"-" {
            text.clear();
            // More than this cannot fit, and is only measured, for the advice.
            let mut fitting = io::stdin().take(self.job.resources.memory as u64 / 4);
            let read = fitting
                .read_to_end(&mut text)
                .and_then(|_| io::copy(&mut io::stdin(), &mut io::sink()));
            let more = read.reading(Path::new("standard input"))?;
            construct::check_length(text.len() + more as usize, explain, self.job)?;
        }
        let made =
            construct::from_text(&String::from_utf8_lossy(&text), letters, explain, self.job)?;
        self.print(&made, render::hands::constructed)
    }

    fn grade(&self, operands: &GradeOperands) -> Result<Answer> {
        let GradeOperands { files, puzzles, answer, request } = operands;
        let grading = request.grading()?;
        let (Some(hand), Some(answer)) = (&request.table.hand, answer) else {
            let mut reading = request.reading()?;
            let open = |path: &PathBuf| {
                reading.open(std::slice::from_ref(path), &FileChoices::default(), self.job)
            };
            reading.puzzles = puzzles.as_ref().map(open).transpose()?;
            self.extend::<Marker>(files, &request.table, &reading, grading)?;
            return Ok(Answer::Yes);
        };
        let (game, cards) = request.table.game.with_hand(hand)?;
        let Grading { finding, columns, .. } = grading;
        let target = game.single_target()?;
        check_budget("grading", self.job.resources, 0)?;
        let answer = finding.reader(false).read(answer.into())?.remove(0);
        let reply = finding.reply(&answer);
        let traced = Grader::within(&game, finding, self.cli.limits.limits()).grade(
            &cards,
            target,
            reply,
            Tracing { detail: true, steps: true },
            allowance(&self.job.resources.cancel),
        )?;
        let is_traced = columns.is_traced();
        traced.warning.iter().for_each(|warning| self.job.progress.note(warning));
        if traced.needs_neg && !is_traced {
            self.job.progress.note(NEEDS_NEG);
        }
        self.print(
            &render::user_files::OneAnswer::new(&traced, is_traced),
            render::user_files::one_answer,
        )?;
        Ok(Answer::yes_if(traced.verdict.valid))
    }

    /// `annotate`, or `grade` of files.
    fn extend<A: Appender<Findings: render::user_files::Findings>>(
        &self,
        files: &[PathBuf],
        request: &TableRequest,
        reading: &Reading,
        options: A::Options,
    ) -> Result<()> {
        let table = reading.open(files, &request.file_choices(), self.job)?;
        let write = |out| reading.write::<A>(&table, options, out, request.force, self.job);
        self.write_table(file_of(request.out.as_deref()), write, render::user_files::extended)
            .map(drop)
    }
}
