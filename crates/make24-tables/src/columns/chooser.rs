//! Chooses columns by their names, and by what their first cells look like.

use super::ColumnError;
use super::names::{CARD_STEMS, HANDS, card_stem, plain};
use crate::cards::{Letters, excerpt, parse_hand, parse_target};

type Result<T> = std::result::Result<T, ColumnError>;

/// A column's name, and what its first cells look like.
pub(super) struct Seen {
    pub name: String,
    /// The hand that each cell spells, if it spells one.
    hands: Vec<Option<Vec<u64>>>,
    filled: usize,
    whole_numbers: usize,
}

impl Seen {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), hands: Vec::new(), filled: 0, whole_numbers: 0 }
    }

    pub fn look_at(&mut self, cell: &str, letters: Letters) {
        self.hands.push(parse_hand(cell, letters).ok());
        self.filled += usize::from(!cell.trim().is_empty());
        self.whole_numbers += usize::from(parse_target(cell).is_ok());
    }

    pub fn is_numeric(&self) -> bool {
        2 * self.whole_numbers > self.filled
    }

    fn mostly(&self, test: impl Fn(&[u64]) -> bool) -> bool {
        2 * self.hands.iter().flatten().filter(|hand| test(hand)).count() >= self.filled.max(1)
    }

    fn holds_hands(&self) -> bool {
        self.mostly(|hand| hand.len() > 1)
    }

    fn holds_one_card(&self) -> bool {
        self.mostly(|hand| hand.len() == 1) && !self.holds_hands()
    }
}

pub(super) struct Chooser {
    pub columns: Vec<Seen>,
}

impl Chooser {
    pub fn all_quoted(&self) -> String {
        self.quoted(0..self.columns.len())
    }

    pub fn quoted(&self, columns: impl IntoIterator<Item = usize>) -> String {
        columns.into_iter().map(|at| excerpt(&self.columns[at].name)).collect::<Vec<_>>().join(", ")
    }

    pub fn matching(&self, test: impl Fn(usize, &Seen) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| test(at, &self.columns[at])).collect()
    }

    /// By its exact name, its plain name, or its position from 1.
    pub fn named(&self, option: &'static str, name: &str) -> Result<usize> {
        let exact = self.matching(|_, seen| seen.name == name);
        let found = if exact.is_empty() {
            self.matching(|_, seen| plain(&seen.name) == plain(name))
        } else {
            exact
        };
        match (&found[..], name.trim().parse::<usize>()) {
            ([only], _) => Ok(*only),
            ([], Ok(position)) if (1..=self.columns.len()).contains(&position) => Ok(position - 1),
            ([], _) => {
                Err(ColumnError::Absent { option, name: name.into(), columns: self.all_quoted() })
            }
            _ => Err(ColumnError::SameName { option, name: name.into() }),
        }
    }

    /// The columns of the first list of names that has any which pass `test`.
    pub fn by_names(
        &self,
        names: &[&[&str]],
        test: impl Fn(usize, &Seen, usize) -> bool,
    ) -> Vec<usize> {
        let of_rank = |(rank, names): (usize, &&[&str])| {
            self.matching(|at, seen| {
                names.contains(&plain(&seen.name).as_str()) && test(at, seen, rank)
            })
        };
        names.iter().enumerate().map(of_rank).find(|found| !found.is_empty()).unwrap_or_default()
    }

    pub fn one_of(&self, found: Vec<usize>, what: &'static str) -> Result<Option<usize>> {
        match found[..] {
            [_, _, ..] => Err(ColumnError::Several { what, columns: self.quoted(found) }),
            _ => Ok(found.first().copied()),
        }
    }

    pub fn hand(&self, taken: &[Option<usize>]) -> Result<Vec<usize>> {
        let free = |at: usize| !taken.contains(&Some(at));
        let agreeing = |mut found: Vec<usize>| {
            found.dedup_by(|a, b| self.columns[*a].hands == self.columns[*b].hands);
            self.one_of(found, "hand")
        };
        if let Some(column) =
            agreeing(self.by_names(HANDS, |at, seen, _| free(at) && seen.holds_hands()))?
        {
            return Ok(vec![column]);
        }
        for stem in CARD_STEMS {
            let cards = self.matching(|at, seen| free(at) && card_stem(&seen.name) == Some(stem));
            if cards.iter().filter(|&&at| self.columns[at].holds_one_card()).count() > 1 {
                return Ok(cards);
            }
        }
        let named = self.by_names(HANDS, |at, seen, _| free(at) && !seen.holds_one_card());
        let unnamed = self.matching(|at, seen| free(at) && seen.holds_hands());
        if let Some(column) = agreeing(if unnamed.is_empty() { named } else { unnamed })? {
            return Ok(vec![column]);
        }
        // With no header, a table of nothing but single cards has one column a card.
        let rest = self.matching(|at, _| free(at));
        if rest.len() > 1
            && rest.iter().all(|&at| {
                self.columns[at].name == format!("column_{}", at + 1)
                    && self.columns[at].holds_one_card()
            })
        {
            return Ok(rest);
        }
        Err(ColumnError::NoHands(self.all_quoted()))
    }
}
