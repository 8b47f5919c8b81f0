//! Finding the way: routes for one body, and flow fields that a crowd shares.
//!
//! Both search a [`Lattice`] of places at which a body can stand. All that is kept here from tick
//! to tick is a cache: it holds what a fresh start would work out again, the price included. So a
//! room that was restored gets the same answers and pays the same units as one that ran on.
//!
//! Within a tick there is also a ledger, of the fields that are open and of how much of each has
//! been paid for. It follows from the tick's calls alone, and an undone handler's entries are undone.

mod flow;
mod lattice;
mod route;
mod search;
mod terrain;

use flow::Field;
pub(crate) use flow::Flow;
use glam::DVec3;
use lattice::Lattice;
pub(crate) use route::Route;
use search::Search;
use terrain::Terrain;

use crate::order::sort_distinct;
use crate::{EntityId, KindId, Tick, World, limits};

/// For each solid entity that a route or a tick's first field takes note of.
const SOLID_UNITS: usize = 10;
/// The cache is emptied between two ticks once it has this many cells.
const KEPT_CELLS: usize = 250_000;
const KEPT_ROUTE_LATTICES: usize = 8;

/// Who is looking for a way. Those who are equal share a lattice.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Traveller {
    pub kind: KindId,
    /// Solid kinds that it takes no notice of.
    pub through: Vec<KindId>,
    /// The lattice's spacing, if not the body's width.
    pub cell: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Goal {
    Point(DVec3),
    Entity(EntityId),
    Kind(KindId),
}

/// One place that a [`Goal`] stands for.
#[derive(Clone, Copy)]
struct Target {
    at: DVec3,
    /// The entity there, which is not in its own way.
    entity: Option<EntityId>,
}

pub(crate) enum Excess {
    Fields,
    Goals,
}

/// The fields of one sort of traveller. They all see the solid entities that the first one saw.
struct Crowd {
    traveller: Traveller,
    lattice: Lattice,
    fields: Vec<Field>,
}

#[derive(Default)]
pub(crate) struct Ways {
    tick: Tick,
    crowds: Vec<Crowd>,
    routes: Vec<(Traveller, Lattice)>,
    search: Search,
    /// What the running handler has changed in the ledger: a crowd, a field and its former `paid`.
    undo: Vec<(usize, usize, Option<u32>)>,
}

impl Goal {
    fn targets(self, world: &World) -> Vec<Target> {
        let entity = |id| Some(Target { at: world.get(id)?.pos(), entity: Some(id) });
        match self {
            Goal::Point(at) => vec![Target { at, entity: None }],
            Goal::Entity(id) => entity(id).into_iter().collect(),
            Goal::Kind(kind) => world.all(kind).filter_map(entity).collect(),
        }
    }
}

impl Traveller {
    fn lattice(&self, world: &World) -> Lattice {
        Lattice::new(Terrain::new(world.schema.clone(), self.kind, self.cell))
    }

    /// Shows a lattice the solid entities as they are now, less one, or else less its own kind.
    fn survey(&self, world: &World, own: Option<EntityId>, lattice: &mut Lattice) -> usize {
        let mut solids = Vec::new();
        for (kind, declared) in world.schema.declared_kinds() {
            let is_crowd = own.is_none() && kind == self.kind;
            if declared.body.solid && !is_crowd && !self.through.contains(&kind) {
                let others = world.all(kind).filter(|id| Some(*id) != own);
                solids.extend(others.filter_map(|id| {
                    Some((id, declared.body.placed(world.schema.dimensions, world.get(id)?.pose())))
                }));
            }
        }
        sort_distinct(&mut solids, |a, b| a.0.cmp(&b.0));
        let units = SOLID_UNITS * solids.len();
        lattice.set_solids(solids);
        units
    }
}

impl Crowd {
    fn open_fields(&self) -> usize {
        self.fields.iter().filter(|field| field.paid.is_some()).count()
    }
}

/// Puts `new` in place of an item that is not in use, if there is one, and returns where it is.
fn store<T>(items: &mut Vec<T>, spare: Option<usize>, new: T) -> usize {
    match spare {
        Some(at) => items[at] = new,
        None => items.push(new),
    }
    spare.unwrap_or(items.len() - 1)
}

impl Ways {
    /// To be called as each handler ends.
    #[inline]
    pub fn conclude(&mut self, undone: bool) {
        while let Some((crowd, field, paid)) = self.undo.pop() {
            if undone {
                self.crowds[crowd].fields[field].paid = paid;
            }
        }
    }

    fn turn_to(&mut self, tick: Tick) {
        if self.tick == tick {
            return;
        }
        let lattices = self.crowds.iter().map(|crowd| &crowd.lattice);
        let lattices = lattices.chain(self.routes.iter().map(|(_, lattice)| lattice));
        if lattices.map(Lattice::len).sum::<usize>() > KEPT_CELLS {
            *self = Ways::default();
        }
        self.tick = tick;
        for crowd in &mut self.crowds {
            crowd.fields.retain_mut(|field| field.paid.take().is_some());
        }
    }

    /// `None` if the goal stands for nothing. Adds what it costs to `units`.
    pub fn route(
        &mut self,
        world: &World,
        (traveller, own, from): (Traveller, EntityId, DVec3),
        goal: Goal,
        units: &mut usize,
    ) -> Option<Route> {
        self.turn_to(world.tick);
        let target = *goal.targets(world).first()?;
        let at = self.routes.iter().position(|(known, _)| *known == traveller);
        let at = at.unwrap_or_else(|| {
            let spare = (self.routes.len() == KEPT_ROUTE_LATTICES).then_some(0);
            store(&mut self.routes, spare, (traveller.clone(), traveller.lattice(world)))
        });
        let lattice = &mut self.routes[at].1;
        *units += traveller.survey(world, Some(own), lattice);
        Some(route::find(lattice, &mut self.search, from, target, units))
    }

    /// As [`Ways::route`]. The call pays for as much of the field as no earlier one has.
    pub fn flow(
        &mut self,
        world: &World,
        (traveller, from): (Traveller, DVec3),
        goal: Goal,
        units: &mut usize,
    ) -> Result<Option<Flow>, Excess> {
        self.turn_to(world.tick);
        let crowd = self.crowds.iter().position(|crowd| crowd.traveller == traveller);
        let is_open = |field: &Field| field.goal == goal && field.paid.is_some();
        let open =
            crowd.and_then(|at| Some((at, self.crowds[at].fields.iter().position(is_open)?)));
        let (crowd, at) = match open {
            Some(open) => open,
            None => self.open(world, (traveller, crowd), goal, units)?,
        };
        let Crowd { lattice, fields, .. } = &mut self.crowds[crowd];
        let paid = fields[at].paid;
        let flow = fields[at].read(lattice, from, units);
        if fields[at].paid != paid {
            self.undo.push((crowd, at, paid));
        }
        Ok(flow)
    }

    fn open(
        &mut self,
        world: &World,
        (traveller, crowd): (Traveller, Option<usize>),
        goal: Goal,
        units: &mut usize,
    ) -> Result<(usize, usize), Excess> {
        if self.crowds.iter().map(Crowd::open_fields).sum::<usize>() >= limits::FLOW_FIELDS {
            return Err(Excess::Fields);
        }
        if matches!(goal, Goal::Kind(kind) if world.all(kind).len() > limits::FLOW_GOALS) {
            return Err(Excess::Goals);
        }
        let index = crowd.unwrap_or_else(|| {
            let idle = self.crowds.iter().position(|crowd| crowd.open_fields() == 0);
            let spare = idle.filter(|_| self.crowds.len() >= limits::FLOW_FIELDS);
            let lattice = traveller.lattice(world);
            store(&mut self.crowds, spare, Crowd { traveller, lattice, fields: Vec::new() })
        });
        let crowd = &mut self.crowds[index];
        if crowd.open_fields() == 0 {
            *units += crowd.traveller.survey(world, None, &mut crowd.lattice);
        }
        // The same goal's field from the last tick may still be right. Any other saves allocating.
        let fields = &mut crowd.fields;
        let same = fields.iter().position(|field| field.goal == goal);
        let spare = same.or_else(|| fields.iter().position(|field| field.paid.is_none()));
        let at = spare.unwrap_or_else(|| store(fields, None, Field::new(goal)));
        fields[at].open(&mut crowd.lattice, goal, &goal.targets(world), units);
        self.undo.push((index, at, None));
        Ok((index, at))
    }
}
