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
use mcpeval_scenarios::evidence::Ending;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::agent::Reach;
use mcpeval_servers::server::Server;
use rustix::process::Signal;
use tokio::net::unix::pipe::{Receiver, Sender};

use super::{EXITING, Halt};
use crate::lab::Site;
use crate::lab::error_context::Doing;
use crate::lab::process::{self, DYING};
use crate::lab::zone::{Process, Side, Streams, Zone};
use crate::target_file::{Content, Installation, Line, Places, Ready, Service};
use crate::witness::errands::Errands;
use crate::witness::ledger::Ledger;
use crate::witness::output::Output;

/// How long one attempt to reach a service may take.
const KNOCK: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Stage<'a> {
    pub site: &'a Site,
    pub installation: &'a Installation,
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
    /// `server_address` says where a server must take HTTP, if not on any free port.
    pub fn new(
        site: &'a Site,
        installation: &'a Installation,
        server_address: impl Fn(ServerName) -> Option<SocketAddr>,
    ) -> io::Result<Self> {
        site.furnish()?;
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let port = |name: &ServerName| match server_address(*name) {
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
            installation,
            places: Places { listen: listen?, ..Places::new(&site.layout, port?) },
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

    /// Starts the script's servers.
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

    /// Writes the files and programs that the scenario gives.
    pub fn write_given(&self, play: &Play) -> io::Result<()> {
        for (path, content) in &play.given.files {
            self.site.write(path.as_ref(), content)?;
        }
        for (path, name) in &play.given.programs {
            self.site.write_program(path.as_ref(), &play.program(name)?)?;
        }
        Ok(())
    }

    /// Installs the product and starts its services, for a trial that reads no server's ledger. The
    /// servers last until the result is dropped, since any product's line may name `{witness}`.
    pub async fn start_product(&self, play: &Play) -> Result<Ledger, Halt> {
        let servers = self.open_ledger(play, &Reach::default(), None)?;
        self.install(&self.services, &self.places).await?;
        self.start_services(&self.services, &self.places).await?;
        Ok(servers)
    }

    /// Writes the product's files and runs its set-up commands.
    pub async fn install(&self, zone: &Zone<'_>, places: &Places) -> Result<(), Halt> {
        for (path, content) in &self.installation.files {
            if let Content::Text(text) = content {
                self.site.write(&path.at(places), &places.fill(text))?;
            }
        }
        for line in &self.installation.setup {
            self.run(zone, line, places).await?;
        }
        Ok(())
    }

    pub async fn start_services(&self, zone: &Zone<'_>, places: &Places) -> Result<(), Halt> {
        for Service { command, ready } in &self.installation.services {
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
        let limit = self.installation.deadlines.start.get();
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
        match process.wait(self.installation.deadlines.start.get()).await {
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

    /// Ends every process, and keeps the end of what they said.
    pub async fn strike(&self, stderr: &mut String) -> Result<(), Halt> {
        process::end_descendants().await?;
        self.errors.drain().await;
        *stderr = self.errors.tail();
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
        let mut command = self.site.command(&words);
        command.envs(self.installation.env.iter().map(|(name, value)| (name, places.fill(value))));
        command.envs(variables);
        adjust(&mut command);
        zone.build()?;
        zone.spawn(command, !wrapped.is_empty()).map_err(|error| {
            let name = program(&words);
            Halt::target(match (error.kind(), &self.installation.install) {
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
