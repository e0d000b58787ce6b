use serde_json::json;

use crate::Scratch;

#[test]
fn the_default_census_is_a_run_directory_that_verifies() {
    let here = Scratch::new();
    let (stdout, stderr) = here.run("census", 0);
    assert!(
        stdout.contains("1,820 hands: 1,362 solvable") && stderr.is_empty(),
        "{stdout}{stderr}"
    );
    let run = "runs/cards-4_values-1..13_target-24";
    assert_eq!(here.names(run), ["hands", "manifest.json"]);
    assert_eq!(here.names(&format!("{run}/hands")), ["part-000000.parquet"]);
    let verified = here.json(&format!("verify {run} --sample 40"), 0);
    assert_eq!(
        (&verified["witnesses"], &verified["solutions_recounted"]),
        (&json!(1362), &json!(498))
    );
    let summary = here.json(&format!("summary {run}"), 0);
    assert_eq!(summary["solutions_histogram"][1], json!({ "from": 1, "to": 1, "rows": 515 }));
    assert_eq!(summary["unsolvable_hands"].as_array().unwrap().len(), 458);
}

#[test]
fn rows_depend_on_neither_threads_nor_memory() {
    let here = Scratch::new();
    for game in
        ["--cards 5", "--cards 9 --values 1..6 --columns witness", "--cards 3 --target -9..40"]
    {
        here.run(&format!("census {game} --threads 1 --out a.parquet --force"), 0);
        here.run(&format!("census {game} --threads 2 --memory 60MB --out b --force"), 0);
        assert!(here.rows("a.parquet") == here.rows("b"), "{game}");
    }
}

#[test]
fn every_kind_of_game_passes_the_independent_check() {
    let here = Scratch::new();
    let games = [
        "--values 1000000007,1000000009,3,4294967296 --target 2,3",
        "--values 0,1,9223372036854775807 --target 0,1,9223372036854775807",
        "--deck digits --cards 5 --target 0",
        "--values 1..5 --cards 6 --target -7",
        "--deck jokers --cards 1 --target 14",
        "--deck faces-ten --ops sub,mul --use any",
        "--game countdown --values 2,3,7,25,100x1 --columns witness",
        "--game krypto --cards 3 --columns all",
        "--values 0..3 --cards 3 --target 24,5 --ops add,sub,mul,div,pow,sqrt,factorial,primorial,concat,decimal,repeat",
        "--cards 30 --values 1..9 --columns witness,deals",
    ];
    for game in games {
        here.run(&format!("census {game} --out a.parquet --force"), 0);
        assert_eq!(here.json("verify a.parquet --sample 4", 0)["ok"], true, "{game}");
    }
}

#[test]
fn verify_names_what_was_altered() {
    let here = Scratch::new();
    here.run("census --values 3,8 --out a.csv", 0);
    here.run("verify a.csv --values 3,8", 0);
    let text = here.read("a.csv");
    let line = |id: usize| format!("{}\n", text.lines().nth(id + 1).unwrap());
    let changes = [
        (text.replace("8/(3-8/3)", "8/(3-8/3)*1"), "wrong_cards"),
        (text.replace("8/(3-8/3)", "8/(3+8/3)"), "wrong_value"),
        (text.replace("8/(3-8/3),4,", "8/(3-8/3),5,"), "`expressions` is 5"),
        (text.replace("8/(3-8/3),4,1,", "8/(3-8/3),4,2,"), "`solutions` is 2"),
        (text.replace(",6,36,", ",6,35,"), "`deals`"),
        (
            text.replace(&line(2), "2,3 3 8 8,24,false,\"[3,3,8,8]\",6,36,,0,0,,\n"),
            "`expressions` is 0, and should be 4",
        ),
        (text.replace(&line(1), ""), "3 3 3 8 for 24: it is missing"),
        (text.replace(&line(4), ""), "8 8 8 8 for 24: it is missing"),
        (text.clone() + &line(4), "there twice"),
        (text.clone() + &line(0), "more than"),
    ];
    for (changed, fault) in changes {
        here.write("b.csv", changed);
        let (stdout, _) = here.run("verify b.csv --values 3,8", 1);
        assert!(stdout.contains(fault), "{fault}: {stdout}");
    }
}

#[test]
fn bad_input_gets_one_line_and_writes_nothing() {
    let here = Scratch::new();
    let refusals = [
        ("--values 13..1", "reversed"),
        ("--values 1..", "lacks an end"),
        ("--values=", "empty"),
        ("--values 1..5,3", "twice"),
        ("--values 1..1000000000", "limit"),
        ("--values 1..90000", "limit"),
        ("--cards 53 --columns solvable", "holds 52"),
        ("--cards 0", "--cards"),
        ("--cards 40", "--columns witness"),
        ("--cards 30 --columns orderings", "orderings"),
        ("--cards 9 --memory 100MB", "--memory"),
        ("--columns witnes", "choose from"),
        ("--copies unlimited --columns deals", "unlimited"),
        ("--max-bits 64", "no effect"),
        ("--unary-depth 2", "no effect"),
        ("--target 1..2000000", "limit"),
        ("--shard 8/8", "--shard"),
        ("--shard 0/2 --out a.csv", "directory"),
        ("--crads 5", "--cards"),
    ];
    for (options, cause) in refusals {
        here.fails(&format!("census {options}"), 2, cause);
    }
    assert!(here.names(".").is_empty());
    here.write("file", "");
    here.fails("census --out file/a.parquet", 3, "cannot write");
    here.fails("summary absent.parquet", 3, "cannot read");
}

#[test]
fn output_is_replaced_only_by_force_and_only_if_it_is_ours() {
    let here = Scratch::new();
    for out in ["a.parquet", "run"] {
        here.run(&format!("census --cards 2 --out {out}"), 0);
        here.fails(&format!("census --cards 3 --out {out}"), 2, "--force");
        assert_eq!(here.rows(out).len(), 91);
        here.run(&format!("census --cards 3 --out {out} --force"), 0);
        assert_eq!(here.rows(out).len(), 455);
    }
    std::fs::create_dir_all(here.path("mine/hands")).unwrap();
    here.write("mine/hands/notes.txt", "keep");
    here.fails("census --out mine --force", 2, "did not write");
    assert_eq!(here.read("mine/hands/notes.txt"), "keep");
}

#[test]
fn the_ending_of_out_chooses_the_format_in_any_case() {
    let here = Scratch::new();
    let outputs = [
        ("a.CSV", "hand_id,hand,target,solvable\n0,4 6,24,true\n"),
        ("a.Tsv", "hand_id\thand\ttarget\tsolvable\n0\t4 6\t24\ttrue\n"),
        ("a.jsonl", "{\"hand_id\":0,\"hand\":\"4 6\",\"target\":24,\"solvable\":true}\n"),
    ];
    let game = "--cards 2 --values 4,6 --copies 1";
    for (out, text) in outputs {
        here.run(&format!("census {game} --columns solvable --out {out}"), 0);
        assert_eq!(here.read(out), text);
        assert_eq!(here.json(&format!("summary {out} {game}"), 0)["solvable"], 1);
    }
    here.run("census --out a.PARQUET", 0);
    assert!(std::fs::read(here.path("a.PARQUET")).unwrap().starts_with(b"PAR1"));
    for out in ["b.csv.gz", "b.JSON", "b.xlsx"] {
        here.fails(&format!("census --out {out}"), 2, "end --out in .parquet");
        assert!(!here.path(out).exists());
    }
}

#[test]
fn a_run_directory_that_is_named_like_a_file_still_opens() {
    for name in ["x.jsonl", "x.tsv", "x.csv.gz", "x.CSV"] {
        let here = Scratch::new();
        here.run("census --out run", 0);
        std::fs::rename(here.path("run"), here.path(name)).unwrap();
        assert_eq!(here.json(&format!("summary {name}"), 0)["solvable"], 1362);

        here.run("census --shard 0/2 --out run", 0);
        std::fs::rename(here.path("run"), here.path(&format!("half-{name}"))).unwrap();
        here.run(&format!("census --shard 1/2 --out half-{name}"), 0);
        assert_eq!(here.json(&format!("merge half-{name}"), 0)["solvable"], 1362);
    }
}

#[test]
fn summary_checks_the_rows_against_the_game() {
    let here = Scratch::new();
    here.run("census --values 2..14 --out a.csv", 0);
    here.fails("summary a.csv", 2, "a CSV needs its game options");
    here.fails("summary a.csv --values 2..14 --copies 5", 2, "a CSV needs its game options");
    assert_eq!(here.json("summary a.csv --values 2..14", 0)["solvable"], 1335);
}

/// With over two million cells, each thread of the join lists its sums and keeps no copy of the totals.
#[test]
fn the_join_of_a_wide_deck_equals_the_search() {
    let here = Scratch::new();
    let digest = |method: &str| {
        let game = "--cards 3 --values 1..240 --columns expressions,witness,complexity";
        here.json(&format!("census {game} --method {method} --out {method}.parquet"), 0)["digest"]
            .clone()
    };
    assert_eq!(digest("join"), digest("search"));
}
