//! A flow field: one search outwards from the goals, taken only as far as its readers stand.
//!
//! A reader uses only its own node and nodes that were reached before it. So its answer is the same
//! however far the search has gone on for others.

use glam::{DVec2, DVec3};

use super::lattice::{Lattice, NEIGHBOURS, Node, Room, SIDE};
use super::search::{Search, Seed, Step};
use super::{Goal, Target};
use crate::limits;
use crate::order::sort_by;

/// Within this part of a cell from a place, a body has as good as come to it.
const NEAR: f64 = 0.5;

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
            lattice.terrain.character.is_none() || height <= lattice.terrain.half_height()
        });
        match own.map(|own| (own, lattice.links(own).room)) {
            Some((own, Room::Open)) => {
                let step = self.reach(lattice, own, units)?;
                let (corner, beyond) = self.stage(lattice, step, step.corner);
                let is_free = self.is_downhill(lattice, own, lattice.terrain.plan(corner - from));
                let towards =
                    if is_free { corner } else { self.stage(lattice, step, step.parent).0 };
                Some((towards, from.distance(corner) + beyond))
            }
            Some((own, Room::Edge)) => {
                self.skirt(lattice, own, from, units).or_else(|| self.thread(lattice, from, units))
            }
            _ => self.thread(lattice, from, units),
        }
    }

    /// Along a plain wall, the next place will do if the way to it is clear.
    fn skirt(
        &mut self,
        lattice: &mut Lattice,
        own: Node,
        from: DVec3,
        units: &mut usize,
    ) -> Option<(DVec3, f64)> {
        let step = self.reach(lattice, own, units)?;
        let (next, beyond) = self.stage(lattice, step, step.parent);
        let (terrain, distance) = (&lattice.terrain, from.distance(next));
        let is_ahead = step.parent == 0 || distance >= terrain.cell * NEAR;
        (is_ahead && terrain.scene((from, from), None, units).is_clear(from, next))
            .then_some((next, distance + beyond))
    }

    /// Among corners, two cells' own ways may lead into each other. So the body takes the best of
    /// all the places around it that it can get to, which is still on offer as it goes there.
    fn thread(
        &mut self,
        lattice: &mut Lattice,
        mut from: DVec3,
        units: &mut usize,
    ) -> Option<(DVec3, f64)> {
        if lattice.terrain.character.is_some() {
            from = lattice.terrain.scene((from, from), None, units).settle(from);
        }
        let entrance = lattice.entrance(from, units)?;
        let first = self.reach(lattice, entrance, units);
        if let Some(Step { parent: 0, label, .. }) = first {
            let goal = self.berths[label as usize];
            return Some((goal, from.distance(goal)));
        }
        let latest = first.map_or(u32::MAX, |step| step.spent);
        let mut nodes = lattice.around(from, 1, units);
        nodes.retain(|node| self.search.step_to(*node).is_some_and(|step| step.spent <= latest));
        let left = |node: &Node| self.metres(lattice, *node) + from.distance(lattice.place(*node));
        sort_by(&mut nodes, |a, b| left(a).total_cmp(&left(b)));

        let mut scene = lattice.terrain.scene((from, from), None, units);
        let leads = |node: &&Node| **node == entrance || scene.leads(from, lattice.place(**node));
        let best = nodes.iter().find(leads)?;
        let (mut step, mut towards) = (self.search.step_to(*best)?, lattice.place(*best));
        // Once it is at a place, it heads for as much of the next link as it can.
        while from.distance(towards) < lattice.terrain.cell * NEAR {
            let (place, next) = (towards, self.stage(lattice, step, step.parent).0);
            if step.parent == 0 {
                return Some((next, from.distance(next)));
            }
            let mut along = [next, place.lerp(next, 0.5), place.lerp(next, 0.25)].into_iter();
            towards = along.find(|to| scene.leads(from, *to)).unwrap_or(place);
            if towards != next {
                break;
            }
            step = self.search.steps[step.parent as usize];
        }
        Some((towards, left(best)))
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
        (lattice.place(node), self.metres(lattice, node))
    }

    #[inline]
    fn metres(&self, lattice: &Lattice, node: Node) -> f64 {
        f64::from(self.search.length(node)) * (lattice.terrain.cell / f64::from(SIDE))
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
