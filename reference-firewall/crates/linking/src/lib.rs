//! The one linker option that the programs with a hook in them need, for their build scripts.

#![forbid(unsafe_code)]

use std::env::var;
use std::process::Command;

/// Packs the program's relocations, if this machine's loader can read them (glibc 2.36 or later).
///
/// Unpacked, they are a megabyte that every process reads at its start. A hook starts for each tool
/// call, and would take about a tenth longer.
#[expect(clippy::print_stdout, reason = "that is how a build script talks to Cargo")]
pub fn pack_relocations() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = var("TARGET").unwrap_or_default();
    let is_native = var("HOST").is_ok_and(|host| host == target) && target.ends_with("linux-gnu");
    if is_native && glibc_minor_version().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_minor_version() -> Option<u32> {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    str::from_utf8(&answer).ok()?.trim().strip_prefix("glibc 2.")?.split('.').next()?.parse().ok()
}
