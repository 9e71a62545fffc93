//! Folders that have been removed, and are still open.
//!
//! The last close frees a folder's block. Some file systems then wait for the disk, as ext4 does
//! with `discard` and no journal. A dozen such waits in a row take longer than all the rest of a run.

use std::os::fd::OwnedFd;
use std::thread::Builder;
use std::time::{Duration, Instant};

/// A close that takes longer has waited for the disk.
const PROMPT: Duration = Duration::from_micros(150);
const MAX_THREADS: usize = 16;

/// Closed on drop: one by one while that is prompt, and the rest side by side.
#[derive(Default)]
pub struct Remains(Vec<OwnedFd>);

impl Remains {
    pub fn add(&mut self, removed: impl Into<OwnedFd>) {
        self.0.push(removed.into());
    }
}

impl Drop for Remains {
    fn drop(&mut self) {
        while let Some(last) = self.0.pop() {
            let started = Instant::now();
            drop(last);
            if started.elapsed() > PROMPT {
                break;
            }
        }
        let (each, mut threads) = (self.0.len().div_ceil(MAX_THREADS), Vec::new());
        while !self.0.is_empty() {
            let share = self.0.split_off(self.0.len().saturating_sub(each));
            // With no thread to be had, they are closed here.
            threads.extend(Builder::new().spawn(move || drop(share)));
        }
        // The launcher may fork again, and must then have one thread.
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}
