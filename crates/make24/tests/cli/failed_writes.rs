//! Writes that fail or are killed.
#![cfg(unix)]

use std::process::{Command, Stdio};

use crate::Scratch;

#[test]
fn a_file_that_cannot_grow_is_one_line_and_status_3() {
    let here = Scratch::new();
    here.run("sample 1000 --seed 1 --out in.csv", 0);
    // The small workbook fails in its own file, and the others in their temporary ones.
    let jobs = [
        "sample 1000 --out w.xlsx",
        "sample 1 --out w.xlsx",
        "annotate in.csv --out w.xlsx",
        "annotate in.csv --out w.parquet",
        "annotate in.csv --out w.csv.gz",
        "annotate in.csv --out w.arrow",
        "census --list --out w.xlsx",
    ];
    for job in jobs {
        let line = format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" {job}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_make24")]).current_dir(here.path(""));
        let ended = shell.output().unwrap();
        let stderr = String::from_utf8(ended.stderr).unwrap();
        let errors: Vec<_> = stderr.lines().filter(|line| !line.starts_with("note:")).collect();
        assert_eq!((ended.status.code(), errors.len()), (Some(3), 1), "{job}: {stderr}");
        assert!(errors[0].contains("File too large"), "{job}: {stderr}");
        assert_eq!(here.names("."), ["in.csv"]);
    }
}

/// Each run's standard error is a full pipe, so it waits at its first note with its file begun.
#[cfg(target_os = "linux")]
#[test]
fn the_next_run_clears_what_a_killed_one_left_and_nothing_else() {
    use std::io::Write;
    const PIPE_BYTES: usize = 65_536;

    let here = Scratch::new();
    here.write("in.txt", "3 3 8 8\n");
    let (_reader, mut full) = std::io::pipe().unwrap();
    full.write_all(&[b'\n'; PIPE_BYTES]).unwrap();
    let begin = |out: &str| {
        let before = here.names(".").len();
        let mut command = here.command(&format!("annotate in.txt --out {out}"));
        let mut child = command.stderr(Stdio::from(full.try_clone().unwrap())).spawn().unwrap();
        while here.names(".").len() == before {
            assert!(child.try_wait().unwrap().is_none(), "it ended before it began its output");
        }
        child
    };
    let pending = || here.names(".").iter().filter(|name| name.contains("pending")).count();
    let (mut ours, mut other) = (begin("out.csv"), begin("other.csv"));
    other.kill().and_then(|()| other.wait()).unwrap();
    here.run("annotate in.txt --out out.csv", 0);
    assert_eq!(pending(), 2);
    ours.kill().and_then(|()| ours.wait()).unwrap();
    here.run("annotate in.txt --out out.csv --force", 0);
    assert_eq!(pending(), 1);
    here.run("census --cards 2 --out other.csv", 0);
    assert_eq!(here.names("."), ["in.txt", "other.csv", "out.csv"]);
}
