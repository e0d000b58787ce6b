//! A game's targets for the commands that are given their hands, and so take fractions.

use make24_core::{Fraction, hand_text};

use super::{Game, GameError, ranges_text};

impl Game {
    /// Its targets, whole or not, ascending.
    pub fn given_targets(&self) -> impl ExactSizeIterator<Item = Fraction> + Clone {
        let exact = self.exact_targets.as_deref();
        let target =
            move |at| exact.map_or_else(|| Fraction::from(self.targets[at]), |all| all[at]);
        (0..exact.map_or(self.targets.len(), <[_]>::len)).map(target)
    }

    /// Whether this is one of them.
    pub fn has_target(&self, value: Fraction) -> bool {
        match &self.exact_targets {
            Some(exact) => exact.binary_search(&value).is_ok(),
            None => value.is_integer() && self.targets.binary_search(value.numer()).is_ok(),
        }
    }

    /// # Errors
    ///
    /// If a target is a fraction.
    pub fn refuse_fractions(&self) -> Result<(), GameError> {
        let mut exact = self.exact_targets.iter().flat_map(|all| all.iter());
        exact
            .find(|target| !target.is_integer())
            .map_or(Ok(()), |&one| Err(GameError::FractionTarget(one)))
    }

    /// The one target of a command that takes only one.
    ///
    /// # Errors
    ///
    /// If there are more.
    pub fn single_target(&self) -> Result<Fraction, GameError> {
        match (self.exact_targets.as_deref(), &self.targets[..]) {
            (Some(&[target]), _) => Ok(target),
            (None, &[target]) => Ok(target.into()),
            (Some(exact), _) => Err(GameError::SeveralTargets(hand_text(exact).replace(' ', ","))),
            (None, all) => Err(GameError::SeveralTargets(ranges_text(all))),
        }
    }
}
