//! Opens a .glb or a .gltf: its document, and the bytes of its buffers.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::model::{Document, Fault, item};
use crate::error::Result;
use crate::maps::files::{File, parse_json};

const HEADER_BYTES: usize = 12;
const EXPORT_AGAIN: &str = "export it again, as glTF 2.0";

pub(super) struct Asset {
    pub document: Document,
    /// A buffer that only stands in for compressed data is empty.
    buffers: Vec<Arc<[u8]>>,
}

impl Asset {
    pub fn open(file: &File) -> Result<Self> {
        let bytes = file.bytes()?;
        let refuse = |fault: String| file.error(fault).remedy(EXPORT_AGAIN);
        let (document, mut binary): (Document, _) = if bytes.starts_with(b"glTF") {
            let (json, binary) = chunks(&bytes).map_err(refuse)?;
            let document = serde_json::from_slice(json);
            (document.map_err(|error| refuse(format!("its JSON is not valid: {error}")))?, binary)
        } else if bytes.starts_with(b"version https://git-lfs") {
            return Err(file.error("this is a Git LFS pointer").remedy("run `git lfs pull`"));
        } else if file.name.to_ascii_lowercase().ends_with(".glb") {
            return Err(refuse("this is not a binary glTF file".to_owned()));
        } else {
            (parse_json(&file.text()?, "glTF file")?, &[][..])
        };
        if !document.asset.version.starts_with("2.") {
            return Err(refuse("this is not glTF 2.0".to_owned()));
        }

        let buffers = document.buffers.iter().map(|buffer| match buffer.uri.as_deref() {
            None => Ok(std::mem::take(&mut binary).into()),
            Some(uri) if uri.starts_with("data:") => {
                let encoded = uri.split_once(";base64,").map(|(_, encoded)| encoded);
                let decoded = encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok());
                decoded.map(Arc::from).ok_or_else(|| refuse("a buffer is not base64".to_owned()))
            }
            Some(uri) if uri.contains("://") => Err(file
                .error(format!("the buffer {uri:?} is outside the game's folder"))
                .remedy("export a .glb, which holds its buffers")),
            Some(uri) => {
                file.beside("buffer", &percent_decode_str(uri).decode_utf8_lossy())?.bytes()
            }
        });
        Ok(Self { buffers: buffers.collect::<Result<_>>()?, document })
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Fault<(&[u8], Option<u8>)> {
        let view = item(&self.document.buffer_views, "buffer view", index)?;
        self.refuse_compressed(&view.extensions)?;
        let buffer = item(&self.buffers, "buffer", view.buffer)?;
        let rest = buffer.get(view.byte_offset as usize..);
        let bytes = rest.and_then(|rest| rest.get(..view.byte_length as usize));
        let cut = || format!("buffer {} is cut short: it has {} bytes", view.buffer, buffer.len());
        Ok((bytes.ok_or_else(cut)?, view.byte_stride))
    }

    /// Where a compression is not required, the plain data is there too.
    pub fn refuse_compressed(&self, extensions: &BTreeMap<String, Value>) -> Fault<()> {
        for (extension, name) in [
            ("KHR_draco_mesh_compression", "Draco"),
            ("EXT_meshopt_compression", "meshopt"),
            ("KHR_meshopt_compression", "meshopt"),
        ] {
            let required = &self.document.extensions_required;
            if extensions.contains_key(extension) && required.iter().any(|it| it == extension) {
                return Err(format!(
                    "it is compressed with {name}; export the map without compression"
                ));
            }
        }
        Ok(())
    }
}

/// The JSON chunk of a .glb, and its binary chunk or nothing.
fn chunks(bytes: &[u8]) -> Fault<(&[u8], &[u8])> {
    let cut = || format!("the file is cut short, at {} bytes", bytes.len());
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut)?;
        Fault::Ok(u32::from_le_bytes(*word) as usize)
    };
    if word(4)? != 2 {
        return Err("this is not glTF 2.0".to_owned());
    }
    let (mut json, mut binary, mut at) = (None, None, HEADER_BYTES);
    while at < word(8)? {
        let length = word(at)?;
        let data = bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut)?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + length;
    }
    Ok((json.ok_or("the file has no JSON")?, binary.unwrap_or_default()))
}
