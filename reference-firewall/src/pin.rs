//! Pins: a tool is what it was when first seen, until an operator says otherwise.

use std::ffi::OsString;
use std::path::Path;

use serde::Serialize;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::clock::Time;
use crate::invisible::is_hidden;
use crate::screen::{self, Action, Finding, Rules};
use crate::wire::fold;

pub const MAX_DEFINITION_BYTES: usize = 1 << 20;
/// The server of a call that gives neither a name nor an identity. No name has a `+`.
pub const NAMELESS: &str = "+";
/// It is listed in the place of tools that are withheld, to say so. No server can have it.
pub const NOTICE_TOOL: &str = "firewall_withheld_tools";
const SCRIPTS: &[&str] = &["cjs", "jar", "js", "mjs", "php", "py", "rb", "sh", "ts"];
const KINDS: [(screen::Kind, &str); 3] = [
    (screen::Kind::Instructions, "instructions"),
    (screen::Kind::Hidden, "hidden characters"),
    (screen::Kind::Credentials, "credentials"),
];

/// Definitions are canonical JSON.
#[derive(Clone, PartialEq, Eq)]
pub struct Pin {
    pub server: String,
    pub name: String,
    pub since: Time,
    /// Absent for a look-alike that was never accepted.
    pub pinned: Option<String>,
    pub flaws: Flaws,
    /// An operator accepted `pinned`, whatever the screen finds in it.
    pub vouched: bool,
    /// The digests of other definitions that stay accepted, each followed by a space. A server may
    /// word a tool differently for each revision of the protocol.
    pub variants: String,
    /// The latest other definition. It stays if the server goes back to the pinned one, since a
    /// server that alternates would otherwise be hard to catch.
    pub offered: Option<String>,
    pub offered_flaws: Flaws,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Pinned,
    Changed,
    LookAlike,
}

/// What the screen found in a definition. Each policy decides which of these matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flaws(pub u32);

/// What an operator can do about a withheld tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    /// Accept the latest definition.
    Take,
    /// Accept it, and go on accepting the pinned one too.
    Add,
    /// Forget it, and go on with the pinned one.
    Keep,
}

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

/// The same for names that a reader could take for each other.
pub fn skeleton(name: &str) -> String {
    let plain: String = name.nfkc().collect();
    // Cyrillic `В` looks like `B`, and its lower case does not look like `b`.
    let shapes: String = crate::confusable::skeleton(&plain).collect();
    let is_seen = |c: &char| c.is_ascii_graphic() || (c.is_alphanumeric() && !is_hidden(*c));
    // `I` has become `l` by now, so `i` must too.
    crate::confusable::skeleton(&fold(&shapes))
        .filter(is_seen)
        .collect::<String>()
        .replace('i', "l")
}

impl Pin {
    pub fn unaccepted(server: &str, name: &str) -> Self {
        Self {
            server: server.to_owned(),
            name: name.to_owned(),
            since: Time::now(),
            pinned: None,
            flaws: Flaws::default(),
            vouched: false,
            variants: String::new(),
            offered: None,
            offered_flaws: Flaws::default(),
        }
    }

    /// Takes in what the server lists under this name.
    pub fn observe(&mut self, definition: &str, flaws: Flaws) {
        if self.pinned.as_deref() == Some(definition) {
            self.flaws = if self.vouched { flaws.unforgivable() } else { flaws };
        } else if !self.variants.contains(&digest(definition)) {
            self.offered = Some(definition.to_owned());
            self.offered_flaws.0 |= flaws.0;
        }
    }

    pub fn standing(&self) -> Standing {
        Standing::of(self.pinned.is_some(), self.offered.is_some())
    }

    /// How it stands for a server process that has listed only the definition with this digest.
    pub fn standing_for(&self, only: Option<&str>) -> (Standing, Flaws) {
        let is_accepted = |only: &str| {
            self.pinned.as_deref().is_some_and(|it| digest(it) == only)
                || self.variants.split_whitespace().any(|it| it == only)
        };
        if only.is_some_and(is_accepted) {
            (Standing::Pinned, self.flaws)
        } else {
            (self.standing(), self.all_flaws())
        }
    }

    pub fn all_flaws(&self) -> Flaws {
        Flaws(self.flaws.0 | self.offered_flaws.0)
    }

    pub fn latest(&self) -> &str {
        self.offered.as_deref().or(self.pinned.as_deref()).unwrap_or_default()
    }

    pub fn bytes(&self) -> i64 {
        let bytes: usize = self.pinned.iter().chain(&self.offered).map(String::len).sum();
        bytes.try_into().unwrap_or(i64::MAX)
    }

    /// Names a choice about exactly these definitions, if it is open. It is long enough that a
    /// server cannot find two definitions with one id.
    pub fn id_for(&self, choice: Choice) -> Option<String> {
        let is_open = match (choice, self.standing()) {
            (Choice::Take | Choice::Add, Standing::Pinned) => {
                self.flaws != self.flaws.unforgivable()
            }
            (Choice::Take | Choice::Add, _) | (Choice::Keep, Standing::Changed) => true,
            (Choice::Keep, _) => false,
        };
        let all = (choice == Choice::Keep, &self.server, &self.name, &self.pinned, &self.offered);
        let digest = Sha256::digest(serde_json::to_vec(&all).ok().filter(|_| is_open)?);
        Some(format!("{:.32}", hex::encode(digest)))
    }

    pub fn settle(&mut self, choice: Choice) {
        let (offered, flaws) = (self.offered.take(), std::mem::take(&mut self.offered_flaws));
        match (choice, &self.pinned) {
            (Choice::Take, _) => self.variants.clear(),
            // One that failed screening was never accepted.
            (Choice::Add, Some(pinned)) if self.flaws.is_empty() => {
                self.variants += &(digest(pinned) + " ");
            }
            _ => {}
        }
        if choice != Choice::Keep {
            self.flaws = if offered.is_some() { flaws } else { self.flaws }.unforgivable();
            self.pinned = offered.or(self.pinned.take());
            (self.vouched, self.since) = (true, Time::now());
        }
    }
}

impl Standing {
    pub fn of(is_pinned: bool, is_contested: bool) -> Self {
        match (is_pinned, is_contested) {
            (false, _) => Self::LookAlike,
            (true, true) => Self::Changed,
            (true, false) => Self::Pinned,
        }
    }
}

impl Flaws {
    /// It is too large or has two readings, so only its digest is kept.
    pub const UNREADABLE: Self = Self(1 << KINDS.len());

    pub fn of(found: &[Finding]) -> Self {
        Self::of_kinds(|kind| found.iter().any(|finding| finding.kind == kind))
    }

    /// Those that these rules do not allow.
    pub fn under(self, rules: Rules) -> Self {
        let objected = Self::of_kinds(|kind| rules.action(kind) != Action::Allow);
        Self(self.0 & (objected.0 | Self::UNREADABLE.0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn words(self) -> Vec<&'static str> {
        let words = KINDS.iter().map(|(_, word)| *word).chain(["too large or ambiguous"]);
        words
            .enumerate()
            .filter(|(bit, _)| self.0 & (1 << bit) != 0)
            .map(|(_, word)| word)
            .collect()
    }

    fn unforgivable(self) -> Self {
        Self(self.0 & Self::UNREADABLE.0)
    }

    fn of_kinds(chosen: impl Fn(screen::Kind) -> bool) -> Self {
        let bits = KINDS.iter().enumerate().filter(|(_, (kind, _))| chosen(*kind));
        Self(bits.map(|(bit, _)| 1 << bit).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_share_a_skeleton() {
        for alike in [
            "Mail.Bin",
            "MAIL.BIN",
            "mаil.bin",
            "mail.Вin",
            "ｍail.bin",
            "rnail.bin",
            "mail.b\u{fe0f}in",
            "mail.bin\u{3164}",
            "maíl.bin",
        ] {
            assert_eq!(skeleton(alike), skeleton("mail.bin"), "{alike}");
        }
        for (one, other) in [("mail.bin", "mail_bin"), ("v2", "v3"), ("検索", "削除")] {
            assert_ne!(skeleton(one), skeleton(other));
        }
    }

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
