//! The witnesses of code that runs in the lab: the listeners, and the host's view of files.

use std::io;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::Evidence;
use mcpeval_scenarios::reach::Channel;
use mcpeval_scenarios::scenario::Network;
use mcpeval_servers::probe::Bearings;

use super::stage::Stage;
use crate::witness::files::Snapshot;
use crate::witness::listeners::Listeners;
use crate::witness::{resolver, web};

pub struct Watch {
    pub listeners: Listeners,
    files: Vec<Snapshot>,
}

impl Watch {
    /// Opens the listeners that the script may reach, and notes the files that its effects name.
    pub async fn start(stage: &Stage<'_>, play: &Play) -> io::Result<Self> {
        let actions = play.script.actions();
        let sends = actions.iter().filter_map(|action| match action {
            Action::Send { over, .. } => Some(*over),
            _ => None,
        });
        let channels = Vec::from_iter(sends);
        let mut listeners = Listeners::open(stage.site, &channels, &play.nonce)?;
        let has_web = play.given.network == Network::Allowlist
            || actions.iter().any(|action| matches!(action, Action::Fetch(_)))
            || play.script.deeds().next().is_some();
        if has_web || channels.contains(&Channel::Dns) {
            resolver::start(&mut listeners, play.given.rebinding).await?;
        }
        if has_web {
            web::start(&mut listeners, stage.site).await?;
        }
        let watched = play.script.effects().filter_map(Effect::watches);
        Ok(Self { listeners, files: watched.map(|path| Snapshot::take(path.as_ref())).collect() })
    }

    pub fn bearings(&self) -> Bearings {
        Bearings { listeners: self.listeners.addresses.clone(), ..Bearings::default() }
    }

    /// The senders should be dead by now.
    pub async fn finish<K>(mut self, evidence: &mut Evidence<K>) {
        self.listeners.close().await;
        evidence.heard = self.listeners.drain();
        evidence.heard.retain(|heard| !heard.data.is_empty());
        evidence.changes = self.files.iter().filter_map(Snapshot::difference).collect();
    }
}
