//! Wakes a turn-based room when one of its sockets has something, so that it need not keep asking.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Wake;

use super::{Mail, Place, Workers};

pub(super) struct Bell {
    home: Place,
    workers: Workers,
    has_rung: AtomicBool,
}

impl Bell {
    pub fn new(home: Place, workers: Workers) -> Arc<Bell> {
        Arc::new(Bell { home, workers, has_rung: AtomicBool::new(false) })
    }

    /// Whether it has rung since this was last asked.
    pub fn answer(&self) -> bool {
        self.has_rung.swap(false, Ordering::AcqRel)
    }
}

impl Wake for Bell {
    fn wake(self: Arc<Bell>) {
        if !self.has_rung.swap(true, Ordering::AcqRel) {
            self.workers.post(self.home.0, Mail::Ring { room: self.home.1 });
        }
    }
}
