//! What is in a reader's view: keeping it up to date, letting it go, and finding more.

use std::ops::Range;

use tickroom_engine::space::Aabb;
use tickroom_engine::{DVec3, limits};

use super::known::{Cursor, Shelf};
use super::{LEAVING, Picking, want_whole};
use crate::gate::places::survey_pace;
use crate::wire::{Packed, longest_stride};

impl Picking<'_, '_> {
    /// The middle of the view, and its radius.
    fn view(&self) -> Option<(DVec3, f64)> {
        let radius = self.schema.view.radius?;
        let everywhere = 4.0 * limits::COORDINATE;
        Some((self.interest.centre?, self.turn.viewer.seat.map_or(everywhere, |_| radius)))
    }

    /// On a shelf that is too long for one tick, half the looks go to its head and the rest to a
    /// window of its tail. Those have fallen behind and go whole, so they count double.
    pub(super) fn review_things(&mut self) {
        let view = self.view().unwrap_or((DVec3::MAX, 0.0));
        let (looks, count) = (self.turn.looks, self.interest.in_view());
        // With this much to spare there is nothing to choose, and short records are written at once.
        let is_ample =
            self.interest.budget.spare_bits() >= 2 * count.min(looks) * Packed::MOST as usize;
        if count <= looks {
            return self.review(0..count, view, is_ample);
        }
        let (head, turn) = (looks / 2, looks / 4);
        let window = self.interest.things.window(turn);
        self.review(0..head, view, is_ample);
        self.review(head + window.start..head + window.end, view, false);
        let tail = self.interest.in_view().saturating_sub(head);
        self.interest.things.advance(turn, tail);
    }

    fn review(&mut self, places: Range<usize>, (centre, radius): (DVec3, f64), is_ample: bool) {
        let (leaving, near) = (radius * LEAVING, (radius * self.interest.near).powi(2));
        // Forgetting takes a look too, so that a crowd that scatters costs no more than one that stays.
        let (mut at, mut end, mut spare_looks) = (places.start, places.end, self.turn.looks / 2);
        loop {
            let (things, start) =
                (self.interest.known.on(Shelf::Things), self.picks.out.position());
            end = end.min(things.len());
            let mut unusual = None;
            for held in things.get_mut(at..end).unwrap_or_default() {
                let spot = &self.frame.spots[held.id.slot() as usize];
                let (distance_squared, limit) =
                    (spot.pos().distance_squared(centre), leaving + f64::from(spot.reach));
                let (has_left, is_far) = (
                    !spot.is(held.id) | (distance_squared > limit * limit),
                    distance_squared >= near,
                );
                match spot.after(held.version, self.frame.tick, is_far) {
                    Some((record, version))
                        if !has_left && (is_ample || record == Packed::default()) =>
                    {
                        self.picks.push(record);
                        (held.version, at) = (version, at + 1);
                    }
                    _ => {
                        unusual = Some((*held, has_left, (distance_squared, is_far)));
                        break;
                    }
                }
            }
            let written = self.picks.out.position() - start;
            self.interest.budget.spend(written);
            self.paid += written;
            match unusual {
                Some((held, false, distance)) => {
                    self.want_news(held, (Shelf::Things, at), distance);
                    at += 1;
                }
                Some(_) if spare_looks > 0 => {
                    self.forget(Shelf::Things, at);
                    spare_looks -= 1;
                }
                _ => return,
            }
        }
    }

    pub(super) fn survey_things(&mut self) {
        let Some((centre, radius)) = self.view() else { return };
        let (tick, (ticks, slack)) = (self.frame.tick, survey_pace(self.schema));
        let is_recent = self.interest.surveyed.is_some_and(|(at, from)| {
            self.turn.seen.next() == tick
                && tick.since(at) < ticks
                && from.distance_squared(centre) <= slack * slack
        });
        let (known, most, mut found_all) = (&self.interest.known, 2 * self.turn.looks, true);
        for (layer, cursor) in self.frame.places.layers.iter().zip(&mut self.interest.surveys) {
            let (index, cursor) = match &layer.sudden {
                _ if !is_recent => (&layer.index, cursor),
                Some(sudden) => (sudden, &mut Cursor::default()),
                None => continue,
            };
            let (limit, window) = (radius + layer.reach, cursor.window(most));
            let (full, mut stopped_at) = (self.wants.list.len() + self.turn.looks, None);
            let area = Aabb::around(centre, DVec3::splat(limit));
            let passed = index.search_window(&area, &window, &mut |first, items| {
                for (at, (id, pos)) in (first..).zip(items) {
                    let distance_squared = pos.distance_squared(centre);
                    // Each alone is too even a chance to branch on. Together they are rare.
                    if (distance_squared <= limit * limit) & !known.has(id.slot()) {
                        if self.wants.list.len() < full {
                            let published = &self.frame.slots[id.slot() as usize];
                            want_whole(self.wants, published, self.turn.viewer, distance_squared);
                        } else {
                            stopped_at.get_or_insert(at - window.start);
                        }
                    }
                }
            });
            // A crowd that it already knows is gone through at the usual pace.
            let has_found = self.wants.list.len() + self.turn.looks > full;
            let is_lap_over = cursor.advance(stopped_at.unwrap_or(most), passed);
            found_all &= is_lap_over || !(has_found || is_recent);
        }
        self.interest.surveyed =
            if is_recent { self.interest.surveyed } else { Some((tick, centre)) }
                .filter(|_| found_all);
    }

    /// On a shelf that is too long for one tick, brings near things that change to its head.
    pub(super) fn promote(&mut self) {
        let (half, things) = (self.turn.looks / 2, self.interest.known.on(Shelf::Things));
        let Some(centre) = self.interest.centre.filter(|_| things.len() > 2 * half) else { return };
        for want in &self.wants.list {
            let Some((Shelf::Things, at)) = want.place.filter(|(_, at)| *at as usize >= half)
            else {
                continue;
            };
            self.interest.challenged = (self.interest.challenged + 1) % half;
            let holder = &self.frame.slots[things[self.interest.challenged].id.slot() as usize];
            let is_idle = self.frame.tick.since(holder.version(want.audience))
                > 2 * longest_stride(self.schema);
            if is_idle
                || holder.pos.distance_squared(centre) > 2.0 * f64::from(want.distance_squared)
            {
                things.swap(self.interest.challenged, at as usize);
            }
        }
    }
}
