//! `include_dir!` does not tell cargo about files that are added to the templates.

fn main() {
    println!("cargo::rerun-if-changed=../../examples");
}
