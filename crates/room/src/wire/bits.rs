//! Reading and writing bits, lowest first, and numbers whose small values are short.

use std::ops::Range;

/// The bytes are not a message of this format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

pub(super) type Result<T> = std::result::Result<T, Malformed>;

#[derive(Clone, Debug, Default)]
pub struct Writer {
    full: Vec<u64>,
    partial: u64,
    /// How many bits of `partial` are written.
    used: u32,
}

impl Writer {
    pub fn clear(&mut self) {
        self.full.clear();
        (self.partial, self.used) = (0, 0);
    }

    /// How many bits have been written.
    pub fn position(&self) -> usize {
        self.full.len() * 64 + self.used as usize
    }

    /// Writes the low `count` bits of `value`, which has no others. At most 63.
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        self.partial |= value << self.used;
        self.used += count;
        if self.used >= 64 {
            self.used -= 64;
            self.full.push(self.partial);
            self.partial = value >> (count - self.used);
        }
    }

    /// Returns the flag, so that what it announces can follow in an `if`.
    #[inline]
    pub fn flag(&mut self, flag: bool) -> bool {
        self.bits(flag.into(), 1);
        flag
    }

    /// An exponential Golomb code: values below `2^order` take `order + 1` bits, and each doubling
    /// two more.
    #[inline]
    pub fn uint(&mut self, value: u32, order: u32) {
        let biased = u64::from(value) + (1 << order);
        let width = biased.ilog2();
        self.bits(1 << (width - order), width - order + 1);
        self.bits(biased - (1 << width), width);
    }

    #[inline]
    pub fn int(&mut self, value: i32, order: u32) {
        self.uint(zigzag(value), order);
    }

    /// A number whose size cannot be guessed: five bits of width, then the bits below its highest.
    #[inline]
    pub fn wide_int(&mut self, value: i32) {
        let value = zigzag(value);
        let width = (value | 1).ilog2();
        self.bits(width.into(), 5);
        self.bits((value & !(u32::MAX << width.max(1))).into(), width.max(1));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.bits((*byte).into(), 8));
    }

    pub fn sized_bytes(&mut self, bytes: &[u8]) {
        self.uint(bytes.len() as u32, 3);
        self.bytes(bytes);
    }

    /// Writes a run of the bits that another writer holds.
    #[inline]
    pub fn copy(&mut self, from: &Writer, run: Range<usize>) {
        for start in run.clone().step_by(56) {
            let count = (run.end - start).min(56) as u32;
            self.bits(from.written(start, count), count);
        }
    }

    /// At most 63 of the bits that have been written.
    #[inline]
    pub fn written(&self, start: usize, count: u32) -> u64 {
        let word = |at: usize| self.full.get(at).copied().unwrap_or(self.partial);
        let pair = u128::from(word(start / 64)) | u128::from(word(start / 64 + 1)) << 64;
        (pair >> (start % 64)) as u64 & ((1 << count) - 1)
    }

    /// Appends the bits, padded with zeros to a whole byte.
    pub fn finish(&self, out: &mut Vec<u8>) {
        self.full.iter().for_each(|word| out.extend_from_slice(&word.to_le_bytes()));
        out.extend_from_slice(&self.partial.to_le_bytes()[..self.used.div_ceil(8) as usize]);
    }
}

fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}

pub struct Reader<'b> {
    bytes: &'b [u8],
    position: usize,
}

impl<'b> Reader<'b> {
    pub fn new(bytes: &'b [u8]) -> Reader<'b> {
        Reader { bytes, position: 0 }
    }

    /// Goes on from the [`Reader::position`] of an earlier one.
    pub fn at(bytes: &'b [u8], position: usize) -> Reader<'b> {
        Reader { bytes, position }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    fn remaining(&self) -> usize {
        self.bytes.len() * 8 - self.position
    }

    /// The next 57 bits or more, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.position / 8..];
        let window = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; 8];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        u64::from_le_bytes(window) >> (self.position % 8)
    }

    /// At most 33 bits.
    #[inline]
    fn take(&mut self, count: u32) -> Result<u64> {
        if count as usize > self.remaining() {
            return Err(Malformed);
        }
        let value = self.peek() & ((1 << count) - 1);
        self.position += count as usize;
        Ok(value)
    }

    pub fn bits(&mut self, count: u32) -> Result<u32> {
        Ok(self.take(count)? as u32)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.take(1)? == 1)
    }

    pub fn uint(&mut self, order: u32) -> Result<u32> {
        let zeros = self.peek().trailing_zeros();
        let width = zeros + order;
        if width > 32 {
            return Err(Malformed);
        }
        self.take(zeros + 1)?;
        (self.take(width)? + (1 << width) - (1 << order)).try_into().map_err(|_| Malformed)
    }

    pub fn int(&mut self, order: u32) -> Result<i32> {
        Ok(unzigzag(self.uint(order)?))
    }

    pub fn wide_int(&mut self) -> Result<i32> {
        Ok(unzigzag(match self.bits(5)? {
            0 => self.bits(1)?,
            width => 1 << width | self.bits(width)?,
        }))
    }

    /// A number below `limit`.
    pub fn index(&mut self, order: u32, limit: usize) -> Result<usize> {
        Some(self.uint(order)? as usize).filter(|index| *index < limit).ok_or(Malformed)
    }

    /// How many of something follow. Each takes at least a bit, so a short message cannot make its
    /// reader do much.
    pub fn count(&mut self, order: u32, most: usize) -> Result<usize> {
        let count = self.uint(order)? as usize;
        if count <= most.min(self.remaining()) { Ok(count) } else { Err(Malformed) }
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.bits(8)? as u8;
        }
        Ok(bytes)
    }

    pub fn sized_bytes(&mut self) -> Result<Vec<u8>> {
        (0..self.count(3, usize::MAX)?).map(|_| Ok(self.bits(8)? as u8)).collect()
    }

    pub fn text(&mut self) -> Result<String> {
        String::from_utf8(self.sized_bytes()?).map_err(|_| Malformed)
    }

    /// Reads a flag, and what it announces.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        if self.flag()? { read(self).map(Some) } else { Ok(None) }
    }

    /// Checks that only padding is left.
    pub fn finish(&self) -> Result<()> {
        if self.remaining() < 8 && self.peek() == 0 { Ok(()) } else { Err(Malformed) }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::{Reader, Writer};

    /// Numbers of every width, not only the widest.
    fn number() -> impl Strategy<Value = u32> {
        prop_oneof![(any::<u32>(), 0..32).prop_map(|(n, shift)| n >> shift), Just(u32::MAX)]
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn numbers_survive_writing_and_copying_at_any_offset(
            numbers in prop::collection::vec((number(), 0..13u32), 0..40),
            offset in 0..63u32,
        ) {
            let mut first = Writer::default();
            first.bits(0, offset);
            for (number, order) in &numbers {
                first.uint(*number, *order);
                first.int(*number as i32, *order);
                first.wide_int(*number as i32);
            }
            let (mut second, mut bytes) = (Writer::default(), Vec::new());
            second.copy(&first, offset as usize..first.position());
            second.finish(&mut bytes);

            let mut reader = Reader::new(&bytes);
            for (number, order) in numbers {
                prop_assert_eq!(reader.uint(order), Ok(number));
                prop_assert_eq!(reader.int(order), Ok(number as i32));
                prop_assert_eq!(reader.wide_int(), Ok(number as i32));
            }
            prop_assert_eq!(reader.finish(), Ok(()));
        }
    }
}
