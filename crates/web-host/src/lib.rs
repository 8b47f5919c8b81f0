//! Solo runs and replays as a Wasm module. It has the whole engine, so only the pages that need it
//! download it, in place of the replica's. `sdk/src/replays/stage.ts` is the other side.
//!
//! It draws as the replica's module does, so a view cannot tell the two apart.

#![expect(unsafe_code, reason = "this crate is the binding to Wasm")]

#[path = "../../web/src/buffers.rs"]
mod buffers;
#[expect(dead_code, reason = "there is no welcome here")]
#[path = "../../web/src/drawing.rs"]
mod drawing;
#[path = "../../web/src/given.rs"]
mod given;
mod hosting;
mod runs;
#[path = "../../web/src/script.rs"]
mod script;
mod showings;
mod stage;
#[expect(dead_code, reason = "no text is given here")]
#[path = "../../web/src/texts.rs"]
mod texts;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
