//! Whether a folder may be given as `--out`.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use miette::{Result, ensure};

use crate::data::real_path;
use crate::hosting::existing_folder;
use crate::output::is_vacant;

/// Returns its real path. `marker` is the file that shows a folder to be ours to write over.
pub fn check(out: &Path, game: &Path, marker: &str) -> Result<PathBuf> {
    let out = real_path(out)?;
    ensure!(
        is_vacant(&out)? || out.join(marker).is_file(),
        help = "give --out a new folder, an empty one, or one that holds this command's earlier output",
        "{} is not empty",
        out.display()
    );

    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let would_be_served =
        out.strip_prefix(existing_folder(game)?).is_ok_and(|below| !below.iter().any(is_hidden));
    ensure!(
        !would_be_served,
        help = "pick a folder outside the game, or a hidden one such as .build",
        "{} is inside the game, so its files would become part of the page",
        out.display()
    );
    Ok(out)
}
