//! Converts a glTF scene: walks its nodes, and sorts them into solids, zones and spots.

mod accessor;
mod asset;
mod model;
mod surface;
mod zone;

use std::collections::BTreeSet;
use std::rc::Rc;

use glam::DAffine3;
use serde_json::Value;

use self::accessor::Accessor;
use self::asset::Asset;
use self::model::{Fault, Mesh, Node, compose, item};
use self::surface::{Surface, Tally};
use super::draft::{Draft, Origin, Shape, tidy3};
use super::files::File;
use super::role::Role;
use crate::error::Result;

pub(super) fn convert(file: &File) -> Result<Draft> {
    let asset = Asset::open(file)?;
    let document = &asset.document;
    let in_file = |fault| file.error(fault);
    let scene = item(&document.scenes, "scene", document.scene).map_err(in_file)?;
    let role = role_in(&scene.extras).map_err(|fault| file.error(format!("the scene: {fault}")))?;

    let mut walk = Walk {
        asset: &asset,
        joints: document.skins.iter().flat_map(|skin| &skin.joints).copied().collect(),
        draft: Draft::default(),
        walls: Surface::default(),
        tally: Tally::default(),
        spots: Vec::new(),
    };
    let outermost = Rc::new(role.clone().unwrap_or(Role::Solid));
    let roots = scene.nodes.iter().rev();
    let mut pending: Vec<_> =
        roots.map(|&it| (it, DAffine3::IDENTITY, outermost.clone())).collect();
    let mut is_visited = vec![false; document.nodes.len()];
    while let Some((index, outer, inherited)) = pending.pop() {
        let node = item(&document.nodes, "node", index).map_err(in_file)?;
        let origin: Origin = match node.name.as_str() {
            "" => format!("node {index}").into(),
            name => format!("the object {name:?}").into(),
        };
        if std::mem::replace(&mut is_visited[index], true) {
            return Err(file.error(format!("{origin} is its own ancestor, or has two parents")));
        }
        let transform = outer * node.transform();
        let role = walk.node(index, transform, inherited, &origin);
        let role = role.map_err(|fault| file.error(format!("{origin}: {fault}")))?;
        pending.extend(node.children.iter().rev().map(|&child| (child, transform, role.clone())));
    }

    let draft = walk.finish().map_err(in_file)?;
    if !draft.has_solids() && role != Some(Role::NotSolid) {
        return Err(file.error("nothing in the map is solid").remedy(
            "export the level's meshes too; for open space, set `collides` to false on the scene",
        ));
    }
    Ok(draft)
}

struct Walk<'a> {
    asset: &'a Asset,
    joints: BTreeSet<usize>,
    draft: Draft,
    walls: Surface,
    tally: Tally,
    /// The node's whole name, the spot's name, and where it is.
    spots: Vec<(&'a str, String, [f64; 3])>,
}

impl<'a> Walk<'a> {
    /// Adds a node, and gives the role that its children inherit.
    fn node(
        &mut self,
        index: usize,
        transform: DAffine3,
        inherited: Rc<Role>,
        origin: &Origin,
    ) -> Fault<Rc<Role>> {
        let document = &self.asset.document;
        let node = &document.nodes[index];
        let mesh = node.mesh.map(|mesh| item(&document.meshes, "mesh", mesh)).transpose()?;
        let (name, by_name) = read_name(&node.name);
        let by_mesh = mesh.map(|mesh| role_in(&mesh.extras)).transpose()?.flatten();
        let own = role_in(&node.extras)?.or(by_name).or(by_mesh).map(|role| match role {
            Role::Zone(None) => Role::Zone(Some(name.to_owned())),
            Role::Spot(None) => Role::Spot(Some(name.to_owned())),
            role => role,
        });
        let is_marked = own.is_some();
        let role = own.map_or(inherited, Rc::new);
        let is_empty = mesh.is_none()
            && node.children.is_empty()
            && node.camera.is_none()
            && node.extensions.light.is_none()
            && !self.joints.contains(&index);

        match (&*role, mesh) {
            (Role::Spot(given), _) if is_marked => {
                self.spot(node, given.as_deref().unwrap_or(name), transform)?;
                // What hangs from a spot only shows where it is.
                return Ok(Rc::new(Role::NotSolid));
            }
            (Role::Zone(given), None) if is_empty && is_marked => {
                self.draft.add(
                    given.as_deref().or(Some(name)),
                    zone::of_empty(transform)?,
                    origin,
                )?;
            }
            (Role::Zone(given), Some(mesh)) => {
                for instance in self.instances(node, transform)? {
                    let mut surface = Surface::default();
                    add_mesh(self.asset, node, mesh, instance, &mut surface, &mut self.tally)?;
                    for shape in zone::of_mesh(&surface, instance)? {
                        self.draft.add(given.as_deref().or(Some(name)), shape, origin)?;
                    }
                }
            }
            // Bones place a skinned mesh, and it is there to move.
            (Role::Solid, Some(mesh)) if node.skin.is_none() => {
                for instance in self.instances(node, transform)? {
                    add_mesh(self.asset, node, mesh, instance, &mut self.walls, &mut self.tally)?;
                }
            }
            _ if is_empty && !name.is_empty() => self.spot(node, name, transform)?,
            _ => {}
        }
        Ok(role)
    }

    fn spot(&mut self, node: &'a Node, name: &str, transform: DAffine3) -> Fault<()> {
        for instance in self.instances(node, transform)? {
            self.spots.push((&node.name, name.to_owned(), tidy3(instance.translation)));
        }
        Ok(())
    }

    /// Each place where the node is drawn.
    fn instances(&mut self, node: &Node, transform: DAffine3) -> Fault<Vec<DAffine3>> {
        let Some(instancing) = &node.extensions.instancing else { return Ok(vec![transform]) };
        let (asset, index) = (self.asset, |name: &str| instancing.attributes.get(name).copied());
        let at = index("TRANSLATION").map(|it| Accessor::<3>::new(asset, it)).transpose()?;
        let turn = index("ROTATION").map(|it| Accessor::<4>::new(asset, it)).transpose()?;
        let scale = index("SCALE").map(|it| Accessor::<3>::new(asset, it)).transpose()?;
        let counts =
            at.iter().chain(&scale).map(|it| it.count).chain(turn.iter().map(|it| it.count));
        let count = counts.max().unwrap_or(1);
        self.tally.add(count as usize)?;
        let instances = (0..count).map(|copy| {
            let at = at.as_ref().map(|it| it.get(copy)).transpose()?.unwrap_or_default();
            let turn = turn.as_ref().map(|it| it.get(copy)).transpose()?;
            let scale = scale.as_ref().map(|it| it.get(copy)).transpose()?;
            Ok(transform * compose(at, turn, scale))
        });
        instances.collect()
    }

    fn finish(mut self) -> Fault<Draft> {
        // An exporter's order is its own affair; an author sees `start`, `start.001` and so on.
        self.spots.sort_by_key(|(whole_name, ..)| *whole_name);
        for (_, name, at) in &self.spots {
            self.draft.spot(name, at)?;
        }
        let Surface { points, triangles, .. } = self.walls;
        if !triangles.is_empty() {
            self.draft.add(None, Shape::Mesh { points, triangles }, &"the scene".into())?;
        }
        Ok(self.draft)
    }
}

fn add_mesh(
    asset: &Asset,
    node: &Node,
    mesh: &Mesh,
    transform: DAffine3,
    surface: &mut Surface,
    tally: &mut Tally,
) -> Fault<()> {
    let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
    mesh.primitives.iter().try_for_each(|it| surface.add(asset, it, weights, transform, tally))
}

/// Blender exports custom properties as extras.
fn role_in(extras: &Value) -> Fault<Option<Role>> {
    Role::from_properties(|name| {
        let found = extras.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value)
    })
}

/// A node's name without its ending, and the role that the ending gives.
fn read_name(name: &str) -> (&str, Option<Role>) {
    let name = without_copy_number(name.trim());
    let Some((stem, ending)) = name.rsplit_once('-') else { return (name, None) };
    let role = match ending.to_ascii_lowercase().as_str() {
        "col" | "colonly" => Role::Solid,
        "nocol" => Role::NotSolid,
        "zone" => Role::Zone(None),
        "spot" => Role::Spot(None),
        _ => return (name, None),
    };
    (without_copy_number(stem), Some(role))
}

/// Blender keeps names apart by adding `.001`, `.002` and so on.
fn without_copy_number(name: &str) -> &str {
    let is_number = |text: &str| text.len() >= 3 && text.bytes().all(|byte| byte.is_ascii_digit());
    name.rsplit_once('.').filter(|(_, end)| is_number(end)).map_or(name, |(stem, _)| stem)
}
