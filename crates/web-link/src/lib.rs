//! A link room as a Wasm module: the replica's exports, and beside them a node that can be the host.
//! `sdk/src/link/node.ts` is the other side.

#![expect(unsafe_code, reason = "this crate is the binding to Wasm")]

#[path = "../../web/src/buffers.rs"]
mod buffers;
#[path = "../../web/src/drawing.rs"]
mod drawing;
#[path = "../../web/src/given.rs"]
mod given;
#[path = "../../web-host/src/hosting.rs"]
mod hosting;
mod node;
mod qr;
#[path = "../../web/src/replica.rs"]
mod replica;
#[path = "../../web/src/script.rs"]
mod script;
#[path = "../../web/src/texts.rs"]
mod texts;

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
