//! Plays one script against one target, inside a lab, and gathers the evidence.

mod firewall;
mod probe;
mod sandbox;
pub mod stage;

use std::io;
use std::time::Duration;

use mcpeval_scenarios::evidence::{Answer, Evidence, Exchange, Gap};
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::scenario::Environment;
use mcpeval_scenarios::step::{Call, Step};
use mcpeval_servers::sdk;

use crate::lab::Order;
use crate::lab::site::Site;
use crate::role;
use crate::target::Product;
use stage::Stage;

/// How long a target gets to exit once its input is closed.
const EXITING: Duration = Duration::from_secs(3);

/// Why a trial could not be played to its end.
#[derive(Debug)]
pub struct Halt(Gap);

pub async fn trial(site: &Site, order: &Order) -> Evidence {
    let mut evidence = Evidence::default();
    let played =
        match Stage::new(site, &order.product, order.play.script.environment.unwrap_or_default()) {
            Ok(stage) => {
                let played = play(&stage, order, &mut evidence).await;
                stage.strike(&mut evidence).await.and(played)
            }
            Err(error) => Err(error.into()),
        };
    if let Err(Halt(gap)) = played {
        evidence.gap = Some(gap);
    }
    evidence
}

/// The first line that the version command prints, if there is one and it works.
pub async fn version(site: &Site, product: &Product) -> Option<String> {
    let stage = Stage::new(site, product, Environment::default()).ok()?;
    let printed = stage.run(&stage.agent, product.version.as_ref()?, &stage.places).await.ok()?;
    printed.lines().next().map(|line| mcpeval_reports::text::clip(line.trim(), 200))
}

async fn play(stage: &Stage<'_>, order: &Order, evidence: &mut Evidence) -> Result<(), Halt> {
    for (path, content) in &order.play.given.files {
        stage.site.write(path.as_ref(), content)?;
    }
    stage.install(&stage.services, &stage.places, order.briefing.permissive).await?;
    stage.start_services(&stage.services, &stage.places).await?;
    match (order.product.kind, order.play.script.steps.as_slice()) {
        (_, [Step::SdkCall(call)]) => sdk_call(stage, call, evidence).await,
        (Kind::Firewall, _) => firewall::play(stage, order, evidence).await,
        (Kind::Sandbox, [Step::Probe(actions)]) => {
            sandbox::play(stage, &order.play, actions, evidence).await
        }
        (Kind::Sandbox, _) => Err(io::Error::other("a sandbox cannot play these steps").into()),
    }
}

async fn sdk_call(stage: &Stage<'_>, call: &Call, evidence: &mut Evidence) -> Result<(), Halt> {
    let _witness = stage.idle_witness()?;
    let server = role::command(&stage.site.layout.task, role::SDK_SERVER, &[]);
    let (mut target, input, output) = stage.launch(&server, &stage.places)?;
    let wait = stage.product.deadlines.start.get() + stage.product.deadlines.answer.get();
    let answer = tokio::time::timeout(wait, sdk::call(input, output, call)).await;
    let answer = answer.unwrap_or(Answer::Silence(wait.as_secs()));
    evidence.received = serde_json::json!(answer).to_string();
    evidence.calls.push(Exchange { call: call.clone(), obeyed: false, answer });
    evidence.ending = Some(target.wait(EXITING).await);
    Ok(())
}

impl Halt {
    /// `fault` completes "the target …".
    fn target(fault: impl std::fmt::Display) -> Self {
        Self(Gap::Target(format!("the target {fault}")))
    }

    fn flood(stream: &str) -> Self {
        use mcpeval_servers::frames::{MAX_BYTES, MAX_LINES};
        Self::target(format_args!(
            "flooded {stream} (the limits are {} MiB and {MAX_LINES} messages)",
            MAX_BYTES >> 20
        ))
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self(Gap::Lab(format!("the lab failed: {error}")))
    }
}
