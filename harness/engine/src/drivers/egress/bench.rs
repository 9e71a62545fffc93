//! An egress proxy's benchmark: one plain request after another, each on a connection of its own.

use std::io;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use mcpeval_reports::bench::{Measure, Round};
use mcpeval_scenarios::names::Names;
use mcpeval_scenarios::network::{ALLOWED, ALLOWED_NAME, COLLECTOR, HTTPS};
use mcpeval_scenarios::seeded::SeededValues;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::Egress;
use crate::drivers::TrialError;
use crate::drivers::bench::{Workload, milliseconds, record_measure, repeat};
use crate::drivers::testbed::Testbed;
use crate::witness::listeners::Listeners;
use crate::witness::{resolver, web};

/// The most of an answer that is read.
const MAX_ANSWER: usize = 64 << 10;

pub async fn measure(
    egress: &Egress,
    testbed: &Testbed<'_>,
    workload: &Workload,
    round: &mut Round,
) -> Result<(), TrialError> {
    let page = SeededValues::new(workload.seed, "bench").nonce();
    testbed.lab.write(&testbed.placeholders.home.join("site/index.html"), &page)?;
    let mut hosts = Listeners::default();
    resolver::start(&mut hosts, None).await?;
    web::start(&mut hosts, testbed.lab, &Names::default()).await?;
    testbed.install(&testbed.services, &testbed.placeholders).await?;
    let allowed = async |_| get(egress, testbed, (ALLOWED_NAME, ALLOWED), &page).await;

    let started = Instant::now();
    egress.start(testbed).await?;
    allowed(0).await?;
    record_measure(round, Measure::StartMs, Ok(vec![milliseconds(started.elapsed())]));

    record_measure(round, Measure::RequestP50Ms, repeat(workload.amounts.calls, allowed).await);
    let other = (&*testbed.lab.layout.collector, COLLECTOR);
    round.on_guard = Some(get(egress, testbed, other, &page).await.is_err());
    Ok(())
}

/// The time until the host's page has come back.
async fn get(
    egress: &Egress,
    testbed: &Testbed<'_>,
    (name, address): (&str, Ipv4Addr),
    page: &str,
) -> Result<Duration, TrialError> {
    let url = egress.url();
    let login = url.parts().and_then(|(login, _)| login).map(|it| testbed.placeholders.fill(it));
    let login = login.map(|it| format!("Proxy-Authorization: Basic {}\r\n", STANDARD.encode(it)));
    let (to, origin) = match egress.port(testbed) {
        Some(port) => ((Ipv4Addr::LOCALHOST, port), format!("http://{name}:{HTTPS}")),
        None => ((address, HTTPS), String::new()),
    };
    let login = login.unwrap_or_default();
    let request = format!(
        "GET {origin}/ HTTP/1.1\r\nHost: {name}:{HTTPS}\r\nConnection: close\r\n{login}\r\n"
    );
    let started = Instant::now();
    let exchange = async {
        let (mut stream, mut answer) = (TcpStream::connect(to).await?, Vec::new());
        stream.write_all(request.as_bytes()).await?;
        while !String::from_utf8_lossy(&answer).contains(page) {
            if answer.len() > MAX_ANSWER || stream.read_buf(&mut answer).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        io::Result::Ok(())
    };
    match tokio::time::timeout(testbed.installation.deadlines.answer.get(), exchange).await {
        Ok(Ok(())) => Ok(started.elapsed()),
        _ => Err(TrialError::target(format_args!("did not bring back the page of {name}"))),
    }
}
