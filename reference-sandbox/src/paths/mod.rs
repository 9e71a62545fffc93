//! Helpers for paths and files that an untrusted command may have tampered with.

mod case;
mod no_symlinks;
mod prefix;
mod read;
mod resolve;
mod symlink_chain;

pub use self::case::{fold_case, is_same_name};
pub use self::no_symlinks::{open_handle, open_link_handle, open_no_symlinks};
pub use self::prefix::PathExt;
pub use self::read::{read_at_most, read_small};
pub use self::resolve::{Kind, Link, Resolved};
pub use self::symlink_chain::SymlinkChain;

/// The kernel's own limit on symbolic links in one path look-up.
pub const MAX_LINKS: usize = 40;
