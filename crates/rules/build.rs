//! Rebuilds the crate when a file is added to, changed in or removed from the SDK that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=../../sdk/src");
}
