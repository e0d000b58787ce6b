//! The formulas of step C, in postfix order, each on 1 1 1 and two or three other numbers.

/// A formula that takes `from` to `to` and uses up exactly `ones` 1s.
pub(super) fn nudge(from: u64, to: u64, ones: usize) -> String {
    match (from, to) {
        (6, 3) if ones == 2 => "6 1 1 + /".into(),
        (2, 6) => "2 1 1 + 1 + *".into(),
        (7, 3) => "7 1 - 1 1 + /".into(),
        (8, 3) => "8 1 1 + / 1 -".into(),
        (9, 3) => "9 1 1 + 1 + /".into(),
        _ => {
            let (moves, each) =
                (from.abs_diff(to) as usize, if from < to { " 1 +" } else { " 1 -" });
            format!("{from}{}{}", each.repeat(moves), " 1 *".repeat(ones - moves))
        }
    }
}

/// The paper's lemma: 1 1 1 a b makes 24 for a in 2..8 and b in 4..10.
pub(super) fn lemma(a: u64, b: u64) -> Option<String> {
    let product = |x: String, y: String| format!("{x} {y} *");
    Some(match (a, b) {
        (2..=6, 4) => product(nudge(a, 6, 3), "4".into()),
        (2..=6, 5..=6) => product(nudge(a, 4, 2), nudge(b, 6, 1)),
        (2..=6, 7..=9) => product(nudge(a, 3, 2), nudge(b, 8, 1)),
        (7, 4..=6) => product(nudge(7, 6, 1), nudge(b, 4, 2)),
        (7, 7) => "7 7 * 1 - 1 1 + /".into(),
        (7, 8) => "1 1 + 7 1 + * 8 +".into(),
        (7, 9) => "1 1 + 9 * 7 + 1 -".into(),
        (8, 4..=9) => product("8".into(), nudge(b, 3, 3)),
        (2, 10) => "1 1 + 10 + 1 * 2 *".into(),
        (3, 10) => "3 1 - 10 + 1 1 + *".into(),
        (4..=5, 10) => format!("1 1 + 10 * {} +", nudge(a, 4, 1)),
        (6..=8, 10) => format!("1 1 + {} * 10 +", nudge(a, 7, 1)),
        _ => return None,
    })
}

pub(super) fn papers_case(three: [u64; 3]) -> Option<&'static str> {
    Some(match three {
        [5, 5, 5] => "5 1 - 5 * 5 + 1 1 * -",
        [10, 10, 10] => "10 1 + 1 + 10 10 / 1 + *",
        [1, 9, 10] => "1 1 + 9 1 - 1 - * 10 +",
        [1, 10, 10] => "1 1 + 1 + 1 + 10 + 10 +",
        _ => return None,
    })
}

pub(super) fn open_case(three: [u64; 3]) -> String {
    match three {
        [1, 1, 4] => "1 1 + 1 + 1 1 + * 4 *".into(),
        [1, 1, x @ 5..=7] => format!("1 1 + 1 + 1 + {} *", nudge(x, 6, 1)),
        [1, 1, x @ 8..=10] => format!("1 1 + 1 + {} *", nudge(x, 8, 2)),
        [3, 3, 6] => "3 3 / 1 + 1 + 1 + 6 *".into(),
        [4, 4, 5] => "4 4 * 5 + 1 + 1 + 1 +".into(),
        [4, 5, 5] => "4 5 * 5 + 1 1 * 1 * -".into(),
        // 1 1 1, 1 1 2, 1 1 3 and 1 2 2 have no case; docs/reproduce.md shows why none arises.
        _ => unreachable!("step B never ends in {three:?}"),
    }
}
