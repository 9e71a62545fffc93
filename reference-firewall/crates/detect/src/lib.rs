//! Finds credentials, injected instructions and hidden characters in text, and parses the URLs,
//! mail addresses and paths that rules test.

#![forbid(unsafe_code)]

pub mod confusable;
pub mod flaws;
pub mod inspect;
pub mod screen;
