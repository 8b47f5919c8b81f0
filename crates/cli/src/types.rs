//! A game's copy of the `tickroom` package, which gives editors and `tsc` their types with no
//! `npm install`. Builds never read it: they use the package inside this binary.

use std::fs;
use std::path::Path;

use miette::Result;
use tickroom_rules::sdk_files;

use crate::output::write_file;

/// Hidden, so that it is never served.
pub const FOLDER: &str = ".tickroom/sdk";

/// A game's compiler options, however strict, are for its own code.
const UNCHECKED: &str = "// @ts-nocheck\n";

pub fn write(game: &Path) -> Result<()> {
    for (name, contents) in sdk_files() {
        let path = game.join(FOLDER).join(&name);
        let heading = if name.ends_with(".ts") { UNCHECKED } else { "" };
        let contents = [heading.as_bytes(), contents].concat();
        if !fs::read(&path).is_ok_and(|present| present == contents) {
            write_file(&path, &contents)?;
        }
    }
    Ok(())
}

/// Brings the copy up to date with this binary, in a game that has one.
pub fn refresh(game: &Path) -> Result<()> {
    if game.join(FOLDER).is_dir() { write(game) } else { Ok(()) }
}
