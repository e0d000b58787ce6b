//! Rows as Arrow arrays.

use std::iter::repeat_n;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, RecordBatch, StringArray,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field, SchemaRef};
use make24_census::{Column, Columns, Game, Rows};
use make24_core::{Ways, orderings, write_hand};

/// A column's name and type.
pub fn field(column: Column) -> Field {
    let (data_type, nullable) = match column {
        Column::Hand => (DataType::Utf8, false),
        Column::Witness => (DataType::Utf8, true),
        Column::Solvable => (DataType::Boolean, false),
        Column::Cards => (DataType::new_list(DataType::Int64, true), false),
        Column::Complexity | Column::Difficulty => (DataType::Float64, true),
        _ => (DataType::Int64, false),
    };
    Field::new(column.name(), data_type, nullable)
}

/// Consecutive slices of rows as one batch.
pub fn batch(game: &Game, columns: Columns, schema: &SchemaRef, slices: &[Rows]) -> RecordBatch {
    let solvable = joined(slices, |rows| &rows.solvable);
    let solvable = BooleanBuffer::collect_bool(solvable.len(), |row| solvable[row]);
    let arrays = columns.iter().map(|column| array(game, column, slices, &solvable)).collect();
    RecordBatch::try_new(schema.clone(), arrays).expect("the arrays follow the schema")
}

fn joined<T: Copy>(slices: &[Rows], column: impl Fn(&Rows) -> &[T]) -> Vec<T> {
    slices.iter().map(column).collect::<Vec<_>>().concat()
}

fn array(game: &Game, column: Column, slices: &[Rows], solvable: &BooleanBuffer) -> ArrayRef {
    let (rows, targets) = (solvable.len(), game.targets.len());
    let hands = || slices.iter().flat_map(|rows| rows.cards.chunks(game.cards));
    let nulls = || Some(NullBuffer::new(solvable.clone()));
    let numbers = |numbers: Vec<i64>| Arc::new(Int64Array::from(numbers)) as ArrayRef;
    let of_hand = |number: &mut dyn FnMut(&[u64]) -> i64| {
        let mut column = Vec::with_capacity(rows);
        hands().for_each(|cards| column.extend(repeat_n(number(cards), targets)));
        numbers(column)
    };
    let fitting = |ways: Option<Ways>| {
        ways.and_then(|ways| ways.to_i64()).expect("the plan checked the width")
    };
    match column {
        Column::HandId => {
            let mut ids = slices[0].first_hand.cast_signed()..;
            of_hand(&mut |_| ids.next().expect("ids do not end"))
        }
        Column::Hand => {
            let (mut text, mut hand, mut ends) =
                (String::new(), String::new(), Vec::with_capacity(rows + 1));
            ends.push(0);
            for cards in hands() {
                hand.clear();
                write_hand(cards, &mut hand);
                let start = text.len();
                if targets == 1 {
                    text.push_str(&hand)
                } else {
                    text.push_str(&hand.repeat(targets))
                }
                assert!(i32::try_from(text.len()).is_ok(), "a row group is far below 2 GB");
                ends.extend(
                    (1..targets + 1).map(|k| k.wrapping_mul(hand.len()).wrapping_add(start) as i32),
                );
            }
            Arc::new(StringArray::new(
                OffsetBuffer::new(ends.into()),
                text.into_bytes().into(),
                None,
            ))
        }
        Column::Target => numbers(game.targets.repeat(rows / targets)),
        Column::Solvable => Arc::new(BooleanArray::new(solvable.clone(), None)),
        Column::Cards => {
            let cards = hands().flat_map(|cards| repeat_n(cards, targets)).flatten();
            let cards = numbers(cards.map(|card| card.cast_signed()).collect());
            let offsets = OffsetBuffer::from_repeated_length(game.cards, rows);
            Arc::new(ListArray::new(
                Field::new_list_field(DataType::Int64, true).into(),
                offsets,
                cards,
                None,
            ))
        }
        Column::Orderings => of_hand(&mut |cards| fitting(Some(orderings(cards)))),
        Column::Deals => of_hand(&mut |cards| fitting(game.deck.deals(cards))),
        Column::Witness => {
            let lengths = slices.iter().flat_map(|rows| {
                rows.witness_ends
                    .iter()
                    .scan(0, |start, &end| Some(end - std::mem::replace(start, end)))
            });
            let text = joined(slices, |rows| rows.witnesses.as_bytes());
            Arc::new(StringArray::new(OffsetBuffer::from_lengths(lengths), text.into(), nulls()))
        }
        Column::Expressions => numbers(joined(slices, |rows| &rows.expressions)),
        Column::Solutions => numbers(joined(slices, |rows| &rows.solutions)),
        Column::Complexity => {
            Arc::new(Float64Array::new(joined(slices, |rows| &rows.complexity).into(), nulls()))
        }
        Column::Difficulty => {
            Arc::new(Float64Array::new(joined(slices, |rows| &rows.difficulty).into(), nulls()))
        }
    }
}
