//! Who is heard, whom to follow, and when to claim the room.

use std::cmp::Reverse;

use tickroom_engine::order::SortedMap;

use super::message::{Beat, Claim, NodeId};
use crate::Time;

/// A node that is not heard for this long is taken to be gone.
pub(super) const SILENCE: Time = Time::from_ms(1000);
/// How much longer each heir waits than the one before, so that there is mostly one claim.
const STAGGER: Time = Time::from_ms(250);
/// How long a node that has come by a link looks for a host, unless it learns that it is alone.
const LOOK: Time = Time::from_ms(2500);
pub(super) const HEIRS: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Neighbour {
    /// With its last beat.
    heard: Option<(Time, Beat)>,
    pub is_backed_up: bool,
    pub checkpoint_at: Option<Time>,
}

#[derive(Debug)]
pub(super) struct Election {
    me: NodeId,
    pub neighbours: SortedMap<NodeId, Neighbour>,
    /// The highest that any claim has had.
    pub epoch: u32,
    /// As the last host named them.
    pub heirs: Vec<NodeId>,
    /// When this node claims the room, if it has no host by then.
    claim_at: Option<Time>,
}

impl Neighbour {
    pub fn beat_within(&self, now: Time, span: Time) -> Option<&Beat> {
        self.heard.as_ref().filter(|(at, _)| now - *at < span).map(|(_, beat)| beat)
    }
}

impl Election {
    pub fn new(me: NodeId, now: Time) -> Election {
        let neighbours = SortedMap::default();
        Election { me, neighbours, epoch: 0, heirs: Vec::new(), claim_at: Some(now + LOOK) }
    }

    /// Any message shows that its sender is there, since a beat may be waiting behind it.
    pub fn hear(&mut self, now: Time, from: NodeId, beat: Option<Beat>) {
        let Some(neighbour) = self.neighbours.get_mut(&from) else { return };
        let beat = beat.or(neighbour.heard.take().map(|(_, last)| last));
        self.epoch = self.epoch.max(beat.as_ref().and_then(|it| it.claim).map_or(0, |it| it.epoch));
        neighbour.heard = beat.map(|beat| (now, beat));
    }

    /// This node did not run for a while, so that time was no silence of the others.
    pub fn excuse(&mut self, gap: Time) {
        for neighbour in self.neighbours.values_mut() {
            neighbour.heard.iter_mut().for_each(|(at, _)| *at = *at + gap);
        }
    }

    pub fn heard(&self, now: Time) -> impl Iterator<Item = (NodeId, &Beat)> {
        self.neighbours
            .iter()
            .filter_map(move |(id, it)| Some((*id, it.beat_within(now, SILENCE)?)))
    }

    pub fn winner(&self, now: Time, own: Option<Claim>) -> Option<NodeId> {
        let claims = self.heard(now).map(|(id, beat)| (id, beat.claim)).chain([(self.me, own)]);
        claims.filter_map(|(id, claim)| Some((claim?, Reverse(id)))).max().map(|(_, id)| id.0)
    }

    pub fn choose_heirs(&self, now: Time) -> Vec<NodeId> {
        self.heard(now).filter(|(_, beat)| !beat.is_parked).map(|(id, _)| id).take(HEIRS).collect()
    }

    pub fn stop_looking(&mut self, now: Time) {
        self.claim_at = self.claim_at.map(|at| at.min(now));
    }

    /// Call it while there is a host.
    pub fn rest(&mut self) {
        self.claim_at = None;
    }

    /// Call it while there is none. A host that others still hear is not gone: this node is cut off.
    pub fn is_time_to_claim(&mut self, now: Time) -> bool {
        if self.heard(now).any(|(_, beat)| beat.is_led) {
            self.rest();
            return false;
        }
        let turn = self.heirs.iter().position(|heir| *heir == self.me).unwrap_or(HEIRS);
        *self.claim_at.get_or_insert(now + Time(STAGGER.0 * turn as i64)) <= now
    }
}
