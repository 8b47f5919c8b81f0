//! A flow field: one search outwards from the goals, taken only as far as its readers stand.
//!
//! A reader uses only its own node and nodes that were reached before it. So its answer is the same
//! however far the search has gone on for others.

use glam::{DVec2, DVec3};

use super::lattice::{Lattice, NEIGHBOURS, Node, SIDE};
use super::search::{Search, Seed, Step};
use super::{Goal, Target};
use crate::limits;

pub(crate) struct Flow {
    /// Level, with length 1, or 0 at the goal.
    pub direction: DVec3,
    pub distance: f64,
    pub reaches: bool,
}

pub(super) struct Field {
    pub goal: Goal,
    /// While it is open: how many of the search's units have been charged in this tick.
    pub paid: Option<u32>,
    /// Where the goals are. A seed's label is a position in this.
    berths: Vec<DVec3>,
    search: Search,
    /// The lattice's version and the seeds that the search started from.
    basis: Option<(u64, Vec<Seed>)>,
}

impl Field {
    pub fn new(goal: Goal) -> Field {
        Field { goal, paid: None, berths: Vec::new(), search: Search::default(), basis: None }
    }

    pub fn open(
        &mut self,
        lattice: &mut Lattice,
        goal: Goal,
        targets: &[Target],
        units: &mut usize,
    ) {
        (self.goal, self.paid) = (goal, Some(0));
        self.berths.clear();
        let mut seeds = Vec::new();
        for (label, target) in (0..).zip(targets) {
            // The handler will be stopped, and this field undone with it.
            if *units > limits::HANDLER_UNITS as usize {
                break;
            }
            let berth = lattice.berth(*target, units);
            self.berths.push(berth.at);
            if lattice.terrain.is_bare() {
                continue;
            }
            for node in lattice.approaches(berth, units) {
                let cells = lattice.place(node).distance(berth.at) / lattice.terrain.cell;
                seeds.push(Seed { node, length: (cells * f64::from(SIDE) + 0.5) as u32, label });
            }
        }
        let basis = (lattice.version, seeds);
        if self.basis.as_ref() != Some(&basis) {
            self.search.start(lattice, &basis.1, 0);
            self.basis = Some(basis);
        }
    }

    /// `None` if there are no goals.
    #[inline]
    pub fn read(&mut self, lattice: &mut Lattice, from: DVec3, units: &mut usize) -> Option<Flow> {
        let is_bare = lattice.terrain.is_bare() || self.berths.is_empty();
        let found = if is_bare { None } else { self.follow(lattice, from, units) };
        let (towards, distance) = found.or_else(|| {
            *units += self.berths.len();
            let straight = self.berths.iter().map(|berth| (*berth, berth.distance_squared(from)));
            straight.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, squared)| (at, squared.sqrt()))
        })?;
        let way = lattice.terrain.plan(towards - from);
        let direction = lattice.terrain.raise(way / way.length().max(f64::MIN_POSITIVE), 0.0);
        Some(Flow { direction, distance, reaches: is_bare || found.is_some() })
    }

    /// The point to head for, and the distance that is left.
    #[inline]
    fn follow(
        &mut self,
        lattice: &mut Lattice,
        from: DVec3,
        units: &mut usize,
    ) -> Option<(DVec3, f64)> {
        let own = lattice.node(lattice.cell_at(from), units).filter(|own| {
            let height = (lattice.place(*own).y - from.y).abs();
            let is_on_it = || height <= lattice.terrain.half_height();
            (lattice.terrain.character.is_none() || is_on_it()) && lattice.links(*own).open
        });
        if let Some(own) = own {
            let step = self.reach(lattice, own, units)?;
            let (corner, beyond) = self.stage(lattice, step, step.corner);
            let is_downhill = self.is_downhill(lattice, own, lattice.terrain.plan(corner - from));
            let towards =
                if is_downhill { corner } else { self.stage(lattice, step, step.parent).0 };
            return Some((towards, from.distance(corner) + beyond));
        }
        let standing = match lattice.terrain.character {
            Some(_) => lattice.terrain.scene((from, from), None, units).settle(from),
            None => from,
        };
        let entrance = lattice.entrance(standing, units)?;
        let step = self.reach(lattice, entrance, units)?;
        let (next, beyond) = self.stage(lattice, step, step.parent);
        // From a seed it is the goal itself that may be in the way.
        let mut scene = lattice.terrain.scene((standing, standing), None, units);
        let place = lattice.place(entrance);
        let is_direct = step.parent == 0 || scene.leads(standing, next);
        Some((if is_direct { next } else { place }, standing.distance(next) + beyond))
    }

    /// Takes the search as far as a node, and charges for as much of that as is still unpaid.
    #[inline]
    fn reach(&mut self, lattice: &mut Lattice, node: Node, units: &mut usize) -> Option<Step> {
        if self.search.step_to(node).is_none() {
            let mut advance = || self.search.advance(lattice, limits::FLOW_UNITS, |_, _| 0);
            while advance().is_some_and(|reached| reached != node) {}
        }
        let step = self.search.step_to(node);
        let (due, paid) = (step.map_or(self.search.spent, |step| step.spent), self.paid?);
        *units += due.saturating_sub(paid) as usize;
        self.paid = Some(paid.max(due));
        step
    }

    /// Where an earlier step on the way to `step` is, and how far that is from the goal.
    #[inline]
    fn stage(&self, lattice: &Lattice, step: Step, earlier: u32) -> (DVec3, f64) {
        if earlier == 0 {
            return (self.berths[step.label as usize], 0.0);
        }
        let node = self.search.steps[earlier as usize].node;
        let cells = f64::from(self.search.length(node)) / f64::from(SIDE);
        (lattice.place(node), cells * lattice.terrain.cell)
    }

    /// Whether the neighbours on both sides of a direction are nearer to the goal. If so, a body may
    /// go that way, and is not held to the lattice's eight.
    #[inline]
    fn is_downhill(&self, lattice: &mut Lattice, node: Node, way: DVec2) -> bool {
        let (left, down) = (usize::from(way.x < 0.0), usize::from(way.y < 0.0));
        let side = if way.x.abs() >= way.y.abs() { left } else { 2 + down };
        let diagonal = NEIGHBOURS.len() / 2 + left + 2 * down;
        let (to, own) = (&lattice.links(node).to, self.search.length(node));
        self.search.length(to[side]) < own && self.search.length(to[diagonal]) < own
    }
}
