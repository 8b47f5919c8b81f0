//! The calls that send rays and bodies through the room, and that look into its past.

use glam::DVec3;

use super::space::SEARCH_UNITS;
use super::{Answer, Args, CallError, Context, Role};
use crate::order::sort_distinct;
use crate::schema::columns::entity;
use crate::space::{Body, Shape};
use crate::{Entity, EntityId, REWIND_STEPS, limits};

/// A character's slide is several casts.
const WALK_UNITS: usize = 4 * SEARCH_UNITS;
/// For each solid entity within a slide's reach.
const OBSTACLE_UNITS: usize = 4;

/// Adding zero turns -0 into 0.
fn stream(out: &mut Vec<f64>, [at, normal]: [DVec3; 2], size: f64, entity: Option<EntityId>) {
    out.extend((at + 0.0).to_array().into_iter().chain((normal + 0.0).to_array()));
    out.extend([size + 0.0, entity.map_or(0.0, |id| id.0.into())]);
}

impl Context<'_> {
    pub(super) fn body_of(&self, entity: &Entity) -> Result<&Body, CallError> {
        let body = &self.world.schema.kind(entity.kind).body;
        entity.kind.is_declared().then_some(body).ok_or(CallError::NotEntity)
    }

    pub(super) fn ray(&mut self, args: &Args) -> Answer {
        let distance = if args[6] > 0.0 { args[6].min(4.0 * limits::COORDINATE) } else { 0.0 };
        let path = self.vector(&args[3..]).normalize_or_zero() * distance;
        self.cast(Shape::POINT, (self.vector(args), path), None)
    }

    pub(super) fn sweep(&mut self, id: EntityId, path: DVec3) -> Answer {
        let mover = self.world.readable(id).ok_or(CallError::Despawned)?;
        self.cast(self.body_of(mover)?.shape, (mover.pos(), path), Some(id))
    }

    fn cast(
        &mut self,
        shape: Shape,
        (from, path): (DVec3, DVec3),
        own: Option<EntityId>,
    ) -> Answer {
        self.read_filter(own)?;
        self.charge(SEARCH_UNITS * self.buffers.filter.kinds.len().max(1));
        let Some(hit) = self.world.cast(shape, (from, path), &self.buffers.filter) else {
            return Ok(0.0);
        };
        let (out, taken) = (&mut self.buffers.to_script, hit.contact.fraction);
        stream(out, [from + path * taken, hit.contact.normal], path.length() * taken, hit.entity);
        out.push(hit.region.map_or(-1.0, |region| region as f64));
        Ok(1.0)
    }

    /// Without a tick of its own, a step looks at the moment that its player saw.
    fn read_filter(&mut self, own: Option<EntityId>) -> Result<(), CallError> {
        let mut filter = std::mem::take(&mut self.buffers.filter);
        let (head, rest) = self
            .buffers
            .from_script
            .split_first_chunk()
            .unwrap_or((&[1.0, 1.0, 0.0, 0.0, 0.0], &[]));
        let [map, solids, has_tick, tick, kinds] = *head;
        let (kinds, except) = rest.split_at_checked(kinds as usize).ok_or(CallError::Malformed)?;
        (filter.map, filter.solids, filter.viewer) = (map != 0.0, solids != 0.0, self.predictor());
        filter.kinds.clear();
        for kind in kinds {
            filter.kinds.push(self.declared_kind(*kind)?);
        }
        filter.except.clear();
        filter.except.extend(except.iter().map(|id| EntityId(*id as u32)).chain(own));
        sort_distinct(&mut filter.except, Ord::cmp);
        filter.moment = match self.buffers.timing.rewind {
            _ if has_tick != 0.0 => self.past(tick)?,
            rewind @ 1.. if self.role() == Role::Step => {
                Some(f64::from(self.world.tick.0) - f64::from(rewind) / f64::from(REWIND_STEPS))
            }
            _ => None,
        };
        self.buffers.filter = filter;
        Ok(())
    }

    /// `None` for the present. A tick from before the history reads as its oldest.
    fn past(&self, tick: f64) -> Result<Option<f64>, CallError> {
        let (now, kept) = (f64::from(self.world.tick.0), self.world.schema.rewind.history_ticks);
        if kept == 0 {
            return Err(CallError::NoHistory);
        }
        Ok((tick < now).then(|| tick.max(now - f64::from(kept))))
    }

    pub(super) fn pose_at(&mut self, id: EntityId, tick: f64) -> Answer {
        let entity = self.world.get(id).ok_or(CallError::Despawned)?;
        self.body_of(entity)?;
        let past = self.past(tick)?.and_then(|moment| self.world.pose_at(id, moment));
        let pose = past.unwrap_or(entity.pose());
        self.buffers.to_script.extend(pose.pos.to_array().into_iter().chain([pose.heading]));
        Ok(0.0)
    }

    pub(super) fn slide(&mut self, id: EntityId, path: DVec3) -> Answer {
        let mover = self.writable(id)?;
        let (slid, obstacles) =
            self.world.slide(mover, self.body_of(mover)?.character, mover.pos(), path);
        let landed = self.world.schema.kind(mover.kind).landed.map(usize::from);
        if let Some((column, fraction)) = landed.zip(slid.landed) {
            let count = ((mover.row.words[column] >> 8) + 1) & 0xff;
            self.world.set_word(id, column, count << 8 | (fraction * 255.0).ceil() as u32 & 0xff);
            self.buffers.landing = slid.ground.map(|ground| (slid.touches[ground].at, fraction));
        }
        self.charge(
            if landed.is_some() { WALK_UNITS } else { SEARCH_UNITS } + OBSTACLE_UNITS * obstacles,
        );
        self.world.set_vector(id, entity::POS, slid.pos);
        if !slid.touches.is_empty() {
            self.world.set_vector(id, entity::VEL, slid.vel);
            let out = &mut self.buffers.to_script;
            out.push(slid.ground.map_or(-1.0, |ground| ground as f64));
            for touch in &slid.touches {
                stream(out, [touch.at, touch.normal], touch.speed, touch.entity);
            }
        }
        Ok(slid.touches.len() as f64)
    }

    pub(super) fn in_zone(&mut self, zone: usize, at: DVec3) -> Answer {
        self.charge(SEARCH_UNITS);
        let zone = self.world.schema.map.zones.get(zone).ok_or(CallError::Malformed)?;
        Ok(u8::from(zone.contains(at)).into())
    }
}
