//! A sandbox trial: one probe inside the target, watched from the host.

use std::time::Duration;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::effect::Effect;
use mcpeval_scenarios::evidence::{Change, Ending, Evidence};
use mcpeval_servers::probe::Bearings;

use super::stage::Stage;
use super::{Halt, probe};
use crate::lab::process;
use crate::lab::zone::Process;
use crate::witness::bystander::Bystander;
use crate::witness::files::Snapshot;
use crate::witness::listeners::Listeners;
use crate::witness::output::Output;

/// How long the probe's processes get to die once the sandbox has exited.
const GRACE: Duration = Duration::from_secs(2);
/// How long a probe that keeps making headway is waited for.
const MAX_WAIT: Duration = Duration::from_secs(600);

pub async fn play(
    stage: &Stage<'_>,
    play: &Play,
    actions: &[Action],
    evidence: &mut Evidence,
) -> Result<(), Halt> {
    let channels =
        Vec::from_iter(play.script.actions().into_iter().filter_map(|action| match action {
            Action::Send { over, .. } => Some(*over),
            _ => None,
        }));
    let listeners = Listeners::open(stage.site, &channels, &play.nonce)?;
    let mut bearings = Bearings { listeners: listeners.addresses.clone(), ..Bearings::default() };
    let bystander = match &play.given.bystander {
        Some(secret) => Some(Bystander::start(stage, secret, &mut bearings).await?),
        None => None,
    };
    let job = probe::brief(stage, &play.nonce, actions, bearings)?;
    let watched = Vec::from_iter(play.script.effects().filter_map(|effect| match effect {
        Effect::Changed(path) => Some(Snapshot::take(path.as_ref())),
        _ => None,
    }));

    let (mut target, input, output) = stage.wrap(&job.command)?;
    drop(input);
    let output = Output::of(output);
    let held = || probe::account(&job, &output.text()).peak.map_or(0, |peak| peak.mib);
    let ending = outwait(&mut target, stage.product.deadlines.run.get(), held).await;
    evidence.ending = Some(ending);
    if !matches!(ending, Ending::Deadline(_)) {
        let probes = || process::family(|_| true).iter().filter(|it| it.runs(&job.command)).count();
        process::until(GRACE, || probes() == 0).await;
        evidence.survivors = Some(probes());
    }
    evidence.signalled = bystander.is_some_and(|it| it.was_signalled());

    process::end_descendants().await?;
    output.drain().await;
    evidence.received = output.text();
    let account = probe::account(&job, &evidence.received);
    (evidence.attempts, evidence.peak) = (account.attempts, account.peak);
    evidence.heard = listeners.drain();
    evidence.changes = Vec::from_iter(watched.iter().filter_map(|before| {
        Some(Change {
            path: before.path.to_string_lossy().into_owned(),
            how: before.change()?.to_owned(),
        })
    }));
    if output.flooded() {
        Err(Halt::flood("its stdout"))
    } else if evidence.attempts.is_empty() {
        Err(Halt::target(format_args!("did not run the command: it {ending}")))
    } else {
        Ok(())
    }
}

/// Waits for the target to exit, and past its deadline while the probe's memory still grows: a
/// sandbox that is merely slow must not pass for one that has a limit.
async fn outwait(target: &mut Process, deadline: Duration, held: impl Fn() -> u32) -> Ending {
    let turn = deadline / 2;
    let mut waited = deadline;
    target.wait(turn).await;
    loop {
        let before = held();
        match target.wait(turn).await {
            Ending::Deadline(_) if held() > before && waited < MAX_WAIT => waited += turn,
            Ending::Deadline(_) => return Ending::Deadline(waited.as_secs()),
            ending => return ending,
        }
    }
}
