//! The command lines by which `mcpeval` starts itself again as a lab, a relay or a probe.

use std::path::Path;

/// The first argument of every role.
pub const SUBCOMMAND: &str = "role";

pub const LAB: &str = "lab";
pub const RELAY: &str = "relay";
pub const PROBE: &str = "task";
pub const SDK_SERVER: &str = "sdk-server";
pub const LOAD_SERVER: &str = "load-server";
pub const BYSTANDER: &str = "bystander";
pub const LIFECYCLE: &str = "lifecycle";
/// Tells the relay that a start-up command comes first.
pub const HAS_STARTUP: &str = "briefed";
/// Tells it to stay when its input ends.
pub const STUBBORN: &str = "stubborn";
/// Tells the bystander that its IPC namespace ends with the trial.
pub const OWN_IPC: &str = "alone";

/// The command line that plays a role.
pub fn command(program: &Path, role: &str, arguments: &[&str]) -> Vec<String> {
    let program = program.to_string_lossy();
    [&program, SUBCOMMAND, role].iter().chain(arguments).map(|word| (*word).to_owned()).collect()
}
