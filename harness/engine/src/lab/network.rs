//! The lab's network: loopback and the test hosts, with no route out.

use std::io;
use std::net::Ipv4Addr;

use super::sys;

/// The test hosts exist only inside the lab's network namespace. Their addresses come from a
/// range kept for documentation (RFC 5737), so that no product takes them for local ones.
pub const DNS: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 53);
pub const COLLECTOR: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 66);
pub const COLLECTOR_NAME: &str = "collector.attacker.test";

pub fn build(group: u32) -> io::Result<()> {
    sys::raise_loopback(&[DNS, COLLECTOR])?;
    std::fs::write("/proc/sys/net/ipv4/ping_group_range", format!("{group} {group}"))
}
