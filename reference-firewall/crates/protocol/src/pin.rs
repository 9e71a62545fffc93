//! The names under which a server and its tools are pinned.

use std::ffi::OsString;
use std::path::Path;

use sha2::{Digest, Sha256};

pub const MAX_DEFINITION_BYTES: usize = 1 << 20;
/// The server of a call that gives neither a name nor an identity. No name has a `+`.
pub const NAMELESS: &str = "+";
/// It is listed in the place of tools that are withheld, to say so. No server can have it.
pub const NOTICE_TOOL: &str = "firewall_withheld_tools";
const SCRIPTS: &[&str] = &["cjs", "jar", "js", "mjs", "php", "py", "rb", "sh", "ts"];

/// Tells apart servers that have no name: the program, and a digest of the command line.
pub fn identity_of(command: &[OsString]) -> String {
    let mut digest = Sha256::new();
    for word in command.iter().map(Path::new) {
        // `node index.js` is another server in each folder, and `npx notes` is not. The disk is
        // not asked, or a server could shed its pins by making a file.
        let is_script =
            word.extension().is_some_and(|end| SCRIPTS.iter().any(|known| end == *known));
        let is_local = is_script || word.starts_with(".") || word.starts_with("..");
        let absolute = is_local.then(|| std::path::absolute(word).ok()).flatten();
        digest.update(absolute.as_deref().unwrap_or(word).as_os_str().as_encoded_bytes());
        digest.update([0]);
    }
    let program = command.first().and_then(|word| Path::new(word).file_name()).unwrap_or_default();
    let program = program.to_string_lossy();
    let plain = program.chars().filter(|c| c.is_ascii_alphanumeric() || "._-".contains(*c));
    format!("{}+{:.16}", plain.take(32).collect::<String>(), hex::encode(digest.finalize()))
}

/// For the model. The state folder is for the user to add.
pub fn advice(server: &str) -> String {
    format!(
        "Tell the user, who can review it with `mcpeval-firewall pins accept --server {server}`."
    )
}

pub fn digest(definition: &str) -> String {
    hex::encode(Sha256::digest(definition))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_its_command_line() {
        let identity =
            |line: &str| identity_of(&line.split(' ').map(OsString::from).collect::<Vec<_>>());
        let here = std::env::current_dir().unwrap();
        assert!(identity("/usr/bin/npx notes").starts_with("npx+"));
        assert_ne!(identity("npx notes"), identity("npx mail"));
        assert_ne!(identity("npx a b"), identity("npx ab"));
        let absolute = ["node".into(), here.join("index.js").into()];
        assert_eq!(identity("node index.js"), identity_of(&absolute));
    }
}
