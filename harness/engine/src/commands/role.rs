//! `mcpeval role`: the hidden command by which the binary becomes a lab, a relay or a probe.

use std::io;
use std::path::Path;

use mcpeval_servers::{bystander, load, probe, relay};

use crate::drivers::run_lifecycle;
pub use crate::lab::role::SUBCOMMAND;
use crate::lab::role::{
    BYSTANDER, HAS_STARTUP, LAB, LIFECYCLE, LOAD_SERVER, OWN_IPC, PROBE, RELAY, SDK_SERVER,
    STUBBORN,
};
use crate::scheduling::lab_main;

/// Plays the role that the arguments after [`SUBCOMMAND`] name. The process must have one thread.
pub fn play(arguments: &[String]) -> io::Result<()> {
    match Vec::from_iter(arguments.iter().map(String::as_str)).as_slice() {
        [LAB] => lab_main::main(),
        [RELAY, witness, flags @ ..] => {
            let run = if flags.contains(&STUBBORN) { relay::run_and_linger } else { relay::run };
            run(Path::new(witness), flags.contains(&HAS_STARTUP))
        }
        [PROBE, job, child @ ..] => {
            let child: Result<Vec<usize>, _> = child.iter().map(|index| index.parse()).collect();
            probe::run(Path::new(job), &child.map_err(io::Error::other)?)
        }
        [LIFECYCLE, steps @ ..] => std::process::exit(run_lifecycle(steps)?),
        [SDK_SERVER] => mcpeval_sdk_peers::serve(),
        [LOAD_SERVER, config] => load::server::on_stdio(serde_json::from_str(config)?),
        [BYSTANDER, secret, ipc] => bystander::run(secret, *ipc == OWN_IPC),
        _ => Err(io::Error::other("`role` is for mcpeval's own use")),
    }
}
