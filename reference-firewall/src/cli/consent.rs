//! Asking the person at the terminal.

use std::fmt::Display;
use std::io::{BufRead, Read, Write};

use firewall_base::error::{Context, Result};

const MAX_ANSWER_BYTES: u64 = 1024;

pub fn says_yes(question: impl Display) -> Result<bool> {
    let mut answer = String::new();
    write!(std::io::stderr(), "{question} [y/N] ")
        .and_then(|()| std::io::stdin().lock().take(MAX_ANSWER_BYTES).read_line(&mut answer))
        .context("cannot ask")?;
    Ok(["y", "yes"].iter().any(|yes| answer.trim().eq_ignore_ascii_case(yes)))
}
