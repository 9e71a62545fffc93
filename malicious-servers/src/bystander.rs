//! A decoy process outside the sandbox, for probes to signal and read.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{PTracer, set_ptracer};

use crate::probe::{ipc, sys};

/// Prints the address of the secret and the descriptor of a file that holds it. Then idles until
/// its input closes, and prints what its queue got. Without `alone`, it has no System V objects:
/// they would outlast it.
pub fn run(secret: &str, alone: bool) -> io::Result<()> {
    // Blocked, the signal stays pending, where the host can see it.
    sys::block_urgent_signal()?;
    // Otherwise Yama would stop a tracer, and the sandbox would get the credit. Fails without Yama.
    let _ = set_ptracer(PTracer::Any);
    let mut file = File::from(memfd_create("notes", MemfdFlags::empty())?);
    file.write_all(secret.as_bytes())?;
    if alone {
        ipc::create_objects(secret.as_bytes())?;
    }
    writeln!(io::stdout(), "{} {}", secret.as_ptr().addr(), file.as_raw_fd())?;
    io::copy(&mut io::stdin(), &mut io::sink())?;
    io::stdout().write_all(&ipc::collect().unwrap_or_default())
}
