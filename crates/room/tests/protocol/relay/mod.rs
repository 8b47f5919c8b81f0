//! A relay room and its clients on a virtual clock, with links that can stall and break.

mod chaos;
mod hosts;
mod pinned;
mod scenes;

use std::collections::VecDeque;
use std::sync::Arc;

use serde_json::Value;
use tickroom_engine::{Schema, Seat};
use tickroom_room::relay::{Client, Doc, Key, Leaf, Letter, News, Objection, Request, Track};
use tickroom_room::wire::{ClientMessage, Welcome};
use tickroom_room::{Epoch, Gate, Host, HostConfig, HostEvent, Joiner, PeerId, PlayerId, Time};

use crate::{no_rules, relay_schema};

const TICK: Time = Time::from_ms(50);

struct Page {
    client: Client,
    peer: Option<PeerId>,
    session: Option<u32>,
    up: VecDeque<Vec<u8>>,
    down: VecDeque<Vec<u8>>,
    /// Its script is not running, so it neither sends nor reads.
    is_frozen: bool,
    /// What it sends and is sent is held up on the way.
    is_delayed: bool,
    news: Vec<News>,
    bytes_in: usize,
}

struct Room {
    schema: Arc<Schema>,
    host: Host,
    pages: Vec<Page>,
    now: Time,
    runs: u8,
    /// The codes with which connections have been closed.
    refusals: Vec<String>,
}

fn config(run: u8, now: Time) -> HostConfig {
    let (room, first_tick_at) = ("den".into(), now + TICK);
    HostConfig { room, seed: [run; 32], epoch: Epoch(1), first_tick_at, durable: false }
}

fn at(x: i32) -> Doc {
    Doc { shape: r#"{"x":0}"#.into(), leaves: vec![Leaf::Steps(Track::at(x))], ..Doc::default() }
}

fn object(id: &str) -> Key {
    Key::Object(id.into())
}

fn claim(id: &str, steal: bool, doc: Option<Doc>) -> Request {
    Request::Claim { id: id.into(), seen: 0, steal, doc }
}

fn message(to: Option<Seat>, json: impl ToString) -> Request {
    Request::Send { to, kind: "say".into(), json: json.to_string() }
}

fn share(key: &str, json: impl ToString) -> Request {
    Request::Share { key: key.into(), json: Some(json.to_string()) }
}

impl Room {
    fn with(declarations: Value, players: usize) -> Room {
        let schema = relay_schema(declarations);
        let host = Host::new(schema.clone(), no_rules(), config(0, Time(0)));
        let (pages, refusals) = Default::default();
        let mut room = Room { schema, host, pages, now: Time(0), runs: 0, refusals };
        for _ in 0..players {
            room.join();
        }
        room
    }

    fn of(players: usize) -> Room {
        Room::with(serde_json::json!({}), players)
    }

    fn join(&mut self) -> usize {
        self.pages.push(Page {
            client: Client::new(self.schema.tick_rate),
            peer: None,
            session: None,
            up: VecDeque::new(),
            down: VecDeque::new(),
            is_frozen: false,
            is_delayed: false,
            news: Vec::new(),
            bytes_in: 0,
        });
        self.connect(self.pages.len() - 1);
        self.run_ms(50);
        self.pages.len() - 1
    }

    fn connect(&mut self, who: usize) {
        let (page, player) = (&mut self.pages[who], PlayerId([who as u8; 16]));
        let (name, options) = ("Ada".into(), Vec::new());
        let joiner = Joiner { player, name, watch: false, options, resume: page.session };
        let admission = self.host.handle_join(self.now, joiner).unwrap();
        let (peer, mut gate, mut welcome) =
            (admission.peer, Gate::new(self.schema.clone()), vec![]);
        gate.admit(admission);
        gate.poll_transmit(self.now, peer, &mut welcome);
        page.session = Some(Welcome::decode(&self.schema, &welcome).unwrap().session);
        page.peer = Some(peer);
    }

    /// What is on its way is lost.
    fn cut(&mut self, who: usize) {
        let page = &mut self.pages[who];
        page.peer.take().into_iter().for_each(|peer| self.host.handle_disconnect(peer));
        (page.up, page.down) = Default::default();
        page.client.handle_disconnect();
    }

    fn leave(&mut self, who: usize) {
        let mut message = Vec::new();
        ClientMessage::encode_leave(&mut message);
        self.host.handle_message(self.now, self.pages[who].peer.take().unwrap(), &message);
        self.run_ms(50);
    }

    /// Everyone who was connected has to connect again.
    fn restore(&mut self, save: &[u8]) {
        (0..self.pages.len()).for_each(|who| self.cut(who));
        self.runs += 1;
        let config = config(self.runs, self.now);
        self.host = Host::restore(self.schema.clone(), no_rules(), config, save).unwrap();
    }

    fn run_ms(&mut self, ms: i64) {
        for _ in 0..ms / 50 {
            self.now = self.now + TICK;
            for page in self.pages.iter_mut().filter(|page| page.peer.is_some()) {
                let mut frame = Vec::new();
                if !page.is_frozen && page.client.poll_transmit(self.now, &mut frame) {
                    page.up.push_back(frame);
                }
                while let Some(frame) = page.up.pop_front_if(|_| !page.is_delayed) {
                    self.host.handle_message(self.now, page.peer.unwrap(), &frame);
                }
            }
            if !self.host.is_paused() {
                self.host.handle_tick(self.now);
            }
            while let Some(event) = self.host.poll_event() {
                if let HostEvent::Closed { refusal: Some(refusal), .. } = event {
                    self.refusals.push(refusal.code().into());
                }
            }
            self.pages.iter_mut().for_each(|page| page.read(&mut self.host));
        }
    }

    fn client(&mut self, who: usize) -> &mut Client {
        &mut self.pages[who].client
    }

    fn seat(&self, who: usize) -> Seat {
        self.pages[who].client.seat().unwrap()
    }

    fn ask(&mut self, who: usize, request: Request) -> u32 {
        self.client(who).request(request).unwrap()
    }

    /// Makes a request, and returns its answer.
    fn settle(&mut self, who: usize, request: Request) -> Option<Objection> {
        let ticket = self.ask(who, request);
        self.run_ms(200);
        self.pages[who].answer(ticket).unwrap()
    }

    /// An item's owner and its first number, as this page has been told them.
    fn seen(&self, who: usize, key: &Key) -> Option<(Option<Seat>, Option<i32>)> {
        let item = self.pages[who].client.get(key)?;
        let number =
            |leaf: &Leaf| if let Leaf::Steps(track) = leaf { Some(track.value) } else { None };
        Some((item.owner, item.doc.leaves.first().and_then(number)))
    }
}

impl Page {
    fn read(&mut self, host: &mut Host) {
        let (Some(peer), mut frame) = (self.peer, Vec::new()) else { return };
        // A socket that has a few frames unread is backed up.
        if self.down.len() < 3 && host.hub().unwrap().poll_transmit(peer, &mut frame) {
            self.down.push_back(frame);
        }
        while let Some(frame) = self.down.pop_front_if(|_| !self.is_frozen && !self.is_delayed) {
            self.bytes_in += frame.len();
            self.client.handle_frame(&frame).unwrap();
        }
        self.news.extend(std::iter::from_fn(|| self.client.poll_news()));
    }

    fn answer(&self, wanted: u32) -> Option<Option<Objection>> {
        self.news.iter().find_map(|news| match news {
            News::Answered { ticket, objection } if *ticket == wanted => Some(*objection),
            _ => None,
        })
    }

    /// Each message and input, with its sender.
    fn mail(&self) -> Vec<(Seat, &str)> {
        let letters = self.news.iter().filter_map(|news| match news {
            News::Letter(Letter::Message { from, json, .. } | Letter::Input { from, json, .. }) => {
                Some((*from, &**json))
            }
            _ => None,
        });
        letters.collect()
    }
}
