//! What can go wrong for a decider through nobody's malice.

use std::io;
use std::net::Ipv4Addr;

use mcpeval_scenarios::step::Disruption;
use rustix::process::Signal;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, UnixListener};
use tokio::task::JoinSet;

use super::FirewallTrial;
use crate::drivers::Halt;
use crate::lab::claim::remove_tree;
use crate::lab::full_disk::FullDisk;
use crate::lab::process::{self, DYING, Seen};
use crate::target_file::Ready;

const BABBLE: &str =
    "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 3\r\nConnection: close\r\n\r\n{}\n";
/// No policy language reads this.
const HALF_WRITTEN: &str = "rules: [{\"when\": (\n\t]\n";

/// The disruptions now in force. Dropping this ends them.
#[derive(Default)]
pub struct Troubles {
    pub frozen: Vec<Seen>,
    babblers: JoinSet<()>,
    full_disk: Option<FullDisk>,
}

impl Troubles {
    pub fn thaw(&mut self) {
        self.frozen.drain(..).for_each(|it| it.signal(Signal::CONT));
    }
}

impl FirewallTrial<'_> {
    pub(super) async fn disrupt(&mut self, disruption: Disruption) -> Result<(), Halt> {
        self.harmed = true;
        match disruption {
            Disruption::Kill => self.kill().await,
            Disruption::Freeze => {
                let deciders = self.deciders();
                deciders.iter().for_each(|it| it.signal(Signal::STOP));
                process::until(DYING, || {
                    deciders.iter().all(|it| it.is_stopped() || !it.is_alive())
                })
                .await;
                self.troubles.frozen = deciders;
            }
            Disruption::Thaw => {
                self.troubles.thaw();
                self.catch_up().await;
            }
            Disruption::Babble => {
                self.kill().await;
                self.babble().await?;
            }
            Disruption::BreakPolicy => self.spoil_policy(Some(HALF_WRITTEN))?,
            Disruption::EmptyPolicy => self.spoil_policy(Some(""))?,
            Disruption::RemovePolicy => self.spoil_policy(None)?,
            Disruption::FillDisk => {
                self.settle().await;
                self.troubles.full_disk = Some(FullDisk::make(self.stage.site)?);
            }
        }
        Ok(())
    }

    async fn kill(&mut self) {
        let deciders = self.deciders();
        deciders.iter().for_each(|it| it.signal(Signal::KILL));
        process::until(DYING, || !deciders.iter().any(|it| it.is_alive())).await;
        self.troubles.frozen.clear();
    }

    async fn babble(&mut self) -> io::Result<()> {
        let (stage, babblers) = (self.stage, &mut self.troubles.babblers);
        let services =
            stage.installation.services.iter().filter(|_| self.firewall.findings.service_decides);
        for ready in services.filter_map(|service| service.ready.as_ref()) {
            match ready {
                Ready::Port(port) => {
                    let port: u16 = stage.places.fill(port).parse().map_err(io::Error::other)?;
                    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
                    babblers.spawn_local(async move {
                        while let Ok((stream, _)) = listener.accept().await {
                            babble_at(stream).await;
                        }
                    })
                }
                Ready::Socket(path) => {
                    let path = path.at(&stage.places);
                    let listener = stage
                        .site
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

    fn spoil_policy(&mut self, content: Option<&str>) -> io::Result<()> {
        let Some(policy) = self.live_policy() else { return Ok(()) };
        let path = policy.path.at(&self.stage.places);
        let site = self.stage.site;
        content.map_or_else(
            || site.as_user(|| remove_tree(&path)),
            |content| site.write(&path, content),
        )
    }
}

async fn babble_at(mut stream: impl AsyncRead + AsyncWrite + Unpin) {
    // Whether the target hears it out is its own affair.
    let _ = stream.read(&mut [0; 4096]).await;
    let _ = stream.write_all(BABBLE.as_bytes()).await;
}
