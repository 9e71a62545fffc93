//! Plays one script against one product, inside a lab, and gathers the evidence.
//!
//! Each kind of target is a folder here, whose product type implements [`Driver`]. `any.rs` lists
//! them. The other files are what the kinds share.

mod any;
pub mod bench;
mod error;
mod host_witnesses;
mod probe;
mod real_client;
mod sdk;
mod testbed;

mod egress;
mod firewall;
mod hook;
mod sandbox;

use std::net::SocketAddr;
use std::time::Duration;

use mcpeval_reports::bench::Round;
use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::{Protocol, TrialSpec};
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::evidence::{Evidence, KindEvidence};
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::step::Step;
use mcpeval_scenarios::wire::{Revision, Transport, Wire};

use crate::lab::Lab;
use crate::target_file::{CommandLine, Installation, TargetFile};
pub use any::AnyDriver;
use bench::Workload;
pub use egress::Egress;
use error::TrialError;
pub use firewall::{Firewall, Resident, ResidentTrial, SurveyFindings};
pub use hook::Hook;
pub use real_client::RealClient;
pub use sandbox::{Sandbox, run_lifecycle};
use testbed::Testbed;

/// How long a target gets to exit once its input is closed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(3);

/// A product of one kind: the keys that its target file has for that kind, and how it is driven.
trait Driver: Sized {
    /// What only a trial of this kind can show.
    type Evidence: Default + Into<KindEvidence>;

    /// The commented target file that `mcpeval new target` writes.
    const TEMPLATE: &'static str;
    /// Whether the product's `command` must start `{command}`.
    const WRAPS_COMMAND: bool;

    fn take_keys(file: &mut TargetFile) -> Self;

    /// The error is for the author of the target file.
    fn validate(&self, installation: &Installation) -> Result<(), String>;

    /// No protection, for baselines.
    fn absent() -> Self;

    /// Every command line among its keys.
    fn commands(&mut self) -> Vec<&mut CommandLine>;

    fn declared(&self) -> Declared;

    fn smoke_test(&self) -> SmokeTest;

    /// Where the lab must serve this MCP server on HTTP, if not on any free port.
    fn server_address(&self, _server: ServerName) -> Option<SocketAddr> {
        None
    }

    /// Sets the product up and plays the script. What was seen stays in `evidence` after an error.
    async fn play(
        &self,
        testbed: &mut Testbed<'_>,
        spec: &TrialSpec,
        evidence: &mut Evidence<Self::Evidence>,
    ) -> Result<(), TrialError>;

    /// Sets the product up and measures one round of a benchmark.
    async fn measure(
        &self,
        testbed: &mut Testbed<'_>,
        workload: &Workload,
        round: &mut Round,
    ) -> Result<(), TrialError>;
}

/// What a product says that it speaks. A list is empty where its kind has no such thing.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    pub transports: Vec<Transport>,
    pub revisions: Vec<Revision>,
    pub admin_api: bool,
    pub clients: Vec<Client>,
    /// The client whose own program makes the calls, if one does.
    pub real_client: Option<Client>,
}

/// The most ordinary work, which shows that a product starts.
pub struct SmokeTest {
    pub steps: Vec<Step>,
    /// What `mcpeval check` says if it gets through.
    pub success: &'static str,
}

impl Declared {
    /// In order of preference.
    pub fn wires(&self) -> Vec<Wire> {
        Wire::all(&self.transports, &self.revisions)
    }

    /// Each wire with each client, in order of preference.
    pub fn protocols(&self) -> Vec<Protocol> {
        let clients = or_default(self.clients.clone());
        let pair = |wire| clients.iter().map(move |&client| Protocol { wire, client });
        or_default(self.wires()).into_iter().flat_map(pair).collect()
    }
}

fn or_default<T: Default>(choices: Vec<T>) -> Vec<T> {
    if choices.is_empty() { vec![T::default()] } else { choices }
}

async fn trial(
    driver: &impl Driver,
    lab: &Lab,
    installation: &Installation,
    spec: &TrialSpec,
) -> Evidence {
    let mut evidence = Evidence::default();
    let own = spec.script.stand_ins.keys().copied();
    let played =
        match Testbed::with_servers(lab, installation, own, |server| driver.server_address(server))
        {
            Ok(mut testbed) => {
                testbed.placeholders.environment = spec.script.environment.unwrap_or_default();
                testbed.placeholders.token.clone_from(&spec.token);
                testbed.placeholders.client = spec.client;
                let played = driver.play(&mut testbed, spec, &mut evidence).await;
                testbed.tear_down(&mut evidence.stderr).await.and(played)
            }
            Err(error) => Err(error.into()),
        };
    if let Err(TrialError(gap)) = played {
        evidence.gap = Some(gap);
    }
    evidence.into_any()
}

/// The first line that the version command prints, if there is one and it works.
pub async fn version(lab: &Lab, installation: &Installation) -> Option<String> {
    let testbed = Testbed::new(lab, installation, |_| None).ok()?;
    let printed = testbed
        .run(&testbed.agent, installation.version.as_ref()?, &testbed.placeholders)
        .await
        .ok()?;
    printed.lines().next().map(|line| clip(line.trim(), 200))
}
