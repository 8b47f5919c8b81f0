//! Where bodies were in the last few ticks, so that a ray can see them as its shooter did.
//!
//! A host and a replica keep it alike, from the end of each tick. A trail starts afresh at a
//! `place` and at a new round, and a moment before its start reads as its start, so nothing is ever
//! rewound through either.

use std::collections::VecDeque;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::World;
use crate::order::SortedMap;
use crate::schema::columns::{entity, room};
use crate::space::{Aabb, Tree};
use crate::{EntityId, Scalar, Tick};

/// Rewinds are counted in this many parts of a tick.
pub const REWIND_STEPS: u16 = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct History {
    round: u32,
    trails: SortedMap<EntityId, Trail>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Trail {
    placed: u32,
    /// The ticks at which the pose changed, with the words of its position and heading.
    poses: VecDeque<(Tick, [u32; 4])>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub pos: DVec3,
    pub heading: f64,
}

fn position(pose: [u32; 4]) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| Scalar::Coordinate.load(pose[axis])))
}

impl Trail {
    fn at(&self, tick: u32) -> Option<[u32; 4]> {
        let after = self.poses.partition_point(|(changed, _)| changed.0 <= tick);
        Some(self.poses.get(after.saturating_sub(1))?.1)
    }
}

impl World {
    /// Notes the poses at the end of the current tick. Nothing may be uncommitted.
    pub fn remember(&mut self) {
        let (tick, kept) = (self.tick, self.schema.rewind.history_ticks);
        if kept == 0 {
            return;
        }
        let mut history = std::mem::take(&mut self.history);
        let round = self.room_word(room::NUMBER);
        let same_round = std::mem::replace(&mut history.round, round) == round;
        history.trails.retain(|id, _| same_round && self.get(*id).is_some());
        for (kind, declared) in self.schema.declared_kinds() {
            for body in
                self.all(kind).filter(|_| !declared.body.is_point()).filter_map(|id| self.get(id))
            {
                let words = &body.row.words;
                let (placed, pose) =
                    (words[entity::PLACED], [words[0], words[1], words[2], words[entity::HEADING]]);
                let trail = history
                    .trails
                    .entry(body.id)
                    .or_insert_with(|| Trail { placed, poses: VecDeque::new() });
                if std::mem::replace(&mut trail.placed, placed) != placed {
                    trail.poses.clear();
                }
                if trail.poses.back().is_none_or(|(_, last)| *last != pose) {
                    trail.poses.push_back((tick, pose));
                }
                while trail.poses.get(1).is_some_and(|(next, _)| next.after(kept) <= tick) {
                    trail.poses.pop_front();
                }
            }
        }
        (self.history, self.trails) = (history, None);
    }

    pub(super) fn survey_trails(&mut self) {
        if self.trails.is_none() {
            let area = |(id, trail): (&EntityId, &Trail)| {
                // Only the next `remember` drops the trail of an entity that has gone.
                let reach =
                    self.readable(*id).map(|entity| self.schema.kind(entity.kind).body.reach());
                let around = |(_, pose): &(Tick, [u32; 4])| {
                    Aabb::around(position(*pose), reach.unwrap_or_default())
                };
                trail
                    .poses
                    .iter()
                    .map(around)
                    .reduce(Aabb::joined)
                    .unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ZERO))
            };
            let trails = &self.history.trails;
            self.trails =
                Some((Tree::new(trails.iter().map(area)), trails.keys().copied().collect()));
        }
    }

    /// A living entity's pose at a moment, which may lie between two ticks. Without a trail, or
    /// if it has been placed since, that is its pose now.
    pub fn pose_at(&self, id: EntityId, moment: f64) -> Option<Pose> {
        let words = &self.get(id).filter(|entity| entity.kind.is_declared())?.row.words;
        let now = [words[0], words[1], words[2], words[entity::HEADING]];
        let same_round = self.history.round == self.room_word(room::NUMBER);
        let trail = self
            .history
            .trails
            .get(&id)
            .filter(|trail| same_round && trail.placed == words[entity::PLACED]);
        let at = |tick: u32| trail.and_then(|trail| trail.at(tick)).unwrap_or(now);
        let (before, fraction) = (moment as u32, moment.max(0.0).fract());
        let (from, to) = (at(before), at(before.saturating_add(1)));
        let turn = Scalar::Angle.load(to[3].wrapping_sub(from[3]) & 0xffff);
        let heading =
            Scalar::Angle.load(Scalar::Angle.store(Scalar::Angle.load(from[3]) + turn * fraction));
        Some(Pose { pos: position(from) + (position(to) - position(from)) * fraction, heading })
    }
}
