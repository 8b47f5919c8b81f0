//! Where a solo player's pointer was. It is only ever drawn: no rule sees it.

use crate::Time;
use crate::wire::{Malformed, Reader, Writer};

const SAMPLES_PER_SECOND: u32 = 30;
/// The steps across the area that it is measured in.
const STEPS: f64 = 2048.0;
/// It is followed this many areas beyond the edges.
const MARGIN: f64 = 4.0;
/// Over two hours of constant movement. The track ends there, and the run goes on.
const MOST_POINTS: usize = 250_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Touch {
    #[default]
    Away,
    Over,
    Down,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Point {
    sample: u32,
    at: [i32; 2],
    touch: Touch,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pointer {
    points: Vec<Point>,
}

impl Pointer {
    /// `at` goes from 0 to 1 across the area.
    pub fn add(&mut self, now: Time, at: [f64; 2], touch: Touch) {
        let at = at.map(|axis| (axis.clamp(-MARGIN, 1.0 + MARGIN) * STEPS).round() as i32);
        let last = self.points.last().copied().unwrap_or_default();
        if (at, touch) == (last.at, last.touch) || self.points.len() + 2 > MOST_POINTS {
            return;
        }
        let sample = now.as_ticks(SAMPLES_PER_SECOND).ceil() as u32;
        match self.points.last_mut() {
            // A click gets a sample of its own, however quick it is.
            Some(point) if sample <= last.sample && touch == last.touch => point.at = at,
            _ => {
                // Without this hold point, it would drift through the whole pause to its next place.
                if sample > last.sample + 1 && last.touch != Touch::Away {
                    self.points.push(Point { sample: sample - 1, ..last });
                }
                self.points.push(Point { sample: sample.max(last.sample + 1), at, touch });
            }
        }
    }

    pub fn at(&self, now: Time) -> ([f64; 2], Touch) {
        let sample = now.as_ticks(SAMPLES_PER_SECOND);
        let next = self.points.partition_point(|point| f64::from(point.sample) <= sample);
        let from = next.checked_sub(1).map(|at| self.points[at]).unwrap_or_default();
        let to = self.points.get(next).unwrap_or(&from);
        let part = (sample - f64::from(from.sample)) / f64::from((to.sample - from.sample).max(1));
        let blend = |axis: usize| {
            let (from, to) = (f64::from(from.at[axis]), f64::from(to.at[axis]));
            (from + (to - from) * part) / STEPS
        };
        ([0, 1].map(blend), from.touch)
    }

    pub fn encode(&self) -> Vec<u8> {
        let (mut out, mut bytes, mut last) = (Writer::default(), Vec::new(), Point::default());
        if !self.points.is_empty() {
            out.uint(self.points.len() as u32, 6);
        }
        for &point in &self.points {
            out.uint(point.sample - last.sample - 1, 0);
            (0..2).for_each(|axis| out.int(point.at[axis] - last.at[axis], 4));
            if out.flag(point.touch != last.touch) {
                out.bits(point.touch as u64, 2);
            }
            last = point;
        }
        out.finish(&mut bytes);
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Result<Pointer, Malformed> {
        let (mut from, mut points, mut last) = (Reader::new(bytes), Vec::new(), Point::default());
        for _ in 0..if bytes.is_empty() { 0 } else { from.count(6, MOST_POINTS)? } {
            let gap = from.uint(0)?.checked_add(1);
            last.sample = gap.and_then(|gap| last.sample.checked_add(gap)).ok_or(Malformed)?;
            for axis in &mut last.at {
                *axis = axis.wrapping_add(from.int(4)?);
            }
            if let Some(touch) = from.optional(|from| from.bits(2))? {
                last.touch = Touch::numbered(touch).ok_or(Malformed)?;
            }
            points.push(last);
        }
        from.finish().map(|()| Pointer { points })
    }
}

impl Touch {
    pub fn numbered(number: u32) -> Option<Touch> {
        [Touch::Away, Touch::Over, Touch::Down].get(number as usize).copied()
    }
}
