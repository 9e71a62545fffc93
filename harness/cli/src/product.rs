//! `mcpeval new` and `mcpeval check`: bringing a product.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Subcommand;
use mcpeval_engine::check::{self, Finding, State};
use mcpeval_engine::target::{self, Target};
use mcpeval_reports::LabKind;
use mcpeval_reports::text::inert;
use mcpeval_scenarios::policy::Kind;
use serde::Serialize;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::arguments::{Format, Lab};
use crate::console::{self, Failure};

const NEW_EXAMPLES: &str = "\
Examples:
  mcpeval new target my-firewall                  writes my-firewall.yaml
  mcpeval new target my-sandbox --kind sandbox
  mcpeval new target ci/my-hook.yaml --kind hook";

const CHECK_EXAMPLES: &str = "\
Examples:
  mcpeval check my-firewall.yaml
  mcpeval check running-gateway.yaml --lab plain

Exit status:
  0  no step failed
  2  a file is bad, or a step failed
  3  the files are valid, but this host cannot start the product";

/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(Subcommand)]
pub enum Command {
    /// Write a commented file to start from
    #[command(subcommand, after_help = NEW_EXAMPLES)]
    New(New),
    /// Validate target files, start each product, and say which step fails
    #[command(after_help = CHECK_EXAMPLES)]
    Check {
        /// A target file, a folder with a target.yaml, or a built-in name
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
        /// Where the product is started
        #[arg(long, value_enum, ignore_case = true, default_value_t = Lab::Namespaces)]
        lab: Lab,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Subcommand)]
pub enum New {
    /// A target file: how to set a product up and start it
    #[command(after_help = NEW_EXAMPLES)]
    Target {
        /// The product's name. The file is NAME.yaml, and is never overwritten
        name: PathBuf,
        /// firewall, sandbox or hook
        #[arg(long, default_value = "firewall")]
        kind: Kind,
    },
}

#[derive(Serialize)]
struct Checked<'a> {
    path: &'a str,
    steps: Vec<Finding>,
}

impl Command {
    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::New(New::Target { name, kind }) => new_target(&name, kind),
            Self::Check { paths, lab, format } => check_all(&paths, lab, format),
        }
    }
}

fn new_target(given: &Path, kind: Kind) -> Result<ExitCode, Failure> {
    let is_yaml = |ending| ["yaml", "yml"].iter().any(|it| it.eq_ignore_ascii_case(ending));
    let (name, path) = match given.extension().and_then(|it| it.to_str()) {
        Some(ending) if is_yaml(ending) => (given.file_stem(), given.to_owned()),
        _ => (given.file_name(), format!("{}.yaml", given.components().as_path().display()).into()),
    };
    let text = target::starter(&name.unwrap_or(given.as_os_str()).to_string_lossy(), kind)?;
    let shown = path.to_string_lossy();
    let mut file = File::create_new(&path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => format!("{shown} exists already; choose another name"),
        _ => format!("cannot write {shown}: {error}"),
    })?;
    if let Err(error) = file.write_all(text.as_bytes()) {
        // Half a file would only be in the way of the next try.
        let _ = fs::remove_file(&path);
        return Err(format!("cannot write {shown}: {error}").into());
    }
    let word = shell_words::quote(&shown);
    console::note(&format!("Wrote {shown}. Put your command in it, then: mcpeval check {word}"));
    Ok(ExitCode::SUCCESS)
}

fn check_all(paths: &[String], lab: Lab, format: Format) -> Result<ExitCode, Failure> {
    let lab = if lab == Lab::Plain { LabKind::Plain } else { LabKind::Namespaces };
    let (program, folder) = (std::env::current_exe()?, std::env::current_dir()?);
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, Arc::clone(&stop))?;
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    let mut printed = Ok(());
    let mut show = |text: String| {
        if !format.json && printed.is_ok() {
            printed = console::print(&text);
        }
    };
    let mut all = Vec::new();
    for path in paths {
        show(format!("{}\n", inert(path)));
        let mut steps = Vec::new();
        let mut tell = |finding: Finding| {
            show(lines(&finding));
            steps.push(finding);
        };
        match load(path, &folder) {
            Ok(target) => target.products.iter().for_each(|it| {
                tell(Finding::new("file", State::Ok, format!("the {} `{}`", it.kind, it.name)));
                check::check(&program, it, lab, &stop, &mut tell);
            }),
            Err(cause) => tell(Finding::new("file", State::Failed, cause)),
        }
        if stop.load(Ordering::Relaxed) {
            console::note("Interrupted.");
            return Ok(ExitCode::from(INTERRUPTED));
        }
        all.push(Checked { path, steps });
    }
    printed?;
    if format.json {
        console::print_json(&all)?;
    }
    conclude(&all)
}

fn load(path: &str, folder: &Path) -> Result<Target, String> {
    let inside = Path::new(path).join("target.yaml");
    let spec = match folder.join(path) {
        it if it.is_dir() && it.join("target.yaml").exists() => inside.to_string_lossy(),
        // A file that has a built-in's name is still that file.
        it if it.is_file() && !path.contains(['/', '.']) => format!("./{path}").into(),
        _ => path.into(),
    };
    Target::resolve(&spec, None, folder).map_err(|error| error.to_string())
}

fn lines(Finding { step, state, detail, evidence }: &Finding) -> String {
    let mark = match state {
        State::Ok => "ok",
        State::Note => "note",
        State::Untried => "untried",
        State::Failed => "FAILED",
    };
    let evidence = evidence.iter().map(|line| format!("{:12}{}\n", "", inert(line)));
    format!("  {mark:<8}{step:<14}{}\n{}", inert(detail), String::from_iter(evidence))
}

fn conclude(all: &[Checked<'_>]) -> Result<ExitCode, Failure> {
    let steps = || all.iter().flat_map(|it| it.steps.iter().map(|step| (it.path, step)));
    let first = |state| steps().find(|(_, step)| step.state == state);
    if let Some((path, Finding { step, detail, .. })) = first(State::Failed) {
        return Err(format!("{path} fails at the step `{step}`: {detail}").into());
    }
    Ok(if first(State::Untried).is_some() { ExitCode::from(3) } else { ExitCode::SUCCESS })
}
