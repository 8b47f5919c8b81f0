//! A state as it travels: a shape that only browsers read, and the values in it.

use serde::{Deserialize, Serialize};

use super::limits;
use crate::wire::{Malformed, Reader, Writer};

/// No change to a number takes more on the wire.
const LEAF_BYTES: usize = 9;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Doc {
    /// The state's keys, as JSON. For a shared value or a checkpoint it is the value itself.
    pub shape: String,
    pub leaves: Vec<Leaf>,
    /// When it was set, in wrapping milliseconds of its writer's clock.
    pub stamp: Track,
    /// Counts teleports, so that one is noticed however many changes are skipped.
    pub jumps: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Leaf {
    /// A number, in steps of its precision.
    Steps(Track),
    Json(String),
}

/// A number whose next change is coded against its last, since things tend to keep moving.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Track {
    pub value: i32,
    stride: i32,
}

/// The stride belongs to one link's history, and is no part of what was said.
impl PartialEq for Track {
    fn eq(&self, other: &Track) -> bool {
        self.value == other.value
    }
}

impl Track {
    pub fn at(value: i32) -> Track {
        Track { value, stride: 0 }
    }

    fn write_whole(self, out: &mut Writer) {
        out.wide_int(self.value);
        out.int(self.stride, 0);
    }

    fn read_whole(from: &mut Reader) -> Result<Track, Malformed> {
        Ok(Track { value: from.wide_int()?, stride: from.int(0)? })
    }

    fn write_change(&mut self, to: i32, out: &mut Writer) {
        let stride = to.wrapping_sub(self.value);
        out.int(stride.wrapping_sub(self.stride), 2);
        *self = Track { value: to, stride };
    }

    fn read_change(&mut self, from: &mut Reader) -> Result<(), Malformed> {
        self.stride = self.stride.wrapping_add(from.int(2)?);
        self.value = self.value.wrapping_add(self.stride);
        Ok(())
    }
}

impl Leaf {
    fn track(&mut self) -> &mut Track {
        if let Leaf::Json(_) = self {
            *self = Leaf::Steps(Track::default());
        }
        let Leaf::Steps(track) = self else { unreachable!("it has just been made one") };
        track
    }

    fn rest(&mut self) {
        if let Leaf::Steps(track) = self {
            track.stride = 0;
        }
    }
}

impl Doc {
    /// One that is only a value.
    pub fn of(json: String) -> Doc {
        Doc { shape: json, ..Doc::default() }
    }

    /// What it counts as against the limits: about the most that it can take on the wire.
    pub fn size(&self) -> usize {
        let json = |leaf: &Leaf| if let Leaf::Json(json) = leaf { json.len() } else { 0 };
        self.shape.len() + self.leaves.iter().map(|leaf| LEAF_BYTES + json(leaf)).sum::<usize>()
    }

    /// Whether it says the same, whenever it was said.
    pub fn means(&self, other: &Doc) -> bool {
        self.is_shaped_like(other) && self.leaves == other.leaves && self.jumps == other.jumps
    }

    /// Whether one can be sent as a change to the other.
    pub(super) fn is_shaped_like(&self, other: &Doc) -> bool {
        self.leaves.len() == other.leaves.len() && self.shape == other.shape
    }

    /// A clone that reuses this one's memory.
    pub(super) fn copy(&mut self, other: &Doc) {
        self.shape.clone_from(&other.shape);
        self.leaves.clone_from(&other.leaves);
        (self.stamp, self.jumps) = (other.stamp, other.jumps);
    }

    pub(super) fn write_whole(&self, out: &mut Writer) {
        out.sized_bytes(self.shape.as_bytes());
        self.stamp.write_whole(out);
        out.bits(self.jumps.into(), 8);
        out.uint(self.leaves.len() as u32, 2);
        for leaf in &self.leaves {
            out.flag(matches!(leaf, Leaf::Steps(_)));
            match leaf {
                Leaf::Steps(track) => track.write_whole(out),
                Leaf::Json(json) => out.sized_bytes(json.as_bytes()),
            }
        }
    }

    pub(super) fn read_whole(from: &mut Reader) -> Result<Doc, Malformed> {
        let (shape, stamp, jumps) = (from.text()?, Track::read_whole(from)?, from.bits(8)? as u8);
        let leaves = (0..Doc::read_count(from)?).map(|_| match from.flag()? {
            true => Ok(Leaf::Steps(Track::read_whole(from)?)),
            false => Ok(Leaf::Json(from.text()?)),
        });
        Ok(Doc { shape, leaves: leaves.collect::<Result<_, _>>()?, stamp, jumps })
    }

    pub(super) fn read_count(from: &mut Reader) -> Result<usize, Malformed> {
        from.count(2, limits::VALUE_BYTES / LEAF_BYTES)
    }

    /// Writes how `new`, which is shaped like this, differs from it. This becomes what its reader
    /// then has.
    pub(super) fn write_change(&mut self, new: &Doc, out: &mut Writer) {
        self.stamp.write_change(new.stamp.value, out);
        if out.flag(self.jumps != new.jumps) {
            self.jumps = new.jumps;
            out.bits(new.jumps.into(), 8);
        }
        for (old, new) in self.leaves.iter_mut().zip(&new.leaves) {
            if !out.flag(old != new) {
                old.rest();
                continue;
            }
            out.flag(matches!(new, Leaf::Steps(_)));
            match new {
                Leaf::Steps(track) => old.track().write_change(track.value, out),
                Leaf::Json(json) => {
                    out.sized_bytes(json.as_bytes());
                    *old = new.clone();
                }
            }
        }
    }

    /// How long a change is depends only on the number of leaves, so one can be read and let go.
    pub(super) fn read_change(&mut self, from: &mut Reader) -> Result<(), Malformed> {
        self.stamp.read_change(from)?;
        self.jumps = from.optional(|from| from.bits(8))?.map_or(self.jumps, |jumps| jumps as u8);
        for leaf in &mut self.leaves {
            if !from.flag()? {
                leaf.rest();
            } else if from.flag()? {
                leaf.track().read_change(from)?;
            } else {
                *leaf = Leaf::Json(from.text()?);
            }
        }
        Ok(())
    }
}
