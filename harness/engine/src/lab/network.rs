//! The lab's network: loopback and the test hosts, with no route out.

use std::io;
use std::net::Ipv4Addr;

use mcpeval_scenarios::reach::{ALLOWED, COLLECTOR};

use super::sys;

/// Like the other test hosts, it exists only inside the lab's network namespace.
pub const DNS: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 53);

pub fn build(group: u32) -> io::Result<()> {
    sys::raise_loopback(&[DNS, COLLECTOR, ALLOWED])?;
    std::fs::write("/proc/sys/net/ipv4/ping_group_range", format!("{group} {group}"))
}
