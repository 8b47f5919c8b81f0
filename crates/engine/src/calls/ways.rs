//! The calls that find a way round what is solid. The other side is `sdk/src/runtime/ways.ts`.

use glam::DVec3;

use super::{Answer, Args, CallError, Context, Op};
use crate::order::sort_distinct;
use crate::ways::{Excess, Flow, Goal, Route, Traveller};
use crate::{EntityId, limits};

impl Context<'_> {
    #[inline]
    pub(super) fn find_way(&mut self, op: Op, args: &Args) -> Answer {
        let name = if op == Op::Route { "route" } else { "flow" };
        self.rule_only(name)?;
        let id = EntityId(args[0] as u32);
        let (traveller, from) = self.traveller(name, id, args)?;
        let goal = match args[1] as u8 {
            0 => Goal::Point(self.vector(&args[2..])),
            1 => {
                let goal = self.world.get(EntityId(args[2] as u32)).ok_or(CallError::Despawned)?;
                self.body_of(goal)?;
                Goal::Entity(goal.id)
            }
            _ if op == Op::Flow => Goal::Kind(self.declared_kind(args[2])?),
            _ => return Err(CallError::Malformed),
        };
        let (ways, out, mut units) = (&mut self.buffers.ways, &mut self.buffers.to_script, 0);
        // Adding zero turns -0 into 0.
        let axes = |vector: DVec3| (vector + 0.0).to_array();
        let count = if op == Op::Route {
            let route = ways.route(self.world, (traveller, id, from), goal, &mut units);
            let Route { points, distance, reaches } = route.ok_or(CallError::Despawned)?;
            out.extend([distance, u8::from(reaches).into()]);
            out.extend(points.iter().copied().flat_map(axes));
            points.len()
        } else {
            let flow =
                ways.flow(self.world, (traveller, from), goal, &mut units).map_err(explain)?;
            flow.map_or(0, |Flow { direction, distance, reaches }| {
                let [x, y, z] = axes(direction);
                out.extend([x, y, z, distance, u8::from(reaches).into()]);
                1
            })
        };
        self.charge(units);
        if self.units > self.role().units() {
            Err(CallError::BudgetSpent)
        } else {
            Ok(count as f64)
        }
    }

    fn traveller(
        &self,
        name: &'static str,
        id: EntityId,
        args: &Args,
    ) -> Result<(Traveller, DVec3), CallError> {
        let entity = self.world.get(id).ok_or(CallError::Despawned)?;
        match (self.world.schema.dimensions, self.body_of(entity)?.character) {
            (2, Some(_)) => {
                return Err(CallError::OnlyIn(name, "2D for a body with no `character`"));
            }
            (3, None) => return Err(CallError::OnlyIn(name, "3D for a body with `character`")),
            _ => {}
        }
        let first = (args[6] != 0.0).then_some(&args[6]);
        let through = first.into_iter().chain(&self.buffers.from_script);
        let mut through: Vec<_> =
            through.map(|kind| self.declared_kind(*kind)).collect::<Result<_, _>>()?;
        sort_distinct(&mut through, Ord::cmp);
        through.dedup();
        let cell = (args[5] > 0.0).then(|| args[5].clamp(limits::CELLS.0, limits::CELLS.1));
        Ok((Traveller { kind: entity.kind, through, cell }, entity.pos()))
    }
}

fn explain(excess: Excess) -> CallError {
    match excess {
        Excess::Fields => CallError::Limit(
            limits::FLOW_FIELDS,
            "flow fields in a tick; share a goal, or use `world.route` for a goal of one's own",
        ),
        Excess::Goals => CallError::Limit(limits::FLOW_GOALS, "goals in one flow field"),
    }
}
