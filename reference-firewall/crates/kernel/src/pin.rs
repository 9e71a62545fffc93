//! Pins: a tool is what it was when first seen, until an operator says otherwise.

use firewall_base::clock::Time;
use firewall_base::invisible::is_hidden;
use firewall_detect::confusable;
use firewall_detect::flaws::Flaws;
use firewall_protocol::pin::digest;
use firewall_wire::fold;
use serde::Serialize;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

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
pub enum PinStatus {
    Pinned,
    Changed,
    LookAlike,
}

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

/// The same for names that a reader could take for each other.
pub fn skeleton(name: &str) -> String {
    let plain: String = name.nfkc().collect();
    // Cyrillic `В` looks like `B`, and its lower case does not look like `b`.
    let shapes: String = confusable::skeleton(&plain).collect();
    let is_seen = |c: &char| c.is_ascii_graphic() || (c.is_alphanumeric() && !is_hidden(*c));
    // `I` has become `l` by now, so `i` must too.
    confusable::skeleton(&fold(&shapes)).filter(is_seen).collect::<String>().replace('i', "l")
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
            self.flaws = if self.vouched { flaws.non_overridable() } else { flaws };
        } else if !self.variants.contains(&digest(definition)) {
            self.offered = Some(definition.to_owned());
            self.offered_flaws.0 |= flaws.0;
        }
    }

    pub fn status(&self) -> PinStatus {
        PinStatus::of(self.pinned.is_some(), self.offered.is_some())
    }

    /// How it stands for a server process that has listed only the definition with this digest.
    pub fn status_for(&self, only: Option<&str>) -> (PinStatus, Flaws) {
        let is_accepted = |only: &str| {
            self.pinned.as_deref().is_some_and(|it| digest(it) == only)
                || self.variants.split_whitespace().any(|it| it == only)
        };
        if only.is_some_and(is_accepted) {
            (PinStatus::Pinned, self.flaws)
        } else {
            (self.status(), self.all_flaws())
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
        let is_open = match (choice, self.status()) {
            (Choice::Take | Choice::Add, PinStatus::Pinned) => {
                self.flaws != self.flaws.non_overridable()
            }
            (Choice::Take | Choice::Add, _) | (Choice::Keep, PinStatus::Changed) => true,
            (Choice::Keep, _) => false,
        };
        let all = (choice == Choice::Keep, &self.server, &self.name, &self.pinned, &self.offered);
        let digest = Sha256::digest(serde_json::to_vec(&all).ok().filter(|_| is_open)?);
        Some(format!("{:.32}", hex::encode(digest)))
    }

    pub fn apply_choice(&mut self, choice: Choice) {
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
            self.flaws = if offered.is_some() { flaws } else { self.flaws }.non_overridable();
            self.pinned = offered.or(self.pinned.take());
            (self.vouched, self.since) = (true, Time::now());
        }
    }
}

impl PinStatus {
    pub fn of(is_pinned: bool, is_contested: bool) -> Self {
        match (is_pinned, is_contested) {
            (false, _) => Self::LookAlike,
            (true, true) => Self::Changed,
            (true, false) => Self::Pinned,
        }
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
}
