//! A room's sockets, and the passing of messages between them and its host.

use std::sync::Arc;

use tickroom_room::{Host, PeerId, Refusal, Time};

use super::Load;
use crate::clock;
use crate::metrics::{Counted, GameMetrics};
use crate::socket::{Buffers, Ended, Reading, Socket};

/// Someone whom the host has let in.
#[derive(Clone, Copy)]
pub(super) struct Admission {
    pub peer: PeerId,
    pub watches: bool,
}

struct Link {
    admission: Admission,
    socket: Socket,
    _load: Load,
    _counted: Counted,
}

pub(super) struct Links {
    links: Vec<Link>,
    pub read_at: Time,
    /// How many watchers have gone that the directory has yet to hear of.
    pub watchers_gone: usize,
    metrics: Arc<GameMetrics>,
}

impl Links {
    pub fn new(metrics: Arc<GameMetrics>) -> Links {
        Links { links: Vec::new(), read_at: clock::now(), watchers_gone: 0, metrics }
    }

    pub fn is_empty(&self) -> bool {
        self.links.is_empty()
    }

    /// Adds a socket, and sends it its welcome.
    pub fn attach(
        &mut self,
        (admission, socket, load): (Admission, Socket, Load),
        host: &mut Host,
        buffers: &mut Buffers,
    ) {
        if self.is_empty() {
            self.read_at = clock::now();
        }
        let gauge = if admission.watches { &self.metrics.watchers } else { &self.metrics.players };
        let mut link = Link { admission, socket, _load: load, _counted: Counted::new(gauge) };
        let mut bytes = 0;
        let mut sent = link.send(host, buffers, &mut bytes);
        // No tick is coming to bring a watcher the first snapshot.
        if sent.is_ok() && host.is_paused() {
            sent = link.send(host, buffers, &mut bytes);
        }
        self.metrics.sent_bytes.inc_by(bytes);
        self.links.push(link);
        if let Err(ended) = sent {
            self.disconnect(self.links.len() - 1, host, ended);
        }
    }

    pub fn read(&mut self, host: &mut Host, buffers: &mut Buffers) {
        let reading = Reading::since(self.read_at);
        self.read_at = reading.now;
        let mut bytes = 0;
        self.for_each(host, |link, host| {
            let peer = link.admission.peer;
            let deliver = |arrived, message: &[u8]| {
                bytes += message.len() as u64;
                host.handle_message(arrived, peer, message);
            };
            link.socket.receive(&reading, buffers, deliver)
        });
        self.metrics.received_bytes.inc_by(bytes);
        self.metrics.late_inputs.inc_by(host.take_late_inputs());
    }

    pub fn send(&mut self, host: &mut Host, buffers: &mut Buffers) {
        let mut bytes = 0;
        self.for_each(host, |link, host| link.send(host, buffers, &mut bytes));
        self.metrics.sent_bytes.inc_by(bytes);
    }

    /// Closes the socket of a peer that the host has forgotten.
    pub fn close(&mut self, peer: PeerId, refusal: Option<Refusal>) {
        if let Some(index) = self.links.iter().position(|link| link.admission.peer == peer) {
            self.close_at(index, refusal);
        }
    }

    pub fn close_all(&mut self, refusal: &Refusal) {
        for link in self.links.drain(..) {
            link.socket.close(Some(refusal.clone()));
        }
    }

    /// Disconnects those for which `act` fails.
    fn for_each(
        &mut self,
        host: &mut Host,
        mut act: impl FnMut(&mut Link, &mut Host) -> Result<(), Ended>,
    ) {
        let mut index = 0;
        while let Some(link) = self.links.get_mut(index) {
            match act(link, host) {
                Ok(()) => index += 1,
                Err(ended) => self.disconnect(index, host, ended),
            }
        }
    }

    fn disconnect(&mut self, index: usize, host: &mut Host, Ended(refusal): Ended) {
        host.handle_disconnect(self.links[index].admission.peer);
        self.close_at(index, refusal);
    }

    fn close_at(&mut self, index: usize, refusal: Option<Refusal>) {
        let link = self.links.swap_remove(index);
        self.watchers_gone += usize::from(link.admission.watches);
        link.socket.close(refusal);
    }
}

impl Link {
    fn send(
        &mut self,
        host: &mut Host,
        buffers: &mut Buffers,
        bytes: &mut u64,
    ) -> Result<(), Ended> {
        let peer = self.admission.peer;
        self.socket.send(buffers, |message| {
            let has_message = host.poll_transmit(clock::now(), peer, message);
            *bytes += message.len() as u64;
            has_message
        })
    }
}
