//! Pairs of entries of two tables, and the keys of steps, laid out so that both are computed as
//! vectors.

use super::link::{Formula, Fraction};
use super::signs::size_of_value;
use super::tables::{GROUP, Group};
use crate::Binary;
use crate::score::Key;
use crate::score::weights::FITTED;

/// Pairs whose candidates are computed together.
pub(super) const BATCH: usize = 256;
const GROUPS: usize = BATCH / GROUP;

/// Where the next batch starts. Each entry of the shorter table meets the groups of the longer.
pub(super) struct Cursor<'t> {
    shorter: &'t [Group],
    longer: &'t [Group],
    /// The shorter is the second of the pairing.
    swapped: bool,
    /// The entries of the shorter table that are still to come.
    entries: std::ops::Range<usize>,
    group: usize,
}

impl<'t> Cursor<'t> {
    /// From the groups of two tables, each with the entries that are not zero.
    pub fn new([first, second]: [(&'t [Group], std::ops::Range<usize>); 2]) -> Self {
        let swapped = first.1.end > second.1.end;
        let ((shorter, entries), (longer, _)) =
            if swapped { (second, first) } else { (first, second) };
        Self { shorter, longer, swapped, entries, group: 0 }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.entries.is_empty()
    }
}

/// Neither entry of a pair is zero.
#[repr(C, align(64))]
pub(super) struct Batch {
    /// The *candidates*: by formula, the value that it gives for each pair.
    values: [[f64; BATCH]; Formula::ALL.len()],
    /// The entries of the first table and of the second, for each pair.
    entries: [[u32; BATCH]; 2],
    /// For each pair, a − b.
    pub leads: [f64; BATCH],
    length: usize,
}

impl Batch {
    pub fn new() -> Box<Self> {
        let values = [[0.0; BATCH]; Formula::ALL.len()];
        Box::new(Self { values, entries: [[0; BATCH]; 2], leads: [0.0; BATCH], length: 0 })
    }

    #[inline(always)]
    pub fn candidates(&self, formula: Formula) -> &[f64] {
        &self.values[formula as usize][..self.length]
    }

    /// The entries of the first and the second table behind one pair, and its candidate.
    #[inline(always)]
    pub fn pair(&self, formula: Formula, pair: u8) -> ([usize; 2], f64) {
        let pair = usize::from(pair);
        let entries = [self.entries[0][pair] as usize, self.entries[1][pair] as usize];
        (entries, self.values[formula as usize][pair])
    }

    /// Takes the next pairs, and computes the formulas that are `wanted`.
    #[inline(always)]
    pub fn fill(&mut self, cursor: &mut Cursor<'_>, wanted: [bool; Formula::ALL.len()]) {
        let mut filled = 0;
        while filled < GROUPS && !cursor.is_done() {
            let entry = cursor.entries.start;
            let one = cursor.shorter[entry / GROUP].repeated(entry % GROUP);
            let taken = (cursor.longer.len() - cursor.group).min(GROUPS - filled);
            for (k, group) in cursor.longer[cursor.group..][..taken].iter().enumerate() {
                let start = cursor.group.wrapping_add(k).wrapping_mul(GROUP) as u32;
                let one = (&one, [entry as u32; GROUP]);
                let many = (group, std::array::from_fn(|k| start.wrapping_add(k as u32)));
                let at = filled.wrapping_add(k) % GROUPS;
                match cursor.swapped {
                    false => self.set(at, one, many, wanted),
                    true => self.set(at, many, one, wanted),
                }
            }
            filled += taken;
            cursor.group += taken;
            if cursor.group == cursor.longer.len() {
                cursor.entries.start += 1;
                cursor.group = 0;
            }
        }
        self.length = filled * GROUP;
    }

    #[inline(always)]
    fn set(
        &mut self,
        at: usize,
        (&firsts, first_entries): (&Group, [u32; GROUP]),
        (&seconds, second_entries): (&Group, [u32; GROUP]),
        wanted: [bool; Formula::ALL.len()],
    ) {
        self.entries[0].as_chunks_mut().0[at] = first_entries;
        self.entries[1].as_chunks_mut().0[at] = second_entries;
        let pair = |k: usize| -> (Fraction, Fraction) { (firsts.fraction(k), seconds.fraction(k)) };
        self.leads.as_chunks_mut::<GROUP>().0[at] = std::array::from_fn(|k| {
            let (a, b) = pair(k);
            a.numerator * b.denominator - a.denominator * b.numerator
        });
        // A macro, so that each is compiled with its formula known.
        macro_rules! compute {
            ($($formula:ident)*) => {$(
                if wanted[Formula::$formula as usize] {
                    self.values[Formula::$formula as usize].as_chunks_mut::<GROUP>().0[at] =
                        std::array::from_fn(|k| Formula::$formula.apply(pair(k).0, pair(k).1).value());
                }
            )*};
        }
        compute!(Plus Gap Times Over Under);
    }
}

/// Some steps with one operator.
pub(super) struct Steps<'a> {
    pub op: Binary,
    /// The magnitudes of their left operands, of their right ones and of their results.
    pub magnitudes: [&'a [f64; BATCH]; 3],
    /// 1 or −1 for each of those.
    pub signs: [f64; 3],
}

impl Steps<'_> {
    /// Writes the keys of as many steps as there is room for.
    #[inline(always)]
    pub fn price(&self, keys: &mut [Key]) {
        match self.op {
            Binary::Add => self.price_as(Binary::Add, keys),
            Binary::Sub => self.price_as(Binary::Sub, keys),
            Binary::Mul => self.price_as(Binary::Mul, keys),
            Binary::Div => self.price_as(Binary::Div, keys),
            Binary::Pow => unreachable!("the join serves the four operators"),
        }
    }

    #[inline(always)]
    fn price_as(&self, op: Binary, keys: &mut [Key]) {
        let (weights, signs) = (FITTED.step, self.signs);
        let [lefts, rights, results] = self.magnitudes;
        for (key, (left, (right, result))) in
            keys.iter_mut().zip(lefts.iter().zip(rights.iter().zip(results)))
        {
            let size = |at: usize, magnitude: &f64| size_of_value(signs[at] * magnitude);
            *key = Key::weighted(&weights, op, [size(0, left), size(1, right), size(2, result)]);
        }
    }
}
