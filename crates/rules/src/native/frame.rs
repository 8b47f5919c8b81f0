//! What compiled code works in: one frame a thread, which each run takes over whole.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::RefCell;
use std::mem::MaybeUninit;

use foldhash::HashMap;
use tickroom_engine::{Args, Context, IO_LEN, Invocation, Io};

use super::ir::Exit;
use super::machine::Entry;
use super::texts::{MadeTexts, Texts};

/// Objects and arrays. Only the pages that a run touches take up memory.
const ARENA_BYTES: usize = 32 << 20;
const STACK_BYTES: usize = 1 << 20;

#[repr(C)]
pub(super) struct Frame {
    /// The free part of the arena.
    pub next: *mut u64,
    pub end: *mut u64,
    stack: *mut u64,
    stack_end: *mut u64,
    subject: i64,
    tick: i64,
    units: i64,
    /// The address of the list that may be written in place, or 0.
    pub open_list: usize,
    pub arguments: Args,
    pub io: Io,
    pub context: *mut Context<'static>,
    pub texts: *const Texts,
    pub made: MadeTexts,
    /// For Maps and Sets: by the owner's address, a key's tag and its bits.
    pub notes: HashMap<[i64; 3], i64>,
    /// A panic cannot unwind through compiled code, so it waits here until that has returned.
    pub panic: Option<Box<dyn Any + Send>>,
    memory: Box<[MaybeUninit<u64>]>,
}

/// An array's first words. Its items are `data`, each as many words as its site's type needs.
#[repr(C)]
pub(super) struct Array {
    /// As in an object.
    pub is_frozen: i64,
    pub data: *mut u64,
    pub count: usize,
    pub capacity: usize,
    /// How much longer it is than `count`, as after `Array(n)`.
    pub holes: usize,
}

pub(super) mod offsets {
    use std::mem::offset_of;

    use super::{Array, Frame};

    pub const NEXT: usize = offset_of!(Frame, next);
    pub const END: usize = offset_of!(Frame, end);
    pub const STACK: usize = offset_of!(Frame, stack);
    pub const STACK_END: usize = offset_of!(Frame, stack_end);
    pub const SUBJECT: usize = offset_of!(Frame, subject);
    pub const TICK: usize = offset_of!(Frame, tick);
    pub const UNITS: usize = offset_of!(Frame, units);
    pub const OPEN_LIST: usize = offset_of!(Frame, open_list);
    pub const ARGUMENTS: usize = offset_of!(Frame, arguments);
    pub const IO: usize = offset_of!(Frame, io);

    pub const IS_FROZEN: usize = offset_of!(Array, is_frozen);
    pub const DATA: usize = offset_of!(Array, data);
    pub const COUNT: usize = offset_of!(Array, count);
    pub const CAPACITY: usize = offset_of!(Array, capacity);
    pub const HOLES: usize = offset_of!(Array, holes);
}

thread_local! {
    static FRAME: RefCell<Box<Frame>> = RefCell::new(Box::new(Frame {
        next: std::ptr::null_mut(),
        end: std::ptr::null_mut(),
        stack: std::ptr::null_mut(),
        stack_end: std::ptr::null_mut(),
        subject: 0,
        tick: 0,
        units: 0,
        open_list: 0,
        arguments: Args::default(),
        io: [0.0; IO_LEN],
        context: std::ptr::null_mut(),
        texts: std::ptr::null(),
        made: MadeTexts::default(),
        notes: HashMap::default(),
        panic: None,
        memory: Box::new_uninit_slice((ARENA_BYTES + STACK_BYTES) / 8),
    }));
}

/// Runs a handler, and returns the units that it counted.
///
/// # Safety
/// `entry` must have been compiled with `texts`, for the schema of the context's room, and its
/// machine and tables must be alive.
#[inline]
pub(super) unsafe fn run(
    entry: Entry,
    texts: &Texts,
    invocation: Invocation,
    context: &mut Context<'_>,
) -> Result<u32, Exit> {
    FRAME.with_borrow_mut(|frame| {
        let memory = frame.memory.as_mut_ptr_range();
        (frame.next, frame.stack_end) = (memory.start.cast(), memory.end.cast());
        frame.end = frame.next.wrapping_add(ARENA_BYTES / 8);
        (frame.stack, frame.texts, frame.open_list) = (frame.end, texts, 0);
        (frame.subject, frame.tick, frame.units) =
            (invocation.subject.into(), invocation.tick.into(), invocation.units.into());
        context.begin(&mut frame.io);
        frame.context = std::ptr::from_mut(context).cast();
        // SAFETY: the caller's promise. The context is not otherwise used until this returns.
        let answer = unsafe { entry(&raw mut **frame) };
        frame.made.clear();
        if !frame.notes.is_empty() {
            frame.notes = HashMap::default();
        }
        if let Some(payload) = frame.panic.take() {
            std::panic::resume_unwind(payload);
        }
        u32::try_from(answer).map(|left| invocation.units - left).map_err(|_| (-1 - answer) as Exit)
    })
}
