//! The commands that have yet to be answered. They outlive connections: each is sent again on the
//! next, and the host knows by its ticket whether it has already run.

use std::collections::VecDeque;

use tickroom_engine::{Rows, Schema, Verdict};

use crate::wire::{self, ClientMessage};

#[derive(Debug, Default)]
pub(super) struct Commands {
    /// Tickets and messages, oldest first.
    open: VecDeque<(u32, Vec<u8>)>,
    /// How many of them this connection has carried.
    sent: usize,
    last_ticket: u32,
    /// Tickets whose fate will never be known.
    pub lost: Vec<u32>,
}

impl Commands {
    pub fn add(&mut self, schema: &Schema, command: u16, args: &Rows) -> Option<u32> {
        let (ticket, mut message) = (self.last_ticket + 1, Vec::new());
        ClientMessage::encode_command(schema, (ticket, command), args, &mut message);
        (message.len() <= wire::MAX_COMMAND).then(|| {
            self.last_ticket = ticket;
            self.open.push_back((ticket, message));
            ticket
        })
    }

    /// A new connection has been welcomed. If the seat is a new one, what was sent may or may not
    /// have run, and running it again could be twice.
    pub fn reconnect(&mut self, resumed: bool) {
        if !resumed {
            self.lost.extend(self.open.drain(..).map(|(ticket, _)| ticket));
        }
        self.sent = 0;
    }

    pub fn next_to_send(&mut self) -> Option<&[u8]> {
        let (_, message) =
            self.open.get(self.sent).filter(|_| self.sent < wire::MAX_OPEN_COMMANDS)?;
        self.sent += 1;
        Some(message)
    }

    /// Closes the commands that these replies answer, and drops any reply that was heard before.
    pub fn settle(&mut self, replies: &mut Vec<(u32, Verdict)>) {
        replies.retain(|(ticket, _)| {
            let Ok(at) = self.open.binary_search_by_key(ticket, |(ticket, _)| *ticket) else {
                return false;
            };
            self.open.remove(at);
            self.sent -= usize::from(at < self.sent);
            true
        });
    }
}
