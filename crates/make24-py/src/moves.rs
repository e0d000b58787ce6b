//! `make24.moves`. A batch has millions of moves, so its dicts are built here and not parsed from JSON.

use make24::operations::one_hand::moves::{JudgedMove, Mover, Moves};
use make24::operations::{Result, hand_style};
use make24::requests::GameRequest;
use make24_census::RuleLimits;
use make24_core::whole;
use make24_tables::parse_target;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList};

use crate::waiting::watched;
use crate::{Keywords, Watcher, raised};

/// The moves as a dict, with the keys of `moves --json`.
fn as_dict(py: Python<'_>, moves: Moves) -> PyResult<Bound<'_, PyDict>> {
    let of_move = |JudgedMove { step, left, solvable, witness }| {
        let dict = PyDict::new(py);
        dict.set_item(intern!(py, "step"), step)?;
        dict.set_item(intern!(py, "left"), left)?;
        dict.set_item(intern!(py, "solvable"), solvable)?;
        dict.set_item(intern!(py, "witness"), witness).map(|()| dict)
    };
    let Moves { hand, target, solvable, easiest, moves, limits } = moves;
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "hand"), hand)?;
    dict.set_item(intern!(py, "target"), whole(target))?;
    if !target.is_integer() {
        dict.set_item("exact_target", target.to_string())?;
    }
    dict.set_item(intern!(py, "solvable"), solvable)?;
    dict.set_item(intern!(py, "easiest"), easiest)?;
    let moves = PyList::new(py, moves.into_iter().map(of_move).collect::<PyResult<Vec<_>>>()?)?;
    dict.set_item(intern!(py, "moves"), moves)?;
    if let Some(RuleLimits { unary_depth, max_bits }) = limits {
        let depth = unary_depth.map(|depth| ("unary_depth", u32::from(depth)));
        dict.set_item(
            "limits",
            depth.into_iter().chain([("max_bits", max_bits)]).into_py_dict(py)?,
        )?;
    }
    Ok(dict)
}

/// Each puzzle is a hand, and a target unless it is the game's.
#[pyfunction]
pub fn moves<'py>(
    puzzles: Vec<(String, Option<String>)>,
    keywords: Keywords<GameRequest>,
    watcher: Watcher<'_, 'py>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let options = keywords.0.read().map_err(raised)?;
    let game = options.resolve_for_given_hands().map_err(raised)?;
    let style = hand_style(&game);
    let read = |(hand, target): &(String, Option<String>)| {
        let cards = style.typed_hand(hand)?;
        options.check_hand(&game, &cards)?;
        Ok((
            cards,
            match target {
                Some(text) => parse_target(text)?,
                None => game.single_target()?,
            },
        ))
    };
    let puzzles = puzzles.iter().map(read).collect::<Result<Vec<_>>>().map_err(raised)?;
    let all = watched(watcher, keywords.1, move |job| Mover::new(&game, job)?.moves(&puzzles))?;
    all.into_iter().map(|moves| as_dict(watcher.py(), moves)).collect()
}
