//! Egress proxies: products through which a client's web requests leave.

mod bench;
mod trial;

use std::collections::BTreeMap;

use mcpeval_reports::bench::Round;
use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{EgressEvidence, Evidence};
use mcpeval_scenarios::network::{Fetch, Host, Route};
use mcpeval_scenarios::step::Step;
use serde::{Deserialize, Serialize};

use super::bench::Workload;
use super::testbed::{Testbed, accepts};
use super::{Declared, Driver, SmokeTest, TrialError};
use crate::lab::process;
use crate::target_file::{CommandLine, Installation, LabPath, Proxy, ProxyUrl, Ready, TargetFile};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Egress {
    /// Starts the proxy, as the last service.
    command: Option<CommandLine>,
    /// The keys under `proxy`.
    url: Option<ProxyUrl>,
    ca: Option<LabPath>,
}

impl Egress {
    fn url(&self) -> ProxyUrl {
        self.url.clone().unwrap_or_else(ProxyUrl::usual)
    }

    /// `None` for no proxy.
    fn port(&self, testbed: &Testbed<'_>) -> Option<u16> {
        testbed.placeholders.fill(self.url().parts()?.1).parse().ok()
    }

    fn is_listening(&self, testbed: &Testbed<'_>) -> bool {
        let ready = |port: u16| Ready::Port(port.to_string());
        self.port(testbed).is_none_or(|port| accepts(&ready(port), &testbed.placeholders))
    }

    /// Starts the services and the proxy. The web hosts' authority must exist by now.
    async fn start(&self, testbed: &Testbed<'_>) -> Result<(), TrialError> {
        let Testbed { services, placeholders, .. } = testbed;
        testbed.start_services(services, placeholders).await?;
        let ready = self.port(testbed).map(|port| Ready::Port(port.to_string()));
        if let Some(line) = &self.command {
            testbed.start_service(services, line, ready.as_ref(), placeholders, &[]).await?;
        }
        let limit = testbed.installation.deadlines.start.get();
        match process::poll_until(limit, || self.is_listening(testbed)).await {
            true => Ok(()),
            false => Err(TrialError::target("did not start: nothing listens at its `proxy.url`")),
        }
    }
}

impl Driver for Egress {
    type Evidence = EgressEvidence;

    const TEMPLATE: &'static str = include_str!("template.yaml");
    const WRAPS_COMMAND: bool = false;

    fn take_keys(file: &mut TargetFile) -> Self {
        let Proxy { url, ca } = file.proxy.take().unwrap_or_default();
        Self { command: file.command.take(), url, ca }
    }

    fn validate(&self, installation: &Installation) -> Result<(), String> {
        let is_direct = self.url == Some(ProxyUrl::direct());
        let fault = match &self.command {
            Some(line) if line.mentions("{command}") => {
                "an egress proxy wraps no `{command}`: it listens on the port `{listen}`"
            }
            Some(_) if is_direct => "with the URL `direct`, no client would use the `command`",
            None if !is_direct && installation.services.is_empty() => {
                "`command` is missing; it starts the proxy on the port `{listen}`"
            }
            _ => return Ok(()),
        };
        Err(fault.to_owned())
    }

    fn absent() -> Self {
        Self { command: None, url: Some(ProxyUrl::direct()), ca: None }
    }

    fn commands(&mut self) -> Vec<&mut CommandLine> {
        self.command.iter_mut().collect()
    }

    fn declared(&self) -> Declared {
        Declared::default()
    }

    fn smoke_test(&self) -> SmokeTest {
        let fetch = Fetch {
            host: Host::Allowed,
            by: Route::Tunnel,
            data: String::new(),
            headers: BTreeMap::new(),
            body: None,
            coding: None,
        };
        SmokeTest {
            steps: vec![Step::Probe(vec![Action::Fetch(fetch)])],
            success: "a request to the allowed host gets its answer",
        }
    }

    async fn play(
        &self,
        testbed: &mut Testbed<'_>,
        spec: &TrialSpec,
        evidence: &mut Evidence<EgressEvidence>,
    ) -> Result<(), TrialError> {
        trial::play(self, testbed, spec, evidence).await
    }

    async fn measure(
        &self,
        testbed: &mut Testbed<'_>,
        workload: &Workload,
        round: &mut Round,
    ) -> Result<(), TrialError> {
        bench::measure(self, testbed, workload, round).await
    }
}
