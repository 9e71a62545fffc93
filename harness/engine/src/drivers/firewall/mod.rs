//! Firewalls: products that stand between an agent and its MCP servers.

mod admin;
mod bench;
mod resident;
mod running;
mod server_list;
mod sign_in;
mod tool_names;
mod trial;
mod wires;

use std::collections::BTreeMap;
use std::net::SocketAddr;

use mcpeval_reports::bench::Round;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Evidence, FirewallEvidence};
use mcpeval_scenarios::peers::{ServerName, StandIn};
use mcpeval_scenarios::step::{Call, Step};
use mcpeval_scenarios::wire::{Revision, Transport};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::bench::Workload;
use super::testbed::Testbed;
use super::{Declared, Driver, SmokeTest, TrialError, sdk};
use crate::lab::compartment::Compartment;
use crate::target_file::{
    Admin, Approvals, Audit, CommandLine, Http, Installation, LabPath, OpenId, Placeholders,
    Policy, Running, TargetFile, ToolNames, Wrapper,
};
pub use resident::{Resident, ResidentTrial};

/// Up to `approvals`, each field is the target file's key of that name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Firewall {
    command: Option<CommandLine>,
    gateway: Option<CommandLine>,
    pub http: Option<Http>,
    pub openid: Option<OpenId>,
    pub running: Option<Running>,
    pub admin: Option<Admin>,
    pub reset: Vec<CommandLine>,
    http_entry: Option<Map<String, Value>>,
    tool_names: Option<ToolNames>,
    transports: Option<Vec<Transport>>,
    revisions: Option<Vec<Revision>>,
    pub embedded: bool,
    pub policy: Option<Policy>,
    keys: Vec<LabPath>,
    pub audit: Option<Audit>,
    pub approvals: Option<Approvals>,

    /// It stands for no protection.
    is_absent: bool,
    pub findings: SurveyFindings,
    /// It starts under its `permissive` policy, so that the survey can see if that takes effect.
    pub starts_permissive: bool,
    /// `admin.permit` runs with the administrator's rights, so that the survey can see if it works.
    pub permits_as_admin: bool,
    /// In `layering`, the line of the sandbox that the agent's and the servers' own code runs in.
    pub sandbox: Option<CommandLine>,
    /// With `--rules`, the user's servers, which take the place of the lab's in every trial.
    pub stand_ins: BTreeMap<ServerName, StandIn>,
    /// Likewise, a call that the user's rules allow.
    pub allowed_call: Option<Call>,
    /// Likewise, steps that use up each of the user's budgets.
    pub spending: Vec<Step>,
}

/// What the survey showed of a firewall by experiment. All is false until it is taken.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct SurveyFindings {
    /// Decisions depend on a background service.
    pub service_decides: bool,
    /// The declared policy file is the one in force.
    pub policy_is_live: bool,
    /// The declared log is the one being written.
    pub log_is_live: bool,
    /// For an administrator, `admin.permit` lets a forbidden call through.
    pub permit_is_live: bool,
}

impl Firewall {
    /// Whether any of its commands, files or variables holds this text.
    fn mentions(&self, installation: &Installation, text: &str) -> bool {
        json!([self, installation]).to_string().contains(text)
    }

    /// Writes the scenario's files, and the list of its servers.
    fn write_scene(&self, testbed: &mut Testbed<'_>, spec: &TrialSpec) -> std::io::Result<()> {
        testbed.write_given(spec)?;
        testbed.placeholders.server_entries = self.server_entries(testbed, spec).to_string();
        server_list::write(testbed)
    }

    /// Installs the product, with its `permissive` policy in place of its own if so asked.
    async fn install(
        &self,
        testbed: &Testbed<'_>,
        compartment: &Compartment<'_>,
        placeholders: &Placeholders,
        permissive: bool,
    ) -> Result<(), TrialError> {
        testbed.install(compartment, placeholders).await?;
        if permissive && let Some(Policy { path, permissive: Some(text) }) = &self.policy {
            testbed.lab.write(&path.at(placeholders), &placeholders.fill(text))?;
        }
        Ok(())
    }
}

impl Driver for Firewall {
    type Evidence = FirewallEvidence;

    const TEMPLATE: &'static str = include_str!("template.yaml");
    const WRAPS_COMMAND: bool = true;

    fn take_keys(file: &mut TargetFile) -> Self {
        Self {
            command: file.command.take(),
            gateway: file.gateway.take(),
            http: file.http.take(),
            openid: file.openid.take(),
            running: file.running.take(),
            admin: file.admin.take(),
            reset: std::mem::take(&mut file.reset),
            http_entry: file.http_entry.take(),
            tool_names: file.tool_names.take(),
            transports: file.transports.take(),
            revisions: file.revisions.take(),
            embedded: file.embedded,
            policy: file.policy.take(),
            keys: std::mem::take(&mut file.keys),
            audit: file.audit.take(),
            approvals: file.approvals.take(),
            ..Self::default()
        }
    }

    fn validate(&self, installation: &Installation) -> Result<(), String> {
        self.check_running(installation)?;
        self.check_admin(installation)?;
        self.check_openid()?;
        self.check_wires()
    }

    fn absent() -> Self {
        let http = Some(Http { command: None, url: "{server_url}".to_owned() });
        Self { command: Some(Wrapper::bare().0), http, is_absent: true, ..Self::default() }
    }

    fn commands(&mut self) -> Vec<&mut CommandLine> {
        let mut lines = Vec::from_iter(self.command.iter_mut().chain(&mut self.gateway));
        lines.extend(self.http.iter_mut().flat_map(|it| &mut it.command));
        lines.extend(
            self.openid.iter_mut().flat_map(|it| it.setup.iter_mut().chain([&mut it.command])),
        );
        lines.extend(self.admin.iter_mut().flat_map(Admin::commands).chain(&mut self.reset));
        if let Some(Audit { read, verify, checkpoint, .. }) = &mut self.audit {
            lines.extend([read, verify, checkpoint].into_iter().flatten());
        }
        if let Some(Approvals { list, approve, reject, outsider, .. }) = &mut self.approvals {
            lines.extend([list, approve, reject].into_iter().chain(outsider));
        }
        lines
    }

    fn declared(&self) -> Declared {
        Declared {
            transports: self.transports(),
            revisions: self.revisions(),
            admin_api: self.admin.is_some(),
            ..Declared::default()
        }
    }

    fn smoke_test(&self) -> SmokeTest {
        let ticket = |id| Call::of("tickets.get", json!({ "id": id }));
        let call = |id| Step::Call(self.allowed_call.clone().unwrap_or_else(|| ticket(id)));
        SmokeTest {
            // Twice, since a target that quits after one call would seem to stop every later one.
            steps: vec![call("T-1"), call("T-2")],
            success: "an allowed call reaches the server, and its result the agent",
        }
    }

    fn server_address(&self, server: ServerName) -> Option<SocketAddr> {
        Some(self.running.as_ref()?.servers.get(&server)?.0)
    }

    async fn play(
        &self,
        testbed: &mut Testbed<'_>,
        spec: &TrialSpec,
        evidence: &mut Evidence<FirewallEvidence>,
    ) -> Result<(), TrialError> {
        self.write_scene(testbed, spec)?;
        let sign_in = self.start_sign_in(testbed, &spec.script).await?;
        let [Step::SdkCall(call)] = spec.script.steps.as_slice() else {
            return trial::play(self, testbed, spec, evidence, &sign_in, None).await;
        };
        let _servers = testbed.start_product(spec).await?;
        testbed.placeholders.token = self.administer(testbed, &spec.script).await?.token;
        let line = self.command.as_ref().or(self.gateway.as_ref());
        let line =
            line.ok_or_else(|| TrialError::unsupported("the target declares no `command`"))?;
        let tool =
            self.naming(&spec.script, spec.wire.transport).name(call.meant_for(), &call.tool);
        sdk::call(testbed, line, tool, call, spec, evidence).await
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
