//! A film: the snapshots that one peer would have been sent, each after its tick.
//!
//! It is in the wire format of the engine that made it, and is played by that same engine. It has
//! no welcome, since the name of a private room is an invitation.

use tickroom_engine::{Seat, Tick, World};

use crate::wire::Welcome;
use crate::{Admission, Bulletin, Epoch, Gate, PeerId, Time};

const PEER: PeerId = PeerId(0);

pub(crate) struct Camera {
    gate: Gate,
    tick_rate: u32,
    pub frames: Vec<u8>,
    /// Of the last frame.
    tick: Tick,
    /// Reused for each snapshot.
    snapshot: Vec<u8>,
}

impl Camera {
    /// Starts on `world` as it is, seen from a seat or else as a watcher sees it.
    pub fn new(world: &World, seat: Option<Seat>) -> Camera {
        let (room, epoch, next_tick) = (String::new(), Epoch(0), Tick(1));
        let welcome = Welcome {
            room,
            epoch,
            seat,
            session: 0,
            resumed: false,
            next_tick,
            next_tick_in: Time(0),
        };
        let mut gate = Gate::new(world.schema().clone());
        gate.admit(Admission { peer: PEER, welcome, next_tick_at: Time(0) });
        gate.poll_transmit(Time(0), PEER, &mut Vec::new());
        let tick_rate = world.schema().tick_rate;
        let mut camera =
            Camera { gate, tick_rate, frames: Vec::new(), tick: Tick(0), snapshot: Vec::new() };
        camera.shoot(&Bulletin::whole(world));
        camera
    }

    pub fn shoot(&mut self, bulletin: &Bulletin) {
        self.gate.handle_bulletin(bulletin);
        self.snapshot.clear();
        let now = Time::of_ticks(bulletin.tick.0.into(), self.tick_rate);
        if self.gate.poll_transmit(now, PEER, &mut self.snapshot)
            && self.snapshot != crate::wire::BEAT
        {
            let gap = bulletin.tick.since(std::mem::replace(&mut self.tick, bulletin.tick));
            let frames = std::mem::take(&mut self.frames);
            self.frames = postcard::to_extend(&(gap, &self.snapshot), frames).expect("it is sized");
        }
    }
}

/// A place between two frames.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    offset: usize,
    /// Of the frame before.
    pub tick: Tick,
}

impl Cursor {
    /// The next snapshot, and the place after it.
    pub fn next(self, frames: &[u8]) -> Option<(&[u8], Cursor)> {
        let ((gap, snapshot), rest) = postcard::take_from_bytes(&frames[self.offset..]).ok()?;
        Some((snapshot, Cursor { offset: frames.len() - rest.len(), tick: self.tick.after(gap) }))
    }
}
