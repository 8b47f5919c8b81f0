//! The exports that drive a [`Replica`]. Times are milliseconds.

use std::cell::RefCell;
use std::sync::Arc;

use tickroom_engine::{Schema, ValueError};
use tickroom_room::wire::{Hello, Welcome};
use tickroom_room::{Refusal, Replica};

use crate::buffers::{BYTES, BYTES_OUT, NUMBERS, NUMBERS_OUT};
use crate::drawing::Drawing;
use crate::given::{self, read_options, refuse, time};
use crate::script::PageRunner;
use crate::texts::read_text;

struct Open {
    schema: Arc<Schema>,
    replica: Replica,
    /// The last one that the page was told.
    welcome: Option<Welcome>,
}

thread_local! {
    static OPEN: RefCell<Option<Open>> = const { RefCell::new(None) };
}

fn with_open<T>(act: impl FnOnce(&mut Open) -> T) -> T {
    OPEN.with_borrow_mut(|open| act(open.as_mut().expect("`open` is called first")))
}

/// Takes the schema in the bytes and the hello in the numbers. Zero, with a refusal's code and
/// message, on failure. Nothing is to be sent before `connected`.
#[unsafe(no_mangle)]
extern "C" fn open(now: f64) -> u32 {
    let Ok(schema) = BYTES.with_borrow(|bytes| Schema::from_bytes(bytes)).map(Arc::new) else {
        return refuse(&Refusal::WrongVersion, Refusal::WrongVersion.message());
    };
    match NUMBERS.with_borrow(|numbers| read_hello(&schema, numbers)) {
        Ok(hello) => {
            let replica =
                Replica::new(schema.clone(), Some(Box::new(PageRunner)), hello, time(now));
            OPEN.set(Some(Open { schema, replica, welcome: None }));
            1
        }
        Err(error) => refuse(&Refusal::BadOptions, &error.to_string()),
    }
}

/// The build, the token, whether to watch, whether to join gently, the room and the name if given,
/// then the options.
fn read_hello(schema: &Schema, mut stream: &[f64]) -> Result<Hello, ValueError> {
    let mut hello = Hello::default();
    let mut next = || stream.split_off_first().map_or(0, |number| *number as u8);
    hello.build.fill_with(&mut next);
    hello.token.fill_with(&mut next);
    hello.watch = next() == 1;
    // A reconnect opens no room, and one from before every session takes over no seat.
    hello.resume = (next() == 1).then_some(0);
    for text in [&mut hello.room, &mut hello.name] {
        *text = stream
            .split_off_first()
            .filter(|given| **given == 1.0)
            .and_then(|_| read_text(&mut stream));
    }
    hello.options = read_options(schema, &mut stream)?;
    Ok(hello)
}

/// Takes a message in the bytes.
#[unsafe(no_mangle)]
extern "C" fn receive(now: f64) {
    with_open(|open| BYTES.with_borrow(|bytes| open.replica.handle_message(time(now), bytes)));
}

#[unsafe(no_mangle)]
extern "C" fn disconnected(now: f64) {
    with_open(|open| open.replica.handle_disconnect(time(now)));
}

/// One when it is time to close any socket that is left, and open a new one.
#[unsafe(no_mangle)]
extern "C" fn should_reconnect(now: f64) -> u32 {
    with_open(|open| open.replica.poll_reconnect(time(now)).into())
}

/// The new socket is open.
#[unsafe(no_mangle)]
extern "C" fn connected(now: f64) {
    with_open(|open| open.replica.handle_connect(time(now)));
}

/// Takes the controls in the numbers.
#[unsafe(no_mangle)]
extern "C" fn set_input(now: f64) {
    with_open(|open| NUMBERS.with_borrow(|values| open.replica.set_input(time(now), values)));
}

#[unsafe(no_mangle)]
extern "C" fn set_hidden(now: f64, hidden: u32) {
    with_open(|open| open.replica.set_hidden(time(now), hidden != 0));
}

/// Takes the arguments in the numbers, and returns the ticket. Zero, with a message, on failure.
#[unsafe(no_mangle)]
extern "C" fn command(command: u32) -> u32 {
    with_open(|Open { schema, replica, .. }| {
        given::command(schema, command, |args| replica.command(command as u16, args))
    })
}

/// Leaves a position and a heading in the numbers. Zero if there is no such entity.
#[unsafe(no_mangle)]
extern "C" fn pose_at(id: u32, tick: f64) -> u32 {
    OPEN.with_borrow(|open| {
        given::pose_at(open.as_ref().map(|open| open.replica.world()), id, tick)
    })
}

#[unsafe(no_mangle)]
extern "C" fn leave() {
    with_open(|open| open.replica.leave());
}

/// Leaves what to draw in the numbers, and returns when to be called again at the latest. Others
/// move between two ticks only for a frame.
#[unsafe(no_mangle)]
extern "C" fn update(now: f64, for_frame: u32) -> f64 {
    with_open(|Open { schema, replica, welcome }| {
        NUMBERS_OUT.with_borrow_mut(|out| {
            out.clear();
            let mut drawing = Drawing { schema, out, for_frame: for_frame != 0 };
            if replica.welcome() != welcome.as_ref() {
                *welcome = replica.welcome().cloned();
                welcome.iter().for_each(|welcome| drawing.welcome(welcome));
            }
            replica.update(time(now), &mut drawing);
            drawing.end(replica);
        });
        replica.next_update_at().as_ms()
    })
}

/// Leaves a message to send in the bytes, and returns its length. Zero if there is none.
#[unsafe(no_mangle)]
extern "C" fn transmit() -> usize {
    BYTES_OUT.with_borrow_mut(|out| {
        out.clear();
        with_open(|open| open.replica.poll_transmit(out));
        out.len()
    })
}
