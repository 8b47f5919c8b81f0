//! A replica whose host is in the same page and keeps the same time, so it needs no margins.

use tickroom_engine::Tick;

use super::clock::Clock;
use super::controls::Controls;
use super::{Glides, Replica, View};
use crate::Time;

impl Replica {
    /// From now on each tick's input ends just as that tick is due. Call it after the first tick.
    pub(crate) fn lock_step(&mut self) {
        (self.input.clock, self.input.closed) = (Clock::pinned(self.schema.tick_rate), Tick(1));
    }

    pub(crate) fn close_input(&mut self, now: Time) {
        self.advance_input(now);
    }

    pub(crate) fn release_controls(&mut self) {
        self.input.controls.hold_as(Controls::new(&self.schema.input));
    }

    /// In place of [`Replica::update`].
    pub(crate) fn draw_in_step(&mut self, now: Time, moving: &mut Glides, view: &mut impl View) {
        self.advance_input(now);
        self.prediction.draw(&mut self.world, now, &self.input, view);
        let moment = (self.input.closed, self.input.controls.elapsed());
        self.scene.draw_promptly(&self.schema, moment, moving, view);
        self.input.see(self.scene.position);
    }
}
