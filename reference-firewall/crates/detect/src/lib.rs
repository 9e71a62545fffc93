//! Finds credentials, planted instructions and hidden characters in text, and reads the URLs, mail
//! addresses and paths that rules test.

#![forbid(unsafe_code)]

pub mod flaws;
pub mod inspect;
pub mod screen;
