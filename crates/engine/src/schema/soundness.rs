//! What a replica relies on in a schema. Declarations always give it; bytes have to be checked.

use super::columns::{claim, claimant, entity, room, seat};
use super::{Kind, Layout, ListColumn, ListForm, Scalar, Schema};
use crate::{Rows, limits};

impl Schema {
    pub(super) fn is_sound(&self) -> bool {
        let [of_room, of_seat, declared @ ..] = &self.kinds[..] else { return false };
        let has_pose = |kind: &Kind| {
            let scalars = kind.layout.words.iter().map(|column| column.scalar);
            let pose = [Scalar::Coordinate; entity::HEADING].into_iter();
            let rest =
                [Scalar::Angle, Scalar::U8, Scalar::U16, Scalar::Ref, Scalar::Tick, Scalar::U8];
            scalars.take(entity::BORN_LATE_BY + 1).eq(pose.chain(rest))
        };
        let can_run = |kind: &Kind| {
            let step = kind.handlers.step;
            let has = |first: u16, count| usize::from(first) + count <= kind.layout.words.len();
            kind.last_input.is_none_or(|first| has(first, self.input.words.len()))
                && kind.landed.is_none_or(|column| has(column, 1))
                && kind.claims.is_none_or(|claims| has(claims.column, claimant::WORDS))
                && kind.body.is_sound()
                && step.is_none_or(|at| (at.0 as usize) < self.handler_names.len())
        };
        let messages = self.events.iter().chain(&self.commands).chain(&self.effects);
        let mut layouts = (self.kinds.iter().map(|kind| &kind.layout))
            .chain(messages.map(|message| &message.layout))
            .chain([&self.input, &self.options]);
        (1..=limits::SEATS).contains(&self.seats)
            && (1..=60).contains(&self.tick_rate)
            && self.rewind.history_ticks <= 2 * self.tick_rate
            && (2..=3).contains(&self.dimensions)
            && (1.0 / 16.0..=1024.0).contains(&self.steps_per_metre)
            && of_room.layout.words.len() > room::STEP_SEED
            && of_seat.layout.words.len() >= seat::OPTIONS
            && self
                .view
                .vantage
                .is_none_or(|first| usize::from(first) + 4 <= of_seat.layout.words.len())
            && declared.iter().all(has_pose)
            && self.kinds.iter().all(can_run)
            && self.input.lists.is_empty()
            && self
                .claim
                .is_none_or(|first| usize::from(first) + claim::WORDS == self.input.words.len())
            && layouts.all(Layout::is_sound)
            && self.map.is_sound()
    }
}

impl Layout {
    fn is_sound(&self) -> bool {
        let columns = self.words.len();
        self.dirs.iter().all(|dir| dir.start < dir.end && usize::from(dir.end) <= columns)
            && self.words.iter().all(|word| word.scalar != Scalar::Choice(0))
            && self.words.iter().all(|word| word.scalar.holds(word.init))
            && self.lists.iter().all(ListColumn::is_sound)
    }
}

impl ListColumn {
    fn is_sound(&self) -> bool {
        (self.form != ListForm::Map || !self.item.lists.is_empty())
            && self.max <= limits::LIST_ITEMS
            && self.item.is_sound()
            && self.holds(&self.init)
    }

    fn holds(&self, items: &Rows) -> bool {
        let (len, item) = (u64::from(items.len), &self.item);
        items.len <= self.max
            && items.words.len() as u64 == len * item.words.len() as u64
            && items.lists.len() as u64 == len * item.lists.len() as u64
            && items.lists.iter().zip(item.lists.iter().cycle()).all(|(own, list)| list.holds(own))
    }
}
