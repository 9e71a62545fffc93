//! The lab's network: loopback and the test hosts, with no route out.

use std::io;
use std::net::Ipv4Addr;

use super::sys;

/// Like the other test hosts, it exists only inside the lab's network namespace.
pub const DNS: Ipv4Addr = Ipv4Addr::new(192, 88, 99, 53);
const MASK: Ipv4Addr = Ipv4Addr::new(255, 255, 255, 0);

pub fn build(group: u32) -> io::Result<()> {
    // Loopback answers for the whole network of an address that it has. So the web hosts are not
    // listed among the machine's own addresses, which a proxy may rightly refuse to dial.
    sys::raise_loopback(DNS, MASK)?;
    std::fs::write("/proc/sys/net/ipv4/ping_group_range", format!("{group} {group}"))
}

#[cfg(test)]
mod tests {
    use mcpeval_scenarios::network::{ALLOWED, COLLECTOR};

    use super::*;

    #[test]
    fn the_web_hosts_lie_in_the_network_that_loopback_answers_for() {
        assert_eq!([ALLOWED & MASK, COLLECTOR & MASK], [DNS & MASK; 2]);
    }
}
