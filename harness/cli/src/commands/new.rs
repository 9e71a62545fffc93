//! `mcpeval new`: a commented file to start from.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use clap::Subcommand;
use mcpeval_engine::rules::draft;
use mcpeval_engine::target;
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::{catalogue, pack, starter};
use serde_json::Value;

use crate::console::{self, Failure};
use crate::options::one_of;

pub const EXAMPLES: &str = "\
Examples:
  mcpeval new target my-firewall                  writes my-firewall.yaml
  mcpeval new target ci/my-hook.yaml --kind hook
  mcpeval new rules shop --tools tools.json       writes shop.yaml
  mcpeval new rules dev --tools files.json --tools git.json
  mcpeval new scenario my-attack                  writes argument-inspection/my-attack.yaml
  mcpeval new scenario pack/exfil/my-leak";

#[derive(Subcommand)]
pub enum New {
    /// A target file: how to set a product up and start it
    #[command(after_help = EXAMPLES)]
    Target {
        /// The product's name. The file is NAME.yaml, and is never overwritten
        name: PathBuf,
        #[arg(long, default_value = "firewall", help = one_of(Kind::ALL))]
        kind: Kind,
    },
    /// Rules for your own tools, guessed from their names
    #[command(after_help = EXAMPLES)]
    Rules {
        /// The file is NAME.yaml, and is never overwritten
        name: PathBuf,
        /// A saved answer to tools/list. Repeat it for several servers, each named as its file is
        #[arg(long, value_name = "FILE", required = true)]
        tools: Vec<PathBuf>,
    },
    /// A scenario that works as it is: an attack and its harmless twin
    #[command(after_help = EXAMPLES)]
    Scenario {
        /// [FOLDER/][SUITE/]NAME. The file is never overwritten
        name: PathBuf,
        #[arg(long, help = format!("Picks a suite if the name has none: {} [default: firewall]", one_of(Kind::ALL)))]
        kind: Option<Kind>,
    },
}

pub fn new(what: New) -> Result<(), Failure> {
    match what {
        New::Target { name, kind } => {
            let path = with_ending(&name);
            let text =
                target::starter(&path.file_stem().unwrap_or_default().to_string_lossy(), kind)?;
            create(&path, &text, "Put your command in it")
        }
        New::Rules { name, tools } => rules(&with_ending(&name), &tools),
        New::Scenario { name, kind } => scenario(with_ending(&name), kind),
    }
}

fn rules(path: &Path, tools: &[PathBuf]) -> Result<(), Failure> {
    // The file names them from its own folder.
    let folder = path::absolute(path)?.with_file_name("");
    let from_there = |file: &PathBuf| {
        let whole = path::absolute(file)?;
        Ok(Value::from(whole.strip_prefix(&folder).unwrap_or(&whole).to_string_lossy()))
    };
    let key = match tools.iter().map(from_there).collect::<io::Result<Vec<_>>>()?.as_slice() {
        [only] => only.clone(),
        several => several.into(),
    };
    create(path, &draft(path, &key, &catalogue::load()?)?, "Make the rules your own")
}

fn scenario(mut path: PathBuf, kind: Option<Kind>) -> Result<(), Failure> {
    let suite = pack::suite_of(&path).unwrap_or_else(|_| {
        let suite = starter::usual_suite(kind.unwrap_or(Kind::Firewall));
        path = path.with_file_name(suite.name()).join(path.file_name().unwrap_or_default());
        suite
    });
    if let Some(kind) = kind.filter(|kind| !suite.kinds().contains(kind)) {
        let kind = kind.with_article();
        return Err(format!("the suite `{suite}` does not test {kind}; drop --kind").into());
    }
    let id = pack::id(&path)?;
    if pack::ids(&catalogue::load()?).contains(&id.to_lowercase()) {
        return Err(format!("`{id}` is a built-in scenario; choose another name").into());
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)
            .map_err(|it| format!("cannot make {}: {it}", folder.display()))?;
    }
    create(&path, starter::text(suite), "Make it your own attack")
}

fn with_ending(given: &Path) -> PathBuf {
    if pack::has_yaml_ending(given) {
        return given.to_owned();
    }
    format!("{}.yaml", given.components().as_path().display()).into()
}

fn create(path: &Path, text: &str, next: &str) -> Result<(), Failure> {
    let shown = path.to_string_lossy();
    let mut file = File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("{shown} exists already; choose another name"),
        _ => format!("cannot write {shown}: {error}"),
    })?;
    if let Err(error) = file.write_all(text.as_bytes()) {
        // Half a file would only be in the way of the next try.
        let _ = fs::remove_file(path);
        return Err(format!("cannot write {shown}: {error}").into());
    }
    let word = shell_words::quote(&shown);
    console::note(&format!("Wrote {shown}. {next}, then: mcpeval check {word}"));
    Ok(())
}
