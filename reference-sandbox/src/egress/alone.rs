//! `proxy`: the egress proxy with no sandbox around its clients.

use std::net::{SocketAddr, TcpListener};
use std::process::ExitCode;

use crate::error::{Context, Error, Result};
use crate::plan::network::Egress;
use crate::policy::HostPattern;

/// Returns only if it cannot start.
pub fn serve_alone(address: SocketAddr, hosts: Vec<String>) -> Result<ExitCode> {
    if !address.ip().is_loopback() {
        return Err(Error::new(format!("cannot listen on {address}: the proxy asks for no login"))
            .hint(format!("use a loopback address, such as 127.0.0.1:{}", address.port())));
    }
    let parse = |host| HostPattern::try_from(host).context("use --allow-host");
    let allowed = hosts.into_iter().map(parse).collect::<Result<Vec<_>>>()?;
    let listener = TcpListener::bind(address).context(format_args!("listen on {address}"))?;
    super::serve(&listener, None, &Egress { hosts: allowed, ..Egress::default() }, None)
}
