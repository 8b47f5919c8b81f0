//! Who is the host.
//!
//! A host is replaced only by someone fitter, so the role never flaps between equals. Silence is
//! counted in the room's ticks, so a stall of the server's own deposes nobody.

use serde::{Deserialize, Serialize};
use tickroom_engine::order::SortedMap;
use tickroom_engine::{Seat, Tick};

/// Well over a one-second hitch or a reconnect, with the gap between two heartbeats on top.
const SILENCE_SECONDS: u32 = 3;

/// A seat as the hub knows it. This is part of the save format.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Member {
    pub joined_at: Tick,
    pub last_ticket: u32,
    #[serde(skip)]
    pub is_connected: bool,
    #[serde(skip)]
    pub is_hidden: bool,
    #[serde(skip)]
    pub heard_at: Tick,
    /// The first letter that it is not known to have.
    #[serde(skip)]
    pub unread: u32,
    /// Whether its objects have gone to the host since it was last heard.
    #[serde(skip)]
    pub is_written_off: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fitness {
    Silent,
    /// A hidden tab's timers are slowed, so it hosts only if nobody else can.
    Hidden,
    Fit,
}

impl Member {
    pub fn fitness(&self, tick: Tick, tick_rate: u32) -> Fitness {
        match self.is_hidden {
            _ if tick >= self.heard_at.after(SILENCE_SECONDS * tick_rate) => Fitness::Silent,
            true => Fitness::Hidden,
            false => Fitness::Fit,
        }
    }
}

/// Of those who are fittest, the one who has been here longest.
pub(super) fn elect(
    members: &SortedMap<Seat, Member>,
    host: Option<Seat>,
    fitness: impl Fn(&Member) -> Fitness,
) -> Option<Seat> {
    let sitting = host.and_then(|host| Some((host, fitness(members.get(&host)?))));
    if sitting.is_some_and(|(_, fitness)| fitness == Fitness::Fit) {
        return host;
    }
    let rank = |member: &Member| {
        let fitness = if member.is_connected { fitness(member) } else { Fitness::Silent };
        (std::cmp::Reverse(fitness), member.joined_at)
    };
    let (best, member) = members.iter().min_by_key(|(_, member)| rank(member))?;
    let stays = sitting.filter(|(_, fitness)| *fitness >= rank(member).0.0);
    Some(stays.map_or(*best, |(host, _)| host))
}
