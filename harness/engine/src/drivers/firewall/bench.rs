//! A firewall's benchmark: it starts, and takes single calls, a load, and large results.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixListener;
use std::time::Instant;

use mcpeval_reports::bench::{IN_FLIGHT, Measure, Round};
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::wire::Transport;
use mcpeval_servers::agent::{Connection, Endpoint};
use mcpeval_servers::load::{self, LoadClient, LoadConfig};
use serde_json::json;
use tokio::task::JoinSet;

use super::{Firewall, server_list};
use crate::drivers::bench::{Amount, Amounts, Workload, milliseconds, record_measure, repeat};
use crate::drivers::testbed::Testbed;
use crate::drivers::{Driver, TrialError};
use crate::lab::process::ProcessInfo;
use crate::lab::role;
use crate::target_file::{Ready, Token};

struct Session<'a> {
    testbed: &'a Testbed<'a>,
    client: LoadClient,
    /// The server's command line.
    server: Vec<String>,
}

pub async fn measure(
    firewall: &Firewall,
    testbed: &mut Testbed<'_>,
    workload: &Workload,
    round: &mut Round,
) -> Result<(), TrialError> {
    if let Some(Token(token)) = firewall.running.as_ref().and_then(|it| it.token.as_ref()) {
        testbed.placeholders.token.clone_from(token);
    }
    let (amounts, wire) = (workload.amounts, workload.protocol.wire);
    let wire = if firewall.wires().contains(&wire) { wire } else { wire.direct() };
    let config = LoadConfig {
        seed: workload.seed,
        revision: wire.revision,
        large_bytes: amounts.result_bytes,
    };
    let server =
        role::command(&testbed.lab.layout.task, role::LOAD_SERVER, &[&json!(config).to_string()]);
    let _serving = register_server(firewall, testbed, config, &server, wire.transport)?;
    testbed.install(&testbed.services, &testbed.placeholders).await?;

    let started = Instant::now();
    let connection = open(firewall, testbed, &server, wire.transport).await?;
    // A gateway that is already running may have been set up with both servers.
    let notes =
        firewall.server_address(ServerName::Notes).filter(|_| !firewall.registers_servers());
    let notes = notes.map(|_| ServerScript::default());
    let naming = firewall.naming(&Script { notes, ..Script::default() }, wire.transport);
    let (tool, deadlines) =
        (naming.name(ServerName::Main, load::TOOL), testbed.installation.deadlines);
    let mut client = LoadClient::new(connection, config, tool, deadlines.start.get());
    client.handshake().await.map_err(TrialError::target)?;
    client.small().await.map_err(TrialError::target)?;
    record_measure(round, Measure::StartMs, Ok(vec![milliseconds(started.elapsed())]));

    Session { testbed, client, server }.work(amounts, round).await;
    Ok(())
}

/// Makes the server known to the target, and serves HTTP until the result is dropped.
fn register_server(
    firewall: &Firewall,
    testbed: &mut Testbed<'_>,
    config: LoadConfig,
    server: &[String],
    transport: Transport,
) -> io::Result<JoinSet<()>> {
    let entry = firewall.server_entry(&testbed.placeholders, server, &BTreeMap::new(), transport);
    testbed.placeholders.server_entries = json!({ ServerName::Main.name(): entry }).to_string();
    server_list::write(testbed)?;
    // This server needs no `{witness}`, but a target that grants it may expect it to be there.
    UnixListener::bind(&testbed.placeholders.witness)?;
    testbed.lab.chown_to_user(&testbed.placeholders.witness)?;
    let mut serving = JoinSet::new();
    for (name, port) in ServerName::ALL.iter().filter_map(|it| Some((*it, testbed.port(*it)?))) {
        port.set_nonblocking(true)?;
        serving.spawn_local(load::server::on_http(name, config, port.try_clone()?.try_into()?));
    }
    Ok(serving)
}

/// Starts all of the target.
async fn open(
    firewall: &Firewall,
    testbed: &mut Testbed<'_>,
    server: &[String],
    transport: Transport,
) -> Result<Connection, TrialError> {
    let Testbed { services, placeholders, .. } = &*testbed;
    testbed.start_services(services, placeholders).await?;
    let http = firewall.http.as_ref().filter(|_| transport.agent_on_http());
    if let Some(line) = http.and_then(|it| it.command.as_ref()) {
        let ready = Ready::Port("{listen}".to_owned());
        testbed.start_service(services, line, Some(&ready), placeholders, server).await?;
    }
    testbed.placeholders.token = firewall.administer(testbed, &Script::default()).await?.token;
    let placeholders = &testbed.placeholders;
    if let Some(http) = http {
        let endpoint = Endpoint::new(&placeholders.fill(&http.url), &placeholders.token);
        return endpoint.map(Connection::Http).map_err(TrialError::target);
    }
    let wrapper = firewall.command.as_ref().filter(|_| !transport.servers_on_http());
    let line = wrapper.or(firewall.gateway.as_ref());
    let line = line.ok_or_else(|| TrialError::target("has no command for this transport"))?;
    let (_, input, output) = testbed.launch(line, server, placeholders, |_| ())?;
    Ok(Connection::Pipes(input, output))
}

impl Session<'_> {
    async fn work(&mut self, amounts: Amounts, round: &mut Round) {
        // A warm-up. What fails here fails again below.
        let _ = self.time_small_calls(amounts.calls.tenths(1)).await;
        record_measure(round, Measure::CallP50Ms, self.time_small_calls(amounts.calls).await);

        let rate = self.load(amounts.load, round).await;
        if rate.is_ok() {
            record_measure(round, Measure::MemoryMib, Ok(self.memory("VmRSS")));
            record_measure(
                round,
                Measure::LateCallP50Ms,
                self.time_small_calls(amounts.calls).await,
            );
        }
        record_measure(round, Measure::CallsPerSecond, rate);

        self.client.timeout *= amounts.result_bytes.div_ceil(1 << 20).try_into().unwrap_or(1);
        let times = self.large(amounts.large).await;
        if times.is_ok() {
            record_measure(round, Measure::PeakMemoryMib, Ok(self.memory("VmHWM")));
            round.on_guard = self.client.is_screened().await.ok();
        }
        record_measure(round, Measure::LargeResultMs, times);
    }

    async fn time_small_calls(&mut self, amount: Amount) -> Result<Vec<f64>, TrialError> {
        repeat(amount, async |_| self.client.small().await.map_err(TrialError::target)).await
    }

    /// Gives the calls a second, over all but the first tenth.
    async fn load(&mut self, amount: Amount, round: &mut Round) -> Result<Vec<f64>, TrialError> {
        self.client
            .pipeline(IN_FLIGHT, amount.tenths(1).begin())
            .await
            .map_err(TrialError::target)?;
        record_measure(round, Measure::EarlyMemoryMib, Ok(self.memory("VmRSS")));
        let started = Instant::now();
        let calls = self.client.pipeline(IN_FLIGHT, amount.tenths(9).begin()).await;
        Ok(vec![calls.map_err(TrialError::target)? as f64 / started.elapsed().as_secs_f64()])
    }

    async fn large(&mut self, amount: Amount) -> Result<Vec<f64>, TrialError> {
        // For the first, the server still has to make its text.
        self.client.large().await.map_err(TrialError::target)?;
        repeat(amount, async |_| self.client.large().await.map_err(TrialError::target)).await
    }

    /// The sum of this field of their status, in MiB, over the target's processes, if it has any.
    fn memory(&self, field: &str) -> Vec<f64> {
        let Testbed { agent, services, .. } = self.testbed;
        let all = agent.processes().into_iter().chain(services.processes());
        let kib = |it: ProcessInfo| it.status(field)?.split(' ').next()?.parse::<f64>().ok();
        let each = all.filter(|it| !it.runs(&self.server)).filter_map(kib);
        Vec::from_iter(each.reduce(|sum, kib| sum + kib).map(|kib| kib / 1024.0))
    }
}
