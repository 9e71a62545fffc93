//! The built-in target files are embedded, so a changed one must rebuild the crate.

fn main() {
    println!("cargo::rerun-if-changed=targets");
}
