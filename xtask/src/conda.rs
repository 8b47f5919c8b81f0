//! Installs packages from conda-forge into a folder that is either whole or absent.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use crate::{Result, shell};

pub fn is_available() -> bool {
    shell::find_on_path("micromamba").is_some()
}

/// Replaces `folder` with an environment that has `packages`, unless `works` says that it is fine.
pub fn install(folder: &Path, packages: &[&str], works: impl Fn() -> bool) -> Result {
    let outcome = replace_whole(folder, works, |staging| {
        shell::install(
            Command::new("micromamba")
                .args(["create", "--yes", "--quiet"])
                .args(["--override-channels", "--channel", "conda-forge"])
                .arg("--prefix")
                .arg(staging)
                // Packages have their own path written into them.
                .arg("--relocate-prefix")
                .arg(folder)
                .args(packages),
        )
    });
    outcome.map_err(|error| format!("cannot set up {}: {error}", folder.display()).into())
}

/// Has `fill` make a new folder beside `folder`, and renames it only once it is finished.
fn replace_whole(
    folder: &Path,
    works: impl Fn() -> bool,
    fill: impl FnOnce(&Path) -> Result,
) -> Result {
    fs::create_dir_all(folder.parent().ok_or("it has no parent folder")?)?;
    // Another checkout may be installing the same thing.
    let lock = File::create(folder.with_extension("lock"))?;
    lock.lock()?;
    if works() {
        return Ok(());
    }

    let staging = folder.with_extension("partial");
    remove_if_present(&staging)?;
    fill(&staging)?;
    remove_if_present(folder)?;
    Ok(fs::rename(staging, folder)?)
}

fn remove_if_present(folder: &Path) -> io::Result<()> {
    match fs::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

#[cfg(test)]
mod tests {
    use std::{env, process};

    use super::*;

    #[test]
    fn an_interrupted_install_is_never_seen_and_the_next_starts_clean() {
        let cache = env::temp_dir().join(format!("tickroom-xtask-{}", process::id()));
        let folder = cache.join("tool");
        let works = || folder.join("whole").exists();
        let write = |staging: &Path, name: &str| -> Result {
            fs::create_dir(staging)?;
            Ok(fs::write(staging.join(name), "")?)
        };

        let interrupted = replace_whole(&folder, works, |staging| {
            write(staging, "half")?;
            Err("the download broke off".into())
        });
        assert!(interrupted.is_err());
        assert!(!folder.exists());

        replace_whole(&folder, works, |staging| write(staging, "whole")).unwrap();
        assert!(works());
        assert!(!folder.join("half").exists());

        replace_whole(&folder, works, |_| panic!("a working install was repeated")).unwrap();
        fs::remove_dir_all(cache).unwrap();
    }
}
