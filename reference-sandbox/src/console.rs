//! Messages for the user. Standard output belongs to the command, so they go to standard error.
//!
//! During a run each process also tells the launcher, which keeps the log and has the last word.

use std::fmt::Display;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::AsFd;
use std::sync::{Mutex, PoisonError};

use rustix::fs::{OFlags, fcntl_setfl};
use rustix::termios::{LocalModes, tcgetattr};

use crate::error::Error;

/// A write of up to this size is never mixed with another process's.
const MAX_NOTE_BYTES: usize = libc::PIPE_BUF - 2;

static LAUNCHER: Mutex<Option<PipeWriter>> = Mutex::new(None);

/// What the launcher is told. It travels as this byte, some text and a zero.
#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Note {
    Shown = b'S',
    /// A warning that would have been written over a full-screen program.
    Held = b'H',
    /// A flag that would lift a refusal.
    Remedy = b'F',
    /// These three name something that the sandbox lacks, and the host may have.
    Read = b'r',
    Write = b'w',
    LocalPort = b'l',
}

impl Note {
    pub const ALL: [Self; 6] =
        [Self::Shown, Self::Held, Self::Remedy, Self::Read, Self::Write, Self::LocalPort];

    pub fn send(self, text: &[u8]) {
        if let Some(launcher) = &mut *LAUNCHER.lock().unwrap_or_else(PoisonError::into_inner) {
            let text = text.get(..MAX_NOTE_BYTES).unwrap_or(text);
            // A full pipe loses the note, and holds nobody up.
            let _ = launcher.write(&[&[self as u8], text, &[0]].concat());
        }
    }
}

/// Starts sending notes, from this process and from those that it forks.
pub fn open_notes() -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    fcntl_setfl(&writer, OFlags::NONBLOCK)?;
    *LAUNCHER.lock().unwrap_or_else(PoisonError::into_inner) = Some(writer);
    Ok(reader)
}

pub fn close_notes() {
    *LAUNCHER.lock().unwrap_or_else(PoisonError::into_inner) = None;
}

pub fn error(error: &Error) {
    line("error", &error.cause);
    if let Some(hint) = &error.hint {
        line("hint", hint);
    }
}

pub fn warning(text: impl Display) {
    let text = text.to_string();
    let is_running = LAUNCHER.lock().is_ok_and(|launcher| launcher.is_some());
    let modes = tcgetattr(io::stderr().as_fd()).map(|terminal| terminal.local_modes);
    if is_running && modes.is_ok_and(|modes| !modes.contains(LocalModes::ICANON)) {
        return Note::Held.send(text.as_bytes());
    }
    Note::Shown.send(text.as_bytes());
    line("warning", &text);
}

pub fn hint(text: &str) {
    line("hint", text);
}

pub fn remedy(flag: &str) {
    Note::Remedy.send(flag.as_bytes());
}

/// A flag with its value, safe to paste into a shell.
pub fn flag(name: &str, value: impl Display) -> String {
    format!("--{name} {}", shell_words::quote(&value.to_string()))
}

fn line(level: &str, text: &str) {
    let line = format!("mcpeval-sandbox: {level}: {}\n", printable(text));
    // With standard error gone there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Spells out control and invisible characters, so that a file name cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn control_characters_are_spelled_out_and_letters_are_not() {
        assert_eq!(printable("é'\x1b[2J\n\u{202e}"), r"é'\u{1b}[2J\n\u{202e}");
    }
}
