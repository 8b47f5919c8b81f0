//! Players for Colyseus and the floor: sockets that speak Colyseus's framing and decode no state.
//!
//! Each has its own moment in the tick, when it reads what has come and sends one input frame.
//! None waits on its socket, so the server is never charged for waking a client.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use fastrand::Rng;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, Message, WebSocket};

use crate::hands::Hands;
use crate::process::PATIENCE;
use crate::run::Traffic;
use crate::workload::Load;

/// The low bits of a Colyseus message's first byte say what it is.
const CODE_MASK: u8 = 0x1f;
const JOIN_ROOM: u8 = 10;
pub const STATE_PATCH: u8 = 15;

pub struct Players {
    players: Vec<Player>,
    tick: Duration,
    next_tick_at: Instant,
    traffic: Traffic,
}

impl Players {
    /// Opens one socket for each path.
    pub fn connect(address: SocketAddr, paths: &[String], workload: &Load) -> Result<Players> {
        let mut players = (0..)
            .zip(paths)
            .map(|(seed, path)| Player::connect(address, path, seed, workload))
            .collect::<Result<Vec<_>>>()
            .context("a player cannot connect")?;
        players.sort_by_key(|player| player.phase);
        let tick = workload.tick();
        Ok(Players { players, tick, next_tick_at: Instant::now(), traffic: Traffic::default() })
    }

    /// Plays on for `seconds`, and returns the totals since connecting.
    pub fn play(&mut self, seconds: u32) -> Result<Traffic> {
        for _ in 0..(f64::from(seconds) / self.tick.as_secs_f64()).round() as u32 {
            for player in &mut self.players {
                sleep_until(self.next_tick_at + player.phase);
                player.play_tick(&mut self.traffic).context("a player lost its connection")?;
            }
            self.next_tick_at += self.tick;
        }
        Ok(self.traffic)
    }
}

pub fn sleep_until(deadline: Instant) {
    thread::sleep(deadline.saturating_duration_since(Instant::now()));
}

struct Player {
    socket: WebSocket<TcpStream>,
    phase: Duration,
    hands: Hands,
    /// True from the first patch on; input before it would go to a client that has not joined.
    seated: bool,
}

impl Player {
    fn connect(address: SocketAddr, path: &str, seed: u64, workload: &Load) -> Result<Player> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        // tungstenite clears its whole read buffer before every read.
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let url = format!("ws://{address}{path}");
        let (socket, _) = tungstenite::client::client_with_config(url, stream, Some(config))?;
        socket.get_ref().set_nonblocking(true)?;
        let mut rng = Rng::with_seed(seed);
        let phase = workload.tick().mul_f64(rng.f64());
        Ok(Player { socket, phase, hands: Hands::new(rng, workload), seated: false })
    }

    fn play_tick(&mut self, traffic: &mut Traffic) -> Result<()> {
        self.receive(traffic)?;
        if self.seated {
            self.socket.send(Message::binary(self.hands.next_frame()))?;
            traffic.inputs += 1;
        }
        Ok(())
    }

    fn receive(&mut self, traffic: &mut Traffic) -> Result<()> {
        loop {
            let payload = match self.socket.read() {
                Ok(Message::Binary(payload)) => payload,
                Ok(Message::Close(reason)) => bail!("the server closed it: {reason:?}"),
                Ok(_) => continue,
                Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                Err(error) => return Err(error.into()),
            };
            traffic.bytes += payload.len() as u64;
            match payload.first().map(|code| code & CODE_MASK) {
                Some(JOIN_ROOM) => self.socket.send(Message::binary(vec![JOIN_ROOM]))?,
                Some(STATE_PATCH) => {
                    self.seated = true;
                    traffic.snapshots += 1;
                }
                _ => {}
            }
        }
    }
}
