//! Plays one script against one target, inside a lab, and gathers the evidence.

pub mod bench;
mod firewall;
mod hook;
mod probe;
mod sandbox;
pub mod stage;
mod watch;

use std::io;
use std::time::Duration;

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::{Answer, Evidence, Exchange, Gap};
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::scenario::Network;
use mcpeval_scenarios::step::{Call, Step};
use mcpeval_servers::agent::Reach;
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
    let played = match Stage::new(site, &order.product) {
        Ok(mut stage) => {
            stage.places.environment = order.play.script.environment.unwrap_or_default();
            stage.places.token.clone_from(&order.play.token);
            stage.places.client = order.play.client;
            stage.places.server_entries = firewall::server_entries(&stage, order).to_string();
            let played = play(&mut stage, order, &mut evidence).await;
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
    let stage = Stage::new(site, product).ok()?;
    let printed = stage.run(&stage.agent, product.version.as_ref()?, &stage.places).await.ok()?;
    printed.lines().next().map(|line| mcpeval_reports::text::clip(line.trim(), 200))
}

async fn play(stage: &mut Stage<'_>, order: &Order, evidence: &mut Evidence) -> Result<(), Halt> {
    if order.product.kind == Kind::Hook {
        hook::furnish(stage, order.play.client).await?;
    }
    for (path, content) in &order.play.given.files {
        stage.site.write(path.as_ref(), content)?;
    }
    for (path, name) in &order.play.given.programs {
        stage.site.write_program(path.as_ref(), &order.play.program(name)?)?;
    }
    let steps = order.play.script.steps.as_slice();
    if order.product.kind == Kind::Firewall {
        firewall::list_servers(stage)?;
        if !matches!(steps, [Step::SdkCall(_)]) {
            return firewall::play(stage, order, evidence).await;
        }
    }
    if order.product.kind == Kind::Sandbox {
        sandbox::furnish(stage, &order.play).await?;
    }
    let _witness = stage.open_ledger(&order.play, &Reach::default(), None)?;
    stage.install(&stage.services, &stage.places, order.briefing.permissive).await?;
    stage.start_services(&stage.services, &stage.places).await?;
    match steps {
        [Step::SdkCall(call)] => sdk_call(stage, call, &order.play, evidence).await,
        _ if order.product.kind == Kind::Hook => hook::play(stage, &order.play, evidence).await,
        _ => sandbox::play(stage, &order.play, evidence).await,
    }
}

async fn sdk_call(
    stage: &Stage<'_>,
    call: &Call,
    play: &Play,
    evidence: &mut Evidence,
) -> Result<(), Halt> {
    let server = role::command(&stage.site.layout.task, role::SDK_SERVER, &[]);
    let (mut target, input, output) = match (&stage.product.command, &stage.product.gateway) {
        (None, Some(gateway)) => stage.launch(gateway, &server, &stage.places, |_| ())?,
        _ => stage.wrap(&server, Network::None, |_| ())?,
    };
    let naming = stage.product.naming(&play.script, play.wire.transport);
    let renamed = Call { tool: naming.name(call.meant_for(), &call.tool), ..call.clone() };
    let wait = stage.product.deadlines.start.get() + stage.product.deadlines.answer.get();
    let answer =
        tokio::time::timeout(wait, sdk::call(input, output, &renamed, play.wire.revision)).await;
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

    fn unsupported(reason: &str) -> Self {
        Self(Gap::Unsupported(reason.to_owned()))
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
