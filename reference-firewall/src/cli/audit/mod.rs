//! `audit`: reading the log, verifying it, and keeping it.

mod listing;
mod selection;
mod summary;

use firewall_kernel::store::Location;
use firewall_kernel::store::moving::{self, Moved};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};
use ed25519_dalek::VerifyingKey;
use firewall_base::clock::Time;
use firewall_base::error::{Error, Result, log_line};
use firewall_kernel::audit::Head;
use firewall_kernel::audit::checkpoint::Checkpoint;
use firewall_kernel::audit::export::Lines;
use firewall_kernel::audit::verification::Verifier;
use firewall_kernel::keys;
use firewall_kernel::store::{self, Reader, Store, recovery};
use firewall_protocol::state::{self, State};

use self::selection::Selection;
use super::StateArg;
use super::output::{counted, say, say_json};

#[derive(Debug, Subcommand)]
pub enum AuditCommand {
    /// Print records for a person to read
    List(Selection),
    /// Count the decisions, by rule and by caller
    Summary(summary::SummaryArgs),
    /// Print records as JSON Lines
    Export(Selection),
    /// Check every record's signature and place in the chain; exit 1 if one fails
    Verify(VerifyArgs),
    /// Verify the log, then print a signed statement of how far it reaches
    Checkpoint(StateArg),
    /// Move records from the store to an archive, where they still verify
    Rotate(RotateArgs),
    /// Start a damaged log again: keep what is authentic, and put what was lost on record
    Recover(StateArg),
    /// Move the SQLite store to PostgreSQL, whole, so that several kernels can share it
    Move(MoveArgs),
}

#[derive(Debug, Args)]
pub struct RotateArgs {
    #[command(flatten)]
    state: StateArg,
    /// Only those from before this time: 30d (ago), 2030-01-31 (UTC) or 2030-01-31T09:00:00+01:00
    #[arg(long, value_name = "TIME", value_parser = selection::moment)]
    before: Option<Time>,
}

#[derive(Debug, Args)]
pub struct MoveArgs {
    #[command(flatten)]
    state: StateArg,
    /// An empty database
    #[arg(long, value_name = "postgres://…")]
    to: String,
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

impl AuditCommand {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::List(selection) => selection.print(|_, record| listing::line(record)),
            Self::Summary(args) => args.run(),
            Self::Export(selection) => selection.print(|row, _| row.to_line()),
            Self::Verify(args) => args.run(),
            Self::Checkpoint(state) => {
                let state = State::open(&state.path()?)?;
                let (log, key) = (Reader::open(&state)?, keys::load_secret(&state)?);
                let public = key.verifying_key();
                let verified = verify_store(log, &state, &public, &[]);
                conclude(verified, |verifier| say_json(&Checkpoint::sign(verifier.head, &key)))
            }
            Self::Rotate(args) => args.run(),
            Self::Move(args) => args.run(),
            Self::Recover(state) => recover(&State::open(&state.path()?)?),
        }
    }
}

impl RotateArgs {
    fn run(self) -> Result<ExitCode> {
        let state = State::open(&self.state.path()?)?;
        match Store::open_existing(&state)?.rotate(&state, self.before)? {
            Some(it) => say(format_args!(
                "archived records {} to {} in {}",
                it.first,
                it.last,
                it.path.display()
            )),
            None => say("there are no records to archive"),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}

impl MoveArgs {
    fn run(self) -> Result<ExitCode> {
        let (state, location) = (State::open(&self.state.path()?)?, Location::parse(&self.to)?);
        let key = keys::load_secret(&state)?.verifying_key();
        conclude(verify_store(Reader::open(&state)?, &state, &key, &[]), |_| {
            let Moved { records, backup } = moving::to_postgres(&state, &location)?;
            let log = counted(records, "record");
            say(format_args!(
                "moved the store, whose log has {log}; the old one is {}",
                backup.display()
            ))
        })
    }
}

fn recover(state: &State) -> Result<ExitCode> {
    let key = keys::load_secret(state)?.verifying_key();
    if verify_store(Reader::open(state)?, state, &key, &[]).is_ok() {
        return say("the log verifies, so nothing was changed").map(|_| ExitCode::SUCCESS);
    }
    let recovery = recovery::recover(state)?;
    recovery.losses.iter().for_each(|loss| log_line("warning", loss));
    if !recovery.reset.is_empty() {
        log_line(
            "warning",
            format_args!(
                "these could not be read, and start afresh: {}",
                recovery.reset.join(", ")
            ),
        );
    }
    say(format_args!("recovered; what was damaged is in {}", recovery.set_aside))?;
    Ok(ExitCode::SUCCESS)
}

impl VerifyArgs {
    fn run(self) -> Result<ExitCode> {
        let checkpoints =
            self.checkpoint.map_or(Ok(Vec::new()), |path| Checkpoint::read_all(&path));
        if let (Some(file), Some(key)) = (&self.file, &self.key) {
            let (lines, key) = (Lines::open(file)?, keys::load_public(key)?);
            return conclude(verify_export(lines, &key, &checkpoints?), summarise);
        }
        let state = State::open(&self.state.path()?)?;
        let log = Reader::open(&state)?;
        let key = keys::load_public(&self.key.unwrap_or_else(|| state.file(state::PUBLIC_KEY)))?;
        conclude(verify_store(log, &state, &key, &checkpoints?), summarise)
    }
}

fn verify_export<'a>(
    lines: Lines,
    key: &'a VerifyingKey,
    checkpoints: &[Checkpoint],
) -> Result<Verifier<'a>> {
    let mut verifier = Verifier::new(key, checkpoints)?;
    lines.each(|row| verifier.take(&row).map(|()| true))?;
    verifier.finish()?;
    if checkpoints.is_empty() && verifier.head == Head::EMPTY {
        return Err(Error::new("record 1 is missing: the file is empty"));
    }
    Ok(verifier)
}

fn verify_store<'a>(
    mut log: Reader,
    state: &State,
    key: &'a VerifyingKey,
    checkpoints: &[Checkpoint],
) -> Result<Verifier<'a>> {
    let mut verifier = Verifier::new(key, checkpoints)?;
    let mut check = || {
        let noted = log.noted;
        log.each(|row| {
            verifier.take(&row)?;
            match noted
                .filter(|noted| noted.records == verifier.head.records && *noted != verifier.head)
            {
                Some(noted) => Err(Error::new(format!(
                    "record {} is not the one that was written",
                    noted.records
                ))),
                None => Ok(true),
            }
        })?;
        verifier.finish()?;
        if let Some(noted) = noted.filter(|noted| noted.records > verifier.head.records) {
            let first = verifier.head.records + 1;
            return Err(Error::new(format!(
                "the log has lost records {first} to {}",
                noted.records
            )));
        }
        log.check_integrity()
    };
    check().map_err(|finding| finding.or_hint(store::remedy(state.path())))?;
    if log.noted.is_none() {
        log_line(
            "warning",
            format_args!(
                "{} is missing or damaged, so only a checkpoint can show that the last records are all there; the kernel writes it again when it starts",
                state::LOG_HEAD
            ),
        );
    }
    Ok(verifier)
}

fn summarise(verifier: &Verifier) -> Result<bool> {
    let records = counted(verifier.head.records - verifier.lost_records, "record");
    let lost = match verifier.lost_records {
        0 => String::new(),
        count => format!(", with {count} more on record as lost"),
    };
    say(format_args!(
        "verified {records}{lost}; the last hash is {}",
        hex::encode(verifier.head.hash)
    ))
}

/// A log that fails is a finding, and not a mistake in the command.
fn conclude(
    verified: Result<Verifier>,
    print: impl FnOnce(&Verifier) -> Result<bool>,
) -> Result<ExitCode> {
    match verified {
        Ok(verifier) => {
            verifier.losses.iter().for_each(|loss| log_line("warning", loss));
            print(&verifier).map(|_| ExitCode::SUCCESS)
        }
        Err(finding) => {
            finding.report();
            Ok(ExitCode::FAILURE)
        }
    }
}
