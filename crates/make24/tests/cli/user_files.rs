use serde_json::{Value, json};

use crate::Scratch;

fn objects(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn annotated(content: impl AsRef<[u8]>) -> Vec<Value> {
    let here = Scratch::new();
    here.write("in", content);
    here.run("annotate in --columns expressions --out out.jsonl", 0);
    objects(&here.read("out.jsonl"))
}

#[test]
fn every_shape_of_file_gives_the_same_hands() {
    let clean = "id,Puzzles\r\n1,8 3 8 3\r\n2,1 2 11\r\n";
    let utf16 = |order: fn(u16) -> [u8; 2], text: &str| {
        text.encode_utf16().flat_map(order).collect::<Vec<_>>()
    };
    let mut files = vec![
        utf16(u16::to_le_bytes, &format!("\u{feff}{clean}")),
        utf16(u16::to_be_bytes, &format!("\u{feff}{clean}")),
    ];
    let texts = [
        clean,
        "\u{feff}Class 4 hands\n\n id ; HAND \n1;8,3,8,3\n;\n\n2;A 2 j\n",
        "sep=;\nn;cards\r1;８ ３ ８ ３\r2;１、２、１１\r",
        "8 3 8 3\n1 2 11",
        "8,3,8,3\n1,2,11\n",
        "hand\n8,3,8,3\n1,2,11\n",
        "```csv\nhand,target\n8 3 8 3,2.4E+01\n1 2 1.1e1,\"24,00\"\n```\n",
        "```json\r{\"nums\": [8,3,8,3]},\r{\"nums\": [1,2,11]}\r```",
        ",hand,kind\n0,8 3 8 3,question\n1,1 2 11,answer\n",
        "id\tCard 1\tCard 2\tCard 3\tCard 4\n1\t8\t3.0\t8\t3\n2\tA\t2\tJ\t\n",
        "a,b,c,d,target\n8,3,8,3,24\n1,2,11,,24\n",
        "choices,target\n\"[8,3,8,3]\",24.0\n\"[1, 2, 11]\",24.0\n",
        "{\"nums\": [8,3,8,3], \"target\": 24}\n\n{\"target\": \"24\", \"nums\": [1,2,11], \"more\": {}}\n",
        "[\n {\"input\": \"8,3,8,3\", \"output\": \"24\"},\n {\"input\": \"1,2,11\",\n \"output\": \"24\"}\n]",
        "[[8,3,8,3],[1,2,11]]",
        "\n\n    [\"8 3 8 3\", \"1 2 11\"]",
        "[8,3,8,3]\n[1,2,11]\n",
    ];
    files.extend(texts.map(|text| text.as_bytes().to_vec()));
    for file in files {
        let row = |row: &Value| {
            (row.get("make24_hand").unwrap_or(&row["hand"]).clone(), row["expressions"].clone())
        };
        let rows: Vec<_> = annotated(&file).iter().map(row).collect();
        assert_eq!(
            rows,
            [(json!("3 3 8 8"), json!(4)), (json!("1 2 11"), json!(4))],
            "{}",
            String::from_utf8_lossy(&file)
        );
    }
}

#[test]
fn bad_rows_are_kept_and_counted() {
    let here = Scratch::new();
    here.write("in.csv", "Hand,target,note\r\n4 6,24,\"=1+1\r\nsecond line\"\r\n\r\n4 six,24,007\r\n6 4,24,\r\n1 1,24,\r\n4 6,1.000,\r\n4,6,24,x\r\n");
    let (stdout, notes) = here.run("annotate in.csv --columns witness", 0);
    assert!(stdout.starts_with("Hand,target,note,column_4,make24_hand,make24_target,solvable,witness,error\n4 6,24,\"=1+1\r\nsecond line\",,4 6,24,true,4*6,\n4 six,24,007,"), "{stdout}");
    for note in [
        "line 5: \"six\" is not a card",
        "line 8: the target",
        "line 9: the row has 4 cells",
        "6 rows: 2 solvable, 1 unsolvable, 1 duplicate, 3 errors",
    ] {
        assert!(notes.contains(note), "{notes}");
    }
    assert_eq!(
        annotated("a,b\nn/a,6\n4,6\n3,8\n1.23457E+11,2\n")
            .iter()
            .filter(|row| row["error"].is_string())
            .count(),
        2
    );
    let rows =
        annotated("{\"nums\": [4,6], \"big\": 12345678901234567890123.50}\n{\"nums\": [4,\n");
    assert_eq!(
        (rows[0]["big"].to_string(), &rows[1]["unparsed"]),
        ("12345678901234567890123.50".into(), &json!("{\"nums\": [4,"))
    );
}

#[test]
fn an_ambiguous_file_is_refused_with_its_cause() {
    let here = Scratch::new();
    let files = [
        ("hand,cards\n1 2,3 4\n", "--hand-column"),
        ("name,age\nAda,12\n", "--hand-column"),
        ("hand,target,goal\n1 2,3,4\n", "--target-column"),
        ("hand,note\n4 6,\"open\n3 8,x\n", "line 2: a quote opens"),
        ("[{\"nums\": [4,6]}, ", "not sound JSON"),
        ("\n\n", "empty"),
    ];
    for (text, cause) in files {
        here.write("in", text);
        here.fails("annotate in --out out.csv", 2, cause);
    }
    assert_eq!(here.names("."), ["in"]);
}

#[test]
fn types_survive_parquet() {
    let here = Scratch::new();
    here.write("in.json", r#"[{"nums": [4,6], "meta": {"n": 1.5}, "mixed": 1}, {"nums": [2,2], "meta": null, "mixed": "x"}]"#);
    here.run("annotate in.json --columns solvable --out a.parquet", 0);
    here.run("annotate a.parquet --columns expressions --out b.jsonl", 0);
    let rows = objects(&here.read("b.jsonl"));
    assert_eq!(
        (&rows[0]["nums"], &rows[0]["meta"], &rows[1]["mixed"]),
        (&json!([4, 6]), &json!({ "n": 1.5 }), &json!("x"))
    );
    assert_eq!((&rows[0]["solvable"], &rows[1]["make24_solvable"]), (&json!(true), &json!(false)));
}

#[test]
fn annotate_and_census_agree_on_every_cell() {
    let here = Scratch::new();
    for columns in ["witness", "witness,expressions,solutions,complexity,hand_id,deals"] {
        here.run(
            &format!("census --cards 5 --deck ten --columns {columns} --out a.parquet --force"),
            0,
        );
        here.run(
            &format!("annotate a.parquet --deck ten --columns {columns} --out b.jsonl --force"),
            0,
        );
        for row in objects(&here.read("b.jsonl")) {
            columns
                .split(',')
                .for_each(|name| assert_eq!(row[name], row[format!("make24_{name}")], "{row}"));
        }
    }
}

#[test]
fn grade_adds_verdicts_and_no_formulas() {
    let here = Scratch::new();
    here.write(
        "in.tsv",
        "hand\treply\n3 3 8 8\t8/(3-8/3)\n3 3 8 8\t3/8-3-8\n3 3 8 8\t3-3-8-8\n3 3 8 8\t\n",
    );
    let (stdout, _) = here.run("grade in.tsv", 0);
    let added: Vec<_> = stdout.lines().map(|line| line.splitn(3, ',').last().unwrap()).collect();
    assert_eq!(
        added,
        [
            "valid,reason,value,error",
            "true,ok,24,",
            "false,wrong_value,'-85/8,",
            "false,wrong_value,-16,",
            "false,no_answer,,"
        ]
    );
    assert_eq!(here.json("grade --hand 3,3,8,8 --answer 8/(3-8/3)", 0)["reason"], "ok");
    assert_eq!(here.json("grade --hand 4,6 --answer -4*-6", 1)["reason"], "operator");
}

#[test]
fn text_that_could_be_misread_is_read_rightly_or_named() {
    let hands = |text: &str| {
        let hand = |row: &Value| row.get("make24_hand").unwrap_or(&row["hand"]).clone();
        annotated(text).iter().map(hand).collect::<Vec<_>>()
    };
    assert_eq!(hands("[ [3,3,8,8], [1,2,3,4] ]"), ["3 3 8 8", "1 2 3 4"]);
    assert_eq!(hands("hand\tnote\n4 6\t\"open\n3 8\t5\" disk\n"), ["4 6", "3 8"]);
    for cell in ["1,000 24", "[[3,3,8,8], [1,2,3,4]]"] {
        let rows = annotated(format!("hand\tid\n{cell}\t1\n4 6\t2\n"));
        assert!(rows[0]["error"].is_string() && rows[0]["solvable"].is_null(), "{}", rows[0]);
    }
    Scratch::new().fails("solve 1,000 24", 2, "one number or several cards");
}
