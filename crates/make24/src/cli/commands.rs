//! Calls each command's operation, and prints its result.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use make24_census::{GameOption, GameOptions, RuleLimits, check_budget};
use make24_core::{Timings, Wanted, check_size, hand_text};
use make24_store::Location;
use make24_tables::{ColumnChoices, Context, FileChoices};
use serde::Serialize;

use super::args::{
    CensusArgs, Cli, Command, GradeArgs, HandArgs, SolveArgs, SummaryArgs, TableArgs,
};
use super::interrupts::Interrupts;
use super::printer::{Printer, Streamed};
use super::render;
use super::sample_args::{ExclusionArgs, SampleArgs};
use crate::operations::census::{self, Order, Output};
use crate::operations::grader::{Finding, Grader, NEEDS_NEG, Tracing, allowance, pattern_of};
use crate::operations::one_hand::moves::Mover;
use crate::operations::one_hand::reach::{self, Filter};
use crate::operations::one_hand::solve::{self, Listing};
use crate::operations::one_hand::targets::{TargetTable, TargetTally};
use crate::operations::sample::Sampler;
use crate::operations::stored::compare::Comparer;
use crate::operations::stored::rates::{RateFile, RateTable};
use crate::operations::stored::summary;
use crate::operations::user_files::{Annotator, Appender, GradeColumns, Grading, Marker, Reading};
use crate::operations::{
    Failure, Job, Result, construct, game_and_hand, reproduce, threshold, verify,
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

impl TableArgs {
    fn file(&self) -> Option<&Path> {
        file_of(self.out.as_deref())
    }

    fn column_choices(&self) -> Result<ColumnChoices> {
        Ok(ColumnChoices {
            hand_pattern: pattern_of("--hand-pattern", self.hand_pattern.as_deref())?,
            target_pattern: pattern_of("--target-pattern", self.target_pattern.as_deref())?,
            hand: self.hand_column.clone(),
            fixed_hand: self.hand.clone(),
            target: self.target_column.clone(),
            target_last: self.target_last,
            ..ColumnChoices::default()
        })
    }

    fn file_choices(&self) -> FileChoices {
        FileChoices {
            encoding: self.encoding.clone(),
            sheet: self.sheet.clone(),
            file_column: self.file_column.clone(),
            output: self.out.clone(),
        }
    }
}

impl Command {
    pub(super) fn prints_as_it_goes(&self) -> bool {
        match self {
            Self::Annotate(args) => args.table.file().is_none(),
            Self::Grade(args) => args.table.file().is_none(),
            Self::Solve(args) => args.columns.is_some() && file_of(args.out.as_deref()).is_none(),
            Self::Sample(args) => file_of(args.out.as_deref()).is_none(),
            _ => false,
        }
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
        match &self.cli.command {
            Command::Census(args) => self.census(args)?,
            Command::Sample(args) => self.sample(args)?,
            Command::Merge { dir } => {
                self.interrupts.catch(true);
                self.print(&census::merge(dir, job)?, render::census::written)?;
            }
            Command::Solve(args) => return self.solve(args),
            Command::Moves(args) => {
                let (game, cards) = game_and_hand(&args.game.read()?, &args.hand.join(" "))?;
                let moves =
                    Mover::new(&game, job)?.moves(&[(cards, game.single_target()?)])?.remove(0);
                self.print(&moves, render::hands::moves)?;
                return Ok(Answer::yes_if(moves.solvable == Some(true)));
            }
            Command::Reach { hand, whole, range } => {
                self.reach(hand, Filter { whole: *whole, range: range.clone(), targets: false })?;
            }
            Command::Summary(args) => self.summary(args)?,
            Command::Compare(args) => {
                let columns = args.columns.unwrap_or_default();
                let comparer = Comparer::open(
                    [&args.a, &args.b].map(Location::from),
                    &args.game.read()?,
                    columns,
                )?;
                self.interrupts.catch(false);
                self.print(
                    &comparer.write(args.out.as_deref(), args.force, job)?,
                    render::compare::comparison,
                )?;
            }
            Command::Verify { stored, sample, seed, full } => {
                let asked = verify::Thoroughness { sample: *sample, seed: *seed, full: *full };
                let verified = verify::verify(
                    &Location::from(&stored.path),
                    &stored.game.read()?,
                    asked,
                    job,
                )?;
                self.print(&verified, render::verify::verified)?;
                return Ok(Answer::yes_if(verified.ok));
            }
            Command::Reproduce { filter, all, claims } => {
                let reproduced = reproduce::reproduce(claims.as_deref(), filter, *all, job)?;
                self.print(&reproduced, render::checks::reproduced)?;
                return Ok(Answer::yes_if(reproduced.mismatches == 0));
            }
            Command::Threshold { game, max_cards, limit } => {
                let game = game.read()?.resolve_for_any_size()?;
                let all = threshold::find(&game, max_cards.map(usize::from), *limit, job)?;
                match &all[..] {
                    [found] => {
                        self.print(found, |out, found| render::checks::threshold(out, found, true))?
                    }
                    _ => self.print(&all, |out, all| {
                        all.iter()
                            .try_for_each(|found| render::checks::threshold(out, found, false))
                    })?,
                }
                return Ok(Answer::yes_if(all.iter().all(|found| found.threshold.is_some())));
            }
            Command::Construct { hand, explain, deck } => {
                self.construct(hand, *explain, deck.as_deref())?
            }
            Command::Annotate(args) => {
                let columns = args.columns.unwrap_or_default();
                let reading = Reading::new(args.game.read()?, args.table.column_choices()?)?;
                self.extend::<Annotator>(&args.files, &args.table, &reading, columns)?;
            }
            Command::Grade(args) => return self.grade(args),
        }
        Ok(Answer::Yes)
    }

    fn census(&self, args: &CensusArgs) -> Result<()> {
        if let Some(path) = &args.timings {
            Timings::replace(&std::fs::read_to_string(path).reading(path)?)
                .map_err(Failure::Timings)?;
        }
        let game = args.game.read()?.resolve()?;
        let (columns, by) = (args.columns.unwrap_or_default(), args.by.unwrap_or_default());
        let order = Order { game, columns, by, method: args.method };
        if args.list {
            self.interrupts.catch(false);
            let listed = order.write_list(args.out.as_deref(), args.force, self.job)?;
            return self.print(&listed, render::census::listed);
        }
        let output = Output::of(args.out.as_deref(), args.shard, &order)?;
        if args.dry_run {
            let forecast = order.forecast(&output, self.cli.limits(), self.job)?;
            return self.print(&forecast, render::census::forecast);
        }
        self.interrupts.catch(!matches!(output, Output::File(..)));
        self.print(&order.write(&output, args.force, self.job)?, render::census::written)
    }

    fn sample(&self, args: &SampleArgs) -> Result<()> {
        let (out, job) = (file_of(args.out.as_deref()), self.job);
        if out.is_none() && self.cli.json {
            return Err(Failure::JsonOverTable);
        }
        let mut sampler = Sampler::new(args.puzzles, &args.game.0, args.options.read()?)?;
        let ExclusionArgs { exclude, hand_column, target_last, encoding, sheet } = &args.exclusions;
        let choices = ColumnChoices {
            hand: hand_column.clone(),
            target_last: *target_last,
            ..ColumnChoices::default()
        };
        let files = FileChoices {
            encoding: encoding.clone(),
            sheet: sheet.clone(),
            ..FileChoices::default()
        };
        for path in exclude {
            sampler.exclusions.add_file(path.clone(), &files, &choices, job)?;
        }
        if out.is_none() {
            let sampled = sampler.write(None, args.force, job)?;
            render::sample::totals(&sampled)
                .iter()
                .for_each(|line| job.progress.note(line.trim_start()));
            return Ok(());
        }
        self.interrupts.catch(false);
        self.print(&sampler.write(out, args.force, job)?, render::sample::sampled)
    }

    fn summary(&self, args: &SummaryArgs) -> Result<()> {
        let (options, top) = (args.game.read()?, args.top);
        let censuses: Vec<_> = args.paths.iter().map(Location::from).collect();
        if let ([census], false, None) = (&censuses[..], args.table, &args.out) {
            let described = summary::describe(census, &options, top, self.job)?;
            return self.print(&described, |out, described| {
                render::summary::described(out, described, top)
            });
        }
        let file =
            args.out.as_deref().map(|path| RateFile::create(path, args.force)).transpose()?;
        let table = RateTable::read(&censuses, &options, self.job)?;
        file.map(|file| file.write(&table)).transpose()?;
        self.print(&table, |out, table| match &args.out {
            Some(path) => writeln!(out, "written to {}", path.display()),
            None => render::summary::rates(out, table),
        })
    }

    /// `solve` with a row for each target.
    fn tabulate(&self, table: &TargetTable<'_>, out: Option<&Path>, force: bool) -> Result<Answer> {
        match out {
            Some(_) => self.interrupts.catch(false),
            None if self.cli.json => return Err(Failure::JsonOverTable),
            None => {}
        }
        let tally = table.write(out, force, self.job)?;
        match out {
            Some(_) => self.print(&tally, render::hands::tally)?,
            None => render::hands::tally_lines(&tally)
                .iter()
                .for_each(|line| self.job.progress.note(line)),
        }
        Ok(Answer::yes_if(tally.missed.is_empty()))
    }

    fn solve(&self, args: &SolveArgs) -> Result<Answer> {
        let (game, cards) = game_and_hand(&args.hand.game.read()?, &args.hand.hand.join(" "))?;
        if args.out.is_some() || args.columns.is_some() {
            let table = TargetTable {
                game: &game,
                cards: &cards,
                columns: args.columns.unwrap_or_default(),
                always_count: args.count,
            };
            return self.tabulate(&table, file_of(args.out.as_deref()), args.force);
        }
        let (listing, explain) =
            (Listing { limit: args.limit, always_count: args.count }, args.explain);
        let mut solving = solve::solve(&game, &cards, listing, self.job)?;
        let first = solving.next().expect("a game has a target")?;
        let style = render::hands::Style {
            rules: &game.rules,
            explain,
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

    fn reach(&self, args: &HandArgs, filter: Filter) -> Result<()> {
        #[derive(Serialize)]
        struct Keys<'a, V> {
            hand: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            limits: Option<RuleLimits>,
            values: &'a V,
        }
        let options = args.game.read()?;
        let (game, cards) = game_and_hand(&options, &args.hand.join(" "))?;
        let (hand, filter) =
            (&hand_text(&cards), Filter { targets: options.has_target(), ..filter });
        let limits = RuleLimits::of(&game.rules);
        reach::reach(&game, &cards, &filter, self.job, |values| {
            if !self.cli.json {
                return self.printer.text(|out| render::hands::reached(out, hand, values, limits));
            }
            let values = &Streamed::new(values.iter());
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

    fn grade(&self, args: &GradeArgs) -> Result<Answer> {
        let finding =
            Finding::new(args.extract.as_deref(), args.pattern.as_deref(), args.expect_thinking)?;
        let columns = GradeColumns::new(args.columns.as_deref(), args.trace)?;
        let (Some(hand), Some(answer)) = (&args.table.hand, &args.answer) else {
            let (answer, by) = (args.answer_column.clone(), args.by.clone());
            let (on, against) = (args.on.clone(), args.against.clone());
            let choices = ColumnChoices {
                has_answers: true,
                answer,
                by,
                on,
                against,
                ..args.table.column_choices()?
            };
            let mut reading = Reading::new(args.game.read()?, choices)?;
            let open = |path: &PathBuf| {
                reading.open(std::slice::from_ref(path), &FileChoices::default(), self.job)
            };
            reading.puzzles = args.puzzles.as_ref().map(open).transpose()?;
            let grading = Grading { finding, columns, each_answer: args.each_answer };
            self.extend::<Marker>(&args.files, &args.table, &reading, grading)?;
            return Ok(Answer::Yes);
        };
        let (game, cards) = game_and_hand(&args.game.read()?, hand)?;
        let target = game.single_target()?;
        check_budget("grading", self.job.resources, 0)?;
        let answer = finding.reader(false).read(answer.into())?.remove(0);
        let reply = finding.reply(&answer);
        let traced = Grader::within(&game, finding, self.cli.limits()).grade(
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
        args: &TableArgs,
        reading: &Reading,
        options: A::Options,
    ) -> Result<()> {
        let table = reading.open(files, &args.file_choices(), self.job)?;
        match args.file() {
            Some(_) => self.interrupts.catch(false),
            None if self.cli.json => return Err(Failure::JsonOverTable),
            None => {}
        }
        let extended = reading.write::<A>(&table, options, args.file(), args.force, self.job)?;
        if args.file().is_none() {
            render::user_files::totals(&extended)
                .iter()
                .for_each(|line| self.job.progress.note(line));
            return Ok(());
        }
        self.print(&extended, render::user_files::extended)
    }
}
