//! Geometry: the map's solids, moving through them, and finding entities by place.
//!
//! All of it works on three axes; a 2D game keeps the third at zero. It uses only the arithmetic
//! that IEEE 754 defines exactly, so every platform gets the same bits.

mod index;
mod map;
mod shape;
mod slide;

pub(crate) use index::Index;
pub use map::{Map, Solid};
pub use shape::{Aabb, Contact, Shape};
pub use slide::Slid;
