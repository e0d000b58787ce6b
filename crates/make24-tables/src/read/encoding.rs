//! The one encoding in which a whole text file is read.

use std::io::{self, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How much of a file the detector sees, from the first piece that is not UTF-8.
const SAMPLE_BYTES: usize = 1 << 20;

/// What a file is read as.
pub(super) struct Found {
    pub encoding: &'static Encoding,
    /// What the user should know of that.
    pub note: Option<String>,
}

/// `start` is the first bytes of `file`. A byte-order mark outranks what the user `named`.
pub(super) fn find(
    start: &[u8],
    file: impl Read,
    named: Option<&'static Encoding>,
) -> io::Result<Found> {
    // Without a mark, UTF-16 shows in the zero half of each ASCII character.
    let zeros = |offset| start.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    let mut unmarked = [(1, UTF_16LE), (0, UTF_16BE)].into_iter();
    let unmarked =
        unmarked.find(|&(offset, _)| zeros(offset) > start.len() / 4).map(|found| found.1);
    let known = Encoding::for_bom(start).map(|(marked, _)| marked).or(named).or(unmarked);
    if let Some(encoding) = known.filter(|&encoding| encoding != UTF_8) {
        return Ok(Found { encoding, note: Some(format!("read the text as {}", encoding.name())) });
    }
    let Some((line, sample)) = first_fault(file)? else {
        return Ok(Found { encoding: UTF_8, note: None });
    };
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&sample, false);
    let guess =
        || if is_damaged_utf8(&sample) { UTF_8 } else { detector.guess(None, Utf8Detection::Deny) };
    let encoding = known.unwrap_or_else(guess);
    let outcome = match encoding == UTF_8 {
        true => "its stray bytes were read as \u{fffd}".to_owned(),
        false => format!("the file was read as {}", encoding.name()),
    };
    let note = format!("line {line} is not UTF-8, so {outcome}; if that is wrong, give --encoding");
    Ok(Found { encoding, note: Some(note) })
}

/// The first line that is not UTF-8, and the bytes around it.
fn first_fault(mut file: impl Read) -> io::Result<Option<(usize, Vec<u8>)>> {
    const LONGEST_CHARACTER: usize = 4;
    let (mut piece, mut line) = (Vec::new(), 1);
    loop {
        let is_last =
            file.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut piece)? < SAMPLE_BYTES;
        let valid = Encoding::utf8_valid_up_to(&piece);
        line += memchr::memchr_iter(b'\n', &piece[..valid]).count();
        if piece.len() - valid >= if is_last { 1 } else { LONGEST_CHARACTER } {
            return Ok(Some((line, piece)));
        }
        if is_last {
            return Ok(None);
        }
        piece.drain(..valid);
    }
}

/// A character cut in half must not turn every `×` of a file into two wrong ones.
fn is_damaged_utf8(sample: &[u8]) -> bool {
    let whole =
        sample.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    whole.count() > 2 * sample.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count()
}
