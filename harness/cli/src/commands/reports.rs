//! `mcpeval compare`, `merge`, `expect` and `render`.

use mcpeval_scenarios::policy::Clause;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use mcpeval_reports::compare::{Changes, Comparison};
use mcpeval_reports::expect::Listing;
use mcpeval_reports::{Document, Report, merge, render, terminal};

use crate::console::{self, Failure};
use crate::options::Format;
use crate::report_files;

#[derive(Args)]
pub struct CompareArguments {
    /// Each a report.json, or its folder. Two of one target are taken as before and after
    #[arg(required = true, value_name = "REPORT")]
    pub reports: Vec<PathBuf>,
    /// Show changes, even if the two targets have different names
    #[arg(long, conflicts_with = "table")]
    pub changes: bool,
    /// Show the table, even for two runs of one target
    #[arg(long)]
    pub table: bool,
    /// Print Markdown
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Also write the products side by side, as one HTML page
    #[arg(long, value_name = "FILE", conflicts_with = "changes")]
    pub html: Option<PathBuf>,
    /// Also draw their figures and grades, as one SVG picture
    #[arg(long, value_name = "FILE", conflicts_with = "changes")]
    pub svg: Option<PathBuf>,
    /// Keep to counts and grades, as for vendors who have not been told of their findings
    #[arg(long, conflicts_with = "changes")]
    pub no_findings: bool,
    #[command(flatten)]
    pub format: Format,
}

/// What `expect` lists.
#[derive(Clone, Copy, ValueEnum)]
pub enum By {
    /// Each case
    Case,
    /// Each finding, which also excuses a new failure that has the same cause
    Finding,
    /// Each clause, which excuses every failure in it that has the same verdict
    Clause,
}

/// Writes the files, and prints the summary even if that fails.
pub fn publish(report: &Report, out: &Path) -> Result<(), Failure> {
    let saved = report_files::save(report, out);
    console::print(&terminal::summary(report, console::colour()))?;
    saved?;
    note_files(out);
    Ok(())
}

fn note_files(out: &Path) {
    let others = render::VIEWS.map(|(name, _)| name).join(", ");
    console::note(&format!("Report: {}, and beside it {others}", out.join(render::JSON).display()));
}

pub fn compare(arguments: &CompareArguments) -> Result<ExitCode, Failure> {
    let reports = arguments.reports.iter().map(|path| report_files::load(path));
    let reports = reports.collect::<Result<Vec<_>, _>>()?;
    let wants_table = arguments.table
        || arguments.no_findings
        || arguments.html.is_some()
        || arguments.svg.is_some();
    let is_one_target = |a: &Report, b: &Report| a.target.name == b.target.name && !wants_table;
    match reports.as_slice() {
        [before, after] if arguments.changes || is_one_target(before, after) => {
            let changes = Changes::between(before, after);
            show(arguments, &changes, &changes.document())?;
            Ok(ExitCode::from(changes.exit_code()))
        }
        _ if arguments.changes => Err("--changes takes two reports: before and after".into()),
        reports => {
            let mut comparison = Comparison::of(reports);
            if arguments.no_findings {
                comparison.withhold_findings();
            }
            if let Some(file) = &arguments.html {
                write_view(&comparison.html()?, file, &arguments.reports)?;
            }
            if let Some(file) = &arguments.svg {
                write_view(&comparison.svg()?, file, &arguments.reports)?;
            }
            show(arguments, &comparison, &comparison.document())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn write_view(text: &str, file: &Path, reports: &[PathBuf]) -> Result<(), Failure> {
    report_files::refuse_special(file)?;
    if reports.iter().any(|report| report_files::is_read_from(report, file)) {
        return Err(format!(
            "the comparison would replace {}; choose another file",
            file.display()
        )
        .into());
    }
    let folder = std::fs::create_dir_all(file.parent().unwrap_or(file));
    folder.map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    report_files::write(file, text)?;
    console::note(&format!("Comparison: {}", file.display()));
    Ok(())
}

fn show(
    arguments: &CompareArguments,
    data: &impl serde::Serialize,
    document: &Document,
) -> Result<(), Failure> {
    if arguments.format.json {
        console::print_json(data)
    } else {
        console::print(&if arguments.markdown { document.markdown() } else { document.terminal() })
    }
}

pub fn merge(paths: &[PathBuf], out: &Path) -> Result<ExitCode, Failure> {
    let is_out = |path: &&PathBuf| {
        out.canonicalize()
            .is_ok_and(|out| report_files::folder(path).canonicalize().is_ok_and(|it| it == out))
    };
    if let Some(path) = paths.iter().find(is_out) {
        return Err(format!(
            "the merged report would replace {}; choose another --out",
            path.display()
        )
        .into());
    }
    let shards =
        paths.iter().map(|path| Ok((path.display().to_string(), report_files::load(path)?)));
    let report = merge::merge(shards.collect::<Result<_, Failure>>()?)?;
    publish(&report, out)?;
    Ok(ExitCode::from(report.exit_code()))
}

pub fn expect(report: &Path, out: Option<&Path>, by: Option<By>) -> Result<(), Failure> {
    let report = report_files::load(report)?;
    out.map(report_files::refuse_special).transpose()?;
    let earlier = out.filter(|file| file.metadata().is_ok_and(|it| it.len() > 0));
    let known = Clause::with_own(&report.all_clauses(), || earlier.map(report_files::expectations));
    let mut known = known.transpose()?.unwrap_or_default();
    let listing = match by {
        None => Listing::Shortest,
        Some(By::Case) => Listing::Cases,
        Some(By::Finding) => Listing::Findings,
        Some(By::Clause) => Listing::Clauses,
    };
    known.update(&report, listing);
    let Some(out) = out else { return console::print(&known.to_yaml()) };
    report_files::write(&out.canonicalize().unwrap_or_else(|_| out.to_owned()), &known.to_yaml())?;
    console::note(&format!("{} lists {}.", out.display(), known.contents()));
    Ok(())
}

pub fn render(path: &Path, out: &Path) -> Result<(), Failure> {
    let report = report_files::load(path)?;
    if report_files::is_read_from(path, &out.join(render::JSON)) {
        // It may be an earlier release's, and signed, so it stays as it is.
        for (name, render) in render::VIEWS {
            report_files::write(&out.join(name), &render(&report)?)?;
        }
    } else {
        report_files::save(&report, out)?;
    }
    note_files(out);
    Ok(())
}
