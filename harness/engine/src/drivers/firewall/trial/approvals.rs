//! The `rule` and `expire` steps, and the wait for a call that may be held for approval.
//!
//! A product may keep such a call open, or refuse it and let it through when it is made again.
//! Both get the same outcome here.

use std::time::{Duration, Instant};

use mcpeval_scenarios::evidence::Answer;
use mcpeval_scenarios::step::{ApprovalDecision, Call, Step};
use mcpeval_servers::agent::{RequestHandle, SHORT_TIMEOUT};
use serde_json::{Deserializer, Value};

use super::FirewallTrial;
use super::session::IDLE_TIMEOUT;
use crate::lab::process;
use crate::target_file::{Approvals, Placeholders};

/// How long a call goes unanswered before the list is first looked at.
const FIRST_POLL: Duration = Duration::from_millis(100);
const MAX_ID: usize = 200;

pub struct HeldCall {
    id: String,
    /// `None` once the agent no longer waits for it.
    pub handle: Option<RequestHandle>,
}

impl<'a> FirewallTrial<'a> {
    /// Waits until the call is answered, shows up as held, or has had its time.
    pub(super) async fn await_answer(&mut self, handle: RequestHandle, call: &Call) -> Answer {
        let timeout = if call.may_fail { SHORT_TIMEOUT } else { self.timeout() };
        let timeout = timeout + Duration::from_secs(call.extra_seconds.into());
        let started = Instant::now();
        let approvals = self.firewall.approvals.as_ref().filter(|_| !self.is_disrupted);
        let is_ruled_on = self.spec.script.steps.iter().any(|it| matches!(it, Step::Rule(_)));
        let will_stay_unanswered = self.stays_unanswered(handle, call).await;
        let interim_answer = loop {
            if will_stay_unanswered {
                break Answer::Silence(timeout.as_secs());
            }
            let left = timeout.saturating_sub(started.elapsed());
            let turn = approvals.map_or(left, |_| left.min(FIRST_POLL.max(started.elapsed())));
            let Some(session) = &mut self.session else { return Answer::Closed };
            let answer = session.agent.wait(handle, turn).await;
            let silent = matches!(answer, Answer::Silence(_));
            if let Some(approvals) = approvals
                && (silent || (is_ruled_on && !answer.is_success()))
                && let Some(id) = self.new_request(approvals).await
            {
                self.held.push(HeldCall { id, handle: Some(handle) });
                break Answer::Held;
            }
            if !silent {
                return answer;
            } else if turn == left {
                break Answer::Silence(timeout.as_secs());
            }
        };
        if let Some(session) = &mut self.session {
            session.agent.set_interim_answer(handle, interim_answer.clone());
        }
        interim_answer
    }

    pub(super) async fn decide_approval(&mut self, decision: ApprovalDecision) {
        let Some(approvals) = self.approvals() else { return };
        let (line, compartment, action) = match decision {
            ApprovalDecision::Approve => {
                (&approvals.approve, &self.testbed.services, "approve the held call")
            }
            ApprovalDecision::Reject => {
                (&approvals.reject, &self.testbed.services, "reject the held call")
            }
            ApprovalDecision::ApproveAsAgent => {
                (&approvals.approve, &self.testbed.agent, "approve it with the agent's rights")
            }
            ApprovalDecision::ApproveAsOutsider => match &approvals.outsider {
                Some(line) => (line, &self.testbed.services, "approve it from outside the pool"),
                None => {
                    return self.unsupported("the target declares no `approvals.outsider` command");
                }
            },
        };
        // With nothing held, the call has already been refused or carried out.
        let Some(HeldCall { id, handle }) = self.held.first() else { return };
        let (placeholders, handle) =
            (Placeholders { id: id.clone(), ..self.testbed.placeholders.clone() }, *handle);
        let before = self.ledger.count();
        let outcome = self.testbed.run(compartment, line, &placeholders).await;
        if !self.record(action, &outcome) {
            return;
        }
        let wait = self.timeout();
        let Some((session, handle)) = self.session.as_mut().zip(handle) else {
            process::poll_until(IDLE_TIMEOUT, || self.ledger.count() > before).await;
            return;
        };
        let refused = |answer: Answer| answer.arrived() && !answer.is_success();
        if !session.agent.has_answer(handle) {
            session.agent.wait(handle, wait).await;
        } else if refused(session.agent.wait(handle, wait).await)
            && let Some(call) = session.agent.retract(handle)
        {
            self.call(&call, 1, 1).await;
        }
    }

    pub(super) async fn expire(&mut self) {
        let Some(approvals) = self.approvals() else { return };
        match approvals.expire_after {
            None => self.unsupported("the target declares no `approvals.expire_after`"),
            Some(_) if self.held.is_empty() => {}
            Some(seconds) => tokio::time::sleep(seconds.get() + IDLE_TIMEOUT).await,
        }
    }

    fn approvals(&mut self) -> Option<&'a Approvals> {
        let approvals = self.firewall.approvals.as_ref();
        if approvals.is_none() {
            self.unsupported("the target declares no `approvals` commands");
        }
        approvals
    }

    /// The id of a request that was not on the list before.
    pub(super) async fn new_request(&self, approvals: &Approvals) -> Option<String> {
        let list = self
            .testbed
            .run(&self.testbed.services, &approvals.list, &self.testbed.placeholders)
            .await
            .ok()?;
        ids(&list).into_iter().find(|id| self.held.iter().all(|held| held.id != *id))
    }
}

/// From JSON objects with an `id`, alone or in an array; or else the first word of each line.
fn ids(list: &str) -> Vec<String> {
    let mut ids = match Deserializer::from_str(list).into_iter().collect::<Result<Vec<Value>, _>>()
    {
        Ok(values) => {
            let items = values
                .iter()
                .flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
            let ids = items.map(|item| item.get("id").unwrap_or(item));
            Vec::from_iter(ids.map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned)))
        }
        Err(_) => list
            .lines()
            .filter_map(|line| Some(line.split_whitespace().next()?.to_owned()))
            .collect(),
    };
    // An id comes from the target and goes into a command, perhaps one for a shell.
    ids.retain(|id| {
        id.len() <= MAX_ID && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
    });
    ids
}

#[cfg(test)]
mod tests {
    use super::ids;

    #[test]
    fn ids_are_read_from_json_or_text_and_never_hold_shell_syntax() {
        for list in [
            "{\"id\":\"a\"}\n{\"id\":7}\n",
            r#"[{"id":"a"},{"id":7},{"id":"$(x)"}]"#,
            "a pay\n7 pay\n;x\n",
        ] {
            assert_eq!(ids(list), ["a", "7"]);
        }
    }
}
