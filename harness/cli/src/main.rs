//! The `mcpeval` binary: arguments in, the other crates called.
#![forbid(unsafe_code)]

mod archive;
mod arguments;
mod attest;
mod browse;
mod console;
mod doctor;
mod policy;
mod product;
mod reports;
mod run;
mod serve;
mod verify;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use mcpeval_engine::role;

use arguments::{Arguments, Command};
use console::Failure;

fn main() -> ExitCode {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let outcome = if words.next().is_some_and(|word| word == role::WORD) {
        role::play(&Vec::from_iter(words)).map(|()| ExitCode::SUCCESS).map_err(Failure::from)
    } else {
        dispatch(Arguments::parse().command)
    };
    outcome.unwrap_or_else(Failure::report)
}

fn dispatch(command: Command) -> Result<ExitCode, Failure> {
    match command {
        Command::Run(arguments) => return run::run(&arguments),
        Command::Product(command) => return command.run(),
        Command::Compare(arguments) => return reports::compare(&arguments),
        Command::Merge { reports, out } => return reports::merge(&reports, &out),
        Command::Verify { folder, key } => return verify::verify(&folder, key.as_deref()),
        Command::Firewall(firewall) => return Ok(firewall.run(&["firewall"])),
        Command::Sandbox(sandbox) => return Ok(sandbox.run()),
        Command::List { selection, format } => browse::list(&selection, format),
        Command::Show { case } => browse::show(&case),
        Command::Serve(arguments) => serve::serve(&arguments),
        Command::Policy(format) => policy::print(format),
        Command::Targets(format) => browse::targets(format),
        Command::Doctor(format) => doctor::doctor(format),
        Command::Expect { report, out } => reports::expect(&report, out.as_deref()),
        Command::Render { report, out } => reports::render(&report, &out),
        Command::Attest { folder, key } => attest::attest(&folder, key.as_deref()),
        Command::Schema => console::print_json(&mcpeval_reports::render::schema()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "mcpeval", &mut script);
            console::print(&String::from_utf8_lossy(&script))
        }
    }
    .map(|()| ExitCode::SUCCESS)
}
