//! A player's part in a relay room: it sets a moving pose in every tick, as a page would.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use tickroom_engine::{DVec3, Schema, Seat};
use tickroom_room::Time;
use tickroom_room::relay::{self, Doc, Item, Key, Leaf, Track};
use tickroom_room::wire::Malformed;

const SHAPE: &str = r#"{"x":0,"y":0,"z":0,"yaw":0}"#;
const SIDE_M: f64 = 40.0;
const SPEED_M_PER_S: f64 = 6.0;
const BOB_RADIANS_PER_S: f64 = 3.0;
/// How many of its poses a player keeps, to compare with what the others decode.
const REMEMBERED: usize = 32;

pub struct Poser {
    relay: relay::Client,
    /// If not, it reads only the first frame of a connection, which gives it its seat.
    decodes: bool,
    steps_per_metre: f64,
    period: Time,
    pose_at: Time,
    ground: [f64; 2],
    bob: f64,
    recent: VecDeque<Pose>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Pose {
    stamp: i32,
    /// In the order of [`SHAPE`].
    steps: [i32; 4],
}

impl Pose {
    /// `None` for a state of another shape, such as a real player's.
    fn of(doc: &Doc) -> Option<Pose> {
        use Leaf::Steps;
        let [Steps(x), Steps(y), Steps(z), Steps(yaw)] = &doc.leaves[..] else { return None };
        let steps = [x, y, z, yaw].map(|track| track.value);
        doc.shape.contains(SHAPE).then_some(Pose { stamp: doc.stamp.value, steps })
    }

    fn to_doc(self, steps_per_metre: f64) -> Doc {
        let leaves = self.steps.map(|steps| Leaf::Steps(Track::at(steps))).into();
        let shape = format!("[{steps_per_metre},{SHAPE}]");
        Doc { shape, leaves, stamp: Track::at(self.stamp), jumps: 0 }
    }

    /// In steps.
    pub fn position(self) -> DVec3 {
        let [x, y, z, _] = self.steps.map(f64::from);
        DVec3::new(x, y, z)
    }
}

impl Poser {
    /// Its poses fall a whole number of ticks after `first_at`.
    pub fn new(schema: &Schema, decodes: bool, first_at: Time, bob: f64) -> Poser {
        Poser {
            relay: relay::Client::new(schema.tick_rate),
            decodes,
            steps_per_metre: schema.steps_per_metre,
            period: Time::of_ticks(1, schema.tick_rate),
            pose_at: first_at,
            ground: [SIDE_M / 2.0; 2],
            bob,
            recent: VecDeque::new(),
        }
    }

    pub fn decodes(&self) -> bool {
        self.decodes
    }

    pub fn seat(&self) -> Option<Seat> {
        self.relay.seat()
    }

    pub fn handle_frame(&mut self, frame: &[u8]) -> Result<(), Malformed> {
        if self.decodes || !self.relay.is_linked() {
            self.relay.handle_frame(frame)?;
            while self.relay.poll_news().is_some() {}
        }
        Ok(())
    }

    pub fn handle_disconnect(&mut self) {
        self.relay.handle_disconnect();
    }

    /// Runs one tick's way along `heading`, if it is time to.
    pub fn advance(&mut self, now: Time, heading: f64) {
        if now < self.pose_at {
            return;
        }
        self.pose_at.0 += ((now - self.pose_at).0 / self.period.0 + 1) * self.period.0;
        let Some(seat) = self.seat() else { return };

        let seconds = self.period.as_ms() / 1000.0;
        for (place, share) in self.ground.iter_mut().zip([heading.cos(), heading.sin()]) {
            *place = (*place + share * SPEED_M_PER_S * seconds).clamp(0.0, SIDE_M);
        }
        self.bob += BOB_RADIANS_PER_S * seconds;
        let values = [self.ground[0], 1.0 + self.bob.sin(), self.ground[1], heading / TAU];
        let steps = values.map(|value| (value * self.steps_per_metre).round() as i32);
        let pose = Pose { stamp: (now.0 / 1000) as i32, steps };
        self.relay.set(Key::Player(seat), pose.to_doc(self.steps_per_metre));
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back(pose);
    }

    pub fn next_transmit_at(&self) -> Option<Time> {
        self.relay.next_transmit_at()
    }

    pub fn poll_transmit(&mut self, now: Time, out: &mut Vec<u8>) -> bool {
        self.relay.poll_transmit(now, out)
    }

    /// The others' poses, as this player has decoded them.
    pub fn others(&self) -> impl Iterator<Item = (Seat, Pose)> {
        self.relay.items().filter_map(|Item { key, doc, .. }| match key {
            Key::Player(seat) if Some(*seat) != self.seat() => Some((*seat, Pose::of(doc)?)),
            _ => None,
        })
    }

    /// Whether this player set such a pose. `None` if it is from before all that they remember.
    pub fn has_set(&self, pose: Pose) -> Option<bool> {
        let is_recent = pose.stamp.wrapping_sub(self.recent.front()?.stamp) > 0;
        is_recent.then(|| self.recent.contains(&pose))
    }
}
