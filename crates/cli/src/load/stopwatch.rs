//! Times one connection: how late its snapshots come, and how long its input waits to be confirmed.
//!
//! A snapshot's offset is its arrival less its tick's place in the schedule. Every socket has a
//! steady offset of its own, made of the network's delay and of its place among the room's writes.
//! The lowest recent offset stands for that, and lateness is whatever comes on top.

use std::collections::VecDeque;

use tickroom_engine::Tick;
use tickroom_room::Time;
use tickroom_room::wire::Header;

use super::line::Arrival;
use super::tally::Tally;

/// A tick is on time if it is less late than this.
pub const LATE: Time = Time::from_ms(10);

/// The lowest offset is that of the last one to two such spans, as two machines' clocks drift apart.
const SPAN: Time = Time::from_ms(5000);

pub struct Stopwatch {
    tick_rate: u32,
    newest: Tick,
    newest_entry: Tick,
    /// The lowest offsets of the span before and of this one.
    lowest: [Option<Time>; 2],
    span_ends_at: Time,
    unconfirmed: VecDeque<(Tick, Time)>,
}

impl Stopwatch {
    pub fn new(tick_rate: u32) -> Stopwatch {
        Stopwatch {
            tick_rate,
            newest: Tick(0),
            newest_entry: Tick(0),
            lowest: [None; 2],
            span_ends_at: Time(0),
            unconfirmed: VecDeque::new(),
        }
    }

    /// Forgets the steady offset, which changes with the size of the crowd.
    pub fn recalibrate(&mut self) {
        self.lowest = [None; 2];
    }

    pub fn note_entry(&mut self, tick: Tick, sent_at: Time) {
        if tick > self.newest_entry {
            self.newest_entry = tick;
            self.unconfirmed.push_back((tick, sent_at));
        }
    }

    /// Takes the snapshots of one read. Only the last has a known time; each of the others gets the
    /// earliest that fits both that and the read before.
    pub fn note_snapshots(&mut self, headers: &[Header], arrival: Arrival, tally: &mut Tally) {
        let Some(last) = headers.last() else { return };
        self.newest = last.tick;
        if arrival.last >= self.span_ends_at {
            (self.lowest, self.span_ends_at) = ([self.lowest[1], None], arrival.last + SPAN);
        }
        let offset = arrival.last - self.place_of(last.tick);
        self.lowest[1] = Some(self.lowest[1].map_or(offset, |lowest| lowest.min(offset)));
        let steady = self.steady_offset().unwrap_or(offset);

        for header in headers {
            let arrived = (self.place_of(header.tick) + offset).max(arrival.after);
            tally.lateness.record(arrived - self.place_of(header.tick) - steady);
            let has_run = |(tick, _): &mut (Tick, Time)| *tick <= header.tick.min(header.ack.tick);
            while let Some((_, sent_at)) = self.unconfirmed.pop_front_if(has_run) {
                tally.confirmations.record(arrived - sent_at);
            }
        }
    }

    /// When to read again if a read at `now` lacked a snapshot that was due. Left for a whole tick,
    /// it would share a read with the next, and nobody could tell whether it had been late.
    pub fn second_look(&self, now: Time) -> Option<Time> {
        let due_at = self.place_of(self.newest.next()) + self.steady_offset()?;
        (due_at..due_at + LATE).contains(&now).then_some(due_at + LATE)
    }

    fn steady_offset(&self) -> Option<Time> {
        self.lowest.into_iter().flatten().min()
    }

    fn place_of(&self, tick: Tick) -> Time {
        Time::of_ticks(tick.0.into(), self.tick_rate)
    }
}

#[cfg(test)]
mod tests {
    use tickroom_room::wire::Ack;

    use super::*;

    fn read(watch: &mut Stopwatch, ticks: &[u32], [after, last]: [i64; 2], tally: &mut Tally) {
        let header = |tick: &u32| Header {
            tick: Tick(*tick),
            ack: Ack { tick: Tick(tick + 1), lead_ms: 0 },
            ..Header::default()
        };
        let arrival = Arrival { after: Time::from_ms(after), last: Time::from_ms(last) };
        watch.note_snapshots(&Vec::from_iter(ticks.iter().map(header)), arrival, tally);
    }

    #[test]
    fn a_sockets_steady_offset_is_not_lateness() {
        let mut tally = Tally::default();
        for offset in [1, 20, 45] {
            let mut watch = Stopwatch::new(20);
            for tick in 1..=400 {
                let at = i64::from(tick) * 50 + offset + if tick % 100 == 0 { 12 } else { 0 };
                read(&mut watch, &[tick], [at - 30, at], &mut tally);
            }
        }
        assert_eq!(tally.lateness.quantile_ms(0.5), 0.0);
        assert_eq!(tally.lateness.quantile_ms(1.0).round(), 12.0);
        assert_eq!(tally.lateness.share_under(LATE), 0.99);
    }

    #[test]
    fn a_server_that_falls_steadily_behind_is_late() {
        let (mut watch, mut tally) = (Stopwatch::new(20), Tally::default());
        for tick in 1..=1000 {
            let at = i64::from(tick) * 51;
            read(&mut watch, &[tick], [at - 30, at], &mut tally);
        }
        assert!(tally.lateness.share_under(LATE) < 0.02);
    }

    #[test]
    fn a_snapshot_that_shares_a_read_is_late_only_if_it_was_seen_to_be_missing() {
        let (mut watch, mut tally) = (Stopwatch::new(20), Tally::default());
        read(&mut watch, &[1], [0, 50], &mut tally);
        read(&mut watch, &[2, 3], [60, 150], &mut tally);
        assert_eq!(tally.lateness.share_under(LATE), 1.0);

        assert_eq!(watch.second_look(Time::from_ms(199)), None);
        assert_eq!(watch.second_look(Time::from_ms(202)), Some(Time::from_ms(210)));
        read(&mut watch, &[4, 5], [210, 250], &mut tally);
        assert_eq!(tally.lateness.share_under(LATE), 0.8);
    }

    #[test]
    fn input_is_confirmed_when_its_tick_has_run_and_not_when_it_is_acknowledged() {
        let (mut watch, mut tally) = (Stopwatch::new(20), Tally::default());
        watch.note_entry(Tick(2), Time::from_ms(30));
        read(&mut watch, &[1], [0, 50], &mut tally);
        read(&mut watch, &[2], [60, 100], &mut tally);
        assert_eq!(tally.confirmations.quantile_ms(0.01).round(), 70.0);
    }
}
