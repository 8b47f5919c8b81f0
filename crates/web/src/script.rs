//! Running handlers on the page's own JavaScript engine.

use std::cell::{Cell, UnsafeCell};

use tickroom_engine::{Context, IO_LEN, Invocation, Io, Outcome, Runner, call_outside_handler};

#[link(wasm_import_module = "tickroom")]
unsafe extern "C" {
    /// The script's `run`. It catches everything, so no exception crosses a Wasm frame.
    fn run(handler: u32, subject: u32, tick: u32, units: u32) -> f64;
}

thread_local! {
    static IO: UnsafeCell<Io> = const { UnsafeCell::new([0.0; IO_LEN]) };
    /// The running handler's context, for the script's calls to come back to.
    static CONTEXT: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
}

pub struct PageRunner;

impl Runner for PageRunner {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        // SAFETY: the script is not running, so nothing else refers to the page.
        context.begin(unsafe { &mut *io() });
        CONTEXT.set(std::ptr::from_mut(context).cast());
        let Invocation { handler, subject, tick, units } = invocation;
        // SAFETY: the import takes and returns only numbers.
        let answer = unsafe { run(handler, subject, tick, units) };
        CONTEXT.set(std::ptr::null_mut());
        let threw = answer < 0.0;
        let units = if threw { -1.0 - answer } else { answer } as u32;
        Outcome { units, broke: false, thrown: threw.then(String::new) }
    }
}

#[unsafe(no_mangle)]
extern "C" fn io() -> *mut Io {
    IO.with(UnsafeCell::get)
}

#[unsafe(no_mangle)]
extern "C" fn call(
    op: u32,
    a: f64,
    b: f64,
    c: f64,
    d: f64,
    e: f64,
    f: f64,
    g: f64,
    h: f64,
    i: f64,
) -> f64 {
    let args = [a, b, c, d, e, f, g, h, i];
    // SAFETY: the pointer is set only while `PageRunner::run` waits for the script, and does not
    // use the context itself. A call runs no JavaScript, so it is the only user of either.
    match unsafe { (CONTEXT.get().cast::<Context<'_>>().as_mut(), &mut *io()) } {
        (Some(context), io) => context.call(op, &args, io),
        (None, _) => call_outside_handler(op, &args),
    }
}
