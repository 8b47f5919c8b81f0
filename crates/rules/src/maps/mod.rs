//! Turns the file that a game's `map` names into the JSON that the engine reads.
//!
//! A server converts again when it builds from an archive, so a conversion must give the same
//! numbers on every machine: it uses `libm`, and never the order of a hash table.

mod draft;
mod files;
mod gltf;
mod role;
mod tiled;

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use tickroom_engine::DeclareError;

use self::draft::Draft;
use self::files::File;
use crate::error::{BuildError, Result};
use crate::folder::Folder;
use crate::source::SourceFile;
use crate::{declaration_site, lists};

/// The `map.json` that stands for the map `name` of a game in `dir`.
pub fn map_json(dir: &Path, name: &str, dimensions: u64) -> Result<String> {
    Ok(Map::load(&Folder::on_disk(dir)?, name, dimensions)?.json().to_owned())
}

pub(crate) enum Map {
    Written(Arc<SourceFile>),
    Converted { name: String, json: String, draft: Box<Draft>, tilesets: Vec<String> },
}

impl Map {
    pub fn load(folder: &Folder, name: &str, dimensions: u64) -> Result<Self> {
        let file = File::map(folder, name)?;
        let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let (mut draft, tilesets) = if lists("glb gltf", &extension) {
            if dimensions != 3 {
                return Err(file
                    .error("a glTF map is 3D, and the game is not")
                    .remedy("declare `dimensions: 3`, or make a 2D map in Tiled"));
            }
            (gltf::convert(&file)?, Vec::new())
        } else if lists("blend fbx obj ldtk tsx tsj tx tj world tiled-project", &extension) {
            return Err(file
                .error(format!("a .{extension} file cannot be a game's map"))
                .remedy("name a map.json, a Tiled map (.tmx, .tmj) or a glTF file (.glb, .gltf)"));
        } else {
            let source = file.text()?;
            if !lists("tmx tmj xml", &extension) && !has_layers(&source.text) {
                return Ok(Self::Written(source));
            }
            if dimensions == 3 {
                return Err(file
                    .error("a Tiled map is 2D, and the game is 3D")
                    .remedy("take out `dimensions: 3`, or export a 3D map as glTF"));
            }
            tiled::convert(&file)?
        };
        let json = draft.take_json();
        Ok(Self::Converted { name: file.name, json, draft: Box::new(draft), tilesets })
    }

    pub fn json(&self) -> &str {
        match self {
            Self::Written(source) => &source.text,
            Self::Converted { json, .. } => json,
        }
    }

    /// The names of the map's tileset files, which a view needs in order to draw it.
    pub fn into_tilesets(self) -> Vec<String> {
        match self {
            Self::Written(_) => Vec::new(),
            Self::Converted { tilesets, .. } => tilesets,
        }
    }

    /// The engine's complaint about the JSON, in terms of the file that the author made.
    pub fn blame(&self, error: DeclareError) -> BuildError {
        let DeclareError { path, position, message, .. } = error;
        match self {
            Self::Written(source) => BuildError::new(message).at(match position {
                Some((line, column)) => source.place_in_json(line, column),
                None => declaration_site::in_json(source, &path),
            }),
            Self::Converted { name, draft, .. } => {
                let prefix = format!("`{}` ", path.join("."));
                BuildError::new(match (draft.origin(&path), message.strip_prefix(&prefix)) {
                    (Some((origin, [])), Some(rest)) => format!("{name}: {origin} {rest}"),
                    (Some((origin, [key, ..])), Some(rest)) => {
                        format!("{name}: {origin}: its `{key}` {rest}")
                    }
                    _ => format!("{name}: {message}"),
                })
            }
        }
    }
}

/// Tiled's exports may be called `.json` too.
fn has_layers(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Keys {
        layers: Option<IgnoredAny>,
    }
    serde_json::from_str::<Keys>(text).is_ok_and(|keys| keys.layers.is_some())
}
