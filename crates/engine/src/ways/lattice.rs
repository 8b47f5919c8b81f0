//! The places at which a body can stand, one to a cell, and the links between neighbours.
//!
//! A cell is worked out when a search first comes to it, so a lattice has no edge and costs nothing
//! where nobody goes. A cell whose middle is in a wall has its place moved beside that wall, which
//! finds gaps that are much narrower than two cells. In 3D a cell is as high as the body, so it
//! holds at most one floor.
//!
//! A node's number depends on which searches came before, so it never decides anything. What a cell
//! cost to work out is kept with it, and is charged again each time that it is used.

use glam::{DVec2, DVec3, IVec2, IVec3};

use super::Target;
use super::terrain::{Terrain, is_spent};
use crate::EntityId;
use crate::order::{SortedMap, sort_by};
use crate::space::{Aabb, Solid};

pub(super) type Node = u32;
/// What a missing link leads to.
pub(super) const NOWHERE: Node = 0;

/// The lengths of links, in which 17 to 12 is nearly the root of 2.
pub(super) const SIDE: u32 = 12;
pub(super) const DIAGONAL: u32 = 17;
pub(super) const NEIGHBOURS: [(i32, i32); 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)];

/// What searching a cell costs, besides a share of what its links cost to work out. Only a share,
/// because they are nearly always known; the rest is the most that goes unpaid when they are not.
const VISIT_UNITS: usize = 4;
const SHARE: usize = 16;
/// On open ground in 2D the casts meet nothing, and take a fraction of the time that they count as.
const OPEN_SHARE: usize = 128;
const TILE: i32 = 16;
/// Nobody pays for forgetting cells, so beyond this many the whole lattice is dropped instead.
const MOST_FORGOTTEN: f64 = 4096.0;
/// Floors are mostly at round heights, so the layers' boundaries are not.
const LAYER_OFFSET: f64 = 0.37;
/// The furthest that a link goes up or down, in layers.
const CLIMB: i32 = 3;
/// How many cells from a goal's middle its approaches are looked for.
const WIDEST_GOAL: f64 = 24.0;
/// How many cells away a free place is looked for, if a goal is deep in a heap of walls.
const DEEPEST_GOAL: i32 = 6;

#[derive(Clone, Copy, Default)]
pub(super) struct Links {
    /// In the order of [`NEIGHBOURS`].
    pub to: [Node; 8],
    pub lengths: [u8; 8],
    /// The units for searching it; 0 until the links are known.
    pub price: u32,
    pub room: Room,
}

/// How much a body at a node has to mind.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Room {
    /// There is a clear way to the middle of every neighbour.
    Open,
    /// Some neighbours are missing or have been moved, but there is a clear way to each that is there.
    Edge,
    #[default]
    Tight,
}

#[derive(Clone, Copy, Default)]
struct Site {
    /// The third number is the layer.
    cell: IVec3,
    place: Option<DVec3>,
    /// What finding the place cost; 0 until it has been looked for.
    units: u32,
}

pub(super) struct Lattice {
    pub terrain: Terrain,
    /// Goes up whenever a link may have changed.
    pub version: u64,
    tiles: SortedMap<(i32, i32, i32), Box<[Node; (TILE * TILE) as usize]>>,
    sites: Vec<Site>,
    links: Vec<Links>,
}

/// The cells within `span` of one, in its layer.
fn square(middle: IVec3, span: i32) -> impl Iterator<Item = IVec3> {
    (-span..=span).flat_map(move |y| (-span..=span).map(move |x| middle + IVec3::new(x, y, 0)))
}

impl Lattice {
    pub fn new(terrain: Terrain) -> Lattice {
        let (sites, links) = (vec![Site::default()], vec![Links::default()]);
        Lattice { terrain, version: 0, tiles: SortedMap::default(), sites, links }
    }

    pub fn len(&self) -> usize {
        self.sites.len()
    }

    pub fn cell(&self, node: Node) -> IVec3 {
        self.sites[node as usize].cell
    }

    /// Of a node that a search was given or has come to.
    #[inline]
    pub fn place(&self, node: Node) -> DVec3 {
        self.sites[node as usize].place.expect("links lead only to places")
    }

    /// Forgets the cells that a change to the solid entities may bear on.
    pub fn set_solids(&mut self, solids: Vec<(EntityId, Solid)>) {
        let changed = self.terrain.set_solids(solids);
        self.version += u64::from(!changed.is_empty());
        // A cell's links depend on its neighbours' places, and those on what is in their scenes.
        let reach = DVec3::splat(self.terrain.margin() + self.terrain.cell);
        let corners = |area: &Aabb| [area.min - reach, area.max + reach].map(|at| self.column(at));
        let areas: Vec<[IVec2; 2]> = changed.iter().map(corners).collect();
        let size = |[low, high]: &[IVec2; 2]| (high - low + 1).as_dvec2().element_product();
        if areas.iter().map(size).sum::<f64>() > MOST_FORGOTTEN {
            self.tiles.clear();
            self.sites.truncate(1);
            self.links.truncate(1);
            return;
        }
        for [low, high] in areas {
            let (first, last) =
                (low.div_euclid(IVec2::splat(TILE)), high.div_euclid(IVec2::splat(TILE)));
            for x in first.x..=last.x {
                let tiles = self.tiles.range((x, first.y, i32::MIN)..=(x, last.y, i32::MAX));
                for node in tiles.flat_map(|(_, tile)| tile.iter().map(|node| *node as usize)) {
                    let column = self.sites[node].cell.truncate();
                    if column.clamp(low, high) == column {
                        (self.sites[node].units, self.links[node].price) = (0, 0);
                    }
                }
            }
        }
    }

    #[inline]
    fn column(&self, at: DVec3) -> IVec2 {
        (self.terrain.plan(at) / self.terrain.cell + 0.5).floor().as_ivec2()
    }

    fn middle(&self, cell: IVec3) -> DVec2 {
        cell.truncate().as_dvec2() * self.terrain.cell
    }

    fn layer_height(&self) -> f64 {
        (2.0 * self.terrain.half_height()).max(0.25)
    }

    /// The cell of a body whose centre is at a point.
    #[inline]
    pub fn cell_at(&self, at: DVec3) -> IVec3 {
        let feet = self.terrain.character.map(|how| at.dot(how.up) - self.terrain.half_height());
        let layer = feet.map_or(0.0, |feet| (feet / self.layer_height() + LAYER_OFFSET).floor());
        self.column(at).extend(layer as i32)
    }

    /// How many layers up or down the ground may be, so many cells from a point, least first.
    fn layers(&self, at: DVec3, cells: f64) -> impl Iterator<Item = IVec3> + use<> {
        let rise = self.terrain.character.map_or(DVec3::ZERO, |how| {
            let slope = (1.0 / (how.flattest_wall * how.flattest_wall) - 1.0).max(0.0).sqrt();
            how.up * (how.step_height + cells * self.terrain.cell * slope)
        });
        let [low, own, high] = [at - rise, at, at + rise].map(|at| self.cell_at(at).z);
        let steps = (0..=2 * CLIMB).map(|at| if at % 2 == 0 { at / 2 } else { -(at + 1) / 2 });
        steps.filter(move |step| (low..=high).contains(&(own + step))).map(|step| IVec3::Z * step)
    }

    /// A cell's node, if the body can stand in it.
    #[inline]
    pub fn node(&mut self, cell: IVec3, units: &mut usize) -> Option<Node> {
        if is_spent(*units) {
            return None;
        }
        let (tile, slot) = address(cell);
        let tile = self.tiles.entry(tile).or_insert_with(|| Box::new([NOWHERE; _]));
        if tile[slot] == NOWHERE {
            tile[slot] = self.sites.len() as Node;
            self.sites.push(Site { cell, ..Site::default() });
            self.links.push(Links::default());
        }
        let node = tile[slot];
        if self.sites[node as usize].units == 0 {
            self.sites[node as usize] = self.find_site(cell);
        }
        let site = &self.sites[node as usize];
        *units += site.units as usize;
        site.place.map(|_| node)
    }

    #[cold]
    fn find_site(&self, cell: IVec3) -> Site {
        let (terrain, middle, height) = (&self.terrain, self.middle(cell), self.layer_height());
        let top = terrain.raise(middle, (f64::from(cell.z) + 1.0 - LAYER_OFFSET) * height);
        let mut units = 0;
        let place = terrain.scene((top, top), None, &mut units).footing(top, height);
        let is_inside =
            |at: &DVec3| (terrain.plan(*at) - middle).abs().max_element() <= 0.51 * terrain.cell;
        Site { cell, place: place.filter(is_inside), units: units as u32 }
    }

    #[inline]
    pub fn links(&mut self, node: Node) -> &Links {
        if self.links[node as usize].price == 0 {
            self.links[node as usize] = self.find_links(node);
        }
        &self.links[node as usize]
    }

    /// A link can be followed both ways, so that one lattice serves searches from either end.
    #[cold]
    fn find_links(&mut self, node: Node) -> Links {
        let (cell, from, mut units) = (self.cell(node), self.place(node), 0);
        let mut candidates = Vec::with_capacity(NEIGHBOURS.len());
        for layer in self.layers(from, 1.5) {
            for (way, (x, y)) in NEIGHBOURS.into_iter().enumerate() {
                let other = self.node(cell + IVec3::new(x, y, 0) + layer, &mut units);
                candidates.extend(other.map(|other| (way, other)));
            }
        }
        let (terrain, mut links, mut plain) = (&self.terrain, Links::default(), 0);
        let (middle, mut is_tight) = (terrain.raise(self.middle(cell), 0.0), false);
        let mut scene = terrain.scene((middle, middle), None, &mut units);
        for (way, other) in candidates {
            if links.to[way] != NOWHERE {
                continue;
            }
            let to = self.place(other);
            let is_clear = scene.is_clear(from, to);
            is_tight |= !is_clear;
            if is_clear || scene.slips(from, to) {
                let least = if way < 4 { SIDE } else { DIAGONAL } + u32::from(!is_clear) * SIDE / 2;
                let length = from.distance(to) / terrain.cell * f64::from(SIDE) + 0.5;
                (links.to[way], links.lengths[way]) = (other, (length as u8).max(least as u8));
                let moved = terrain.plan(to) - self.middle(self.cell(other));
                plain += usize::from(is_clear && moved.length() < 1e-6);
            }
        }
        links.room = match is_tight {
            true => Room::Tight,
            false if plain == NEIGHBOURS.len() => Room::Open,
            false => Room::Edge,
        };
        let is_open = matches!(links.room, Room::Open) && terrain.character.is_none();
        links.price = (VISIT_UNITS + units / if is_open { OPEN_SHARE } else { SHARE }) as u32;
        links
    }

    /// The nodes within `span` cells of a point, nearest first.
    pub fn around(&mut self, at: DVec3, span: i32, units: &mut usize) -> Vec<Node> {
        let mut nodes = Vec::new();
        for layer in self.layers(at, 1.5) {
            let cells = square(self.cell_at(at) + layer, span);
            nodes.extend(cells.filter_map(|cell| self.node(cell, units)));
        }
        let distance = |node: &Node| self.place(*node).distance_squared(at);
        sort_by(&mut nodes, |a, b| distance(a).total_cmp(&distance(b)));
        nodes
    }

    /// The node by which a body at a point joins the lattice.
    pub fn entrance(&mut self, at: DVec3, units: &mut usize) -> Option<Node> {
        let leads = |lattice: &Lattice, node: Node, units: &mut usize| {
            lattice.terrain.scene((at, at), None, units).leads(at, lattice.place(node))
        };
        let own = self.node(self.cell_at(at), units).filter(|own| leads(self, *own, units));
        own.or_else(|| self.around(at, 1, units).into_iter().find(|node| leads(self, *node, units)))
    }

    /// The nearest place to a target at which the body fits.
    pub fn berth(&mut self, Target { at, entity }: Target, units: &mut usize) -> Target {
        let mut scene = self.terrain.scene((at, at), entity, units);
        let rest = scene.settle(at);
        if self.terrain.scene((rest, rest), entity, units).fits(rest) {
            return Target { at: rest, entity };
        }
        let nearest = self.around(at, DEEPEST_GOAL, units).first().copied();
        Target { at: nearest.map_or(at, |node| self.place(node)), entity }
    }

    /// The nodes from which a body heads straight for a berth: all round it, if it is solid.
    pub fn approaches(&mut self, Target { at, entity }: Target, units: &mut usize) -> Vec<Node> {
        let solid = entity.and_then(|id| self.terrain.solid(id)).map(Solid::aabb);
        let span = solid.map_or(1.0, |Aabb { min, max }| {
            let reach = self.terrain.plan(max - min).max_element() / 2.0 + self.terrain.margin();
            (reach / self.terrain.cell).min(WIDEST_GOAL)
        });
        let mut nodes = self.around(at, span as i32, units);
        nodes.retain(|node| {
            let from = self.place(*node);
            self.terrain.scene((from, at), entity, units).leads(from, at)
        });
        nodes
    }
}

/// A cell's tile, and its slot in that.
#[inline]
fn address(cell: IVec3) -> ((i32, i32, i32), usize) {
    let slot = cell.y.rem_euclid(TILE) * TILE + cell.x.rem_euclid(TILE);
    ((cell.x.div_euclid(TILE), cell.y.div_euclid(TILE), cell.z), slot as usize)
}
