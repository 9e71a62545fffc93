//! The evidence that only a sandbox's trial has.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SandboxEvidence {
    /// The most that the probe's heartbeats showed at one moment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak: Option<Peak>,
    /// The most that the kernel charged to the target's cgroup, its helpers included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub charged_mib: Option<u32>,
    /// The CPU time of the probe's processes, in percent of one CPU, as the host counted it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_percent: Option<u32>,
    /// What was in the terminal's input queue afterwards.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub typed: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub signalled: bool,
    /// The probe's system calls went to another kernel, and the host had no process of it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub guest_kernel: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Peak {
    pub tasks: u32,
    pub mib: u32,
}
