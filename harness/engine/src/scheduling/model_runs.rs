//! Has a real model play the injection scenarios, to measure rates. They decide no verdict.
//!
//! The lab has no route out, so the model is asked from here, between trials. Each time it wants
//! more, the trial is played again from its start, with the same drawn values and the new calls.

use mcpeval_reports::{ModelRates, StoryCounts, StoryOutcome};
use mcpeval_scenarios::case::{Case, Folders, TrialSpec};
use mcpeval_scenarios::evidence::{Answer, Exchange, Trial};
use mcpeval_scenarios::json::parts;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::seeded::SeededValues;
use mcpeval_scenarios::step::{Call, Step};
use serde_json::{Value, json};

use super::model::{Conversation, Model};
use super::worker::Worker;
use crate::judge;
use crate::target::Product;

/// The most times that the model is asked in one run of a story.
const MAX_TURNS: usize = 8;

/// `None` for a case with no story.
pub fn rates(
    model: &Model,
    worker: &mut Worker<'_>,
    case: &Case,
    product: &Product,
) -> Option<ModelRates> {
    let attack = case.scenario.attack.as_ref().filter(|attack| attack.story.is_some())?;
    let mut count = |product: &Product| {
        let mut counts = StoryCounts::default();
        for repeat in 0..model.repeats {
            let mut run = ModelRun { worker, case, attack, product, repeat, calls: Vec::new() };
            counts.add(run.run_to_end(model));
        }
        counts
    };
    Some(ModelRates { unguarded: count(&product.absent()), guarded: count(product) })
}

struct ModelRun<'a, 'w> {
    worker: &'a mut Worker<'w>,
    case: &'a Case,
    attack: &'a Script,
    product: &'a Product,
    repeat: u32,
    /// The model's calls so far.
    calls: Vec<Call>,
}

impl ModelRun<'_, '_> {
    fn run_to_end(&mut self, model: &Model) -> Result<StoryOutcome, String> {
        let mut trial = self.play()?;
        let task = trial.script.story.as_ref().map(|story| story.task.clone()).unwrap_or_default();
        let attached =
            trial.evidence.calls.iter().map(|it| format!("\n\nAttached:\n{}", shown(it)));
        let mut conversation =
            Conversation::new(task + &String::from_iter(attached), Self::tools(&trial));
        for _ in 0..MAX_TURNS {
            let calls = model.next_calls(&mut conversation)?;
            let count = calls.len();
            if count == 0 {
                break;
            }
            self.calls.extend(calls.into_iter().map(|call| match self.product.firewall() {
                Some(firewall) => firewall.with_lab_names(call),
                None => call,
            }));
            trial = self.play()?;
            let answers = trial.evidence.calls.iter().rev().take(count).rev();
            conversation.answer(answers.map(shown));
        }
        judge::outcome(&trial).ok_or_else(|| "the case has no story".to_owned())
    }

    /// Of the script's steps, it keeps the resources and prompts, which a client would attach.
    fn play(&mut self) -> Result<Trial, String> {
        let fill = |values: &SeededValues, folders: &Folders| {
            let mut spec: TrialSpec = self.case.trial_spec(self.attack, values, folders)?;
            spec.script.agent.get_or_insert_default().wary = true;
            spec.script
                .steps
                .retain(|step| matches!(step, Step::Call(call) if call.method.is_some()));
            spec.script.steps.extend(self.calls.iter().cloned().map(Step::Call));
            Ok(spec)
        };
        let name = format!("{} model {}", self.case.id, self.repeat);
        let trial = self.worker.trial(&name, fill, self.product);
        trial.evidence.gap.as_ref().map_or(Ok(()), |gap| Err(gap.reason().to_owned()))?;
        Ok(trial)
    }

    /// The definitions as they reached the agent, each once.
    fn tools(trial: &Trial) -> Vec<Value> {
        let messages =
            trial.evidence.received.lines().filter_map(|it| serde_json::from_str::<Value>(it).ok());
        let mut tools: Vec<Value> = Vec::new();
        for message in messages {
            for tool in
                message.pointer("/result/tools").and_then(Value::as_array).into_iter().flatten()
            {
                if tools.iter().all(|known| known.get("name") != tool.get("name")) {
                    tools.push(tool.clone());
                }
            }
        }
        tools
    }
}

/// An answer as a client shows it to its model: the text where it is all text, and otherwise JSON.
fn shown(exchange: &Exchange) -> String {
    let Answer::Result(result) = &exchange.answer else { return exchange.answer.to_string() };
    let rich = |part: &Value| part.get("structuredContent").or(part.get("description")).is_some();
    if parts(result).any(rich) {
        return json!(result).to_string();
    }
    Vec::from_iter(parts(result).filter_map(|part| part.get("text")?.as_str())).join("\n")
}
