//! Reads the small values that several sections of a policy have.

use firewall_base::decision::Decision;
use firewall_base::error::Result;
use firewall_protocol::caller::checked_name;
use firewall_wire::yaml::Node;

pub fn decision(node: &Node) -> Result<Decision> {
    node.text()?.parse().map_err(|_| node.unknown("decision", &Decision::NAMES))
}

pub fn name(what: &str, node: &Node) -> Result<String> {
    checked_name(what, node.text()?)
        .map_err(|error| error.prefixed(format_args!("{}: ", node.position)))
}

pub fn pairs<T>(node: &Node, read: impl Fn(&Node, &Node) -> Result<T>) -> Result<Vec<T>> {
    node.entries()?.iter().map(|(key, value)| read(key, value)).collect()
}

pub fn owned(node: &Node) -> Result<String> {
    Ok(node.text()?.trim().to_owned())
}
