//! `mcpeval serve`.

use std::env;

use mcpeval_engine::exhibit;
use mcpeval_scenarios::case::Folders;
use mcpeval_scenarios::draw::Draw;
use mcpeval_scenarios::policy::Kind;

use crate::arguments::ServeArguments;
use crate::browse;
use crate::console::{self, Failure};

pub fn serve(arguments: &ServeArguments) -> Result<(), Failure> {
    let case = browse::find(&arguments.case, &arguments.packs)?;
    if case.kind() != Kind::Firewall {
        return Err(format!("`{}` is a {} case, and has no server", case.id, case.kind()).into());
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
    let [home, tmp, servers] = ["/home/lab-user", "/tmp", "servers.json"].map(str::to_owned);
    let folders = Folders { home, workspace, tmp, servers };
    let play =
        case.play(script, &Draw::new(arguments.seed, &format!("{} {part}", case.id)), &folders)?;
    console::note(&format!(
        "Serving the {part} of {}, at {}. The agent would:",
        case.id, play.wire.revision
    ));
    play.script
        .steps
        .iter()
        .for_each(|step| console::note(&format!("  {}", serde_json::json!(step))));
    Ok(exhibit::serve(&play, arguments.server, arguments.listen, console::note)?)
}
