//! `policy check`, `test`, `explain`, `print` and `schema`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Args, Subcommand};
use firewall_base::decision::Decision;
use firewall_base::error::{Context, Error, Result, log_line};
use firewall_policy::Offer;
use firewall_policy::budget::Amount;
use firewall_policy::examples::Trial;
use firewall_policy::explanation::{RuleTrace, Trace};
use firewall_policy::flows::{Label, Labels};
use firewall_policy::{CODING_PROFILE, Policy};
use firewall_protocol::call_context::CallContext;
use firewall_shell::InProcess;
use firewall_wire::method::Kind;
use firewall_wire::number::Number;
use serde::Serialize;
use serde_json::value::RawValue;

use super::output::{counted, say, say_json, still_open};
use super::{CallerArgs, ContextArgs, assignment};

const SCHEMA: &str = include_str!("../../policy.schema.json");

#[derive(Debug, Subcommand)]
pub enum PolicyCommand {
    /// Load a policy, and report its errors and warnings
    Check {
        /// The policy
        file: PathBuf,
        /// Exit 1 if there is a warning
        #[arg(long)]
        strict: bool,
    },
    /// Run the examples under a policy's `tests`; exit 1 if one fails
    Test {
        /// The policy
        file: PathBuf,
    },
    /// Show what a call would get, and why
    Explain(Box<ExplainArgs>),
    /// Print a built-in policy
    Print {
        /// Its name
        #[arg(default_value = "coding", value_parser = ["coding"])]
        profile: String,
    },
    /// Print the JSON Schema of a policy, for editors
    Schema,
}

#[derive(Debug, Args)]
#[command(group(ArgGroup::new("called").required(true).args(["tool", "prompt", "resource"])))]
pub struct ExplainArgs {
    /// The policy
    file: PathBuf,
    /// The tool that is called
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The prompt that is fetched
    #[arg(long, value_name = "NAME")]
    prompt: Option<String>,
    /// The resource that is read
    #[arg(long, value_name = "URI")]
    resource: Option<String>,
    /// Its arguments
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
    /// The request's `_meta`
    #[arg(long, value_name = "JSON")]
    meta: Option<String>,
    #[command(flatten)]
    caller: CallerArgs,
    #[command(flatten)]
    call_context: ContextArgs,
    /// How much of a rule's budget or rate is gone already; may be repeated
    #[arg(long, value_name = "RULE=AMOUNT", value_parser = assignment)]
    spent: Vec<(String, String)>,
    /// What the caller has read already: private, untrusted or both
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    has_read: Vec<Label>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Explanation<'a> {
    decision: Decision,
    rule: Option<&'a str>,
    reason: &'a str,
    changes: &'a [String],
    sends: Option<Box<RawValue>>,
    labels: &'a Labels,
    /// Those that it could have with other arguments.
    labels_possible: Labels,
    /// Whether the caller's lists have it.
    listed: bool,
    #[serde(flatten)]
    trace: Trace<'a>,
}

impl PolicyCommand {
    pub fn run(self) -> Result<ExitCode> {
        let passed = match self {
            Self::Check { file, strict } => {
                let (policy, _) = load_and_warn(&file)?;
                let rules = counted(policy.rule_count() as u64, "rule");
                say(format_args!("{}: valid, with {rules}", file.display()))?;
                !strict || policy.warnings().is_empty()
            }
            Self::Test { file } => test(&file)?,
            Self::Explain(args) => args.run().map(|()| true)?,
            Self::Print { .. } => print(CODING_PROFILE)?,
            Self::Schema => print(SCHEMA)?,
        };
        Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn print(text: &str) -> Result<bool> {
    still_open(std::io::stdout().write_all(text.as_bytes())).map(|_| true)
}

pub fn load_and_warn(file: &Path) -> Result<(Policy, String)> {
    let (policy, text) = Policy::read(file)?;
    for warning in policy.warnings() {
        log_line("warning", format_args!("{}:{warning}", file.display()));
    }
    Ok((policy, text))
}

fn test(file: &Path) -> Result<bool> {
    let (policy, _) = Policy::read(file)?;
    if policy.examples().is_empty() {
        return Err(Error::new(format!("{} has no tests", file.display()))
            .hint("add `tests: [{tool: NAME, args: {}, expect: DENY}]`"));
    }
    let mut failed = 0;
    for example in policy.examples() {
        if let Some(failure) = example.failure(&policy, &InProcess)? {
            say(format_args!("{}:{failure}", file.display()))?;
            failed += 1;
        }
    }
    say(format_args!("{} passed, {failed} failed", policy.examples().len() - failed))?;
    Ok(failed == 0)
}

impl ExplainArgs {
    fn run(self) -> Result<()> {
        let (policy, _) = load_and_warn(&self.file)?;
        let spent = |(rule, amount): (String, String)| {
            let amount =
                Number::parse(&amount.replace('_', "")).and_then(|number| Amount::of(&number));
            let found = amount.filter(|_| policy.has_budget(&rule)).map(|amount| (rule, amount));
            found.ok_or_else(|| {
                Error::new("--spent takes a rule with a budget or rate, and a number from 0")
            })
        };
        let mut given = Kind::ALL.into_iter().zip([self.tool, self.prompt, self.resource]);
        let (kind, name) = given
            .find_map(|(kind, name)| Some((kind, name?)))
            .ok_or_else(|| Error::new("give --tool, --prompt or --resource"))?;
        let trial = Trial {
            caller: self.caller.caller()?,
            call_context: CallContext::of(&self.call_context.blank_call()?)?,
            call: Trial::call(kind, &name, &self.args, self.meta.as_deref())?,
            spent: self.spent.into_iter().map(spent).collect::<Result<_>>()?,
            read: self.has_read.into_iter().collect(),
        };
        let ruling = trial.under(&policy, &InProcess)?;
        let sends = ruling
            .rewritten
            .as_ref()
            .map(|_| RawValue::from_string(trial.sent(&ruling).to_string()));
        let Trial { caller, call_context, .. } = &trial;
        let offer = Offer { caller, call_context, kind, name: &name, is_template: false };
        let explanation = Explanation {
            decision: ruling.decision,
            rule: ruling.rule.as_deref(),
            reason: &ruling.reason,
            changes: &ruling.changes,
            sends: sends.transpose().context("cannot show the rewritten call")?,
            labels: &ruling.labels,
            labels_possible: policy.flows().labels_of_offer(offer),
            listed: policy.may_allow(offer),
            trace: policy.trace(&trial, &InProcess),
        };
        if self.json { say_json(&explanation).map(drop) } else { explanation.print() }
    }
}

impl Explanation<'_> {
    fn print(&self) -> Result<()> {
        say(format_args!("{}: {}", self.decision, self.reason))?;
        for line in self
            .changes
            .iter()
            .cloned()
            .chain(self.sends.iter().map(|sends| format!("Sends {sends}")))
        {
            say(line)?;
        }
        if !self.labels.is_empty() {
            let labels: Vec<_> = self.labels.iter().map(Label::to_string).collect();
            say(format_args!("Labelled {}.", labels.join(", ")))?;
        }
        let Trace { does, runs, rules } = &self.trace;
        runs.iter().try_for_each(|run| say(format_args!("Runs: {run}")).map(drop))?;
        if !does.is_empty() {
            say(format_args!("Does: {}", does.join(", ")))?;
        }
        for RuleTrace {
            rule,
            line,
            inherited,
            decision,
            beyond,
            unless_allowed_by,
            matches,
            conditions,
        } in rules
        {
            let line = format!("{line}{}", if *inherited { " of the profile" } else { "" });
            let beyond = beyond.as_ref().map_or(String::new(), |limit| format!(" beyond {limit}"));
            let unless = unless_allowed_by
                .as_ref()
                .map_or(String::new(), |it| format!(" unless {it} allows it"));
            say("")?;
            say(format_args!("{matches:<7}  {rule} (line {line}): {decision}{beyond}{unless}"))?;
            for trace in conditions {
                say(format_args!("{:9}{:<7}  {}", "", trace.holds, trace.condition))?;
            }
        }
        Ok(())
    }
}
