//! Keys, docs, requests and news as they cross to JavaScript and back. A seat is -1 for nobody.

use tickroom_engine::Seat;
use tickroom_room::relay::{Client, Doc, Key, Leaf, Letter, News, Objection, Request, Track};

use crate::buffers::{BYTES, BYTES_OUT, NUMBERS, NUMBERS_OUT};

pub struct Input<'a> {
    numbers: &'a [f64],
    bytes: &'a [u8],
}

impl Input<'_> {
    pub fn read<T>(read: impl FnOnce(&mut Input) -> T) -> T {
        NUMBERS
            .with_borrow(|numbers| BYTES.with_borrow(|bytes| read(&mut Input { numbers, bytes })))
    }

    fn number(&mut self) -> f64 {
        self.numbers.split_off_first().copied().unwrap_or(0.0)
    }

    fn flag(&mut self) -> bool {
        self.number() != 0.0
    }

    fn text(&mut self) -> String {
        let length = self.number() as usize;
        String::from_utf8_lossy(self.bytes.split_off(..length).unwrap_or_default()).into_owned()
    }

    pub fn key(&mut self, client: &Client) -> Key {
        match self.number() as u8 {
            0 => Key::Player(client.seat().unwrap_or(Seat(0))),
            1 => Key::Object(self.text()),
            _ => Key::Checkpoint,
        }
    }

    /// A leaf is its steps, or NaN and then a text.
    pub fn doc(&mut self) -> Doc {
        let (shape, stamp, jumps) = (self.text(), self.number() as i32, self.number() as u8);
        let leaves = (0..self.number() as usize).map(|_| match self.number() {
            steps if steps.is_nan() => Leaf::Json(self.text()),
            steps => Leaf::Steps(Track::at(steps as i32)),
        });
        Doc { shape, leaves: leaves.collect(), stamp: Track::at(stamp), jumps }
    }

    pub fn request(&mut self) -> Request {
        match self.number() as u8 {
            0 => Request::Claim {
                id: self.text(),
                seen: 0,
                steal: self.flag(),
                doc: self.flag().then(|| self.doc()),
            },
            1 => Request::Release { id: self.text(), doc: None },
            2 => Request::Destroy { id: self.text() },
            3 => Request::Share { key: self.text(), json: self.flag().then(|| self.text()) },
            4 => Request::Send {
                to: Some(self.number()).filter(|to| *to >= 0.0).map(|to| Seat(to as u16)),
                kind: self.text(),
                json: self.text(),
            },
            _ => Request::Input { json: self.text(), repeat: self.flag() },
        }
    }
}

pub struct Output<'a> {
    numbers: &'a mut Vec<f64>,
    bytes: &'a mut Vec<u8>,
}

impl Output<'_> {
    pub fn fill(write: impl FnOnce(&mut Output)) {
        NUMBERS_OUT.with_borrow_mut(|numbers| {
            BYTES_OUT.with_borrow_mut(|bytes| {
                numbers.clear();
                bytes.clear();
                write(&mut Output { numbers, bytes });
            })
        });
    }

    fn number(&mut self, number: impl Into<f64>) -> &mut Self {
        self.numbers.push(number.into());
        self
    }

    fn seat(&mut self, seat: Option<Seat>) -> &mut Self {
        self.number(seat.map_or(-1, |seat| i32::from(seat.0)))
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.bytes.extend(text.as_bytes());
        self.number(text.len() as u32)
    }

    fn key(&mut self, key: &Key) -> &mut Self {
        match key {
            Key::Player(seat) => self.number(0).seat(Some(*seat)),
            Key::Object(id) => self.number(1).text(id),
            Key::Shared(key) => self.number(2).text(key),
            Key::Checkpoint => self.number(3),
        }
    }

    fn doc(&mut self, doc: &Doc) -> &mut Self {
        self.text(&doc.shape).number(doc.stamp.value).number(doc.jumps);
        self.number(doc.leaves.len() as u32);
        for leaf in &doc.leaves {
            match leaf {
                Leaf::Steps(track) => self.number(track.value),
                Leaf::Json(json) => self.number(f64::NAN).text(json),
            };
        }
        self
    }

    /// Each starts with its kind, and a zero ends them.
    pub fn all_news(&mut self, client: &mut Client) {
        while let Some(news) = client.poll_news() {
            match news {
                News::Item(slot) => {
                    let Some(item) = client.in_slot(slot) else { continue };
                    self.number(1).key(&item.key).seat(item.owner).number(item.term).doc(&item.doc)
                }
                News::Gone(key) => self.number(2).key(&key),
                News::Host(host) => self.number(3).seat(host),
                News::Letter(Letter::Message { from, kind, json }) => {
                    self.number(4).seat(Some(from)).text(&kind).text(&json)
                }
                News::Letter(Letter::Input { from, json, repeat }) => {
                    self.number(5).seat(Some(from)).text(&json).number(repeat)
                }
                News::Letter(Letter::Refused { .. }) => self.number(6),
                News::Missed => self.number(7),
                News::Answered { ticket, objection } => {
                    self.number(8).number(ticket).number(match objection {
                        None => 0,
                        Some(Objection::NotYours) => 1,
                        Some(Objection::Full) => 2,
                    })
                }
                News::Lost { ticket } => self.number(8).number(ticket).number(3),
            };
        }
        self.number(0);
    }
}
