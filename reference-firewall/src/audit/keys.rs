//! The Ed25519 key that signs records, kept as hex.

use std::io::Read;
use std::path::Path;

use ed25519_dalek::{SigningKey, VerifyingKey};

use crate::error::{Context, Error, Result};
use crate::state::{self, PUBLIC, SECRET, State, write_new};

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
    Ok(SigningKey::from_bytes(&decode(&state::read_secret(&path)?, &path)?))
}

pub fn random<const BYTES: usize>() -> Result<[u8; BYTES]> {
    let mut bytes = [0; BYTES];
    std::fs::File::open("/dev/urandom")
        .and_then(|mut source| source.read_exact(&mut bytes))
        .context("cannot read /dev/urandom")?;
    Ok(bytes)
}

pub fn load_public(path: &Path) -> Result<VerifyingKey> {
    let bytes = decode(&crate::yaml::read_text(path)?, path)?;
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
