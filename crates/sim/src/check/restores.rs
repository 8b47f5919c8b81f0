//! Finding state that no field holds. A twin of the room goes through a save into a fresh VM, and
//! takes the same records. If all state is declared, the two stay the same.

use tickroom_engine::{EntityId, Part, Tick};
use tickroom_room::replay::{ReplayError, Rerun};
use tickroom_rules::Build;

use super::finding::{name, show};

/// When a replay's first twin is made, and how long each lives.
const FIRST_AFTER: u32 = 100;
const LIFE: u32 = 1500;

#[derive(Default)]
pub(super) struct Restores {
    twin: Option<(Tick, Rerun)>,
    has_differed: bool,
}

pub(super) struct Difference {
    pub restored_at: Tick,
    /// `None` if it is in the timers or the random numbers.
    pub place: Option<(EntityId, Part)>,
    pub field: Option<String>,
    pub message: String,
}

impl Restores {
    /// Takes the room after each tick. It tells of the first difference only.
    pub fn follow(
        &mut self,
        build: &Build,
        room: &Rerun,
        (first, last): (Tick, Tick),
    ) -> Result<Option<Difference>, ReplayError> {
        let tick = room.simulation().world().tick();
        let is_due = tick.since(first) % LIFE == FIRST_AFTER;
        if let Some((restored_at, twin)) = &mut self.twin {
            twin.tick()?;
            if let Some(difference) = compare(room, twin, *restored_at, is_due || tick == last) {
                *self = Restores { twin: None, has_differed: true };
                return Ok(Some(difference));
            }
        }
        if is_due && !self.has_differed {
            self.twin = Some((tick, room.restored(build.runner())?));
        }
        Ok(None)
    }
}

fn compare(room: &Rerun, twin: &Rerun, restored_at: Tick, is_last: bool) -> Option<Difference> {
    let [room, twin] = [room, twin].map(Rerun::simulation);
    let mut changed = room.output().changes.slots.iter().chain(&twin.output().changes.slots);
    let found = changed.find_map(|slot| {
        let [ours, theirs] = [room, twin].map(|it| it.world().in_slot(*slot));
        let part = match ours.zip(theirs).filter(|(a, b)| (a.id, a.kind) == (b.id, b.kind)) {
            Some((a, b)) if a.row == b.row => return None,
            Some((a, b)) => Part::differing(&a.row, &b.row).next()?,
            None => Part::Existence,
        };
        Some((ours.or(theirs)?, part))
    });
    let (schema, after) = (room.world().schema(), restored_at.0);
    let Some((entity, part)) = found else {
        let differs = is_last && room.world().hash() != twin.world().hash();
        let message = format!("timers or random numbers differ after a restore at tick {after}");
        return differs.then_some(Difference { restored_at, place: None, field: None, message });
    };
    let field = name(schema, entity, part);
    let [ours, theirs] = [room, twin].map(|it| {
        show(schema, it.world().get(entity.id).filter(|it| it.kind == entity.kind), part)
    });
    let message = format!("`{field}` is {ours}, but {theirs} after a restore at tick {after}");
    Some(Difference { restored_at, place: Some((entity.id, part)), field: Some(field), message })
}
