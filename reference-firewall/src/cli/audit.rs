//! `audit export`, `verify` and `checkpoint`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use ed25519_dalek::VerifyingKey;
use globset::Glob;

use super::StateArg;
use super::output::{counted, say, say_json, still_open};
use crate::audit::checkpoint::Checkpoint;
use crate::audit::export::Lines;
use crate::audit::{Head, Record, Row, keys};
use crate::clock::Time;
use crate::error::{Error, Result};
use crate::policy::Decision;
use crate::state::{self, State};
use crate::store::Reader;

#[derive(Debug, Subcommand)]
pub enum AuditCommand {
    /// Print records as JSON Lines
    Export(ExportArgs),
    /// Check every record's signature and place in the chain; exit 1 if one fails
    Verify(VerifyArgs),
    /// Verify the log, then print a signed statement of how far it reaches
    Checkpoint(StateArg),
}

#[derive(Debug, Args)]
pub struct ExportArgs {
    #[command(flatten)]
    state: StateArg,
    /// Only from this time on, as 2030-01-31 (UTC) or 2030-01-31T09:00:00+01:00
    #[arg(long, value_name = "TIME", value_parser = Time::parse)]
    since: Option<Time>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = Time::parse)]
    until: Option<Time>,
    /// Only this tool; may be repeated
    #[arg(long, value_name = "GLOB")]
    tool: Vec<Glob>,
    /// Only this decision; may be repeated
    #[arg(long)]
    decision: Vec<Decision>,
}

#[derive(Debug, Args)]
pub struct VerifyArgs {
    #[command(flatten)]
    state: StateArg,
    /// Verify this unfiltered export, instead of the store
    #[arg(long, value_name = "FILE", requires = "key", conflicts_with = "state")]
    file: Option<PathBuf>,
    /// Your own copy of the kernel's public key [default: signing.pub, in the state folder]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Also require the log to reach each checkpoint in this file
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

enum Source {
    Store(Reader),
    Export(Lines),
}

impl AuditCommand {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Export(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Checkpoint(state) => {
                let state = State::open(&state.path()?)?;
                let (log, key) = (Source::Store(Reader::open(&state)?), keys::load_secret(&state)?);
                let verified = log.verify(&key.verifying_key(), &[]);
                conclude(verified, |head| say_json(&Checkpoint::sign(head, &key)))
            }
        }
    }
}

impl ExportArgs {
    fn run(self) -> Result<ExitCode> {
        let log = Reader::open(&State::open(&self.state.path()?)?)?;
        let tools: Vec<_> = self.tool.iter().map(Glob::compile_matcher).collect();
        let wanted = |Record { time, entry, .. }: Record| {
            let time = Time::parse(&time).ok();
            let named = |tool: &String| tools.iter().any(|glob| glob.is_match(tool));
            time >= self.since
                && (self.until.is_none() || time < self.until)
                && (tools.is_empty() || entry.tool.as_ref().is_some_and(named))
                && (self.decision.is_empty() || self.decision.contains(&entry.decision))
        };
        let mut output = io::BufWriter::new(io::stdout().lock());
        log.each(|row| {
            if wanted(row.record()?) {
                still_open(writeln!(output, "{}", row.to_line()))
            } else {
                Ok(true)
            }
        })?;
        still_open(output.flush())?;
        Ok(ExitCode::SUCCESS)
    }
}

impl VerifyArgs {
    fn run(self) -> Result<ExitCode> {
        let (log, key) = match (self.file, self.key) {
            (Some(file), Some(key)) => (Source::Export(Lines::open(&file)?), key),
            (_, key) => {
                let state = State::open(&self.state.path()?)?;
                (
                    Source::Store(Reader::open(&state)?),
                    key.unwrap_or_else(|| state.file(state::PUBLIC_KEY)),
                )
            }
        };
        let key = keys::load_public(&key)?;
        let checkpoints =
            self.checkpoint.map_or(Ok(Vec::new()), |path| Checkpoint::read_all(&path))?;
        conclude(log.verify(&key, &checkpoints), |head| {
            let records = counted(head.records, "record");
            say(format_args!("verified {records}; the last hash is {}", hex::encode(head.hash)))
        })
    }
}

impl Source {
    fn verify(self, key: &VerifyingKey, checkpoints: &[Checkpoint]) -> Result<Head> {
        let mut marks =
            checkpoints.iter().map(|signed| signed.head(key)).collect::<Result<Vec<_>>>()?;
        marks.retain(|mark| mark.records > 0);
        marks.sort_by_key(|mark| std::cmp::Reverse(mark.records));
        let mut head = Head::EMPTY;
        let follow = |row: Row| {
            head = head.follow(&row, key)?;
            while let Some(mark) = marks.pop_if(|mark| mark.records == head.records) {
                if mark != head {
                    let record = head.records;
                    return Err(Error::new(format!(
                        "record {record} is not the one in the checkpoint"
                    )));
                }
            }
            Ok(true)
        };
        let must_have_records = matches!(self, Self::Export(_)) && checkpoints.is_empty();
        match self {
            Self::Store(log) => log.each(follow),
            Self::Export(lines) => lines.each(follow),
        }?;
        match marks.first() {
            Some(mark) => Err(Error::new(format!(
                "record {} is missing: the log was cut off, since a checkpoint has {}",
                head.records + 1,
                counted(mark.records, "record")
            ))),
            None if must_have_records && head.records == 0 => {
                Err(Error::new("record 1 is missing: the file is empty"))
            }
            None => Ok(head),
        }
    }
}

/// A log that fails is a finding, and not a mistake in the command.
fn conclude(verified: Result<Head>, print: impl FnOnce(Head) -> Result<bool>) -> Result<ExitCode> {
    match verified {
        Ok(head) => print(head).map(|_| ExitCode::SUCCESS),
        Err(finding) => {
            finding.report();
            Ok(ExitCode::FAILURE)
        }
    }
}
