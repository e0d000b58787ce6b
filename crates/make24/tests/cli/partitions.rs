//! Folders named `key=value`.

use serde_json::json;

use crate::Scratch;

fn with_files(files: &[(&str, &str)]) -> Scratch {
    let here = Scratch::new();
    for (path, content) in files {
        std::fs::create_dir_all(here.path(path).parent().unwrap()).unwrap();
        here.write(path, content);
    }
    here
}

#[test]
fn folders_give_their_columns() {
    let here = with_files(&[
        ("lr=1/set/model=a%2Fb/target=10/0.csv", "nums,answer\n4 6,4+6\n"),
        ("lr=1/set/model=007/target=-2/0.csv", "nums,answer\n4 6,4-6\n"),
        ("lr=1/set/model=007/target=__HIVE_DEFAULT_PARTITION__/0.csv", "nums,answer\n4 6,4*6\n"),
    ]);
    let cells = |path: &str| {
        let rows = here.table(&format!("grade {path}"));
        assert!(rows.iter().all(|row| row.get("lr").is_none()));
        Vec::from_iter(rows.iter().map(|row| json!([row["model"], row["target"], row["valid"]])))
    };
    let all = [json!(["007", -2, true]), json!(["007", null, null]), json!(["a/b", 10, true])];
    assert_eq!(cells("lr=1/set"), all);
    for one in ["lr=1/set/model=007/target=-2", "lr=1/set/model=007/target=-2/0.csv"] {
        assert_eq!(cells(one), [json!([null, -2, true])]);
    }
}

#[test]
fn a_files_own_column_is_not_repeated() {
    let here = with_files(&[
        ("set/target=10/0.csv", "nums,target\n4 6,10\n"),
        ("set/target=2/0.csv", "nums\n4 6\n"),
    ]);
    let rows = here.table("annotate set --columns witness");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["witness"])), ["4+6", "6-4"]);
}
