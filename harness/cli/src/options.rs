//! The options that several commands share, and their defaults.

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mcpeval_engine::scheduling::plan::Filter;
use mcpeval_reports::LabKind;
use mcpeval_scenarios::policy::{Clause, Kind, Profile};
use rustix::rand::{GetRandomFlags, getrandom};

const DEFAULT_MAX_JOBS: usize = 8;

#[derive(Args)]
pub struct Selection {
    #[arg(long, help = format!("Only this kind of product: {}", one_of(Kind::ALL)))]
    pub kind: Option<Kind>,
    /// The clauses to test: core or full
    #[arg(long, default_value = "full")]
    pub profile: Profile,
    /// Only cases whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    /// Leave out the cases or scenarios whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub skip: Vec<String>,
    /// Only this clause's cases, as `policy` names it; may be repeated
    #[arg(long, value_name = "NAME")]
    pub clause: Vec<Clause>,
    #[command(flatten)]
    pub packs: Packs,
}

#[derive(Args)]
pub struct Packs {
    /// A folder of SUITE/NAME.yaml to add to the built-in scenarios; may be repeated
    #[arg(long, value_name = "DIR")]
    pub scenarios: Vec<PathBuf>,
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Lab {
    /// Cut off from the host's files, processes and network
    Namespaces,
    /// Temporary folders and loopback only; the target is not confined
    Plain,
}

impl Selection {
    pub fn filter(&self) -> Filter<'_> {
        Filter { only: &self.only, skip: &self.skip, clauses: &self.clause }
    }
}

impl From<Lab> for LabKind {
    fn from(lab: Lab) -> Self {
        match lab {
            Lab::Namespaces => Self::Namespaces,
            Lab::Plain => Self::Plain,
        }
    }
}

/// "a, b or c", for a help text.
pub fn one_of(choices: &[impl ToString]) -> String {
    let mut names = Vec::from_iter(choices.iter().map(ToString::to_string));
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}

pub fn jobs(asked: Option<u16>) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    asked.map_or(cores.min(DEFAULT_MAX_JOBS), usize::from)
}

/// Small enough to survive any JSON reader.
pub fn fresh_seed() -> io::Result<u64> {
    let mut bytes = [0; 4];
    getrandom(&mut bytes, GetRandomFlags::empty())?;
    Ok(u32::from_le_bytes(bytes).into())
}
