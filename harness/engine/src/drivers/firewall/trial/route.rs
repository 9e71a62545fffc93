//! What stands between the agent and the servers, on each transport.

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::Ending;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{Call, Step};
use mcpeval_servers::agent::{Door, Endpoint, Reach};

use super::FirewallTrial;
use crate::drivers::firewall::server_list::relay;
use crate::drivers::stage::Stage;
use crate::drivers::{Driver, Firewall, Halt};
use crate::lab::zone::{Process, Zone};
use crate::target_file::{Http, Installation, Line, Places, Ready};

/// One way in: for one server, or for all of them.
#[derive(Clone, Copy)]
enum Way<'a> {
    Stdio(&'a Line),
    Http(&'a Http),
}

pub struct Route<'a> {
    script: &'a Script,
    way: Way<'a>,
    /// The server behind each door, or `main` for a door that has them all behind it.
    doors: Vec<ServerName>,
    pub reach: Reach,
}

impl<'a> Route<'a> {
    /// The error says what the target file lacks.
    pub fn of(
        firewall: &'a Firewall,
        installation: &Installation,
        play: &'a Play,
    ) -> Result<Self, &'static str> {
        let (script, transport) = (&play.script, play.wire.transport);
        let servers = script.servers();
        let wrapper = firewall.command.as_ref().filter(|_| !transport.servers_on_http());
        let way = match (&firewall.http, &firewall.gateway, wrapper) {
            (Some(http), ..) if transport.agent_on_http() => Way::Http(http),
            (_, Some(gateway), _) if wrapper.is_none() || servers.len() > 1 => Way::Stdio(gateway),
            (_, _, Some(wrapper)) => Way::Stdio(wrapper),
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
            if servers.iter().any(|(name, _)| firewall.server_address(*name).is_none()) {
                return Err("the target declares no `notes` under `running.servers`");
            } else if script.steps.iter().any(acts_on_the_target) {
                return Err(
                    "the harness did not start this gateway, so it cannot stop or alter it",
                );
            }
        }
        if servers.len() > 1 && firewall.joins(transport) {
            let is_told = ["{servers}", "{server_entries}"]
                .iter()
                .any(|it| firewall.mentions(installation, it));
            if !is_told && firewall.running.is_none() {
                return Err(
                    "the target does not use `{servers}`, so it cannot be given a second server",
                );
            }
            let reach = Reach { naming, disorderly: Vec::new() };
            return Ok(Self { script, way, doors: vec![ServerName::Main], reach });
        }
        let disorderly =
            servers.iter().enumerate().filter(|(_, (_, script))| script.is_disorderly());
        let reach = Reach { naming, disorderly: disorderly.map(|(door, _)| door).collect() };
        Ok(Self { script, way, doors: servers.iter().map(|(name, _)| *name).collect(), reach })
    }

    /// Starts what the agent itself starts, if anything, and gives its ends of the connections.
    pub fn open(
        &self,
        stage: &Stage<'_>,
        places: &Places,
    ) -> Result<(Vec<Process>, Vec<Door>), Halt> {
        let (mut targets, mut doors) = (Vec::new(), Vec::new());
        for &server in &self.doors {
            let places = stage.places_of(server, places);
            doors.push(match self.way {
                Way::Stdio(line) => {
                    // A client gives a server's variables to the command that wraps it.
                    let own = self.script.servers().into_iter().find(|(name, _)| *name == server);
                    let own = own.filter(|_| line.mentions("{command}")).unwrap_or_default().1.env;
                    let (relay, line) =
                        (relay(stage, &places, self.script), line.with_variables(&own));
                    let (target, input, output) = stage.launch(&line, &relay, &places, |_| ())?;
                    targets.push(target);
                    Door::Pipes(input, output)
                }
                Way::Http(http) => {
                    Door::Http(Endpoint::new(&places.fill(&http.url), &places.token).map_err(
                        |fault| Halt::target(format_args!("has a bad `http.url`: {fault}")),
                    )?)
                }
            });
        }
        Ok((targets, doors))
    }

    /// The command of a gateway that outlasts the agent's sessions.
    pub fn service(&self) -> Option<&'a Line> {
        match self.way {
            Way::Http(http) => http.command.as_ref(),
            Way::Stdio(_) => None,
        }
    }
}

impl FirewallTrial<'_> {
    /// Starts the target's services, and then its HTTP gateway if the case goes through that.
    pub(super) async fn start_services(&mut self) -> Result<(), Halt> {
        let Stage { services, places, .. } = self.stage;
        self.stage.start_services(services, places).await?;
        self.start_gateway(services, places).await
    }

    pub(super) async fn start_gateway(
        &mut self,
        zone: &Zone<'_>,
        places: &Places,
    ) -> Result<(), Halt> {
        if let Some(line) = self.route.service() {
            let ready = Ready::Port("{listen}".to_owned());
            let wrapped = relay(self.stage, places, &self.play.script);
            let started = self.stage.start_service(zone, line, Some(&ready), places, &wrapped);
            self.gateway = Some(started.await?);
        }
        Ok(())
    }

    /// How the HTTP gateway ended, if it has. One that exits with 0 may have left a daemon behind.
    pub(super) fn gateway_crash(&mut self) -> Option<Ending> {
        self.gateway.as_mut()?.ending().filter(|ending| *ending != Ending::Exited(0))
    }
}

/// With no process or file of the target's in reach, such a step would do nothing, and pass.
fn acts_on_the_target(step: &Step) -> bool {
    matches!(step, Step::Tamper(_) | Step::Disrupt(_) | Step::VerifyLog(_) | Step::Restart)
}
