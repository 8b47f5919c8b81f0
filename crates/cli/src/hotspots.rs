//! Tells a developer when an interpreted handler is where the time goes.

use std::time::{Duration, Instant};

use tickroom_rules::{Build, HandlerReport};

/// How often it looks.
pub const WINDOW: Duration = Duration::from_secs(2);
/// The part of one core from which a handler is worth a line: a millisecond of each 50.
const NOTABLE_SHARE: f64 = 0.02;

pub struct Hotspots {
    build: [u8; 8],
    since: Instant,
    /// By handler: its time in the interpreter then. `None` once it has been named.
    spent: Vec<Option<Duration>>,
}

impl Hotspots {
    pub fn new() -> Hotspots {
        Hotspots { build: [0; 8], since: Instant::now(), spent: Vec::new() }
    }

    /// Names each handler once a build.
    pub fn report(&mut self, build: &Build) {
        let (handlers, elapsed) = (build.handlers(), self.since.elapsed());
        if self.build != build.hash {
            let spent = handlers.iter().map(|handler| Some(handler.interpreted_time)).collect();
            *self = Hotspots { build: build.hash, since: Instant::now(), spent };
        } else if elapsed >= WINDOW {
            self.since = Instant::now();
            for (handler, spent) in handlers.iter().zip(&mut self.spent) {
                let Some(before) = spent.replace(handler.interpreted_time) else {
                    *spent = None;
                    continue;
                };
                let share =
                    handler.interpreted_time.saturating_sub(before).div_duration_f64(elapsed);
                if share >= NOTABLE_SHARE {
                    tracing::warn!(
                        "{} takes {:.0}% of a core in the interpreter{}",
                        handler.name,
                        share * 100.0,
                        why(handler)
                    );
                    *spent = None;
                }
            }
        }
    }
}

fn why(handler: &HandlerReport) -> String {
    match (&handler.interpreted, &handler.last_handed_over) {
        (Some(reason), _) => format!("; it is not compiled because of {reason}"),
        (None, Some(place)) => {
            format!("; its machine code keeps leaving runs to it, last at {place}")
        }
        (None, None) => String::new(),
    }
}
