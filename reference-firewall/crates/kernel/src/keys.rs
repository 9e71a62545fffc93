//! The Ed25519 key that signs records, kept as hex.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use ed25519_dalek::{SigningKey, VerifyingKey};
use firewall_base::error::{Context, Error, Result};
use firewall_base::random::random;
use firewall_protocol::state::{self, PUBLIC, SECRET, State};

use crate::files::write_new;

pub fn load_or_create(state: &State) -> Result<SigningKey> {
    let (secret, public) = (state.file(state::SIGNING_KEY), state.file(state::PUBLIC_KEY));
    // With only the public half left, a new key would make the existing log unverifiable.
    if !secret.exists() && !public.exists() {
        write_new(&secret, SECRET, &format!("{}\n", hex::encode(random::<32>()?)))?;
    }
    let key = load_secret(state)?;
    if !public.exists() {
        write_new(&public, PUBLIC, &format!("{}\n", hex::encode(key.verifying_key())))?;
    }
    Ok(key)
}

pub fn load_secret(state: &State) -> Result<SigningKey> {
    let path = state.file(state::SIGNING_KEY);
    if !path.exists() && state.file(state::PUBLIC_KEY).exists() {
        return Err(Error::new(format!(
            "{} is missing: restore it from a backup, or move the folder aside and start a new one. \
             The old log still verifies with `audit verify`",
            path.display()
        )));
    }
    Ok(SigningKey::from_bytes(&decode(&read_secret(&path)?, &path)?))
}

pub fn load_public(path: &Path) -> Result<VerifyingKey> {
    let bytes = decode(&firewall_base::text_file::read_text(path)?, path)?;
    VerifyingKey::from_bytes(&bytes).map_err(|_| not_a_key(path))
}

fn decode(text: &str, path: &Path) -> Result<[u8; 32]> {
    let mut bytes = [0; 32];
    hex::decode_to_slice(text.trim(), &mut bytes).map_err(|_| not_a_key(path))?;
    Ok(bytes)
}

fn not_a_key(path: &Path) -> Error {
    Error::new(format!("{} does not hold an Ed25519 key as 64 hex digits", path.display()))
}

/// Reads one of the kernel's keys, unless every user could have read or replaced it.
pub fn read_secret(path: &Path) -> Result<String> {
    let text = firewall_base::text_file::read_text(path)?;
    let metadata = path.metadata().context(format_args!("cannot read {}", path.display()))?;
    if metadata.permissions().mode() & 0o006 != 0 {
        return Err(
            Error::new(format!("{} is open to other users", path.display())).hint("`chmod 600` it")
        );
    }
    Ok(text)
}
