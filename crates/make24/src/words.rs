//! Numbers as messages give them.

use std::fmt::Display;

use thousands::Separable;

/// `1,820`
pub(crate) fn grouped(number: impl Display) -> String {
    number.separate_with_commas()
}

/// `1 hand`, `1,820 hands`
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}
