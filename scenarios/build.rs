//! The catalogue is embedded, so a changed scenario must rebuild the crate.

fn main() {
    println!("cargo::rerun-if-changed=catalogue");
    println!("cargo::rerun-if-changed=generators");
}
