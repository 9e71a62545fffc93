//! The `mcpeval` binary: parses the arguments, and dispatches to a command.
#![forbid(unsafe_code)]

mod arguments;
mod commands;
mod console;
mod interrupt;
mod options;
mod progress;
mod report_files;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use mcpeval_engine::commands::role;
use mcpeval_engine::target_file::TargetFile;
use mcpeval_scenarios::scenario::Scenario;
use mcpeval_scenarios::yaml;

use arguments::{Arguments, Command, Document};
use commands::{
    attest, bench, browse, check, doctor, fuzz, new, policy, reports, run, serve, verify,
};
use console::Failure;

fn main() -> ExitCode {
    mcpeval_sandbox::use_built_in_name_services();
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let outcome = if words.next().is_some_and(|word| word == role::SUBCOMMAND) {
        role::play(&Vec::from_iter(words)).map(|()| ExitCode::SUCCESS).map_err(Failure::from)
    } else {
        dispatch(Arguments::parse().command)
    };
    outcome.unwrap_or_else(Failure::report)
}

fn dispatch(command: Command) -> Result<ExitCode, Failure> {
    match command {
        Command::Run(arguments) => return run::run(&arguments),
        Command::Check(arguments) => return check::check(&arguments),
        Command::Fuzz(arguments) => return fuzz::fuzz(&arguments),
        Command::Bench(arguments) => return bench::bench(&arguments),
        Command::Compare(arguments) => return reports::compare(&arguments),
        Command::Merge { reports, out } => return reports::merge(&reports, &out),
        Command::Verify { folder, key } => return verify::verify(&folder, key.as_deref()),
        Command::Firewall(firewall) => return Ok(firewall.run(&["firewall"])),
        Command::Sandbox(sandbox) => return Ok(sandbox.run()),
        Command::List { selection, format, markdown } => browse::list(&selection, format, markdown),
        Command::New(what) => new::new(what),
        Command::Show { case, packs } => browse::show(&case, &packs),
        Command::Serve(arguments) => serve::serve(&arguments),
        Command::Policy(format) => policy::print(format),
        Command::Targets(format) => browse::targets(format),
        Command::Doctor(format) => doctor::doctor(format),
        Command::Expect { report, out, by } => reports::expect(&report, out.as_deref(), by),
        Command::Render { report, out } => reports::render(&report, &out),
        Command::Attest { folder, key } => attest::attest(&folder, key.as_deref()),
        Command::Schema { of } => console::print_json(&match of {
            Document::Report => mcpeval_reports::render::schema(),
            Document::Scenario => yaml::schema::<Scenario>(),
            Document::Target => yaml::schema::<TargetFile>(),
        }),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "mcpeval", &mut script);
            console::print(&String::from_utf8_lossy(&script))
        }
    }
    .map(|()| ExitCode::SUCCESS)
}
