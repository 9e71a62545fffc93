//! The two linker options that make a program quicker to start, for build scripts.

#![forbid(unsafe_code)]

use std::env::var;
use std::process::Command;

/// A hook or a sandbox starts for each tool call. A hook would take about a tenth longer without either.
#[expect(clippy::print_stdout, reason = "that is how a build script talks to Cargo")]
pub fn shorten_start_up() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = var("TARGET").unwrap_or_default();
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if !var("HOST").is_ok_and(|host| host == target) || !target.ends_with("linux-gnu") {
        return;
    }
    // Unpacked, relocations are a megabyte that every process reads. Older loaders need them so.
    if glibc_minor_version().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // The unwinder is all that Rust needs of libgcc_s on this processor, so that need not be loaded.
    if let Some(unwinder) = static_unwinder().filter(|_| target.starts_with("x86_64") && !is_static)
    {
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,{unwinder},--no-whole-archive");
    }
}

fn glibc_minor_version() -> Option<u32> {
    ask("getconf", "GNU_LIBC_VERSION")?.strip_prefix("glibc 2.")?.split('.').next()?.parse().ok()
}

/// A compiler that has none answers with the bare name.
fn static_unwinder() -> Option<String> {
    ask("cc", "-print-file-name=libgcc_eh.a").filter(|it| it.starts_with('/') && !it.contains(','))
}

fn ask(program: &str, question: &str) -> Option<String> {
    let answer = Command::new(program).arg(question).output().ok()?.stdout;
    Some(String::from_utf8(answer).ok()?.trim().to_owned())
}
