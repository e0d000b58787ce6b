//! The claim that a hand has no solution.

use make24_check::Rules;

use crate::{CARDS, earns_nothing, expect, expect_in_game, expect_of_both, last, marked};

#[test]
fn no_solution_has_many_wordings() {
    let claims = [
        "No solution",
        "no_solution",
        "no\u{a0}solution",
        "No  solution",
        "It cannot\u{202f}be done",
        "Impossible.",
        "<answer>None</answer>",
        "<answer>There is no valid solution.</answer>",
        "\\boxed{\\text{No solution}}",
        "2*3*4+5 = 29.\nAnswer: it cannot be done",
        "Answer: not possible; the nearest is 2*3*4+5 = 29",
        "{\"answer\": \"unsolvable\"}",
        "These numbers do not have a solution.",
        "NoSolution",
        "Cannot obtain 24.",
        "Answer: unable to reach 24 with these numbers",
        "Can't get 24",
        "No solution found.",
        "No valid answer",
        "There isn’t a solution.",
        "It doesn't have a solution.",
        "You can't make 24 with these cards.",
        "\\boxed{\\text{None}}",
        "\\boxed{\\text{No\\ solution}}",
        "算不出来",
        "不存在这样的算式",
        "无解",
        "答案：无法得到24",
        "<think>2+3+4+5=14</think>It is impossible to make 24 from 2, 3, 4 and 5.",
    ];
    expect_of_both(&CARDS, "no solution", &claims);
    expect(
        &last(),
        &CARDS,
        "no solution",
        &["I tried 2*3*4+5 = 29. So there is no way to make 24."],
    );
    expect(&last(), &CARDS, "ok", &["It looks impossible, but 2*(3+4+5) = 24."]);
    let no_claims = [
        "I cannot solve it",
        "I can't make 24",
        "I am unable to reach 24",
        "None",
        "It is not impossible",
        "Answer: impossible to say",
        "Answer: no solution found yet",
        "Answer: no way to know",
        "I wonder if it is impossible",
        "You can't get 7",
        "We cannot get a fraction",
    ];
    expect(&marked(), &CARDS, "syntax", &no_claims);
}

#[test]
fn no_solution_is_a_whole_statement() {
    let claims = [
        "NO ANSWER",
        "Answer: no answer",
        "**No solution.**",
        "Answer: none",
        "The answer is: impossible",
        "So the answer is that there is no solution.",
        "Unfortunately, it's not possible to make 24 using the numbers 1, 1, 1 and 1.",
        "There is no solution. It cannot be done.",
        "24 cannot be made with these cards",
        "Answer: No solution, because the cards are too small.",
        "<think>hm</think>All the sums are small. Therefore, there is no solution.",
        "此题无解。",
    ];
    expect_in_game(&Rules::default(), ("1 1 1 1", 24), |reason| reason == "no solution", &claims);
    let others = [
        "Answer: It is not true that there is no solution",
        "Nothing is impossible!",
        "I doubt it is impossible",
        "I doubt the answer is impossible",
        "Answer: solvable or impossible",
        "Answer: impossible or solvable",
        "Answer: impossible?",
        "Answer: impossible. Just kidding",
        "Answer: no solution; or 1+1+1+1",
        "Answer: No solution (not really)",
        "Answer: no solution without powers",
        "It is impossible to make 25",
        "It is impossible to make 24 from 1 and 1",
        "Some say there is no solution",
        r"It is not \boxed{\text{impossible}}",
        "<answer>not impossible</answer>",
        "<answer>no solution, I guess</answer>",
        "Answer: 并非无解",
        "不是无解",
        "I have no answer",
    ];
    expect_in_game(&Rules::default(), ("1 1 1 1", 24), earns_nothing, &others);
}
