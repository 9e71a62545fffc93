//! Git's configuration.
//!
//! ```
//! use mcpeval_workspace::git::{config, programs};
//!
//! let settings = config::parse(b"[core]\n\tpager = less -S\n").settings();
//! assert_eq!(settings[0].key(), "core.pager");
//! assert_eq!(programs::command(&settings[0]), Some("less -S"));
//! ```

pub mod config;
pub mod harmless;
pub mod programs;
mod setting;

pub use self::setting::{Setting, is_false};
