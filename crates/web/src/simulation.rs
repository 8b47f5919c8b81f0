//! The export that runs recorded ticks in a browser, with a script that has the rules.

use std::sync::Arc;

use tickroom_engine::{Record, Schema, Simulation};

use crate::buffers::BYTES;
use crate::script::PageRunner;

/// Takes a schema, a seed and each tick's records in the bytes, and returns the hash of the state
/// that they lead to. Zero if the bytes are anything else.
#[unsafe(no_mangle)]
extern "C" fn simulate() -> u64 {
    let recording = BYTES.with_borrow(|bytes| postcard::from_bytes(bytes));
    let Ok::<(Schema, [u8; 32], Vec<Vec<Record>>), _>((schema, seed, ticks)) = recording else {
        return 0;
    };
    let mut simulation = Simulation::new(Arc::new(schema), Box::new(PageRunner), seed);
    for records in &ticks {
        simulation.tick(records);
    }
    simulation.world().hash()
}
