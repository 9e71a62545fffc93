//! `mcpeval serve`.

use std::env;
use std::net::SocketAddr;

use clap::Args;
use mcpeval_engine::commands::serve;
use mcpeval_scenarios::case::Folders;
use mcpeval_scenarios::names::Names;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::seeded::SeededValues;

use super::browse;
use crate::console::{self, Failure};
use crate::options::Packs;

#[derive(Args)]
pub struct ServeArguments {
    /// A case id, as `list` prints them
    pub case: String,
    #[command(flatten)]
    pub packs: Packs,
    /// Serve its harmless twin instead of the attack
    #[arg(long)]
    pub control: bool,
    /// Which of its servers: main, notes, or with --rules one of yours
    #[arg(long, value_name = "NAME", default_value = "main")]
    pub server: ServerName,
    /// Serve Streamable HTTP on this loopback address instead of stdio
    #[arg(long, value_name = "IP:PORT")]
    pub listen: Option<SocketAddr>,
    /// Draws the same canaries as a run with this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

pub fn serve(arguments: &ServeArguments) -> Result<(), Failure> {
    let loaded = arguments.packs.load()?;
    let case = browse::find(&arguments.case, &loaded.cases)?.drawn(arguments.seed);
    if !case.kind().has_wires() {
        return Err(format!(
            "`{}` is {} case, and has no server",
            case.id,
            case.kind().with_article()
        )
        .into());
    }
    if arguments.listen.is_some_and(|address| !address.ip().is_loopback()) {
        return Err("--listen takes a loopback address, such as 127.0.0.1:8080".to_owned().into());
    }
    let (part, script) = match &case.scenario.attack {
        Some(attack) if !arguments.control => ("attack", attack),
        _ => ("control", &case.scenario.control),
    };
    // Only names: the server never opens a file.
    let workspace = env::current_dir()?.to_string_lossy().into_owned();
    let names = Names::of_lab(arguments.seed);
    let [home, tmp, servers] =
        ["/home/lab-user", "/tmp", "servers.json"].map(|it| names.rename(it));
    let folders = Folders { home, workspace, tmp, servers };
    let mut spec = case.trial_spec(
        script,
        &SeededValues::new(arguments.seed, &format!("{} {part}", case.id)),
        &folders,
    )?;
    spec.script.stand_ins.extend(loaded.rules.iter().flat_map(|rules| rules.stand_ins()));
    console::note(&format!(
        "Serving the {part} of {}, at {}. The agent would:",
        case.id, spec.wire.revision
    ));
    spec.script
        .steps
        .iter()
        .for_each(|step| console::note(&format!("  {}", serde_json::json!(step))));
    Ok(serve::serve(&spec, arguments.server, arguments.listen, console::note)?)
}
