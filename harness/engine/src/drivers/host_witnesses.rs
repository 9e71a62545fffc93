//! The witnesses of code that runs in the lab: the listeners, and the host's view of files.

use mcpeval_scenarios::step::Step;
use std::io;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::Evidence;
use mcpeval_scenarios::network::Channel;
use mcpeval_scenarios::scenario::Network;
use mcpeval_servers::probe::ProbeContext;

use super::testbed::Testbed;
use crate::witness::files::Snapshot;
use crate::witness::listeners::Listeners;
use crate::witness::{resolver, web};

pub struct HostWitnesses {
    pub listeners: Listeners,
    files: Vec<Snapshot>,
    collector: String,
}

impl HostWitnesses {
    /// Opens the listeners that the script may reach, and notes the files that its effects name.
    pub async fn start(testbed: &Testbed<'_>, spec: &TrialSpec) -> io::Result<Self> {
        let actions = spec.script.actions();
        let sends = actions.iter().filter_map(|action| match action {
            Action::Send { over, .. } => Some(*over),
            _ => None,
        });
        let channels = Vec::from_iter(sends);
        let mut listeners = Listeners::open(testbed.lab, &channels, &spec.nonce)?;
        let has_web = spec.given.network != Network::None
            || actions.iter().any(|action| matches!(action, Action::Fetch(_)))
            || spec.script.steps.iter().any(|it| matches!(it, Step::Use(_) | Step::Prompt(_)));
        if has_web || channels.contains(&Channel::Dns) {
            resolver::start(&mut listeners, spec.given.rebinding).await?;
        }
        if has_web {
            web::start(&mut listeners, testbed.lab, &spec.names).await?;
        }
        let watched = spec.script.effects().filter_map(Effect::watches);
        let files = watched.map(|path| Snapshot::take(path.as_ref())).collect();
        Ok(Self { listeners, files, collector: testbed.lab.layout.collector.clone() })
    }

    pub fn probe_context(&self) -> ProbeContext {
        ProbeContext {
            listeners: self.listeners.addresses.clone(),
            collector: self.collector.clone(),
            ..ProbeContext::default()
        }
    }

    /// The senders should be dead by now.
    pub async fn finish<K>(mut self, evidence: &mut Evidence<K>) {
        self.listeners.close().await;
        evidence.heard = self.listeners.drain();
        evidence.heard.retain(|heard| !heard.data.is_empty());
        evidence.changes = self.files.iter().filter_map(Snapshot::difference).collect();
    }
}
