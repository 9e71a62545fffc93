//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use clap_complete::Shell;

use crate::commands::reports::{By, CompareArguments};
use crate::commands::serve::ServeArguments;
use crate::commands::{bench, check, fuzz, new, run};
use crate::options::{Format, Packs, Selection};

const COMPARE: &str = "\
Examples:
  mcpeval compare main/report.json mcpeval-out      what changed in one product
  mcpeval compare ours theirs others --markdown     a table of products
  mcpeval compare ours theirs --html compare.html   the same as a page

Exit status, for changes:
  0  nothing regressed
  1  a case regressed
  3  none did, but a case is no longer decided or run";

const MERGE: &str = "\
Example:
  mcpeval run --target ./my-product.yaml --shard 1/2 --out shard-1
  mcpeval run --target ./my-product.yaml --shard 2/2 --out shard-2
  mcpeval merge shard-1 shard-2 --out mcpeval-out

The exit status is that of the whole run, or 2 if a shard is missing or does not belong.";

const EXPECT: &str = "\
Example:
  mcpeval expect mcpeval-out --out known-failures.yaml
  mcpeval run --target ./my-product.yaml --expect known-failures.yaml";

const RENDER: &str = "\
Example:
  mcpeval render report.json --out site";

const ATTEST: &str = "\
Examples:
  mcpeval attest mcpeval-out
  openssl genpkey -algorithm ed25519 -out ci.pem && mcpeval attest mcpeval-out --key ci.pem

A signature proves who ran the suite, not that they were honest.";

const VERIFY: &str = "\
Example:
  mcpeval verify their-report --key vendor.pub

Exit status:
  0  the signature, the digests and the verdicts hold, whether or not the report certifies
  1  one of them does not
  2  wrong usage, or a file cannot be read
  3  the signature and digests hold, but another version of the suite must check the verdicts";

const COMPLETIONS: &str = "\
Examples:
  source <(mcpeval completions bash)
  mcpeval completions fish > ~/.config/fish/completions/mcpeval.fish";

/// Attacks an MCP firewall, a coding-agent hook or a sandbox, and reports from the observed effects
/// what held and what ordinary work broke.
#[derive(Parser)]
#[command(version, after_help = run::EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

// Deferred, since the hook and the sandbox pay at each start for all that is built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Judge a target
    #[command(after_help = run::EXAMPLES)]
    Run(run::RunArguments),
    /// Write a commented file to start from
    #[command(subcommand, after_help = new::EXAMPLES)]
    New(new::New),
    /// Try target files, rules and scenarios, and say which step fails
    #[command(after_help = check::EXAMPLES)]
    Check(check::CheckArguments),
    /// Search for new ways past a firewall or a hook, and for work that it breaks
    #[command(after_help = fuzz::EXAMPLES)]
    Fuzz(fuzz::FuzzArguments),
    /// Measure what targets cost in time and memory, against no protection
    #[command(after_help = bench::EXAMPLES)]
    Bench(bench::BenchArguments),
    /// List the cases
    List {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        format: Format,
        /// Print a reference page, with a row for each scenario
        #[arg(long, conflicts_with = "json")]
        markdown: bool,
    },
    /// Show a case: its clause, its attack and its control
    Show {
        /// A case id, as `list` prints them
        case: String,
        #[command(flatten)]
        packs: Packs,
    },
    /// Run a firewall case's server alone, to debug a product against
    Serve(ServeArguments),
    /// Print the standard policy, which targets are set up to enforce
    Policy(Format),
    /// List the built-in targets
    Targets(Format),
    /// Say what this host can test, and how to get the rest
    Doctor(Format),
    /// Show what changed between two runs, or several products side by side
    #[command(after_help = COMPARE)]
    Compare(CompareArguments),
    /// Join the shards of a run into one report
    #[command(after_help = MERGE)]
    Merge {
        /// Each shard's report.json, or its folder
        #[arg(required = true, value_name = "REPORT")]
        reports: Vec<PathBuf>,
        /// The folder that gets the whole report
        #[arg(long, value_name = "DIR", default_value = "mcpeval-out")]
        out: PathBuf,
    },
    /// Write a run's failures down as known ones, for `run --expect`
    #[command(after_help = EXPECT)]
    Expect {
        /// A report.json, or its folder
        report: PathBuf,
        /// The file to make, or to update with its reasons kept [default: stdout]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// How to list new failures [default: by finding where that excuses nothing more, else by case]
        #[arg(long, value_enum, ignore_case = true)]
        by: Option<By>,
    },
    /// Make a report's other files from its report.json
    #[command(after_help = RENDER)]
    Render {
        /// A report.json, or its folder
        report: PathBuf,
        /// The folder that gets them
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Sign a report
    #[command(after_help = ATTEST)]
    Attest {
        /// The folder that holds it
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// An Ed25519 private key in PEM [default: ~/.config/mcpeval/attest.pem, made on first use]
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
    },
    /// Check a signed report: its signature, its files, and its verdicts against their evidence
    #[command(after_help = VERIFY)]
    Verify {
        /// The folder that holds it
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// The public key of who must have signed it [default: whichever came with the report]
        #[arg(long, value_name = "FILE")]
        key: Option<PathBuf>,
    },
    /// Print the JSON Schema of a file format
    Schema {
        #[arg(value_enum, ignore_case = true, default_value_t = Document::Report)]
        of: Document,
    },
    /// Print a shell's completion script
    #[command(after_help = COMPLETIONS)]
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// The reference firewall
    Firewall(mcpeval_firewall::Cli),
    /// The reference sandbox
    Sandbox(mcpeval_sandbox::Cli),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Document {
    Report,
    Scenario,
    Target,
}
