//! A VM's limits on memory, stack and time.
//!
//! Work units and call depth stop rules first, and alike on every engine. These catch the rest.
//! Time is the thread's processor time, so a stalled or busy machine stops no handler.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::collections::HashSet;
use std::ptr;
use std::rc::Rc;
use std::time::Duration;

use cpu_time::ThreadTime;
use rquickjs::Runtime;
use rquickjs::allocator::{Allocator, RustAllocator};
use tickroom_engine::limits::HANDLER_UNITS;

const MEMORY_LIMIT_BYTES: usize = 128 << 20;
/// Rust's threads have 2 MiB by default.
const STACK_LIMIT_BYTES: usize = 1536 << 10;
/// Far more than a handler's budget takes to spend, so that a slow machine stays within it.
const HANDLER_TIME_LIMIT: Duration = Duration::from_millis(500);
/// For loading modules, for `migrate` and for `verify`.
const LOAD_TIME_LIMIT: Duration = Duration::from_secs(10);
/// An allocation of this size costs more than reading the clock.
const LARGE_BYTES: usize = 16 << 10;

/// A runtime within the limits, and its deadline, which is set for loading modules.
pub(super) fn new_runtime() -> rquickjs::Result<(Runtime, Deadline)> {
    let deadline = Deadline(Rc::new(Cell::new(Clock::Waiting(LOAD_TIME_LIMIT))));
    let runtime = Runtime::new_with_alloc(TimedAllocator {
        deadline: deadline.clone(),
        blocks: HashSet::new(),
    })?;
    runtime.set_memory_limit(MEMORY_LIMIT_BYTES);
    runtime.set_max_stack_size(STACK_LIMIT_BYTES);
    let polled = deadline.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || polled.poll())));
    Ok((runtime, deadline))
}

#[derive(Clone)]
pub(super) struct Deadline(Rc<Cell<Clock>>);

/// It starts at the first poll, so that a short handler never reads the time.
#[derive(Clone, Copy, PartialEq)]
enum Clock {
    Waiting(Duration),
    Until(Duration),
    Missed,
}

impl Deadline {
    /// For a handler with this many work units.
    pub fn reset(&self, units: u32) {
        let limit = if units > HANDLER_UNITS { LOAD_TIME_LIMIT } else { HANDLER_TIME_LIMIT };
        self.0.set(Clock::Waiting(limit));
    }

    /// Whether a poll has found it passed, and so has stopped the script.
    pub fn was_missed(&self) -> bool {
        self.0.get() == Clock::Missed
    }

    fn poll(&self) -> bool {
        let now = ThreadTime::now().as_duration();
        match self.0.get() {
            Clock::Waiting(limit) => self.0.set(Clock::Until(now + limit)),
            Clock::Until(end) if now > end => self.0.set(Clock::Missed),
            _ => {}
        }
        self.was_missed()
    }
}

/// QuickJS polls only every 10,000 jumps, which is minutes if each builds a huge string. So large
/// allocations poll too, and fail once time is up.
struct TimedAllocator {
    deadline: Deadline,
    /// Freeing a runtime leaves some of its blocks behind, and a server makes VMs without end.
    /// QuickJS pools small allocations itself, so few come here.
    blocks: HashSet<*mut u8>,
}

impl Drop for TimedAllocator {
    fn drop(&mut self) {
        for block in self.blocks.drain() {
            // SAFETY: the block came from `RustAllocator`, and its runtime has been freed.
            unsafe { RustAllocator.dealloc(block) }
        }
    }
}

impl TimedAllocator {
    fn refuses(&self, size: usize) -> bool {
        size >= LARGE_BYTES && self.deadline.poll()
    }

    fn track(&mut self, block: *mut u8) -> *mut u8 {
        self.blocks.extend((!block.is_null()).then_some(block));
        block
    }
}

// SAFETY: every call either goes to `RustAllocator` unchanged, or fails with null as it may.
unsafe impl Allocator for TimedAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        if self.refuses(size) { ptr::null_mut() } else { self.track(RustAllocator.alloc(size)) }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        let refused = self.refuses(count.saturating_mul(size));
        if refused { ptr::null_mut() } else { self.track(RustAllocator.calloc(count, size)) }
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        self.blocks.remove(&block);
        // SAFETY: the block came from `RustAllocator`.
        unsafe { RustAllocator.dealloc(block) }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        if self.refuses(size) {
            return ptr::null_mut();
        }
        // SAFETY: the block came from `RustAllocator`.
        let moved = unsafe { RustAllocator.realloc(block, size) };
        if !moved.is_null() {
            self.blocks.remove(&block);
        }
        self.track(moved)
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: the block came from `RustAllocator`.
        unsafe { RustAllocator::usable_size(block) }
    }
}
