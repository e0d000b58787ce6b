//! `--layout`: the columns that a trainer's loader reads.
//!
//! TRL 1.20 takes `prompt` and `completion` as chat messages, and passes other columns to a reward.
//! verl 0.9 reads `prompt`, `data_source`, `reward_model.ground_truth` and `extra_info.index`, and for
//! supervised training `messages`.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, ListArray, StringArray, StructArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use strum::{IntoStaticStr, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Layout {
    Trl,
    Verl,
}

/// What a layout is made from.
pub(crate) struct Texts {
    pub prompts: StringArray,
    pub completions: Option<StringArray>,
    pub nums: ArrayRef,
    pub targets: ArrayRef,
    pub games: ArrayRef,
    /// The position of the first row in the sample.
    pub first_row: usize,
}

fn record<const N: usize>(fields: [(&str, ArrayRef); N]) -> ArrayRef {
    let field = |(name, array): (&str, ArrayRef)| {
        (Arc::new(Field::new(name, array.data_type().clone(), true)), array)
    };
    Arc::new(StructArray::from(fields.into_iter().map(field).collect::<Vec<_>>()))
}

/// A chat for each row, with one message from each of `turns`, which are a role and its texts.
fn chats(turns: &[(&str, &StringArray)]) -> ArrayRef {
    let rows = turns[0].1.len();
    let messages = || {
        (0..rows).flat_map(|row| turns.iter().map(move |(role, texts)| (*role, texts.value(row))))
    };
    let roles =
        StringArray::from_iter_values(messages().map(|message| message.0).collect::<Vec<_>>());
    let contents =
        StringArray::from_iter_values(messages().map(|message| message.1).collect::<Vec<_>>());
    let messages = record([("role", Arc::new(roles)), ("content", Arc::new(contents))]);
    let item = Field::new_list_field(messages.data_type().clone(), true);
    Arc::new(ListArray::new(
        item.into(),
        OffsetBuffer::from_repeated_length(turns.len(), rows),
        messages,
        None,
    ))
}

impl Layout {
    pub fn columns(self, texts: Texts) -> Vec<(&'static str, ArrayRef)> {
        let Texts { prompts, completions, nums, targets, games, first_row } = texts;
        let (asked, answered) =
            (("user", &prompts), completions.as_ref().map(|texts| ("assistant", texts)));
        let mut columns = vec![("prompt", chats(&[asked]))];
        columns.extend(answered.map(|answered| ("completion", chats(&[answered]))));
        if self == Self::Verl {
            let constant =
                |text| Arc::new(StringArray::new_repeated(text, prompts.len())) as ArrayRef;
            let truth = record([("nums", nums), ("target", targets), ("game", games)]);
            let index = Int64Array::from_iter_values((first_row as i64..).take(prompts.len()));
            columns.extend(answered.map(|answered| ("messages", chats(&[asked, answered]))));
            columns.extend([
                ("data_source", constant("make24")),
                ("ability", constant("math")),
                ("reward_model", record([("style", constant("rule")), ("ground_truth", truth)])),
                ("extra_info", record([("index", Arc::new(index))])),
            ]);
        }
        columns
    }
}
