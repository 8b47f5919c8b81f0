//! Geometry: the map's solids, moving through them, and finding entities by place.
//!
//! All of it works on three axes; a 2D game keeps the third at zero. It uses only the arithmetic
//! that IEEE 754 defines exactly, so every platform gets the same bits.

mod body;
mod hull;
mod index;
mod map;
mod nearest;
mod outline;
mod shape;
mod slide;
mod solid;
mod solids;
mod tree;
mod walk;

pub use body::{Body, Character, Region, turn};
pub use index::Index;
pub use map::Map;
pub use shape::{Aabb, Contact, Shape};
#[cfg(feature = "rules")]
pub(crate) use slide::worn;
pub use slide::{Obstacles, Slid, Touch};
pub use solid::Solid;
pub use solids::{Parts, Solids};
pub(crate) use tree::Tree;
