//! Options, the planner, and every method's rows.

use std::sync::Mutex;

use make24_census::*;
use make24_core::Outcome;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// From `cards=5 values=1..9`.
fn game(words: &str) -> Game {
    let mut options = GameOptions::default();
    for (name, text) in words.split_whitespace().map(|word| word.split_once('=').unwrap()) {
        let option = GameOption::ALL.iter().find(|option| option.name() == name).unwrap();
        options.set(*option, text).unwrap();
    }
    options.resolve().unwrap()
}

fn request(words: &str, columns: &str) -> Request {
    let game = game(words);
    let (columns, _) =
        columns.parse::<ColumnRequest>().unwrap().for_census(&game, By::Puzzle).unwrap();
    Request { game, columns, method: None, destination: Destination::Run }
}

/// A machine of its own, so that no test depends on the one that runs it.
fn resources(threads: usize, megabytes: usize) -> Resources {
    let memory = megabytes * 1_000_000;
    Resources { threads, memory, machine_memory: 1 << 40, cancel: Default::default() }
}

#[derive(Default)]
struct Notes(Mutex<Vec<String>>);

impl Progress for Notes {
    fn note(&self, line: &str) {
        self.0.lock().unwrap().push(line.into());
    }
}

fn outcomes(census: &Census) -> (Vec<Outcome>, Summary) {
    let mut all = Vec::new();
    let pick = |rows: &Rows<'_>| match rows.outcomes.is_empty() {
        true => rows
            .solvable
            .flags()
            .map(|solvable| Outcome { solvable, ..Outcome::default() })
            .collect(),
        false => rows.outcomes.clone(),
    };
    let summary = census.gather(&Silent, pick, |some: Vec<_>| all.extend(some)).unwrap();
    (all, summary)
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(24);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

fn games() -> impl Strategy<Value = String> {
    let pick = |choices: &'static [&str]| prop::sample::select(choices);
    let parts = (
        1..=5usize,
        pick(&["0..3", "1..5", "2,3,7,25", "1x1,4x2,6..7"]),
        pick(&["24", "0", "1..12", "-3..3", "10,100"]),
        pick(&["any", "any", "integer", "natural", "positive"]),
        pick(&["all", "all", "any"]),
        pick(&["add,sub,mul,div", "add,sub,mul,div", "add,sub,mul", "mul,div", "add,sub,concat"]),
    );
    parts.prop_map(|(cards, values, target, steps, using, ops)| {
        format!("cards={cards} values={values} target={target} steps={steps} use={using} ops={ops}")
    })
}

#[test]
fn every_method_gives_the_same_rows_and_totals() {
    let columns =
        prop::sample::select(&["solvable", "witness", "expressions", "witness,complexity", "all"]);
    let compared = Mutex::new(Vec::new());
    proptest!(seeded(150), |(words in games(), columns in columns)| {
        let plan = |method| Census::plan(Request { method: Some(method), ..request(&words, columns) }, resources(2, 500));
        let (expected, totals) = outcomes(&plan(Method::Search).unwrap());
        for census in Method::ALL.iter().filter_map(|&method| plan(method).ok()) {
            compared.lock().unwrap().push(census.method);
            let (found, summary) = outcomes(&census);
            prop_assert_eq!(found.len(), expected.len());
            for (found, expected) in found.into_iter().zip(expected.clone()) {
                prop_assert!((found.difficulty.unwrap_or(0.0) - expected.difficulty.unwrap_or(0.0)).abs() < 1e-10);
                prop_assert_eq!(Outcome { difficulty: expected.difficulty, ..found }, expected, "{:?}", census.method);
            }
            prop_assert_eq!((summary.rates(), summary.expressions), (totals.rates(), totals.expressions));
            prop_assert_eq!(&summary.first_unsolvable, &totals.first_unsolvable);
        }
    });
    for method in Method::ALL {
        assert!(
            compared.lock().unwrap().iter().filter(|&seen| seen == method).count() >= 5,
            "{method:?}"
        );
    }
}

#[test]
fn questions_have_the_answers_of_the_plain_enumerator() {
    proptest!(seeded(60), |(words in games())| {
        let asked = "nearest_whole,distance,cards_used,needs";
        let census = Census::plan(request(&words, asked), resources(2, 500)).unwrap();
        prop_assume!(census.game.cards <= 4);
        let mut found = Vec::new();
        let pick = |rows: &Rows<'_>| rows.analyses.clone();
        census.gather(&Silent, pick, |analyses| found.extend(analyses)).unwrap();

        let Game { deck, cards, targets, rules, .. } = &census.game;
        let names: Vec<_> = rules.ops.iter().map(|op| op.name()).collect();
        let enumerator = |lacking: &str| {
            use make24_check::Steps::{Any, Integer, Natural, Positive};
            let steps = [Any, Integer, Natural, Positive][rules.steps as usize];
            let names = names.iter().copied().filter(|&name| name != lacking);
            make24_check::Enumerator::new(make24_check::Rules {
                steps: if lacking == "fraction" && steps == Any { Integer } else { steps },
                use_all: rules.use_all,
                ..make24_check::Rules::with_operators(names).unwrap()
            })
        };
        let things = || names.iter().copied().chain(["fraction"]);
        let (mut whole, mut lacking) = (enumerator(""), Vec::from_iter(things().map(enumerator)));
        let mut found = found.into_iter();
        for hand in make24_check::Hands::new(&deck.iter().collect::<Vec<_>>(), *cards) {
            let values = whole.reach(&hand);
            let wholes = values.iter().filter_map(|(value, _)| value.to_string().parse::<i64>().ok());
            for &target in targets.iter() {
                let nearest_whole = wholes.clone().min_by_key(|whole| (whole - target).abs());
                let is_solvable = nearest_whole == Some(target);
                let selections = (1u32..1 << cards).filter(|mask| !rules.use_all || mask + 1 == 1 << cards);
                let solving = selections.filter(|mask| {
                    let picked = (0..*cards).filter(|at| mask >> at & 1 == 1).map(|at| hand[at]);
                    whole.expressions(&picked.collect::<Vec<_>>(), target) > 0
                });
                let needed = things().zip(&mut lacking).filter_map(|(name, without)| {
                    (without.expressions(&hand, target) == 0).then_some(name)
                });
                let needed: Vec<_> = needed.collect();
                let expected = Analysis {
                    needs_division: is_solvable && needed.contains(&"div"),
                    nearest_whole,
                    distance: nearest_whole.map(|whole| (whole - target).abs()),
                    cards_used: solving.map(|mask| mask.count_ones().into()).min(),
                    needs: is_solvable.then_some(needed),
                };
                prop_assert_eq!(found.next(), Some(expected), "{:?} for {}", hand, target);
            }
        }
    });
}

#[test]
fn totals_are_those_of_the_checkers_hands() {
    let census = Census::plan(
        request("cards=3 values=1x1,2..4x2,8 target=6,24", "solvable"),
        resources(2, 500),
    )
    .unwrap();
    let (rows, summary) = outcomes(&census);
    let deck: Vec<_> = census.game.deck.iter().collect();
    let hands: Vec<_> = make24_check::Hands::new(&deck, 3).collect();
    for target in 0..2 {
        let made = || {
            hands.iter().zip(rows.iter().skip(target).step_by(2)).filter(|(_, row)| row.solvable)
        };
        let deals = |hand: &[u64]| {
            make24_check::Hands::deals(
                hand,
                |card| census.game.deck.copies_of(card),
                &Default::default(),
            )
            .unwrap()
        };
        let rates = summary.target_rates(target);
        assert_eq!(rates.by_hand.solvable, made().count().into());
        assert_eq!(
            rates.by_draw.solvable,
            made().map(|(hand, _)| make24_check::Hands::orderings(hand, &Default::default())).sum()
        );
        // Eleven cards, three at a time.
        let by_deal =
            Rate { solvable: made().map(|(hand, _)| deals(hand)).sum(), of: 165u32.into() };
        assert_eq!(rates.by_deal, Some(by_deal));
    }
}

#[test]
fn a_game_is_the_same_when_read_back_from_its_spelling() {
    let games = [
        "",
        "game=countdown",
        "game=krypto copies=unlimited",
        "deck=faces-one copies=2",
        "ops=pow,sqrt max-bits=9",
    ];
    for words in games {
        let (game, again) = (game(words), game(words).spelling().resolve().unwrap());
        assert_eq!(
            (game.deck, game.cards, game.targets, game.rules),
            (again.deck, again.cards, again.targets, again.rules)
        );
    }
    assert_eq!(
        game("deck=faces-one copies=2").spelling().get(GameOption::Values).unwrap(),
        "1x8,2..10x2"
    );
}

#[test]
fn the_planner_takes_the_fastest_method_that_fits() {
    let jobs = [
        ("cards=7", "expressions", Method::Join),
        ("cards=8", "witness", Method::Search),
        ("cards=8", "solvable", Method::Search),
        ("cards=7 target=10007", "solvable", Method::Join),
        ("cards=7 use=any target=-24", "all", Method::Join),
        ("cards=7 ops=add,mul,div", "expressions", Method::Join),
        ("game=countdown", "witness,complexity", Method::Join),
        ("game=countdown", "solvable", Method::Bits),
        ("target=1..1000", "expressions", Method::Join),
    ];
    for (words, columns, method) in jobs {
        assert_eq!(
            Census::plan(request(words, columns), resources(2, 4_000)).unwrap().method,
            method,
            "{words}"
        );
    }
    let forced = Request { method: Some(Method::Bits), ..request("", "all") };
    let refusal = Census::plan(forced, resources(2, 4_000)).err().unwrap();
    assert!(refusal.to_string().ends_with("choose from join, search, sweep"), "{refusal}");
}

#[test]
fn a_budget_that_forces_a_slower_method_is_noted() {
    let noted = |megabytes| {
        let notes = Notes::default();
        Census::plan(request("cards=7", "difficulty"), resources(1, megabytes))
            .unwrap()
            .note_slowness(&notes);
        notes.0.into_inner().unwrap()
    };
    assert!(noted(4_000).is_empty());
    assert!(noted(100)[0].contains("times slower; the fastest needs about"), "{:?}", noted(100));
}

#[test]
fn the_time_covers_the_whole_job() {
    let hours = |words, columns| {
        Census::plan(request(words, columns), resources(2, 8_000)).unwrap().times.total() / 3_600.0
    };
    assert!(hours("cards=8", "expressions") < 0.02);
    assert!(hours("cards=8", "all") < 0.02);
    assert!(hours("cards=8 ops=+pow", "all") > 0.5);
    assert!(hours("values=1..600", "expressions") > 1.0);
}

#[test]
fn a_refusal_recommends_a_budget_that_is_not_refused() {
    let jobs = [
        ("cards=9", "expressions"),
        ("cards=1 target=1..1000000", "all"),
        ("cards=7", "all"),
        ("game=countdown", "solvable"),
    ];
    for (words, columns) in jobs {
        for destination in [Destination::File, Destination::Shards, Destination::Memory] {
            let plan = |resources| {
                Census::plan(Request { destination, ..request(words, columns) }, resources)
            };
            let Err(PlanError::Memory(shortage) | PlanError::RowsInMemory(shortage)) =
                plan(resources(16, 10))
            else {
                panic!("{words} needs more than 10MB")
            };
            // One thread runs in so small a budget, so there is no use in asking for fewer.
            assert!(!shortage.to_string().contains("--threads"));
            assert!(
                plan(resources(16, 0).with_memory(shortage.enough().unwrap())).is_ok(),
                "{words}"
            );
        }
    }
}

#[test]
fn threads_fall_to_what_the_budget_allows() {
    let threads = |words, megabytes| {
        let request = Request { destination: Destination::Shards, ..request(words, "expressions") };
        Census::plan(request, resources(64, megabytes)).unwrap().resources.workers()
    };
    assert!((2..64).contains(&threads("cards=10", 4_000)));
    assert_eq!(threads("cards=10", 400_000), 64);
    assert_eq!(threads("cards=6", 4_000), 64);
}

#[test]
fn the_plan_for_eleven_cards_in_the_docs_is_accepted() {
    let docs = include_str!("../../../docs/clusters.md");
    let line = docs.lines().find(|line| line.starts_with("make24 census --cards 11")).unwrap();
    let value = |option| line.split(' ').skip_while(|word| *word != option).nth(1).unwrap();
    let resources = resources(value("--threads").parse().unwrap(), 0);
    let resources = resources.with_memory(Limits::parse_memory(value("--memory")).unwrap());
    let request =
        Request { destination: Destination::Shards, ..request("cards=11", value("--columns")) };
    assert!(Census::plan(request, resources).unwrap().sharding(4).by_join);
}

#[test]
fn with_further_operators_the_join_leaves_only_solvable_rows_to_list() {
    let request = request("cards=5 ops=+factorial", "all");
    let census = Census::plan(request, resources(2, 12_000)).unwrap();
    assert_eq!(census.method, Method::Join);
    assert!(census.bytes < 1e8, "{}", census.bytes);
}

#[test]
fn the_join_fits_small_budgets() {
    let jobs = [
        ("cards=10", "expressions", 2, 1_000),
        ("values=0..100 target=0", "expressions,difficulty", 1, 500),
    ];
    for (words, columns, threads, megabytes) in jobs {
        let census = Census::plan(request(words, columns), resources(threads, megabytes)).unwrap();
        assert_eq!((census.method, census.resources.workers()), (Method::Join, threads), "{words}");
    }
}
