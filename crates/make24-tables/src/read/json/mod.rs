//! JSON Lines and JSON arrays. Each value is kept as the text that it was.

mod document;
mod json_type;
mod splitter;

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::ops::ControlFlow::{self, Break, Continue};

use arrow_schema::{Schema, SchemaRef};
use indexmap::IndexMap;
use serde::de::IgnoredAny;

use self::document::{Holds, Member};
pub(crate) use self::json_type::JsonType;
use super::Clues;
use super::batcher::Batcher;
use super::row::{RowBytes, is_blank};
use super::source::Source;
use crate::cells::literal::{Literal, rewrite_non_finite};
use crate::cells::raw_json_field;
use crate::hands::cards::excerpt;
use crate::{Context, Error, Result, RowError};

/// The column of a row that is not an object.
const BARE: &str = "input";
/// The column of a line that is not JSON.
const UNPARSED: &str = "unparsed";
/// The keys that tell a log of Inspect. The first has its rows.
const INSPECT_KEYS: [&str; 3] = ["samples", "eval", "plan"];
/// More keys than this are data, not columns.
const MAX_KEYS: usize = 10_000;

/// Where a file keeps its rows.
pub(super) enum Form {
    /// One value a line.
    Lines,
    Array,
    /// The whole file is one row.
    Object,
    /// In the array at this position of the one object. The `shared` members hold for every row.
    Wrapped {
        member: usize,
        shared: Vec<(String, String)>,
    },
}

pub(super) struct Json {
    pub form: Form,
    pub rows: u64,
    columns: IndexMap<String, JsonType>,
}

/// The keys of a row, each with the JSON of its value.
type Members<'a> = Vec<(Cow<'a, str>, Literal<'a>)>;
/// Takes the number and the text of a row.
type TakeRow<'a> = &'a mut dyn FnMut(u64, &RowBytes) -> ControlFlow<()>;

impl Form {
    /// `None` if the text is not JSON.
    pub fn detect(
        source: &Source,
        clues: &Clues<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        let mut start = Vec::new();
        source.text()?.take(1 << 20).read_to_end(&mut start).reading(&source.path)?;
        let start = String::from_utf8_lossy(&start);
        let mut head = start.split(['\r', '\n']).map(str::trim).filter(|line| !is_blank(line));
        let (first, second) = (head.next().unwrap_or_default(), head.next());
        let is_json = |line: &str| members_of(line).is_ok();
        let is_object = |line: &str| line.starts_with('{') && is_json(line);
        // `[1,2,3,4]` alone is one hand, where `[[1,2,3,4]]` is an array of them.
        let inside = first.get(1..).unwrap_or_default().trim_start();
        let holds_rows = inside.chars().next().is_none_or(|c| "{[\"]".contains(c));
        let is_first_of_many = is_json(first) && second.is_some();
        Ok(Some(match first.chars().next() {
            Some('[') if holds_rows && !is_first_of_many => Self::Array,
            Some('[') if is_json(first) => Self::Lines,
            Some('{') if is_first_of_many => Self::Lines,
            Some('{') => match document::members(source) {
                Ok(members) => Self::of_object(&members, second.is_none(), source, clues, notes)?,
                Err(broken) if first == "{" => return Err(broken),
                Err(_) => Self::Lines,
            },
            _ if second.into_iter().chain(head.take(3)).any(is_object) => Self::Lines,
            _ => return Ok(None),
        }))
    }

    fn of_object(
        members: &[Member],
        is_one_line: bool,
        source: &Source,
        clues: &Clues<'_>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let holding = |holds: Holds| {
            Vec::from_iter((0..members.len()).filter(|&at| members[at].holds == holds))
        };
        let mut arrays = holding(Holds::Objects);
        // A log of Inspect has other arrays of objects, such as `reductions`.
        if INSPECT_KEYS.iter().all(|key| members.iter().any(|member| member.key == *key)) {
            arrays.retain(|&at| members[at].key == INSPECT_KEYS[0]);
        }
        if arrays.is_empty() {
            arrays = holding(Holds::Hands);
        }
        let is_known = |member: &Member| (clues.is_heading)(&member.key);
        let is_a_row = |rows: usize| {
            let others = members.iter().enumerate().filter(|&(at, _)| at != rows);
            others
                .map(|(_, other)| other)
                .any(|other| is_known(other) && !(clues.is_setting)(&other.key))
        };
        let member = match arrays[..] {
            [only] if !is_a_row(only) => only,
            _ if is_one_line && (arrays.len() < 2 || arrays.iter().all(|&at| is_a_row(at))) => {
                return Ok(Self::Lines);
            }
            [_, _, ..] if !arrays.iter().all(|&at| is_a_row(at)) => {
                let keys =
                    Vec::from_iter(arrays.iter().map(|&at| excerpt(&members[at].key))).join(", ");
                return Err(Error::SeveralArrays { file: source.name(), keys });
            }
            _ if members.iter().any(is_known) => return Ok(Self::Object),
            _ => return Err(Error::OneJsonObject(source.name())),
        };
        let (mut shared, mut passed_over) = (Vec::new(), Vec::new());
        for (_, other) in members.iter().enumerate().filter(|&(at, _)| at != member) {
            match &other.holds {
                Holds::Scalar(value) if is_known(other) => {
                    shared.push((other.key.clone(), value.clone()))
                }
                _ => passed_over.push(excerpt(&other.key)),
            }
        }
        let rest = if passed_over.is_empty() {
            String::new()
        } else {
            format!(", and passed over {}", passed_over.join(", "))
        };
        notes.push(format!("took the rows of {}{rest}", excerpt(&members[member].key)));
        Ok(Self::Wrapped { member, shared })
    }

    fn each_row(
        &self,
        source: &Source,
        mut visit: impl FnMut(u64, &Members<'_>, Option<RowError>) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut row = |number: u64, bytes: &RowBytes| {
            let text = bytes.text();
            let text = text.trim();
            let too_long = source.end_row(bytes.length);
            // Rows cut from an array still have their commas.
            let uncommaed = |error| members_of(text.strip_suffix(',').ok_or(error)?);
            match members_of(text).or_else(uncommaed) {
                Ok(mut members) => {
                    if let Self::Wrapped { shared, .. } = self {
                        members.splice(
                            ..0,
                            shared.iter().map(|(key, value)| (key.into(), Literal::new(value))),
                        );
                    }
                    visit(number, &members, too_long)
                }
                Err(error) => {
                    let kept = serde_json::Value::from(text).to_string();
                    let fault = RowError::NotJson(error.to_string().replace("line 1 ", ""));
                    visit(
                        number,
                        &vec![(UNPARSED.into(), Literal::new(&kept))],
                        too_long.or(Some(fault)),
                    )
                }
            }
        };
        match self {
            Self::Lines => each_line(source, &mut row),
            Self::Object => document::whole(source, &mut row),
            Self::Array => document::each_element(source, None, &mut row),
            Self::Wrapped { member, .. } => document::each_element(source, Some(*member), &mut row),
        }
    }
}

impl Json {
    /// Goes through the file to learn its columns.
    pub fn survey(source: &Source, form: Form) -> Result<Self> {
        let mut columns: IndexMap<String, JsonType> = IndexMap::new();
        let mut rows = 0;
        form.each_row(source, |_, members, _| {
            rows += 1;
            for (usual, (key, value)) in members.iter().enumerate() {
                let at = position(&columns, key, usual);
                let at =
                    at.unwrap_or_else(|| columns.insert_full(key.to_string(), JsonType::Unknown).0);
                columns[at].admit(value.raw());
            }
            if columns.len() > MAX_KEYS { Break(()) } else { Continue(()) }
        })?;
        if columns.len() > MAX_KEYS {
            return Err(Error::TooManyKeys { file: source.name(), limit: MAX_KEYS });
        }
        if columns.is_empty() {
            return Err(Error::NoRows(source.name()));
        }
        Ok(Self { form, rows, columns })
    }

    pub fn schema(&self) -> SchemaRef {
        Schema::new(self.columns.keys().map(|key| raw_json_field(key)).collect::<Vec<_>>()).into()
    }

    pub fn json_types(&self) -> Vec<Option<JsonType>> {
        self.columns.values().cloned().map(Some).collect()
    }

    pub fn read(&self, source: &Source, batcher: &mut Batcher<'_>) -> Result<()> {
        self.form.each_row(source, |line, members, fault| {
            let mut cells = vec![None; self.columns.len()];
            for (usual, (key, value)) in members.iter().enumerate() {
                if let Some(at) = position(&self.columns, key, usual) {
                    cells[at] = Some(value.raw());
                }
            }
            // A line break in JSON is only ever spacing.
            let on_one_line =
                |value: &'_ str| memchr::memchr2(b'\r', b'\n', value.as_bytes()).is_none();
            batcher.push(line, fault, |at| {
                cells[at].map(|value| {
                    if on_one_line(value) {
                        Cow::from(value)
                    } else {
                        value.split(['\r', '\n']).map(str::trim).collect()
                    }
                })
            })
        })
    }
}

/// Nearly every row has its keys in the `usual` order, which spares hashing them.
fn position(columns: &IndexMap<String, JsonType>, key: &str, usual: usize) -> Option<usize> {
    let is_usual = columns.get_index(usual).is_some_and(|(name, _)| name == key);
    if is_usual { Some(usual) } else { columns.get_index_of(key) }
}

/// Checks that `text` is JSON, as Python writes it, and gives its members.
fn members_of(text: &str) -> serde_json::Result<Members<'_>> {
    let row = Literal::new(text);
    if let Some(Ok(members)) = text.starts_with('{').then(|| row.json_members()) {
        return Ok(members);
    }
    // An empty array of the same length stands in, which cannot join a digit beside it.
    let finite = rewrite_non_finite(text, |word| format!("[{}]", " ".repeat(word.len() - 2)));
    serde_json::from_str::<IgnoredAny>(&finite)?;
    Ok(row.members().unwrap_or_else(|| vec![(BARE.into(), row)]))
}

/// Lines end in LF, CRLF or CR.
fn each_line(source: &Source, take: TakeRow<'_>) -> Result<()> {
    let (mut reader, mut line, mut number) = (source.text()?, source.new_row(), 1);
    let mut follows_return = false;
    loop {
        let bytes = reader.fill_buf().reading(&source.path)?;
        let end = memchr::memchr2(b'\n', b'\r', bytes);
        let (is_last, length) = (bytes.is_empty(), end.unwrap_or(bytes.len()));
        line.extend(&bytes[..length]);
        let is_rest_of_ending = follows_return && bytes.starts_with(b"\n");
        follows_return = bytes.get(length) == Some(&b'\r');
        reader.consume(length + usize::from(end.is_some()));
        if (end.is_some() || is_last) && !is_rest_of_ending {
            if (!line.is_blank() && take(number, &line).is_break()) || is_last {
                return Ok(());
            }
            number += 1;
            line.clear();
        }
    }
}
