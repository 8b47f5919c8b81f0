//! Builds the `tickroom-web` crates as Wasm, for the server to embed. It happens here because
//! `cargo install` runs no xtask.

mod wasm_toolchain;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use wasm_toolchain::{TARGET, Toolchain};

const SOURCES: [&str; 8] = [
    "crates/engine",
    "crates/room",
    "crates/web",
    "crates/web-host",
    "crates/web-link",
    "crates/web-relay",
    "Cargo.toml",
    "Cargo.lock",
];

/// Cargo joins the features of what it builds together, and a replica must do without the host's.
/// A host's rooms are small, so its protocol can afford to be 12 kB less to download.
const BUILDS: [&str; 2] = [
    "--package tickroom-web --package tickroom-web-relay",
    "--package tickroom-web-host --package tickroom-web-link \
        --config profile.wasm.package.tickroom-room.opt-level='z'",
];

fn main() -> ExitCode {
    match build_wasm() {
        Ok(wasm) => {
            println!("cargo::rustc-env=TICKROOM_WASM={}", wasm.display());
            ExitCode::SUCCESS
        }
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

/// Returns the folder that has the modules.
fn build_wasm() -> Result<PathBuf, String> {
    let workspace = ancestor("CARGO_MANIFEST_DIR", 2);
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", workspace.join(source).display());
    }

    let toolchain = Toolchain::find().ok_or(format!(
        "Tickroom embeds a Wasm module, and this Rust toolchain cannot build one.\n\
         Run `rustup target add {TARGET}`, or `cargo xtask dev`, which sets one up."
    ))?;

    // OUT_DIR is TARGET_DIR/PROFILE/build/PACKAGE/out. A folder beside the profiles is shared by
    // all of them, and is not under the lock that the outer cargo holds.
    let target_dir = ancestor("OUT_DIR", 4).join("replica");
    for build in BUILDS {
        let status = toolchain
            .cargo()
            .current_dir(&workspace)
            .args(["build", "--profile", "wasm", "--target", TARGET])
            .args(build.split_whitespace())
            .arg("--target-dir")
            .arg(&target_dir)
            .status()
            .map_err(|error| format!("Could not run cargo to build the Wasm modules: {error}"))?;
        if !status.success() {
            return Err("A Wasm module did not build; cargo's reasons are above.".into());
        }
    }
    Ok(target_dir.join(TARGET).join("wasm"))
}

fn ancestor(variable: &str, levels: usize) -> PathBuf {
    let path = PathBuf::from(env::var_os(variable).expect("cargo sets this for build scripts"));
    path.ancestors().nth(levels).expect("the folder is at least this deep").to_owned()
}
