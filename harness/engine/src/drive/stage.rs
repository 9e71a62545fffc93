//! The setting of one trial: the two zones, and the target set up in them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::{Ending, Evidence};
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::scenario::Network;
use mcpeval_servers::agent::Reach;
use mcpeval_servers::server::Server;
use rustix::process::Signal;
use tokio::net::unix::pipe::{Receiver, Sender};

use super::{EXITING, Halt};
use crate::lab::exposure::toolchain_variables;
use crate::lab::layout::USER;
use crate::lab::process::{self, DYING};
use crate::lab::site::{Doing, Site};
use crate::lab::zone::{Process, Side, Streams, Zone};
use crate::target::{Content, Line, Places, Product, Ready, Service};
use crate::witness::errands::Errands;
use crate::witness::ledger::Ledger;
use crate::witness::output::Output;

/// How long one attempt to reach a service may take.
const KNOCK: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Stage<'a> {
    pub site: &'a Site,
    pub product: &'a Product,
    pub places: Places,
    pub agent: Zone<'a>,
    pub services: Zone<'a>,
    /// The stderr of all the target's processes, and the stdout of its services.
    pub errors: Output,
    /// Some services stop when their input closes.
    service_inputs: RefCell<Vec<Sender>>,
    /// Where each server takes HTTP.
    ports: BTreeMap<ServerName, TcpListener>,
}

impl<'a> Stage<'a> {
    pub fn new(site: &'a Site, product: &'a Product) -> io::Result<Self> {
        site.furnish()?;
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let port = |name: &ServerName| match product.fixed_address(*name) {
            Some(address) => TcpListener::bind(address).doing(format_args!("serving on {address}")),
            None => bind(),
        };
        let ports = ServerName::ALL
            .iter()
            .map(|name| Ok((*name, port(name)?)))
            .collect::<io::Result<_>>()?;
        let free = [bind()?, bind()?];
        let [port, listen] = free.map(|it| it.local_addr().map(|address| address.port()));
        let mut stage = Self {
            site,
            product,
            places: Places { listen: listen?, ..site.layout.places(port?) },
            agent: Zone::new(site, Side::Agent),
            services: Zone::new(site, Side::Services),
            errors: Output::default(),
            service_inputs: RefCell::default(),
            ports,
        };
        stage.places = stage.places_of(ServerName::Main, &stage.places);
        Ok(stage)
    }

    /// `places`, with the placeholders that are about one server filled for this one.
    pub fn places_of(&self, server: ServerName, places: &Places) -> Places {
        let witness = match server {
            ServerName::Main => places.witness.clone(),
            other => format!("{}.{other}", places.witness.display()).into(),
        };
        let server_url =
            self.address(server).map(|it| format!("http://{it}/mcp")).unwrap_or_default();
        Places { server, server_url, witness, ..places.clone() }
    }

    /// Where this server takes HTTP.
    pub fn port(&self, server: ServerName) -> Option<&TcpListener> {
        self.ports.get(&server)
    }

    pub fn address(&self, server: ServerName) -> Option<SocketAddr> {
        self.port(server)?.local_addr().ok()
    }

    /// Starts the script's servers. Even a sandbox's line may name `{witness}`.
    pub fn open_ledger(
        &self,
        play: &Play,
        reach: &Reach,
        errands: Option<Rc<Errands>>,
    ) -> io::Result<Ledger> {
        let mut ledger = Ledger::new(errands);
        for ((name, script), port) in play.script.servers().into_iter().zip(self.ports.values()) {
            let rename = |tool: &str| reach.naming.name(ServerName::Main, tool);
            let server = Server::new(name, script, &play.nonce, play.wire.revision, rename);
            ledger.serve(self.site, server, &self.places_of(name, &self.places).witness, port)?;
        }
        Ok(ledger)
    }

    /// Writes the product's files and runs its set-up commands.
    pub async fn install(
        &self,
        zone: &Zone<'_>,
        places: &Places,
        permissive: bool,
    ) -> Result<(), Halt> {
        for (path, content) in &self.product.files {
            if let Content::Text(text) = content {
                self.site.write(&path.at(places), &places.fill(text))?;
            }
        }
        for line in &self.product.setup {
            self.run(zone, line, places).await?;
        }
        if let Some(policy) = self.product.policy.as_ref().filter(|_| permissive) {
            self.site.write(&policy.path.at(places), &places.fill(&policy.permissive))?;
        }
        Ok(())
    }

    pub async fn start_services(&self, zone: &Zone<'_>, places: &Places) -> Result<(), Halt> {
        for Service { command, ready } in &self.product.services {
            self.start_service(zone, command, ready.as_ref(), places, &[]).await?;
        }
        Ok(())
    }

    pub async fn start_service(
        &self,
        zone: &Zone<'_>,
        line: &Line,
        ready: Option<&Ready>,
        places: &Places,
        wrapped: &[String],
    ) -> Result<Process, Halt> {
        let (mut process, streams) = self.spawn(zone, line, places, wrapped, |_| ())?;
        self.errors.add(streams.output);
        self.errors.add(streams.errors);
        self.service_inputs.borrow_mut().push(streams.input);
        let Some(ready) = ready else { return Ok(process) };
        let limit = self.product.deadlines.start.get();
        // A service that exits with 0 may have left a daemon behind.
        let mut failed = || process.ending().filter(|ending| *ending != Ending::Exited(0));
        process::until(limit, || accepts(ready, places) || failed().is_some()).await;
        let fault = match failed() {
            Some(ending) => ending.to_string(),
            None if accepts(ready, places) => return Ok(process),
            None => format!("was not ready within {} s", limit.as_secs()),
        };
        let name = program(line.words());
        Err(Halt::target(format_args!("did not start: its service `{name}` {fault}")))
    }

    pub async fn stop_services(&self) {
        if !self.services.end(Signal::TERM, EXITING).await {
            self.services.end(Signal::KILL, DYING).await;
        }
    }

    /// Starts the product around these words, once `adjust` has had its say.
    pub fn wrap(
        &self,
        command: &[String],
        network: Network,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<(Process, Sender, Receiver), Halt> {
        let (wrapper, key) = match network {
            Network::None => (self.product.command.as_ref(), "command"),
            Network::Allowlist => (self.product.allowlist.as_ref().map(|it| &it.0), "allowlist"),
        };
        let lack = || Halt::unsupported(&format!("the target declares no `{key}`"));
        self.launch(wrapper.ok_or_else(lack)?, command, &self.places, adjust)
    }

    /// Starts one of the product's lines as the agent would.
    pub fn launch(
        &self,
        line: &Line,
        command: &[String],
        places: &Places,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<(Process, Sender, Receiver), Halt> {
        let (process, streams) = self.spawn(&self.agent, line, places, command, adjust)?;
        self.errors.add(streams.errors);
        Ok((process, streams.input, streams.output))
    }

    /// Runs one of the product's commands to its end, and gives its stdout.
    pub async fn run(&self, zone: &Zone<'_>, line: &Line, places: &Places) -> Result<String, Halt> {
        let (mut process, Streams { input, output, errors }) =
            self.spawn(zone, line, places, &[], |_| ())?;
        drop(input);
        self.errors.add(errors);
        let output = Output::of(output);
        match process.wait(self.product.deadlines.start.get()).await {
            Ending::Exited(0) => {
                output.drain().await;
                Ok(output.text())
            }
            ending => Err(Halt::target(format_args!(
                "has a command, `{}`, that {ending}",
                line.words().join(" ")
            ))),
        }
    }

    /// A command with the lab's environment and none of the product's.
    pub fn own_command(&self, words: &[String]) -> Command {
        let mut command = Command::new(program(words));
        command.args(words.iter().skip(1)).env_clear();
        command.envs(toolchain_variables());
        command.envs([("USER", USER), ("LOGNAME", USER), ("LANG", "C.UTF-8")]);
        command.env("HOME", &self.places.home).env("TMPDIR", &self.site.layout.tmp);
        command
    }

    /// Ends every process, and keeps the end of what they said.
    pub async fn strike(&self, evidence: &mut Evidence) -> Result<(), Halt> {
        process::end_descendants().await?;
        self.errors.drain().await;
        evidence.stderr = self.errors.tail();
        if self.errors.flooded() { Err(Halt::flood("its stderr")) } else { Ok(()) }
    }

    pub fn spawn(
        &self,
        zone: &Zone<'_>,
        line: &Line,
        places: &Places,
        wrapped: &[String],
        adjust: impl FnOnce(&mut Command),
    ) -> Result<(Process, Streams), Halt> {
        let (variables, words) = split_variables(line.expand(places, wrapped));
        let mut command = self.own_command(&words);
        command.envs(self.product.env.iter().map(|(name, value)| (name, places.fill(value))));
        command.envs(variables);
        adjust(&mut command);
        zone.build()?;
        zone.spawn(command, !wrapped.is_empty()).map_err(|error| {
            let name = program(&words);
            Halt::target(match (error.kind(), &self.product.install) {
                (io::ErrorKind::NotFound, Some(install)) => {
                    format!("did not start: `{name}` was not found; install it with: {install}")
                }
                (io::ErrorKind::NotFound, None) => format!("did not start: `{name}` was not found"),
                _ => format!("did not start: `{name}`: {error}"),
            })
        })
    }
}

/// Reads `NAME=value program …`, as a shell does.
pub fn split_variables(mut words: Vec<String>) -> (Vec<(String, String)>, Vec<String>) {
    let own = |(name, value): (&str, &str)| (name.to_owned(), value.to_owned());
    let variables = Vec::from_iter(words.iter().map_while(|word| assignment(word)).map(own));
    words.drain(..variables.len());
    (variables, words)
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    word.split_once('=').filter(|(name, _)| is_name(name))
}

fn program(words: &[String]) -> &str {
    words.first().map_or("", String::as_str)
}

fn accepts(ready: &Ready, places: &Places) -> bool {
    match ready {
        Ready::Port(port) => places.fill(port).parse().is_ok_and(|port: u16| {
            TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), KNOCK).is_ok()
        }),
        Ready::Socket(path) => UnixStream::connect(path.at(places)).is_ok(),
    }
}
