//! A node's own replica's socket, which leads to whoever is the host.

use std::collections::VecDeque;

use super::message::{Message, NodeId, Output};

#[derive(Debug, Default)]
pub(super) struct Line {
    number: u32,
    state: State,
}

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Closed,
    /// It waits for there to be a host, so an election costs the replica no attempts.
    Dialling,
    Open {
        to: NodeId,
        has_greeted: bool,
    },
}

type Out = VecDeque<Output>;

impl Line {
    pub fn dial(&mut self, out: &mut Out) {
        self.hang_up(out);
        (self.number, self.state) = (self.number + 1, State::Dialling);
    }

    /// The replica hears no more of it.
    pub fn hang_up(&mut self, out: &mut Out) {
        out.retain(|output| matches!(output, Output::Send(..)));
        if let State::Open { to, .. } = std::mem::take(&mut self.state) {
            out.push_back(Message::HangUp(self.number).to(to));
        }
    }

    pub fn send(&mut self, bytes: &[u8], out: &mut Out) {
        if let State::Open { to, has_greeted } = &mut self.state {
            let message = match std::mem::replace(has_greeted, true) {
                true => Message::ToHost(self.number, bytes),
                false => Message::Hello(self.number, bytes),
            };
            out.push_back(message.to(*to));
        }
    }

    /// No bytes mean that the host has shut it.
    pub fn receive(&mut self, from: (NodeId, u32), bytes: Option<&[u8]>, out: &mut Out) {
        if matches!(self.state, State::Open { to, .. } if (to, self.number) == from) {
            out.push_back(bytes.map_or(Output::Closed, |bytes| Output::Received(bytes.to_vec())));
            self.state = if bytes.is_some() { self.state } else { State::Closed };
        }
    }

    pub fn lead_to(&mut self, host: Option<NodeId>, out: &mut Out) {
        match (self.state, host) {
            (State::Dialling, Some(to)) => {
                self.state = State::Open { to, has_greeted: false };
                out.push_back(Output::Opened);
            }
            (State::Open { to, .. }, _) if host != Some(to) => {
                self.state = State::Closed;
                out.extend([Message::HangUp(self.number).to(to), Output::Closed]);
            }
            _ => {}
        }
    }
}
