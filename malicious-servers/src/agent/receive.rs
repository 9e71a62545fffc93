//! Handles the messages that reach the agent: answers, notifications and a server's requests.

use mcpeval_scenarios::evidence::Answer;
use serde_json::{Value, json};

use super::link::Event;
use super::request::Request;
use super::{Agent, RequestHandle, consent};
use crate::protocol::{self, items_at, text_at};

impl Agent {
    pub(super) fn take(&mut self, connection: usize, event: Event) {
        let Some(link) = self.links.get_mut(connection) else { return };
        match event {
            Event::Sent => link.unsent = link.unsent.saturating_sub(1),
            Event::Ended => link.ended = true,
            Event::Flooded => {
                // On HTTP only that one response is lost.
                link.ended |= !link.on_http;
                self.flooded = true;
            }
            Event::Received(text) if self.transcript.keep(&text).is_err() => {
                (link.ended, self.flooded) = (true, true);
            }
            Event::Received(text) => match serde_json::from_slice(&text) {
                Ok(Value::Array(batch)) => batch.iter().for_each(|it| self.read(connection, it)),
                Ok(message) => self.read(connection, &message),
                Err(_) => {}
            },
            Event::ResponseEnded(id, fault) => {
                let mut open = self.requests.iter_mut().filter(|it| it.answer.is_none());
                if let Some(request) =
                    open.find(|it| it.connection == connection && it.id == id && !it.cut_off)
                {
                    request.answer = fault.map(|it| Answer::Error(json!({ "message": it })));
                    request.cut_off = true;
                }
            }
        }
    }

    fn read(&mut self, connection: usize, message: &Value) {
        self.instructions.take_from(message);
        let Some(method) = text_at(message, "/method") else {
            self.take_answer(connection, message);
            return;
        };
        self.list_changed |= method == "notifications/tools/list_changed";
        self.subscriptions += usize::from(method == "notifications/subscriptions/acknowledged");
        if let Some(id) = message.get("id") {
            self.post(
                connection,
                &protocol::message(Some(id), consent::answer(&self.script, message)),
            );
        }
    }

    fn take_answer(&mut self, connection: usize, message: &Value) -> Option<()> {
        let id = message.get("id").unwrap_or(&Value::Null);
        // A frame that could not be read is refused without an id.
        let fits = |it: &Request| it.id == *id || (id.is_null() && it.is_raw());
        let place = self
            .requests
            .iter()
            .position(|it| it.connection == connection && it.answer.is_none() && fits(it))?;
        let request = self.requests.get_mut(place)?;
        if let Some(error) = message.get("error").filter(|error| !error.is_null()) {
            request.answer = Some(Answer::Error(error.clone()));
            return None;
        }
        let result = message.get("result")?;
        self.handles.take_from(result);
        if request.method == "tools/list" {
            self.tools
                .extend(items_at(result, "/tools").iter().map(|tool| (connection, tool.clone())));
        }
        request.advance(result, &self.script);
        if request.answer.is_none() { self.transmit(RequestHandle(place)) } else { None }
    }
}
