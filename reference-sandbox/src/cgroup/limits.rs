//! Writes a limit into a cgroup of either version.

use std::error::Error as _;
use std::path::Path;
use std::{fs, io};

use cgroups_rs::MaxValue;
use cgroups_rs::cpu::CpuController;
use cgroups_rs::memory::{MemController, SetMemory};
use cgroups_rs::pid::PidController;

use super::{Controller, Version};
use crate::error::{Context, Error, Result};
use crate::policy::Limit;

const CPU_PERIOD_MICROSECONDS: i64 = 100_000;

/// The default share on v1, which v2 calls a weight of 100.
const DEFAULT_SHARES: u64 = 1024;

pub fn governed_by(controller: Controller) -> &'static [Limit] {
    match controller {
        Controller::Pids => &[Limit::Tasks],
        Controller::Memory => &[Limit::Memory, Limit::MemoryHigh],
        Controller::Cpu => &[Limit::Cpu, Limit::CpuWeight],
    }
}

pub fn set(cgroup: &Path, version: Version, limit: Limit, value: u64) -> Result<()> {
    let (path, v2) = (cgroup.to_owned(), version == Version::V2);
    let signed = i64::try_from(value).context("express the limit")?;
    let written = match limit {
        Limit::Tasks => PidController::new(path, v2).set_pid_max(MaxValue::Value(signed)),
        Limit::Memory => MemController::new(path, v2).set_limit(signed),
        Limit::MemoryHigh if v2 => MemController::new(path, v2).set_mem(SetMemory {
            high: Some(MaxValue::Value(signed)),
            low: None,
            min: None,
            max: None,
        }),
        Limit::Cpu => {
            let quota = signed * CPU_PERIOD_MICROSECONDS / 100;
            let period = CPU_PERIOD_MICROSECONDS.unsigned_abs();
            CpuController::new(path, v2)
                .set_cfs_quota_and_period(Some(quota), Some(period))
                // v1 refuses a quota above an ancestor's, which then binds more tightly anyway.
                .or_else(|error| if !v2 && is_invalid(&error) { Ok(()) } else { Err(error) })
        }
        Limit::CpuWeight => {
            let shares = if v2 { value } else { value * DEFAULT_SHARES / 100 };
            CpuController::new(path, v2).set_shares(shares)
        }
        Limit::MemoryHigh | Limit::Scratch => {
            return Err(Error::new(format!("{version} has no such limit")));
        }
    };
    written.context(format_args!("set it in {version}"))
}

/// Keeps swap from stretching the memory limit. False if the host has swap that goes uncounted.
pub fn count_swap(cgroup: &Path, version: Version, memory: u64) -> bool {
    let controller = MemController::new(cgroup.into(), version == Version::V2);
    // v1 limits memory and swap together, and v2 limits swap alone.
    let allowance = match version {
        Version::V1 => i64::try_from(memory).unwrap_or(0),
        Version::V2 => 0,
    };
    controller.set_memswap_limit(allowance).is_ok()
        || fs::read_to_string("/proc/swaps").unwrap_or_default().lines().count() <= 1
}

fn is_invalid(error: &cgroups_rs::error::Error) -> bool {
    let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
    cause.is_some_and(|cause| cause.raw_os_error() == Some(libc::EINVAL))
}
