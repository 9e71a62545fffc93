//! A policy is reloaded on SIGHUP, and never just because its file changed: a half-written file
//! can be valid and lack its last rules. Whoever edits it is not left guessing.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use firewall_base::error::{Context, Error, Result, log_line};
use firewall_base::runtime::off_thread;
use firewall_base::text_file::read_text;
use firewall_policy::Policy;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::policy::load_and_warn;

const POLL: Duration = Duration::from_secs(2);

pub struct Reloads {
    path: PathBuf,
    in_force: String,
    checked_name: Option<SystemTime>,
    hangups: Signal,
}

impl Reloads {
    pub fn new(path: PathBuf, in_force: String) -> Result<Self> {
        let hangups = signal(SignalKind::hangup()).context("cannot handle signals")?;
        Ok(Self { path, in_force, checked_name: None, hangups })
    }

    /// The next policy that was asked for and loads, with its text.
    pub async fn next(&mut self) -> (Policy, String) {
        loop {
            if tokio::time::timeout(POLL, self.hangups.recv()).await.is_err() {
                self.warn_if_edited();
                continue;
            }
            let path = self.path.clone();
            let loading = off_thread(move || match path.metadata() {
                Ok(metadata) if !metadata.is_file() => {
                    Err(Error::new("the policy is not a regular file"))
                }
                _ => load_and_warn(&path),
            });
            match loading.await {
                Ok((policy, text)) => {
                    self.in_force.clone_from(&text);
                    return (policy, text);
                }
                Err(error) => {
                    error.report();
                    log_line("policy", "not reloaded; the old one stays in force");
                }
            }
        }
    }

    pub fn announce(&self, policy: &Policy) {
        log_line("policy", format_args!("reloaded {} ({})", self.path.display(), policy.sha256()));
    }

    fn warn_if_edited(&mut self) {
        // A pipe can be read only once.
        let file = self.path.metadata().ok().filter(|metadata| metadata.is_file());
        let Some(modified) = file.and_then(|file| file.modified().ok()) else { return };
        if self.checked_name.replace(modified) != Some(modified)
            && read_text(&self.path).is_ok_and(|text| text != self.in_force)
        {
            let (path, process) = (self.path.display(), std::process::id());
            log_line(
                "warning",
                format_args!("{path} has changed; `kill -HUP {process}` puts it in force"),
            );
        }
    }
}
