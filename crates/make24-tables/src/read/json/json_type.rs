//! The type that the values of a JSON column have in common.

use arrow_schema::{DataType, Field};
use indexmap::IndexMap;

use super::MAX_KEYS;
use crate::cells::literal::Literal;

/// Values nested deeper than this stay text.
const MAX_DEPTH: usize = 32;

/// The narrowest type that holds every value of a column as it was.
#[derive(Clone, Default, PartialEq)]
pub(crate) enum JsonType {
    #[default]
    Unknown,
    Boolean,
    /// `wide` whole numbers would lose digits as doubles.
    Whole {
        wide: bool,
    },
    Real,
    Text,
    List(Box<JsonType>),
    Object(IndexMap<String, JsonType>),
    Mixed,
}

impl JsonType {
    /// Widens it for a value that is known to be JSON.
    pub fn admit(&mut self, value: &str) {
        /// No number of fewer digits is wide.
        const WIDE_DIGITS: usize = 16;
        let is_narrow = |number: &[u8]| {
            number.len() < WIDE_DIGITS && number.trim_ascii().iter().all(u8::is_ascii_digit)
        };
        // Nearly every value is like those before it, and need not be taken apart.
        let is_usual = match (&*self, value.as_bytes()) {
            (Self::Mixed, _) | (Self::Text, [b'"', ..]) => true,
            (Self::Whole { .. }, number) => is_narrow(number),
            (Self::List(item), [b'[', items @ .., b']']) => {
                matches!(**item, Self::Whole { .. })
                    && items.split(|&byte| byte == b',').all(is_narrow)
            }
            _ => false,
        };
        if !is_usual {
            self.widen(Self::within(Literal::new(value), MAX_DEPTH));
        }
    }

    fn within(value: Literal<'_>, depth: usize) -> Self {
        let raw = value.raw();
        match raw.as_bytes()[0] {
            b'n' => Self::Unknown,
            b't' | b'f' => Self::Boolean,
            b'"' => Self::Text,
            b'N' | b'I' => Self::Real,
            b'[' | b'{' if depth == 0 => Self::Mixed,
            b'[' => {
                let mut item = Self::Unknown;
                for each in value.items().unwrap_or_default() {
                    item.widen(Self::within(each, depth - 1));
                }
                Self::List(item.into())
            }
            b'{' => {
                let field = |(key, value): (std::borrow::Cow<'_, str>, _)| {
                    (key.into_owned(), Self::within(value, depth - 1))
                };
                Self::Object(value.members().unwrap_or_default().into_iter().map(field).collect())
            }
            _ if raw == "-Infinity" => Self::Real,
            _ if raw.contains(['.', 'e', 'E']) && raw.parse().is_ok_and(f64::is_finite) => {
                Self::Real
            }
            _ => raw
                .parse()
                .map_or(Self::Mixed, |n: i64| Self::Whole { wide: n.unsigned_abs() > 1 << 53 }),
        }
    }

    pub fn widen(&mut self, other: Self) {
        const NARROW: JsonType = JsonType::Whole { wide: false };
        match (&mut *self, other) {
            (_, Self::Unknown) | (Self::Boolean, Self::Boolean) | (Self::Text, Self::Text) => {}
            (Self::Unknown, other) => *self = other,
            (Self::Whole { wide }, Self::Whole { wide: also }) => *wide |= also,
            (own, other) if [&*own, &other].iter().all(|s| [Self::Real, NARROW].contains(s)) => {
                *own = Self::Real
            }
            (Self::List(item), Self::List(other)) => item.widen(*other),
            (Self::Object(fields), Self::Object(others)) if fields.len() <= MAX_KEYS => {
                others
                    .into_iter()
                    .for_each(|(key, other)| fields.entry(key).or_default().widen(other));
            }
            _ => *self = Self::Mixed,
        }
    }

    pub fn data_type(&self) -> Option<DataType> {
        Some(match self {
            Self::Unknown | Self::Text => DataType::Utf8,
            Self::Boolean => DataType::Boolean,
            Self::Whole { .. } => DataType::Int64,
            Self::Real => DataType::Float64,
            Self::List(item) => DataType::new_list(item.data_type()?, true),
            Self::Object(fields) if !fields.is_empty() => {
                let field = |(key, json_type): (&String, &Self)| {
                    Some(Field::new(key, json_type.data_type()?, true))
                };
                DataType::Struct(fields.iter().map(field).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
