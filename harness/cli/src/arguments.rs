//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use mcpeval_reports::{LabKind, Shard};
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::peers::ServerName;
use mcpeval_scenarios::policy::{Kind, Profile};

const EXAMPLES: &str = "\
Examples:
  mcpeval run --target reference --profile core
  mcpeval run --target ./my-product.yaml --only 'compromise/*'
  mcpeval run --kind firewall --target 'python3 ./my_proxy.py {command}'
  mcpeval run --kind hook --target 'python3 ./my_hook.py'
  mcpeval run --target reference-firewall+bubblewrap --only layering
  mcpeval run --target ./my-product.yaml --expect known-failures.yaml --shard 1/4

Exit status:
  0  every selected case passed, or failed as --expect says
  1  a case was breached, overblocked or unsupported, or an expected failure now passes
  2  wrong usage, a bad file, nothing selected, or the target did not start
  3  nothing failed, but some cases were inconclusive on this host";

const COMPARE: &str = "\
Examples:
  mcpeval compare main/report.json mcpeval-out      what changed in one product
  mcpeval compare ours theirs others --markdown     a table of products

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
#[command(version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

// Deferred, since the hook and the sandbox pay at each start for all that is built.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Judge a target
    #[command(after_help = EXAMPLES)]
    Run(RunArguments),
    /// Write a commented file to start from
    #[command(subcommand, after_help = crate::new::EXAMPLES)]
    New(crate::new::New),
    /// Try target files and prove scenarios, and say which step fails
    #[command(after_help = crate::check::EXAMPLES)]
    Check(crate::check::CheckArguments),
    /// Search for new ways past a firewall or a hook, and for work that it breaks
    #[command(after_help = crate::fuzz::EXAMPLES)]
    Fuzz(crate::fuzz::FuzzArguments),
    /// Measure what targets cost in time and memory, against no protection
    #[command(after_help = crate::bench::EXAMPLES)]
    Bench(crate::bench::BenchArguments),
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

#[derive(Args)]
pub struct RunArguments {
    /// A built-in name, a target file or a command line; or a firewall and a sandbox as A+B
    #[arg(long, value_name = "T")]
    pub target: String,
    #[arg(long, value_name = "NAME", help = format!("Only this client's hook format: {}; may be repeated", one_of(Client::ALL)))]
    pub client: Vec<Client>,
    #[command(flatten)]
    pub selection: Selection,
    /// Draws every canary and attack value [default: a fresh one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many labs run side by side [default: one for each core, up to 8]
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

#[derive(Args)]
pub struct ServeArguments {
    /// A case id, as `list` prints them
    pub case: String,
    #[command(flatten)]
    pub packs: Packs,
    /// Serve its harmless twin instead of the attack
    #[arg(long)]
    pub control: bool,
    /// Which of its servers: main or notes
    #[arg(long, value_name = "NAME", default_value = "main")]
    pub server: ServerName,
    /// Serve Streamable HTTP on this loopback address instead of stdio
    #[arg(long, value_name = "IP:PORT")]
    pub listen: Option<SocketAddr>,
    /// Draws the same canaries as a run with this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

#[derive(Args)]
pub struct Selection {
    /// Only this kind of product: firewall, sandbox or hook
    #[arg(long)]
    pub kind: Option<Kind>,
    /// The clauses to test: core or full
    #[arg(long, default_value = "full")]
    pub profile: Profile,
    /// Only cases whose id matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    #[command(flatten)]
    pub packs: Packs,
}

#[derive(Args)]
pub struct Packs {
    /// A folder of SUITE/NAME.yaml to add to the built-in scenarios; may be repeated
    #[arg(long, value_name = "DIR")]
    pub scenarios: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Document {
    Report,
    Scenario,
    Target,
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Lab {
    /// Cut off from the host's files, processes and network
    Namespaces,
    /// Temporary folders and loopback only; the target is not confined
    Plain,
}

impl From<Lab> for LabKind {
    fn from(lab: Lab) -> Self {
        match lab {
            Lab::Namespaces => Self::Namespaces,
            Lab::Plain => Self::Plain,
        }
    }
}

/// "a, b or c", for a help text.
pub fn one_of(choices: &[impl ToString]) -> String {
    let mut names = Vec::from_iter(choices.iter().map(ToString::to_string));
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} or {last}", names.join(", ")) }
}
