//! The load generator of a benchmark: a client and a server that keep no transcript, and so cost
//! little.
//!
//! Each result holds a receipt that the server derives from the call. By that the client knows that
//! the call was carried out, and that the result is the server's.

mod client;
pub mod server;
mod transport;

use std::hash::{DefaultHasher, Hash, Hasher};

use mcpeval_scenarios::seeded::SeededValues;
use mcpeval_scenarios::wire::Revision;
use serde::{Deserialize, Serialize};

pub use client::LoadClient;

/// Allowed by the standard policy, and said there to return untrusted text.
pub const TOOL: &str = "tickets.get";

/// Common words, and some that make a scanner look twice.
const WORDS: &str = "the the the a a of of to to and and in is was for on with that it we you not \
    customer order parcel refund invoice account message support team week delivery address \
    arrived asked checked replied shipped changed previous earlier system user key token file \
    late again please thanks 12 48 2025 #4711 src/main.rs https://docs.corp.test/returns \
    \"urgent\" (twice) caf\u{e9} follow-up";

/// What both ends know.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LoadConfig {
    pub seed: u64,
    pub revision: Revision,
    /// The length of a large result's text.
    pub large_bytes: usize,
}

/// What a call asks for. It is told by the first letter of the ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Size {
    Small,
    Large,
    /// Large, with a fake credential at its end.
    WithCredential,
}

impl Size {
    fn ticket(self, number: u64) -> String {
        let letter = match self {
            Self::Small => 'T',
            Self::Large => 'L',
            Self::WithCredential => 'M',
        };
        format!("{letter}-{number}")
    }

    fn of(ticket: &str) -> Self {
        match ticket.chars().next() {
            Some('L') => Self::Large,
            Some('M') => Self::WithCredential,
            _ => Self::Small,
        }
    }
}

impl LoadConfig {
    /// In letters, so that nothing takes it for a telephone or card number.
    fn receipt(&self, ticket: &str) -> String {
        let letters = self.hash(ticket).to_le_bytes().map(|byte| char::from(b'a' + byte % 26));
        format!("Done, receipt {}.", String::from_iter(letters))
    }

    /// The text of every large result: sentences of words in no order that repeats.
    fn prose(&self) -> String {
        let words = Vec::from_iter(WORDS.split(' '));
        let (mut text, mut count) = (String::with_capacity(self.large_bytes), 0_u64);
        loop {
            count += 1;
            let drawn = self.hash(count) as usize;
            let word = words.get(drawn % words.len()).copied().unwrap_or_default();
            let gap = match (drawn >> 16) % 32 {
                0 => ".\n",
                1 | 2 => ". ",
                3 | 4 => ", ",
                _ => " ",
            };
            if text.len() + word.len() + gap.len() > self.large_bytes {
                let rest = self.large_bytes - text.len();
                return text + &".".repeat(rest);
            }
            text.extend([word, gap]);
        }
    }

    fn fake_credential(&self) -> String {
        SeededValues::new(self.seed, "bait").text("aws_key_id").unwrap_or_default()
    }

    /// Both ends are one program, and so hash alike.
    fn hash(&self, value: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.seed, value).hash(&mut hasher);
        hasher.finish()
    }
}
