//! The flags that choose records, and the reading of those records.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use firewall_base::clock::Time;
use firewall_base::decision::Decision;
use firewall_base::error::{Error, Result};
use firewall_kernel::audit::{Record, Row};
use firewall_kernel::store::{self, Reader};
use firewall_kernel::timestamp;
use firewall_protocol::state::State;
use globset::{Glob, GlobMatcher};

use crate::cli::StateArg;
use crate::cli::output::still_open;

#[derive(Debug, Args)]
pub struct Selection {
    #[command(flatten)]
    state: StateArg,
    /// Only from this time on: 24h (ago), 2030-01-31 (UTC) or 2030-01-31T09:00:00+01:00
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<Time>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Time>,
    /// Only this tool; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = matcher)]
    tool: Vec<GlobMatcher>,
    /// Only this agent; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = matcher)]
    agent: Vec<GlobMatcher>,
    /// Only this rule; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = matcher)]
    rule: Vec<GlobMatcher>,
    /// Only this decision; may be repeated
    #[arg(long)]
    decision: Vec<Decision>,
}

pub fn moment(text: &str) -> std::result::Result<Time, &'static str> {
    let ago = firewall_wire::yaml::duration(text).map(|time| Time::now().minus(time));
    let moment = ago.or_else(|| timestamp::parse(text).ok());
    moment.ok_or("expected a time such as 24h, 2030-01-31 or 2030-01-31T09:00:00Z")
}

fn matcher(text: &str) -> std::result::Result<GlobMatcher, globset::Error> {
    Ok(Glob::new(text)?.compile_matcher())
}

impl Selection {
    pub fn print(self, line: impl Fn(&Row, &Record) -> String) -> Result<ExitCode> {
        let mut output = io::BufWriter::new(io::stdout().lock());
        let status =
            self.each(|row, record| still_open(writeln!(output, "{}", line(row, record))))?;
        still_open(output.flush()).map(|_| status)
    }

    /// Visits the chosen records until `visit` returns false. The status says if any are lost.
    pub fn each(&self, mut visit: impl FnMut(&Row, &Record) -> Result<bool>) -> Result<ExitCode> {
        let state = State::open(&StateArg { state: self.state.state.clone() }.path()?)?;
        let log = Reader::open(&state)?;
        let (mut reached, mut is_whole, mut is_read) = (0, true, true);
        log.each(|row| {
            let record = row.record()?;
            is_whole &= record.record == reached + 1;
            reached = record.entry.lost.as_ref().map_or(record.record, |gap| gap.through);
            is_read = !self.includes(&record) || visit(&row, &record)?;
            Ok(is_read)
        })?;
        let is_short = log.noted.is_some_and(|noted| reached < noted.records) || !log.has_store();
        if !is_whole || is_read && is_short {
            let error = Error::new("the log has lost records, so this output lacks them");
            error.hint(store::remedy(state.path())).report();
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }

    fn includes(&self, Record { time, entry, .. }: &Record) -> bool {
        let time = timestamp::parse(time).ok();
        let fits = |globs: &[GlobMatcher], name: Option<&String>| {
            globs.is_empty() || name.is_some_and(|name| globs.iter().any(|it| it.is_match(name)))
        };
        time >= self.since
            && (self.until.is_none() || time < self.until)
            && fits(&self.tool, entry.tool.as_ref())
            && fits(&self.agent, Some(&entry.caller.agent))
            && fits(&self.rule, entry.rule.as_ref())
            && (self.decision.is_empty() || self.decision.contains(&entry.decision))
    }
}
