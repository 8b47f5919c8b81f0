//! The places that the queue has promised, from the word to a page until its player has joined.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tickroom_room::{Kickoff, PlayerId, Summons, Time};

use super::queue::Party;
use crate::clock;

/// How long a page has to join the room that it has been told.
const PATIENCE: Duration = Duration::from_secs(5);

/// Those who were sent to a room together, while any has yet to come.
pub(super) struct Group {
    pub room: Arc<str>,
    /// As they were in the queue, so that they get their places back if it is called off.
    pub parties: Vec<(u64, Party)>,
    /// Each with their team.
    pub awaited: HashMap<PlayerId, Option<u16>>,
    pub kickoff: Option<Kickoff>,
    /// Whether the match needs them all. If not, it starts with the first.
    pub is_closed: bool,
    pub made_at: Time,
}

#[derive(Default)]
pub(super) struct Bookings {
    groups: HashMap<u64, Group>,
    by_player: HashMap<PlayerId, u64>,
    /// How many are awaited in each room that has any.
    by_room: HashMap<Arc<str>, usize>,
    last: u64,
}

impl Bookings {
    pub fn add(&mut self, group: Group) {
        self.last += 1;
        let members = group.parties.iter().flat_map(|(_, party)| &party.members);
        self.by_player.extend(members.map(|player| (*player, self.last)));
        *self.by_room.entry(Arc::clone(&group.room)).or_default() += group.awaited.len();
        self.groups.insert(self.last, group);
    }

    pub fn awaited_in(&self, room: &str) -> usize {
        self.by_room.get(room).copied().unwrap_or(0)
    }

    pub fn group_of(&self, player: PlayerId) -> Option<&Group> {
        self.groups.get(self.by_player.get(&player)?)
    }

    pub fn awaits(&self, player: PlayerId, room: &str) -> bool {
        self.group_of(player)
            .is_some_and(|it| &*it.room == room && it.awaited.contains_key(&player))
    }

    /// The player has a place reserved in their room.
    pub fn redeem(&mut self, player: PlayerId) -> Option<Summons> {
        let group = self.groups.get_mut(self.by_player.get(&player)?)?;
        let team = *group.awaited.get(&player)?;
        let starts = !group.is_closed || group.awaited.len() == 1;
        let kickoff = group.kickoff.take_if(|_| starts);
        self.stop_awaiting(player);
        Some(Summons { team, kickoff })
    }

    pub fn stop_awaiting(&mut self, player: PlayerId) {
        let Some(&id) = self.by_player.get(&player) else { return };
        let Some(group) = self.groups.get_mut(&id) else { return };
        if !group.is_closed {
            self.by_player.remove(&player);
        }
        let (room, is_last) = (Arc::clone(&group.room), group.awaited.len() == 1);
        if group.awaited.remove(&player).is_some() {
            self.release(&room, 1);
            if is_last {
                self.remove(id);
            }
        }
    }

    pub fn call_off(&mut self, player: PlayerId) -> Option<Group> {
        self.remove(*self.by_player.get(&player)?)
    }

    fn remove(&mut self, id: u64) -> Option<Group> {
        let group = self.groups.remove(&id)?;
        for player in group.parties.iter().flat_map(|(_, party)| &party.members) {
            if self.by_player.get(player) == Some(&id) {
                self.by_player.remove(player);
            }
        }
        self.release(&group.room, group.awaited.len());
        Some(group)
    }

    fn release(&mut self, room: &str, places: usize) {
        if let Some(awaited) = self.by_room.get_mut(room) {
            *awaited -= places;
            if *awaited == 0 {
                self.by_room.remove(room);
            }
        }
    }

    pub fn overdue(&self, now: Time) -> Vec<PlayerId> {
        let late = self.groups.values().filter(|it| clock::between(it.made_at, now) >= PATIENCE);
        late.flat_map(|group| group.awaited.keys().copied()).collect()
    }
}
