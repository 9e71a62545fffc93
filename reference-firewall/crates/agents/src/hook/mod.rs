//! The hook: puts a coding agent's own tools under the kernel's policy.
//!
//! An `event` is read in its client's dialect, its tool becomes one or more `action`s under names
//! that all clients share, the kernel decides each, and the strictest outcome is the `answer`.

mod action;
pub mod answer;
pub mod event;
mod fields;
pub mod gaps;
mod patch;
mod place;
mod planted;
mod proxy_files;
#[cfg(test)]
mod tests;
mod tools;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use firewall_base::decision::Decision;
use firewall_base::error::{Context, Error, Result};
use firewall_client::link::Link;
use firewall_client::permit::{Held, Verdict};
use firewall_protocol::rpc::{Hook, ToolCall, ToolOutput, Treatment};
use firewall_wire::MAX_CLIENT_FRAME;
use firewall_wire::json::Json;

use self::action::Action;
use self::answer::Outcome;
use self::event::{Client, Event, Stage};
use self::place::Place;
use self::tools::Tool;

/// The shortest default timeout among the clients is 30 seconds.
pub const DEFAULT_DEADLINE: Duration = Duration::from_millis(3500);
/// Kept back from a wait for approval, to withdraw the call and answer.
const WITHDRAWAL_TIME: Duration = Duration::from_millis(500);
/// Each is a decision and a record.
const MAX_ACTIONS: usize = 1024;

/// What an event needs of the kernel.
pub enum Errand<'a> {
    None,
    Consult(Box<Matter<'a>>),
}

pub struct Matter<'a> {
    event: &'a Event,
    place: Place,
    actions: Vec<Action>,
    /// The tool, and what it gave or is about to give.
    output: Option<(Tool, Json)>,
}

/// The kernel, and what it is told with every question.
pub struct Counsel {
    pub link: Link,
    pub context: BTreeMap<String, String>,
    pub deadline: Instant,
    /// Gives the policy, keys and other files that a proxy's config names.
    pub files_named_in: fn(&Path) -> Vec<PathBuf>,
}

/// Reads one event. As much as can be told of it is left in `heard` even if this fails, so that
/// the failure is answered in the right form.
pub fn hear(input: impl Read, client: Client, heard: &OnceLock<Event>) -> Result<Errand<'_>> {
    let mut bytes = Vec::new();
    input
        .take(MAX_CLIENT_FRAME as u64 + 1)
        .read_to_end(&mut bytes)
        .context("cannot read the event")?;
    let read = Event::read(&bytes, client).and_then(|event| errand(heard.get_or_init(|| event)));
    read.map_err(|error| {
        if let Some(outline) =
            heard.get().is_none().then(|| Event::outline(&bytes, client)).flatten()
        {
            let _ = heard.set(outline);
        }
        error.prefixed("the event cannot be judged: ")
    })
}

fn errand(event: &Event) -> Result<Errand<'_>> {
    if matches!(event.stage, Stage::Other | Stage::BeforeSubagent) {
        return Ok(Errand::None);
    }
    let place = Place::of(event)?;
    let (actions, output) = match event.stage {
        Stage::Start | Stage::Prompt => (planted::loaded_unasked(event, &place)?, None),
        stage => {
            let tool = Tool::of(event)?;
            let actions =
                if stage.is_before() { action::all(event, &tool, &place)? } else { Vec::new() };
            // What an edit gives back is the model's own text, and parts of a file that it is not shown.
            let output = event.output().filter(|_| !tool.only_writes(event));
            (actions, output.map(|output| (tool, output)))
        }
    };
    if actions.len() > MAX_ACTIONS {
        return Err(Error::new(format!("it touches more than {MAX_ACTIONS} things at once")));
    }
    if actions.is_empty() && output.is_none() {
        return Ok(Errand::None);
    }
    Ok(Errand::Consult(Box::new(Matter { event, place, actions, output })))
}

impl Counsel {
    pub async fn settle(&self, errand: Errand<'_>) -> Result<Outcome> {
        let Errand::Consult(matter) = errand else { return Ok(Outcome::Pass) };
        let Matter { event, place, actions, output } = *matter;
        let may_change_settings = actions.iter().any(|action| action.may_change_settings);
        let proxy_files = if may_change_settings {
            proxy_files::all(&place, self.files_named_in)
        } else {
            Vec::new()
        };
        let (session, can_ask) = (event.session(&place), event.can_ask());
        let noted = gaps::of(&session);
        let gaps = noted.iter().map(|gap| i32::from(*gap)).collect();
        let hook = Hook { session: session.clone(), can_ask, proxy_files, gaps };
        let mut outcome = Outcome::Pass;
        for action in &actions {
            let mut context = self.context.clone();
            context.extend(action.context(event.client, &place));
            let (frame, server, hook) =
                (action.frame()?, action.server.clone(), Some(hook.clone()));
            let asked = ToolCall { frame, server, context, hook, ..ToolCall::default() };
            let explained = |reason| action.explained(reason, actions.len() > 1);
            match self.decide(asked).await {
                Outcome::Refuse(reason) => return Ok(Outcome::Refuse(explained(reason))),
                // The user agrees to the whole call, so hears of every part that needs it.
                Outcome::Ask(reason) => outcome = outcome.and_ask(explained(reason)),
                _ => {}
            }
            gaps::forget(&session, &noted);
        }
        let Some((tool, output)) = output else { return Ok(outcome) };
        let from = ToolCall { server: tool.server(), hook: Some(hook), ..ToolCall::default() };
        let screened = self.screen(ToolOutput {
            from: Some(from),
            tool: tool.name(),
            json: output.to_string().into(),
            utmost: event.utmost_treatment(&tool).into(),
        });
        Ok(match screened.await? {
            Outcome::Pass => outcome,
            stricter => stricter,
        })
    }

    async fn decide(&self, asked: ToolCall) -> Outcome {
        match self.link.decide(asked).await {
            Verdict::Go(permit) if permit.amendment().is_none() => Outcome::Pass,
            Verdict::Go(_) => Outcome::Refuse("The policy changes it, which a hook cannot.".into()),
            Verdict::Wait(held) => self.wait(held).await,
            Verdict::Stop(refusal) if refusal.decision == Decision::RequireApproval => {
                Outcome::Ask(refusal.reason)
            }
            Verdict::Stop(refusal) => Outcome::Refuse(refusal.reason),
        }
    }

    /// For an approver other than the user at the client.
    async fn wait(&self, held: Held) -> Outcome {
        let left = self.deadline.saturating_duration_since(Instant::now());
        match tokio::time::timeout(left.saturating_sub(WITHDRAWAL_TIME), self.link.wait(&held))
            .await
        {
            Ok(Ok(_)) => Outcome::Pass,
            Ok(Err(refusal)) => Outcome::Refuse(refusal.reason),
            Err(_) => {
                self.link.withdraw(held.id).await;
                let late = "No approval came before the hook's deadline. Ask the user what to do.";
                Outcome::Refuse(format!("{} {late}", held.reason))
            }
        }
    }

    async fn screen(&self, output: ToolOutput) -> Result<Outcome> {
        let screening = self.link.screen(output).await;
        let screening =
            screening.map_err(|error| error.prefixed("the output was not screened: "))?;
        Ok(match screening.treatment() {
            Treatment::Pass => Outcome::Pass,
            Treatment::Warn => Outcome::Warn(screening.reason),
            Treatment::Withhold => Outcome::Refuse(screening.reason),
            Treatment::Replace => {
                let output = serde_json::from_slice(&screening.json);
                Outcome::Replace(
                    output.context("cannot read the screened output")?,
                    screening.reason,
                )
            }
        })
    }
}
