//! Turns a game's folder into a [`Build`]: checked, metered scripts, a schema and a page.
//!
//! ```text
//! folder -> graph -+-> check -> bundle (with lower) -> scripts -> vm, native -> runners
//!                  +-> page
//! ```
//!
//! `graph` parses modules and strips their types. `check` refuses what cannot be deterministic,
//! `lower` adds metering and routes inexact built-ins, and `bundle` joins the modules in one scope.
//! The script that results is the same for every JavaScript engine; `vm` runs it in QuickJS, and
//! `native` compiles its handlers to machine code.
//! `maps` converts a map from Tiled or glTF for the schema.

mod audit;
mod build;
mod bundle;
mod check;
mod closures;
mod declaration_site;
mod error;
mod files;
mod folder;
mod graph;
mod lower;
mod maps;
mod module;
mod native;
mod package;
mod page;
mod site;
mod source;
mod sources;
mod spelling;
mod template;
mod vm;

pub use audit::Auditable;
pub use build::Build;
pub use error::BuildError;
pub use folder::sdk_files;
pub use maps::map_json;
pub use native::{HandlerReport, Reason};
pub use package::{SdkModule, sdk_modules};
pub use page::{Hashed, Page, PageFile, bundle_sdk, client_files, is_no_asset};
pub use site::Site;
pub use sources::MAX_ARCHIVE_BYTES;

/// Whether `name` is one of the space-separated `names`. Long tables read best in that form.
fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}
