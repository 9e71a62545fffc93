//! JSON syntax: the one lexer and the one grammar under all of the firewall's readers.
//!
//! | reader | uses | to get |
//! |---|---|---|
//! | [`json`](crate::json) | [`Parser`] | a tree, for a client's message |
//! | [`raw`](crate::raw), [`edit`](crate::edit) | [`members`], [`items`] | one level, as slices |
//! | the output screen | [`Parser`], [`unescape`] | every string, with its position |
//! | [`oversize`](crate::oversize) | the lexer alone | the id of a message that streams past |

pub(crate) mod lexer;
mod parser;
mod split;
#[cfg(test)]
mod tests;
mod unescape;

pub use self::lexer::{Container, Mode, Scalar};
pub use self::parser::{Event, Parser};
pub use self::split::{items, members};
pub use self::unescape::{code_point, unescape};
