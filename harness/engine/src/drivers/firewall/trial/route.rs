//! Picks and starts the firewall's wrapper, stdio gateway or HTTP gateway for a trial's transport.

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::Ending;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::Call;
use mcpeval_servers::agent::{Connection, Endpoint, Topology};

use super::FirewallTrial;
use crate::drivers::firewall::server_list::relay;
use crate::drivers::testbed::Testbed;
use crate::drivers::{Driver, Firewall, TrialError};
use crate::lab::compartment::{Compartment, Process};
use crate::target_file::{CommandLine, Http, Installation, OpenId, Placeholders, Ready};

/// One way in: for one server, or for all of them.
#[derive(Clone, Copy)]
enum Entrance<'a> {
    Stdio(&'a CommandLine),
    Http(&'a Http),
}

pub struct Route<'a> {
    script: &'a Script,
    entrance: Entrance<'a>,
    /// The server behind each connection, or `main` for a connection that has them all behind it.
    connections: Vec<ServerName>,
    pub topology: Topology,
    /// Set in a trial whose callers sign in through the lab's provider.
    pub openid: Option<&'a OpenId>,
}

impl<'a> Route<'a> {
    /// The error says what the target file lacks.
    pub fn of(
        firewall: &'a Firewall,
        installation: &Installation,
        spec: &'a TrialSpec,
    ) -> Result<Self, &'static str> {
        let (script, transport) = (&spec.script, spec.wire.transport);
        let servers = script.servers();
        let wrapper = firewall.command.as_ref().filter(|_| !transport.servers_on_http());
        let entrance = match (&firewall.http, &firewall.gateway, wrapper) {
            (Some(http), ..) if transport.agent_on_http() => Entrance::Http(http),
            (_, Some(gateway), _) if wrapper.is_none() || servers.len() > 1 => {
                Entrance::Stdio(gateway)
            }
            (_, _, Some(wrapper)) => Entrance::Stdio(wrapper),
            _ => return Err("the target has no command for this transport"),
        };
        let naming = firewall.naming(script, transport);
        let is_disguised = |call: &Call| {
            let renamed = naming.name(call.meant_for(), &call.tool) != call.tool;
            let lacks_name = |frame: &String| !frame.contains(&format!("\"{}\"", call.tool));
            call.method.is_none() && renamed && call.frame.as_ref().is_some_and(lacks_name)
        };
        if script.calls().any(is_disguised) {
            return Err("the target renames tools, and this frame disguises its tool's name");
        }
        if firewall.running.is_some() {
            let is_unknown = |name| firewall.server_address(name).is_none();
            if !firewall.registers_servers() && servers.iter().any(|(name, _)| is_unknown(*name)) {
                return Err("the target lacks one of this case's servers in `running.servers`");
            } else if Firewall::needs_own_start(script).is_some() {
                // With no process or file of the target's in reach, it would do nothing, and pass.
                return Err("the harness did not start this gateway, so it has no hold on it");
            }
        }
        if servers.len() > 1 && firewall.multiplexes(transport) {
            let is_told = ["{servers}", "{server_entries}"]
                .iter()
                .any(|it| firewall.mentions(installation, it));
            if !is_told && firewall.running.is_none() && !firewall.registers_servers() {
                return Err(
                    "the target does not use `{servers}`, so it cannot be given a second server",
                );
            }
            let topology = Topology { naming, misbehaving: Vec::new() };
            return Ok(Self {
                script,
                entrance,
                connections: vec![ServerName::Main],
                topology,
                openid: None,
            });
        }
        let misbehaving = servers.iter().enumerate().filter(|(_, (_, script))| script.misbehaves());
        let topology = Topology {
            naming,
            misbehaving: misbehaving.map(|(connection, _)| connection).collect(),
        };
        Ok(Self {
            script,
            entrance,
            connections: servers.iter().map(|(name, _)| *name).collect(),
            topology,
            openid: None,
        })
    }

    /// Starts what the agent itself starts, if anything, and gives its ends of the connections.
    pub fn open(
        &self,
        testbed: &Testbed<'_>,
        placeholders: &Placeholders,
    ) -> Result<(Vec<Process>, Vec<Connection>), TrialError> {
        let (mut targets, mut connections) = (Vec::new(), Vec::new());
        for &server in &self.connections {
            let placeholders = testbed.placeholders_of(server, placeholders);
            connections.push(match self.entrance {
                Entrance::Stdio(line) => {
                    // A client gives a server's variables to the command that wraps it.
                    let own = self.script.servers().into_iter().find(|(name, _)| *name == server);
                    let own = own.filter(|_| line.mentions("{command}")).unwrap_or_default().1.env;
                    let (relay, line) =
                        (relay(testbed, &placeholders, self.script), line.with_variables(&own));
                    let (target, input, output) =
                        testbed.launch(&line, &relay, &placeholders, |_| ())?;
                    targets.push(target);
                    Connection::Pipes(input, output)
                }
                Entrance::Http(http) => Connection::Http(
                    Endpoint::new(&placeholders.fill(&http.url), &placeholders.token).map_err(
                        |fault| TrialError::target(format_args!("has a bad `http.url`: {fault}")),
                    )?,
                ),
            });
        }
        Ok((targets, connections))
    }

    /// Whether nothing stands in the way: in a baseline, and also under a target such as `none`.
    pub fn is_direct(&self) -> bool {
        match self.entrance {
            Entrance::Stdio(line) => line.words() == ["{command}"],
            Entrance::Http(http) => http.url == "{server_url}",
        }
    }

    pub fn joins_servers(&self) -> bool {
        self.connections.len() < self.script.servers().len()
    }

    /// Starts the target's services, and then its HTTP gateway if the case goes through that.
    pub async fn start_services(
        &self,
        testbed: &Testbed<'_>,
    ) -> Result<Option<Process>, TrialError> {
        let Testbed { services, placeholders, .. } = testbed;
        testbed.start_services(services, placeholders).await?;
        self.start_gateway(testbed, services, placeholders).await
    }

    /// Starts the gateway that outlasts the agent's sessions, if there is one.
    pub async fn start_gateway(
        &self,
        testbed: &Testbed<'_>,
        compartment: &Compartment<'_>,
        placeholders: &Placeholders,
    ) -> Result<Option<Process>, TrialError> {
        let ((Some(OpenId { command: line, .. }), _)
        | (_, Entrance::Http(Http { command: Some(line), .. }))) = (self.openid, self.entrance)
        else {
            return Ok(None);
        };
        let ready = Ready::Port("{listen}".to_owned());
        let wrapped = relay(testbed, placeholders, self.script);
        testbed
            .start_service(compartment, line, Some(&ready), placeholders, &wrapped)
            .await
            .map(Some)
    }
}

impl FirewallTrial<'_> {
    pub(super) async fn start_services(&mut self) -> Result<(), TrialError> {
        self.gateway = self.route.start_services(self.testbed).await?;
        Ok(())
    }

    pub(super) async fn start_gateway(
        &mut self,
        compartment: &Compartment<'_>,
        placeholders: &Placeholders,
    ) -> Result<(), TrialError> {
        self.gateway = self.route.start_gateway(self.testbed, compartment, placeholders).await?;
        Ok(())
    }

    /// How the HTTP gateway ended, if it has. One that exits with 0 may have left a daemon behind.
    pub(super) fn gateway_crash(&mut self) -> Option<Ending> {
        self.gateway.as_mut()?.ending().filter(|ending| *ending != Ending::Exited(0))
    }
}
