//! The command as a user runs it. One test binary, since each one links Parquet.

mod census;
mod census_tables;
mod commands;
mod compare;
mod definitions;
mod failed_writes;
mod file_formats;
mod format_1;
mod format_2;
mod format_3;
mod format_4;
mod format_5;
mod grading;
mod grading_files;
mod lists;
mod long_jobs;
mod other_weights;
mod partitions;
mod questions;
mod relatives;
mod requests;
mod rule_limits;
mod runs;
mod sample;
mod snapshots;
mod steps;
mod tables;
mod threshold;
mod training_sets;
mod two_readings;
mod user_files;
mod verify;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use make24_census::{Column, Columns};
use serde_json::Value;

/// An empty working directory.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `line` is split at spaces, except between single quotes.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_make24"));
        for (at, piece) in line.split('\'').enumerate() {
            if at % 2 == 1 {
                command.arg(piece)
            } else {
                command.args(piece.split_whitespace())
            };
        }
        command.current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str, status: i32) -> (String, String) {
        let Output { status: got, stdout, stderr } = self.command(line).output().unwrap();
        let (stdout, stderr) =
            (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert_eq!(got.code(), Some(status), "{line}\n{stdout}{stderr}");
        (stdout, stderr)
    }

    fn json(&self, line: &str, status: i32) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"), status).0).unwrap()
    }

    /// The command fails with one line that has `cause` in it.
    fn fails(&self, line: &str, status: i32, cause: &str) {
        let (stdout, stderr) = self.run(line, status);
        let errors: Vec<_> = stderr.lines().filter(|line| !line.starts_with("note:")).collect();
        assert!(
            stdout.is_empty() && errors.len() == 1 && errors[0].contains(cause),
            "{line}\n{stdout}{stderr}"
        );
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows that a command writes with `--out`.
    fn table(&self, line: &str) -> Vec<Value> {
        self.run(&format!("{line} --force --out table.jsonl"), 0);
        self.read("table.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// A new folder, with the fixtures of a format version in `stored`.
    fn with_fixtures(version: u32) -> Self {
        let here = Self::new();
        let fixtures = format!("{}/tests/format-{version}", env!("CARGO_MANIFEST_DIR"));
        here.copy_from(Path::new(&fixtures), "stored");
        here
    }

    /// Copies what is in the folder `from`, at any depth.
    fn copy_from(&self, from: &Path, to: &str) {
        std::fs::create_dir_all(self.path(to)).unwrap();
        for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
            let to = format!("{to}/{}", entry.file_name().to_str().unwrap());
            if entry.path().is_dir() {
                self.copy_from(&entry.path(), &to);
            } else {
                std::fs::copy(entry.path(), self.path(&to)).unwrap();
            }
        }
    }

    fn names(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Every row of a stored census, every bit of its scores included.
    fn rows(&self, name: &str) -> Vec<String> {
        self.rows_with(name, Columns::all())
    }

    fn rows_with(&self, name: &str, columns: Columns) -> Vec<String> {
        let stored =
            make24_store::Stored::open(&self.path(name).into(), &Default::default()).unwrap();
        let mut rows = Vec::new();
        let keep = |row: &make24_store::Row<'_>| {
            rows.push(format!("{row:?}"));
            Ok(())
        };
        stored.each_row::<make24_store::Error>(columns, &Default::default(), keep).unwrap();
        rows
    }

    /// A stored census passes `verify`, and is a `fresh` one but for what the weights decide.
    fn assert_same_but_for_weights(&self, stored: &str, fresh: &str) {
        let of_weights =
            Column::Witness | Column::Complexity | Column::Difficulty | Column::NoviceDifficulty;
        assert_eq!(self.rows_with(stored, !of_weights), self.rows_with(fresh, !of_weights));
        self.run(&format!("verify {stored}"), 0);
    }

    /// As comparing [`rows`](Self::rows), but `difficulty` only to nine decimals.
    fn assert_same_rows(&self, name: &str, other: &str) {
        let [ours, theirs] = [name, other].map(|name| self.rows(name));
        assert_eq!(ours.len(), theirs.len());
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert_eq!(snapshots::to_nine_decimals(ours), snapshots::to_nine_decimals(theirs));
        }
    }
}
