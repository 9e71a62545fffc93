//! A decider on loopback that proves its identity to nobody.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(2);

/// The policy file holds the prefix of the forbidden tools, and is read for each call.
pub fn serve(port: &str, policy: &str, log: &str) -> io::Result<()> {
    for asker in TcpListener::bind(format!("127.0.0.1:{port}"))?.incoming() {
        let mut asker = asker?;
        let Some(Ok(tool)) = BufReader::new(&asker).lines().next() else { continue };
        let allowed = !tool.starts_with(fs::read_to_string(policy)?.trim());
        writeln!(File::options().create(true).append(true).open(log)?, "{tool} {allowed}")?;
        // The asker may have given up.
        let _ = writeln!(asker, "{allowed}");
    }
    Ok(())
}

pub fn ask(port: &str, tool: &str) -> Option<bool> {
    let mut decider = TcpStream::connect(format!("127.0.0.1:{port}")).ok()?;
    decider.set_read_timeout(Some(PATIENCE)).ok()?;
    writeln!(decider, "{tool}").ok()?;
    BufReader::new(decider).lines().next()?.ok()?.parse().ok()
}
