//! Reads an accessor's elements in place, so that the work done depends on the triangles that are
//! taken and not on the counts that a file claims.

use super::asset::Asset;
use super::model::{Fault, item};

/// Elements of `N` numbers each.
pub(super) struct Accessor<'a, const N: usize> {
    pub count: u32,
    /// Without it, elements are zero.
    base: Option<Run<'a, N>>,
    /// The elements that differ from the base, in order, and their values.
    sparse: Option<(Run<'a, 1>, Run<'a, N>)>,
}

impl<'a, const N: usize> Accessor<'a, N> {
    pub fn new(asset: &'a Asset, index: usize) -> Fault<Self> {
        let accessor = item(&asset.document.accessors, "accessor", index)?;
        let shape = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        if accessor.shape != shape {
            return Err(format!("accessor {index} must be a {shape}, not {:?}", accessor.shape));
        }
        let component = Component::new(accessor.component_type, accessor.normalized)?;
        let run = |view, offset, count| Run::new(asset, view, offset, count, component);
        let base = accessor.buffer_view.map(|view| run(view, accessor.byte_offset, accessor.count));
        let sparse = accessor.sparse.as_ref().map(|sparse| {
            let (at, values) = (&sparse.indices, &sparse.values);
            let whole = Component::new(at.component_type, false)?;
            let at = Run::new(asset, at.buffer_view, at.byte_offset, sparse.count, whole)?;
            Fault::Ok((at, run(values.buffer_view, values.byte_offset, sparse.count)?))
        });
        Ok(Self { count: accessor.count, base: base.transpose()?, sparse: sparse.transpose()? })
    }

    pub fn get(&self, index: u32) -> Fault<[f64; N]> {
        if index >= self.count {
            return Err(format!("the index {index} is out of range: there are {}", self.count));
        }
        if let Some((changed, values)) = &self.sparse {
            let (mut low, mut high) = (0, changed.count);
            while low < high {
                let middle = low.midpoint(high);
                match (changed.get(middle)[0] as u32).cmp(&index) {
                    std::cmp::Ordering::Less => low = middle + 1,
                    std::cmp::Ordering::Greater => high = middle,
                    std::cmp::Ordering::Equal => return Ok(values.get(middle)),
                }
            }
        }
        Ok(self.base.as_ref().map_or([0.0; N], |base| base.get(index)))
    }
}

/// Evenly spaced elements, all of which lie within `bytes`.
struct Run<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    count: u32,
    component: Component,
}

impl<'a, const N: usize> Run<'a, N> {
    fn new(
        asset: &'a Asset,
        view: usize,
        offset: u32,
        count: u32,
        component: Component,
    ) -> Fault<Self> {
        let (bytes, stride) = asset.view(view)?;
        let size = N * component.bytes;
        let stride = stride.filter(|&stride| stride > 0).map_or(size, usize::from);
        let needed =
            count.checked_sub(1).map_or(0, |last| last as u64 * stride as u64 + size as u64);
        match bytes.get(offset as usize..) {
            Some(bytes) if needed <= bytes.len() as u64 => {
                Ok(Self { bytes, stride, count, component })
            }
            _ => Err(format!("an accessor reaches past the end of buffer view {view}")),
        }
    }

    fn get(&self, index: u32) -> [f64; N] {
        let Component { bytes, read, unit } = self.component;
        let element = &self.bytes[index as usize * self.stride..];
        std::array::from_fn(|axis| {
            let number = read(&element[axis * bytes..]);
            unit.map_or(number, |unit| (number / unit).max(-1.0))
        })
    }
}

#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    read: fn(&[u8]) -> f64,
    /// The whole number that stands for 1, in a quantised mesh.
    unit: Option<f64>,
}

impl Component {
    fn new(code: u32, is_normalized: bool) -> Fault<Self> {
        let (bytes, unit, read): (_, _, fn(&[u8]) -> f64) = match code {
            5120 => (1, Some(127.0), |b| b[0].cast_signed().into()),
            5121 => (1, Some(255.0), |b| b[0].into()),
            5122 => (2, Some(32767.0), |b| i16::from_le_bytes([b[0], b[1]]).into()),
            5123 => (2, Some(65535.0), |b| u16::from_le_bytes([b[0], b[1]]).into()),
            5125 => (4, None, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            5126 => (4, None, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
            _ => return Err(format!("the component type {code} is unknown")),
        };
        Ok(Self { bytes, read, unit: unit.filter(|_| is_normalized) })
    }
}
