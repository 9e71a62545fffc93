//! Tool names that a model or a person could take for one another.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::normalise;

/// The tools seen so far, by what their names look like.
#[derive(Default)]
pub struct Names(HashMap<String, Vec<KnownTool>>);

pub struct KnownTool {
    pub name: String,
    pub file: String,
    pub line: usize,
    digest: [u8; 32],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameCollision {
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
    ) -> Option<(NameCollision, &KnownTool)> {
        let digest = Sha256::digest(definition).into();
        let new = KnownTool { name: name.to_owned(), file: file.to_owned(), line, digest };
        let alike = self.0.entry(look_alike_key(name)).or_default();
        // A transcript may hold the same list twice.
        if alike.iter().any(|seen| seen.file == file && seen.digest == digest) {
            return None;
        }
        let earlier = alike.iter().position(|seen| {
            // One server may offer `get_user` and `getUser` both, and deceive nobody.
            seen.file != file
                || seen.name == name
                || without_case_or_punctuation(&seen.name) != without_case_or_punctuation(name)
        });
        if alike.len() < MAX_ALIKE {
            alike.push(new);
        }
        let earlier = alike.get(earlier?)?;
        Some((
            if earlier.name == name { NameCollision::Same } else { NameCollision::LookAlike },
            earlier,
        ))
    }
}

fn without_case_or_punctuation(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '-', '.', '/'], "")
}

fn look_alike_key(name: &str) -> String {
    let mut latin = String::new();
    for character in name.chars() {
        match normalise::to_ascii(character) {
            Some(ascii) => latin += ascii,
            None => latin.push(character),
        }
    }
    without_case_or_punctuation(&latin)
        .replace(' ', "")
        .replace(['i', '1', '|'], "l")
        .replace('0', "o")
        .replace("rn", "m")
}
