//! Maps from Tiled and glTF. Tiled 1.8 and Blender 3.4 wrote the maps and tilesets in `saved/`.

mod folder;
mod gltf;
mod play;
mod tiled;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

fn saved() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/maps/saved")
}

fn saved_text(name: &str) -> String {
    fs::read_to_string(saved().join(name)).unwrap()
}

/// A folder with the saved files and these.
fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let dir = TempDir::new().unwrap();
    for entry in fs::read_dir(saved()).unwrap().flatten() {
        fs::copy(entry.path(), dir.path().join(entry.file_name())).unwrap();
    }
    for (name, contents) in files {
        let path = dir.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    dir
}

/// The map's JSON, in which whole numbers are integers, or the error.
fn convert(dir: &Path, name: &str, dimensions: u64) -> Result<Value, String> {
    let json = tickroom_rules::map_json(dir, name, dimensions).map_err(|e| e.render_plain())?;
    let json = json.replace(".0,", ",").replace(".0]", "]").replace(".0}", "}");
    Ok(serde_json::from_str(&json).unwrap())
}

fn game(declarations: &str) -> String {
    format!(
        "import {{ defineGame }} from 'tickroom';
        export const game = defineGame({{ seats: 1, {declarations} }});"
    )
}
