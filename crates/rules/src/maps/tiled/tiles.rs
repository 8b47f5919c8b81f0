//! Tilesets and templates: which tile a gid means, where Tiled draws it, and what role it has.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2, Vec2Swizzles};

use super::figure::{Figure, Form};
use super::model::{self, Object, Template, Tile, Tileset};
use crate::error::Result;
use crate::maps::files::File;
use crate::maps::role::Role;

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// A fourth flag turns hexagons, and may be left over in any map.
const TILE_NUMBER: u32 = (1 << 28) - 1;

/// The tilesets of a map or a template, by the first gid of each.
#[derive(Default)]
pub(super) struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

/// Reads each of the files that a map refers to once.
#[derive(Default)]
pub(super) struct Library {
    tilesets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<String, Rc<(Object, Tilesets)>>,
}

impl Library {
    pub fn tilesets(&mut self, file: &File, entries: Vec<Tileset>) -> Result<Tilesets> {
        let mut tilesets = Tilesets::default();
        for entry in entries {
            let first = entry.firstgid;
            let tileset = match &entry.source {
                None => prepare(file, entry)?,
                // The markers for automapping are built into Tiled, and have no file.
                Some(source) if source.starts_with(":/") || source.starts_with("qrc:") => {
                    Rc::default()
                }
                Some(source) => {
                    let file = file.beside("tileset", source)?;
                    if !self.tilesets.contains_key(&file.name) {
                        let tileset = prepare(&file, model::read(&file, "tileset")?)?;
                        self.tilesets.insert(file.name.clone(), tileset);
                    }
                    Rc::clone(&self.tilesets[&file.name])
                }
            };
            tilesets.0.insert(first, tileset);
        }
        Ok(tilesets)
    }

    /// A template's object, and the tileset that its gid counts in.
    pub fn template(&mut self, map: &File, source: &str) -> Result<Rc<(Object, Tilesets)>> {
        if !self.templates.contains_key(source) {
            let file = map.beside("template", source)?;
            let Template { tileset, object } = model::read(&file, "template")?;
            let tilesets = self.tilesets(&file, Vec::from_iter(tileset))?;
            self.templates.insert(source.to_owned(), Rc::new((object, tilesets)));
        }
        Ok(Rc::clone(&self.templates[source]))
    }

    pub fn into_tileset_names(self) -> Vec<String> {
        self.tilesets.into_keys().collect()
    }
}

fn prepare(file: &File, mut tileset: Tileset) -> Result<Rc<Tileset>> {
    if tileset.tilewidth.is_none() || tileset.tileheight.is_none() {
        return Err(file.error("a tileset must have `tilewidth` and `tileheight`"));
    }
    if tileset.tileproperties.is_some() {
        return Err(file
            .error("this JSON is from before Tiled 1.2")
            .remedy("open it in a current version of Tiled, and save it again"));
    }
    tileset.tiles.sort_by_key(|tile| tile.id);
    // A tile's shapes may be instances of templates too.
    for object in tileset.tiles.iter_mut().flat_map(|tile| &mut tile.objectgroup.objects) {
        if let Some(source) = &object.template {
            let template: Template = model::read(&file.beside("template", source)?, "template")?;
            *object = object.over(&template.object);
        }
    }
    Ok(Rc::new(tileset))
}

impl Tilesets {
    /// Nothing for an empty cell.
    pub fn get(&self, gid: u32) -> std::result::Result<Option<Placed<'_>>, String> {
        let number = gid & TILE_NUMBER;
        if number == 0 {
            return Ok(None);
        }
        let found = self.0.range(..=number).next_back();
        let (first, tileset) = found.ok_or_else(|| format!("no tileset has the tile {number}"))?;
        let id = number - first;
        let index = tileset.tiles.binary_search_by_key(&id, |tile| tile.id);
        Ok(Some(Placed { gid, id, tileset, tile: index.ok().map(|index| &tileset.tiles[index]) }))
    }
}

/// A tile as a cell or an object shows it.
pub(super) struct Placed<'t> {
    gid: u32,
    id: u32,
    tileset: &'t Tileset,
    /// A tileset lists only the tiles that have something to say.
    tile: Option<&'t Tile>,
}

impl Placed<'_> {
    pub fn describe(&self) -> String {
        format!("tile {} of the tileset {:?}", self.id, self.tileset.name)
    }

    pub fn class(&self) -> &str {
        self.tile.map_or("", |tile| tile.class.trim())
    }

    fn shapes(&self) -> &[Object] {
        self.tile.map_or(&[], |tile| &tile.objectgroup.objects)
    }

    /// A layer that is marked as anything but solid overrules solid tiles, so that the same tiles
    /// can be painted as a backdrop.
    pub fn role(&self, layer: Option<&Role>) -> std::result::Result<Role, String> {
        let own = self.tile.map(|tile| tile.properties.role(&[&tile.class])).transpose();
        let own = own.map_err(|fault| format!("{}: {fault}", self.describe()))?.flatten();
        let shared = self.tileset.properties.role(&[&self.tileset.class]);
        let shared = shared.map_err(|fault| format!("tileset {:?}: {fault}", self.tileset.name))?;
        Ok(match (own.or(shared), layer) {
            (Some(role @ (Role::Zone(_) | Role::Spot(_))), _) => role,
            (Some(role), None | Some(Role::Solid)) => role,
            (_, Some(role)) => role.clone(),
            (None, None) if self.shapes().is_empty() => Role::NotSolid,
            (None, None) => Role::Solid,
        })
    }

    /// The tile's collision shapes as `drawn`, or else `whole`, each with its role.
    pub fn parts(
        &self,
        role: Role,
        drawn: DAffine2,
        whole: Figure,
    ) -> std::result::Result<Vec<(Role, Figure)>, String> {
        let mut parts = Vec::new();
        for object in self.shapes() {
            let figure = Figure::of(object).within(drawn);
            let own = object.properties.role(&[]);
            match own.map_err(|fault| format!("a shape of {}: {fault}", self.describe()))? {
                Some(Role::Solid) | None if matches!(figure.form, Form::Point) => {}
                Some(Role::Solid) | None => parts.push((role.clone(), figure)),
                Some(own) => parts.push((own, figure)),
            }
        }
        if parts.is_empty() || matches!(role, Role::Spot(_)) {
            parts = vec![(role, whole)];
        }
        Ok(parts)
    }

    pub fn size(&self) -> DVec2 {
        let width = self.tile.and_then(|tile| tile.width.or(tile.imagewidth));
        let height = self.tile.and_then(|tile| tile.height.or(tile.imageheight));
        let sides = [width.or(self.tileset.tilewidth), height.or(self.tileset.tileheight)];
        DVec2::from(sides.map(Option::unwrap_or_default)).max(DVec2::ONE)
    }

    /// From the tile's pixels to those of a cell. A tile of another size than the cell shares its
    /// bottom left corner.
    pub fn in_cell(&self, cell: DVec2) -> DAffine2 {
        let frame = if self.tileset.tilerendersize == "grid" { cell } else { self.size() };
        let turned = if self.gid & FLIPPED_DIAGONALLY == 0 { frame } else { frame.yx() };
        self.drawn(frame, DVec2::new(turned.x / 2.0, cell.y - turned.y / 2.0))
    }

    /// The top left corner of a tile object of this size, from its position.
    pub fn corner(&self, size: DVec2) -> DVec2 {
        let anchor = match self.tileset.objectalignment.as_str() {
            "topleft" => (0.0, 0.0),
            "top" => (0.5, 0.0),
            "topright" => (1.0, 0.0),
            "left" => (0.0, 0.5),
            "center" => (0.5, 0.5),
            "right" => (1.0, 0.5),
            "bottom" => (0.5, 1.0),
            "bottomright" => (1.0, 1.0),
            _ => (0.0, 1.0),
        };
        -size * DVec2::from(anchor)
    }

    /// From the tile's pixels to a space in which it fills a `frame` around `centre`.
    pub fn drawn(&self, frame: DVec2, centre: DVec2) -> DAffine2 {
        let mut scale = frame / self.size();
        if self.tileset.fillmode == "preserve-aspect-fit" {
            scale = DVec2::splat(scale.min_element());
        }
        let sign = |flag: u32| if self.gid & flag == 0 { 1.0 } else { -1.0 };
        let flips = DMat2::from_diagonal(DVec2::new(sign(FLIPPED_ACROSS), sign(FLIPPED_DOWN)));
        let axes = match self.gid & FLIPPED_DIAGONALLY {
            0 => DMat2::IDENTITY,
            _ => DMat2::from_cols(DVec2::Y, DVec2::X),
        };
        let offset = DVec2::new(self.tileset.tileoffset.x, self.tileset.tileoffset.y) * scale;
        DAffine2::from_mat2_translation(flips * axes * DMat2::from_diagonal(scale), centre + offset)
            * DAffine2::from_translation(-self.size() / 2.0)
    }
}
