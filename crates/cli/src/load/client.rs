//! What a player needs of its end of the protocol, whether that is a replica or a light client.

use tickroom_room::{Replica, Status, Time};

/// The methods mean what those of [`Replica`] do.
pub trait Client {
    fn status(&self) -> &Status;
    fn handle_connect(&mut self, now: Time);
    fn handle_message(&mut self, now: Time, message: &[u8]);
    fn handle_disconnect(&mut self, now: Time);
    fn poll_reconnect(&mut self, now: Time) -> bool;
    fn set_input(&mut self, now: Time, values: &[f64]);
    fn update(&mut self, now: Time);
    fn poll_transmit(&mut self, out: &mut Vec<u8>) -> bool;
    fn leave(&mut self);
    fn replica(&self) -> Option<&Replica>;
}

impl Client for Replica {
    fn status(&self) -> &Status {
        Replica::status(self)
    }

    fn handle_connect(&mut self, now: Time) {
        Replica::handle_connect(self, now);
    }

    fn handle_message(&mut self, now: Time, message: &[u8]) {
        Replica::handle_message(self, now, message);
    }

    fn handle_disconnect(&mut self, now: Time) {
        Replica::handle_disconnect(self, now);
    }

    fn poll_reconnect(&mut self, now: Time) -> bool {
        Replica::poll_reconnect(self, now)
    }

    fn set_input(&mut self, now: Time, values: &[f64]) {
        Replica::set_input(self, now, values);
    }

    fn update(&mut self, now: Time) {
        Replica::update(self, now, &mut ());
    }

    fn poll_transmit(&mut self, out: &mut Vec<u8>) -> bool {
        Replica::poll_transmit(self, out)
    }

    fn leave(&mut self) {
        Replica::leave(self);
    }

    fn replica(&self) -> Option<&Replica> {
        Some(self)
    }
}
