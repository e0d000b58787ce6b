//! A solution for a large hand, with no full search. Steps fold the hand down to eight numbers, and
//! the values of two halves of those are then made to meet. A fold may miss, so several are tried.

use std::cmp::Reverse;

use super::Solver;
use super::quota::Quota;
use super::residues::halves_may_meet;
use super::search::{MAX_PARTS, Search};
use crate::number::Fractions;
use crate::number::{Exact, Fast, Number};
use crate::{
    Binary, Card, Expression, Fraction, Rational, Result, Rules, Token, Wanted, naturals, whole,
};

/// A larger hand is first folded down to this many cards, which two shared tables then cover.
pub(super) const FOLDED_CARDS: usize = 8;
/// The folds of each kind that are tried before the full search.
const FOLDS: u64 = 200;
/// Eight numbers of up to this size make nearly every small target.
const SMALL: u64 = 16;

/// Whether a hand of this size is folded, and so needs no full search. With extra operators, the four
/// alone are tried first.
pub fn is_folded(rules: &Rules, wanted: Wanted, cards: usize) -> bool {
    cards > FOLDED_CARDS && !wanted.counts() && !rules.order.is_fixed()
}

/// One number of a folded hand, and the cards and steps that make it.
#[derive(Clone)]
struct Term {
    value: Fraction,
    tokens: Vec<Token>,
}

impl Term {
    fn card(card: impl Card) -> Self {
        Self { value: card.value(), tokens: vec![Token::card(card)] }
    }
}

/// A fixed sequence of choices for each attempt.
struct Choices(u64);

impl Choices {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }
}

impl Solver {
    /// A solution by a cheap route that may miss: with the four operators alone, or by folding.
    pub(super) fn shortcut(
        &self,
        quota: &Quota<'_>,
        cards: &[Fraction],
        target: Fraction,
    ) -> Result<Option<Expression>> {
        let rules = &self.rules;
        if let Some(basic) = &self.basic {
            let plain = basic.solve_within(quota, cards, &[], &[target])?.remove(0).witness;
            let within_limit = plain.filter(|plain| plain.values(rules).is_some());
            return Ok(within_limit.map(|plain| Expression::of(plain.tokens, rules)));
        }
        if !is_folded(rules, Wanted::WITNESS, cards.len()) {
            return Ok(None);
        }
        let of_deck = naturals(cards).zip(whole(target));
        let sub_hands = rules.space().sub_hand_count(&rules.space().repeats(cards), rules.use_all);
        // Stored witnesses of a deck's hands are those of `fold_into_one`, or else of the full
        // search wherever there can be one.
        let shrinks = of_deck.is_none() || sub_hands > MAX_PARTS;
        let into_one = of_deck.iter().flat_map(|(cards, target)| {
            (0..FOLDS).map(|attempt| fold_into_one(rules, cards, *target, attempt))
        });
        let shrunk = (0..if shrinks { FOLDS } else { 0 })
            .map(|attempt| fold_by_differences(rules, cards, target, attempt));
        for terms in into_one.chain(shrunk).flatten() {
            quota.cancel.check()?;
            if let Some(tokens) = self.solve_folded(quota, terms, target)? {
                return Ok(Some(Expression::new(tokens, rules)));
            }
        }
        Ok(None)
    }

    /// A solution in which two halves of `terms` meet, with each term written out.
    fn solve_folded(
        &self,
        quota: &Quota<'_>,
        mut terms: Vec<Term>,
        target: Fraction,
    ) -> Result<Option<Vec<Token>>> {
        terms.sort_by_key(|term| (term.value, Reverse(term.tokens.len())));
        let hand: Fractions = terms.iter().map(|term| term.value).collect();
        let (signed, depth) = (self.rules.needs_negatives(target), FOLDED_CARDS / 2);
        let found = if self.machine_numbers(&hand, &[target]) {
            Search::new(self, quota, &hand, signed, depth)?.first_even(&Fast::given(target))?
        } else if halves_may_meet(&hand, target) {
            Search::new(self, quota, &hand, signed, depth)?.first_even(&Exact::given(target))?
        } else {
            None
        };
        let written_out =
            |token: Token| match terms.iter().position(|term| Token::card(term.value) == token) {
                Some(at) => terms.remove(at).tokens,
                None => vec![token],
            };
        Ok(found.map(|tokens| tokens.list().iter().cloned().flat_map(written_out).collect()))
    }
}

/// Keeps seven cards and folds the rest into one whole number. The first attempt keeps an even
/// spread and a small number, so that its tables are ones that other hands share. Stored witnesses
/// depend on every choice that it makes.
fn fold_into_one(rules: &Rules, cards: &[u64], target: i64, attempt: u64) -> Option<Vec<Term>> {
    let mut choices = Choices(attempt);
    let mut draw = |bound: usize| (attempt > 0).then(|| choices.below(bound));
    let mut rest = cards.to_vec();
    let mut terms = Vec::with_capacity(FOLDED_CARDS);
    for k in (0..FOLDED_CARDS - 1).rev() {
        let spread = k * (cards.len() - 1) / (FOLDED_CARDS - 2);
        terms.push(Term::card(rest.remove(draw(rest.len()).unwrap_or(spread))));
    }

    let ceiling = target.unsigned_abs().max(cards[cards.len() - 1]).min(i64::MAX as u64);
    let mut value = rest.pop()?;
    let mut tokens = Vec::with_capacity(2 * rest.len() + 1);
    tokens.push(Token::Card(value));
    while let Some(card) = rest.pop() {
        let (high, low) = (value.max(card), value.min(card));
        let result = |op| match op {
            Binary::Sub => Some(high - low),
            Binary::Div => (low > 0 && high % low == 0).then(|| high / low),
            Binary::Add => high.checked_add(low),
            Binary::Mul => high.checked_mul(low),
            Binary::Pow => None,
        };
        let order = [Binary::Sub, Binary::Div, Binary::Add, Binary::Mul];
        let steps = order.into_iter().cycle().skip(draw(4).unwrap_or(0)).take(4);
        let steps = steps.filter(|&op| rules.ops.has(op)).filter_map(|op| Some((op, result(op)?)));
        let allowed =
            |result: u64| i64::try_from(result).is_ok_and(|r| rules.allows(&Exact::whole(r)));
        let (op, result) =
            steps.filter(|step| allowed(step.1)).min_by_key(|&(_, r)| r == 0 || r > ceiling)?;
        tokens.insert(if card > value { 0 } else { tokens.len() }, Token::Card(card));
        tokens.push(Token::Binary(op));
        value = result;
    }
    terms.push(Term { value: value.value(), tokens });
    Some(terms)
}

/// A step on two terms, of which the first has been taken out of the hand.
struct Step {
    /// The position of the second.
    partner: usize,
    op: Binary,
    partner_is_left: bool,
    value: Fraction,
}

impl Step {
    /// Every step on `term` and one of `partners` whose result could be a card.
    fn all(rules: &Rules, term: &Term, partners: &[Term]) -> Vec<Self> {
        let mut steps = Vec::new();
        for (partner, other) in partners.iter().enumerate() {
            let (own, other) = (Exact::given(term.value), Exact::given(other.value));
            for (op, partner_is_left) in
                rules.ops.binary.iter().flat_map(|op| [(op, false), (op, true)])
            {
                let (left, right) = if partner_is_left { (&other, &own) } else { (&own, &other) };
                let value = rules.binary(op, left, right).and_then(|result| result.to_card());
                steps.extend(value.map(|value| Self { partner, op, partner_is_left, value }));
            }
        }
        steps
    }

    /// Puts the step in its partner's place.
    fn take(&self, term: Term, partners: &mut [Term]) {
        let partner = &mut partners[self.partner];
        let at = if self.partner_is_left { partner.tokens.len() } else { 0 };
        partner.tokens.splice(at..at, term.tokens);
        partner.tokens.push(Token::Binary(self.op));
        partner.value = self.value;
    }
}

/// Folds any cards into eight small numbers. As in Karmarkar and Karp's differencing, the largest
/// term meets whichever other leaves least. Among small results the choice is free, which keeps the
/// numbers varied.
fn fold_by_differences(
    rules: &Rules,
    cards: &[Fraction],
    target: Fraction,
    attempt: u64,
) -> Option<Vec<Term>> {
    let mut choices = Choices(attempt);
    // Four of the numbers must be able to reach about the square root of the target.
    let small = SMALL.max(target.magnitude().0.isqrt().isqrt() << choices.below(3));
    let mut terms: Vec<Term> = cards.iter().map(|&card| Term::card(card)).collect();
    // The terms that no other is near are gathered in one, which a zero can then absorb.
    let mut outliers: Vec<Term> = Vec::new();
    while terms.len() + outliers.len() > FOLDED_CARDS {
        let largest = (0..terms.len()).max_by_key(|&at| terms[at].value.magnitude())?;
        // Later attempts stray from the largest at times, or they would all be alike.
        let strays = attempt > 0 && choices.below(FOLDED_CARDS) == 0;
        let term = terms.swap_remove(if strays { choices.below(terms.len()) } else { largest });
        let mut best_among = |partners: &[Term]| {
            let rank = |step: &Step| {
                let size = step.value.magnitude().0;
                (
                    size == 0,
                    !step.value.is_integer(),
                    size.max(small),
                    size == 1,
                    *step.value.numer() < 0,
                )
            };
            let mut steps = Step::all(rules, &term, partners);
            let least = steps.iter().map(rank).min()?;
            steps.retain(|step| rank(step) == least);
            Some(steps.swap_remove(choices.below(steps.len())))
        };
        let size = term.value.magnitude().0;
        let is_progress = |step: &Step| step.value.magnitude().0 <= small.max(size - size / 8);
        match best_among(&terms) {
            Some(step) if strays || is_progress(&step) => step.take(term, &mut terms),
            _ if outliers.is_empty() => outliers.push(term),
            _ => best_among(&outliers)?.take(term, &mut outliers),
        }
    }
    terms.append(&mut outliers);
    Some(terms)
}
