//! Finds a Rust toolchain that can build Wasm. Both `build.rs` and xtask include this file.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const TARGET: &str = "wasm32-unknown-unknown";

/// What an outer cargo sets for the host's build, and would break or needlessly repeat a Wasm one.
const OUTER_SETTINGS: [&str; 8] = [
    "RUSTFLAGS",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_BUILD_TARGET",
    "CARGO_INCREMENTAL",
    "RUSTC_WRAPPER",
    "RUSTC_WORKSPACE_WRAPPER",
    "CLIPPY_ARGS",
];

/// A cargo and a rustc that has the standard library for [`TARGET`].
pub struct Toolchain {
    cargo: PathBuf,
    rustc: PathBuf,
}

impl Toolchain {
    /// The toolchain in use if it has the target, else the one in [`cache_folder`].
    pub fn find() -> Option<Toolchain> {
        let in_use = Toolchain {
            cargo: env::var_os("CARGO").unwrap_or_else(|| "cargo".into()).into(),
            rustc: env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()).into(),
        };
        let cached = cache_folder().map(|folder| {
            let bin = folder.join(if cfg!(windows) { "Library/bin" } else { "bin" });
            Toolchain { cargo: bin.join("cargo"), rustc: bin.join("rustc") }
        });
        [in_use].into_iter().chain(cached).find(Toolchain::has_target)
    }

    /// This toolchain's cargo, free of the settings of any cargo that is running us.
    pub fn cargo(&self) -> Command {
        let mut command = Command::new(&self.cargo);
        for name in OUTER_SETTINGS {
            command.env_remove(name);
        }
        command.env("RUSTC", &self.rustc);
        command
    }

    fn has_target(&self) -> bool {
        // rustc prints the folder whether or not the target is installed.
        Command::new(&self.rustc)
            .args(["--print", "target-libdir", "--target", TARGET])
            .output()
            .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    }
}

/// Where xtask keeps a toolchain that it has set up: `tickroom/rust-wasm` in the user's cache.
pub fn cache_folder() -> Option<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let cache = if cfg!(windows) {
        folder("LOCALAPPDATA")?
    } else if cfg!(target_os = "macos") {
        folder("HOME")?.join("Library/Caches")
    } else {
        folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?
    };
    Some(cache.join("tickroom").join("rust-wasm"))
}
