//! The types whose JSON make24 spells otherwise than Arrow does.

use std::sync::{Arc, LazyLock};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, make_array};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_json::writer::{Encoder, EncoderFactory, EncoderOptions, NullableEncoder, make_encoder};
use arrow_schema::{ArrowError, DataType, FieldRef};

/// What a cell is turned into text for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To be written out with nothing lost. Bytes are hexadecimal, and a decimal keeps its scale.
    Writing,
    /// To be read as a hand, a target or an answer. Bytes are UTF-8, and `24.000` is `24`.
    Reading,
}

impl Purpose {
    pub fn json_options(self) -> &'static EncoderOptions {
        fn options(purpose: Purpose) -> EncoderOptions {
            EncoderOptions::default()
                .with_explicit_nulls(true)
                .with_encoder_factory(Arc::new(purpose))
        }
        static WRITING: LazyLock<EncoderOptions> = LazyLock::new(|| options(Purpose::Writing));
        static READING: LazyLock<EncoderOptions> = LazyLock::new(|| options(Purpose::Reading));
        match self {
            Self::Writing => &WRITING,
            Self::Reading => &READING,
        }
    }

    /// Whether the text of a cell of this type is that of its JSON.
    pub fn respells(self, data_type: &DataType) -> bool {
        match data_type {
            DataType::Dictionary(_, values) => self.respells(values),
            leaf => self == Self::Reading && (leaf.is_binary() || leaf.is_decimal()),
        }
    }
}

/// A number without the zeros that end its fraction.
pub(crate) fn without_trailing_zeros(number: &str) -> &str {
    let is_plain = number.contains('.') && !number.contains(|c: char| c.is_alphabetic());
    if is_plain { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

/// The cells of an array of floats of any width.
fn floats(array: &dyn Array) -> Option<Box<dyn Fn(usize) -> f64 + '_>> {
    Some(match array.data_type() {
        DataType::Float16 => Box::new(|row| array.as_primitive::<Float16Type>().value(row).into()),
        DataType::Float32 => Box::new(|row| array.as_primitive::<Float32Type>().value(row).into()),
        DataType::Float64 => Box::new(|row| array.as_primitive::<Float64Type>().value(row)),
        _ => return None,
    })
}

fn bytes(array: &dyn Array, row: usize) -> &[u8] {
    match array.data_type() {
        DataType::Binary => array.as_binary::<i32>().value(row),
        DataType::LargeBinary => array.as_binary::<i64>().value(row),
        DataType::BinaryView => array.as_binary_view().value(row),
        _ => array.as_fixed_size_binary().value(row),
    }
}

/// Whether `array` holds NaN or an infinity, at any depth.
pub(crate) fn has_non_finite(array: &dyn Array) -> bool {
    match floats(array) {
        Some(float) => (0..array.len()).any(|row| array.is_valid(row) && !float(row).is_finite()),
        None => array
            .to_data()
            .child_data()
            .iter()
            .any(|child| has_non_finite(&make_array(child.clone()))),
    }
}

struct Spelt<F>(F);

impl<F: FnMut(usize, &mut Vec<u8>)> Encoder for Spelt<F> {
    fn encode(&mut self, row: usize, out: &mut Vec<u8>) {
        self.0(row, out);
    }
}

impl EncoderFactory for Purpose {
    fn make_default_encoder<'a>(
        &self,
        field: &'a FieldRef,
        array: &'a dyn Array,
        _: &'a EncoderOptions,
    ) -> Result<Option<NullableEncoder<'a>>, ArrowError> {
        static ARROWS_OWN: LazyLock<EncoderOptions> = LazyLock::new(EncoderOptions::default);
        let (data_type, is_read) = (array.data_type(), *self == Self::Reading);
        let encoder: Box<dyn Encoder> = if let Some(float) = floats(array) {
            // Arrow would write null for these. Python and DuckDB write them so.
            let mut finite = make_encoder(field, array, &ARROWS_OWN)?;
            Box::new(Spelt(move |row, out: &mut Vec<u8>| match float(row) {
                f64::INFINITY => out.extend(b"Infinity"),
                f64::NEG_INFINITY => out.extend(b"-Infinity"),
                number if number.is_nan() => out.extend(b"NaN"),
                _ => finite.encode(row, out),
            }))
        } else if is_read && data_type.is_binary() {
            Box::new(Spelt(|row, out: &mut Vec<u8>| {
                let text = String::from_utf8_lossy(bytes(array, row));
                serde_json::to_writer(out, &text).expect("memory takes any bytes");
            }))
        } else if is_read && data_type.is_decimal() {
            let decimals = ArrayFormatter::try_new(array, &FormatOptions::default())?;
            Box::new(Spelt(move |row, out: &mut Vec<u8>| {
                out.extend(without_trailing_zeros(&decimals.value(row).to_string()).bytes());
            }))
        } else {
            return Ok(None);
        };
        Ok(Some(NullableEncoder::new(encoder, array.nulls().cloned())))
    }
}
