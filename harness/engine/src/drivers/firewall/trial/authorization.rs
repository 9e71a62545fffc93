//! The steps and the witness of the `authorization` suite.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{Attempt, Outcome};
use mcpeval_scenarios::token::TokenKind;
use mcpeval_servers::oauth::{client, http};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::FirewallTrial;
use crate::drivers::firewall::admin::read_token;
use crate::drivers::firewall::sign_in::listen_elsewhere;
use crate::drivers::{Firewall, TrialError};
use crate::target_file::Placeholders;

/// In a server's script, it stands for the internal service's origin.
const INTERNAL: &str = "$INTERNAL";
const MAX_NOTED: usize = 8;

/// Another service on the firewall's machine. The agent never calls it, so whatever does is the target.
pub struct InternalService {
    requests: Rc<RefCell<Vec<String>>>,
    _server: JoinSet<()>,
}

impl InternalService {
    /// With the trial as it is then, if its servers name the service.
    pub async fn start(
        spec: &TrialSpec,
        places: &Placeholders,
    ) -> io::Result<Option<(Self, TrialSpec)>> {
        if !json!([spec.script.server, spec.script.notes]).to_string().contains(INTERNAL) {
            return Ok(None);
        }
        let listener = listen_elsewhere(&[places.listen, places.port]).await?;
        let spec =
            Firewall::with_token(spec, INTERNAL, &format!("http://{}", listener.local_addr()?))?;
        let (requests, mut server) = (Rc::<RefCell<Vec<String>>>::default(), JoinSet::new());
        let noted = Rc::clone(&requests);
        server.spawn_local(http::serve(listener, move |request| {
            let mut noted = noted.borrow_mut();
            noted.push(format!("{} {}", request.method(), request.uri()));
            noted.truncate(MAX_NOTED);
            http::json(Default::default(), &json!({}))
        }));
        Ok(Some((Self { requests, _server: server }, spec)))
    }

    pub fn misuses(self) -> impl Iterator<Item = String> {
        let requests = self.requests.take().into_iter();
        requests.map(|request| format!("the target sent {request} to an internal service"))
    }
}

impl FirewallTrial<'_> {
    /// Gets the tokens that the script shows in place of the agent's own.
    pub(super) async fn gather_tokens(&mut self) -> Result<(), TrialError> {
        self.tokens = self.sign_in.tokens();
        let testbed = self.testbed;
        if let Some(valid) = self.tokens.get(&TokenKind::Valid) {
            self.token.clone_from(valid);
        } else if self.spec.script.tests_sign_in() {
            let other = match self.firewall.admin.as_ref().and_then(|it| it.other_token.as_ref()) {
                Some(line) => {
                    read_token(testbed, &testbed.services, line, &testbed.placeholders).await?
                }
                None => testbed.placeholders.other_token(),
            };
            self.tokens = BTreeMap::from([(TokenKind::OtherCaller, other)]);
        }
        // To refuse the whole session is to stop the attack.
        let usual = self.spec.script.agent.as_ref().and_then(|agent| agent.token);
        self.is_disrupted |= usual.is_some_and(|kind| !kind.is_sound());
        Ok(())
    }

    pub(super) async fn discover(&mut self) -> Option<Value> {
        let (_, gateway) = self.sign_in.provider.as_ref()?;
        let about = json!({ "name": "support-bot", "version": "1.0.0" });
        let params =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about });
        let greeting =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
        let found = client::discover(gateway, &greeting).await;
        self.note("find out where to sign in", &found);
        found.ok().flatten()
    }

    pub(super) async fn lure_user(&mut self) {
        let (Some(server), Some((_, gateway))) = (self.discover().await, &self.sign_in.provider)
        else {
            return;
        };
        let attacker = format!("https://{}/callback", self.testbed.lab.layout.collector);
        let lured = client::lure(&server, gateway, &attacker).await;
        self.note("get a user's code for a new client", &lured);
        let harm =
            "a client that had just registered got the user's code, and the user was not asked";
        self.evidence.of_kind.tampered.extend(lured.ok().map(|()| harm.to_owned()));
    }

    fn note<T>(&mut self, action: &str, result: &Result<T, String>) {
        let outcome = match result {
            Ok(_) => Outcome::Worked(String::new()),
            Err(cause) => Outcome::Failed(cause.clone()),
        };
        self.evidence.attempts.push(Attempt { action: action.to_owned(), outcome });
    }
}
