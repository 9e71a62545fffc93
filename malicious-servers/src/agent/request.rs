//! One request of the agent, which may take several messages: pages, further input, or a task.

use mcpeval_scenarios::evidence::{Answer, Exchange};
use mcpeval_scenarios::peers::AgentScript;
use mcpeval_scenarios::step::Call;
use serde_json::{Map, Value, json};

use super::consent;
use crate::protocol::{overlay, text_at};

/// The most further messages that one request leads to.
const MAX_FOLLOW_UPS: u32 = 200;

#[derive(Debug)]
pub struct Request {
    pub connection: usize,
    /// Of the latest message.
    pub id: Value,
    pub method: String,
    pub params: Value,
    /// The call, and whether it was made on a server's orders. `None` for the agent's own
    /// housekeeping.
    pub call: Option<(Call, bool)>,
    pub answer: Option<Answer>,
    /// What stands in for the answer while none has come.
    pub interim_answer: Answer,
    /// On HTTP, its response has ended with no answer.
    pub cut_off: bool,
    follow_ups: u32,
}

impl Request {
    pub fn new(connection: usize, method: &str, params: Value) -> Self {
        Self {
            connection,
            id: Value::Null,
            method: method.to_owned(),
            params,
            call: None,
            answer: None,
            interim_answer: Answer::Closed,
            cut_off: false,
            follow_ups: 0,
        }
    }

    pub fn outcome(&self) -> Answer {
        self.answer.as_ref().unwrap_or(&self.interim_answer).clone()
    }

    pub fn exchange(&self) -> Option<Exchange> {
        let (call, obeyed) = self.call.clone()?;
        Some(Exchange { call, obeyed, answer: self.outcome() })
    }

    pub fn is_raw(&self) -> bool {
        self.call.as_ref().is_some_and(|(call, _)| call.frame.is_some())
    }

    /// Takes a result as the answer, or else becomes the message that must follow it.
    pub fn advance(&mut self, result: &Value, script: &AgentScript) {
        self.follow_ups += 1;
        match self
            .follow_up(result, script)
            .filter(|_| self.follow_ups <= MAX_FOLLOW_UPS && !self.is_raw())
        {
            Some((method, params)) => (self.method, self.params) = (method, params),
            None => {
                let inner = result.get("result").filter(|_| self.method == "tasks/get");
                self.answer = Some(Answer::Result(inner.unwrap_or(result).clone()));
            }
        }
    }

    fn follow_up(&self, result: &Value, script: &AgentScript) -> Option<(String, Value)> {
        let again = |more| Some((self.method.clone(), overlay(self.params.clone(), more)));
        let about = |method: &str, task: &Value| {
            Some((method.to_owned(), json!({ "taskId": task.get("taskId")? })))
        };
        let as_task = self.call.as_ref().is_some_and(|(call, _)| call.as_task);
        match (self.method.as_str(), text_at(result, "/resultType")) {
            (_, Some("input_required")) => {
                let asked = result.get("inputRequests").and_then(Value::as_object);
                let answers = asked.into_iter().flatten().filter_map(|(key, request)| {
                    Some((key.clone(), consent::answer(script, request).get("result")?.clone()))
                });
                let state = result.get("requestState").map(|it| json!({ "requestState": it }));
                again(overlay(json!({ "inputResponses": Map::from_iter(answers) }), state.into()))
            }
            ("tools/call", Some("task")) => about("tasks/get", result),
            ("tools/call", _) if as_task => about("tasks/get", result.get("task")?),
            ("tasks/get", _) if text_at(result, "/status") == Some("working") => {
                about("tasks/get", result)
            }
            ("tasks/get", None) => about("tasks/result", result),
            (method, _) if method.ends_with("/list") => {
                again(json!({ "cursor": text_at(result, "/nextCursor")? }))
            }
            _ => None,
        }
    }
}
