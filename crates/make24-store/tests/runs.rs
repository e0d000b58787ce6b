//! Run directories: whose work they take, and whose files they leave alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use make24_census::*;
use make24_store::{Error, Refusal, Run, Stored, merge, receive_shard};

const BY_HAND: &[(GameOption, &str)] = &[(GameOption::Cards, "3")];
const BY_JOIN: &[(GameOption, &str)] = &[(GameOption::Cards, "7"), (GameOption::Values, "1..5")];

#[derive(Default)]
struct Notes(Mutex<String>);

impl Progress for Notes {
    fn note(&self, line: &str) {
        self.0.lock().unwrap().push_str(line);
    }
}

fn resources() -> Resources {
    Resources::new(Limits::default(), Default::default())
}

fn plan<'p>(path: &'p Path, words: &[(GameOption, &str)], shards: u32) -> Run<'p> {
    let mut options = GameOptions::default();
    words.iter().for_each(|(option, text)| options.set(*option, text).unwrap());
    let columns = Column::LEAST | Column::Expressions;
    let request = Request {
        game: options.resolve().unwrap(),
        columns,
        method: None,
        destination: Destination::Run,
    };
    Run::plan(request, resources(), path, shards).unwrap()
}

fn rows(path: &Path) -> Vec<String> {
    let (stored, mut rows) = (Stored::open(&path.into(), &Default::default()).unwrap(), Vec::new());
    stored.summary(&resources(), 0, &Silent, &mut |row| rows.push(format!("{row:?}"))).unwrap();
    rows
}

fn rows_of_one_run(words: &[(GameOption, &str)]) -> Vec<String> {
    let whole = tempfile::tempdir().unwrap();
    plan(whole.path(), words, 1).write(false, &Silent).unwrap();
    rows(whole.path())
}

fn share(run: &Path, index: u32) -> PathBuf {
    run.join(format!("unfinished/share-{index}"))
}

fn refusal<T>(result: Result<T, Error>) -> Refusal {
    match result.err() {
        Some(Error::Refusal(refusal)) => refusal,
        other => panic!("not a refusal: {other:?}"),
    }
}

#[test]
fn a_share_of_another_run_is_refused_by_name() {
    for words in [BY_HAND, BY_JOIN] {
        let other_ops = [words, &[(GameOption::Ops, "add,sub,mul")]].concat();
        let strangers = [
            (&other_ops[..], 1, 2, "ops add,sub,mul, not add,sub,mul,div"),
            (words, 1, 3, "shards"),
        ];
        for (other_words, index, shards, difference) in strangers {
            let scratch = tempfile::tempdir().unwrap();
            let (ours, theirs) = (scratch.path().join("ours"), scratch.path().join("theirs"));
            plan(&ours, words, 2).write_shard(0, false, &Silent).unwrap();
            plan(&theirs, other_words, shards).write_shard(index, false, &Silent).unwrap();
            fs::rename(share(&theirs, index), share(&ours, 1)).unwrap();

            let line = refusal(merge(&ours, &resources(), &Silent)).to_string();
            assert!(line.contains("share-1") && line.contains(difference), "{line}");
            let run = plan(&ours, words, 2);
            assert!(matches!(
                refusal(run.write_shard(1, false, &Silent)),
                Refusal::Stranger { .. }
            ));
            run.write_shard(1, true, &Silent).unwrap();
            merge(&ours, &resources(), &Silent).unwrap();
            assert_eq!(rows(&ours), rows_of_one_run(words));
        }
    }
}

#[test]
fn one_shard_does_not_pass_for_another() {
    let run = tempfile::tempdir().unwrap();
    plan(run.path(), BY_JOIN, 2).write_shard(0, false, &Silent).unwrap();
    fs::create_dir(share(run.path(), 1)).unwrap();
    fs::copy(share(run.path(), 0).join("join.totals"), share(run.path(), 1).join("join.totals"))
        .unwrap();
    assert!(
        refusal(merge(run.path(), &resources(), &Silent))
            .to_string()
            .contains("the work of share-0")
    );
}

#[test]
fn a_join_of_another_layout_is_done_again() {
    for by_merge in [true, false] {
        let run = tempfile::tempdir().unwrap();
        (0..2).for_each(|index| {
            plan(run.path(), BY_JOIN, 2).write_shard(index, false, &Silent).unwrap()
        });
        // Another layout, with totals that would be wrong in ours, and a sound checksum.
        let path = share(run.path(), 1).join("join.totals");
        let mut bytes = fs::read(&path).unwrap();
        bytes.truncate(bytes.len() - 4);
        bytes[r#"{"join_layout":"#.len()] = b'9';
        let last_count = bytes.len() - 8;
        bytes[last_count] ^= 4;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        fs::write(&path, bytes).unwrap();

        let notes = Notes::default();
        if !by_merge {
            plan(run.path(), BY_JOIN, 2).write_shard(1, false, &notes).unwrap();
        }
        merge(run.path(), &resources(), &notes).unwrap();
        assert!(
            notes
                .0
                .lock()
                .unwrap()
                .contains("another version of the join, so its work is done again")
        );
        assert_eq!(rows(run.path()), rows_of_one_run(BY_JOIN));
    }
}

#[test]
fn a_run_keeps_the_division_that_it_was_begun_with() {
    let run = tempfile::tempdir().unwrap();
    plan(run.path(), BY_JOIN, 2).begin(false, &Silent).unwrap();
    let path = run.path().join("unfinished/settings.json");
    let mut settings: serde_json::Value =
        serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert_eq!(settings["by_join"], true);
    (settings["by_join"], settings["hands_per_part"]) = (false.into(), 100.into());
    fs::write(&path, settings.to_string()).unwrap();

    (0..2)
        .for_each(|index| plan(run.path(), BY_JOIN, 2).write_shard(index, false, &Silent).unwrap());
    merge(run.path(), &resources(), &Silent).unwrap();
    assert_eq!(fs::read_dir(run.path().join("hands")).unwrap().count(), 3);
    assert_eq!(rows(run.path()), rows_of_one_run(BY_JOIN));
}

#[test]
fn shards_travel_as_bytes_and_a_damaged_one_is_asked_for_again() {
    for words in [BY_HAND, BY_JOIN] {
        let client = tempfile::tempdir().unwrap();
        let run = plan(client.path(), words, 3);
        let fetch = |index: u32, damaged: bool| {
            let worker = tempfile::tempdir().unwrap();
            let mut files =
                Run::shard_files(&run.ticket(), index, worker.path(), None, resources(), &Silent)
                    .unwrap();
            files[0].1[50] ^= u8::from(damaged);
            let files: Vec<_> =
                files.iter().map(|(name, content)| (name.clone(), &content[..])).collect();
            receive_shard(client.path(), index, &files).unwrap();
        };
        assert_eq!(run.begin(false, &Silent).unwrap(), [0, 1, 2]);
        (0..3).for_each(|index| fetch(index, index == 1));
        assert_eq!(run.begin(false, &Silent).unwrap(), [1]);
        fetch(1, false);
        merge(client.path(), &resources(), &Silent).unwrap();
        assert_eq!(rows(client.path()), rows_of_one_run(words));
    }
}

#[test]
fn shards_that_start_together_all_begin() {
    const SHARDS: u32 = 8;
    for _ in 0..10 {
        let (dir, start) = (tempfile::tempdir().unwrap(), std::sync::Barrier::new(SHARDS as usize));
        let (path, start) = (&dir.path().join("run"), &start);
        std::thread::scope(|scope| {
            for index in 0..SHARDS {
                scope.spawn(move || {
                    let run = plan(path, &[(GameOption::Cards, "2")], SHARDS);
                    start.wait();
                    run.write_shard(index, false, &Silent).unwrap();
                });
            }
        });
    }
}

#[test]
fn a_start_that_is_half_done_is_judged_only_under_the_lock() {
    let dir = tempfile::tempdir().unwrap();
    let (work, half_written) = (dir.path().join("unfinished"), "half-written");
    fs::create_dir(&work).unwrap();
    let lock = fs::File::create(work.join("lock")).unwrap();
    lock.lock().unwrap();
    fs::write(work.join(half_written), "").unwrap();
    let run = plan(dir.path(), BY_HAND, 2);
    std::thread::scope(|scope| {
        let shard = scope.spawn(|| run.write_shard(0, false, &Silent));
        // However long or short this is, a shard that waits for the lock succeeds.
        std::thread::sleep(std::time::Duration::from_millis(100));
        fs::remove_file(work.join(half_written)).unwrap();
        drop(lock);
        shard.join().unwrap().unwrap();
    });
}

#[test]
fn force_removes_only_what_make24_wrote() {
    let foreign_manifest = ("manifest.json", r#"{"format_version": 1, "files": []}"#);
    let cases: [(bool, &[(&str, &str)]); 7] = [
        (true, &[("hands/notes.txt", "mine")]),
        (true, &[("hands/part-000007.parquet", "mine")]),
        (false, &[("hands/part-000000.parquet", "mine")]),
        (false, &[foreign_manifest, ("hands/photo.png", "mine")]),
        (false, &[foreign_manifest]),
        (false, &[("hands", "mine")]),
        (false, &[("unfinished/settings.json", "{}"), ("unfinished/drafts/novel.txt", "mine")]),
    ];
    for (has_run, files) in cases {
        let dir = tempfile::tempdir().unwrap();
        if has_run {
            plan(dir.path(), BY_HAND, 1).write(false, &Silent).unwrap();
        }
        for (name, text) in files {
            fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
            fs::write(dir.path().join(name), text).unwrap();
        }
        assert!(
            matches!(
                refusal(plan(dir.path(), BY_HAND, 1).write(true, &Silent)),
                Refusal::NotOurs(_)
            ),
            "{files:?}"
        );
        files.iter().for_each(|(name, text)| {
            assert_eq!(fs::read_to_string(dir.path().join(name)).unwrap(), *text)
        });
    }
}

#[test]
fn files_that_come_while_a_run_is_unfinished_are_kept() {
    let dir = tempfile::tempdir().unwrap();
    plan(dir.path(), BY_HAND, 1).write(false, &Silent).unwrap();
    plan(dir.path(), BY_JOIN, 1).write_shard(0, true, &Silent).unwrap();
    let mine = ["hands/notes.txt", "unfinished/job.log", "unfinished/share-0/job.log"]
        .map(|name| dir.path().join(name));
    mine.iter().for_each(|path| fs::write(path, "mine").unwrap());

    assert!(
        matches!(refusal(merge(dir.path(), &resources(), &Silent)), Refusal::NotOurs(path) if path == mine[0])
    );
    fs::remove_file(&mine[0]).unwrap();
    merge(dir.path(), &resources(), &Silent).unwrap();
    assert!(mine[1].exists() && mine[2].exists());
    assert_eq!(rows(dir.path()), rows_of_one_run(BY_JOIN));
}
