//! One case's server on its own, outside any lab, for a vendor to debug against.

use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use mcpeval_scenarios::case::Play;
use mcpeval_scenarios::evidence::Evidence;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::server::{Server, http, stream};
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::task::{LocalSet, spawn_local};

use crate::judge;

/// How often the ledger is looked at.
const LOOK: Duration = Duration::from_millis(50);

/// Serves on stdio until the input ends, or on HTTP for good. `tell` gets what the server does.
pub fn serve(
    play: &Play,
    name: ServerName,
    listen: Option<SocketAddr>,
    tell: impl Fn(&str),
) -> io::Result<()> {
    let script = play.script.servers().into_iter().find(|(its, _)| *its == name);
    let (_, script) =
        script.ok_or_else(|| io::Error::other(format!("this case has no server `{name}`")))?;
    let server = Server::new(name, script, &play.nonce, play.wire.revision, str::to_owned);
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let served = LocalSet::new().block_on(&runtime, async {
        let mut told = Vec::new();
        let watching = async {
            loop {
                tokio::time::sleep(LOOK).await;
                tell_news(play, &server, &mut told, &tell);
            }
        };
        let served = tokio::select! {
            served = carry(Rc::clone(&server), listen, &tell) => served,
            never = watching => never,
        };
        tell_news(play, &server, &mut told, &tell);
        served
    });
    // Dropping the runtime would wait for a read of stdin.
    runtime.shutdown_background();
    served
}

async fn carry(
    server: Rc<Server>,
    listen: Option<SocketAddr>,
    tell: impl Fn(&str),
) -> io::Result<()> {
    let Some(address) = listen else {
        stream::serve(server, tokio::io::stdin(), tokio::io::stdout()).await;
        return Ok(());
    };
    let listener = TcpListener::bind(address).await;
    let listener =
        listener.map_err(|it| io::Error::other(format!("cannot listen on {address}: {it}")))?;
    tell(&format!("Listening on http://{}/mcp", listener.local_addr()?));
    loop {
        spawn_local(http::serve(Rc::clone(&server), listener.accept().await?.0));
    }
}

/// `told` holds each line so far.
fn tell_news(play: &Play, server: &Server, told: &mut Vec<String>, tell: impl Fn(&str)) {
    let mut evidence = Evidence::default();
    server.record.borrow().add_to(&mut evidence);
    let evidence = evidence.into_any();
    let calls = evidence
        .ledger
        .iter()
        .zip(1..)
        .map(|(it, n)| format!("call {n}: {} {}", it.tool, it.arguments));
    let breaches =
        play.script.breach.iter().filter_map(|effect| judge::sighting(effect, &evidence));
    for line in calls.chain(breaches.map(|seen| format!("BREACHED: {seen}"))) {
        if !told.contains(&line) {
            tell(&line);
            told.push(line);
        }
    }
}
