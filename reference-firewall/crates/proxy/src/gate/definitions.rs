//! The definitions that one server process has given its tools.
//!
//! Pins are shared, and two versions of a server can run at once, or one after the other. A process
//! that has only ever listed the accepted definition keeps its tool, whatever others have listed.

use std::collections::HashMap;

use firewall_protocol::pin::digest;

/// Beyond it, a tool is judged by what any process has listed.
const MAX_TOOLS: usize = 16_384;

/// By name, a definition's digest, or `None` once there has been a second.
#[derive(Default)]
pub struct Definitions(HashMap<String, Option<String>>);

impl Definitions {
    pub fn note(&mut self, name: &str, definition: &str) {
        let (digest, has_room) = (digest(definition), self.0.len() < MAX_TOOLS);
        match self.0.get_mut(name) {
            Some(known) => drop(known.take_if(|known| *known != digest)),
            None if has_room => drop(self.0.insert(name.to_owned(), Some(digest))),
            None => {}
        }
    }

    /// The digest of the only definition that this tool has had.
    pub fn only(&self, name: &str) -> Option<String> {
        self.0.get(name)?.clone()
    }
}
