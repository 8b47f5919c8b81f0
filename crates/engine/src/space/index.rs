//! A quadtree (an octree in 3D) over the positions of one kind's entities.
//!
//! It adapts to any scale and any clustering, so there is no cell size to tune. A move within a
//! leaf is one store. Its shape depends on history, so callers order what it finds themselves.

use std::hint::select_unpredictable;
use std::ops::Range;

use glam::DVec3;

use super::Aabb;
use crate::EntityId;

const SPLIT_ABOVE: usize = 16;
const MERGE_AT: u32 = 8;
/// Leaves this narrow are not split: their entities stand on one spot.
const NARROWEST: f64 = 1.0 / 64.0;
const ROOT: usize = 0;

#[derive(Clone, Debug, Default)]
pub struct Index {
    dimensions: usize,
    nodes: Vec<Node>,
    /// The first nodes of unused runs of siblings.
    spare: Vec<usize>,
    /// By slot: the leaf that holds the entity, and where in it.
    homes: Vec<(u32, u32)>,
    /// The nodes and entities that searches have looked at.
    #[cfg(test)]
    pub visits: std::cell::Cell<usize>,
}

#[derive(Clone, Debug)]
struct Node {
    aabb: Aabb,
    middle: DVec3,
    parent: usize,
    first_child: Option<usize>,
    /// The entities in and below this node.
    count: u32,
    items: Vec<(EntityId, DVec3)>,
}

impl Node {
    fn leaf(aabb: Aabb, parent: usize) -> Node {
        let middle = (aabb.min + aabb.max) / 2.0;
        Node { aabb, middle, parent, first_child: None, count: 0, items: Vec::new() }
    }

    /// Which child a point falls in, or lies nearest to.
    fn corner(&self, point: DVec3) -> usize {
        point.cmpgt(self.middle).bitmask() as usize
    }
}

impl Index {
    pub fn new(dimensions: u8, items: Vec<(EntityId, DVec3)>) -> Index {
        let mut index = Index { dimensions: dimensions.into(), ..Index::default() };
        index.rebuild(items);
        index
    }

    /// The root is made twice as wide as its contents, so a spreading crowd rebuilds it rarely.
    fn rebuild(&mut self, items: Vec<(EntityId, DVec3)>) {
        let points = items.iter().map(|(_, pos)| Aabb::around(*pos, DVec3::ZERO));
        let tight = points.reduce(Aabb::joined).unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ZERO));
        let mut reach = DVec3::splat((tight.max - tight.min).max_element().max(1.0));
        if self.dimensions == 2 {
            reach.z = 0.0;
        }
        self.nodes = vec![Node::leaf(Aabb::around((tight.min + tight.max) / 2.0, reach), ROOT)];
        self.spare.clear();
        for (id, pos) in items {
            self.insert_below(ROOT, id, pos);
        }
    }

    fn fan_out(&self) -> usize {
        1 << self.dimensions
    }

    pub fn insert(&mut self, id: EntityId, pos: DVec3) {
        if self.nodes[ROOT].aabb.contains(pos) {
            self.insert_below(ROOT, id, pos);
        } else {
            let held = self.nodes.iter().flat_map(|node| &node.items).copied();
            self.rebuild(held.chain([(id, pos)]).collect());
        }
    }

    fn insert_below(&mut self, mut at: usize, id: EntityId, pos: DVec3) {
        self.nodes[at].count += 1;
        while let Some(first) = self.nodes[at].first_child {
            at = first + self.nodes[at].corner(pos);
            self.nodes[at].count += 1;
        }
        self.settle(at, id, pos);
        let leaf = &self.nodes[at];
        if leaf.items.len() > SPLIT_ABOVE && leaf.aabb.max.x - leaf.aabb.min.x > NARROWEST {
            self.split(at);
        }
    }

    fn settle(&mut self, leaf: usize, id: EntityId, pos: DVec3) {
        let slot = id.slot() as usize;
        if self.homes.len() <= slot {
            self.homes.resize(slot + 1, (0, 0));
        }
        self.homes[slot] = (leaf as u32, self.nodes[leaf].items.len() as u32);
        self.nodes[leaf].items.push((id, pos));
    }

    fn split(&mut self, at: usize) {
        let (aabb, middle) = (self.nodes[at].aabb, self.nodes[at].middle);
        let first = self.spare.pop().unwrap_or(self.nodes.len());
        self.nodes.resize(self.nodes.len().max(first + self.fan_out()), Node::leaf(aabb, at));
        for corner in 0..self.fan_out() {
            let high = glam::BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let min = DVec3::select(high, middle, aabb.min);
            let max = DVec3::select(high, aabb.max, middle);
            self.nodes[first + corner] = Node::leaf(Aabb { min, max }, at);
        }
        self.nodes[at].first_child = Some(first);
        for (id, pos) in std::mem::take(&mut self.nodes[at].items) {
            self.insert_below(first + self.nodes[at].corner(pos), id, pos);
        }
    }

    pub fn remove(&mut self, id: EntityId) {
        let (leaf, place) = self.homes[id.slot() as usize];
        let items = &mut self.nodes[leaf as usize].items;
        items.swap_remove(place as usize);
        if let Some((moved, _)) = items.get(place as usize) {
            self.homes[moved.slot() as usize].1 = place;
        }
        let mut at = leaf as usize;
        loop {
            self.nodes[at].count -= 1;
            if self.nodes[at].count <= MERGE_AT {
                self.merge(at);
            }
            if at == ROOT {
                break;
            }
            at = self.nodes[at].parent;
        }
    }

    /// The children are leaves: any that held this few was merged on the way up, or never split.
    fn merge(&mut self, at: usize) {
        let Some(first) = self.nodes[at].first_child.take() else { return };
        for child in first..first + self.fan_out() {
            for (id, pos) in std::mem::take(&mut self.nodes[child].items) {
                self.settle(at, id, pos);
            }
        }
        self.spare.push(first);
    }

    pub fn relocate(&mut self, id: EntityId, pos: DVec3) {
        let (leaf, place) = self.homes[id.slot() as usize];
        let leaf = &mut self.nodes[leaf as usize];
        if leaf.aabb.contains(pos) {
            leaf.items[place as usize].1 = pos;
        } else {
            self.remove(id);
            self.insert(id, pos);
        }
    }

    fn visit(&self, at: usize) -> &Node {
        #[cfg(test)]
        self.visits.update(|visits| visits + 1 + self.nodes[at].items.len());
        &self.nodes[at]
    }

    /// Calls `found` with the entities of each leaf that `area` reaches.
    pub fn search(&self, area: &Aabb, found: &mut impl FnMut(&[(EntityId, DVec3)])) {
        if self.nodes[ROOT].aabb.overlaps(area) {
            self.search_below(ROOT, area, found);
        }
    }

    fn search_below(
        &self,
        mut at: usize,
        area: &Aabb,
        found: &mut impl FnMut(&[(EntityId, DVec3)]),
    ) {
        let axes = self.fan_out() - 1;
        loop {
            let node = self.visit(at);
            let Some(first) = node.first_child else { return found(&node.items) };
            // An entity that is right on a border may be on either side of it.
            let lowest = node.corner(area.min) & axes;
            let straddled = area.max.cmpge(node.middle).bitmask() as usize & axes & !lowest;
            let mut others = straddled;
            while others != 0 {
                self.search_below(first + (lowest | others), area, found);
                others = (others - 1) & straddled;
            }
            at = first + lowest;
        }
    }

    /// Numbers the entities that [`Index::search`] would give, and calls `found` with those in
    /// `window` and the number of the first. It costs the window, however many there are, and
    /// returns how many that is.
    pub fn search_window(
        &self,
        area: &Aabb,
        window: &Range<usize>,
        found: &mut impl FnMut(usize, &[(EntityId, DVec3)]),
    ) -> usize {
        self.search_window_below((ROOT, 0), area, window, found)
    }

    fn search_window_below(
        &self,
        (at, passed): (usize, usize),
        area: &Aabb,
        window: &Range<usize>,
        found: &mut impl FnMut(usize, &[(EntityId, DVec3)]),
    ) -> usize {
        let node = self.visit(at);
        if !node.aabb.overlaps(area) {
            return passed;
        }
        let end = passed + node.count as usize;
        let wanted = window.start.max(passed)..window.end.min(end);
        match node.first_child {
            None if !wanted.is_empty() => {
                found(wanted.start, &node.items[wanted.start - passed..wanted.end - passed]);
                end
            }
            Some(first)
                if !(wanted.is_empty()
                    && area.contains(node.aabb.min)
                    && area.contains(node.aabb.max)) =>
            {
                let children = first..first + self.fan_out();
                children.fold(passed, |passed, at| {
                    self.search_window_below((at, passed), area, window, found)
                })
            }
            _ => end,
        }
    }

    /// Lowers `best` to the entity with the lowest rating, the lowest id among equals.
    ///
    /// Ratings grow with the distance from `origin`. `floor` gives the lowest that a box could
    /// hold, so that the search ends near what it finds.
    pub fn lowest(
        &self,
        origin: DVec3,
        floor: &impl Fn(&Aabb) -> Option<f64>,
        rate: &impl Fn(EntityId, DVec3) -> Option<f64>,
        best: &mut (f64, EntityId),
    ) {
        self.lowest_below(ROOT, origin, floor, rate, best);
    }

    fn lowest_below(
        &self,
        at: usize,
        origin: DVec3,
        floor: &impl Fn(&Aabb) -> Option<f64>,
        rate: &impl Fn(EntityId, DVec3) -> Option<f64>,
        best: &mut (f64, EntityId),
    ) {
        let node = self.visit(at);
        if node.count == 0 || floor(&node.aabb).is_none_or(|floor| floor > best.0) {
            return;
        }
        if let Some(first) = node.first_child {
            // The origin's own corner goes first, which lets the others be skipped.
            let own = node.corner(origin) % self.fan_out();
            for flip in 0..self.fan_out() {
                self.lowest_below(first + (own ^ flip), origin, floor, rate, best);
            }
        }
        let rated = node.items.iter().filter_map(|&(id, pos)| Some((rate(id, pos)?, id)));
        *best = rated.fold(*best, |best, one| {
            // Which is lower is too even a chance to branch on, but a tie is rare.
            if one.0 == best.0 {
                return (best.0, best.1.min(one.1));
            }
            select_unpredictable(one.0 < best.0, one, best)
        });
    }
}
