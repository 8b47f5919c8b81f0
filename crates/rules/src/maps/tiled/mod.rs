//! Converts a Tiled map: sorts the tiles and objects of its layers into solids, zones and spots.

mod cells;
mod figure;
mod merge;
mod model;
mod tiles;
mod xml;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{DAffine2, DVec2};

use self::figure::{Figure, Form};
use self::merge::Rectangles;
use self::model::{Data, Layer, Map, Object};
use self::tiles::{Library, Tilesets};
use super::draft::{Bounds, Draft, Origin, Shape, tidy2};
use super::files::File;
use super::role::{Role, flag};
use crate::error::Result;

/// In all layers together. A few kilobytes of compressed data can claim any number.
const MAX_CELLS: u64 = 32_000_000;
/// Before neighbours are merged.
const MAX_TILE_SHAPES: usize = 8_000_000;

/// What is wrong, to follow the name of the layer or object.
type Fault<T> = std::result::Result<T, String>;

/// The map, and the names of its tileset files.
pub(super) fn convert(file: &File) -> Result<(Draft, Vec<String>)> {
    let mut map: Map = model::read(file, "map")?;
    if map.orientation != "orthogonal" {
        return Err(file
            .error(format!("the map is {:?}, and only orthogonal maps load", map.orientation))
            .remedy("draw the walls on an orthogonal map; a view may project it as it likes"));
    }
    let in_map = |fault| file.error(format!("the map: {fault}"));
    let cell = DVec2::new(map.tilewidth, map.tileheight);
    let to_metres =
        DAffine2::from_scale(DVec2::splat(pixels_per_metre(&map).map_err(in_map)?.recip()));
    let role = map.properties.role(&[]).map_err(in_map)?;
    let is_bounded = map.properties.get("bounds").map_or(Ok(true), |value| flag("bounds", value));

    let mut library = Library::default();
    let tilesets = library.tilesets(file, std::mem::take(&mut map.tilesets))?;
    let mut output = Output::default();
    if is_bounded.map_err(in_map)? && !map.infinite {
        let pixels = cell * DVec2::new(map.width.into(), map.height.into());
        output
            .draft
            .bound(Bounds { min: [0.0; 2], max: tidy2(to_metres.transform_point2(pixels)) });
    }
    let mut walk = Walk { file, tilesets: &tilesets, library, cell, cells: 0, output };
    walk.layers(&map.layers, to_metres, role.as_ref())?;

    let draft = walk.output.finish().map_err(|fault| file.error(fault))?;
    if !draft.has_solids() && role != Some(Role::NotSolid) {
        return Err(file.error("nothing in the map is solid").remedy(
            "give tiles, objects or a layer the property `collides`, or call a layer \"Walls\"; \
             for an open field, set `collides` to false on the map",
        ));
    }
    Ok((draft, walk.library.into_tileset_names()))
}

fn pixels_per_metre(map: &Map) -> Fault<f64> {
    if map.tilewidth <= 0.0 || map.tileheight <= 0.0 {
        return Err("its tiles must have a width and a height".to_owned());
    }
    let spellings = ["pixelsPerMetre", "pixelsPerMeter"];
    let Some(value) = spellings.into_iter().find_map(|name| map.properties.get(name)) else {
        return Ok(map.tilewidth);
    };
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number
        .filter(|&pixels| pixels > 0.0 && pixels.is_finite())
        .ok_or_else(|| format!("its property `pixelsPerMetre` must be above 0, not {value}"))
}

struct Walk<'w> {
    file: &'w File<'w>,
    tilesets: &'w Tilesets,
    library: Library,
    /// In pixels.
    cell: DVec2,
    cells: u64,
    output: Output,
}

/// A layer, with what it takes from the groups around it.
struct Scope<'l> {
    layer: &'l Layer,
    to_metres: DAffine2,
    role: Option<&'l Role>,
}

/// A part of a tile, worked out once for all the cells of a layer that show it.
struct Stamp {
    role: Role,
    figure: Figure,
    upright: Option<[DVec2; 2]>,
    name: String,
    origin: Origin,
}

impl Walk<'_> {
    fn layers(&mut self, layers: &[Layer], outer: DAffine2, role: Option<&Role>) -> Result<()> {
        let file = self.file;
        for layer in layers {
            let in_layer = |fault| file.error(format!("the layer {:?}: {fault}", layer.name));
            let own = layer.properties.role(&[&layer.class, &layer.name]).map_err(in_layer)?;
            let offset = DAffine2::from_translation(DVec2::new(layer.offsetx, layer.offsety));
            let scope = Scope { layer, to_metres: outer * offset, role: own.as_ref().or(role) };

            self.tiles(&scope).map_err(in_layer)?;
            for object in &layer.objects {
                self.instance(&scope, object)?;
            }
            self.layers(&layer.layers, scope.to_metres, scope.role)?;
        }
        Ok(())
    }

    fn tiles(&mut self, scope: &Scope) -> Fault<()> {
        let Layer { data, chunks, width, height, .. } = scope.layer;
        let whole = data.iter().map(|data| (data, 0, 0, *width, *height));
        let chunks = chunks.iter().map(|it| (&it.data, it.x, it.y, it.width, it.height));
        let mut stamps = BTreeMap::new();
        let cell = scope.to_metres.transform_vector2(self.cell);
        for (data, left, top, width, height) in whole.chain(chunks) {
            let gids = self.decode(scope.layer, data, u64::from(width) * u64::from(height))?;
            for (index, gid) in (0..).zip(gids).filter(|&(_, gid)| gid != 0) {
                let stamps = match stamps.entry(gid) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => new.insert(self.stamps(scope, gid)?),
                };
                for stamp in stamps {
                    let column = f64::from(left) + f64::from(index % width);
                    let row = f64::from(top) + f64::from(index / width);
                    self.output.stamp(stamp, cell * DVec2::new(column, row))?;
                }
            }
        }
        Ok(())
    }

    fn decode(&mut self, layer: &Layer, data: &Data, count: u64) -> Fault<Vec<u32>> {
        self.cells = self.cells.saturating_add(count);
        if self.cells > MAX_CELLS {
            return Err(format!("the map's layers have more than {MAX_CELLS} cells"));
        }
        cells::decode(layer, data, count as usize)
    }

    /// What the tile adds to the map in the layer's first cell.
    fn stamps(&self, scope: &Scope, gid: u32) -> Fault<Vec<Stamp>> {
        let Some(tile) = self.tilesets.get(gid)? else { return Ok(Vec::new()) };
        let (drawn, whole) = (tile.in_cell(self.cell), Figure::rectangle(self.cell));
        let parts = tile.parts(tile.role(scope.role)?, drawn, whole)?;
        let parts = parts.into_iter().filter(|(role, _)| *role != Role::NotSolid);
        let stamps = parts.map(|(role, figure)| {
            let figure = figure.within(scope.to_metres);
            let name = first_named([tile.class(), &scope.layer.name]).to_owned();
            Stamp { role, upright: figure.upright(), figure, name, origin: tile.describe().into() }
        });
        Ok(stamps.collect())
    }

    fn instance(&mut self, scope: &Scope, object: &Object) -> Result<()> {
        let template = object.template.as_ref();
        let template = template.map(|name| self.library.template(self.file, name)).transpose()?;
        let (object, tilesets) = match template.as_deref() {
            Some((base, own)) if object.gid.is_none() => (&object.over(base), own),
            Some((base, _)) => (&object.over(base), self.tilesets),
            None => (object, self.tilesets),
        };
        let origin = format!("object {} in the layer {:?}", object.id, scope.layer.name).into();
        let added = self.output.object(scope, object, tilesets, &origin);
        added.map_err(|fault| self.file.error(format!("{origin}: {fault}")))
    }
}

fn first_named<const N: usize>(names: [&str; N]) -> &str {
    names.into_iter().map(str::trim).find(|name| !name.is_empty()).unwrap_or_default()
}

#[derive(Default)]
struct Output {
    draft: Draft,
    walls: Rectangles,
    zones: BTreeMap<String, Rectangles>,
    stamped: usize,
}

impl Output {
    fn object(
        &mut self,
        scope: &Scope,
        object: &Object,
        tilesets: &Tilesets,
        origin: &Origin,
    ) -> Fault<()> {
        if object.text.is_some() {
            return Ok(());
        }
        let [name, class] = object.labels();
        let own = object.properties.role(&[class, name])?;

        let Some(tile) = tilesets.get(object.gid.unwrap_or_default())? else {
            let figure = Figure::of(object).within(scope.to_metres);
            let role = match (own.as_ref().or(scope.role), &figure.form) {
                (Some(role @ Role::Spot(_)), _) => role,
                (_, Form::Point) | (None | Some(Role::NotSolid), Form::Polyline(_)) => {
                    &Role::Spot(None)
                }
                (None | Some(Role::NotSolid), _) => &Role::Zone(None),
                (Some(role), _) => role,
            };
            return self.add(role, &figure, first_named([name, class, &scope.layer.name]), origin);
        };

        let given = DVec2::new(object.width.unwrap_or_default(), object.height.unwrap_or_default());
        let size = DVec2::select(given.cmpeq(DVec2::ZERO), tile.size(), given);
        let drawn = tile.drawn(size, tile.corner(size) + size / 2.0);
        let role = match own.map_or_else(|| tile.role(scope.role), Ok)? {
            Role::NotSolid => Role::Spot(None),
            role => role,
        };
        let name = first_named([name, class, tile.class(), &scope.layer.name]);
        let to_metres = scope.to_metres * figure::pose(object);
        for (role, part) in tile.parts(role, drawn, Figure::rectangle(tile.size()).within(drawn))? {
            self.add(&role, &part.within(to_metres), name, origin)?;
        }
        Ok(())
    }

    fn stamp(&mut self, stamp: &Stamp, shift: DVec2) -> Fault<()> {
        self.stamped += 1;
        if self.stamped > MAX_TILE_SHAPES {
            return Err(format!("the map's tiles have more than {MAX_TILE_SHAPES} shapes"));
        }
        match (&stamp.role, stamp.upright) {
            (Role::Solid, Some([min, max])) => self.walls.add(min + shift, max + shift),
            (Role::Zone(name), Some([min, max])) => {
                let zone = self.zones.entry(name.as_ref().unwrap_or(&stamp.name).clone());
                zone.or_default().add(min + shift, max + shift);
            }
            (role, _) => {
                let figure = stamp.figure.clone().within(DAffine2::from_translation(shift));
                self.add(role, &figure, &stamp.name, &stamp.origin)?;
            }
        }
        Ok(())
    }

    /// `name` is for a zone or a spot whose role has none.
    fn add(&mut self, role: &Role, figure: &Figure, name: &str, origin: &Origin) -> Fault<()> {
        match (role, figure.shape()) {
            (Role::Spot(given), _) => {
                let name = given.as_deref().unwrap_or(name);
                figure.spots().into_iter().try_for_each(|at| self.draft.spot(name, &tidy2(at)))
            }
            (Role::NotSolid, _) | (_, None) => Ok(()),
            (Role::Solid, Some(shape)) => self.draft.add(None, shape, origin),
            (Role::Zone(_), Some(Shape::Polyline { .. })) => {
                Err("it has no area, so it cannot be a zone".to_owned())
            }
            (Role::Zone(given), Some(shape)) => {
                self.draft.add(Some(given.as_deref().unwrap_or(name)), shape, origin)
            }
        }
    }

    fn finish(mut self) -> Fault<Draft> {
        let origin = "a block of tiles".into();
        let zones = self.zones.into_iter().map(|(name, zone)| (Some(name), zone));
        for (zone, rectangles) in [(None, self.walls)].into_iter().chain(zones) {
            for shape in rectangles.merged() {
                self.draft.add(zone.as_deref(), shape, &origin)?;
            }
        }
        Ok(self.draft)
    }
}
