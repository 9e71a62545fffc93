//! Standard output. Each function returns false once its reader has gone.

use std::fmt::Display;
use std::io::{self, Write};

use firewall_base::error::{Context, Result, printable};
use firewall_wire::edit::visible;
use serde::Serialize;

/// One line, which cannot drive the terminal.
pub fn say(line: impl Display) -> Result<bool> {
    still_open(writeln!(io::stdout(), "{}", printable(&line.to_string())))
}

pub fn say_json(value: &impl Serialize) -> Result<bool> {
    say(visible(&serde_json::to_string(value).context("cannot write the output")?))
}

/// A reader that has seen enough, like `head`, is not an error.
pub fn still_open(written: io::Result<()>) -> Result<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true).context("cannot write the output"),
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
