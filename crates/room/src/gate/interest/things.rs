//! What is in a reader's view: keeping it up to date, letting it go, and finding more.

use tickroom_engine::space::Aabb;
use tickroom_engine::{DVec3, limits};

use super::known::Shelf;
use super::{LEAVING, Picking, want_whole};
use crate::wire::longest_stride;

impl Picking<'_, '_> {
    /// The middle of the view, and its radius.
    fn view(&self) -> Option<(DVec3, f64)> {
        let radius = self.schema.view.radius?;
        let everywhere = 4.0 * limits::COORDINATE;
        Some((self.interest.centre?, self.turn.viewer.seat.map_or(everywhere, |_| radius)))
    }

    /// The first half of the looks go to the head of the shelf, and the rest to a window of its tail.
    pub(super) fn review_things(&mut self) {
        let view = self.view().unwrap_or((DVec3::MAX, 0.0));
        let half = self.turn.looks / 2;
        let window = self.interest.things.window(half);
        self.review(0..half, view);
        self.review(half + window.start..half + window.end, view);
        let tail = self.interest.known.on(Shelf::Things).len().saturating_sub(half);
        self.interest.things.advance(half, tail);
    }

    #[inline]
    fn review(&mut self, places: std::ops::Range<usize>, (centre, radius): (DVec3, f64)) {
        let (leaving, near) = (radius * LEAVING, (radius * self.interest.near).powi(2));
        let mut at = places.start;
        // Forgetting takes a look too, so that a crowd that scatters costs no more than one that stays.
        for _ in 0..2 * places.len() {
            let held = self.interest.known.on(Shelf::Things).get(at).filter(|_| at < places.end);
            let Some(&held) = held else { return };
            let published = &self.frame.slots[held.id.slot() as usize];
            let distance_squared = published.pos.distance_squared(centre);
            let limit = leaving + f64::from(published.reach);
            if published.id != Some(held.id) || distance_squared > limit * limit {
                self.forget(Shelf::Things, at);
                continue;
            }
            self.want_news(held, (Shelf::Things, at), (distance_squared, distance_squared >= near));
            at += 1;
        }
    }

    pub(super) fn survey_things(&mut self) {
        let Some((centre, radius)) = self.view() else { return };
        let (known, most) = (&self.interest.known, 2 * self.turn.looks);
        for (layer, cursor) in self.frame.places.layers.iter().zip(&mut self.interest.surveys) {
            let (limit, window, mut passed) = (radius + layer.reach, cursor.window(most), 0);
            let (full, mut stopped_at) = (self.wants.list.len() + self.turn.looks, None);
            layer.index.search(&Aabb::around(centre, DVec3::splat(limit)), &mut |items| {
                let start = window.start.saturating_sub(passed).min(items.len());
                let end = window.end.saturating_sub(passed).min(items.len());
                for (at, (id, pos)) in items[start..end].iter().enumerate() {
                    let distance_squared = pos.distance_squared(centre);
                    // Each alone is too even a chance to branch on. Together they are rare.
                    if (distance_squared <= limit * limit) & !known.has(id.slot()) {
                        if self.wants.list.len() < full {
                            let published = &self.frame.slots[id.slot() as usize];
                            want_whole(self.wants, published, self.turn.viewer, distance_squared);
                        } else {
                            stopped_at.get_or_insert(start + at + passed - window.start);
                        }
                    }
                }
                passed += items.len();
            });
            cursor.advance(stopped_at.unwrap_or(most), passed);
        }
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
