//! The kernels on their own: `cargo bench --manifest-path benches/Cargo.toml`.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use make24_core::{
    Cancel, Deck, DeckJob, Instructions, Join, Multisets, Rules, Share, Solver, Steps, TargetBits,
    Tuning, Wanted, Watch,
};

fn standard(cards: usize) -> Multisets {
    Multisets::new(Deck::new((1..=13).map(|value| (value, Some(4)))).expect("a deck"), cards)
}

fn tuning() -> Tuning {
    Tuning { depth: 4, ..Tuning::within(1 << 30, 1) }
}

fn join(bench: &mut Criterion) {
    let hands = standard(7);
    for (name, complexity) in [("counts", false), ("scores", true)] {
        let wanted = Wanted { expressions: true, complexity, ..Wanted::default() };
        let game = DeckJob {
            hands: &hands,
            cards: 7,
            dealt: hands.count(7),
            rules: Rules::default(),
            targets: &[24],
            wanted,
        };
        for instructions in Instructions::available() {
            let join = Join::new(game, tuning(), instructions, Cancel::default()).expect("tables");
            let run = || join.run(&mut join.start(), Share::WHOLE, &Watch::NONE);
            bench.bench_function(&format!("join of 7 cards, {name}, {instructions:?}"), |timer| {
                timer.iter(run)
            });
        }
    }
}

fn solver(bench: &mut Criterion) {
    let jobs: [(&str, &[u64], Wanted); 3] = [
        (
            "witness of 8 cards",
            &[2, 3, 5, 7, 7, 9, 11, 13],
            Wanted { witness: true, ..Wanted::default() },
        ),
        (
            "expressions of 6 cards",
            &[2, 3, 5, 7, 11, 13],
            Wanted { expressions: true, ..Wanted::default() },
        ),
        (
            "solutions of 6 cards",
            &[2, 3, 5, 7, 11, 13],
            Wanted { solutions: true, ..Wanted::default() },
        ),
    ];
    for (name, cards, wanted) in jobs {
        let solver = Solver::new(Rules::default(), wanted, tuning(), Cancel::default());
        bench.bench_function(name, |timer| timer.iter(|| solver.solve(black_box(cards), &[24i64])));
    }
}

fn bitsets(bench: &mut Criterion) {
    let tiles = [3, 6, 25, 50, 75, 100];
    let hands = Multisets::new(Deck::new(tiles.map(|tile| (tile, Some(1)))).expect("a deck"), 6);
    let (rules, targets) = (
        Rules { steps: Steps::Positive, use_all: false, ..Rules::default() },
        Vec::from_iter(100..1000),
    );
    let job = DeckJob {
        hands: &hands,
        cards: 6,
        dealt: 1,
        rules,
        targets: &targets,
        wanted: Wanted::NONE,
    };
    let bits = TargetBits::new(job, 1 << 26, Instructions::best());
    bench.bench_function("900 targets of one Countdown set", |timer| {
        timer.iter(|| bits.decide(black_box(&[&tiles]), &Cancel::default()))
    });
}

fn ranking(bench: &mut Criterion) {
    let hands = standard(8);
    bench.bench_function("unrank and rank", |timer| {
        timer.iter(|| hands.rank(&hands.unrank(8, black_box(77_777))))
    });
}

criterion_group! {
    name = kernels;
    config = Criterion::default().sample_size(10);
    targets = join, solver, bitsets, ranking
}
criterion_main!(kernels);
