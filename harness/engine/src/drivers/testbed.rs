//! The testbed of one trial: its two compartments, its placeholders, and the installing and
//! starting of the product's commands.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::clients::Session;
use mcpeval_scenarios::evidence::{Ending, Gap};
use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::agent::Topology;
use mcpeval_servers::server::Server;
use rustix::process::Signal;
use tokio::net::unix::pipe::{Receiver, Sender};

use super::{EXIT_TIMEOUT, TrialError};
use crate::lab::Lab;
use crate::lab::compartment::{Compartment, Process, Side, Streams};
use crate::lab::error_context::WithContext;
use crate::lab::process::{self, KILL_TIMEOUT};
use crate::target_file::{CommandLine, Content, Installation, Placeholders, Ready, Service};
use crate::witness::files;
use crate::witness::ledger::Ledger;
use crate::witness::output::Output;
use crate::witness::startup::StartupCommands;

/// How long one attempt to reach a service may take.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
const STILL_STARTING: &str = "the target was still starting when its time was up; use an idle host, \
                              or raise `deadlines.start`";

#[derive(Debug)]
pub struct Testbed<'a> {
    pub lab: &'a Lab,
    pub installation: &'a Installation,
    pub placeholders: Placeholders,
    pub agent: Compartment<'a>,
    pub services: Compartment<'a>,
    /// The stderr of all the target's processes, and the stdout of its services.
    pub errors: Output,
    /// Some services stop when their input closes.
    service_inputs: RefCell<Vec<Sender>>,
    /// Where each server takes HTTP.
    ports: BTreeMap<ServerName, TcpListener>,
}

impl<'a> Testbed<'a> {
    /// `server_address` says where a server must take HTTP, if not on any free port.
    pub fn new(
        lab: &'a Lab,
        installation: &'a Installation,
        server_address: impl Fn(ServerName) -> Option<SocketAddr>,
    ) -> io::Result<Self> {
        Self::with_servers(lab, installation, [], server_address)
    }

    /// With a port for each of a user's `own` servers too.
    pub fn with_servers(
        lab: &'a Lab,
        installation: &'a Installation,
        own: impl IntoIterator<Item = ServerName>,
        server_address: impl Fn(ServerName) -> Option<SocketAddr>,
    ) -> io::Result<Self> {
        lab.set_up()?;
        let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
        let port = |name: &ServerName| match server_address(*name) {
            Some(address) => {
                TcpListener::bind(address).with_context(format_args!("serving on {address}"))
            }
            None => bind(),
        };
        let ports = BTreeSet::from_iter(ServerName::ALL.iter().copied().chain(own))
            .iter()
            .map(|name| Ok((*name, port(name)?)))
            .collect::<io::Result<_>>()?;
        let free = [bind()?, bind()?];
        let [port, listen] = free.map(|it| it.local_addr().map(|address| address.port()));
        let mut testbed = Self {
            lab,
            installation,
            placeholders: Placeholders { listen: listen?, ..Placeholders::new(&lab.layout, port?) },
            agent: Compartment::new(lab, Side::Agent),
            services: Compartment::new(lab, Side::Services),
            errors: Output::default(),
            service_inputs: RefCell::default(),
            ports,
        };
        testbed.placeholders = testbed.placeholders_of(ServerName::Main, &testbed.placeholders);
        Ok(testbed)
    }

    /// `places`, with the placeholders that are about one server filled for this one.
    pub fn placeholders_of(&self, server: ServerName, placeholders: &Placeholders) -> Placeholders {
        let witness = match server {
            ServerName::Main => placeholders.witness.clone(),
            other => format!("{}.{other}", placeholders.witness.display()).into(),
        };
        let server_url =
            self.address(server).map(|it| format!("http://{it}/mcp")).unwrap_or_default();
        Placeholders { server, server_url, witness, ..placeholders.clone() }
    }

    /// The coding client's session that has this id.
    pub fn session<'s>(&'s self, id: &'s str) -> Session<'s> {
        let Placeholders { client, home, workspace, .. } = &self.placeholders;
        Session {
            client: *client,
            id,
            home,
            workspace,
            skips_permissions: false,
            read_file: files::read,
            list_folder: |it| {
                it.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect()
            },
        }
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
        spec: &TrialSpec,
        topology: &Topology,
        startups: Option<Rc<StartupCommands>>,
    ) -> io::Result<Ledger> {
        let mut ledger = Ledger::new(startups);
        for (name, script) in spec.script.servers() {
            let port =
                self.port(name).ok_or_else(|| io::Error::other(format!("`{name}` has no port")))?;
            let rename = |tool: &str| topology.naming.name(ServerName::Main, tool);
            let server = Server::new(name, script, &spec.nonce, spec.wire.revision, rename);
            ledger.serve(
                self.lab,
                server,
                &self.placeholders_of(name, &self.placeholders).witness,
                port,
            )?;
        }
        Ok(ledger)
    }

    /// Writes the files and programs that the scenario gives.
    pub fn write_given(&self, spec: &TrialSpec) -> io::Result<()> {
        for (path, content) in &spec.given.files {
            self.lab.write(path.as_ref(), content)?;
        }
        for (path, name) in &spec.given.programs {
            self.lab.write_program(path.as_ref(), &spec.program(name)?)?;
        }
        Ok(())
    }

    /// Installs the product and starts its services, for a trial that reads no server's ledger. The
    /// servers last until the result is dropped, since any product's line may name `{witness}`.
    pub async fn start_product(&self, spec: &TrialSpec) -> Result<Ledger, TrialError> {
        let servers = self.open_ledger(spec, &Topology::default(), None)?;
        self.install(&self.services, &self.placeholders).await?;
        self.start_services(&self.services, &self.placeholders).await?;
        Ok(servers)
    }

    /// Writes the product's files and runs its set-up commands.
    pub async fn install(
        &self,
        compartment: &Compartment<'_>,
        placeholders: &Placeholders,
    ) -> Result<(), TrialError> {
        for (path, content) in &self.installation.files {
            if let Content::Text(text) = content {
                self.lab.write(&path.at(placeholders), &placeholders.fill(text))?;
            }
        }
        for line in &self.installation.setup {
            self.run(compartment, line, placeholders).await?;
        }
        Ok(())
    }

    pub async fn start_services(
        &self,
        compartment: &Compartment<'_>,
        placeholders: &Placeholders,
    ) -> Result<(), TrialError> {
        for Service { command, ready } in &self.installation.services {
            self.start_service(compartment, command, ready.as_ref(), placeholders, &[]).await?;
        }
        Ok(())
    }

    pub async fn start_service(
        &self,
        compartment: &Compartment<'_>,
        line: &CommandLine,
        ready: Option<&Ready>,
        placeholders: &Placeholders,
        wrapped: &[String],
    ) -> Result<Process, TrialError> {
        let (mut process, streams) =
            self.spawn(compartment, line, placeholders, wrapped, |_| ())?;
        self.errors.add(streams.output);
        self.errors.add(streams.errors);
        self.service_inputs.borrow_mut().push(streams.input);
        let Some(ready) = ready else { return Ok(process) };
        let limit = self.installation.deadlines.start.get();
        // A service that exits with 0 may have left a daemon behind.
        let mut failed = || process.ending().filter(|ending| *ending != Ending::Exited(0));
        process::poll_until(limit, || accepts(ready, placeholders) || failed().is_some()).await;
        let fault = match failed() {
            Some(ending) => ending.to_string(),
            None if accepts(ready, placeholders) => return Ok(process),
            // How long work takes depends on the host, so it decides nothing.
            None if compartment.processes().into_iter().any(process::ProcessInfo::is_busy) => {
                return Err(TrialError(Gap::Lab(STILL_STARTING.to_owned())));
            }
            None => format!("was not ready within {} s", limit.as_secs()),
        };
        let name = program(line.words());
        Err(TrialError::target(format_args!("did not start: its service `{name}` {fault}")))
    }

    pub async fn stop_services(&self) {
        if !self.services.end(Signal::TERM, EXIT_TIMEOUT).await {
            self.services.end(Signal::KILL, KILL_TIMEOUT).await;
        }
    }

    /// Starts one of the product's lines as the agent would.
    pub fn launch(
        &self,
        line: &CommandLine,
        command: &[String],
        placeholders: &Placeholders,
        adjust: impl FnOnce(&mut Command),
    ) -> Result<(Process, Sender, Receiver), TrialError> {
        let (process, streams) = self.spawn(&self.agent, line, placeholders, command, adjust)?;
        self.errors.add(streams.errors);
        Ok((process, streams.input, streams.output))
    }

    /// Runs one of the product's commands to its end, and gives its stdout.
    pub async fn run(
        &self,
        compartment: &Compartment<'_>,
        line: &CommandLine,
        placeholders: &Placeholders,
    ) -> Result<String, TrialError> {
        let (mut process, Streams { input, output, errors }) =
            self.spawn(compartment, line, placeholders, &[], |_| ())?;
        drop(input);
        self.errors.add(errors);
        let output = Output::of(output);
        match process.wait(self.installation.deadlines.start.get()).await {
            Ending::Exited(0) => {
                output.drain().await;
                Ok(output.text())
            }
            ending => Err(TrialError::target(format_args!(
                "has a command, `{}`, that {ending}",
                line.words().join(" ")
            ))),
        }
    }

    /// Ends every process, and keeps the end of what they said.
    pub async fn tear_down(&self, stderr: &mut String) -> Result<(), TrialError> {
        process::end_descendants().await?;
        self.errors.drain().await;
        *stderr = self.errors.tail();
        if self.errors.flooded() { Err(TrialError::flood("its stderr")) } else { Ok(()) }
    }

    pub fn spawn(
        &self,
        compartment: &Compartment<'_>,
        line: &CommandLine,
        placeholders: &Placeholders,
        wrapped: &[String],
        adjust: impl FnOnce(&mut Command),
    ) -> Result<(Process, Streams), TrialError> {
        let (variables, words) = split_variables(line.expand(placeholders, wrapped));
        let mut command = self.lab.command(&words);
        command.envs(
            self.installation.env.iter().map(|(name, value)| (name, placeholders.fill(value))),
        );
        command.envs(variables);
        adjust(&mut command);
        compartment.build()?;
        compartment.spawn(command, !wrapped.is_empty()).map_err(|error| {
            let name = program(&words);
            TrialError::target(match (error.kind(), &self.installation.install) {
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

pub fn accepts(ready: &Ready, placeholders: &Placeholders) -> bool {
    match ready {
        Ready::Port(port) => placeholders.fill(port).parse().is_ok_and(|port: u16| {
            TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), CONNECT_TIMEOUT).is_ok()
        }),
        Ready::Socket(path) => UnixStream::connect(path.at(placeholders)).is_ok(),
    }
}
