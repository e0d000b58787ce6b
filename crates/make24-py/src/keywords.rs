//! A call's keywords, read into the types that the operations take.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use make24::operations::census::Order;
use make24::operations::grader::{Finding, pattern_of};
use make24_census::{GameOption, GameOptions, Limits, OptionError, Spelling};
use make24_sample::{SampleOption, SampleOptions};
use make24_tables::ColumnChoices;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::raised;

/// `True`, or the text of any other value. Those that are `None` or `False` never get here.
#[derive(FromPyObject)]
enum Value {
    Flag(bool),
    Text(String),
}

/// A function's keywords, by the names of the command line's options, so that both give the same
/// messages.
pub struct Keywords {
    given: BTreeMap<String, Value>,
    /// Every name that has an effect, given or not.
    known: Vec<&'static str>,
}

impl FromPyObject<'_, '_> for Keywords {
    type Error = PyErr;

    fn extract(keywords: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let given = keywords.extract::<BTreeMap<String, Value>>()?.into_iter();
        let given = given.map(|(name, value)| (name.replace('_', "-"), value)).collect();
        Ok(Self { given, known: Vec::new() })
    }
}

impl Keywords {
    fn take(&mut self, name: &'static str) -> Option<Value> {
        self.known.push(name);
        self.given.remove(name)
    }

    pub fn flag(&mut self, name: &'static str) -> PyResult<bool> {
        match self.take(name) {
            None => Ok(false),
            Some(Value::Flag(flag)) => Ok(flag),
            Some(Value::Text(text)) => {
                Err(PyValueError::new_err(format!("--{name} takes True or False, not {text:?}")))
            }
        }
    }

    pub fn text(&mut self, name: &'static str) -> PyResult<Option<String>> {
        match self.take(name) {
            None => Ok(None),
            Some(Value::Text(text)) => Ok(Some(text)),
            Some(Value::Flag(_)) => {
                Err(PyValueError::new_err(format!("--{name} takes a value, not True")))
            }
        }
    }

    /// Takes a keyword with one of make24's own readers, whose errors name the option.
    pub fn read<T>(
        &mut self,
        name: &'static str,
        read: impl Fn(&str) -> Result<T, OptionError>,
    ) -> PyResult<Option<T>> {
        self.text(name)?.map(|text| read(&text).map_err(raised)).transpose()
    }

    pub fn number<T: FromStr<Err: Display>>(&mut self, name: &'static str) -> PyResult<Option<T>> {
        let read = |text: String| {
            let invalid =
                |cause| format!("invalid value '{text}' for '--{name} <N>': {cause}; see --help");
            text.parse().map_err(|cause| PyValueError::new_err(invalid(cause)))
        };
        self.text(name)?.map(read).transpose()
    }

    pub fn game(&mut self) -> PyResult<GameOptions> {
        self.spelling()?.read().map_err(raised)
    }

    /// Takes the keywords of a game, and leaves them unparsed.
    pub fn spelling(&mut self) -> PyResult<Spelling> {
        let mut spelling = Spelling::default();
        for &option in GameOption::ALL {
            self.text(option.name())?.into_iter().for_each(|text| spelling.insert(option, text));
        }
        Ok(spelling)
    }

    pub fn options(&mut self) -> PyResult<SampleOptions> {
        let mut options = SampleOptions::default();
        for &option in SampleOption::ALL {
            let given = if option.is_flag() {
                self.flag(option.name())?.then(|| "true".into())
            } else {
                self.text(option.name())?
            };
            if let Some(text) = given {
                options.set(option, &text).map_err(raised)?;
            }
        }
        Ok(options)
    }

    pub fn finding(&mut self) -> PyResult<Finding> {
        let (name, pattern) = (self.text("extract")?, self.text("pattern")?);
        Finding::new(name.as_deref(), pattern.as_deref(), self.flag("expect-thinking")?)
            .map_err(raised)
    }

    /// Where a table has its hands and targets.
    pub fn column_choices(&mut self) -> PyResult<ColumnChoices> {
        Ok(ColumnChoices {
            hand: self.text("hand-column")?,
            target: self.text("target-column")?,
            target_last: self.flag("target-last")?,
            hand_pattern: pattern_of("--hand-pattern", self.text("hand-pattern")?.as_deref())
                .map_err(raised)?,
            target_pattern: pattern_of("--target-pattern", self.text("target-pattern")?.as_deref())
                .map_err(raised)?,
            ..ColumnChoices::default()
        })
    }

    pub fn order(&mut self) -> PyResult<Order> {
        Ok(Order {
            game: self.game()?.resolve().map_err(raised)?,
            columns: self.read("columns", str::parse)?.unwrap_or_default(),
            by: self.read("by", str::parse)?.unwrap_or_default(),
            method: self.read("method", str::parse)?,
        })
    }

    /// Takes the options of every command, and refuses any that is left.
    pub fn finish(mut self) -> PyResult<Limits> {
        let limits = Limits {
            threads: self.read("threads", Limits::parse_threads)?,
            memory: self.read("memory", Limits::parse_memory)?,
        };
        let Some(unknown) = self.given.keys().next() else { return Ok(limits) };
        let known = self.known.join(", ").replace('-', "_");
        Err(PyValueError::new_err(format!(
            "unexpected argument '--{unknown}' found; the keywords are {known}"
        )))
    }
}
