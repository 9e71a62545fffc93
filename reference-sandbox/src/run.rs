//! The API by which a program runs a command in the sandbox.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::error::{CANNOT_START, Context, Error, Result};
use crate::policy::{Policy, Profile};
use crate::{cgroup, console, launch, preset};

/// Runs a program with its arguments, as `mcpeval-sandbox run` does, and returns the status to exit
/// with. If the sandbox cannot start, that is [`CANNOT_START`], and standard error says why.
///
/// Call it last in `main`, while the process has one thread: it forks, takes over the process's
/// signals and standard streams, and dies of the signal that killed the command.
///
/// ```no_run
/// use mcpeval_sandbox::{Limit, Policy};
///
/// let mut policy = Policy::default();
/// policy.allow_hosts.push("api.example.test".parse()?);
/// policy.limits.set(Limit::Memory, "2GiB")?;
/// let status = mcpeval_sandbox::run(policy, &["make".into(), "test".into()]);
/// # Ok::<(), mcpeval_sandbox::ParseError>(())
/// ```
pub fn run(policy: Policy, command: &[OsString]) -> ExitCode {
    let status = sized_for_host(policy).and_then(|mut policy| {
        let additions = preset::apply(&mut policy)?;
        launch::run(policy, additions, command)
    });
    status.map_or_else(report, launch::CommandStatus::propagate)
}

/// The policy with the default limits of its profile on this host.
pub fn sized_for_host(mut policy: Policy) -> Result<Policy> {
    if policy.profile == Profile::Dev {
        policy.limits.size_for(cgroup::capacity());
    }
    policy.limits.check().context("use these limits")?;
    Ok(policy)
}

/// Tells the user why the sandbox did not start.
pub fn report(error: Error) -> ExitCode {
    console::error(&error);
    ExitCode::from(CANNOT_START)
}
