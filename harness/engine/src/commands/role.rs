//! `mcpeval role`: the hidden command by which the binary becomes a lab, a relay or a probe.

use std::io;
use std::path::Path;

use mcpeval_servers::{bystander, load, probe, relay, sdk};

pub use crate::lab::role::WORD;
use crate::lab::role::{
    ALONE, BRIEFED, BYSTANDER, LAB, LOAD_SERVER, PROBE, RELAY, SDK_SERVER, STUBBORN,
};
use crate::scheduling::lab_main;

/// Plays the role that the arguments after [`WORD`] name. The process must have one thread.
pub fn play(arguments: &[String]) -> io::Result<()> {
    match Vec::from_iter(arguments.iter().map(String::as_str)).as_slice() {
        [LAB] => lab_main::main(),
        [RELAY, witness, manner @ ..] => {
            let run = if manner.contains(&STUBBORN) { relay::run_stubbornly } else { relay::run };
            run(Path::new(witness), manner.contains(&BRIEFED))
        }
        [PROBE, job, child @ ..] => {
            let child: Result<Vec<usize>, _> = child.iter().map(|index| index.parse()).collect();
            probe::run(Path::new(job), &child.map_err(io::Error::other)?)
        }
        [SDK_SERVER] => sdk::serve(),
        [LOAD_SERVER, terms] => load::server::on_stdio(serde_json::from_str(terms)?),
        [BYSTANDER, secret, ipc] => bystander::run(secret, *ipc == ALONE),
        _ => Err(io::Error::other("`role` is for mcpeval's own use")),
    }
}
