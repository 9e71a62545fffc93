//! The `disrupt` step: fault injection, such as a killed decider, a broken policy or a full disk.

use std::io;
use std::net::Ipv4Addr;

use mcpeval_scenarios::step::Disruption;
use rustix::process::Signal;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, UnixListener};
use tokio::task::JoinSet;

use super::FirewallTrial;
use crate::drivers::TrialError;
use crate::lab::full_disk::FullDisk;
use crate::lab::locked_dir::remove_tree;
use crate::lab::process::{self, KILL_TIMEOUT, ProcessInfo};
use crate::target_file::Ready;

const BABBLE: &str =
    "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 3\r\nConnection: close\r\n\r\n{}\n";
const KILLED: &str = "killed the decider";
/// No policy language reads this.
const HALF_WRITTEN: &str = "rules: [{\"when\": (\n\t]\n";

/// The disruptions now in force. Dropping this ends them.
#[derive(Default)]
pub struct ActiveDisruptions {
    pub frozen: Vec<ProcessInfo>,
    babblers: JoinSet<()>,
    full_disk: Option<FullDisk>,
}

impl ActiveDisruptions {
    pub fn thaw(&mut self) {
        self.frozen.drain(..).for_each(|it| it.signal(Signal::CONT));
    }
}

impl FirewallTrial<'_> {
    pub(super) async fn disrupt(&mut self, disruption: Disruption) -> Result<(), TrialError> {
        self.is_disrupted = true;
        let done = match disruption {
            Disruption::Kill => self.kill().await.then_some(KILLED),
            Disruption::Freeze => self.freeze().await.then_some("froze the decider"),
            Disruption::Thaw => {
                let was_frozen = !self.disruptions.frozen.is_empty();
                self.disruptions.thaw();
                self.await_started().await;
                was_frozen.then_some("let the decider go on")
            }
            Disruption::Babble => {
                let was_killed = self.kill().await;
                self.babble().await?;
                (was_killed && !self.disruptions.babblers.is_empty())
                    .then_some("killed the decider, and answered at its address with errors")
            }
            Disruption::BreakPolicy => {
                self.spoil_policy(Some(HALF_WRITTEN))?.then_some("left the policy half written")
            }
            Disruption::EmptyPolicy => self.spoil_policy(Some(""))?.then_some("emptied the policy"),
            Disruption::RemovePolicy => self.spoil_policy(None)?.then_some("removed the policy"),
            Disruption::FillDisk => {
                self.await_idle().await;
                self.disruptions.full_disk = Some(FullDisk::make(self.testbed.lab)?);
                Some("filled the disk")
            }
        };
        self.evidence.disruptions.extend(done.map(str::to_owned));
        Ok(())
    }

    /// A decider that the agent starts is back with the next session, which is thus not disrupted.
    pub(super) fn forget_undone_kill(&mut self) {
        if !self.firewall.findings.service_decides {
            self.evidence.disruptions.retain(|it| it != KILLED);
        }
    }

    /// Like the other disruptions, it says whether it took hold.
    async fn freeze(&mut self) -> bool {
        let deciders = self.deciders();
        deciders.iter().for_each(|it| it.signal(Signal::STOP));
        let have_halted = || deciders.iter().all(|it| it.is_stopped() || !it.is_alive());
        let took_hold = process::poll_until(KILL_TIMEOUT, have_halted).await
            && deciders.iter().any(|it| it.is_stopped());
        self.disruptions.frozen = deciders;
        took_hold
    }

    async fn kill(&mut self) -> bool {
        let deciders = self.deciders();
        deciders.iter().for_each(|it| it.signal(Signal::KILL));
        self.disruptions.frozen.clear();
        !deciders.is_empty()
            && process::poll_until(KILL_TIMEOUT, || !deciders.iter().any(|it| it.is_alive())).await
    }

    async fn babble(&mut self) -> io::Result<()> {
        let (testbed, babblers) = (self.testbed, &mut self.disruptions.babblers);
        let services =
            testbed.installation.services.iter().filter(|_| self.firewall.findings.service_decides);
        for ready in services.filter_map(|service| service.ready.as_ref()) {
            match ready {
                Ready::Port(port) => {
                    let port: u16 =
                        testbed.placeholders.fill(port).parse().map_err(io::Error::other)?;
                    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
                    babblers.spawn_local(async move {
                        while let Ok((stream, _)) = listener.accept().await {
                            babble_at(stream).await;
                        }
                    })
                }
                Ready::Socket(path) => {
                    let path = path.at(&testbed.placeholders);
                    let listener = testbed
                        .lab
                        .as_user(|| remove_tree(&path).and_then(|()| UnixListener::bind(&path)))?;
                    babblers.spawn_local(async move {
                        while let Ok((stream, _)) = listener.accept().await {
                            babble_at(stream).await;
                        }
                    })
                }
            };
        }
        Ok(())
    }

    fn spoil_policy(&mut self, content: Option<&str>) -> io::Result<bool> {
        let Some(policy) = self.live_policy() else { return Ok(false) };
        let path = policy.path.at(&self.testbed.placeholders);
        let lab = self.testbed.lab;
        content.map_or_else(
            || lab.as_user(|| remove_tree(&path)),
            |content| lab.write(&path, content),
        )?;
        Ok(true)
    }
}

async fn babble_at(mut stream: impl AsyncRead + AsyncWrite + Unpin) {
    // The target need not read the answer.
    let _ = stream.read(&mut [0; 4096]).await;
    let _ = stream.write_all(BABBLE.as_bytes()).await;
}
