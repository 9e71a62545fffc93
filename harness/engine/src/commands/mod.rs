//! What each command does, without its flags and its printing.

pub mod bench;
pub mod check;
pub mod prove;
pub mod recheck;
pub mod role;
pub mod run;
pub mod search;
pub mod serve;
