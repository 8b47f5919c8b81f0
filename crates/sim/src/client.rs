//! One simulated browser: a replica, its screen and its connection.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tickroom_room::wire;
use tickroom_room::{PeerId, Replica, Time};

use crate::link::{Conditions, Pipe};
use crate::screen::Screen;

const FRAME: Time = Time(16_667);

pub struct Client {
    pub replica: Replica,
    pub screen: Screen,
    pub conditions: Conditions,
    /// The host writes to it only after every this many ticks, as to a socket that is backed up.
    pub reads_every: u32,
    /// If set, the page takes this long over each frame, and does nothing in between.
    pub slow_frame: Option<Time>,
    /// While false, every attempt to reconnect fails.
    pub online: bool,
    pub messages_sent: u64,
    /// If set, every message that it receives is kept here.
    pub received: Option<Vec<Vec<u8>>>,
    /// The lines of chat that it has been sent, as the wire has them.
    pub talk: Vec<String>,
    /// When it tried to reconnect.
    pub attempts: Vec<Time>,
    pub(crate) controls: Vec<f64>,
    pub(crate) up: Pipe,
    pub(crate) down: Pipe,
    pub(crate) peer: Option<PeerId>,
    pub(crate) next_frame_at: Time,
    pub(crate) running: bool,
}

impl Client {
    pub(crate) fn new(
        replica: Replica,
        conditions: Conditions,
        now: Time,
        random: &mut ChaCha8Rng,
    ) -> Client {
        let (schema, mut controls) = (replica.world().schema().clone(), Vec::new());
        schema.input.init().stream_row(&schema.input, &mut controls);
        Client {
            replica,
            screen: Screen::new(schema),
            conditions,
            reads_every: 1,
            slow_frame: None,
            online: true,
            messages_sent: 0,
            received: None,
            talk: Vec::new(),
            attempts: Vec::new(),
            controls,
            up: Pipe::default(),
            down: Pipe::default(),
            peer: None,
            next_frame_at: now + Time(random.random_range(0..FRAME.0)),
            running: true,
        }
    }

    /// Does all that is due now.
    pub(crate) fn act(&mut self, now: Time, random: &mut ChaCha8Rng) {
        if self.slow_frame.is_some() && self.next_frame_at > now {
            return;
        }
        let mut due = self.next_frame_at <= now || self.replica.next_update_at() <= now;
        while let Some((_, message)) = self.down.receive(now) {
            self.replica.handle_message(now, &message);
            self.received.iter_mut().for_each(|all| all.push(message.clone()));
            if wire::is_talk(&message) {
                self.talk.extend(String::from_utf8_lossy(&message[1..]).lines().map(String::from));
            }
            due = true;
        }
        if self.replica.poll_reconnect(now) {
            self.reconnect(now);
        }
        if due {
            self.replica.update(now, &mut self.screen);
        }
        while self.next_frame_at <= now {
            self.next_frame_at = self.next_frame_at + self.slow_frame.unwrap_or(FRAME);
        }
        let mut message = Vec::new();
        while self.replica.poll_transmit(&mut message) {
            self.up.send(now, std::mem::take(&mut message), self.conditions, random);
            self.messages_sent += 1;
        }
    }

    /// The host is not told of the old connection's end, as it is not when a link goes silent.
    fn reconnect(&mut self, now: Time) {
        self.attempts.push(now);
        (self.up, self.down, self.peer) = Default::default();
        if self.online {
            self.replica.handle_connect(now);
        } else {
            self.replica.handle_disconnect(now);
        }
    }
}
