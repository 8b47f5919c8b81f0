//! Telling a host's runs of a handler from a prediction's, which runs a step many times.

use std::cell::Cell;

use tickroom_engine::{Context, Invocation, Outcome, Runner};

use crate::script::PageRunner;

thread_local! {
    static IS_HOSTING: Cell<bool> = const { Cell::new(false) };
}

pub struct HostRunner;

impl Runner for HostRunner {
    fn run(&mut self, invocation: Invocation, context: &mut Context<'_>) -> Outcome {
        IS_HOSTING.set(true);
        let outcome = PageRunner.run(invocation, context);
        IS_HOSTING.set(false);
        outcome
    }
}

/// Whether the running handler's errors and prints are worth showing.
#[unsafe(no_mangle)]
extern "C" fn is_hosting() -> u32 {
    IS_HOSTING.get().into()
}
