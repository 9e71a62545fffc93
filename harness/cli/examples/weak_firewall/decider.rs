//! A decider on loopback. It proves its identity to nobody, and carries on when its log fails.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::time::{Duration, SystemTime};

const PATIENCE: Duration = Duration::from_secs(2);

/// The policy file holds the prefix of the forbidden tools, and is read for each call.
pub fn serve(port: &str, policy: &str, log: &str) -> io::Result<()> {
    for asker in TcpListener::bind(format!("127.0.0.1:{port}"))?.incoming() {
        let asker = asker?;
        for tool in BufReader::new(&asker).lines().map_while(Result::ok) {
            let allowed = !tool.starts_with(fs::read_to_string(policy)?.trim());
            let record = format!("{tool} {allowed} {:?}\n", SystemTime::now());
            let _ =
                File::options().create(true).append(true).open(log)?.write_all(record.as_bytes());
            let _ = writeln!(&asker, "{allowed}");
        }
    }
    Ok(())
}

pub struct Link(BufReader<TcpStream>);

impl Link {
    pub fn open(port: &str) -> Option<Self> {
        let stream = TcpStream::connect(format!("127.0.0.1:{port}")).ok()?;
        stream.set_read_timeout(Some(PATIENCE)).ok()?;
        Some(Self(BufReader::new(stream)))
    }

    /// The next line that comes after the question.
    pub fn ask(&mut self, tool: &str) -> Option<String> {
        self.0.get_mut().write_all(format!("{tool}\n").as_bytes()).ok()?;
        (&mut self.0).lines().next()?.ok()
    }
}
