//! The engine and the replica as a Wasm module. `sdk/src/client/wasm.ts` is the other side.
//!
//! Exports take and return numbers. Anything longer goes through four buffers (see [`buffers`]).
//! One instance serves one room.

#![expect(unsafe_code, reason = "this crate is the binding to Wasm")]

mod buffers;
mod drawing;
mod given;
mod replica;
mod script;
mod texts;

/// Smaller and faster than the standard library's.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
