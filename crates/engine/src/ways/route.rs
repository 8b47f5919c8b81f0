//! One body's way to one place: A* over the lattice, then pulled straight.

use glam::DVec3;

use super::Target;
use super::lattice::{DIAGONAL, Lattice, Node, SIDE};
use super::search::{Search, Seed};
use super::terrain::Terrain;
use crate::order::sort_distinct;
use crate::{EntityId, limits};

/// The most places that a character's leg leaves out, on even ground and on uneven. Each try follows
/// the ground from the leg's start, so without a bound the work would grow with the square.
const LONGEST_LEG: usize = 32;
const LONGEST_UNEVEN_LEG: usize = 5;

pub(crate) struct Route {
    /// At least one.
    pub points: Vec<DVec3>,
    pub distance: f64,
    pub reaches: bool,
}

pub(super) fn find(
    lattice: &mut Lattice,
    search: &mut Search,
    at: DVec3,
    target: Target,
    units: &mut usize,
) -> Route {
    let from = lattice.terrain.scene((at, at), None, units).settle(at);
    let berth = lattice.berth(target, units);
    let (mut points, mut reaches) = (vec![berth.at], true);
    if !lattice.terrain.scene((from, berth.at), berth.entity, units).is_clear(from, berth.at) {
        (points, reaches) = match lattice.entrance(from, units) {
            Some(start) => places(lattice, search, start, berth, units),
            None => (vec![from], false),
        };
        points = straighten(&lattice.terrain, from, &points, berth.entity, units);
    }
    let legs = [from].into_iter().chain(points.iter().copied()).zip(&points);
    Route { distance: legs.map(|(from, to)| from.distance(*to)).sum(), points, reaches }
}

/// The places on the way to a berth, or else to the nearest to it that the search came to.
fn places(
    lattice: &mut Lattice,
    search: &mut Search,
    start: Node,
    berth: Target,
    units: &mut usize,
) -> (Vec<DVec3>, bool) {
    let mut ends = lattice.approaches(berth, units);
    sort_distinct(&mut ends, Ord::cmp);
    let goal = lattice.cell_at(berth.at);
    let ahead = |lattice: &Lattice, node: Node| {
        let apart = (lattice.cell(node) - goal).truncate().abs();
        SIDE * apart.max_element() as u32 + (DIAGONAL - SIDE) * apart.min_element() as u32
    };
    search.start(lattice, &[Seed { node: start, length: 0, label: 0 }], ahead(lattice, start));
    let (mut last, mut least, mut reaches) = (start, f64::INFINITY, false);
    while !reaches && let Some(node) = search.advance(lattice, limits::ROUTE_UNITS, ahead) {
        let distance = lattice.place(node).distance_squared(berth.at);
        reaches = ends.binary_search(&node).is_ok();
        if reaches || distance < least {
            (last, least) = (node, distance);
        }
    }
    *units += search.spent as usize;
    let back = std::iter::successors(search.step_to(last), |step| {
        (step.parent != 0).then(|| search.steps[step.parent as usize])
    });
    let end = reaches.then_some(berth.at).into_iter();
    let mut places: Vec<DVec3> = end.chain(back.map(|step| lattice.place(step.node))).collect();
    places.reverse();
    (places, reaches)
}

/// Leaves out each place that the body can go straight past.
fn straighten(
    terrain: &Terrain,
    mut from: DVec3,
    mut places: &[DVec3],
    goal: Option<EntityId>,
    units: &mut usize,
) -> Vec<DVec3> {
    // A body that asks again in every tick must not be sent back to a place that it is passing.
    if places.len() > 1 && terrain.scene((from, places[1]), goal, units).leads(from, places[1]) {
        places = &places[1..];
    }
    let walks = terrain.character.is_some();
    let mut points = Vec::new();
    while !places.is_empty() {
        let is_straight = |at: &usize| {
            let (to, is_last) = (places[*at], at + 1 == places.len());
            let mut scene = terrain.scene((from, to), goal.filter(|_| is_last), units);
            (!walks || *at <= LONGEST_LEG) && scene.is_clear(from, to)
                || (walks && *at <= LONGEST_UNEVEN_LEG && scene.slides_to(from, to, 0.98))
        };
        let passed = (1..places.len()).take_while(is_straight).count();
        (from, places) = (places[passed], &places[passed + 1..]);
        points.push(from);
    }
    points
}
