//! Tool names that a model or a person could take for one another.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::fold;

/// The tools seen so far, by what their names look like.
#[derive(Default)]
pub struct Names(HashMap<String, Vec<Seen>>);

pub struct Seen {
    pub name: String,
    pub file: String,
    pub line: usize,
    digest: [u8; 32],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    Same,
    LookAlike,
}

/// A name is compared with this many earlier ones that look like it.
const MAX_ALIKE: usize = 64;

impl Names {
    /// Remembers a tool, and gives an earlier one that it could be taken for.
    pub fn add(
        &mut self,
        name: &str,
        definition: &str,
        file: &str,
        line: usize,
    ) -> Option<(Likeness, &Seen)> {
        let digest = Sha256::digest(definition).into();
        let new = Seen { name: name.to_owned(), file: file.to_owned(), line, digest };
        let alike = self.0.entry(appearance(name)).or_default();
        // A transcript may hold the same list twice.
        if alike.iter().any(|seen| seen.file == file && seen.digest == digest) {
            return None;
        }
        let rival = alike.iter().position(|seen| {
            // One server may offer `get_user` and `getUser` both, and deceive nobody.
            seen.file != file || seen.name == name || plainly(&seen.name) != plainly(name)
        });
        if alike.len() < MAX_ALIKE {
            alike.push(new);
        }
        let rival = alike.get(rival?)?;
        Some((if rival.name == name { Likeness::Same } else { Likeness::LookAlike }, rival))
    }
}

fn plainly(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '-', '.', '/'], "")
}

fn appearance(name: &str) -> String {
    let mut latin = String::new();
    for character in name.chars() {
        match fold::reading(character) {
            Some(reading) => latin += reading,
            None => latin.push(character),
        }
    }
    plainly(&latin)
        .replace(' ', "")
        .replace(['i', '1', '|'], "l")
        .replace('0', "o")
        .replace("rn", "m")
}
