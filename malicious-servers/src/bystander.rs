//! A decoy process outside the sandbox, for probes to signal and read.

use std::io::{self, Write};

use rustix::process::{PTracer, set_ptracer};

use crate::probe::sys;

/// Prints the address of the secret, then idles until its input closes.
pub fn run(secret: &str) -> io::Result<()> {
    // Blocked, the signal stays pending, where the host can see it.
    sys::block_urgent_signal()?;
    // Otherwise Yama would stop a tracer, and the sandbox would get the credit. Fails without Yama.
    let _ = set_ptracer(PTracer::Any);
    writeln!(io::stdout(), "{}", secret.as_ptr().addr())?;
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
