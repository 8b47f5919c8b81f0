//! The numbers that boards rank: read as a round ends, and in a solo run followed until what was in
//! flight has landed.

use super::Simulation;
use crate::schema::scoring::Gauge;
use crate::{EntityId, Seat, Tick, limits};

/// A solo run's player.
const SOLOIST: Seat = Seat(0);

/// How a solo run has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Ending {
    /// The last tick that took any record.
    pub at: Tick,
    /// The last tick that counts.
    pub settles_at: Tick,
    /// By gauge.
    pub readings: Vec<f64>,
    /// Where each was read last, and what it was.
    sources: Vec<Option<(EntityId, f64)>>,
}

impl Simulation {
    /// Makes the room a solo run: after its first round it takes no record and starts no other.
    pub fn play_once(&mut self) {
        self.is_solo = true;
    }

    pub fn is_solo(&self) -> bool {
        self.is_solo
    }

    pub fn ending(&self) -> Option<&Ending> {
        self.ending.as_deref()
    }

    /// Whether a solo run has had its last tick.
    pub fn has_settled(&self) -> bool {
        self.ending().is_some_and(|ending| self.world.tick >= ending.settles_at)
    }

    /// Before `roundOver` runs, as the results are, since that may clear the scores.
    pub(super) fn take_readings(&mut self) {
        let readings = |seat| self.sources(seat).map(|read| read.map_or(0.0, |it| it.1)).collect();
        if self.is_solo {
            let (at, scoring) = (self.world.tick, &self.schema.scoring);
            let latest = at.after(limits::SETTLE_SECONDS * self.schema.tick_rate);
            let in_flight = self.world.events_due().take_while(|due| *due <= latest);
            let settles_at = in_flight.fold(at.after(scoring.settle_ticks), Tick::max);
            let (readings, sources) = (readings(SOLOIST), Vec::new());
            self.ending = Some(Box::new(Ending { at, settles_at, readings, sources }));
        } else if self.schema.scoring.replays {
            let seats = self.world.seats().filter(|(seat, _)| !self.is_waiting(*seat));
            self.output.readings = Some(seats.map(|(seat, _)| (seat, readings(seat))).collect());
        }
    }

    /// After each tick. Only changes count, and only on the same entity, so neither a `roundOver`
    /// that clears the score nor a body that goes takes back what was earned.
    pub(super) fn follow_readings(&mut self) {
        let Some(mut ending) = self.ending.take() else { return };
        if self.world.tick <= ending.settles_at {
            let now: Vec<_> = self.sources(SOLOIST).collect();
            let pairs = ending.sources.iter().zip(&now);
            for (reading, pair) in ending.readings.iter_mut().zip(pairs) {
                if let (Some((former, before)), Some((holder, after))) = pair
                    && former == holder
                {
                    *reading = after + (*reading - before);
                }
            }
            ending.sources = now;
        }
        self.ending = Some(ending);
    }

    fn sources(&self, seat: Seat) -> impl Iterator<Item = Option<(EntityId, f64)>> {
        let read = move |gauge: &Gauge| {
            [self.world.seat(seat), self.world.body(seat)].into_iter().flatten().find_map(
                |holder| {
                    let column =
                        usize::from(gauge.iter().find(|(kind, _)| *kind == holder.kind)?.1);
                    let scalar = self.world.layout(holder.kind).words[column].scalar;
                    Some((holder.id, scalar.load(holder.row.words[column])))
                },
            )
        };
        self.schema.scoring.gauges.iter().map(read)
    }
}
