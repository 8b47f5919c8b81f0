//! The saved fields of a room's players, and what rules have written to them since the last save.

use std::collections::HashMap;
use std::sync::Arc;

use tickroom_engine::{Rows, Schema};
use tickroom_room::{Host, PlayerId};

use super::Place;
use crate::players::{Deposit, Entry, Holding};

#[derive(Default)]
pub(super) struct Holdings {
    held: HashMap<PlayerId, Holding>,
    /// The last writes of those who have left.
    parting: Vec<Deposit>,
}

impl Holdings {
    pub fn has(&self, player: PlayerId) -> bool {
        self.held.contains_key(&player)
    }

    pub fn has_parting(&self) -> bool {
        !self.parting.is_empty()
    }

    /// Gives a seat its player's saved fields.
    pub fn take(&mut self, holding: Holding, place: Place, host: &mut Host) {
        let player = holding.lease.player;
        if host.holds_seat(player) {
            holding.lease.place.get_or_init(|| place);
            host.handle_saved(player, holding.values(&Arc::clone(host.world().schema())));
            self.held.insert(player, holding);
        }
    }

    /// If the entries no longer fit, the old versions stay, and so nothing more is written.
    pub fn reload(&mut self, player: PlayerId, entries: &[Entry], place: Place, host: &mut Host) {
        let lease = self.held.get(&player).map(|holding| Arc::clone(&holding.lease));
        if let Some(Ok(holding)) =
            lease.map(|lease| Holding::new(lease, host.world().schema(), entries))
        {
            self.take(holding, place, host);
        }
    }

    pub fn see_off(&mut self, player: PlayerId, row: Option<&Rows>, schema: &Schema) {
        let last = self.held.remove(&player).zip(row);
        self.parting.extend(last.and_then(|(mut holding, row)| holding.deposit(schema, row)));
    }

    /// What is to be stored with a save of this moment.
    pub fn deposits(&mut self, host: &Host) -> Vec<Deposit> {
        let mut deposits = std::mem::take(&mut self.parting);
        if !self.held.is_empty() {
            let deposit =
                |(player, row)| self.held.get_mut(&player)?.deposit(host.world().schema(), row);
            deposits.extend(host.settled_seats().filter_map(deposit));
        }
        deposits
    }
}
