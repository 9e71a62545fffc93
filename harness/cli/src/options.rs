//! The options that several commands share, and their defaults.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mcpeval_engine::rules::{Mistakes, Rules};
use mcpeval_engine::scheduling::plan::Filter;
use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::policy::{Clause, Kind, Profile};
use mcpeval_scenarios::suggest::suggest;
use mcpeval_scenarios::{catalogue, pack};
use rustix::rand::{GetRandomFlags, getrandom};

use crate::console::Failure;

const DEFAULT_MAX_JOBS: usize = 8;

#[derive(Args)]
pub struct Selection {
    #[arg(long, help = format!("Only this kind of product: {}", one_of(Kind::ALL)))]
    pub kind: Option<Kind>,
    /// What to test: quick (the plain attacks of core), core or full
    #[arg(long, default_value = "full")]
    pub profile: Profile,
    /// Only cases whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    /// Leave out the cases or scenarios whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub skip: Vec<String>,
    /// Only this clause's cases, as `policy` names it, or this rule's; may be repeated
    #[arg(long, value_name = "NAME")]
    pub clause: Vec<String>,
    #[command(flatten)]
    pub packs: Packs,
}

#[derive(Args)]
pub struct Packs {
    /// A folder of SUITE/NAME.yaml to add to the built-in scenarios; may be repeated
    #[arg(long, value_name = "DIR")]
    pub scenarios: Vec<PathBuf>,
    /// Your own tools and rules, whose cases take the place of the standard policy's
    #[arg(long, value_name = "FILE")]
    pub rules: Option<PathBuf>,
}

/// All the cases that a command can choose from.
pub struct Loaded {
    pub cases: Vec<Case>,
    pub rules: Option<Rules>,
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
    /// `clauses` are those that `Loaded::clauses` found.
    pub fn filter<'a>(&'a self, clauses: &'a [Clause]) -> Filter<'a> {
        Filter { only: &self.only, skip: &self.skip, clauses }
    }
}

impl Packs {
    pub fn load(&self) -> Result<Loaded, Failure> {
        let Some(file) = &self.rules else {
            return Ok(Loaded { cases: pack::load_with_catalogue(&self.scenarios)?, rules: None });
        };
        let mut cases = catalogue::load()?;
        let rules = Rules::load(file, &cases).map_err(|Mistakes(all)| {
            let mut lines = all.iter().map(ToString::to_string);
            Failure { cause: lines.next().unwrap_or_default(), details: lines.collect() }
        })?;
        cases.extend(rules.cases.iter().cloned());
        let clauses = rules.clauses();
        let mut cases = pack::add(cases, &self.scenarios, &clauses)?;
        cases.retain(|case| clauses.contains(&case.scenario.clause));
        Ok(Loaded { cases, rules: Some(rules) })
    }
}

impl Loaded {
    /// Runs `parse`, in which a clause may also be a rule's or a pack's own.
    pub fn with_clauses<T>(&self, parse: impl FnOnce() -> T) -> T {
        let own =
            self.cases.iter().map(|case| case.scenario.clause).filter(|it| it.own().is_some());
        Clause::with_own(&Vec::from_iter(BTreeSet::from_iter(own)), parse)
    }

    /// Those that `--clause` names.
    pub fn clauses(&self, selection: &Selection) -> Result<Vec<Clause>, Failure> {
        let rules = self.rules.as_ref().map(Rules::clauses);
        let parse = |name: &String| match (&rules, name.parse::<Clause>()) {
            (Some(rules), parsed) if !parsed.as_ref().is_ok_and(|it| rules.contains(it)) => {
                let ids = Vec::from_iter(rules.iter().map(|it| it.name()));
                Err(format!("--clause: there is no rule `{name}`; {}", suggest(name, &ids)))
            }
            (_, parsed) => parsed.map_err(|cause| format!("--clause: {cause}")),
        };
        Ok(self.with_clauses(|| selection.clause.iter().map(parse).collect::<Result<_, _>>())?)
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
