//! Tunes the linking of a package's programs. The other two packages that have one link to this file.

use std::path::Path;
use std::process::Command;

pub fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let [host, target, features] = ["HOST", "TARGET", "CARGO_CFG_TARGET_FEATURE"]
        .map(|name| std::env::var(name).unwrap_or_default());
    if host != target || !target.ends_with("linux-gnu") || features.contains("crt-static") {
        return;
    }
    // Unpacked, they are most of a megabyte that every process reads at its start, and then keeps.
    if loader_takes_packed_relocations() {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // It is all that Rust needs of libgcc_s, which takes 0.15 ms to load. On other processors it
    // needs more of libgcc in turn.
    if let Some(unwinder) = static_unwinder().filter(|_| target.starts_with("x86_64")) {
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,{unwinder},--no-whole-archive");
    }
}

fn loader_takes_packed_relocations() -> bool {
    let minor = |version: String| version.strip_prefix("glibc 2.")?.split('.').next()?.parse().ok();
    ask("getconf", "GNU_LIBC_VERSION").and_then(minor).is_some_and(|minor: u32| minor >= 36)
}

/// A compiler that has none answers with the bare name.
fn static_unwinder() -> Option<String> {
    ask("cc", "-print-file-name=libgcc_eh.a")
        .filter(|path| Path::new(path).is_absolute() && !path.contains(','))
}

fn ask(program: &str, question: &str) -> Option<String> {
    let output = Command::new(program).arg(question).output().ok()?;
    Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
}
