//! `scan`.

mod report;
mod tool_lists;
mod walk;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use firewall_base::error::{Error, Result, log_line};

use self::report::Report;
use self::walk::Scan;
use super::output::{counted, say, say_json};

/// How many of the files that were skipped are named.
const MAX_NAMED: usize = 10;

#[derive(Debug, Args)]
pub struct ScanArgs {
    /// A skill, rule file, MCP configuration or saved list of tools, or a folder to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each finding
    #[arg(long)]
    json: bool,
    /// Print a SARIF 2.1.0 log
    #[arg(long, conflicts_with = "json")]
    sarif: bool,
}

impl ScanArgs {
    pub fn run(self) -> Result<ExitCode> {
        let mut scan = Scan::default();
        self.paths.iter().for_each(|path| scan.path(path));
        let Scan { scanner, mut reports, lists, definitions, .. } = scan;
        reports.extend(scanner.findings.into_iter().map(Report::from));
        if self.sarif {
            let errors: Vec<_> = scanner.errors.iter().map(Error::to_string).collect();
            say_json(&report::sarif(&reports, &errors))?;
        }
        for report in reports.iter().filter(|_| !self.sarif) {
            let Report { file, line, full_message, form, .. } = report;
            if self.json {
                say_json(report)?;
            } else {
                say(format_args!("{file}:{line}: {full_message} ({form})"))?;
            }
        }
        scanner.errors.iter().for_each(Error::report);
        for path in scanner.skipped.iter().take(MAX_NAMED) {
            let what = if path.is_dir() { "holds dependencies" } else { "is not text" };
            log_line("warning", format_args!("{} {what}, and was not examined", path.display()));
        }
        if let Some(more @ 1..) = scanner.skipped.len().checked_sub(MAX_NAMED) {
            log_line("warning", format_args!("nor were {more} more like these"));
        }
        let findings = counted(reports.len() as u64, "finding");
        let files = counted(lists + scanner.files, "file");
        match scanner.files {
            0 => log_line(
                "scan",
                format_args!("{findings} in {} from {files}", counted(definitions, "definition")),
            ),
            _ => log_line("scan", format_args!("{findings} in {files}")),
        }
        Ok(ExitCode::from(if scanner.errors.is_empty() {
            u8::from(!reports.is_empty())
        } else {
            2
        }))
    }
}
