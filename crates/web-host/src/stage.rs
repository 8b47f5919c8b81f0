//! What one instance holds: a game, perhaps a run of it, and perhaps a replay in front of that.

use std::cell::RefCell;
use std::sync::Arc;

use tickroom_engine::Schema;
use tickroom_room::Solo;

use crate::buffers::{BYTES, NUMBERS_OUT};
use crate::drawing::Drawing;
use crate::given;
use crate::showings::Showing;

pub struct Stage {
    pub schema: Arc<Schema>,
    pub build: [u8; 8],
    pub run: Option<Solo>,
    pub showing: Option<Showing>,
}

thread_local! {
    static STAGE: RefCell<Option<Stage>> = const { RefCell::new(None) };
}

pub fn with_stage<T>(act: impl FnOnce(&mut Stage) -> T) -> T {
    STAGE.with_borrow_mut(|stage| act(stage.as_mut().expect("`load` is called first")))
}

/// Leaves in the numbers what `draw` draws.
pub fn drawing(schema: &Schema, draw: impl FnOnce(&mut Drawing)) {
    NUMBERS_OUT.with_borrow_mut(|out| {
        out.clear();
        draw(&mut Drawing { schema, out, for_frame: true });
    });
}

/// Takes in the bytes a replica's schema or, `with_rules`, the build's hash and a host's schema.
/// Zero if they are anything else.
#[unsafe(no_mangle)]
extern "C" fn load(with_rules: u32) -> u32 {
    let stage = BYTES.with_borrow(|bytes| {
        let (build, schema) = match bytes.split_first_chunk().filter(|_| with_rules != 0) {
            Some((build, rest)) => (*build, Schema::from_host_bytes(rest)),
            None => ([0; 8], Schema::from_bytes(bytes)),
        };
        Some(Stage { schema: schema.ok()?.into(), build, run: None, showing: None })
    });
    let is_loaded = stage.is_some();
    STAGE.set(stage);
    is_loaded.into()
}

#[unsafe(no_mangle)]
extern "C" fn pose_at(id: u32, tick: f64) -> u32 {
    with_stage(|Stage { run, showing, .. }| {
        let shown = showing.as_ref().map(|showing| showing.projector.world());
        given::pose_at(shown.or(run.as_ref().map(|run| run.replica().world())), id, tick)
    })
}
