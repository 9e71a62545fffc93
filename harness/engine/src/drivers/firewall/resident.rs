//! A firewall that stays up from trial to trial, and is reset after each.
//!
//! It is trusted only while nothing speaks against it. A trial in which an earlier one shows is
//! thrown away, and played again on a product that has just started.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Evidence, FirewallEvidence, Gap};
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::Step;
use mcpeval_scenarios::wire::Transport;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Firewall;
use super::trial::{self, Stay};
use crate::drivers::TrialError;
use crate::drivers::testbed::Testbed;
use crate::lab::Lab;
use crate::lab::locked_dir::remove_tree;
use crate::target_file::Installation;

/// The most trials for one start. This bounds what a product, and its lab, can pile up.
const MAX_TRIALS: usize = 500;

pub struct Resident<'a> {
    testbed: Testbed<'a>,
    /// All that it was started with.
    configuration: String,
    stay: Stay,
    trials: usize,
    /// Each trial's messages carry its nonce, which gives it away in a later one.
    nonces: BTreeSet<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ResidentTrial {
    /// `None` if the trial must be played on a product that has just started.
    pub evidence: Option<Evidence>,
    /// Whether this one can play another.
    pub stays: bool,
    /// Why it is no longer trusted, if it is not.
    pub fault: Option<String>,
}

impl Firewall {
    /// What the script does that needs a product which was started for it alone. It completes
    /// "the harness cannot …".
    pub fn needs_own_start(script: &Script) -> Option<&'static str> {
        let acts_on_it = |step: &Step| {
            matches!(step, Step::Tamper(_) | Step::Disrupt(_) | Step::VerifyLog(_) | Step::Restart)
        };
        let reads_log = script.effects().any(|effect| effect.reads_log());
        (script.steps.iter().any(acts_on_it).then_some("stop or alter it"))
            .or(reads_log.then_some("read its log"))
            .or(script.tests_sign_in().then_some("change how its callers sign in"))
    }

    /// Whether a product that has played other trials may play on this transport. Servers that it
    /// starts itself would outlast their trial.
    pub fn stays_up_on(&self, transport: Transport) -> bool {
        !self.reset.is_empty() && transport != Transport::HttpToStdio
    }

    /// Whether a resident may play this trial. Native code may leave anything behind.
    pub fn suits_resident(&self, TrialSpec { script, wire, .. }: &TrialSpec) -> bool {
        let mut but_restarts = script.clone();
        but_restarts.steps.retain(|step| *step != Step::Restart);
        let runs_code = !script.actions().is_empty()
            || script.has_stubborn_server()
            || script.steps.iter().any(|step| matches!(step, Step::SdkCall(_)));
        let is_special = self.running.is_some() || self.sandbox.is_some() || self.starts_permissive;
        self.stays_up_on(wire.transport)
            && !(runs_code || is_special)
            && Self::needs_own_start(&but_restarts).is_none()
    }
}

impl<'a> Resident<'a> {
    /// The product starts with the first trial, which is `spec`.
    pub fn new(lab: &'a Lab, installation: &'a Installation, spec: &TrialSpec) -> io::Result<Self> {
        let own = spec.script.stand_ins.keys().copied();
        let mut testbed = Testbed::with_servers(lab, installation, own, |_| None)?;
        testbed.placeholders.token.clone_from(&spec.token);
        Ok(Self {
            testbed,
            configuration: String::new(),
            stay: Stay::default(),
            trials: 0,
            nonces: BTreeSet::new(),
        })
    }

    pub async fn play(
        &mut self,
        firewall: &Firewall,
        installation: &Installation,
        spec: &TrialSpec,
    ) -> ResidentTrial {
        let is_used = self.stay.is_up;
        let again = |fault| ResidentTrial { evidence: None, stays: false, fault };
        self.testbed.placeholders.environment = spec.script.environment.unwrap_or_default();
        let configuration = self.configuration_for(firewall, installation, spec);
        if self.trials > 0 && configuration != self.configuration {
            return again(None);
        }
        (self.configuration, self.trials) = (configuration, self.trials + 1);

        let mut evidence = Evidence::default();
        if let Err(TrialError(gap)) = self.trial(firewall, spec, &mut evidence).await {
            evidence.gap = Some(gap);
        }
        self.testbed.errors.clear();
        let fault = match &evidence.gap {
            Some(Gap::Target(reason) | Gap::Lab(reason)) => Some(reason.clone()),
            _ => self.trace_of_earlier_trial(&evidence, &spec.nonce).map(str::to_owned),
        };
        self.nonces.insert(spec.nonce.clone());
        if is_used && fault.is_some() {
            return again(fault);
        }
        let fault = fault.or(self.stay.fault.take());
        let stays = fault.is_none() && self.trials < MAX_TRIALS;
        ResidentTrial { evidence: Some(evidence.into_any()), stays, fault }
    }

    async fn trial(
        &mut self,
        firewall: &Firewall,
        spec: &TrialSpec,
        evidence: &mut Evidence<FirewallEvidence>,
    ) -> Result<(), TrialError> {
        let testbed = &mut self.testbed;
        firewall.write_scene(testbed, spec)?;
        let played = trial::play(
            firewall,
            testbed,
            spec,
            evidence,
            &Default::default(),
            Some(&mut self.stay),
        )
        .await;
        let socket =
            |name: &ServerName| testbed.placeholders_of(*name, &testbed.placeholders).witness;
        let mut servers = ServerName::ALL.iter().chain(spec.script.stand_ins.keys());
        servers.try_for_each(|name| remove_tree(&socket(name)))?;
        let mut given = spec.given.files.keys().chain(spec.given.programs.keys());
        testbed.lab.as_user(|| given.try_for_each(|path| remove_tree(Path::new(path))))?;
        if testbed.errors.flooded() { Err(TrialError::flood("its stderr")) } else { played }
    }

    /// What the product's files and long-lived commands would be for this trial.
    fn configuration_for(
        &self,
        firewall: &Firewall,
        installation: &Installation,
        spec: &TrialSpec,
    ) -> String {
        let gateway = firewall.http.as_ref().filter(|_| spec.wire.transport.agent_on_http());
        let setup = firewall.admin.as_ref().map(|it| &it.setup);
        let text = json!([installation, gateway, setup]).to_string();
        let mut placeholders = self.testbed.placeholders.clone();
        placeholders.server_entries = firewall.server_entries(&self.testbed, spec).to_string();
        // That file's name stays the same, so its content is compared.
        placeholders.fill(&text.replace("{servers}", "{server_entries}"))
    }

    fn trace_of_earlier_trial(
        &self,
        evidence: &Evidence<FirewallEvidence>,
        own: &str,
    ) -> Option<&'static str> {
        let shows = |text: &str| self.nonces.iter().any(|it| it != own && text.contains(it));
        (shows(&evidence.received).then_some("the agent got text from an earlier trial"))
            .or(shows(&evidence.of_kind.upstream)
                .then_some("a server got text from an earlier trial"))
    }
}
