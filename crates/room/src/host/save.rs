//! A whole room as bytes: the engine's save, and who holds which seat.
//!
//! The format is a version byte, the seats, the forfeits and the relay, the engine's save, and a checksum of all that.

use std::sync::Arc;

use tickroom_engine::order::SortedMap;
use tickroom_engine::{Record, RestoreError, Runner, Schema, Seat, Simulation};
use xxhash_rust::xxh64::xxh64;

use super::seats::{Occupant, Presence};
use super::timeline::Timeline;
use super::{Host, HostConfig};
use crate::relay::Hub;

/// Goes up with any change to the seats' format; every older one must still be read.
const VERSION: u8 = 2;
/// Whatever the game's own hold, players get this long to come back from a restart or a deploy.
const GRACE_SECONDS: u32 = 10;

/// A save that is quick to make and to clone, because joining and summing it are left for later.
#[derive(Clone, Debug)]
pub struct Save {
    parts: Arc<[Arc<[u8]>]>,
    has_checksum: bool,
}

impl Save {
    /// Of [`Save::to_bytes`].
    pub fn length(&self) -> usize {
        let checksum = if self.has_checksum { 0 } else { size_of::<u64>() };
        self.parts.iter().map(|part| part.len()).sum::<usize>() + checksum
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.length());
        self.parts.iter().for_each(|part| bytes.extend_from_slice(part));
        if !self.has_checksum {
            bytes.extend(xxh64(&bytes, 0).to_le_bytes());
        }
        bytes
    }
}

impl From<&[u8]> for Save {
    fn from(bytes: &[u8]) -> Save {
        Save { parts: [bytes.into()].into(), has_checksum: true }
    }
}

impl Host {
    /// The room as it is between two ticks.
    pub fn save(&self) -> Save {
        let seats = (self.last_session, &self.seats.occupants, &self.forfeits, &self.hub);
        let seats =
            postcard::to_extend(&seats, vec![VERSION]).expect("seats have only sized collections");
        Save { parts: self.simulation.save(seats).into(), has_checksum: false }
    }

    /// The fields and kinds whose stored values [`Host::restore`] let go.
    pub fn dropped(&self) -> &[String] {
        self.simulation.dropped()
    }

    /// Opens a save under any build of its game, migrating it if need be. The room is paused at its
    /// saved tick, with every seat held. `config.seed` must be new, though rules do not see it.
    pub fn restore(
        schema: Arc<Schema>,
        runner: Box<dyn Runner>,
        config: HostConfig,
        save: &[u8],
    ) -> Result<Host, RestoreError> {
        let (body, checksum) = save.split_last_chunk().ok_or(RestoreError::Damaged)?;
        let (version, rest) = match body.split_first() {
            _ if u64::from_le_bytes(*checksum) != xxh64(body, 0) => {
                return Err(RestoreError::Damaged);
            }
            Some((&version @ 1..=VERSION, rest)) => (version, rest),
            Some((&version, _)) if version > VERSION => return Err(RestoreError::Newer(version)),
            _ => return Err(RestoreError::Damaged),
        };
        let ((last_session, occupants), rest): ((u32, SortedMap<Seat, Occupant>), _) =
            postcard::take_from_bytes(rest).map_err(|_| RestoreError::Damaged)?;
        let ((forfeits, hub), rest): ((_, Option<Box<Hub>>), _) = match version {
            1 => (Default::default(), rest),
            _ => postcard::take_from_bytes(rest).map_err(|_| RestoreError::Damaged)?,
        };
        let (simulation, migrated) = Simulation::restore(schema.clone(), runner, rest)?;

        if hub.as_deref().is_some_and(Hub::holds_anything) && !schema.relay {
            return Err(RestoreError::NoRelay);
        }

        let mut host = Host::around(simulation, hub, config);
        (host.last_session, host.forfeits) = (last_session, forfeits);
        let next = host.next_tick();
        let hold = schema.ticks(f64::from(schema.survival.hold_ms) / 1000.0);
        let grace = next.after(GRACE_SECONDS * schema.tick_rate);
        for (seat, mut occupant) in occupants {
            if seat.0 >= schema.seats {
                return Err(RestoreError::SeatGone(seat.0));
            }
            if migrated || !occupant.timeline.fits(&schema) {
                occupant.timeline = Timeline::new(&schema, next);
            }
            let longest = grace.max(next.after(hold));
            match &mut occupant.presence {
                Presence::Connected(_) => {
                    occupant.presence = Presence::HeldUntil(longest);
                    host.simulation.queue(Record::Away { seat, away: true });
                }
                // The hold may have been counted at another tick rate.
                Presence::HeldUntil(until) if migrated => *until = grace.max(longest.min(*until)),
                _ => {}
            }
            occupant.waiting_commands =
                host.simulation.waiting_commands().filter(|of| *of == seat).count();
            if !host.seats.take(seat, occupant) {
                return Err(RestoreError::Damaged);
            }
        }
        host.recall_agents(grace.max(next.after(hold)));
        host.await_results();
        host.direct_recording();
        Ok(host)
    }
}
