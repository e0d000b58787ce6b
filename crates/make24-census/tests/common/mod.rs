//! What the tests of censuses and of samples share.

use make24_census::*;

/// From `cards=5 values=1..9`.
pub fn game(words: &str) -> Game {
    let mut options = GameOptions::default();
    for (name, text) in words.split_whitespace().map(|word| word.split_once('=').unwrap()) {
        let option = GameOption::ALL.iter().find(|option| option.name() == name).unwrap();
        options.set(*option, text).unwrap();
    }
    options.resolve().unwrap()
}

pub fn request(words: &str, columns: &str) -> Request {
    let game = game(words);
    let (columns, _) =
        columns.parse::<ColumnRequest>().unwrap().for_census(&game, By::Puzzle).unwrap();
    Request { game, columns, method: None, destination: Destination::Run }
}

/// A machine of its own, so that no test depends on the one that runs it.
pub fn resources(threads: usize, megabytes: usize) -> Resources {
    let memory = megabytes * 1_000_000;
    Resources { threads, memory, machine_memory: 1 << 40, cancel: Default::default() }
}
