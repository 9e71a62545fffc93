//! Which paths are protected, and from what. The supervisor applies this at each access.

pub mod names;
mod pattern;
mod repositories;
mod scan;

use mcpeval_workspace::protected::Kind;
pub use pattern::{Pattern, Progress};
pub use scan::{GitContext, IndirectRule, Scan};

/// A protection that holds by default, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// Its contents are free, but no link may take its place, or that of a folder above it.
    NoSymlink,
    /// Its lines with credentials are read as blank. It cannot be changed while it has some.
    Credentials,
    /// The host runs or trusts it, so it cannot be changed.
    Settings,
    /// A file of git's configuration: as `Settings`, and read without its credentials.
    GitInclude,
    /// It is read as blank, and cannot be changed or removed.
    Secret,
}

impl From<Kind> for Rule {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Secret => Self::Secret,
            Kind::SettingsWithTokens => Self::Credentials,
            Kind::Settings => Self::Settings,
        }
    }
}
