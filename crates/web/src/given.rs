//! The exports' arguments that a replica and a solo run take alike.

use tickroom_engine::{EntityId, Rows, Schema, Span, ValueError, World};
use tickroom_room::{Refusal, Time, wire};

use crate::buffers::{NUMBERS, NUMBERS_OUT};
use crate::texts::{fail, write_text};

pub fn time(ms: f64) -> Time {
    Time((ms * 1000.0) as i64)
}

pub fn read_options(schema: &Schema, stream: &mut &[f64]) -> Result<Vec<u8>, ValueError> {
    let options = Rows::parse(&schema.options, &Span::whole(&schema.options), stream)?;
    Ok(wire::encode_options(schema, &options))
}

/// Leaves a refusal's code and a message as the output, and returns zero.
pub fn refuse(refusal: &Refusal, message: &str) -> u32 {
    let failed = fail(refusal.code());
    NUMBERS_OUT.with_borrow_mut(|out| write_text(out, message));
    failed
}

/// Gives `send` the arguments in the numbers, and returns its ticket. Zero, with a message, on failure.
pub fn command(schema: &Schema, command: u32, send: impl FnOnce(&Rows) -> Option<u32>) -> u32 {
    let layout = &schema.commands[command as usize].layout;
    match NUMBERS
        .with_borrow(|numbers| Rows::parse(layout, &Span::whole(layout), &mut &numbers[..]))
    {
        Ok(args) => {
            send(&args).unwrap_or_else(|| fail("A command's arguments may take at most 60 KiB."))
        }
        Err(error) => fail(&error.to_string()),
    }
}

/// Leaves a position and a heading in the numbers. Zero if there is no such entity.
pub fn pose_at(world: Option<&World>, id: u32, tick: f64) -> u32 {
    let pose = world.and_then(|world| world.pose_at(EntityId(id), tick));
    NUMBERS_OUT
        .set(pose.iter().flat_map(|pose| pose.pos.extend(pose.heading).to_array()).collect());
    pose.is_some().into()
}
