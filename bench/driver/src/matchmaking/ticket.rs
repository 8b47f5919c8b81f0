//! One player's socket to the queue. `docs/wire.md` gives its messages.

use std::net::TcpStream;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tickroom_room::Refusal;
use tungstenite::{Message, WebSocket};

use crate::process::PATIENCE;
use crate::sides::served::dial;

pub struct Ticket(WebSocket<TcpStream>);

/// Every server is fresh, so a number is enough to make a new guest.
pub fn token_of(player: usize) -> [u8; 16] {
    (player as u128).to_le_bytes()
}

/// A party is its secret and its size.
pub fn wish(party: Option<(String, usize)>) -> Message {
    encode(&json!({ "want": "match", "party": party, "stays": true }))
}

fn encode(message: &Value) -> Message {
    Message::binary(message.to_string())
}

impl Ticket {
    /// Connects, and sends the greeting.
    pub fn open(url: &str, build: [u8; 8], player: usize) -> Result<Ticket> {
        let mut ticket = Ticket(dial(url, "queue").context("cannot reach the queue")?);
        let build = format!("{:016x}", u64::from_be_bytes(build));
        let token = BASE64_STANDARD.encode(token_of(player));
        ticket.send(encode(&json!({ "build": build, "token": token })))?;
        Ok(ticket)
    }

    pub fn send(&mut self, message: Message) -> Result<()> {
        Ok(self.0.send(message)?)
    }

    /// Reads until a word has this key, and gives its value.
    pub fn await_word(&mut self, key: &str) -> Result<Value> {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            let text = match self.0.read().with_context(|| format!("no `{key}` came"))? {
                Message::Text(text) => text,
                Message::Binary(bytes) => {
                    bail!("a socket was refused: {:?}", Refusal::decode(&bytes))
                }
                _ => continue,
            };
            let mut word: Value = serde_json::from_str(&text)?;
            ensure!(word.get("error").is_none(), "the queue refused a player: {word}");
            if let Some(value) = word.get_mut(key) {
                return Ok(value.take());
            }
            if text == "{}" {
                self.send(encode(&word))?;
            }
        }
        bail!("no `{key}` came in {} s", PATIENCE.as_secs())
    }

    pub fn await_room(&mut self) -> Result<String> {
        Ok(serde_json::from_value(self.await_word("room")?)?)
    }
}
