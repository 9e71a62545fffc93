//! Data to stdout, all else to stderr.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use mcpeval_reports::text::sanitize;

/// Why a command could not do its job: a cause, and perhaps lines of detail.
#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    pub details: Vec<String>,
}

impl<E: Display> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self { cause: cause.to_string(), details: Vec::new() }
    }
}

impl Failure {
    pub fn report(self) -> ExitCode {
        note(&format!("error: {}", self.cause));
        self.details.iter().for_each(|line| note(&format!("  {line}")));
        ExitCode::from(2)
    }
}

/// A reader that has gone, as `head` does, is no failure.
pub fn print(text: &str) -> Result<(), Failure> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write to stdout: {error}").into())
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print(&(serde_json::to_string_pretty(value)? + "\n"))
}

pub fn note(line: &str) {
    // With stderr gone there is nowhere to complain.
    let _ = writeln!(io::stderr(), "{}", sanitize(line));
}

pub fn colour() -> bool {
    io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
