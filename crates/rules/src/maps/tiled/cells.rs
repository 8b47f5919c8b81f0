//! Decodes a tile layer's data into gids: for each cell, a tile's number and how it is flipped.

use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::model::{Data, Layer};

/// `count` is how many cells the layer or chunk says that it has.
pub(super) fn decode(layer: &Layer, data: &Data, count: usize) -> Result<Vec<u32>, String> {
    let gids = match (data, layer.encoding.as_str()) {
        (Data::Gids(gids), _) => gids.clone(),
        (Data::Text(text), "csv") => {
            let cells = text.split(',').map(str::trim).filter(|cell| !cell.is_empty());
            let gid = |cell: &str| {
                cell.parse().map_err(|_| format!("its data has {cell:.20?}, which is not a tile"))
            };
            cells.map(gid).collect::<Result<_, _>>()?
        }
        (Data::Text(text), "base64") => {
            let packed = BASE64_STANDARD.decode(String::from_iter(text.split_whitespace()));
            let packed = packed.map_err(|error| format!("its data is not base64: {error}"))?;
            // One cell too many shows that the data is too long, however much more it would give.
            let bytes = unpack(&layer.compression, &packed, 4 * (count as u64 + 1));
            let bytes = bytes.map_err(|error| format!("its data cannot be unpacked: {error}"))?;
            bytes.as_chunks().0.iter().map(|&gid| u32::from_le_bytes(gid)).collect()
        }
        (_, other) => return Err(format!("its data has the unknown encoding {other:?}")),
    };
    if gids.len() != count {
        let amount = if gids.len() < count { "fewer" } else { "more" };
        return Err(format!("its data has {amount} than the {count} cells of its size"));
    }
    Ok(gids)
}

fn unpack(compression: &str, packed: &[u8], limit: u64) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zstd" => Box::new(StreamingDecoder::new(packed).map_err(io::Error::other)?),
        other => return Err(io::Error::other(format!("the compression {other:?} is unknown"))),
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
