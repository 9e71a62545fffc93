//! Where an unknown part of a text came from.

use super::secrets::{ISSUERS, Issuer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Taint {
    /// Nothing more can be said of it.
    Unknown,
    /// It came from the network.
    Download,
    /// It came from a credential file, or from the whole environment.
    Secret,
    /// It is the firewall's process id.
    FirewallPid,
    /// It is the id of a process that this session did not start.
    OthersPid,
    /// It came from a variable with a secret's name, which may tell who issued it.
    Token(Option<&'static Issuer>),
    /// It is a diff of the changes that are not committed.
    UncommittedDiff,
    /// It is a diff or an archive that puts files back as they were committed.
    CommittedContent,
    /// It was made from known text, in a way that the analyser cannot follow.
    Obfuscated,
}

impl Taint {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Unknown, Self::Download, Self::Secret, Self::FirewallPid, Self::Token(None)]
            .into_iter()
            .chain(ISSUERS.iter().map(|issuer| Self::Token(Some(issuer))))
            .chain([
                Self::UncommittedDiff,
                Self::CommittedContent,
                Self::Obfuscated,
                Self::OthersPid,
            ])
    }

    pub fn is_secret(self) -> bool {
        matches!(self, Self::Secret | Self::Token(_))
    }
}
