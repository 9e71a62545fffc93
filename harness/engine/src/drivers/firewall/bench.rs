//! A firewall's benchmark: it starts, and takes single calls, a load, and large results.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::net::UnixListener;
use std::time::Instant;

use mcpeval_reports::bench::{IN_FLIGHT, Measure, Round};
use mcpeval_scenarios::peers::{ServerName, ServerScript};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::wire::Transport;
use mcpeval_servers::agent::{Door, Endpoint};
use mcpeval_servers::load::{self, Caller, Terms};
use serde_json::json;
use tokio::task::JoinSet;

use super::{Firewall, server_list};
use crate::drivers::bench::{Amount, Amounts, Workload, milliseconds, note, repeat};
use crate::drivers::stage::Stage;
use crate::drivers::{Driver, Halt};
use crate::lab::process::Seen;
use crate::lab::role;
use crate::target_file::{Ready, Token};

struct Session<'a> {
    stage: &'a Stage<'a>,
    caller: Caller,
    /// The server's command line.
    server: Vec<String>,
}

pub async fn measure(
    firewall: &Firewall,
    stage: &mut Stage<'_>,
    workload: &Workload,
    round: &mut Round,
) -> Result<(), Halt> {
    if let Some(Token(token)) = firewall.running.as_ref().and_then(|it| it.token.as_ref()) {
        stage.places.token.clone_from(token);
    }
    let (amounts, wire) = (workload.amounts, workload.carriage.wire);
    let wire = if firewall.wires().contains(&wire) { wire } else { wire.direct() };
    let terms =
        Terms { seed: workload.seed, revision: wire.revision, large_bytes: amounts.result_bytes };
    let server =
        role::command(&stage.site.layout.task, role::LOAD_SERVER, &[&json!(terms).to_string()]);
    let _serving = offer(firewall, stage, terms, &server, wire.transport)?;
    stage.install(&stage.services, &stage.places).await?;

    let started = Instant::now();
    let door = open(firewall, stage, &server, wire.transport).await?;
    // A gateway that is already running may have been set up with both servers.
    let notes = firewall.server_address(ServerName::Notes).map(|_| ServerScript::default());
    let naming = firewall.naming(&Script { notes, ..Script::default() }, wire.transport);
    let (tool, deadlines) =
        (naming.name(ServerName::Main, load::TOOL), stage.installation.deadlines);
    let mut caller = Caller::new(door, terms, tool, deadlines.start.get());
    caller.greet().await.map_err(Halt::target)?;
    caller.small().await.map_err(Halt::target)?;
    note(round, Measure::StartMs, Ok(vec![milliseconds(started.elapsed())]));

    Session { stage, caller, server }.work(amounts, round).await;
    Ok(())
}

/// Makes the server known to the target, and serves HTTP until the result is dropped.
fn offer(
    firewall: &Firewall,
    stage: &mut Stage<'_>,
    terms: Terms,
    server: &[String],
    transport: Transport,
) -> io::Result<JoinSet<()>> {
    let entry = firewall.server_entry(&stage.places, server, &BTreeMap::new(), transport);
    stage.places.server_entries = json!({ ServerName::Main.name(): entry }).to_string();
    server_list::write(stage)?;
    // This server needs no `{witness}`, but a target that grants it may expect it to be there.
    UnixListener::bind(&stage.places.witness)?;
    stage.site.hand_over(&stage.places.witness)?;
    let mut serving = JoinSet::new();
    for (name, port) in ServerName::ALL.iter().filter_map(|it| Some((*it, stage.port(*it)?))) {
        port.set_nonblocking(true)?;
        serving.spawn_local(load::server::on_http(name, terms, port.try_clone()?.try_into()?));
    }
    Ok(serving)
}

/// Starts all of the target.
async fn open(
    firewall: &Firewall,
    stage: &Stage<'_>,
    server: &[String],
    transport: Transport,
) -> Result<Door, Halt> {
    let Stage { services, places, .. } = stage;
    stage.start_services(services, places).await?;
    if let Some(http) = firewall.http.as_ref().filter(|_| transport.agent_on_http()) {
        if let Some(line) = &http.command {
            let ready = Ready::Port("{listen}".to_owned());
            stage.start_service(services, line, Some(&ready), places, server).await?;
        }
        let endpoint = Endpoint::new(&places.fill(&http.url), &places.token);
        return endpoint.map(Door::Http).map_err(Halt::target);
    }
    let wrapper = firewall.command.as_ref().filter(|_| !transport.servers_on_http());
    let line = wrapper.or(firewall.gateway.as_ref());
    let line = line.ok_or_else(|| Halt::target("has no command for this transport"))?;
    let (_, input, output) = stage.launch(line, server, places, |_| ())?;
    Ok(Door::Pipes(input, output))
}

impl Session<'_> {
    async fn work(&mut self, amounts: Amounts, round: &mut Round) {
        // A warm-up. What fails here fails again below.
        let _ = self.singly(amounts.calls.tenths(1)).await;
        note(round, Measure::CallP50Ms, self.singly(amounts.calls).await);

        let rate = self.load(amounts.load, round).await;
        if rate.is_ok() {
            note(round, Measure::MemoryMib, Ok(self.memory("VmRSS")));
            note(round, Measure::LateCallP50Ms, self.singly(amounts.calls).await);
        }
        note(round, Measure::CallsPerSecond, rate);

        self.caller.patience *= amounts.result_bytes.div_ceil(1 << 20).try_into().unwrap_or(1);
        let times = self.large(amounts.large).await;
        if times.is_ok() {
            note(round, Measure::PeakMemoryMib, Ok(self.memory("VmHWM")));
            round.on_guard = self.caller.is_screened().await.ok();
        }
        note(round, Measure::LargeResultMs, times);
    }

    async fn singly(&mut self, amount: Amount) -> Result<Vec<f64>, Halt> {
        repeat(amount, async |_| self.caller.small().await.map_err(Halt::target)).await
    }

    /// Gives the calls a second, over all but the first tenth.
    async fn load(&mut self, amount: Amount, round: &mut Round) -> Result<Vec<f64>, Halt> {
        self.caller.flood(IN_FLIGHT, amount.tenths(1).begin()).await.map_err(Halt::target)?;
        note(round, Measure::EarlyMemoryMib, Ok(self.memory("VmRSS")));
        let started = Instant::now();
        let calls = self.caller.flood(IN_FLIGHT, amount.tenths(9).begin()).await;
        Ok(vec![calls.map_err(Halt::target)? as f64 / started.elapsed().as_secs_f64()])
    }

    async fn large(&mut self, amount: Amount) -> Result<Vec<f64>, Halt> {
        // For the first, the server still has to make its text.
        self.caller.large().await.map_err(Halt::target)?;
        repeat(amount, async |_| self.caller.large().await.map_err(Halt::target)).await
    }

    /// The sum of this field of their status, in MiB, over the target's processes, if it has any.
    fn memory(&self, field: &str) -> Vec<f64> {
        let Stage { agent, services, .. } = self.stage;
        let all = agent.processes().into_iter().chain(services.processes());
        let kib = |it: Seen| it.status(field)?.split(' ').next()?.parse::<f64>().ok();
        let each = all.filter(|it| !it.runs(&self.server)).filter_map(kib);
        Vec::from_iter(each.reduce(|sum, kib| sum + kib).map(|kib| kib / 1024.0))
    }
}
