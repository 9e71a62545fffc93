//! The hook: puts a coding agent's built-in tools under the kernel's policy.
//!
//! 1. `parse` reads an event in its client's format.
//! 2. `translate` turns its tool call into `action`s, under names that all clients share.
//! 3. `kernel_client` has the kernel decide each action and screen the `output`. Before that, it
//!    reports what the `transcript` shows that the model has read without an event.
//! 4. `response` writes the strictest outcome in the client's format.

mod action;
mod folders;
mod injection;
mod input_keys;
mod instruction_files;
mod kernel_client;
mod outcome;
mod output;
mod parse;
mod patch;
mod paths;
pub mod pending_taint;
mod prompt;
mod proxy_files;
mod request;
mod response;
mod session;
mod session_notes;
#[cfg(test)]
mod tests;
mod tool;
mod transcript;
mod translate;

pub use self::kernel_client::KernelClient;
pub use self::outcome::Outcome;
pub use self::request::Request;
pub use self::response::Response;
