//! The functions that compiled code calls. One that fails answers with NaN or a negative number.
//!
//! Each is given its run's frame. That holds a live context and texts, and every address that
//! compiled code passes is of an array in the frame's arena.
#![allow(unsafe_code)]

use std::panic::{AssertUnwindSafe, catch_unwind};

use tickroom_engine::{Context, Entity, EntityId, Op, Scalar, call_outside_handler};

use super::frame::{Array, Frame};
use super::ir::{Helper, Ty};
use super::texts::{Texts, numeral};

macro_rules! helpers {
    ($($(#[$doc:meta])* $constant:ident, pure: $pure:literal, fn($($name:ident: $ty:ty),*) -> $returns:ident $body:block)*) => {$(
        $(#[$doc])*
        pub(super) const $constant: Helper = {
            extern "C" fn helper($($name: $ty),*) -> $returns $body
            Helper { address: helper as *const (), returns: <$returns as Returned>::TY, is_pure: $pure }
        };
    )*};
}

trait Returned {
    const TY: Ty;
}

impl Returned for i64 {
    const TY: Ty = Ty::Int;
}

impl Returned for f64 {
    const TY: Ty = Ty::Float;
}

/// A longer line is left to the interpreter, which cuts it.
const LONGEST_LINE: usize = 1000;

impl Frame {
    #[inline]
    fn context<'f>(&mut self) -> &'f mut Context<'static> {
        // SAFETY: see the module's comment. No helper keeps this, or takes it twice at once.
        unsafe { &mut *self.context }
    }

    fn known<'f>(&self) -> &'f Texts {
        // SAFETY: see the module's comment.
        unsafe { &*self.texts }
    }

    fn text(&self, id: usize) -> &[u16] {
        self.made.units(self.known(), id)
    }

    fn make(&mut self, units: &[u16]) -> i64 {
        let known = self.known();
        self.made.id(known, units).map_or(-1, i64::from)
    }

    /// Runs engine code, which might panic.
    #[inline]
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Frame) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        result.map_err(|payload| self.panic = Some(payload)).ok()
    }

    #[inline(always)]
    fn write<const N: usize>(&mut self, id: usize, first: usize, words: [usize; N]) -> i64 {
        let (id, words) = (EntityId(id as u32), words.map(|word| word as u32));
        let write = |frame: &mut Frame| frame.context().write_words(id, first, &words);
        self.guarded(write).flatten().map_or(-1, |()| 0)
    }

    /// Moves an array's items to room for `capacity` of them. False if the arena is full.
    fn reserve(&mut self, array: &mut Array, capacity: usize, words: usize) -> bool {
        let free = (self.end as usize - self.next as usize) / 8;
        if capacity > u32::MAX as usize || capacity * words > free {
            return false;
        }
        // SAFETY: both runs are in the arena, and the new one is free.
        unsafe { array.data.copy_to_nonoverlapping(self.next, array.count * words) };
        (array.data, array.capacity) = (self.next, capacity);
        self.next = self.next.wrapping_add(capacity * words);
        true
    }
}

helpers! {
    /// Makes an engine call with the frame's arguments.
    CALL, pure: false, fn(frame: &mut Frame, op: usize) -> f64 {
        frame.open_list = 0;
        let call = |frame: &mut Frame| frame.context().call(op as u32, &frame.arguments, &mut frame.io);
        frame.guarded(call).unwrap_or(f64::NAN)
    }

    /// The address of an entity that may be read, or 0.
    LOCATE, pure: true, fn(frame: &mut Frame, id: usize) -> i64 {
        let entity = frame.context().entity(EntityId(id as u32));
        entity.map_or(0, |entity| std::ptr::from_ref(entity) as i64)
    }

    /// Fills an empty array with the entities of one kind whose ids the last call has streamed: for
    /// each its id, its words and, if `lanes` is 3, its lists.
    FOUND, pure: false, fn(frame: &mut Frame, array: &mut Array, kind: usize, lanes: usize) -> i64 {
        let context = frame.context();
        let ids = context.streamed_out();
        if ids.len() > array.capacity && !frame.reserve(array, ids.len(), lanes) {
            return -1;
        }
        for (at, id) in ids.iter().enumerate() {
            let entity = context.entity(EntityId(*id as u32)).filter(|entity| entity.kind.index() == kind);
            let Some(Entity { id, row, .. }) = entity else { return -1 };
            // SAFETY: there is room for that many lanes for each id.
            unsafe {
                let item = array.data.add(at * lanes);
                item.write(id.0.into());
                item.add(1).write(row.words.as_ptr() as u64);
                if lanes == 3 {
                    item.add(2).write(row.lists.as_ptr() as u64);
                }
            }
        }
        array.count = ids.len();
        0
    }

    /// Writes a word of an entity.
    WRITE_ONE, pure: false, fn(frame: &mut Frame, id: usize, first: usize, a: usize) -> i64 {
        frame.write(id, first, [a])
    }

    WRITE_TWO, pure: false, fn(frame: &mut Frame, id: usize, first: usize, a: usize, b: usize) -> i64 {
        frame.write(id, first, [a, b])
    }

    WRITE_THREE, pure: false, fn(frame: &mut Frame, id: usize, first: usize, a: usize, b: usize, c: usize) -> i64 {
        frame.write(id, first, [a, b, c])
    }

    /// 1 if the list at this address may now be written in place.
    OPEN_LIST, pure: false, fn(frame: &mut Frame, id: usize, list: usize, address: usize) -> i64 {
        let open = |frame: &mut Frame| frame.context().open_list(EntityId(id as u32), list);
        let is_open = frame.guarded(open).flatten().is_some();
        frame.open_list = if is_open { address } else { 0 };
        if frame.panic.is_some() { -1 } else { is_open.into() }
    }

    /// The word for a number, in a column of the type at this address.
    ROUND, pure: true, fn(scalar: &Scalar, number: f64) -> i64 {
        scalar.store(number).into()
    }

    /// Counts an array's holes as items, for the caller to fill at once.
    CLOSE_HOLES, pure: false, fn(frame: &mut Frame, array: &mut Array, words: usize) -> i64 {
        let length = array.count + array.holes;
        if length > array.capacity && !frame.reserve(array, length, words) {
            return -1;
        }
        (array.count, array.holes) = (length, 0);
        0
    }

    MATH, pure: true, fn(function: f64, a: f64, b: f64) -> f64 {
        call_outside_handler(Op::Math as u32, &[function, a, b, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }

    REMAINDER, pure: true, fn(a: f64, b: f64) -> f64 {
        let (whole, by) = (a as i32, b as i32);
        let are_small = f64::from(whole) == a && f64::from(by) == b && by > 0;
        if are_small { f64::from(whole % by).copysign(a) } else { a % b }
    }

    /// Makes room for more items of this many words.
    GROW, pure: false, fn(frame: &mut Frame, array: &mut Array, words: usize) -> i64 {
        i64::from(frame.reserve(array, (2 * array.capacity).max(array.count + array.holes).max(8), words)) - 1
    }

    /// Gives an empty array this many zeros.
    FILL_WITH_ZEROS, pure: false, fn(frame: &mut Frame, array: &mut Array, count: usize) -> i64 {
        if !frame.reserve(array, count, 1) {
            return -1;
        }
        // SAFETY: that much has just been reserved.
        unsafe { array.data.write_bytes(0, count) };
        array.count = count;
        0
    }

    /// A number's bits as a key: there is one NaN, and one zero.
    KEY_BITS, pure: true, fn(number: f64) -> i64 {
        if number.is_nan() { f64::NAN } else { number + 0.0 }.to_bits() as i64
    }

    NOTED, pure: true, fn(frame: &mut Frame, owner: i64, tag: i64, bits: i64) -> i64 {
        frame.notes.get(&[owner, tag, bits]).copied().unwrap_or(-1)
    }

    NOTE, pure: false, fn(frame: &mut Frame, owner: i64, tag: i64, bits: i64, value: i64) -> i64 {
        frame.notes.insert([owner, tag, bits], value);
        0
    }

    JOIN, pure: false, fn(frame: &mut Frame, first: usize, second: usize) -> i64 {
        frame.make(&[frame.text(first), frame.text(second)].concat())
    }

    SPELL, pure: false, fn(frame: &mut Frame, number: f64) -> i64 {
        numeral(number).map_or(-1, |text| frame.make(&text.encode_utf16().collect::<Vec<_>>()))
    }

    /// `toFixed`
    FIXED_POINT, pure: false, fn(frame: &mut Frame, number: f64, digits: usize) -> i64 {
        if digits > 6 || !(0.0..1e9).contains(&number.abs()) {
            return -1;
        }
        // JavaScript rounds an exact half away from zero, and Rust to the even digit.
        let is_half = number.abs() * f64::from(2 << digits) % 2.0 == 1.0;
        let size = if is_half { number.abs().next_up() } else { number.abs() };
        let sign = if number < 0.0 { "-" } else { "" };
        frame.make(&format!("{sign}{size:.digits$}").encode_utf16().collect::<Vec<_>>())
    }

    TEXT_LENGTH, pure: true, fn(frame: &mut Frame, text: usize) -> i64 {
        frame.text(text).len() as i64
    }

    TEXT_UNIT, pure: true, fn(frame: &mut Frame, text: usize, index: usize) -> i64 {
        frame.text(text).get(index).map_or(-1, |unit| (*unit).into())
    }

    TEXT_PART, pure: false, fn(frame: &mut Frame, text: usize, from: usize, to: usize) -> i64 {
        let part = frame.text(text).get(from..to).map(<[u16]>::to_vec);
        part.map_or(-1, |part| frame.make(&part))
    }

    /// -1, 0 or 1.
    TEXT_ORDER, pure: true, fn(frame: &mut Frame, first: usize, second: usize) -> i64 {
        frame.text(first).cmp(frame.text(second)) as i64
    }

    /// Fills an empty array of integers.
    CODE_POINTS, pure: false, fn(frame: &mut Frame, array: &mut Array, text: usize) -> i64 {
        if !frame.reserve(array, frame.text(text).len(), 1) {
            return -1;
        }
        for point in char::decode_utf16(frame.text(text).iter().copied()) {
            let point = point.map_or_else(|half| half.unpaired_surrogate().into(), u64::from);
            // SAFETY: there is room for one for each unit.
            unsafe { array.data.add(array.count).write(point) };
            array.count += 1;
        }
        0
    }

    /// From an array of floats.
    FROM_CODE_POINTS, pure: false, fn(frame: &mut Frame, array: &Array) -> i64 {
        let mut units = Vec::new();
        // SAFETY: the first `count` items have been written.
        for point in unsafe { std::slice::from_raw_parts(array.data.cast::<f64>(), array.count) } {
            match char::from_u32(*point as u32) {
                Some(whole) => units.extend_from_slice(whole.encode_utf16(&mut [0; 2])),
                None => units.push(*point as u16),
            }
        }
        frame.make(&units)
    }

    PRINT, pure: false, fn(frame: &mut Frame, text: usize) -> i64 {
        let line = String::from_utf16(frame.text(text)).ok().filter(|line| line.len() <= LONGEST_LINE);
        line.map(|line| frame.context().log(line)).map_or(-1, |()| 0)
    }
}
