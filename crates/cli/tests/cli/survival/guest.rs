//! A replica on a blocking socket, which reconnects only when the test says so.

use std::net::TcpStream;
use std::sync::Arc;
use std::time::Instant;

use tickroom_engine::schema::columns::room;
use tickroom_engine::{EntityId, KindId, Rows, Seat, Span, Verdict};
use tickroom_room::wire::Hello;
use tickroom_room::{Refusal, Replica, View, relay};
use tickroom_server::clock;
use tungstenite::{Message, WebSocket};
use ureq::http::Uri;

use super::site::{Address, Mood, PATIENCE, eventually};

const LOST: &str = "connection-lost";
const AUTH: u8 = 14;

pub struct Guest {
    pub replica: Replica,
    hello: Hello,
    socket: WebSocket<TcpStream>,
}

/// A round that is over, as a player sees it.
pub struct Shown {
    pub round: u32,
    pub storage: u32,
    pub scores: Vec<f64>,
}

impl Address {
    /// Guest number `guest` asks for a seat. The error is the code of the refusal.
    pub fn try_join(&self, guest: usize, room: Option<&str>) -> Result<Guest, String> {
        let token = (guest as u128).to_le_bytes();
        self.greet(Hello { token, room: room.map(str::to_owned), ..Hello::default() })
    }

    #[track_caller]
    pub fn join(&self, guest: usize, room: Option<&str>) -> Guest {
        self.try_join(guest, room).unwrap()
    }

    /// For a server that has to put another room to sleep first.
    pub fn join_when_free(&self, guest: usize, room: Option<&str>) -> Guest {
        eventually(|| self.try_join(guest, room).ok())
    }

    pub fn watch(&self, room: &str) -> Guest {
        self.greet(Hello { watch: true, room: Some(room.into()), ..Hello::default() }).unwrap()
    }

    /// Returns once the first snapshot has come.
    pub fn greet(&self, hello: Hello) -> Result<Guest, String> {
        self.greet_as(hello, None)
    }

    /// `auth` is the site's token.
    pub fn greet_as(&self, hello: Hello, auth: Option<&str>) -> Result<Guest, String> {
        let mut guest = self.knock_as(hello, auth)?;
        while guest.replica.stats().snapshots == 0 {
            guest.step()?;
        }
        Ok(guest)
    }

    /// Sends the hello, and waits for nothing.
    pub fn knock(&self, hello: Hello) -> Result<Guest, String> {
        self.knock_as(hello, None)
    }

    fn knock_as(&self, hello: Hello, auth: Option<&str>) -> Result<Guest, String> {
        let url: Uri =
            format!("{}_tickroom/socket", self.url).replacen("http", "ws", 1).parse().unwrap();
        let stream = TcpStream::connect(url.authority().unwrap().as_str()).map_err(|_| LOST)?;
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        let mut socket = tungstenite::client(url, stream).map_err(|_| LOST)?.0;
        if let Some(auth) = auth {
            socket.send([&[AUTH], auth.as_bytes()].concat().into()).map_err(|_| LOST)?;
        }

        let hello = Hello { build: self.manifest.build, ..hello };
        let replica =
            Replica::new(Arc::clone(&self.manifest.schema), None, hello.clone(), clock::now());
        let mut guest = Guest { replica, hello, socket };
        guest.transmit();
        Ok(guest)
    }
}

impl Guest {
    /// The hello with which this page would reconnect.
    pub fn resume(&self) -> Hello {
        let welcome = self.replica.welcome().unwrap();
        Hello { room: Some(self.room()), resume: Some(welcome.session), ..self.hello.clone() }
    }

    /// Closes the socket without a word.
    pub fn vanish(self) -> Hello {
        self.resume()
    }

    /// For another thread to take up, by resuming while the socket is still open.
    pub fn park(self) -> (Hello, WebSocket<TcpStream>) {
        (self.resume(), self.socket)
    }

    pub fn room(&self) -> String {
        self.replica.welcome().unwrap().room.clone()
    }

    pub fn place(&self) -> (String, Seat) {
        (self.room(), self.replica.seat().unwrap())
    }

    pub fn tick(&self) -> u32 {
        self.replica.world().tick().0
    }

    /// The last tick that the room had run when it let this guest in.
    pub fn found_tick(&self) -> u32 {
        self.replica.welcome().unwrap().next_tick.0 - 1
    }

    pub fn epoch(&self) -> u32 {
        self.replica.welcome().unwrap().epoch.0
    }

    /// How often the `join` and `leave` handlers have run.
    pub fn joins_and_leaves(&self) -> (u32, u32) {
        (self.shared("joins"), self.shared("leaves"))
    }

    pub fn shared(&self, field: &str) -> u32 {
        let world = self.replica.world();
        let columns = &world.layout(KindId::ROOM).words;
        let index = columns.iter().position(|column| column.name.ends_with(field)).unwrap();
        world.get(EntityId::ROOM).unwrap().row.words[index]
    }

    pub fn shown(&self) -> Option<Shown> {
        let world = self.replica.world();
        let row = &world.get(EntityId::ROOM)?.row;
        let item = &world.layout(KindId::ROOM).lists[room::RESULTS_LIST].item;
        let results = &row.lists[room::RESULTS_LIST];
        let score = |place| item.words[2].scalar.load(results.words_of(item, place)[2]);
        (results.len > 0).then(|| Shown {
            round: row.words[room::NUMBER],
            storage: row.words[room::STORAGE],
            scores: (0..results.len).map(score).collect(),
        })
    }

    pub fn turn(&mut self, mood: Mood) {
        self.replica.command(0, &Rows { len: 1, words: vec![mood as u32], lists: Vec::new() });
        self.transmit();
    }

    /// Sends a command whose arguments are given as a script would stream them, and waits for its verdict.
    pub fn command(&mut self, name: &str, mut stream: &[f64]) -> Verdict {
        struct Reply(Option<Verdict>);
        impl View for Reply {
            fn reply(&mut self, _: u32, verdict: &Verdict) {
                self.0 = Some(verdict.clone());
            }
        }
        let schema = Arc::clone(self.replica.world().schema());
        let at = schema.commands.iter().position(|command| command.name == name).unwrap();
        let layout = &schema.commands[at].layout;
        self.replica
            .command(at as u16, &Rows::parse(layout, &Span::whole(layout), &mut stream).unwrap());
        let mut reply = Reply(None);
        while reply.0.is_none() {
            self.step_into(&mut reply).unwrap();
        }
        reply.0.unwrap()
    }

    /// Takes one message.
    pub fn step(&mut self) -> Result<(), String> {
        self.step_into(&mut ())
    }

    fn step_into(&mut self, view: &mut impl View) -> Result<(), String> {
        self.transmit();
        if let Message::Binary(message) = self.socket.read().map_err(|_| LOST)? {
            if let Some(refusal) = Refusal::decode(&message) {
                return Err(refusal.code().into());
            }
            if !relay::is_frame(&message) {
                self.replica.handle_message(clock::now(), &message);
            }
        }
        self.replica.update(clock::now(), view);
        Ok(())
    }

    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&Guest) -> bool) {
        let started = Instant::now();
        while !done(self) {
            assert!(started.elapsed() < PATIENCE, "the condition never held");
            self.step().unwrap();
        }
    }

    #[track_caller]
    pub fn play(&mut self, ticks: u32) {
        let end = self.tick() + ticks;
        self.until(|guest| guest.tick() >= end);
    }

    /// Plays on until the server hangs up, and returns its reason.
    #[track_caller]
    pub fn refusal(&mut self) -> String {
        let started = Instant::now();
        loop {
            assert!(started.elapsed() < PATIENCE, "no refusal came");
            if let Err(code) = self.step() {
                return code;
            }
        }
    }

    /// Gives up the seat that it has or is about to have, and waits for the server to hang up.
    pub fn leave(mut self) {
        self.replica.leave();
        self.transmit();
        while self.socket.read().is_ok_and(|message| !message.is_close()) {}
    }

    fn transmit(&mut self) {
        let mut message = Vec::new();
        while self.replica.poll_transmit(&mut message) {
            // The next read says why it failed.
            self.socket.send(std::mem::take(&mut message).into()).ok();
        }
    }
}

#[track_caller]
pub fn refusal(outcome: Result<Guest, String>) -> String {
    outcome.err().expect("the guest was let in")
}
