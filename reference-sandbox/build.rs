//! Tunes the linking of a package's programs. The other two packages that have one link to this file.

pub fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if loader_takes_packed_relocations() {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

/// Unpacked, they are most of a megabyte that every process reads at its start, and then keeps.
fn loader_takes_packed_relocations() -> bool {
    let version = || {
        let output = std::process::Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        text.strip_prefix("glibc 2.")?.split(['.', '\n']).next()?.parse::<u32>().ok()
    };
    let [host, target] = ["HOST", "TARGET"].map(|name| std::env::var(name).unwrap_or_default());
    host == target && target.ends_with("linux-gnu") && version().is_some_and(|minor| minor >= 36)
}
