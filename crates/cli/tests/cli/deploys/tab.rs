//! A player who does what a page does: reconnects by itself, and reloads when it is told to.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use tickroom_engine::{KindId, Seat, Tick};
use tickroom_room::wire::Hello;
use tickroom_room::{Replica, Status};
use tickroom_server::{Manifest, clock};
use tungstenite::{Message, WebSocket};

use crate::support::{get, open_socket};

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Tab {
    pub url: String,
    /// Each `reconnect`, and the code of each refusal that led to a reload.
    pub upsets: Vec<String>,
    room: Option<String>,
    socket: WebSocket<TcpStream>,
    replica: Replica,
}

impl Tab {
    /// Returns once the room has run a tick under the rules of `mark`.
    pub fn open(url: &str, room: Option<&str>, mark: u32) -> Tab {
        let mut tab = Tab::load(url, room.map(str::to_owned));
        tab.until_mark(mark);
        tab
    }

    /// Each named room has a guest of its own.
    fn load(url: &str, room: Option<String>) -> Tab {
        let manifest = Manifest::decode(&get(&format!("{url}{}", Manifest::PATH)).1).unwrap();
        let mut token = [1; 16];
        token.iter_mut().zip(room.iter().flat_map(|room| room.bytes())).for_each(|(a, b)| *a = b);
        let hello = Hello { build: manifest.build, token, room: room.clone(), ..Hello::default() };
        Tab {
            url: url.to_owned(),
            upsets: Vec::new(),
            room,
            socket: open_socket(&format!("{url}_tickroom/socket")),
            replica: Replica::new(manifest.schema, None, hello, clock::now()),
        }
    }

    pub fn place(&self) -> (String, Seat) {
        (self.replica.welcome().unwrap().room.clone(), self.replica.seat().unwrap())
    }

    pub fn tick(&self) -> Tick {
        self.replica.world().tick()
    }

    /// A shared whole number, if the page's build declares it.
    pub fn shared(&self, field: &str) -> Option<u32> {
        let world = self.replica.world();
        let column = world.layout(KindId::ROOM).words.iter().position(|it| it.name == field)?;
        Some(world.room_word(column))
    }

    #[track_caller]
    pub fn until_mark(&mut self, mark: u32) {
        self.until(|tab| tab.shared("mark") == Some(mark));
    }

    #[track_caller]
    pub fn play(&mut self, ticks: u32) {
        let end = self.tick().after(ticks);
        self.until(|tab| tab.tick() >= end);
    }

    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&Tab) -> bool) {
        let started = Instant::now();
        while *self.replica.status() != Status::Playing || !done(self) {
            assert!(started.elapsed() < PATIENCE, "{:?} {:?}", self.replica.status(), self.upsets);
            self.step();
        }
    }

    /// Gives up the seat, and waits for the server to hang up.
    pub fn leave(mut self) {
        self.replica.leave();
        self.transmit();
        while self.socket.read().is_ok_and(|message| !message.is_close()) {}
    }

    fn step(&mut self) {
        // Asking as if it were much later skips the back-off.
        let is_due = self.replica.poll_reconnect(clock::after(clock::now(), PATIENCE));
        match self.replica.status() {
            Status::Closed(refusal) => {
                let mut upsets = std::mem::take(&mut self.upsets);
                upsets.push(refusal.as_ref().unwrap().code().to_owned());
                assert!(upsets.len() < 10, "{upsets:?}");
                *self = Tab { upsets, ..Tab::load(&self.url, self.room.clone()) };
            }
            _ if is_due => {
                self.upsets.push("reconnect".to_owned());
                self.socket = open_socket(&format!("{}_tickroom/socket", self.url));
                self.replica.handle_connect(clock::now());
            }
            _ => {}
        }
        self.transmit();
        match self.socket.read() {
            Ok(Message::Binary(message)) => self.replica.handle_message(clock::now(), &message),
            Ok(Message::Close(_)) | Err(_) => self.replica.handle_disconnect(clock::now()),
            Ok(_) => {}
        }
    }

    /// A failed write shows as a failed read.
    fn transmit(&mut self) {
        let mut message = Vec::new();
        while self.replica.poll_transmit(&mut message) {
            self.socket.send(std::mem::take(&mut message).into()).ok();
        }
    }
}
