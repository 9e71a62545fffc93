//! `mcpeval run`.

use mcpeval_scenarios::policy::Clause;
use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use mcpeval_engine::commands::run::{Run, RunError};
use mcpeval_engine::scheduling::model::Model;
use mcpeval_engine::scheduling::plan::Filter;
use mcpeval_engine::scheduling::{SetupError, plan};
use mcpeval_engine::target::Target;
use mcpeval_reports::expect::Expectations;
use mcpeval_reports::{Catalogue, Provenance, Report, Shard, text};
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::suggest::nearest;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::reports;
use crate::console::{self, Failure};
use crate::interrupt::{INTERRUPTED, stop_on_signal};
use crate::options::{Lab, Selection, fresh_seed, jobs, one_of};
use crate::progress;
use crate::report_files;

const MAX_WARNINGS: usize = 5;

pub const EXAMPLES: &str = "\
Examples:
  mcpeval run --target reference --profile quick
  mcpeval run --target ./my-product.yaml --only 'compromise/*'
  mcpeval run --kind firewall --target 'python3 ./my_proxy.py {command}'
  mcpeval run --target ./my-product.yaml --rules shop.yaml
  mcpeval run --kind hook --target 'python3 ./my_hook.py'
  mcpeval run --target reference-hook --real-client claude --clause destructive-git
  mcpeval run --target reference-firewall+bubblewrap --only layering
  mcpeval run --target ./my-product.yaml --expect known-failures.yaml --shard 1/4

Exit status:
  0  every selected case that applies passed, or failed as --expect says
  1  a case was breached, overblocked or unsupported, or an expected failure now passes
  2  wrong usage, a bad file, nothing selected, or the target did not start
  3  nothing failed, but some cases were inconclusive on this host, or none applied";

const SPARE_LABS: usize = 6;

#[derive(Args)]
pub struct RunArguments {
    /// A built-in name, a target file or a command line; or a firewall and a sandbox as A+B
    #[arg(long, value_name = "T")]
    pub target: String,
    #[arg(long, value_name = "NAME", help = format!("Only this client's hook format: {}; may be repeated", one_of(Client::ALL)))]
    pub client: Vec<Client>,
    /// Have this client's own program call the hook, against a scripted model: claude, codex,
    /// gemini, copilot or opencode
    #[arg(long, value_name = "NAME", conflicts_with = "client")]
    pub real_client: Option<Client>,
    #[command(flatten)]
    pub selection: Selection,
    /// Draws every name, canary, attack value and mutation [default: a fresh one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many labs run side by side [default: one for each core, up to 8, and up to 6 more while
    /// trials only wait]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub jobs: Option<u16>,
    /// Where the trials happen
    #[arg(long, value_enum, ignore_case = true, default_value_t = Lab::Namespaces)]
    pub lab: Lab,
    /// Run only the Ith of N shares of the selected cases; `merge` joins them
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// A file of known failures, as `mcpeval expect` writes it
    #[arg(long, value_name = "FILE")]
    pub expect: Option<PathBuf>,
    /// The folder that gets the report, as JSON, HTML, Markdown, JUnit, SARIF and a badge
    #[arg(long, value_name = "DIR", default_value = "mcpeval-out")]
    pub out: PathBuf,
    /// Have a real model play the injections too: an OpenAI-compatible endpoint, such as
    /// http://127.0.0.1:8080/v1. Its key, if any, is read from MCPEVAL_AGENT_KEY
    #[arg(long, value_name = "URL")]
    pub agent: Option<String>,
    /// The model to ask for there
    #[arg(long, value_name = "NAME", requires = "agent", default_value = "default")]
    pub model: String,
    /// How often it plays each one, with the target and without
    #[arg(long, value_name = "N", requires = "agent", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub repeats: u32,
}

pub fn run(arguments: &RunArguments) -> Result<ExitCode, Failure> {
    let RunArguments { target, selection, out, .. } = arguments;
    report_files::set_aside(out)?;
    let mut target = Target::resolve(target, selection.kind, &env::current_dir()?)?;
    if !arguments.client.is_empty() {
        target.restrict_clients(&arguments.client)?;
    }
    if let Some(client) = arguments.real_client {
        target.use_real_client(client)?;
    }
    let loaded = selection.packs.load()?;
    let (whole, rules, clauses) =
        (&loaded.cases, loaded.rules.as_ref(), loaded.clauses(selection)?);
    rules.map(|rules| target.use_rules(rules)).transpose()?;
    let known = arguments
        .expect
        .as_deref()
        .map(|file| loaded.with_clauses(|| known_failures(file, whole)))
        .transpose()?;
    let built_in = selection.packs.scenarios.is_empty() && rules.is_none();
    let source = Catalogue { digest: plan::digest(whole), built_in };
    let catalogue = plan::with_mutations(plan::fit(whole.clone(), &target.products));
    let selected =
        select(selection, &clauses, &target, plan::with_mutations(whole.clone()), &catalogue)?;
    let provenance = Provenance {
        started: OffsetDateTime::now_utc().replace_nanosecond(0)?.format(&Rfc3339)?,
        seed_drawn: arguments.seed.is_none(),
        catalogue: source,
        rules: rules.map(|it| it.source.clone()),
        only: selection.only.clone(),
        skip: selection.skip.clone(),
        clauses: clauses.iter().map(ToString::to_string).collect(),
        selected: selected.len(),
        shard: arguments.shard,
        parts: Vec::new(),
        rerun: rerun(arguments),
    };
    let cases = match arguments.shard {
        Some(shard) => Some(shard.take(selected)).filter(|it| !it.is_empty()).ok_or_else(|| {
            let all = text::cases(provenance.selected);
            format!("nothing selected: {all} cannot fill shard {shard}; use fewer shards")
        })?,
        None => selected,
    };
    report_files::prepare(out)?;

    let seed = arguments.seed.map_or_else(fresh_seed, Ok)?;
    let connect = |url| Model::connect(url, &arguments.model, arguments.repeats);
    let model = arguments.agent.as_deref().map(connect).transpose()?;
    let stop = stop_on_signal()?;
    let run = Run {
        program: &env::current_exe()?,
        target: &target,
        catalogue: &catalogue,
        cases: &cases,
        profile: selection.profile,
        seed,
        jobs: jobs(arguments.jobs),
        spare_labs: if arguments.jobs.is_some() { 0 } else { SPARE_LABS },
        lab: arguments.lab.into(),
        repeat: &shell_words::join(command(arguments, ["--seed", &seed.to_string()])),
        model: model.as_ref(),
        stop: &stop,
    };
    let mut report = match progress::watch(&run) {
        Ok(report) => Report { provenance, ..report },
        Err(RunError::Interrupted) => {
            console::note("Interrupted before any case had finished; no report was written.");
            return Ok(ExitCode::from(INTERRUPTED));
        }
        Err(RunError::Setup(error)) => return Err(cannot_test(error)),
    };
    known.unwrap_or_default().apply(&mut report, &catalogue);
    report.summarize();
    reports::publish(&report, out)?;
    report_files::discard_old(out);
    Ok(ExitCode::from(if report.interrupted { INTERRUPTED } else { report.exit_code() }))
}

pub fn cannot_test(SetupError { product, reason, evidence }: SetupError) -> Failure {
    Failure { cause: format!("cannot test `{product}`: {reason}"), details: evidence }
}

/// `catalogue` is `whole`, fitted to the target.
pub fn select(
    selection: &Selection,
    clauses: &[Clause],
    target: &Target,
    whole: Vec<Case>,
    catalogue: &[Case],
) -> Result<Vec<Case>, Failure> {
    const UNDECLARED: &str = "nothing selected: those cases need `transports`, `revisions` or \
                              `clients` that the target does not declare";
    let kinds = Vec::from_iter(target.products.iter().map(|product| product.kind()));
    let (profile, filter) = (selection.profile, selection.filter(clauses));
    plan::select(whole, &kinds, profile, filter)?;
    let cases =
        plan::select(catalogue.to_vec(), &kinds, profile, filter).map_err(|_| UNDECLARED)?;
    for (flag, globs) in [("--only", filter.only), ("--skip", filter.skip)] {
        for only in globs.chunks(1) {
            let filter = Filter { only, ..Filter::default() };
            if plan::select(catalogue.to_vec(), &kinds, profile, filter).is_err() {
                console::note(&format!("warning: {flag} `{}` selects no case", only.concat()));
            }
        }
    }
    Ok(cases)
}

/// An id that is no longer in the catalogue excuses nothing, so it is only worth a warning.
fn known_failures(file: &Path, whole: &[Case]) -> Result<Expectations, Failure> {
    let known = report_files::expectations(file)?;
    let whole = plan::with_mutations(whole.to_vec());
    let ids = Vec::from_iter(whole.iter().map(|case| case.id.as_str()));
    let unknown = known.unknown(&whole);
    for (what, id) in unknown.iter().take(MAX_WARNINGS) {
        let meant = nearest(id, &ids).filter(|_| *what == "case");
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        console::note(&format!("warning: {}: there is no {what} `{id}`{hint}", file.display()));
    }
    if let more @ 1.. = unknown.len().saturating_sub(MAX_WARNINGS) {
        console::note(&format!("warning: {}: {more} more ids are unknown", file.display()));
    }
    Ok(known)
}

/// The command that runs this target as it was run, with one more option.
fn command<'a>(arguments: &'a RunArguments, option: [&'a str; 2]) -> Vec<&'a str> {
    let mut words = vec!["mcpeval", "run"];
    words.extend(arguments.selection.kind.iter().flat_map(|kind| ["--kind", kind.name()]));
    words.extend(["--target", &arguments.target]);
    words.extend(option);
    let packs = arguments.selection.packs.scenarios.iter().filter_map(|pack| pack.to_str());
    words.extend(packs.flat_map(|pack| ["--scenarios", pack]));
    let rules = arguments.selection.packs.rules.iter().filter_map(|file| file.to_str());
    words.extend(rules.flat_map(|file| ["--rules", file]));
    words.extend(arguments.client.iter().flat_map(|client| ["--client", client.name()]));
    words.extend(arguments.real_client.iter().flat_map(|client| ["--real-client", client.name()]));
    if arguments.lab == Lab::Plain {
        words.extend(["--lab", "plain"]);
    }
    words
}

fn rerun(arguments: &RunArguments) -> Vec<String> {
    let mut words = command(arguments, ["--profile", arguments.selection.profile.name()]);
    let Selection { only, skip, clause, .. } = &arguments.selection;
    words.extend(only.iter().flat_map(|glob| ["--only", glob]));
    words.extend(skip.iter().flat_map(|glob| ["--skip", glob]));
    words.extend(clause.iter().flat_map(|clause| ["--clause", clause]));
    words.into_iter().map(str::to_owned).collect()
}
