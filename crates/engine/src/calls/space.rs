//! The calls that find, make, place and remove entities.

use glam::DVec3;

use super::{Answer, Args, CallError, Context, Role};
use crate::schema::columns::{entity, seat};
use crate::space::Aabb;
use crate::{EntityId, KindId, Scalar, Seat, limits};

/// What a search or a move costs beyond its results. It is fixed, because the work really done
/// depends on the index's history, and a charge must not.
pub(super) const SEARCH_UNITS: usize = 30;
const SPAWN_UNITS: usize = 40;

impl Context<'_> {
    pub(super) fn seat_at(&self, index: u16) -> f64 {
        self.world.seat(Seat(index)).map_or(0.0, |holder| holder.id.0.into())
    }

    pub(super) fn seats(&mut self) -> f64 {
        let ids = self.world.seats().map(|(_, holder)| f64::from(holder.id.0));
        self.buffers.to_script.extend(ids);
        self.buffers.to_script.len() as f64
    }

    pub(super) fn all(&mut self, kind: f64) -> Answer {
        let ids = self.world.all(self.declared_kind(kind)?);
        self.buffers.to_script.extend(ids.map(|id| f64::from(id.0)));
        Ok(self.buffers.to_script.len() as f64)
    }

    pub(super) fn near(&mut self, kind: f64, at: DVec3, radius: f64) -> Answer {
        self.world.near(self.declared_kind(kind)?, at, radius, &mut self.buffers.found);
        self.stream_found()
    }

    pub(super) fn in_box(&mut self, args: &Args) -> Answer {
        let (one, other) = (self.vector(&args[1..]), self.vector(&args[4..]));
        let area = Aabb { min: one.min(other), max: one.max(other) };
        self.world.in_box(self.declared_kind(args[0])?, area, &mut self.buffers.found);
        self.stream_found()
    }

    fn stream_found(&mut self) -> Answer {
        self.charge(SEARCH_UNITS + self.buffers.found.len());
        self.buffers.to_script.extend(self.buffers.found.iter().map(|(_, id)| f64::from(id.0)));
        Ok(self.buffers.found.len() as f64)
    }

    pub(super) fn nearest(&mut self, args: &Args) -> Answer {
        self.charge(SEARCH_UNITS);
        let (kind, to) = (self.declared_kind(args[0])?, self.vector(&args[1..]));
        let nearest = self.world.nearest(kind, to, args[4], EntityId(args[5] as u32));
        Ok(nearest.map_or(0.0, |id| id.0.into()))
    }

    pub(super) fn place(&mut self, id: EntityId, at: DVec3) -> Answer {
        self.body_of(self.writable(id)?)?;
        // A step's own teleport is predicted, so the input that follows it is still good.
        self.world.place(id, at, self.role() != Role::Step);
        Ok(0.0)
    }

    pub(super) fn spawn(&mut self, kind: f64, at: DVec3, owner: EntityId) -> Answer {
        let kind = self.declared_kind(kind)?;
        let declared = self.world.schema.kind(kind);
        if declared.player {
            return Err(CallError::NotSpawnable(declared.name.clone()));
        }
        let given = match owner {
            EntityId(0) => None,
            _ if self.role() == Role::Step => {
                return Err(CallError::NotInStep("spawn` with an `owner"));
            }
            _ => self.world.readable(owner).ok_or(CallError::Despawned)?.owner(),
        };
        self.make(kind, at, None, self.predictor().or(given))
    }

    fn make(
        &mut self,
        kind: KindId,
        at: DVec3,
        seat: Option<Seat>,
        owner: Option<EntityId>,
    ) -> Answer {
        let mut row = self.world.layout(kind).init();
        self.charge(SPAWN_UNITS + row.size());
        let pos = at.to_array().map(|axis| Scalar::Coordinate.store(axis));
        row.words[entity::POS..entity::VEL].copy_from_slice(&pos);
        row.words[entity::SEAT] = seat.map_or(0, |seat| u32::from(seat.0) + 1);
        row.words[entity::OWNER] = owner.map_or(0, |owner| owner.0);
        if self.role() == Role::Step {
            row.words[entity::BORN] = self.world.tick.0;
            row.words[entity::BORN_LATE_BY] = self.buffers.timing.late_by.into();
        }
        let full = CallError::Limit(limits::ENTITIES as usize, "entities");
        let id = self.world.spawn(kind, row).ok_or(full)?;
        self.buffers.spawned.push(id);
        Ok(id.0.into())
    }

    pub(super) fn embody(&mut self, id: EntityId, kind: f64, at: DVec3) -> Answer {
        self.rule_only("embody")?;
        let holder = self.world.get(id).filter(|holder| holder.kind == KindId::SEAT);
        let seat = Seat(holder.ok_or(CallError::NotSeat)?.row.words[seat::INDEX] as u16);
        let kind = self.declared_kind(kind)?;
        let declared = self.world.schema.kind(kind);
        if !declared.player {
            return Err(CallError::NotPlayer(declared.name.clone()));
        }
        let old = self.world.body(seat).map(|body| body.id);
        let new = self.make(kind, at, Some(seat), Some(id))?;
        if let Some(old) = old {
            self.world.despawn(old);
        }
        self.world.set_body(seat, Some(EntityId(new as u32)));
        Ok(new)
    }

    /// Despawning twice is harmless: two players may well reach one coin in the same tick.
    pub(super) fn despawn(&mut self, id: EntityId) -> Answer {
        let is_own_thing =
            id == self.subject && self.world.readable(id).is_some_and(|own| own.seat().is_none());
        if !is_own_thing {
            self.rule_only("despawn")?;
        }
        if let Some(entity) = self.world.get(id) {
            self.body_of(entity)?;
            self.charge(SPAWN_UNITS);
            self.world.despawn(id);
        }
        Ok(0.0)
    }
}
