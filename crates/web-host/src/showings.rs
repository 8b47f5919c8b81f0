//! The exports that drive a [`Projector`]. Positions are ticks.

use tickroom_engine::Seat;
use tickroom_room::replay::{Pointer, Projector, Replay, ReplayError, Rerun};
use tickroom_room::{Refusal, Stats, Time};

use crate::buffers::{BYTES, NUMBERS_OUT};
use crate::drawing::{CLOSED, WATCHING};
use crate::script::PageRunner;
use crate::stage::{Stage, drawing, with_stage};
use crate::texts::fail;

pub struct Showing {
    pub projector: Projector,
    pointer: Pointer,
    /// What winding ran into, for the next drawing to tell.
    failure: Option<ReplayError>,
}

fn open(stage: &Stage, bytes: &[u8], is_film: bool) -> Result<Showing, String> {
    let (schema, explain) = (stage.schema.clone(), |error: ReplayError| error.to_string());
    if is_film {
        let projector = Projector::of_film(schema, bytes.to_vec()).map_err(explain)?;
        return Ok(Showing { projector, pointer: Pointer::default(), failure: None });
    }
    let replay = Replay::decode(bytes).map_err(explain)?;
    if replay.build != stage.build {
        return Err("the replay is of another build of the game".into());
    }
    let pointer = Pointer::decode(&replay.pointer).map_err(|error| explain(error.into()))?;
    let projector = Projector::of_run(schema, Box::new(PageRunner), &replay).map_err(explain)?;
    Ok(Showing { projector, pointer, failure: None })
}

/// Takes a solo run's file or a film in the bytes, and leaves its first and last tick in the
/// numbers. Zero, with a message, on failure.
#[unsafe(no_mangle)]
extern "C" fn show(is_film: u32) -> u32 {
    with_stage(|stage| match BYTES.with_borrow(|bytes| open(stage, bytes, is_film != 0)) {
        Ok(showing) => {
            let (first, last) = showing.projector.span();
            NUMBERS_OUT.set(vec![first.0.into(), last.0.into()]);
            stage.showing = Some(showing);
            1
        }
        Err(message) => fail(&message),
    })
}

#[unsafe(no_mangle)]
extern "C" fn end_showing() {
    with_stage(|stage| stage.showing = None);
}

/// Goes a little of the way to a position. Returns the tick that it has got to, or -1 once it is there.
#[unsafe(no_mangle)]
extern "C" fn wind_showing(position: f64) -> f64 {
    let wind = |Showing { projector, failure, .. }: &mut Showing| {
        projector.wind(position).map_err(|error| *failure = Some(error)).ok()?
    };
    with_stage(|stage| stage.showing.as_mut().and_then(wind)).map_or(-1.0, |tick| tick.0.into())
}

/// Leaves what to draw in the numbers, with the body of the seat that is followed as the player's.
#[unsafe(no_mangle)]
extern "C" fn draw_showing(position: f64, is_seek: u32, followed: i32) {
    with_stage(|Stage { schema, showing, .. }| {
        let Some(Showing { projector, failure, .. }) = showing else { return };
        drawing(schema, |drawing| {
            let drawn = match failure.take() {
                Some(error) => Err(error),
                None if is_seek == 0 => projector.play(position, drawing),
                None => projector.seek(position, drawing),
            };
            if let Err(error) = &drawn {
                let (code, message) = ("bad-replay".into(), error.to_string());
                drawing.refusal(&Refusal::Received { code, message, retry_ms: None });
            }
            let body =
                u16::try_from(followed).ok().and_then(|seat| projector.world().body(Seat(seat)));
            let status = if drawn.is_ok() { WATCHING } else { CLOSED };
            let moment = (projector.drawn_tick(), position);
            drawing.end_with(status, moment, body.map(|body| body.id), Stats::default());
        });
    });
}

/// Leaves where the pointer was in the numbers, and returns its `Touch`.
#[unsafe(no_mangle)]
extern "C" fn pointer_at(position: f64) -> u32 {
    with_stage(|Stage { schema, showing, .. }| {
        let now = Time((position * 1e6 / f64::from(schema.tick_rate)) as i64);
        let (at, touch) =
            showing.as_ref().map(|showing| showing.pointer.at(now)).unwrap_or_default();
        NUMBERS_OUT.set(at.to_vec());
        touch as u32
    })
}

/// Takes any replay in the bytes, and returns the hash of the state that it leads to on this
/// browser's JavaScript engine. Zero if it does not run.
#[unsafe(no_mangle)]
extern "C" fn hash_of_replay() -> u64 {
    let run = |stage: &mut Stage| {
        let replay = BYTES.with_borrow(|bytes| Replay::decode(bytes))?;
        let mut rerun = Rerun::new(stage.schema.clone(), Box::new(PageRunner), &replay)?;
        while rerun.tick()?.is_some() {}
        Ok::<_, ReplayError>(rerun.simulation().world().hash())
    };
    with_stage(run).unwrap_or(0)
}
