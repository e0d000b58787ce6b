//! Gives each hand size an equal share of the puzzles of one kind.

use crate::levels::{Levels, Pick};
use crate::random::Purpose;
use crate::stratum::{Drawing, End, Stratum};
use crate::{Drawn, Result, SampleError, TooFew};
use make24_census::Game;

/// A hand size that could not fill its share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub starved: TooFew,
    pub found: usize,
    pub end: End,
}

impl Drawing<'_> {
    /// `wanted` puzzles of `games`. The sizes that fall short are added to `shortfalls`.
    pub fn draw(
        &self,
        games: &[Game],
        wanted: usize,
        levels: &Levels,
        shortfalls: &mut Vec<Shortfall>,
    ) -> Result<Vec<Drawn>> {
        let mut strata: Vec<_> = games.iter().map(|game| Stratum::new(game, self)).collect();
        // The two kinds give what does not divide to opposite ends, so that the sizes stay even.
        if !self.filter.solvable {
            strata.reverse();
        }
        let (drawn, mut short) = spread(strata, self.filter.solvable, wanted, levels)?;
        if drawn.len() < wanted {
            let at = short.iter().position(|short| short.end != End::NoMore).unwrap_or(0);
            return Err(SampleError::TooFew {
                found: drawn.len(),
                wanted,
                last: short.swap_remove(at),
            });
        }
        shortfalls.append(&mut short);
        Ok(drawn)
    }
}

/// Up to `total` puzzles, and the sizes that fell short. What one cannot fill goes to the others.
/// Where the puzzles do not divide evenly, the first strata get one more.
fn spread(
    mut strata: Vec<Stratum<'_>>,
    solvable: bool,
    total: usize,
    levels: &Levels,
) -> Result<(Vec<Drawn>, Vec<Shortfall>)> {
    let mut picks: Vec<Vec<Pick>> = strata.iter().map(|_| Vec::new()).collect();
    let mut shortfalls: Vec<Shortfall> = Vec::new();
    let mut open = Vec::from_iter(0..strata.len());
    loop {
        let left = total - shortfalls.iter().map(|short| short.found).sum::<usize>();
        let mut filled = Vec::new();
        for (nth, &at) in open.iter().enumerate() {
            let share = left / open.len() + usize::from(nth < left % open.len());
            let (stratum, to_draw) = (&mut strata[at], levels.to_draw(share));
            stratum.fill(to_draw)?;
            picks[at] =
                levels.pick(&Vec::from_iter(stratum.found.values().take(to_draw).copied()), share);
            match stratum.end.filter(|_| picks[at].len() < share) {
                Some(end) => shortfalls.push(Shortfall {
                    starved: stratum.starved(),
                    found: picks[at].len(),
                    end,
                }),
                None => filled.push(at),
            }
        }
        if filled.len() == open.len() {
            break;
        }
        open = filled;
    }

    let mut puzzles = Vec::with_capacity(picks.iter().map(Vec::len).sum());
    for (mut stratum, mut picks) in strata.into_iter().zip(picks) {
        let order = stratum.random.for_purpose(Purpose::RowOrder);
        // From the end, since a removal moves the last puzzle into the gap.
        picks.sort_unstable_by_key(|pick| pick.place);
        puzzles.extend(picks.into_iter().rev().map(|Pick { place, level }| {
            let (puzzle, hardness) = stratum.found.swap_remove_index(place).expect("it was found");
            Drawn {
                puzzle,
                solvable,
                hardness,
                level,
                side: 0,
                lot: order.branch(place as u64).word(),
            }
        }));
    }
    Ok((puzzles, shortfalls))
}
