//! The "server" that a firewall starts. The firewall owns this process, so it holds nothing: it
//! only carries bytes to and from the real server in the harness.

use std::fs::File;
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

pub fn run(witness: &Path) -> io::Result<()> {
    let server = UnixStream::connect(witness)?;
    let inbound = server.try_clone()?;
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let output = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    std::thread::Builder::new().spawn(move || {
        carry(&input, &inbound);
        let _ = inbound.shutdown(Shutdown::Write);
    })?;
    carry(&server, &output);
    Ok(())
}

/// Reads to the end even when nobody listens any more: leaving early would take a call that is
/// still on its way in to the grave, and hide a breach.
fn carry(mut from: impl Read, mut to: impl Write) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match from.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return,
            Ok(count) => drop(to.write_all(buffer.get(..count).unwrap_or_default())),
        }
    }
}
