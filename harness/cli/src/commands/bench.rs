//! `mcpeval bench`.

use std::env;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use mcpeval_engine::commands::bench::{Amount, Amounts, Bench, BenchError};
use mcpeval_engine::target::Target;
use mcpeval_reports::bench::Benchmark;
use mcpeval_reports::text::{clip, sanitize};
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::wire::Transport;

use crate::console::{self, Failure};
use crate::interrupt::{INTERRUPTED, stop_on_signal};
use crate::options::{Format, Lab, fresh_seed, one_of};

pub const EXAMPLES: &str = "\
Examples:
  mcpeval bench --target reference
  mcpeval bench --target reference-sandbox --target bubblewrap --json
  mcpeval bench --kind firewall --target 'python3 ./my_proxy.py {command}' --target reference
  mcpeval bench --target ./my-product.yaml --rounds 1 --load 1000000 --result-kib 10240

Exit status:
  0  everything was measured
  1  a target refused, lost or changed some of the work, and gets no figure for it
  2  wrong usage, a bad file, or a target did not start
  3  this host can make no lab, or the lab broke";

/// How long a part of a round goes on, unless its amount is given.
const PART: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct BenchArguments {
    /// A built-in name, a target file or a command line; may be repeated
    #[arg(long, value_name = "T", required = true)]
    target: Vec<String>,
    #[arg(long, help = format!("The kind of every target: {}", one_of(Kind::ALL)))]
    kind: Option<Kind>,
    /// For firewalls: stdio, http, http-to-stdio or stdio-to-http [default: the first that each has]
    #[arg(long, value_name = "NAME")]
    transport: Option<Transport>,
    /// How often each target is started and measured
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = value_parser!(u32).range(1..=100))]
    rounds: u32,
    /// Small calls in a round, one at a time [default: 2000, or what fits in 1 s]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100_000))]
    calls: Option<u64>,
    /// Small calls in a round, 64 in flight [default: 20000, or what fits in 1 s]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100_000_000))]
    load: Option<u64>,
    /// Large results in a round [default: 20, or what fits in 1 s]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100_000))]
    results: Option<u64>,
    /// The size of a large result
    #[arg(long, value_name = "N", default_value_t = 1024, value_parser = value_parser!(u32).range(1..=102_400))]
    result_kib: u32,
    /// A hook's decisions or a sandbox's starts in a round [default: 100, or what fits in 1 s]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100_000))]
    starts: Option<u64>,
    /// The files of the C project that a sandbox compiles; 0 for none
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(0..=1000))]
    files: u32,
    /// Where the rounds happen
    #[arg(long, value_enum, ignore_case = true, default_value_t = Lab::Namespaces)]
    lab: Lab,
    #[command(flatten)]
    format: Format,
}

pub fn bench(arguments: &BenchArguments) -> Result<ExitCode, Failure> {
    let mut products = Vec::new();
    for target in &arguments.target {
        products.extend(Target::resolve(target, arguments.kind, &env::current_dir()?)?.products);
    }
    let stop = stop_on_signal()?;
    let bench = Bench {
        program: &env::current_exe()?,
        products: &products,
        transport: arguments.transport,
        rounds: arguments.rounds,
        amounts: arguments.amounts(),
        seed: fresh_seed()?,
        lab: arguments.lab.into(),
        stop: &stop,
    };
    let found = match with_progress(&bench) {
        Ok(found) => found,
        Err(BenchError::Interrupted) => return Ok(ExitCode::from(INTERRUPTED)),
        Err(BenchError::Lab(reason)) => {
            console::note(&format!("error: nothing was measured: {reason}"));
            return Ok(ExitCode::from(3));
        }
        Err(BenchError::Setup(error)) => {
            let cause = format!("cannot measure `{}`: {}", error.product, error.reason);
            return Err(Failure { cause, details: error.evidence });
        }
    };
    match arguments.format.json {
        true => console::print_json(&found)?,
        false => console::print(&found.document().terminal())?,
    }
    Ok(u8::from(found.targets.iter().any(|entry| !entry.faults.is_empty())).into())
}

impl BenchArguments {
    fn amounts(&self) -> Amounts {
        let amount = |given: Option<u64>, usual| Amount {
            count: given.unwrap_or(usual),
            within: given.is_none().then_some(PART),
        };
        Amounts {
            calls: amount(self.calls, 2000),
            load: amount(self.load, 20_000),
            large: amount(self.results, 20),
            result_bytes: self.result_kib as usize * 1024,
            starts: amount(self.starts, 100),
            files: self.files,
        }
    }
}

/// The bar moves only between turns, so that it takes no time from them.
fn with_progress(bench: &Bench<'_>) -> Result<Benchmark, BenchError> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} turns, {msg}");
    let bar = ProgressBar::no_length();
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let outcome = bench.execute(|done, all, name| {
        bar.set_length(all);
        bar.set_position(done);
        bar.set_message(sanitize(&clip(name, 30)));
    });
    bar.finish_and_clear();
    outcome
}
