//! What a server says of a seat's person beyond their connection, and what it keeps of them.

use tickroom_engine::order::SortedSet;
use tickroom_engine::schema::columns::seat;
use tickroom_engine::{Record, Rows};

use super::seats::Presence;
use super::{Host, HostEvent, PlayerId};
use crate::{Refusal, wire};

impl Host {
    pub fn holds_seat(&self, player: PlayerId) -> bool {
        self.seats.of(player).is_some()
    }

    /// Gives a seat its player's saved fields. Just after a join, the `join` handler finds them.
    pub fn handle_saved(&mut self, player: PlayerId, values: Vec<(String, Vec<f64>)>) {
        if let Some(seat) = self.seats.of(player).filter(|_| !values.is_empty()) {
            self.simulation.queue(Record::Saved { seat, values });
        }
    }

    pub fn rename(&mut self, player: PlayerId, name: String) {
        let Some(seat) = self.seats.of(player).filter(|_| wire::is_player_name(&name)) else {
            return;
        };
        let shown = self.world().seat(seat).map(|holder| &holder.row.lists[seat::NAME_LIST]);
        if shown != Some(&Rows::text(&name)) || self.simulation.waiting_changes().next().is_some() {
            self.simulation.queue(Record::Rename { seat, name });
        }
    }

    /// Closes a player's connection and holds their seat, so that they must say again who they are.
    pub fn hang_up_on(&mut self, player: PlayerId) {
        let presence = self.seats.of(player).map(|seat| self.seats.occupant(seat).presence);
        if let Some(Presence::Connected(peer)) = presence {
            self.handle_disconnect(peer);
            self.close(peer, Some(Refusal::ConnectionLost));
        }
    }

    /// Each player's seat as a row, but for those that have yet to be given their saved fields.
    pub fn settled_seats(&self) -> impl Iterator<Item = (PlayerId, &Rows)> {
        let unsettled = self.simulation.waiting_changes().filter_map(|record| match record {
            Record::Join { seat, .. } | Record::Saved { seat, .. } => Some(*seat),
            _ => None,
        });
        let unsettled: SortedSet<_> = unsettled.collect();
        let settled =
            self.seats.occupants.iter().filter(move |(seat, _)| !unsettled.contains(seat));
        settled
            .filter_map(|(seat, occupant)| Some((occupant.player, &self.world().seat(*seat)?.row)))
    }

    /// Whether someone has lost their seat whose [`HostEvent::Departed`] is yet to come.
    pub fn is_seeing_off(&self) -> bool {
        !self.departing.is_empty()
    }

    pub(super) fn report_departures(&mut self) {
        for row in &self.simulation.output().departures {
            if let Some(Some(player)) = self.departing.pop_front() {
                self.events.push_back(HostEvent::Departed { player, row: row.clone() });
            }
        }
    }
}
