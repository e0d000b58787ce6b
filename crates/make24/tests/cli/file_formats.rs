//! Nested fields, encodings, and the formats beyond plain text.

use serde_json::json;

use crate::Scratch;
use crate::grading::column;

pub fn with_file(content: impl AsRef<[u8]>) -> Scratch {
    let here = Scratch::new();
    here.write("in", content);
    here
}

#[test]
fn nested_fields_are_found_by_name_or_by_path() {
    let here = with_file(
        r#"{"reward": {"truth": {"numbers": [3, 9], "target": 27}}, "pair": [[2, 5], 10]}"#,
    );
    here.run("annotate in --hand-column pair.0 --columns solvable --out structs.parquet", 0);
    here.run("annotate in --hand-column pair.0 --columns solvable --out cells.csv", 0);
    assert_eq!(column(&here, "annotate in", "witness").0, json!(["9*3"]));
    for file in ["in", "structs.parquet", "cells.csv"] {
        let by = |hand, target| {
            let line = format!("annotate {file} --hand-column {hand} --target-column {target}");
            column(&here, &line, "witness").0
        };
        assert_eq!(by("reward.truth.numbers", "reward.truth.target"), json!(["9*3"]));
        assert_eq!(by("pair[0]", "pair.-1"), json!(["5*2"]));
    }
    here.fails("annotate in --hand-column reward.nums", 2, "nothing at \"reward.nums\"");
    with_file(r#"{"a": {"nums": [1, 2]}, "b": {"nums": [3, 4]}}"#).fails(
        "annotate in",
        2,
        "\"a.nums\", \"b.nums\"",
    );
}

#[test]
fn a_broken_row_offers_no_field() {
    let row = r#"{"truth": {"nums": [3, 9], "target": 27}"#;
    let here = with_file(format!("{row}}}\n{row},}}\n"));
    assert_eq!(column(&here, "annotate in", "witness").0, json!(["9*3", null]));
}

#[test]
fn an_object_may_wrap_the_rows() {
    let whole = json!({"model": "m", "target": 27, "data": [{"nums": [3, 9]}, {"nums": [3, 8]}]});
    for text in [whole.to_string(), format!("{whole:#}")] {
        let (solvable, notes) = column(&with_file(text), "annotate in", "solvable");
        assert_eq!(solvable, json!([true, false]));
        assert!(notes.contains("took the rows of \"data\", and passed over \"model\""), "{notes}");
    }
    let one_row = r#"{"nums": [3, 8], "samples": [{"text": "a"}, {"text": "b"}]}"#;
    assert_eq!(column(&with_file(one_row), "annotate in", "solvable").0, json!([true]));
    with_file(r#"{"train": [{"nums": [3, 8]}], "test": [{"nums": [3, 9]}]}"#).fails(
        "annotate in",
        2,
        "several arrays",
    );
}

#[test]
fn what_python_writes_into_json_costs_no_verdict() {
    let rows = [
        r#"{"nums": [3, 8], "p": NaN, "m": {"q": -Infinity, "t": "\udc00"}, "answer": "\ud83d\nAnswer: 3*8"}"#,
        r#"{"nums": [3, 8], "p": 1, "m": {"q": 0.5, "t": "NaN"}, "answer": "3*8"}"#,
    ];
    for text in [rows.join("\n"), format!("[{}]", rows.join(","))] {
        let here = with_file(text);
        for out in ["out.jsonl", "out.parquet"] {
            assert_eq!(here.json(&format!("grade in --out {out}"), 0)["valid"], 2);
        }
        assert!(here.read("out.jsonl").contains(r#""p":NaN,"m":{"q": -Infinity, "t": "\udc00"}"#));
        assert!(here.run("grade out.parquet", 0).0.contains("NaN"));
    }
    let joined = with_file("{\"nums\": [3, 8]}\n{\"nums\": [3, 8], \"p\": NaN24}");
    assert_eq!(joined.json("annotate in --out out.parquet", 0)["errors"], 1);
}

#[test]
fn the_last_number_may_be_the_target() {
    for text in ["12,5,40,3,61\n9,30,8,2,44\n", "hand\n12 5 40 3 61\n[9, 30, 8, 2, 44]\n"] {
        let here = with_file(text);
        assert_eq!(column(&here, "annotate in --target-last", "target").0, json!([61, 44]));
        assert!(column(&here, "annotate in", "target").1.contains("give --target-last"));
        here.fails("annotate in --target-last --target 3", 2, "leave one out");
    }
    let here = with_file("hand\n3 8 -> -5\n[[3,8],11]\n3 8 = 24\n");
    assert_eq!(column(&here, "annotate in --target-last", "target").0, json!([-5, 11, 24]));
    assert!(
        !column(&with_file("hand\n25 50 75 100\n3 3 8 8\n"), "annotate in", "target")
            .1
            .contains("--target-last")
    );
}

#[test]
fn a_deck_of_digits_reads_a_row_of_them() {
    let here = with_file("digits\n0037\n1199\n37\n");
    let (hands, notes) = column(&here, "annotate in --game make-10", "hand");
    assert_eq!(hands, json!(["0 0 3 7", "1 1 9 9", null]));
    assert!(notes.contains("line 4") && notes.contains("leading zeros"), "{notes}");
    here.run("grade --hand 0037 --answer 3+7+0+0 --game make-10", 0);
}

#[test]
fn a_hand_that_is_slow_to_count_gets_a_witness_unless_counts_are_named() {
    let here = with_file("hand\n3 8\n41 7 88 13 59 26 94 35 72 3 4 5\n");
    let (counts, notes) = column(&here, "annotate in", "expressions");
    assert_eq!(counts, json!([2, null]));
    assert!(
        notes.contains("left `expressions`, `complexity`, `difficulty` empty in 1 row"),
        "{notes}"
    );
    assert!(column(&here, "annotate in", "witness").0[1].is_string());
    assert!(column(&here, "annotate in --columns expressions", "error").0[1].is_string());
}

#[test]
fn text_is_utf8_unless_its_encoding_is_named() {
    // 學生,答案 over 陳小明 and 王大華, in each encoding's own script.
    let gbk = b"\xd1\xa7\xc9\xfa,hand,\xb4\xf0\xb0\xb8\n\xb3\xc2\xd0\xa1\xc3\xf7,3 8,3\xa1\xc18\n\xcd\xf5\xb4\xf3\xbb\xaa,48 2,48\xa1\xc22\n";
    let big5 = b"\xbe\xc7\xa5\xcd,hand,\xb5\xaa\xae\xd7\n\xb3\xaf\xa4\x70\xa9\xfa,3 8,3\xa1\xd18\n\xa4\xfd\xa4\x6a\xb5\xd8,48 2,48\xa1\xd22\n";
    for (bytes, name, heading, pupils) in
        [(gbk, "GBK", "学生", ["陈小明", "王大华"]), (big5, "Big5", "學生", ["陳小明", "王大華"])]
    {
        let here = with_file(bytes);
        here.fails(
            "grade in",
            2,
            "line 1 is not UTF-8 text; save it as UTF-8, or name its encoding, as in --encoding",
        );
        let line = format!("grade in --encoding {name}");
        assert_eq!(column(&here, &line, heading).0, json!(pupils));
        assert_eq!(column(&here, &line, "valid").0, json!([true, true]));
    }
    let cut = ["name,hand,answer\n陈小明,3 8,3×8\n".as_bytes(), b"\xe7\x8e,3 8,3*8\n"].concat();
    with_file(cut).fails("grade in", 2, "line 3 is not UTF-8");
    let unmarked = with_file(Vec::from_iter("3 8\n".encode_utf16().flat_map(u16::to_le_bytes)));
    unmarked.fails("annotate in", 2, "--encoding");
    assert_eq!(column(&unmarked, "annotate in --encoding utf-16le", "solvable").0, json!([true]));
    with_file("3 8").fails("annotate in --encoding klingon", 2, "no known encoding");
}

#[test]
fn every_format_that_is_written_is_read_back() {
    let row = json!({"id": "007", "n": 5, "x": 0.1, "ok": true, "note": "=1+1", "hand": "3 8", "answer": "3*8"});
    let here = with_file(row.to_string());
    for name in ["a.xlsx", "a.arrow", "a.arrows", "a.jsonl.gz", "a.jsonl.zst"] {
        here.run(&format!("annotate in --out {name}"), 0);
        std::fs::rename(here.path(name), here.path("nameless")).unwrap();
        for (key, value) in row.as_object().unwrap() {
            assert_eq!(&column(&here, "grade nameless", key).0[0], value, "{name}");
        }
        let bytes = std::fs::read(here.path("nameless")).unwrap();
        here.write("cut", &bytes[..bytes.len() - 20]);
        here.fails("grade cut", 2, "cut is");
    }
    with_file(json!({"hand": "3 8", "text": "x".repeat(40_000)}).to_string()).fails(
        "annotate in --out a.xlsx",
        2,
        "32767 characters",
    );
}

#[test]
fn another_format_is_refused_by_name() {
    let files: [(&[u8], &str); 6] = [
        (b"\x80\x04\x95 3 8", "pickle"),
        (b"SQLite format 3\0 3 8", "SQLite"),
        (b"\xFD7zXZ\0", "xz"),
        (b"PK\x03\x04 3 8", "zip"),
        (b"version https://git-lfs", "LFS"),
        (b"\x89PNG 3 8", "not UTF-8 text"),
    ];
    files.into_iter().for_each(|(bytes, name)| with_file(bytes).fails("annotate in", 2, name));
}

#[test]
fn several_files_are_one_table() {
    let here = Scratch::new();
    std::fs::create_dir_all(here.path("all/more")).unwrap();
    here.write("all/a.csv", "id,hand,answer\nx,3 8,3*8\n");
    here.write(
        "all/more/b.jsonl",
        "{\"answer\": \"3+8\", \"hand\": [3, 8], \"id\": 2, \"new\": 1.5}\n{\"hand\": \"?\"}",
    );
    here.write("all/README.md", "Not a table");
    here.write("all/state.json", "{}");
    for files in ["all", "all/a.csv all/more/b.jsonl"] {
        let line = format!("grade {files} --file-column file");
        let (valid, notes) = column(&here, &line, "valid");
        assert_eq!(
            (valid, column(&here, &line, "id").0),
            (json!([true, false, null]), json!(["x", 2, null]))
        );
        assert_eq!(column(&here, &line, "file").0[1], "all/more/b.jsonl");
        assert!(
            notes.contains("all/more/b.jsonl line 2: ") && notes.contains("no column \"new\""),
            "{notes}"
        );
    }
    // The first output must not become input of the second run.
    for _ in 0..2 {
        assert_eq!(here.json("grade all --out all/graded.parquet --force", 0)["rows"], 3);
    }
}

#[test]
fn zstd_may_start_with_a_skippable_frame() {
    let here = with_file("3 8\n");
    here.run("annotate in --out packed.csv.zst", 0);
    let skippable = b"\x50\x2A\x4D\x18\x04\0\0\0size";
    here.write("in", [skippable, &*std::fs::read(here.path("packed.csv.zst")).unwrap()].concat());
    assert_eq!(column(&here, "annotate in", "make24_solvable").0, json!([true]));
}

#[test]
fn zstd_is_written_with_the_compressor_of_its_level() {
    // Without that compressor the library falls back to a weaker one, and says nothing.
    let here = Scratch::new();
    here.run("census --out hands.csv", 0);
    let (packed, plain) = ("hands.csv.zst", "plain.csv");
    for out in [packed, plain] {
        here.run(&format!("annotate hands.csv --out {out}"), 0);
    }
    let at_level = |level| zstd::encode_all(here.read(plain).as_bytes(), level).unwrap().len();
    assert_ne!(at_level(3), at_level(1));
    assert!(std::fs::read(here.path(packed)).unwrap().len() * 100 <= at_level(3) * 101);
}

#[test]
fn a_json_number_has_no_thousands() {
    let rows = "{\"nums\": [3, 8], \"target\": 24.000}\n{\"nums\": [3, 8], \"target\": \"24.000\"}";
    assert_eq!(column(&with_file(rows), "annotate in", "solvable").0, json!([true, null]));
}
