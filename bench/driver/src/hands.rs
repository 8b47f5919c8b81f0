//! What a player of Colyseus or the floor sends in each tick. It behaves as `tickroom load` does.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::workload::Load;

const INPUT: u8 = 19;
/// Or-ed with a field's index, this precedes the field's new value.
const SET_FIELD: u8 = 0x80;

const SIDE_M: f64 = 40.0;
const SPEED_M_PER_S: f64 = 6.0;
const BOB_RADIANS_PER_S: f64 = 3.0;

/// Runs at full tilt, in a new seeded direction every 0.5 to 1.5 s.
pub struct Hands {
    rng: Rng,
    tick_rate: u32,
    ticks_to_turn: u32,
    heading: f64,
    /// In a relay game the player moves itself.
    body: Option<Body>,
    /// Each field's bytes, as the server has them.
    sent: [Vec<u8>; 4],
}

struct Body {
    ground: [f64; 2],
    bob: f64,
}

impl Hands {
    pub fn new(mut rng: Rng, workload: &Load) -> Hands {
        Hands {
            body: workload
                .is_relay
                .then(|| Body { ground: [SIDE_M / 2.0; 2], bob: rng.f64() * TAU }),
            rng,
            tick_rate: workload.tick_rate,
            ticks_to_turn: 1,
            heading: 0.0,
            sent: Default::default(),
        }
    }

    /// Advances one tick. As in Colyseus's SDK, a frame carries only the fields that changed.
    pub fn next_frame(&mut self) -> Vec<u8> {
        self.ticks_to_turn -= 1;
        if self.ticks_to_turn == 0 {
            self.ticks_to_turn = self.rng.u32(self.tick_rate.div_ceil(2)..=self.tick_rate * 3 / 2);
            self.heading = self.rng.f64() * TAU;
        }
        let fields = match &mut self.body {
            Some(body) => body.step(self.heading, 1.0 / f64::from(self.tick_rate)),
            None => axes(self.heading).map(|axis| vec![(axis * 127.0).round() as i8 as u8]).into(),
        };
        let mut frame = vec![INPUT];
        for ((index, field), sent) in (0..).zip(fields).zip(&mut self.sent) {
            if field != *sent {
                frame.push(SET_FIELD | index);
                frame.extend(&field);
                *sent = field;
            }
        }
        frame
    }
}

impl Body {
    /// The new pose's fields: x, y and z in 256ths of a metre, and yaw in 256ths of a turn.
    fn step(&mut self, heading: f64, seconds: f64) -> Vec<Vec<u8>> {
        for (place, share) in self.ground.iter_mut().zip(axes(heading)) {
            *place = (*place + share * SPEED_M_PER_S * seconds).clamp(0.0, SIDE_M);
        }
        self.bob += BOB_RADIANS_PER_S * seconds;
        let pack = |value: f64| ((value * 256.0).round() as u16).to_le_bytes();
        let [x, y, z] = [self.ground[0], 1.0 + self.bob.sin(), self.ground[1]].map(pack);
        vec![x.into(), y.into(), z.into(), pack(heading / TAU)[..1].into()]
    }
}

fn axes(heading: f64) -> [f64; 2] {
    [heading.cos(), heading.sin()]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workload::{ARENA, RELAY};

    #[test]
    fn a_stick_is_at_full_tilt_and_turns_every_10_to_30_ticks() {
        let mut hands = Hands::new(Rng::with_seed(1), &ARENA);
        let mut turns = Vec::new();
        for tick in 0..10_000 {
            let (heading, frame) = (hands.heading, hands.next_frame());
            if hands.heading == heading {
                assert_eq!(frame, [INPUT]);
            } else {
                turns.push(tick);
            }
            let [x, y] = [0, 1].map(|axis| f64::from(hands.sent[axis][0] as i8));
            assert!((x.hypot(y) - 127.0).abs() < 1.0, "{x}, {y}");
        }
        let gaps = || turns.windows(2).map(|pair| pair[1] - pair[0]);
        assert_eq!((gaps().min(), gaps().max()), (Some(10), Some(30)));
    }

    #[test]
    fn a_pose_starts_a_ticks_run_from_the_middle_and_repeats_no_yaw() {
        let mut hands = Hands::new(Rng::with_seed(1), &RELAY);
        let [INPUT, 0x80, x0, x1, 0x81, _, _, 0x82, z0, z1, 0x83, _] = hands.next_frame()[..]
        else {
            panic!("the first frame lacks a field");
        };
        let [x, z] =
            [[x0, x1], [z0, z1]].map(|it| f64::from(u16::from_le_bytes(it)) / 256.0 - 20.0);
        assert!((x.hypot(z) - 0.4).abs() < 0.01, "{x}, {z}");
        assert_eq!(hands.next_frame().len(), 10);
    }
}
