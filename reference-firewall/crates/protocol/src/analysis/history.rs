//! What a session did before this call. It tells the agent's own scratch files from the user's work.

use std::collections::HashMap;
use std::fs::Metadata;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use firewall_base::clock::Time;
use sha2::{Digest, Sha256};

/// A file's times come from a clock that ticks at least this often.
const TICK: Duration = Duration::from_millis(10);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// A call named this path to be made, when nothing was there.
    Made(PathBuf),
    /// A call changed this file, which had been born at the fact's time. An editor that saves by
    /// renaming makes an old file look new.
    Changed(PathBuf),
    /// The agent was shown this file.
    Seen(PathBuf),
    /// A call wrote the first file after reading the second.
    Derived(PathBuf, PathBuf),
    /// The agent was shown text that the screen had edited.
    SawEdit,
    /// The session ran its first shell command.
    FirstCommand,
}

/// All that the store keeps of a fact.
pub type FactDigest = [u8; 16];

#[derive(Default)]
pub struct History {
    pub facts: HashMap<FactDigest, Time>,
    /// When its shell commands ran.
    pub commands: Vec<RangeInclusive<Time>>,
}

/// Most calls never need it, so it is read from the store on first use.
pub type LazyHistory = LazyLock<History, Box<dyn FnOnce() -> History + Send>>;

pub fn none() -> LazyHistory {
    LazyLock::new(Box::new(History::default))
}

impl Fact {
    pub fn digest(&self) -> FactDigest {
        let (kind, paths): (u8, &[&PathBuf]) = match self {
            Self::Made(path) => (0, &[path]),
            Self::Changed(path) => (1, &[path]),
            Self::Seen(path) => (2, &[path]),
            Self::Derived(written, read) => (3, &[written, read]),
            Self::SawEdit => (4, &[]),
            Self::FirstCommand => (5, &[]),
        };
        let digest = paths.iter().fold(Sha256::new_with_prefix([kind]), |digest, path| {
            digest.chain_update(path.as_os_str().as_encoded_bytes()).chain_update([0])
        });
        digest.finalize().first_chunk().copied().unwrap_or_default()
    }
}

impl History {
    pub fn has(&self, fact: &Fact) -> bool {
        self.time_of(fact).is_some()
    }

    /// Whether this session brought the file or folder into being. One that was moved to its place
    /// keeps its time of birth, and so is not taken for new.
    pub fn made(&self, path: &Path, metadata: &Metadata) -> bool {
        let Some(born) = birth(metadata) else { return false };
        let was_named = |path: &Path, born: Time| {
            self.time_of(&Fact::Made(path.to_owned()))
                .is_some_and(|named| named.minus(TICK) <= born)
        };
        let first_born = self.first_birth(path, born);
        let was_running = |ran: &RangeInclusive<Time>| {
            (ran.start().minus(TICK)..=*ran.end()).contains(&first_born)
        };
        was_named(path, born)
            || path.ancestors().skip(1).any(|folder| was_named(folder, first_born))
            || self.commands.iter().any(was_running)
    }

    /// Given the birth of the file that is there now.
    pub fn first_birth(&self, path: &Path, born: Time) -> Time {
        self.time_of(&Fact::Changed(path.to_owned())).map_or(born, |earlier| earlier.min(born))
    }

    /// Whether a process that started then is older than every command of this session.
    pub fn is_before_first_command(&self, started: Time) -> bool {
        self.time_of(&Fact::FirstCommand).is_none_or(|first| started < first.minus(2 * TICK))
    }

    fn time_of(&self, fact: &Fact) -> Option<Time> {
        self.facts.get(&fact.digest()).copied()
    }
}

/// On a file system that keeps no time of birth, that of the last change stands in.
pub fn birth(metadata: &Metadata) -> Option<Time> {
    let born = metadata.created().or_else(|_| metadata.modified()).ok()?;
    Some(Time(born.duration_since(UNIX_EPOCH).ok()?.as_millis().try_into().ok()?))
}
