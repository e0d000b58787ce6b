//! A game's targets, whole or not.

use std::sync::Arc;

use make24_core::{Rational, whole};

use super::{Game, GameError, GivenGame, ranges_text};

impl<T: Rational> Game<T> {
    /// The same game with other targets, which ascend.
    pub fn with_targets<U>(&self, targets: impl Into<Arc<[U]>>) -> Game<U> {
        let Self { deck, cards, targets: _, rules, holdings, letters, lean } = self.clone();
        Game { deck, cards, targets: targets.into(), rules, holdings, letters, lean }
    }

    /// The same game, for hands that a user gives.
    pub fn for_given_hands(&self) -> GivenGame {
        self.with_targets(Arc::from_iter(self.targets.iter().map(|target| target.value())))
    }

    /// The same game, for the hands of its deck. A target that is a fraction is an error.
    pub fn for_dealt_hands(&self) -> Result<Game, GameError> {
        let values = self.targets.iter().map(|target| target.value());
        let wholes = values.map(|target| whole(target).ok_or(GameError::FractionTarget(target)));
        Ok(self.with_targets(wholes.collect::<Result<Arc<_>, _>>()?))
    }

    /// The target of a command that takes only one. A game with several is an error.
    pub fn single_target(&self) -> Result<T, GameError> {
        match self.targets[..] {
            [target] => Ok(target),
            _ => Err(GameError::SeveralTargets(ranges_text(&self.targets))),
        }
    }
}
