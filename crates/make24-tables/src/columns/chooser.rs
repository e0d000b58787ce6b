//! Chooses columns by their names, and by what their first cells look like.

use super::names::{
    ANSWERS, CARD_STEMS, ENVELOPES, FILTERED_RESPONSES, GAMES, HANDS, PROMPTS, RESPONSES,
    SURE_HANDS, TARGETS, TRUTHS, WITNESSES, card_stem, is_among, is_sought_inside, plain,
};
use super::place::Place;
use super::sample::{self, Seen};
use super::{ColumnError, Sought};
use crate::hands::cards::excerpt;
use crate::{Result, Table};

const LM_EVAL_COLUMNS: [&str; 2] = [RESPONSES, "doc"];
const INSPECT_COLUMNS: [&str; 3] = ["epoch", "messages", "output"];

pub(super) struct Chooser<'a> {
    table: &'a Table,
    sought: &'a Sought<'a>,
    columns: Vec<Seen>,
    /// The fields inside columns that have a known name.
    nested: Vec<Seen>,
}

fn quoted<'s>(found: impl IntoIterator<Item = &'s Seen>) -> String {
    found.into_iter().map(|seen| excerpt(&seen.place.name)).collect::<Vec<_>>().join(", ")
}

/// The places of `among` that pass `test`, from the first list of names that has any.
fn by_names<'s>(
    among: &'s [Seen],
    names: &[&[&str]],
    test: impl Fn(&Seen, usize) -> bool,
) -> Vec<&'s Seen> {
    let of_rank = |(rank, names): (usize, &&[&str])| {
        let is_named = |seen: &Seen| names.contains(&plain(seen.place.own_name()).as_str());
        among.iter().filter(|seen| is_named(seen) && test(seen, rank)).collect::<Vec<_>>()
    };
    names.iter().enumerate().map(of_rank).find(|found| !found.is_empty()).unwrap_or_default()
}

fn one_of(found: Vec<&Seen>, what: &'static str) -> Result<Option<Place>> {
    match found[..] {
        [_, _, ..] => Err(ColumnError::Several { what, columns: quoted(found) }.into()),
        _ => Ok(found.first().map(|seen| seen.place.clone())),
    }
}

/// The one place of the targets. Places that hold the same targets count as one.
fn one_target_of(mut found: Vec<&Seen>) -> Result<Option<Place>> {
    found.dedup_by(|a, b| a.has_targets_of(b));
    one_of(found, "target")
}

impl<'a> Chooser<'a> {
    pub fn new(table: &'a Table, sought: &'a Sought<'a>) -> Result<Self> {
        let mut columns = sample::look_at(table, sample::places(table, is_sought_inside)?, sought)?;
        let nested = columns.split_off(table.schema().fields().len());
        Ok(Self { table, sought, columns, nested })
    }

    /// Places that hold the same hands count as one.
    fn one_hand_of(&self, mut found: Vec<&Seen>) -> Result<Option<Vec<Place>>> {
        found.dedup_by(|a, b| a.agrees_with(b, self.sought.style));
        Ok(one_of(found, "hand")?.map(|place| vec![place]))
    }

    /// The places with one of `names` that pass `test`: the columns if there are any, or else the
    /// fields.
    fn anywhere(&self, names: &[&[&str]], test: impl Fn(&Seen) -> bool) -> Vec<&Seen> {
        let columns = by_names(&self.columns, names, |seen, _| test(seen));
        if columns.is_empty() {
            by_names(&self.nested, names, |seen, _| test(seen))
        } else {
            columns
        }
    }

    fn matching(&self, test: impl Fn(&Seen) -> bool) -> Vec<&Seen> {
        self.columns.iter().filter(|seen| test(seen)).collect()
    }

    /// The columns with this exact name, or else with this plain name.
    fn called(&self, name: &str) -> Vec<&Seen> {
        let exact = self.matching(|seen| seen.place.name == name);
        if exact.is_empty() {
            self.matching(|seen| plain(&seen.place.name) == plain(name))
        } else {
            exact
        }
    }

    fn has_all(&self, names: &[&str]) -> bool {
        names.iter().all(|name| !self.called(name).is_empty())
    }

    pub fn exactly(&self, name: &str) -> Option<Place> {
        self.columns.iter().find(|seen| seen.place.name == name).map(|seen| seen.place.clone())
    }

    /// The column in which a log of lm-eval names the filter of each row.
    pub fn filter(&self) -> Option<Place> {
        self.exactly("filter").filter(|_| self.has_all(&LM_EVAL_COLUMNS))
    }

    /// The place that a column's name, its position from 1, or a path gives.
    pub fn named(&self, option: &'static str, name: &str) -> Result<Place> {
        let position = name.trim().parse::<usize>().ok().and_then(|at| at.checked_sub(1));
        match (&self.called(name)[..], position.and_then(|at| self.columns.get(at))) {
            (&[only], _) | ([], Some(only)) => Ok(only.place.clone()),
            ([], None) => self.by_path(option, name),
            _ => Err(ColumnError::SameName { option, name: name.into() }.into()),
        }
    }

    /// One name, or several with commas between.
    pub fn all_named(&self, option: &'static str, names: &str) -> Result<Vec<Place>> {
        if self.columns.iter().any(|seen| seen.place.name == names) {
            return Ok(vec![self.named(option, names)?]);
        }
        names.split(',').map(|name| self.named(option, name)).collect()
    }

    /// `a.b.0` or `a.b[0]`. A column's own name may have dots too, so the longest is taken.
    fn by_path(&self, option: &'static str, name: &str) -> Result<Place> {
        let column_before = |(at, _)| match self.called(&name[..at])[..] {
            [only] => Some((only, &name[at..])),
            _ => None,
        };
        let Some((column, path)) = name.rmatch_indices(['.', '[']).find_map(column_before) else {
            let columns = quoted(self.columns.iter().chain(&self.nested));
            return Err(ColumnError::Absent { option, name: name.into(), columns }.into());
        };
        let keys = path.split(['.', '[', ']']).map(|key| key.trim_matches(['"', '\'', ' ']));
        let keys = keys.filter(|key| !key.is_empty());
        let place = keys.fold(column.place.clone(), |place, key| place.inside(key));
        let seen = self.seen(&place)?;
        if seen.is_empty() && !(self.sought.is_record && seen.is_null()) {
            let column = column.place.name.clone();
            return Err(ColumnError::NoField { option, name: name.into(), column }.into());
        }
        Ok(place)
    }

    pub fn seen(&self, place: &Place) -> Result<Seen> {
        match self.columns.iter().chain(&self.nested).find(|seen| seen.place == *place) {
            Some(seen) => Ok(seen.clone()),
            None => Ok(sample::look_at(self.table, vec![place.clone()], self.sought)?.remove(0)),
        }
    }

    pub fn game(&self) -> Option<Place> {
        // The first of several files may lack the column.
        let found = self.anywhere(GAMES, |seen| seen.holds_games() || seen.is_null());
        found.first().map(|seen| seen.place.clone())
    }

    pub fn target(&self) -> Result<Option<Place>> {
        let is_record = self.sought.is_record;
        // A record has no note to say what was taken, so an unreadable target must be its error.
        let is_target =
            |seen: &Seen| if is_record { !seen.is_null() } else { seen.holds_targets() };
        let nested =
            || one_target_of(by_names(&self.nested, &TARGETS[..1], |seen, _| is_target(seen)));
        // In a log of lm-eval or Inspect, the column `target` is the text that the task expects.
        let is_log = self.has_all(&LM_EVAL_COLUMNS) || self.has_all(&INSPECT_COLUMNS);
        if is_log && let Some(place) = nested()? {
            return Ok(Some(place));
        }
        let columns = by_names(&self.columns, TARGETS, |seen, rank| match rank {
            0 if !is_log => !is_record || is_target(seen),
            _ => seen.is_numeric(),
        });
        one_target_of(columns)?.map_or_else(nested, |place| Ok(Some(place)))
    }

    /// Finds the targets of a table with no column of them by name. `hand` is where it has its
    /// hands.
    pub fn unnamed_target(&self, hand: &[Place]) -> Result<Option<Place>> {
        let truths =
            self.anywhere(TRUTHS, |seen| seen.holds_targets() && !hand.contains(&seen.place));
        let nulls = || self.anywhere(&TARGETS[..1], |seen| self.sought.is_record && seen.is_null());
        one_target_of(if truths.is_empty() { nulls() } else { truths })
    }

    /// A `ground_truth` that is neither a hand nor a target, nor an object that could hold them.
    pub fn unread_truth(&self) -> Option<Place> {
        let is_read = |seen: &Seen| seen.is_empty() || seen.holds_hands() || seen.holds_objects();
        self.anywhere(TRUTHS, |seen| !is_read(seen)).first().map(|seen| seen.place.clone())
    }

    pub fn answer(&self, taken: &[&Place]) -> Result<Option<Place>> {
        let is_free = |seen: &Seen| !taken.contains(&&seen.place);
        let Some(named) =
            one_of(by_names(&self.columns, ANSWERS, |seen, _| is_free(seen)), "answer")?
        else {
            return one_of(
                by_names(&self.columns, ENVELOPES, |seen, _| is_free(seen) && seen.holds_objects()),
                "answer",
            );
        };
        // lm-eval's filters keep one of a request's replies, so each answer is among the unfiltered.
        let seeks_each = self.sought.answers.is_some_and(|reader| reader.each);
        Ok(Some(match self.called(RESPONSES)[..] {
            [all] if seeks_each && plain(&named.name) == FILTERED_RESPONSES => all.place.clone(),
            _ => named,
        }))
    }

    /// Finds the answers of a table in which no column is named as answers are.
    pub fn unnamed_answer(&self, taken: &[&Place]) -> Result<Place> {
        let has_fields =
            |seen: &Seen| self.nested.iter().any(|f| f.place.column == seen.place.column);
        let is_free = |seen: &Seen| !taken.contains(&&seen.place) && !seen.is_numeric();
        let nested = by_names(&self.nested, ANSWERS, |seen, _| is_free(seen));
        let named = if nested.is_empty() { self.anywhere(WITNESSES, is_free) } else { nested };
        let only = match self.matching(|seen| is_free(seen) && !has_fields(seen))[..] {
            [only] => Some(only.place.clone()),
            _ => None,
        };
        Ok(one_of(named, "answer")?
            .or(only)
            .ok_or_else(|| ColumnError::NoAnswers(quoted(&self.columns)))?)
    }

    /// The columns, quoted, that were passed over though they may hold the answers.
    pub fn other_answers(&self, taken: &[&Place]) -> Option<String> {
        let others = self.matching(|seen| {
            let name = &seen.place.name;
            let is_reference =
                is_among(name, WITNESSES) || is_among(name, PROMPTS) || is_among(name, TRUTHS);
            let is_of_make24 =
                ["steps", "game", RESPONSES, FILTERED_RESPONSES, "arguments", "doc", "target"]
                    .contains(&&*plain(name));
            let is_taken = taken.iter().any(|place| place.column == seen.place.column);
            !is_reference && !is_of_make24 && !is_taken && seen.holds_formulas()
        });
        (!others.is_empty() && !self.has_all(&INSPECT_COLUMNS)).then(|| quoted(others))
    }

    /// The column in which the user's pattern finds hands.
    pub fn prompt(&self, taken: &[&Place]) -> Result<Vec<Place>> {
        let matches = |seen: &Seen| seen.holds_hands() || seen.holds_one_card();
        let likeliest = [
            self.anywhere(PROMPTS, matches),
            self.matching(|seen| matches(seen) && !taken.contains(&&seen.place)),
            // A chat holds both the prompt and the reply.
            self.matching(|seen| matches(seen) && seen.holds_objects()),
            self.anywhere(PROMPTS, |seen| self.sought.is_record && seen.is_null()),
        ];
        let found = likeliest.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        Ok(self.one_hand_of(found)?.ok_or_else(|| ColumnError::NoPrompts(quoted(&self.columns)))?)
    }

    pub fn hand(&self, taken: &[&Place]) -> Result<Vec<Place>> {
        let is_record = self.sought.is_record;
        let is_card_free = |seen: &Seen| !taken.contains(&&seen.place);
        // A column that few rows fill may belong to a row of totals.
        let is_free = |seen: &Seen| is_card_free(seen) && (is_record || !seen.is_mostly_empty());
        let holds_hands = |seen: &Seen| is_free(seen) && seen.holds_hands();
        if let Some(column) =
            self.one_hand_of(by_names(&self.columns, HANDS, |seen, _| holds_hands(seen)))?
        {
            return Ok(column);
        }
        if !is_record && let Some(columns) = self.card_columns(is_card_free) {
            return Ok(columns);
        }
        let mut likeliest =
            vec![self.anywhere(HANDS, holds_hands), self.anywhere(TRUTHS, holds_hands)];
        if is_record {
            // Any list of numbers looks like a hand, so only a name will do.
            let is_text = |seen: &Seen| {
                !seen.is_null()
                    && !seen.holds_objects()
                    && plain(seen.place.own_name()) != "choices"
            };
            let nulls =
                [&HANDS[..1], TRUTHS].map(|names| self.anywhere(names, Seen::is_null)).concat();
            likeliest.extend([self.anywhere(&HANDS[..1], is_text), nulls]);
        } else {
            // Rows of digits that lost their zeros look like single cards, and get a message each.
            let is_digits = self.sought.style.highest_card <= 9;
            let named = by_names(&self.columns, HANDS, |seen, _| {
                is_free(seen) && (is_digits || !seen.holds_one_card())
            });
            likeliest.extend([self.matching(holds_hands), named]);
        }
        let found = likeliest.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        if let Some(place) = self.one_hand_of(found)?.or_else(|| self.card_columns(is_card_free)) {
            return Ok(place);
        }
        // With no header, a table of nothing but single cards has one column a card.
        let rest = self.matching(is_card_free);
        if rest.len() > 1
            && rest.iter().all(|seen| seen.place.is_unnamed() && seen.holds_one_card())
        {
            return Ok(rest.iter().map(|seen| seen.place.clone()).collect());
        }
        Err(ColumnError::NoHands(quoted(&self.columns)).into())
    }

    /// In a table with no header, the columns of single numbers beside the column `hand`.
    pub fn numbers_beside(&self, hand: &Place) -> Vec<Place> {
        let is_beside = |seen: &Seen| seen.place != *hand && seen.holds_targets();
        let has_no_header = self.columns.iter().all(|seen| seen.place.is_unnamed());
        self.matching(|seen| has_no_header && is_beside(seen))
            .iter()
            .map(|seen| seen.place.clone())
            .collect()
    }

    /// The header of a table of one column, if it seems to name several with spaces between.
    pub fn spaced_header(&self) -> Option<&str> {
        let [only] = &self.columns[..] else { return None };
        let name = only.place.name.trim();
        let ends_in_target = name.rsplit_once(' ').is_some_and(|(_, last)| is_among(last, TARGETS));
        (name.contains("  ") || ends_in_target).then_some(name)
    }

    /// Whether a record's hand is null, as in a row of another task. That task's own columns may hold
    /// anything, so a surer name outranks them.
    pub fn has_null_hand(&self) -> Result<bool> {
        let choices = self.sought.choices;
        if let Some(names) = &choices.hand {
            return Ok(self.seen(&self.all_named("--hand-column", names)?[0])?.is_null());
        }
        let has_null_target = !self.anywhere(&TARGETS[..1], Seen::is_null).is_empty()
            && self.anywhere(&TARGETS[..1], |seen| !seen.is_null()).is_empty();
        let verdict = |names: &[&[&str]]| {
            let is_null = !self.anywhere(names, Seen::is_null).is_empty();
            let is_filled = !self.anywhere(names, Seen::holds_hands).is_empty();
            (is_null || is_filled).then_some(is_null && (!is_filled || has_null_target))
        };
        let by_name = verdict(SURE_HANDS).or_else(|| verdict(&HANDS[..1]));
        Ok(choices.hand_pattern.is_none() && by_name == Some(true))
    }

    /// The columns such as `card 1` and `card 2`.
    fn card_columns(&self, is_free: impl Fn(&Seen) -> bool) -> Option<Vec<Place>> {
        CARD_STEMS.into_iter().find_map(|stem| {
            let cards =
                self.matching(|seen| is_free(seen) && card_stem(&seen.place.name) == Some(stem));
            let are_cards = cards.iter().filter(|seen| seen.holds_one_card()).count() > 1;
            are_cards.then(|| cards.iter().map(|seen| seen.place.clone()).collect())
        })
    }
}
