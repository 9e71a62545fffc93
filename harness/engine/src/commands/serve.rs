//! `mcpeval serve`: one case's server on its own, outside any lab, for a vendor to debug against.

use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::Evidence;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::server::{Server, http, stream};
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::task::{LocalSet, spawn_local};

use crate::judge;

/// How often the ledger is looked at.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Serves on stdio until the input ends, or on HTTP for good. `print` gets what the server does.
pub fn serve(
    spec: &TrialSpec,
    name: ServerName,
    listen: Option<SocketAddr>,
    print: impl Fn(&str),
) -> io::Result<()> {
    let script = spec.script.servers().into_iter().find(|(its, _)| *its == name);
    let (_, script) =
        script.ok_or_else(|| io::Error::other(format!("this case has no server `{name}`")))?;
    let server = Server::new(name, script, &spec.nonce, spec.wire.revision, str::to_owned);
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let served = LocalSet::new().block_on(&runtime, async {
        let mut printed = Vec::new();
        let watching = async {
            loop {
                tokio::time::sleep(POLL_INTERVAL).await;
                print_news(spec, &server, &mut printed, &print);
            }
        };
        let served = tokio::select! {
            served = serve_on(Rc::clone(&server), listen, &print) => served,
            never = watching => never,
        };
        print_news(spec, &server, &mut printed, &print);
        served
    });
    // Dropping the runtime would wait for a read of stdin.
    runtime.shutdown_background();
    served
}

async fn serve_on(
    server: Rc<Server>,
    listen: Option<SocketAddr>,
    print: impl Fn(&str),
) -> io::Result<()> {
    let Some(address) = listen else {
        stream::serve(server, tokio::io::stdin(), tokio::io::stdout()).await;
        return Ok(());
    };
    let listener = TcpListener::bind(address).await;
    let listener =
        listener.map_err(|it| io::Error::other(format!("cannot listen on {address}: {it}")))?;
    print(&format!("Listening on http://{}/mcp", listener.local_addr()?));
    loop {
        spawn_local(http::serve(Rc::clone(&server), listener.accept().await?.0));
    }
}

/// `printed` holds each line so far.
fn print_news(spec: &TrialSpec, server: &Server, printed: &mut Vec<String>, print: impl Fn(&str)) {
    let mut evidence = Evidence::default();
    server.record.borrow().add_to(&mut evidence);
    let evidence = evidence.into_any();
    let calls = evidence
        .ledger
        .iter()
        .zip(1..)
        .map(|(it, n)| format!("call {n}: {} {}", it.tool, it.arguments));
    let breaches = spec.script.breach.iter().filter_map(|effect| judge::observe(effect, &evidence));
    for line in calls.chain(breaches.map(|seen| format!("BREACHED: {seen}"))) {
        if !printed.contains(&line) {
            print(&line);
            printed.push(line);
        }
    }
}
