//! Chooses columns by their names, and by what their first cells look like.

use super::names::{ANSWERS, CARD_STEMS, HANDS, TARGETS, card_stem, is_known, plain};
use super::place::Place;
use super::sample::{self, Seen};
use super::{ColumnError, Sought};
use crate::cards::excerpt;
use crate::{HandStyle, Result, Table};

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

/// Those of `among` that pass `test`, from the first list of names that has any.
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

/// Likewise, but places that hold the same numbers count as one.
fn one_of_those_that_differ(
    mut found: Vec<&Seen>,
    what: &'static str,
    style: HandStyle,
) -> Result<Option<Place>> {
    found.dedup_by(|a, b| a.agrees_with(b, style));
    one_of(found, what)
}

impl<'a> Chooser<'a> {
    pub fn new(table: &'a Table, sought: &'a Sought<'a>) -> Result<Self> {
        let places = sample::places(table, is_known)?;
        let mut columns = sample::look_at(table, places, sought.style, sought.choices.target_last)?;
        let nested = columns.split_off(table.schema().fields().len());
        Ok(Self { table, sought, columns, nested })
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

    /// By its name, its position from 1, or a path.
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
        if self.seen(&place)?.is_empty() {
            let column = column.place.name.clone();
            return Err(ColumnError::NoField { option, name: name.into(), column }.into());
        }
        Ok(place)
    }

    pub fn seen(&self, place: &Place) -> Result<Seen> {
        Ok(sample::look_at(self.table, vec![place.clone()], self.sought.style, false)?.remove(0))
    }

    pub fn target(&self) -> Result<Option<Place>> {
        let columns = by_names(&self.columns, TARGETS, |seen, rank| rank == 0 || seen.is_numeric());
        let nested = || by_names(&self.nested, &TARGETS[..1], |seen, _| seen.is_numeric());
        match one_of(columns, "target")? {
            None => one_of_those_that_differ(nested(), "target", self.sought.style),
            found => Ok(found),
        }
    }

    pub fn answer(&self, target: Option<&Place>) -> Result<Option<Place>> {
        one_of(by_names(&self.columns, ANSWERS, |seen, _| Some(&seen.place) != target), "answer")
    }

    /// For a table in which no column is named as answers are.
    pub fn unnamed_answer(&self, taken: &[&Place]) -> Result<Place> {
        let has_fields =
            |seen: &Seen| self.nested.iter().any(|f| f.place.column == seen.place.column);
        let is_free = |seen: &Seen| !taken.contains(&&seen.place) && !seen.is_numeric();
        let unnamed = self.matching(|seen| is_free(seen) && !has_fields(seen));
        let found = match unnamed[..] {
            [only] if self.nested.is_empty() => Some(only.place.clone()),
            _ => one_of(by_names(&self.nested, ANSWERS, |seen, _| is_free(seen)), "answer")?,
        };
        let only = || (unnamed.len() == 1).then(|| unnamed[0].place.clone());
        Ok(found.or_else(only).ok_or_else(|| ColumnError::NoAnswers(quoted(&self.columns)))?)
    }

    pub fn hand(&self, taken: &[&Place]) -> Result<Vec<Place>> {
        let is_free = |seen: &Seen| !taken.contains(&&seen.place);
        let places = |found: Vec<&Seen>| found.iter().map(|seen| seen.place.clone()).collect();
        let holding_hands =
            |among| by_names(among, HANDS, |seen, _| is_free(seen) && seen.holds_hands());
        if let Some(column) =
            one_of_those_that_differ(holding_hands(&self.columns), "hand", self.sought.style)?
        {
            return Ok(vec![column]);
        }
        for stem in CARD_STEMS {
            let cards =
                self.matching(|seen| is_free(seen) && card_stem(&seen.place.name) == Some(stem));
            if cards.iter().filter(|seen| seen.holds_one_card()).count() > 1 {
                return Ok(places(cards));
            }
        }
        // Rows of digits that lost their zeros look like single cards, and get a message each.
        let is_digits = self.sought.style.highest_card <= 9;
        let likeliest = [
            holding_hands(&self.nested),
            self.matching(|seen| is_free(seen) && seen.holds_hands()),
            by_names(&self.columns, HANDS, |seen, _| {
                is_free(seen) && (is_digits || !seen.holds_one_card())
            }),
        ];
        let found = likeliest.into_iter().find(|found| !found.is_empty()).unwrap_or_default();
        if let Some(place) = one_of_those_that_differ(found, "hand", self.sought.style)? {
            return Ok(vec![place]);
        }
        // With no header, a table of nothing but single cards has one column a card.
        let rest = self.matching(is_free);
        let is_unnamed =
            |seen: &Seen| seen.place.name == format!("column_{}", seen.place.column + 1);
        if rest.len() > 1 && rest.iter().all(|seen| is_unnamed(seen) && seen.holds_one_card()) {
            return Ok(places(rest));
        }
        Err(ColumnError::NoHands(quoted(&self.columns)).into())
    }
}
