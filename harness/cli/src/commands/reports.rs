//! `mcpeval compare`, `merge`, `expect` and `render`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use mcpeval_reports::compare::{Changes, Comparison};
use mcpeval_reports::{Document, Report, merge, render, terminal, text};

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
    #[command(flatten)]
    pub format: Format,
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
    let is_one_target = |a: &Report, b: &Report| a.target.name == b.target.name && !arguments.table;
    match reports.as_slice() {
        [before, after] if arguments.changes || is_one_target(before, after) => {
            let changes = Changes::between(before, after);
            show(arguments, &changes, &changes.document())?;
            Ok(ExitCode::from(changes.exit_code()))
        }
        _ if arguments.changes => Err("--changes takes two reports: before and after".into()),
        reports => {
            let comparison = Comparison::of(reports);
            show(arguments, &comparison, &comparison.document())?;
            Ok(ExitCode::SUCCESS)
        }
    }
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

pub fn expect(report: &Path, out: Option<&Path>) -> Result<(), Failure> {
    let report = report_files::load(report)?;
    out.map(report_files::refuse_special).transpose()?;
    let earlier = out.filter(|file| file.metadata().is_ok_and(|it| it.len() > 0));
    let mut known = earlier.map(report_files::expectations).transpose()?.unwrap_or_default();
    known.update(&report);
    let Some(out) = out else { return console::print(&known.to_yaml()) };
    report_files::write(&out.canonicalize().unwrap_or_else(|_| out.to_owned()), &known.to_yaml())?;
    console::note(&format!("{} lists {}.", out.display(), text::cases(known.ids().count())));
    Ok(())
}

pub fn render(report: &Path, out: &Path) -> Result<(), Failure> {
    report_files::save(&report_files::load(report)?, out)?;
    note_files(out);
    Ok(())
}
