//! A fixed order, unary minus, and cards that no deck holds. The tests of `make24-core` hold the
//! engine to the checker; these follow each through the commands.

use serde_json::{Value, json};

use crate::Scratch;

fn reason(here: &Scratch, hand: &str, answer: &str, options: &str) -> String {
    let line = format!("grade --hand '{hand}' --answer '{answer}' {options} --json");
    let verdict: Value =
        serde_json::from_slice(&here.command(&line).output().unwrap().stdout).unwrap();
    verdict["reason"].as_str().unwrap().into()
}

#[test]
fn the_sequences_of_a_hand_add_up_to_it() {
    let here = Scratch::new();
    let game = "census --values 0..3x2,7x3 --target 6 --columns cards,orderings,deals,expressions";
    let sequences = here.table(&format!("{game} --order fixed"));
    let number = |row: &Value, column: &str| row[column].as_u64().unwrap();
    for hand in here.table(game) {
        let is_its_order = |row: &&Value| {
            let mut cards = row["cards"].as_array().unwrap().clone();
            cards.sort_by_key(Value::as_u64);
            hand["cards"] == json!(cards)
        };
        let sum = |column| {
            sequences.iter().filter(is_its_order).map(|row| number(row, column)).sum::<u64>()
        };
        // In any order, equal cards count as different cards, and a deal is a set.
        assert_eq!(sum("orderings"), number(&hand, "orderings"));
        assert_eq!(sum("deals"), 24 * number(&hand, "deals"));
        assert_eq!(sum("expressions") * 24 / sum("orderings"), number(&hand, "expressions"));
    }
    assert_eq!(here.json("census --game make-10 --order fixed --out ten", 0)["rows"], 10_000);
}

#[test]
fn every_column_of_a_new_rule_passes_verify() {
    let columns = "cards,orderings,deals,witness,expressions,solutions,complexity,difficulty,\
        novice_difficulty,nearest_whole,cards_used,needs";
    let games = [
        "--order fixed --values 0..2x2,5x4 --target=-1,10",
        "--order fixed --values 1..4 --use any --steps natural --ops +concat --holding 1..2:3,4",
        "--ops +neg --cards 3 --values 0..5 --target=-6,6",
        "--ops all --order fixed --cards 2 --values 0..9 --target 6",
    ];
    for game in games {
        let here = Scratch::new();
        for shard in ["0/2", "1/2"] {
            here.run(&format!("census {game} --columns {columns} --shard {shard} --out run"), 0);
        }
        here.run("merge run", 0);
        assert_eq!(here.json("verify run --full", 0)["complete"], true, "{game}");
        here.run("summary run", 0);
    }
}

#[test]
fn a_fixed_order_is_kept_by_every_command() {
    let here = Scratch::new();
    let nine = here
        .json("solve 1 2 3 4 5 6 7 8 9 --order fixed --ops add,sub,concat --target 100 --count", 0);
    assert!(
        nine["listed"].as_array().unwrap().iter().any(|line| line["expression"] == "123-45-67+89")
    );
    assert_eq!(here.json("solve 8 3 8 3 --order fixed", 0)["witness"], "8/(3-8/3)");
    assert_eq!(here.json("solve 3 3 8 8 --order fixed", 1)["hand"], "3 3 8 8");

    here.write("plates.csv", "plate\n9100\n0019\n");
    let rows =
        here.table("annotate plates.csv --game make-10 --order fixed --columns hand_id,cards");
    assert_eq!(
        [&rows[0]["hand"], &rows[0]["hand_id"], &rows[1]["cards"]],
        [&json!("9 1 0 0"), &json!(9_100), &json!([0, 0, 1, 9])]
    );

    here.run("sample 400 --cards 3..7 --deck digits --order fixed --target 0..9 --columns steps,complexity --seed 1 --out s.parquet", 0);
    for row in here.table("grade s.parquet --order fixed --answer-column steps") {
        assert_eq!(
            row["nums"].to_string(),
            format!("[{}]", row["hand"].as_str().unwrap().replace(' ', ","))
        );
        assert_eq!(row["reason"], "ok", "{row}");
    }
    here.fails("threshold --order fixed", 2, "any order");
}

#[test]
fn grade_tells_cards_that_are_out_of_order() {
    let here = Scratch::new();
    let cases = [
        ("1 2 3 4", "1*2*3*4", "", "ok"),
        ("1 2 3 4", "4*3*2*1", "", "wrong_order"),
        ("1 2 3 4", "4*3*2*2", "", "wrong_cards"),
        ("1 2 3 4", "1+2=3, 3+3=6, 6*4=24", "", "ok"),
        ("1 2 3 4", "1+2=3, 3+3=6, 4*6=24", "", "wrong_order"),
        ("2 2 2 1 1 1 1 2", "2/2=1, 2*1=2, 2*1=2, 1*2=2, 1*2=2, 2/2=1, 1-1=0", "--target 0", "ok"),
        ("5 2", "5^2 = 25, sqrt(25) = 5", "--ops all --target 5", "ok"),
        ("3 5 8 1", "3*8", "--use any", "ok"),
        ("3 5 8 1", "8*3", "--use any", "wrong_order"),
        ("1 2 2", "12*2", "--ops +concat", "ok"),
        ("2 1 2", "12*2", "--ops +concat", "wrong_order"),
        ("1 2 12", "12+12", "--ops +concat", "ok"),
    ];
    for (hand, answer, options, expected) in cases {
        assert_eq!(
            reason(&here, hand, answer, &format!("--order fixed {options}")),
            expected,
            "{answer}"
        );
    }
}

#[test]
fn unary_minus_is_named_where_it_is_the_only_fault() {
    let here = Scratch::new();
    here.write(
        "answers.csv",
        "hand,answer\n1 3 5 9,(-1+9-5+3)*4\n2 6 8,-2+26\n1 5 5,-1+5*5\n1 5 5,-1-5*5\n",
    );
    let (_, notes) = here.run("grade answers.csv --out plain.csv", 0);
    assert!(notes.contains("the only fault of 1 answer; --ops +neg"), "{notes}");
    let details = here.table("grade answers.csv --trace");
    let names_it = details.iter().map(|row| row["detail"].as_str().unwrap().contains("--ops +neg"));
    assert_eq!(Vec::from_iter(names_it), [false, false, true, false]);
    assert!(here.run("grade --hand '1 5 5' --answer '-1+5*5'", 1).1.contains("--ops +neg"));
    assert_eq!(reason(&here, "1 5 5", "-(1-5*5)", "--ops +neg"), "ok");

    assert_eq!(here.json("solve 4 6 --target -24 --ops +neg", 0)["expressions"], 8);
    // A minus rescues no hand for 24, and a form has no signs.
    let totals = here.json("census --ops +neg --out neg.parquet", 0);
    assert_eq!([&totals["solvable"], &totals["solutions"]], [1_362, 3_017]);
}

#[test]
fn ops_may_be_added_to_those_of_the_game() {
    let here = Scratch::new();
    let ops = |list: &str| {
        here.json(&format!("census --cards 1 --ops {list} --force --out x.csv"), 0)["game"]["ops"]
            .take()
    };
    assert_eq!(ops("+pow,+sqrt"), "add,sub,mul,div,pow,sqrt");
    assert_eq!(ops("+pow,sqrt"), "add,sub,mul,div,pow,sqrt");
    assert_eq!(ops("add,+neg"), "add,neg");
    assert_eq!(
        ops("all"),
        "add,sub,mul,div,pow,sqrt,factorial,primorial,neg,double-factorial,concat,decimal,repeat"
    );
    here.fails("census --ops +root", 2, "no \"root\"");
}

#[test]
fn solve_and_reach_take_negative_cards_and_fractions() {
    let here = Scratch::new();
    let solved = here.json("solve 8 -16/6 3 --target 0", 0);
    assert_eq!([&solved["hand"], &solved["target"]], [&json!("-8/3 3 8"), &json!(0)]);
    assert_eq!(here.json("solve -4 6 -1", 0)["hand"], "-4 -1 6");
    assert_eq!(here.json("solve -4,6,1", 1)["nearest"]["value"], "25");
    let sixth = here.json("solve 2 3 4 --target 1/6", 0);
    assert_eq!([&sixth["target"], &sixth["exact_target"]], [&Value::Null, &json!("1/6")]);
    assert!(here.run("solve 1 2 --target -1/2,1/2,3", 1).0.contains("1 2 cannot make -1/2"));
    let reached = here.json("reach 1/2 -3 --target -1/6,7/2,4", 0)["values"].take();
    assert_eq!(
        Vec::from_iter(reached.as_array().unwrap().iter().map(|one| &one["witness"])),
        ["(1/2)/(-3)", "(1/2)-(-3)"]
    );

    here.fails("census --target 1/6", 2, "is a fraction");
    here.fails("sample 5 --target 1/6", 2, "is a fraction");
    here.fails("solve 1 2 --target 1/0", 2, "not a fraction");
    here.fails("solve 1/0 2", 2, "not a card");
    here.fails("solve 1/2 3 --deck ten", 2, "cannot deal");
}

#[test]
fn a_column_that_cannot_hold_a_fraction_is_null() {
    let here = Scratch::new();
    here.write("states.csv", "state,goal\n8/3 3 8,16\n6 -4 -1,24\n2 3 4,1/6\n3 8,24\n");
    let rows = here.table(
        "annotate states.csv --columns hand_id,cards,deals,orderings,nearest_whole,distance",
    );
    let column = |name: &str| Value::from_iter(rows.iter().map(|row| row[name].clone()));
    assert_eq!(column("hand"), json!(["8/3 3 8", "-4 -1 6", "2 3 4", "3 8"]));
    assert_eq!(column("solvable"), json!([true, true, true, true]));
    assert_eq!(column("target"), json!([16, 24, null, 24]));
    assert_eq!(column("cards"), json!([null, [-4, -1, 6], [2, 3, 4], [3, 8]]));
    assert_eq!(column("deals"), json!([null, null, 64, 16]));
    assert_eq!(column("orderings"), json!([6, 6, 6, 2]));
    assert_eq!(column("nearest_whole"), json!([16, 24, 1, 24]));
    assert_eq!(column("distance"), json!([0, 0, null, 0]));
}

#[test]
fn grade_reads_a_given_card_however_it_is_written() {
    let here = Scratch::new();
    let cases = [
        ("8/3 9", "8/3*9", "", "ok"),
        ("8/3 9", "9 × 8/3", "", "ok"),
        ("8/3 9", "\\frac{8}{3} \\times 9", "", "ok"),
        ("8/3 9", "8*(9/3)", "", "wrong_cards"),
        ("8/3 9", "8/3*9", "--steps positive", "ok"),
        ("1/3 8", "8 / 1/3", "", "ok"),
        ("1/2 12", "12/0.5", "", "ok"),
        ("8/3 3 8", "8/3 / (8/3)", "--target 1", "ok"),
        ("8/3 3 8", "8/3 * 3 = 8, 8 + 8 = 16", "--target 16", "ok"),
        ("-4 -6", "-4 * -6", "", "ok"),
        ("-4 -6", "4*6", "", "wrong_cards"),
        ("-4 6", "-(-4*6)", "", "operator"),
        ("-4 -1 6", "So -4 * 6 = -24, and -24 * -1 = 24.", "--extract last", "ok"),
        ("2 3 4", "1/6 = 2/3/4", "--target 1/6", "ok"),
        ("2 3 4", "2/4/3", "--target 1/7", "wrong_value"),
        ("-4 6 1", "no solution", "", "ok"),
        ("8/3 9", "no solution", "", "has_solution"),
    ];
    for (hand, answer, options, expected) in cases {
        assert_eq!(reason(&here, hand, answer, options), expected, "{answer}");
    }
}

#[test]
fn no_step_passes_the_max_value_though_a_card_may() {
    let here = Scratch::new();
    here.run("solve 10 10 4 4 --max-value 100", 0);
    let (said, _) = here.run("solve 10 10 4 4 --max-value 99", 1);
    assert!(said.starts_with("4 4 10 10 cannot make 24 with steps of at most 99;"), "{said}");
    assert_eq!(here.json("solve 240 10 --max-value 24", 0)["witness"], "240/10");
    here.run("solve 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 --max-value 20", 1);
    // `90+50-40` would pass 100.
    let in_order = "solve 90 50 40 --target 100 --order fixed --max-value 100";
    assert_eq!(here.json(in_order, 0)["witness"], "90+(50-40)");

    let reason = |options: &str| here.json(&format!("grade {options}"), 1)["reason"].clone();
    let capped = [
        "--hand 4,4,10,10 --answer (10*10-4)/4 --max-value 99",
        "--hand 1,26,30,31 --answer 26+(1-30)/31 --max-value 28",
        "--hand 4,8,2 --answer 48/2 --ops +concat --max-value 47",
    ];
    for options in capped {
        assert_eq!(reason(options), "step_not_allowed", "{options}");
    }
}

#[test]
fn a_double_factorial_is_read_only_in_a_game_that_names_it() {
    let here = Scratch::new();
    let witness = |options: &str| {
        let ops = "--ops factorial,double-factorial --unary-depth 2";
        here.json(&format!("solve {options} {ops}"), 0)["witness"].clone()
    };
    assert_eq!(witness("5 --target 15"), "5!!");
    assert_eq!(witness("3 --target 48"), "(3!)!!");
    assert_eq!(witness("4 --target 40320"), "(4!!)!");

    let reason = |answer: &str, ops: &str, status| {
        let line = format!("grade --hand 3,4 --answer {answer} --ops {ops}");
        here.json(&line, status)["reason"].clone()
    };
    assert_eq!(reason("3*4!!", "+double-factorial", 0), "ok");
    assert_eq!(reason("4!!*3", "+double-factorial", 0), "ok");
    assert_eq!(reason("4!!!*3", "+double-factorial", 1), "syntax");
    assert_eq!(reason("4!*3", "+double-factorial", 1), "operator");
    assert_eq!(reason("4!!*3", "+factorial", 1), "syntax");
    assert_eq!(reason("4!!*3", "all", 0), "ok");
}
