//! What to tell a user most of whose answers could not be read. Each option that might help is
//! tried on some of those answers, so the advice is not a guess.

use make24_census::GivenGame;
use make24_check::{Reason, Rules};
use make24_core::Puzzle;
use make24_grade::{Extract, Judge, Reply};
use make24_tables::PuzzleRow;

use super::{Grading, Score};
use crate::operations::checker::plain_rules;
use crate::operations::grader::Traced;

/// How many unread answers are kept, and in how many bytes.
const MAX_SAMPLES: usize = 100;
const MAX_SAMPLE_BYTES: usize = 1 << 20;
/// Characters of an answer that are shown. An answer comes last, so they are its last.
const SHOWN: usize = 80;
const UNREAD: [Reason; 2] = [Reason::Syntax, Reason::WrongCards];

struct Sample {
    puzzle: Puzzle,
    answer: String,
}

pub(super) struct Hint {
    game_rules: make24_core::Rules,
    /// `game_rules` in the checker's terms.
    rules: Rules,
    letters: [u64; 4],
    extract: Extract,
    each_answer: bool,
    samples: Vec<Sample>,
    bytes: usize,
    is_own_game: bool,
}

fn is_unread(reason: &str) -> bool {
    UNREAD.iter().any(|unread| unread.name() == reason)
}

impl Hint {
    pub fn new(game: &GivenGame, grading: &Grading) -> Self {
        Self {
            game_rules: game.rules,
            rules: plain_rules(&game.rules),
            letters: game.letters,
            extract: grading.finding.extract.clone(),
            each_answer: grading.each_answer,
            samples: Vec::new(),
            bytes: 0,
            is_own_game: true,
        }
    }

    /// Advice is tried under one game, so the answers to another are not sampled.
    pub fn switch_to(&mut self, game: &GivenGame) {
        self.is_own_game = game.rules == self.game_rules;
    }

    pub fn see(&mut self, row: &PuzzleRow<'_>, verdicts: &[Option<Traced>]) {
        for (answer, traced) in row.answers.iter().zip(verdicts) {
            let Some(traced) = traced else { continue };
            let has_room = self.samples.len() < MAX_SAMPLES
                && self.bytes + answer.text.len() < MAX_SAMPLE_BYTES;
            if has_room && self.is_own_game && is_unread(traced.verdict.reason) {
                self.bytes += answer.text.len();
                self.samples
                    .push(Sample { puzzle: row.puzzle.clone(), answer: answer.text.to_string() });
            }
        }
    }

    /// `None` unless most answers failed so.
    pub fn words(&self, all: &Score) -> Option<String> {
        let unread = all.reasons.iter().filter(|(reason, _)| is_unread(reason));
        if 2 * unread.map(|(_, answers)| answers).sum::<u64>() <= all.answers {
            return None;
        }
        let Sample { puzzle: Puzzle { cards, target }, answer } = self.samples.first()?;
        let judge = self.judge(self.rules.clone(), self.extract.clone());
        let Reply::Answer(grade) = judge.read(answer.as_str(), cards, *target) else { return None };
        let (reason, detail) = (grade.reason.name(), judge.detail(&grade, cards, *target)?);
        let cut = answer.char_indices().nth_back(SHOWN).map(|(at, _)| &answer[at..]);
        let shown = cut.map_or(format!("{answer:?}"), |end| format!("…{end:?}"));
        Some(format!("most answers fail, like {shown}, as {reason}: {detail}; {}", self.advice()))
    }

    fn judge(&self, rules: Rules, extract: Extract) -> Judge {
        Judge::new(rules, self.letters, extract)
    }

    fn advice(&self) -> &'static str {
        let under = |rules: Rules| self.judge(rules, self.extract.clone());
        let (usual, last) =
            (under(self.rules.clone()), self.judge(self.rules.clone(), Extract::Last));
        let any_cards = under(Rules { use_all: false, ..self.rules.clone() });
        let concat = under(Rules { concat: true, ..self.rules.clone() });
        let count =
            |helps: &dyn Fn(&Sample) -> bool| self.samples.iter().filter(|s| helps(s)).count();
        let reason = |judge: &Judge, answer: &str, puzzle: &Puzzle| match judge.read(
            answer,
            &puzzle.cards,
            puzzle.target,
        ) {
            Reply::Answer(grade) => grade.reason,
            Reply::NoSolution(_) => Reason::Ok,
        };
        let solves = |judge: &Judge, sample: &Sample| {
            reason(judge, &sample.answer, &sample.puzzle) == Reason::Ok
        };
        let is_read = |answer: &str, sample: &Sample| {
            matches!(reason(&last, answer, &sample.puzzle), Reason::Ok | Reason::WrongValue)
        };
        let has_target_in_hand = |Sample { puzzle: Puzzle { cards, .. }, answer }: &Sample| {
            (0..cards.len()).any(|at| {
                let rest = [&cards[..at], &cards[at + 1..]].concat().into();
                reason(&usual, answer, &Puzzle { cards: rest, target: cards[at] }) == Reason::Ok
            })
        };
        // The items of a list stand on lines by now.
        let is_list_of_answers = |sample: &Sample| {
            let is_whole = |line: &str| {
                matches!(reason(&usual, line, &sample.puzzle), Reason::Ok | Reason::WrongValue)
            };
            !self.each_answer
                && 2 * sample.answer.lines().filter(|line| is_whole(line)).count()
                    > sample.answer.lines().count().max(2)
        };
        // The later of two that help equally is chosen.
        let remedies = [
            (
                count(&|sample| is_read(&sample.answer, sample)),
                "--extract last would probably help",
            ),
            (count(&is_list_of_answers), "if each row has a list of answers, give --each-answer"),
            (
                count(&|sample| solves(&concat, sample)),
                "if digits may be joined, give --ops +concat",
            ),
            (
                count(&|sample| solves(&any_cards, sample)),
                "if cards may be left over, give --use any",
            ),
            (count(&has_target_in_hand), "if each hand ends in its target, give --target-last"),
        ];
        let best = remedies.into_iter().max_by_key(|remedy| remedy.0);
        let best = best.filter(|&(helped, _)| 4 * helped >= self.samples.len());
        best.map_or(
            "check --hand-column and --answer-column, or give your own marker with --pattern",
            |remedy| remedy.1,
        )
    }
}
