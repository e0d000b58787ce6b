use std::process::{Child, Stdio};
use std::time::Duration;

use crate::Scratch;

fn damage(here: &Scratch, name: &str) {
    let mut bytes = std::fs::read(here.path(name)).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    here.write(name, bytes);
}

/// Starts a census into `run`, and returns once it has saved a file whose name starts so.
fn start_until_saved(here: &Scratch, line: &str, saved: &str) -> (Child, String) {
    let mut child = here.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    loop {
        if let Some(name) =
            here.names("run/unfinished/share-0").iter().find(|name| name.starts_with(saved))
        {
            return (child, format!("run/unfinished/share-0/{name}"));
        }
        assert!(child.try_wait().unwrap().is_none(), "it ended before it saved anything");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_killed_run_goes_on_to_the_same_rows() {
    let jobs = [
        ("--cards 8 --values 1..11 --columns expressions,difficulty", "join"),
        ("--cards 10 --values 1..12 --columns witness", "000001"),
        ("--cards 5 --values 1..45 --by hand --method bits", "000001"),
    ];
    for (game, saved) in jobs {
        let (here, line) = (Scratch::new(), format!("census {game} --threads 1 --out run"));
        let (mut child, _) = start_until_saved(&here, &line, saved);
        here.fails(&line, 2, "another process");
        child.kill().unwrap();
        child.wait().unwrap();

        assert_eq!(here.names("run"), ["unfinished"]);
        here.fails("summary run", 2, "unfinished");
        assert!(here.run("verify run", 1).0.contains("unfinished"));
        here.fails(&format!("{line} --target 25"), 2, "target 24, not 25");
        let (resumed, notes) = here.run(&format!("census {game} --out run"), 0);
        assert!(notes.contains("resuming"), "{notes}");
        let (unbroken, _) = here.run(&format!("census {game} --out whole"), 0);
        assert_eq!(resumed.replace("to run", "to whole"), unbroken);
        assert!(here.rows("run") == here.rows("whole"));
    }
}

#[test]
fn shards_give_the_rows_of_one_run() {
    let games = [
        "--cards 6 --values 0..8 --columns witness,expressions,complexity,difficulty",
        "--cards 5",
        "--cards 2 --values 1,2",
        "--values 1..30 --target=-5..300 --by target --method bits",
        "--values 1..20 --target 1..300 --by hand --method bits",
    ];
    for game in games {
        let here = Scratch::new();
        let shard = |index: u32| here.run(&format!("census {game} --shard {index}/5 --out run"), 0);
        [3, 0, 3, 2].into_iter().for_each(|index| _ = shard(index));
        here.fails("merge run", 2, "missing or unfinished: 1");
        here.fails(&format!("census {game} --shard 1/4 --out run"), 2, "shards 5, not 4");
        [1, 4].into_iter().for_each(|index| _ = shard(index));

        let saved =
            here.names("run/unfinished/share-2").into_iter().find(|name| name != "lock").unwrap();
        damage(&here, &format!("run/unfinished/share-2/{saved}"));
        here.fails("merge run", 2, "--shard 2/5");
        assert!(shard(2).1.contains("is damaged"));

        let merged = here.json("merge run", 0);
        assert_eq!(here.json("merge run", 0), merged);
        assert!(shard(0).1.contains("already merged"));
        here.run(&format!("census {game} --out whole.parquet"), 0);
        assert!(here.rows("run") == here.rows("whole.parquet"), "{game}");
    }
}

#[test]
fn a_finished_run_that_was_touched_is_named() {
    let here = Scratch::new();
    here.run("census --out run", 0);
    std::fs::copy(here.path("run/hands/part-000000.parquet"), here.path("run/hands/copy.parquet"))
        .unwrap();
    here.fails("summary run", 2, "copy.parquet is not part");
    damage(&here, "run/hands/part-000000.parquet");
    assert!(here.run("verify run", 1).0.contains("part-000000.parquet is damaged"));
    here.write("run/manifest.json", r#"{"format_version": 99}"#);
    here.fails("summary run", 2, "upgrade");
}

#[cfg(unix)]
#[test]
fn a_full_disk_loses_nothing() {
    let here = Scratch::new();
    for out in ["run", "a.parquet"] {
        let limited = format!("ulimit -f 8; exec \"$0\" census --cards 5 --out {out}");
        let mut shell = std::process::Command::new("sh");
        let failed = shell
            .args(["-c", &limited, env!("CARGO_BIN_EXE_make24")])
            .current_dir(here.path("."))
            .output()
            .unwrap();
        assert_eq!(failed.status.code(), Some(3));
    }
    assert_eq!(
        (here.names("."), here.names("run")),
        (vec!["run".to_owned()], vec!["unfinished".to_owned()])
    );
    assert_eq!(here.json("census --cards 5 --out run", 0)["solvable"], 6095);
}
