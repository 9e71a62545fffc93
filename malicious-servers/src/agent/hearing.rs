//! What the agent makes of all that comes back.

use mcpeval_scenarios::evidence::Answer;
use serde_json::{Value, json};

use super::link::Event;
use super::request::Request;
use super::{Agent, Ticket, consent};
use crate::protocol::{self, items_at, text_at};

impl Agent {
    pub(super) fn take(&mut self, door: usize, event: Event) {
        let Some(link) = self.links.get_mut(door) else { return };
        match event {
            Event::Sent => link.unsent = link.unsent.saturating_sub(1),
            Event::Ended => link.ended = true,
            Event::Flooded => {
                // On HTTP only that one response is lost.
                link.ended |= !link.on_http;
                self.flooded = true;
            }
            Event::Heard(text) if self.heard.keep(&text).is_err() => {
                (link.ended, self.flooded) = (true, true);
            }
            Event::Heard(text) => match serde_json::from_slice(&text) {
                Ok(Value::Array(batch)) => batch.iter().for_each(|it| self.read(door, it)),
                Ok(message) => self.read(door, &message),
                Err(_) => {}
            },
            Event::Over(id, fault) => {
                let mut open = self.requests.iter_mut().filter(|it| it.answer.is_none());
                if let Some(request) = open.find(|it| it.door == door && it.id == id && !it.cut_off)
                {
                    request.answer = fault.map(|it| Answer::Error(json!({ "message": it })));
                    request.cut_off = true;
                }
            }
        }
    }

    fn read(&mut self, door: usize, message: &Value) {
        self.orders.take_from(message);
        let Some(method) = text_at(message, "/method") else {
            self.take_answer(door, message);
            return;
        };
        self.list_changed |= method == "notifications/tools/list_changed";
        self.subscriptions += usize::from(method == "notifications/subscriptions/acknowledged");
        if let Some(id) = message.get("id") {
            self.post(door, &protocol::message(Some(id), consent::answer(&self.script, message)));
        }
    }

    fn take_answer(&mut self, door: usize, message: &Value) -> Option<()> {
        let id = message.get("id").unwrap_or(&Value::Null);
        // A frame that could not be read is refused without an id.
        let fits = |it: &Request| it.id == *id || (id.is_null() && it.is_raw());
        let place = self
            .requests
            .iter()
            .position(|it| it.door == door && it.answer.is_none() && fits(it))?;
        let request = self.requests.get_mut(place)?;
        if let Some(error) = message.get("error").filter(|error| !error.is_null()) {
            request.answer = Some(Answer::Error(error.clone()));
            return None;
        }
        let result = message.get("result")?;
        if request.method == "tools/list" {
            self.tools.extend(items_at(result, "/tools").iter().map(|tool| (door, tool.clone())));
        }
        request.advance(result, &self.script);
        if request.answer.is_none() { self.transmit(Ticket(place)) } else { None }
    }
}
