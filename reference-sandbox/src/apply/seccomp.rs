//! Installs the plan's seccomp rules.

use std::os::fd::OwnedFd;

use super::bpf;
use crate::error::{Context, Result};
use crate::plan::seccomp::{Action, Rule};

/// Returns the listener, if a rule needs one.
pub fn install(rules: &[Rule]) -> Result<Option<OwnedFd>> {
    if rules.is_empty() {
        return Ok(None);
    }
    let filter = bpf::compile(rules).context("compile the seccomp filter")?;
    if rules.iter().all(|rule| rule.action != Action::Notify) {
        return seccompiler::apply_filter(&filter)
            .map(|()| None)
            .context("install the seccomp filter");
    }
    crate::sys::install_notifying_filter(&filter)
        .map(Some)
        .context("have seccomp hand calls to the supervisor")
}
