//! The queue, on real sockets, for a game whose rules do as its players ask.

mod lobbies;
mod presets;
mod races;
mod ratings;

use std::net::TcpStream;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tickroom_engine::Rows;
use tickroom_engine::schema::columns::{phase, seat};
use tungstenite::{Message, WebSocket};
use ureq::http::Uri;

pub use self::lobbies::open_lobby;
use crate::players::{Device, race};
use crate::support::Scratch;
use crate::survival::{Guest, PATIENCE, Site, eventually, refusal};

const RULES: &str = "import { game } from './game';
export default game.rules({
  join(seat) { seat.firstTeam = seat.team === 'blue' ? 1 : 0; },
  commands: { lose(seat) { seat.eliminated = true; } },
});";

fn serve(declared: &str, others: &str) -> Site {
    Site::run(game(declared, others), "serve", &[])
}

pub fn game(declared: &str, others: &str) -> Scratch {
    let scratch = Scratch::new();
    let game = format!(
        "import {{ defineGame, f }} from 'tickroom';
        export const game = defineGame({{
          match: {{ breakSeconds: 0.2, {declared} }}, records: true, {others}
          seat: {{ firstTeam: f.u8() }}, commands: {{ lose: {{}} }},
        }});"
    );
    scratch.write("dots/game.ts", &game);
    scratch.write("dots/rules.ts", RULES);
    scratch
}

/// A page's socket to the queue.
pub struct Ticket {
    device: Device,
    socket: WebSocket<TcpStream>,
    rating: Value,
}

impl Ticket {
    pub fn new(device: &Device, wish: Value) -> Ticket {
        let url = format!("{}_tickroom/queue", device.address.url).replacen("http", "ws", 1);
        let url: Uri = url.parse().unwrap();
        let stream = TcpStream::connect(url.authority().unwrap().as_str()).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let socket = tungstenite::client(url, stream).unwrap().0;
        let mut ticket = Ticket { device: device.clone(), socket, rating: Value::Null };
        let build = format!("{:016x}", u64::from_be_bytes(device.address.manifest.build));
        ticket.say(json!({ "build": build, "token": BASE64_STANDARD.encode(device.token) }));
        ticket.say(wish);
        ticket.rating = ticket.word()["rating"].take();
        ticket
    }

    pub fn find(device: &Device) -> Ticket {
        Ticket::new(device, json!({ "want": "match", "stays": true }))
    }

    /// Returns once it has its place, so that the next one is behind it.
    pub fn queue(device: &Device) -> Ticket {
        let mut ticket = Ticket::find(device);
        ticket.until("position", |position| position.is_number());
        ticket
    }

    fn say(&mut self, message: Value) {
        self.socket.send(message.to_string().into_bytes().into()).ok();
    }

    pub fn word(&mut self) -> Value {
        let started = std::time::Instant::now();
        loop {
            assert!(started.elapsed() < PATIENCE, "the queue has nothing to say");
            match self.socket.read().unwrap() {
                Message::Text(text) if text == "{}" => self.say(json!({})),
                Message::Text(text) => return serde_json::from_str(&text).unwrap(),
                _ => {}
            }
        }
    }

    /// The first word whose member `key` is as wanted.
    #[track_caller]
    fn until(&mut self, key: &str, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let word = self.word();
            if is_wanted(&word[key]) {
                return word;
            }
            assert!(word["error"].is_null(), "{word}");
        }
    }

    #[track_caller]
    pub fn room(&mut self) -> String {
        self.until("room", Value::is_string)["room"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn enter(&mut self) -> Guest {
        let room = self.room();
        self.device.join(&room)
    }

    #[track_caller]
    fn error(&mut self) -> String {
        self.until("error", Value::is_string)["error"].as_str().unwrap().into()
    }
}

impl Guest {
    #[track_caller]
    pub fn until_playing(&mut self, round: u32) {
        self.until(|page| (page.shared("$phase"), page.shared("$number")) == (phase::LIVE, round));
    }

    pub fn lose(&mut self) {
        self.replica.command(0, &Rows { len: 1, ..Rows::default() });
        self.until(|page| page.own("eliminated") == Some(1));
    }

    /// Each seat's team, and whether a bot has it.
    fn lineup(&self) -> Vec<(u32, bool)> {
        let seats = self.replica.world().seats().map(|(_, holder)| &holder.row.words);
        seats.map(|words| (words[seat::TEAM], words[seat::DRIVER] == seat::BOT)).collect()
    }
}

fn devices<const N: usize>(site: &Site) -> [Device; N] {
    [(); N].map(|()| Device::new(site))
}

/// Two who have been matched and are playing, with their tickets.
fn duel(first: &Device, second: &Device) -> ([Guest; 2], [Ticket; 2]) {
    let mut tickets = [Ticket::queue(first), Ticket::find(second)];
    let mut pages = tickets.each_mut().map(Ticket::enter);
    pages.iter_mut().for_each(|page| page.until_playing(1));
    (pages, tickets)
}
