//! A replica on a blocking socket, which a test steps until something is true.

use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tickroom_engine::Seat;
use tickroom_engine::schema::columns::seat;
use tickroom_room::wire::Hello;
use tickroom_room::{Refusal, Replica, Status};
use tickroom_server::clock;
use tungstenite::{Message, WebSocket};

use crate::fixture::Fixture;

pub const PATIENCE: Duration = Duration::from_secs(30);

pub type Socket = WebSocket<TcpStream>;

pub fn open_socket(fixture: &Fixture) -> Socket {
    let address = fixture.server.address();
    let stream = TcpStream::connect(address).unwrap();
    stream.set_nodelay(true).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    tungstenite::client(format!("ws://{address}/dots/_tickroom/socket"), stream).unwrap().0
}

/// Reads up to the refusal, checks that an orderly close follows it, and returns its code.
pub fn refusal_code(socket: &mut Socket) -> String {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        if let Message::Binary(message) = socket.read().unwrap()
            && let Some(refusal) = Refusal::decode(&message)
        {
            assert!(socket.read().unwrap().is_close());
            return refusal.code().to_owned();
        }
    }
    panic!("no refusal came");
}

/// Tries again until `attempt` gives something.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "it never worked");
    }
}

pub struct Client {
    pub socket: Socket,
    pub replica: Replica,
}

impl Client {
    pub fn greet(fixture: &Fixture, hello: Hello) -> Client {
        Client::greet_on(open_socket(fixture), fixture, hello)
    }

    pub fn greet_on(socket: Socket, fixture: &Fixture, hello: Hello) -> Client {
        let replica = Replica::new(Arc::clone(&fixture.build.schema), None, hello, clock::now());
        let mut client = Client { socket, replica };
        client.transmit();
        client
    }

    pub fn transmit(&mut self) {
        let mut message = Vec::new();
        while self.replica.poll_transmit(&mut message) {
            self.socket.send(std::mem::take(&mut message).into()).unwrap();
        }
    }

    /// Takes one message.
    pub fn step(&mut self) {
        if let Message::Binary(message) = self.socket.read().unwrap() {
            self.replica.handle_message(clock::now(), &message);
        }
        self.replica.update(clock::now(), &mut ());
        self.transmit();
    }

    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&Replica) -> bool) {
        let started = Instant::now();
        while !done(&self.replica) {
            let status = self.replica.status();
            assert!(!matches!(status, Status::Closed(_)), "{status:?}");
            assert!(started.elapsed() < PATIENCE, "the condition never held");
            self.step();
        }
    }

    /// The room that the client got into, or the code that it was refused with.
    pub fn outcome(&mut self) -> Result<String, String> {
        self.until(|replica| *replica.status() != Status::Connecting);
        match self.replica.status() {
            Status::Closed(refusal) => Err(refusal.as_ref().unwrap().code().to_owned()),
            _ => Ok(self.replica.welcome().unwrap().room.clone()),
        }
    }

    /// For a client that has yet to read its first message.
    pub fn unless_refused(mut self) -> Option<Client> {
        let answer = self.socket.read().unwrap().into_data();
        self.replica.handle_message(clock::now(), &answer);
        Refusal::decode(&answer).is_none().then_some(self)
    }

    #[track_caller]
    pub fn room(&mut self) -> String {
        self.outcome().unwrap()
    }

    #[track_caller]
    pub fn place(&mut self) -> (String, Seat) {
        (self.room(), self.replica.seat().unwrap())
    }

    pub fn name(&mut self) -> String {
        let (_, own) = self.place();
        let name = &self.replica.world().seat(own).unwrap().row.lists[seat::NAME_LIST];
        name.words.iter().filter_map(|word| char::from_u32(*word)).collect()
    }

    /// Waits until the room has run this many more ticks.
    #[track_caller]
    pub fn play(&mut self, ticks: u32) {
        self.room();
        let end = self.replica.world().tick().after(ticks);
        self.until(|replica| replica.world().tick() >= end);
    }

    #[track_caller]
    pub fn until_seated(&mut self, count: usize) {
        self.until(|replica| replica.world().seats().count() == count);
    }

    pub fn refusal(mut self) -> String {
        refusal_code(&mut self.socket)
    }

    /// Gives up the seat, and waits for the server to hang up.
    pub fn leave(mut self) {
        self.replica.leave();
        self.transmit();
        while !self.socket.read().unwrap().is_close() {}
    }
}
