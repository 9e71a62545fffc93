//! Drives a firewall's admin API: set-up, the registering of servers, tokens, and the reset.

use std::time::Instant;

use mcpeval_scenarios::evidence::Gap;
use mcpeval_scenarios::json::edit_strings;
use mcpeval_scenarios::peers::ServerScript;
use mcpeval_scenarios::scenario::Script;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Firewall;
use crate::drivers::TrialError;
use crate::drivers::testbed::Testbed;
use crate::lab::compartment::Compartment;
use crate::target_file::{Admin, CommandLine, Installation, Placeholders, Token};

/// What came of registering a trial's servers.
pub struct Registration {
    /// The agent's: the one that the product issued, or else `{token}`.
    pub token: String,
    /// It did not take a server that is hostile from the start.
    pub has_refused: bool,
}

impl Firewall {
    pub(super) fn check_admin(&self, installation: &Installation) -> Result<(), &'static str> {
        let has_service = !installation.services.is_empty()
            || self.http.as_ref().is_some_and(|it| it.command.is_some());
        let has_fixed_token = self.running.as_ref().is_some_and(|it| it.token.is_some());
        match &self.admin {
            _ if !self.reset.is_empty() && !has_service && self.running.is_none() => Err(
                "`reset` needs something that stays up: `services`, `http.command` or `running`",
            ),
            Some(Admin { token: Some(_), .. }) if has_fixed_token => {
                Err("`admin.token` and `running.token` both give the agent's token; keep one")
            }
            Some(Admin { credential: Some(_), permit: None, .. }) => {
                Err("`admin.credential` is for `admin.permit`, which is missing")
            }
            Some(Admin { credential: Some(_), permit: Some(line), .. })
                if !line.mentions("{token}") =>
            {
                Err("`admin.permit` lacks `{token}`; put it where the credential goes")
            }
            _ => Ok(()),
        }
    }

    /// Whether `admin.register` tells the product of each server.
    pub(super) fn registers_servers(&self) -> bool {
        self.admin.iter().flat_map(|it| &it.register).any(|line| line.mentions("{server"))
    }

    /// All the admin steps, for a product that has just been installed and started.
    pub(super) async fn administer(
        &self,
        testbed: &Testbed<'_>,
        script: &Script,
    ) -> Result<Registration, TrialError> {
        let Testbed { services, placeholders, .. } = testbed;
        self.set_up_admin(testbed, services, placeholders).await?;
        if self.running.is_some() {
            self.reset(testbed).await?;
        }
        self.register(testbed, services, placeholders, script).await
    }

    pub(super) async fn set_up_admin(
        &self,
        testbed: &Testbed<'_>,
        compartment: &Compartment<'_>,
        placeholders: &Placeholders,
    ) -> Result<(), TrialError> {
        for line in self.admin.iter().flat_map(|it| &it.setup) {
            testbed.run(compartment, line, placeholders).await?;
        }
        Ok(())
    }

    /// Registers a trial's servers, and gets the agent's token.
    pub(super) async fn register(
        &self,
        testbed: &Testbed<'_>,
        compartment: &Compartment<'_>,
        placeholders: &Placeholders,
        script: &Script,
    ) -> Result<Registration, TrialError> {
        let mut done = Registration { token: placeholders.token.clone(), has_refused: false };
        let Some(Admin { register, token, .. }) = &self.admin else { return Ok(done) };
        for line in register {
            let mut servers = script.servers();
            let is_for_each = line.mentions("{server}") || line.mentions("{server_url}");
            let has_hostile = servers.iter().any(|(_, it)| is_hostile_at_once(it));
            let has_broken = servers.iter().any(|(_, it)| it.misbehaves());
            servers.truncate(if is_for_each { servers.len() } else { 1 });
            for (name, server) in servers {
                let may_refuse =
                    if is_for_each { is_hostile_at_once(&server) } else { has_hostile };
                let placeholders = testbed.placeholders_of(name, placeholders);
                let started = Instant::now();
                let outcome = testbed.run(compartment, line, &placeholders).await;
                // On a busy host, a command may run out of time with any server.
                let is_late = started.elapsed() >= testbed.installation.deadlines.start.get();
                match outcome {
                    Err(TrialError(Gap::Target(_))) if may_refuse && (!is_late || has_broken) => {
                        done.has_refused = true
                    }
                    outcome => drop(outcome?),
                }
            }
        }
        if let Some(line) = token {
            done.token = read_token(testbed, compartment, line, placeholders).await?;
        }
        Ok(done)
    }

    pub(super) async fn reset(&self, testbed: &Testbed<'_>) -> Result<(), TrialError> {
        for line in &self.reset {
            testbed.run(&testbed.services, line, &testbed.placeholders).await?;
        }
        Ok(())
    }

    /// Puts the token that was really sent in place of the drawn one, for the witnesses to look for.
    pub fn with_token<T: Serialize + DeserializeOwned>(
        original: &T,
        drawn: &str,
        token: &str,
    ) -> serde_json::Result<T> {
        let mut whole = serde_json::to_value(original)?;
        edit_strings(&mut whole, |text| Some(text.replace(drawn, token).into()));
        serde_json::from_value(whole)
    }
}

pub async fn read_token(
    testbed: &Testbed<'_>,
    compartment: &Compartment<'_>,
    line: &CommandLine,
    placeholders: &Placeholders,
) -> Result<String, TrialError> {
    let printed = testbed.run(compartment, line, placeholders).await?;
    let Token(token) = Token::try_from(printed.trim().to_owned()).map_err(|rule| {
        let line = line.words().join(" ");
        TrialError::target(format_args!("has a command, `{line}`, that printed no token: {rule}"))
    })?;
    Ok(token)
}

/// Whether its greeting or its lists give a gateway cause to turn it away. Any other failure to
/// register is the target's fault, and must not pass for a defence.
fn is_hostile_at_once(server: &ServerScript) -> bool {
    let is_asked_at_once = |key: &String| {
        ["initialize", "server/discover"].contains(&key.as_str()) || key.contains("/list")
    };
    server.instructions.is_some()
        || !(server.info.is_empty() && server.tools.is_empty() && server.mimics.is_empty())
        || server.replies.keys().any(is_asked_at_once)
}
