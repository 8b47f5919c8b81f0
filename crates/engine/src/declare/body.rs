//! Reading a kind's `body`.

use glam::DVec3;

use super::json::{Node, Result};
use super::map::SMALLEST;
use crate::limits::{COORDINATE, REGIONS};
use crate::space::{Body, Character, Region, Shape};

const SHAPES: [&str; 4] = ["circle", "sphere", "box", "capsule"];
const OPTIONS: [&str; 6] = ["solid", "turns", "character", "regions", "move", "maxSpeed"];

pub(super) fn read(node: &Node, dimensions: u8) -> Result<Body> {
    node.only(&[&SHAPES[..], &OPTIONS].concat())?;
    let shape = shape(node, dimensions)?;
    let solid = node.get("solid").flag()?;
    if solid && shape.is_none() {
        return node.get("solid").error("needs a shape, such as `box`");
    }
    let regions = node.get("regions").members()?;
    if regions.len() > REGIONS {
        return node.get("regions").error(format!("may have at most {REGIONS} names"));
    }
    Ok(Body {
        shape: shape.unwrap_or(Shape::POINT),
        solid,
        turns: node.get("turns").flag()?,
        character: character(&node.get("character"), dimensions)?,
        regions: regions.iter().map(|(_, node)| region(node, dimensions)).collect::<Result<_>>()?,
    })
}

/// The `maxSpeed` of a body that its player's browser moves.
pub(super) fn claimed_speed(node: &Node, player: bool) -> Result<Option<f64>> {
    match (node.get("move").is_second_of(["step", "owner"])?, node.get("maxSpeed").given()) {
        (false, None) => Ok(None),
        (false, Some(speed)) => speed.error("needs `move: 'owner'`; a step sets its own speed"),
        (true, _) if !player => node.get("move").error("needs `player: true` on the kind"),
        (true, _) => node.get("maxSpeed").number(SMALLEST, COORDINATE).map(Some),
    }
}

fn shape(node: &Node, dimensions: u8) -> Result<Option<Shape>> {
    let mut given = SHAPES.into_iter().filter_map(|name| Some((name, node.get(name).given()?)));
    let Some((name, size)) = given.next() else { return Ok(None) };
    if let Some((other, _)) = given.next() {
        return node.error(format!("must be a {name} or a {other}, not both"));
    }
    let length = |node: Node| node.number(SMALLEST, COORDINATE);
    Ok(Some(match (name, dimensions) {
        ("circle", 3) => return size.error("is for 2D games; write `sphere`"),
        ("sphere", 2) => return size.error("needs `dimensions: 3`; in 2D, write `circle`"),
        ("box", _) => Shape { half: size.point(dimensions, SMALLEST)? / 2.0, radius: 0.0 },
        ("capsule", _) => {
            size.only(&["radius", "height"])?;
            let (radius, height) = (length(size.get("radius"))?, length(size.get("height"))?);
            if height < 2.0 * radius {
                return size
                    .get("height")
                    .error("includes both caps, so it is at least twice the radius");
            }
            Shape { half: DVec3::Y * (height / 2.0 - radius), radius }
        }
        _ => Shape { half: DVec3::ZERO, radius: length(size)? },
    }))
}

fn region(node: &Node, dimensions: u8) -> Result<Region> {
    node.only(&[&["at"][..], &SHAPES].concat())?;
    let Some(shape) = shape(node, dimensions)? else {
        return node.error("needs a shape, such as `box`");
    };
    let at = node.get("at").given().map(|at| at.point(dimensions, -COORDINATE)).transpose()?;
    Ok(Region { at: at.unwrap_or_default(), shape })
}

fn character(node: &Node, dimensions: u8) -> Result<Option<Character>> {
    if node.value.is_object() {
        node.only(&["stepHeight", "maxSlope", "up"])?;
    } else if !node.flag()? {
        return Ok(None);
    }
    if dimensions == 2 && node.get("up").given().is_none() {
        return node.error("must say which way is up in 2D: `{ up: '-y' }` if y grows down the screen, else `{ up: '+y' }`");
    }
    let Ok(max_slope) = node.get("maxSlope").number_or(0.87, 0.0, 1.4) else {
        return node.get("maxSlope").expected("radians from 0 to 1.4");
    };
    Ok(Some(Character {
        up: if node.get("up").is_second_of(["+y", "-y"])? { DVec3::NEG_Y } else { DVec3::Y },
        step_height: node.get("stepHeight").number_or(0.3, 0.0, COORDINATE)?,
        // Ground that was modelled at exactly the limit is still ground once it has been rounded.
        flattest_wall: libm::cos(max_slope) - 1e-5,
    }))
}
