//! Seeded random and damaged files. `MAKE24_FUZZ_SECONDS=600` keeps each test going for that long.

use std::ops::ControlFlow::Continue;
use std::path::Path;
use std::time::{Duration, Instant};

use arrow_array::{RecordBatch, new_null_array};
use arrow_schema::DataType;
use make24_core::Fraction;
use make24_tables::*;
use rand::prelude::*;
use rand::rngs::ChaCha8Rng;
use serde_json::{Value, json};

const QUICK_CASES: u64 = 400;
fn sought(choices: &ColumnChoices, answers: Option<AnswerReader>) -> Sought<'_> {
    Sought {
        choices,
        fixed_target: false,
        answers,
        style: STYLE,
        is_game: |_| false,
        is_record: false,
    }
}

const ROW_STYLE: RowStyle = RowStyle { hand: STYLE, target: Some(Fraction::new_raw(24, 1)) };
const STYLE: HandStyle = HandStyle {
    letters: [1, 11, 12, 13],
    lowest_card: 1,
    highest_card: 13,
    cards: 4,
    keeps_order: false,
};

const FILES: [&str; 7] = [
    "Class 4\nname;hand;answer\r\nZoë;\"3 3 8 8\";\"8/(3-8/3)\"\r\n李;1,2,3,4;1*2*3*4\r\n",
    "a\tb\tc\td\tanswer\n1\t2\t3\t4\t\"x\n5\tJ\t7.0\t\t['1+2=3', \"it's\"]\n",
    "truth,answer\n\"{'numbers': array([3, 8], dtype=object), 'target': 24}\",\"[{'role': 'assistant', 'content': '3\\\\times8\\n'}]\"\n",
    "{\"nums\":[3,8],\"p\":NaN,\"answer\":[{\"role\":\"assistant\",\"content\":[{\"text\":\"\\ud83d\\u00d7\"}]}]}\n{\"nums\":\"1 2\",\"p\":[-Infinity]},\n",
    "[\n {\"m\": {\"numbers\": [3, 8], \"target\": 24}, \"answer\": \"a]\\\"\"},\n {\"m\": null}\n]",
    "{\n\"target\": 24, \"rows\": [{\"hand\": \"3 8\", \"answer\": [\"3*8\", null]}], \"z\": [1]}",
    "12,5,40,3,61\n9,30,8,42\n",
];
const PIECES: [&[u8]; 24] = [
    b"\"",
    b"'",
    b"\\",
    b"\\u",
    b"\\ud83d",
    b"[",
    b"]",
    b"{",
    b"}",
    b"(",
    b":",
    b",",
    b";",
    b"\t",
    b"\n",
    b"\r",
    b" ",
    b"NaN",
    b"null",
    b"1e999",
    b"\xef\xbb\xbf",
    b"\xd7",
    b"\xc3\x97",
    b"\0",
];

fn each_case(mut check: impl FnMut(&mut ChaCha8Rng, &Path)) {
    let seconds = std::env::var("MAKE24_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let (end, folder) =
        (Instant::now() + Duration::from_secs(seconds), tempfile::tempdir().unwrap());
    let seeds = (0..).take_while(|&seed| seed < QUICK_CASES || Instant::now() < end);
    let cases =
        seeds.map(|seed| check(&mut ChaCha8Rng::seed_from_u64(seed), folder.path())).count();
    println!("{cases} cases");
}

/// Reads every puzzle, and writes the table to `out`. Any error is fine, but no row may be lost.
fn copy(
    input: &Path,
    out: &Path,
    choices: &ColumnChoices,
    answers: Option<AnswerReader>,
) -> Result<()> {
    let sought = sought(choices, answers);
    let table = choices.open(&[input.into()], &FileChoices::default(), 0)?;
    let layout = Layout::find(&table, None, &sought);
    let (mut writer, mut rows) = (TableWriter::create(Some(out), true, &table)?, 0);
    table.each_batch::<Error>(None, |batch| {
        rows += batch.lines.len() as u64;
        if let Ok(layout) = &layout {
            assert_eq!(
                layout.read(&batch, &Vec::from_iter(0..batch.lines.len()), ROW_STYLE)?.len(),
                batch.lines.len()
            );
        }
        let added = new_null_array(&DataType::Int64, batch.lines.len());
        let written =
            writer.write(&batch.columns, &RecordBatch::try_from_iter([("added", added)]).unwrap());
        written.map(Continue).map_err(|error| panic!("what was read is not written: {error}"))
    })?;
    assert_eq!(rows, table.rows());
    writer.finish()
}

#[test]
fn a_damaged_file_is_read_whole_or_refused() {
    each_case(|rng, folder| {
        let mut bytes = FILES.choose(rng).unwrap().as_bytes().to_vec();
        for _ in 0..rng.random_range(0..6) {
            let start = rng.random_range(0..=bytes.len());
            let end = bytes.len().min(start + [0, 0, 1, 2, 20, 200].choose(rng).unwrap());
            let piece = if rng.random_ratio(3, 4) {
                PIECES.choose(rng).unwrap().to_vec()
            } else {
                Vec::new()
            };
            bytes.splice(start..end, piece);
        }
        let (input, out) =
            (folder.join("in"), folder.join(["o.csv", "o.jsonl", "o.arrow"].choose(rng).unwrap()));
        std::fs::write(&input, &bytes).unwrap();
        let choices =
            ColumnChoices { target_last: rng.random_ratio(1, 4), ..ColumnChoices::default() };
        let answers =
            rng.random_bool(0.7).then(|| AnswerReader { each: rng.random(), has_pattern: false });
        let copied = std::panic::catch_unwind(|| {
            copy(&input, &out, &choices, answers).map_err(|error| error.to_string())
        });
        let copied = copied.unwrap_or_else(|_| panic!("{}", bytes.escape_ascii()));
        assert!(copied.err().is_none_or(|line| !line.contains('\n')), "{}", bytes.escape_ascii());
    });
}

fn any_text(rng: &mut ChaCha8Rng) -> String {
    let characters = ['a', '"', '\'', '\\', '\n', '\u{1}', ']', '}', ',', ':', ' ', '×', '😀', 'N'];
    (0..rng.random_range(0..6)).map(|_| characters.choose(rng).unwrap()).collect()
}

fn any_value(rng: &mut ChaCha8Rng, depth: u32) -> Value {
    let items = rng.random_range(0..3);
    match rng.random_range(0..if depth == 0 { 4 } else { 6 }) {
        0 => Value::Null,
        1 => json!(rng.random::<i64>() >> rng.random_range(0..64)),
        2 => json!(rng.random::<f64>()),
        3 => json!(any_text(rng)),
        4 => (0..items).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..items).map(|_| (any_text(rng), any_value(rng, depth - 1))).collect(),
    }
}

#[test]
fn json_comes_out_as_a_json_library_reads_it() {
    each_case(|rng, folder| {
        let row = |_| json!({"hand": [3, 8], "x": any_value(rng, 3), "in": {"x": any_value(rng, 2), "text": any_text(rng)}});
        let rows: Vec<Value> = (0..3).map(row).collect();
        let whole = if rng.random() {
            json!(rows)
        } else {
            json!({"before": any_text(rng), "rows": rows, "after": {"x": any_value(rng, 2)}})
        };
        let (input, out) = (folder.join("in"), folder.join("out.jsonl"));
        let text = if rng.random() { format!("{whole:#}") } else { whole.to_string() };
        // Python escapes all that is not ASCII.
        let text = if rng.random() {
            text.replace('×', r"\u00d7").replace('😀', r"\ud83d\ude00")
        } else {
            text
        };
        std::fs::write(&input, &text).unwrap();
        let choices = ColumnChoices { by: Some("in.text".into()), ..ColumnChoices::default() };
        copy(&input, &out, &choices, None).unwrap();
        let written = std::fs::read_to_string(&out).unwrap();
        let written: Vec<Value> = written
            .lines()
            .map(|line| serde_json::from_str(&line.replace(r#","added":null"#, "")).unwrap())
            .collect();
        assert_eq!(written, rows, "{text}");

        let sought = sought(&choices, None);
        let table = choices.open(&[input], &FileChoices::default(), 0).unwrap();
        let Ok(layout) = Layout::find(&table, None, &sought) else {
            return assert!(
                rows.iter().all(|row| row["in"]["text"].as_str().unwrap().trim().is_empty())
            );
        };
        let compare = |batch: Batch| {
            for (puzzle, row) in layout
                .read(&batch, &Vec::from_iter(0..batch.lines.len()), ROW_STYLE)?
                .into_iter()
                .zip(&rows)
            {
                assert_eq!(puzzle.unwrap().group[0], row["in"]["text"].as_str().unwrap());
            }
            Ok(Continue(()))
        };
        table.each_batch::<Error>(None, compare).unwrap();
    });
}
