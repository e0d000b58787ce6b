//! The chances of a sample's puzzles, held to a census by chi-squared tests. The seeds are fixed, so
//! no test fails by luck.

use std::collections::BTreeMap;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use make24_census::*;
use make24_sample::*;
use rayon::prelude::*;

type Puzzle = (String, i64);

/// From `cards=5 values=1..9`.
fn game(words: &str) -> Game {
    let label = String::from_iter(words.split_whitespace().map(|word| format!("--{word} ")));
    GivenGame::from_label(&label).unwrap().for_dealt_hands().unwrap()
}

fn resources() -> Resources {
    Resources::new(Limits { threads: Some(1), memory: Some(500_000_000) }, Default::default())
}

/// Each solvable or each unsolvable puzzle of a game, with its weight.
fn population(words: &str, solvable: bool, weight: &str) -> BTreeMap<Puzzle, f64> {
    let column = match weight {
        "deal" => Column::Deals,
        _ => Column::Orderings,
    };
    let request = Request {
        game: game(words),
        columns: Column::LEAST | column,
        method: None,
        destination: Destination::Run,
    };
    let census = Census::plan(request, resources()).unwrap();
    let of_rows = |rows: &Rows<'_>| {
        let [hands, targets, weights] =
            [Column::Hand, Column::Target, column].map(|column| rows.array(column));
        let number =
            |array: &arrow_array::ArrayRef, row| array.as_primitive::<Int64Type>().value(row);
        let of_row = |row| {
            let puzzle = (hands.as_string::<i32>().value(row).to_owned(), number(&targets, row));
            (puzzle, if weight == "hand" { 1.0 } else { number(&weights, row) as f64 })
        };
        (0..)
            .zip(rows.solvable.flags())
            .filter(|&(_, is)| is == solvable)
            .map(|(row, _)| of_row(row))
            .collect()
    };
    let mut all = BTreeMap::new();
    census.gather(&Silent, of_rows, |some: Vec<_>| all.extend(some)).unwrap();
    all
}

/// One sample for each seed.
fn samples(words: &str, size: usize, solvable: bool, weight: &str, seeds: u64) -> Vec<Vec<Puzzle>> {
    let mut options = SampleOptions::default();
    options.set(SampleOption::Weight, weight).unwrap();
    options.set(SampleOption::Unsolvable, if solvable { "0" } else { "1" }).unwrap();
    let (resources, excluded) = (resources(), Excluded::default());
    let of_seed = |seed| {
        let request = SampleRequest {
            games: vec![game(words)],
            puzzles: size,
            options: options.clone(),
            seed,
            arrangement: Arrangement::Shuffled,
        };
        let mut puzzles = Vec::new();
        let keep = |batch: RecordBatch| {
            let hands = batch["hand"].as_string::<i32>().iter().flatten().map(str::to_owned);
            puzzles
                .extend(hands.zip(batch["target"].as_primitive::<Int64Type>().values().to_vec()));
            Ok(())
        };
        let read = |sample: &Sample<'_>| sample.each_batch::<SampleError>(&Silent, keep);
        Sample::draw(&request, &excluded, &resources, 0, &Silent, read)?.map(|()| puzzles)
    };
    (0..seeds).into_par_iter().map(of_seed).collect::<Result<_, _>>().unwrap()
}

/// Whether Pearson's statistic is within four standard deviations of its mean, by the cube root of
/// Wilson and Hilferty.
fn fits<K: Ord>(weights: &BTreeMap<K, f64>, seen: impl IntoIterator<Item = K>) -> bool {
    let mut counts: BTreeMap<_, _> = weights.keys().map(|key| (key, 0.0)).collect();
    seen.into_iter().for_each(|key| *counts.get_mut(&key).expect("the census has it") += 1.0);
    let per_weight = counts.values().sum::<f64>() / weights.values().sum::<f64>();
    let term = |(weight, count): (&f64, &f64)| {
        assert!(weight * per_weight > 2.0, "too few for the test to hold");
        (count - weight * per_weight).powi(2) / (weight * per_weight)
    };
    let statistic: f64 = weights.values().zip(counts.values()).map(term).sum();
    let freedom = weights.len() as f64 - 1.0;
    let variance = 2.0 / (9.0 * freedom);
    (statistic / freedom).cbrt() < 1.0 - variance + 4.0 * variance.sqrt()
}

#[test]
fn each_puzzle_is_as_likely_as_its_weight() {
    let games = [
        ("cards=3 values=1..4x3,6x2 target=1..6", true),
        ("cards=3 values=1..4x3,6x2 target=10..15", false),
        ("cards=4 values=1..4x3,25x2 target=22..24 use=any holding=1..2:4,25", true),
    ];
    for (words, solvable) in games {
        for (weight, other) in [("hand", "deal"), ("draw", "hand"), ("deal", "draw")] {
            let drawn = samples(words, 1, solvable, weight, 12_000).concat();
            assert!(fits(&population(words, solvable, weight), drawn.clone()), "{words} {weight}");
            assert!(!fits(&population(words, solvable, other), drawn), "{words} {weight} {other}");
        }
    }
}

/// Their chances of coming last are those of the last puzzles of a game, which are not drawn but
/// examined.
#[test]
fn a_sample_of_all_but_one_puzzle_lacks_each_as_often_as_it_should() {
    let words = "cards=3 values=1..4x3 target=12";
    for weight in ["hand", "draw"] {
        let all = population(words, true, weight);
        let chance_of_last = |(puzzle, own): (&Puzzle, &f64)| {
            let others: Vec<_> = all.iter().filter(|(other, _)| *other != puzzle).collect();
            let term = |later: u32| {
                let members = others.iter().zip(0..).filter(|(_, at)| later >> at & 1 == 1);
                let weight: f64 = members.map(|((_, weight), _)| *weight).sum();
                (-1f64).powi(later.count_ones() as i32) * own / (own + weight)
            };
            (puzzle.clone(), (0..1 << others.len()).map(term).sum())
        };
        let lacking = |drawn: Vec<Puzzle>| all.keys().find(|one| !drawn.contains(one)).cloned();
        let drawn = samples(words, all.len() - 1, true, weight, 4_000);
        let expected = all.iter().map(chance_of_last).collect();
        assert!(fits(&expected, drawn.into_iter().filter_map(lacking)), "{weight}");
    }
}

#[test]
fn a_large_sample_has_the_targets_and_the_cards_of_the_census() {
    // The second has too many hands for a list of them.
    for words in ["cards=4 target=1..200", "cards=3 values=1..150 copies=unlimited target=1..3"] {
        let all = population(words, true, "hand");
        let drawn = samples(words, 4_000, true, "hand", 3).concat();
        let card =
            |(hand, _): &Puzzle, at| hand.split(' ').nth(at).unwrap().parse::<i64>().unwrap();
        let traits: [&dyn Fn(&Puzzle) -> i64; 3] =
            [&|puzzle| puzzle.1, &|puzzle| card(puzzle, 0).min(60), &|puzzle| card(puzzle, 2) / 3];
        for of_puzzle in traits {
            let mut weights = BTreeMap::new();
            all.keys().for_each(|puzzle| *weights.entry(of_puzzle(puzzle)).or_default() += 1.0);
            let rare = all.len() as f64 * 3.0 / drawn.len() as f64;
            weights.retain(|_, weight| *weight > rare);
            let seen = drawn.iter().map(of_puzzle).filter(|key| weights.contains_key(key));
            assert!(fits(&weights, seen), "{words}");
        }
    }
}

#[test]
fn in_a_fixed_order_each_sequence_is_as_likely_as_its_weight() {
    let words = "cards=3 values=1..3x3,6x2 target=5..6 order=fixed";
    for (weight, other) in [("hand", "deal"), ("draw", "deal"), ("deal", "hand")] {
        let drawn = samples(words, 1, true, weight, 6_000).concat();
        assert!(fits(&population(words, true, weight), drawn.clone()), "{weight}");
        assert!(!fits(&population(words, true, other), drawn), "{weight} {other}");
    }
}
