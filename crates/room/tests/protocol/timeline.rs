//! What the host does with each sort of input entry, seen from the step.

use std::cell::RefCell;
use std::rc::Rc;

use tickroom_engine::{Scalar, Tick};
use tickroom_room::wire::{Ack, Entry, InputFrame};
use tickroom_room::{Epoch, Time};

use crate::{EPOCH, Host, Reader, STEP, host, next_tick_at, tick};

/// A seat whose first 20 ticks have run, with the inputs that its steps have been given since.
struct Seated {
    host: Host,
    reader: Reader,
    inputs: Rc<RefCell<Vec<[f64; 3]>>>,
}

/// The tick, and `x`, `jump` and `slot`.
type Given = (u32, [f64; 3]);

const NEUTRAL: [f64; 3] = [0.0, 0.0, 1.0];
const RUN: [f64; 3] = [1.0, 0.0, 2.0];
const JUMP: [f64; 3] = [0.0, 1.0, 1.0];

impl Seated {
    fn new() -> Seated {
        let inputs = Rc::new(RefCell::new(Vec::new()));
        let seen = inputs.clone();
        let mut host = host(move |invocation, calls| {
            if invocation.handler == STEP {
                seen.borrow_mut().push([calls.io[0], calls.io[1], calls.io[2]]);
            }
        });
        let reader = Reader::join(&mut host, 1, false);
        let mut seated = Seated { host, reader, inputs };
        seated.run(10);
        seated.send(&[(11, NEUTRAL)]);
        seated.run(10);
        seated
    }

    fn send(&mut self, entries: &[Given]) {
        self.send_in(EPOCH, entries);
    }

    /// The frame arrives 10 ms before the next tick.
    fn send_in(&mut self, epoch: Epoch, entries: &[Given]) {
        let layout = &self.host.world().schema().input;
        let entry = |(tick, values): &Given| {
            let mut words = vec![0; 3];
            layout.store(0, values, &mut words);
            Entry { tick: Tick(*tick), placement: 1, rewind: 0, words }
        };
        let mut bytes = Vec::new();
        InputFrame::encode(
            layout,
            (epoch, None),
            &entries.iter().map(entry).collect::<Vec<_>>(),
            &mut bytes,
        );
        let arrived = next_tick_at(&self.host) - Time::from_ms(10);
        self.host.handle_message(arrived, self.reader.peer, &bytes);
    }

    fn run(&mut self, ticks: usize) -> Vec<[f64; 3]> {
        (0..ticks).for_each(|_| tick(&mut self.host));
        let inputs = self.inputs.take();
        assert_eq!(inputs.len(), ticks, "one step a tick");
        inputs
    }

    fn run_x(&mut self, ticks: usize) -> Vec<f64> {
        self.run(ticks).iter().map(|input| input[0]).collect()
    }

    fn ack(&mut self) -> Ack {
        self.reader.read(&mut self.host).header.ack
    }
}

#[test]
fn an_early_entry_is_applied_on_its_tick_and_holds() {
    let mut seat = Seated::new();
    seat.send(&[(23, RUN), (25, JUMP)]);
    assert_eq!(seat.run(6), [NEUTRAL, NEUTRAL, RUN, RUN, JUMP, NEUTRAL]);
    assert_eq!(seat.ack(), Ack { tick: Tick(25), lead_ms: 210 });
}

#[test]
fn a_frame_of_another_epoch_is_dropped() {
    let mut seat = Seated::new();
    seat.send_in(Epoch(2), &[(21, RUN)]);
    assert_eq!(seat.run(2), [NEUTRAL; 2]);
    assert_eq!(seat.ack().tick, Tick(11));
}

#[test]
fn an_entry_that_is_not_newer_is_ignored_but_counts_as_presence() {
    let mut seat = Seated::new();
    seat.send(&[(21, RUN)]);
    for _ in 0..4 {
        seat.send(&[(21, JUMP), (20, JUMP)]);
        assert_eq!(seat.run(15), [RUN; 15]);
    }
}

#[test]
fn input_is_neutral_after_a_second_of_silence() {
    let mut seat = Seated::new();
    seat.send(&[(21, RUN)]);
    assert_eq!(seat.run(20), [RUN; 20]);
    assert_eq!(seat.run(30), [NEUTRAL; 30]);
}

#[test]
fn an_entry_over_a_second_early_is_dropped_with_the_rest_of_its_frame() {
    let mut seat = Seated::new();
    seat.send(&[(40, JUMP), (41, RUN), (22, RUN)]);
    let inputs = seat.run(25);
    assert_eq!(inputs.iter().position(|input| *input == JUMP), Some(19));
    assert!(!inputs.contains(&RUN));
    assert_eq!(seat.ack(), Ack { tick: Tick(40), lead_ms: 960 });
}

#[test]
fn a_late_press_fires_only_if_it_is_at_most_a_quarter_second_late() {
    for (tick, lead_ms, first) in [(20, -40, JUMP), (16, -240, JUMP), (15, -290, NEUTRAL)] {
        let mut seat = Seated::new();
        seat.send(&[(tick, JUMP)]);
        assert_eq!(seat.run(2), [first, NEUTRAL]);
        assert_eq!(seat.ack(), Ack { tick: Tick(tick), lead_ms });
    }
}

#[test]
fn a_late_value_holds_from_the_next_tick() {
    let mut seat = Seated::new();
    seat.send(&[(13, [0.0, 0.0, 7.0])]);
    assert_eq!(seat.run(2), [[0.0, 0.0, 7.0]; 2]);
}

#[test]
fn a_late_tap_is_settled_over_the_next_ticks() {
    let mut seat = Seated::new();
    seat.send(&[(15, RUN), (18, NEUTRAL)]);
    assert_eq!(seat.run_x(5), [1.0, 1.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_late_release_takes_back_what_was_applied_too_long() {
    let mut seat = Seated::new();
    seat.send(&[(21, RUN)]);
    assert_eq!(seat.run_x(4), [1.0; 4]);
    seat.send(&[(23, NEUTRAL)]);
    assert_eq!(seat.run_x(4), [-1.0, -1.0, 0.0, 0.0]);
}

#[test]
fn late_entries_that_arrive_one_by_one_are_never_counted_twice() {
    let mut seat = Seated::new();
    let (steps, mut applied) = ([30, 90, 127, 127, -50, 10, 0], Vec::new());
    for (tick, steps) in (18..).zip(steps) {
        seat.send(&[(tick, [Scalar::Held.load(steps as u32), 0.0, 1.0])]);
        applied.extend(seat.run_x(1));
    }
    applied.extend(seat.run_x(10));
    assert!(applied.iter().all(|x| x.abs() <= 1.0));
    assert_eq!((applied.iter().sum::<f64>() * 127.0).round() as i32, steps.iter().sum::<i32>());
}

#[test]
fn many_frames_buy_nothing() {
    let mut seat = Seated::new();
    for tick in 12..40 {
        seat.send(&[(tick, RUN)]);
    }
    assert_eq!(seat.run_x(19), [1.0; 19]);
}
