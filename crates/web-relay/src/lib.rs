//! A relay room's [`Client`] as a Wasm module of its own, so that games with rules do not download
//! it. `sdk/src/relay/channel.ts` is the other side.
//!
//! It has the replica's four buffers. A text is its length in the numbers, and its UTF-8 in the
//! bytes. Times are milliseconds. One instance serves one room.

#![expect(unsafe_code, reason = "this crate is the binding to Wasm")]

#[path = "../../web/src/buffers.rs"]
mod buffers;
mod streams;

use std::cell::RefCell;

use buffers::{BYTES, BYTES_OUT};
use streams::{Input, Output};
use tickroom_room::Time;
use tickroom_room::relay::{Client, Key};

#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static CLIENT: RefCell<Client> = RefCell::default();
}

/// What `set` and `request` return when they have done nothing.
const NOT_YOURS: i32 = 0;
const TOO_LARGE: i32 = -1;

#[unsafe(no_mangle)]
extern "C" fn open(tick_rate: u32) {
    CLIENT.set(Client::new(tick_rate));
}

#[unsafe(no_mangle)]
extern "C" fn disconnected() {
    CLIENT.with_borrow_mut(Client::handle_disconnect);
}

/// Takes a frame in the bytes, and leaves its news. Zero if it was malformed.
#[unsafe(no_mangle)]
extern "C" fn receive() -> u32 {
    CLIENT.with_borrow_mut(|client| {
        let is_sound = BYTES.with_borrow(|bytes| client.handle_frame(bytes)).is_ok();
        Output::fill(|out| out.all_news(client));
        is_sound.into()
    })
}

/// Takes a key.
#[unsafe(no_mangle)]
extern "C" fn writes() -> u32 {
    CLIENT.with_borrow(|client| client.writes(&Input::read(|from| from.key(client))).into())
}

/// Takes a key and a doc. One if it is set.
#[unsafe(no_mangle)]
extern "C" fn set() -> i32 {
    CLIENT.with_borrow_mut(|client| {
        let (key, doc): (Key, _) = Input::read(|from| (from.key(client), from.doc()));
        match doc.size() > key.most_bytes() {
            true => TOO_LARGE,
            false => client.set(key, doc).into(),
        }
    })
}

/// Takes a request, and returns its ticket.
#[unsafe(no_mangle)]
extern "C" fn request() -> i32 {
    let request = Input::read(|from| from.request());
    if !request.is_allowed() {
        return TOO_LARGE;
    }
    let ticket = CLIENT.with_borrow_mut(|client| client.request(request));
    ticket.map_or(NOT_YOURS, |ticket| ticket as i32)
}

/// Leaves a frame to send in the bytes, and returns its length. Zero if none is due.
#[unsafe(no_mangle)]
extern "C" fn transmit(now: f64, hidden: u32) -> usize {
    BYTES_OUT.with_borrow_mut(|out| {
        out.clear();
        CLIENT.with_borrow_mut(|client| {
            client.set_hidden(hidden != 0);
            client.poll_transmit(Time((now * 1000.0) as i64), out)
        });
        out.len()
    })
}

#[unsafe(no_mangle)]
extern "C" fn next_transmit_at() -> f64 {
    CLIENT.with_borrow(Client::next_transmit_at).map_or(f64::INFINITY, Time::as_ms)
}
