//! The bytes and numbers that go into an export, and those that come out of one.
//!
//! JavaScript sizes an input buffer, fills it, and then calls the export that reads it.

use std::cell::RefCell;

thread_local! {
    pub static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    pub static NUMBERS: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
    pub static BYTES_OUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    pub static NUMBERS_OUT: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

fn sized<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> *mut T {
    buffer.resize(len, T::default());
    buffer.as_mut_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn bytes(len: usize) -> *mut u8 {
    BYTES.with_borrow_mut(|bytes| sized(bytes, len))
}

#[unsafe(no_mangle)]
extern "C" fn numbers(len: usize) -> *mut f64 {
    NUMBERS.with_borrow_mut(|numbers| sized(numbers, len))
}

#[unsafe(no_mangle)]
extern "C" fn bytes_out() -> *const u8 {
    BYTES_OUT.with_borrow(|bytes| bytes.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn numbers_out() -> *const f64 {
    NUMBERS_OUT.with_borrow(|numbers| numbers.as_ptr())
}
