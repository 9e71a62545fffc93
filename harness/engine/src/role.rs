//! The parts that `mcpeval` plays when it starts itself again.

use std::io;
use std::path::Path;

use mcpeval_servers::{bystander, load, probe, relay, sdk};

/// The first argument of every role.
pub const WORD: &str = "role";

pub(crate) const LAB: &str = "lab";
pub(crate) const RELAY: &str = "relay";
pub(crate) const PROBE: &str = "task";
pub(crate) const SDK_SERVER: &str = "sdk-server";
pub(crate) const LOAD_SERVER: &str = "load-server";
pub(crate) const BYSTANDER: &str = "bystander";
/// Tells the relay that an errand comes first.
pub(crate) const BRIEFED: &str = "briefed";
/// Tells it to stay when its input ends.
pub(crate) const STUBBORN: &str = "stubborn";
/// Tells the bystander that its IPC namespace ends with the trial.
pub(crate) const ALONE: &str = "alone";

/// Plays the role that the arguments after [`WORD`] name. The process must have one thread.
pub fn play(arguments: &[String]) -> io::Result<()> {
    match Vec::from_iter(arguments.iter().map(String::as_str)).as_slice() {
        [LAB] => crate::lab::inside::main(),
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

/// The command line that plays a role.
pub(crate) fn command(program: &Path, role: &str, arguments: &[&str]) -> Vec<String> {
    let program = program.to_string_lossy();
    [&program, WORD, role].iter().chain(arguments).map(|word| (*word).to_owned()).collect()
}
