//! How many entities a gate looks over for one reader in one tick. This, and not how many stand in
//! one spot, bounds what a tick costs.

/// For all of a gate's readers together, while nobody needs more.
const PER_SECOND: f64 = 5e6;
/// More than most views hold, so an ordinary reader is never cut short however many there are.
const USUAL: usize = 128;
/// A room has few watchers, and each sees all of it.
const WATCHER_SHARES: usize = 16;
/// The part of a tick that its snapshots may take.
const STRAIN: f64 = 0.45;

#[derive(Debug)]
pub(super) struct Looks {
    /// It grows while someone is cut short and there is time to spare, and shrinks when there is none.
    generosity: f64,
    is_wanted: bool,
}

impl Default for Looks {
    fn default() -> Looks {
        Looks { generosity: 1.0, is_wanted: false }
    }
}

impl Looks {
    /// For one of this many snapshots a second.
    pub fn grant(&mut self, turns_a_second: usize, in_view: usize, watches: bool) -> usize {
        let share = (PER_SECOND as usize / turns_a_second.max(1)).max(USUAL);
        let share = if watches { share * WATCHER_SHARES } else { share };
        let looks = (share as f64 * self.generosity) as usize;
        self.is_wanted |= in_view > looks;
        if in_view > USUAL { looks } else { looks.max(USUAL) }
    }

    /// `cost` is the part of a tick that the last one's snapshots took.
    pub fn note_cost(&mut self, cost: f64) {
        let factor = match std::mem::take(&mut self.is_wanted) {
            _ if cost > STRAIN => 0.7,
            false if self.generosity > 1.0 => 0.98,
            _ => 1.04,
        };
        self.generosity = (self.generosity * factor).clamp(0.125, 8.0);
    }
}
