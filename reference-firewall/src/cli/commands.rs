//! What each command does with its arguments.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use super::edits::warn_when_edited;
use super::{InitArgs, KernelArgs, ProxyArgs, STACK_BYTES};
use crate::audit::{Head, Reader, keys};
use crate::deployment::config::{Config, DEFAULT_DEADLINE};
use crate::error::{Context, Error, Result, printable, tell};
use crate::policy::Policy;
use crate::proxy::route::{LocalKernel, Route};
use crate::state::{self, State};

pub fn proxy(args: ProxyArgs, relaunch: &[&str]) -> Result<ExitCode> {
    let (route, configured, policy_file) = match (args.config, args.policy) {
        (Some(config), _) => {
            let Config { endpoint, deadline } = Config::read(&config)?;
            (Route::Remote(Box::new(endpoint)), deadline, None)
        }
        (None, Some(policy)) => {
            let (_, policy_text) = Policy::read(&policy)?;
            let kernel = LocalKernel {
                policy_text: policy_text.clone(),
                caller: args.caller.caller()?,
                state: State::create(&args.state.path()?)?,
                program: std::env::current_exe().context("cannot find this program")?,
                relaunch: relaunch.iter().map(|&word| word.to_owned()).collect(),
            };
            (Route::Local(Arc::new(kernel)), None, Some((policy, policy_text)))
        }
        (None, None) => return Err(Error::new("give --policy or --config")),
    };
    let deadline = args.deadline.or(configured).unwrap_or(DEFAULT_DEADLINE);
    block_on(async {
        if let Some((path, text)) = policy_file {
            tokio::spawn(warn_when_edited(path, text));
        }
        crate::proxy::run(route, deadline, &args.server).await
    })
}

pub fn init(args: InitArgs) -> Result<ExitCode> {
    let state = args.state.path()?;
    let bundle = args.bundle.unwrap_or_else(|| state.join("caller"));
    let config = crate::deployment::init(&state, &bundle, &args.address, &args.caller.caller()?)?;
    say(&format!("policy:        {}", state.join(state::POLICY).display()))?;
    say(&format!(
        "kernel state:  {} (for `kernel --state`; keep it from the agent)",
        state.display()
    ))?;
    say(&format!("proxy config:  {} (for `proxy --config`)", config.display()))
}

pub fn kernel(args: KernelArgs) -> Result<ExitCode> {
    let state = State::open(&args.state.path()?).map_err(|error| error.hint("`init` makes it"))?;
    if args.local {
        block_on(crate::kernel::serve_local(&state))?;
    } else {
        let path = args.policy.unwrap_or_else(|| state.file(state::POLICY));
        let (policy, text) = load_and_warn(&path)?;
        block_on(async {
            tokio::spawn(warn_when_edited(path, text));
            crate::kernel::serve_remote(&state, policy, args.listen).await
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn check(file: &Path) -> Result<ExitCode> {
    let (policy, _) = load_and_warn(file)?;
    say(&format!("{}: valid, with {}", file.display(), counted(policy.rule_count() as u64, "rule")))
}

pub fn export(state: &Path) -> Result<ExitCode> {
    let log = Reader::open(&State::open(state)?)?;
    let mut output = io::BufWriter::new(io::stdout().lock());
    log.each(|row| still_open(writeln!(output, "{}", row.to_json()?)))?;
    still_open(output.flush())?;
    Ok(ExitCode::SUCCESS)
}

pub fn verify(state: &Path, key: Option<PathBuf>) -> Result<ExitCode> {
    let state = State::open(state)?;
    let log = Reader::open(&state)?;
    let key = keys::load_public(&key.unwrap_or_else(|| state.file(state::PUBLIC_KEY)))?;
    let mut head = Head::EMPTY;
    let walked = log.each(|row| {
        head = head.follow(&row, &key)?;
        Ok(true)
    });
    if let Err(error) = walked {
        error.report();
        return Ok(ExitCode::FAILURE);
    }
    say(&format!(
        "verified {}; the last hash is {}",
        counted(head.records, "record"),
        hex::encode(head.hash)
    ))
}

fn load_and_warn(file: &Path) -> Result<(Policy, String)> {
    let (policy, text) = Policy::read(file)?;
    for warning in policy.warnings() {
        tell("warning", format_args!("{}: {warning}", file.display()));
    }
    Ok((policy, text))
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()
        .context("cannot start the runtime")?;
    let outcome = runtime.block_on(work);
    // Dropping the runtime would wait for a read of stdin that may never return.
    runtime.shutdown_background();
    outcome
}

fn say(line: &str) -> Result<ExitCode> {
    still_open(writeln!(io::stdout(), "{}", printable(line)))?;
    Ok(ExitCode::SUCCESS)
}

/// A reader that has seen enough, like `head`, is not an error.
fn still_open(written: io::Result<()>) -> Result<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        other => other.map(|()| true).context("cannot write the output"),
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
