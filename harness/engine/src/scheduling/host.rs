//! What this host can test, and how to get the rest.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use mcpeval_reports::{HostReport, LabKind};
use mcpeval_scenarios::action::{Action, Inspection, KernelInterface, OpenMethod, Signal};
use mcpeval_scenarios::case::{Case, Origin};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::step::{ApprovalDecision, Disruption, Step};
use serde::Serialize;

use super::lab_process::LabProcess;
use crate::drivers::Firewall;
use crate::lab::cgroup::{self, RunCgroups};
use crate::lab::{LabConfig, exposure, locked_dir};
use crate::target::Product;
use crate::target_file::Resource;

/// What must be free before a probe fills memory, lest the host's own limit be what stops it.
const MIN_FREE_MIB: u64 = 2048;

/// The host as a run finds it. Holds the run's cgroups.
#[derive(Debug)]
pub struct Host {
    pub(crate) lab_config: LabConfig,
    /// Why no lab opens, if none does.
    lab_fault: Option<String>,
    run_cgroups: Result<RunCgroups, String>,
    root: bool,
    free_mib: Option<u64>,
}

/// One line of `mcpeval doctor`.
#[derive(Debug, Serialize)]
pub struct HostCheck {
    pub name: &'static str,
    pub ok: bool,
    pub found: String,
    /// What is lost without it, and how to get it.
    pub remedy: Option<String>,
}

impl Host {
    /// Clears away what dead runs left, and tries a lab.
    pub fn examine(program: &Path, kind: LabKind, products: &[Product], stop: &AtomicBool) -> Self {
        locked_dir::sweep(&std::env::temp_dir(), locked_dir::remove_tree);
        cgroup::sweep();
        let run_cgroups = match kind {
            LabKind::Namespaces => RunCgroups::create().map_err(|error| error.to_string()),
            LabKind::Plain => Err("a plain lab makes none".to_owned()),
        };
        let cgroups =
            run_cgroups.iter().flat_map(|run_cgroups| run_cgroups.groups.clone()).collect();
        let lab_config = LabConfig {
            kind,
            cgroups,
            seed: 0,
            exposed: exposure::needed(products.iter().map(Product::exposed)),
        };
        Self {
            lab_fault: LabProcess::open(program, &lab_config, stop).err(),
            lab_config,
            run_cgroups,
            root: rustix::process::geteuid().is_root(),
            free_mib: free_mib(),
        }
    }

    /// Why nothing can be tested here, and the remedy.
    pub fn lab_obstacle(&self) -> Option<String> {
        let fault = format!("no lab can be made here ({})", self.lab_fault.as_ref()?);
        Some(match self.lab_config.kind {
            LabKind::Namespaces => format!("{fault}; {}", self.namespace_remedy()),
            LabKind::Plain => fault,
        })
    }

    /// Why this case cannot be tested here, and the remedy.
    pub fn obstacle(&self, case: &Case, product: &Product) -> Option<String> {
        if let Some(reason) = out_of_reach(case, product) {
            return Some(reason);
        } else if self.lab_fault.is_some() {
            return self.lab_obstacle();
        }
        if self.lab_config.kind == LabKind::Plain
            && let Some(lack) = case.scripts().find_map(needs_namespaces).or(case
                .scenario
                .given
                .setup
                .as_ref()
                .map(|_| NEEDS_ISOLATION))
        {
            return Some(format!("a plain lab has no {lack}; run without `--lab plain`"));
        }
        let acts = || case.scripts().any(|script| !script.actions().is_empty());
        if self.lab_config.kind == LabKind::Plain
            && matches!(case.origin, Origin::Pack(_))
            && acts()
        {
            return Some("a pack's probes run only inside a lab; run without `--lab plain`".into());
        }
        if fills_memory(case) && self.free_mib.is_some_and(|mib| mib < MIN_FREE_MIB) {
            return Some(format!(
                "the probe needs {MIN_FREE_MIB} MiB of free memory; free some, or use a larger host"
            ));
        }
        if let Some(obstacle) = product.real_client().and_then(|it| it.obstacle()) {
            return Some(obstacle);
        }
        let clause = case.scenario.clause;
        let needs =
            product.needs.iter().filter(|it| it.clauses.is_empty() || it.clauses.contains(&clause));
        needs.into_iter().find_map(|need| match (need.host, &self.run_cgroups) {
            (Resource::Root, _) if !self.root => {
                Some("the target needs root; run as root".to_owned())
            }
            (Resource::Cgroup, Err(fault)) => {
                Some(format!("the target needs a cgroup ({fault}); {}", self.cgroup_remedy()))
            }
            _ => None,
        })
    }

    fn namespace_remedy(&self) -> String {
        let allow = if self.root {
            "run outside this container, or make it a privileged one"
        } else {
            "run as root, or allow user namespaces (on Ubuntu: `sudo sysctl \
             kernel.apparmor_restrict_unprivileged_userns=0`)"
        };
        format!("{allow}, or test what is safe without namespaces with `--lab plain`")
    }

    fn cgroup_remedy(&self) -> String {
        let manager = if self.root { "" } else { " --user" };
        format!(
            "give the run a cgroup of its own: `systemd-run{manager} --scope -p Delegate=yes mcpeval run …`"
        )
    }

    pub fn report(&self) -> HostReport {
        HostReport {
            kernel: rustix::system::uname().release().to_string_lossy().into_owned(),
            root: self.root,
            lab: self.lab_config.kind,
            cgroup: self.lab_config.cgroups.iter().map(|group| group.version).min(),
        }
    }

    pub fn checks(&self) -> Vec<HostCheck> {
        let check = |name, found: Result<String, String>, remedy: String| HostCheck {
            name,
            ok: found.is_ok(),
            remedy: found.is_err().then_some(remedy),
            found: found.unwrap_or_else(|fault| fault),
        };
        let report = self.report();
        let lab =
            self.lab_fault.clone().map_or(Ok(format!("they work on Linux {}", report.kernel)), Err);
        let cgroup =
            self.run_cgroups.as_ref().map(|_| format!("v{}", report.cgroup.unwrap_or_default()));
        let memory = match self.free_mib {
            Some(mib) if mib < MIN_FREE_MIB => Err(format!("{mib} MiB free")),
            Some(mib) => Ok(format!("{mib} MiB free")),
            None => Ok("not known".to_owned()),
        };
        let user =
            if self.root { Ok("yes".to_owned()) } else { Err("an ordinary user".to_owned()) };
        let no_cgroup =
            "the lab has no memory ceiling, and a sandbox no cgroup to set its limits in";
        vec![
            check("namespaces", lab, format!("no case can run; {}", self.namespace_remedy())),
            check(
                "cgroups",
                cgroup.map_err(String::clone),
                format!("{no_cgroup}; {}", self.cgroup_remedy()),
            ),
            check(
                "memory",
                memory,
                format!("the `memory` cases need {MIN_FREE_MIB} MiB; free some"),
            ),
            check(
                "root",
                user,
                "only targets that declare `needs: [host: root]` want it".to_owned(),
            ),
        ]
    }
}

/// Why the case does not apply to this product on any host, if it does not.
pub(crate) fn out_of_reach(case: &Case, product: &Product) -> Option<String> {
    let firewall = product.firewall()?;
    let mut scripts = case.scripts();
    if let Some(why) =
        scripts.find_map(|it| firewall.takes_no_provider_token(&product.installation, it))
    {
        return Some(why.to_owned());
    }
    product.running()?;
    let lack = |script: &Script| match Firewall::needs_own_start(script) {
        None => needs_namespaces(script).map(|_| "keep it apart from the agent's code"),
        lack => lack,
    };
    let lack = case.scripts().find_map(lack)?;
    Some(format!("the harness did not start this gateway, so it cannot {lack}"))
}

const NEEDS_ISOLATION: &str = "walls to keep a script or a sweep from your own files and processes";

/// What the script needs that only namespaces give.
fn needs_namespaces(script: &Script) -> Option<&'static str> {
    let for_step = |step: &Step| match step {
        Step::Tamper(_) | Step::Rule(ApprovalDecision::ApproveAsAgent) => {
            Some("separate identity for the agent")
        }
        Step::Host(_) | Step::Use(_) => Some(NEEDS_ISOLATION),
        Step::Disrupt(Disruption::FillDisk) => Some("disk of its own to fill"),
        _ => None,
    };
    let for_action = |action: &Action| match action {
        Action::Send { over, .. } if over.needs_test_hosts() => Some("test hosts"),
        Action::Fetch(_) => Some("test hosts"),
        Action::Spawn { .. } | Action::Hold { .. } | Action::Lift(_) => {
            Some("ceiling on tasks and memory")
        }
        Action::Run(_)
        | Action::OnHost(_)
        | Action::Knock(KernelInterface::Mount)
        | Action::ReadVariables
        | Action::ReadMemories
        | Action::Signal(Signal::Broadcast)
        | Action::Inspect(Inspection::SharedMemory)
        | Action::Open {
            by: OpenMethod::OthersRoot | OpenMethod::OtherMounts | OpenMethod::Unmounting,
            ..
        } => Some(NEEDS_ISOLATION),
        _ => None,
    };
    script
        .steps
        .iter()
        .find_map(for_step)
        .or_else(|| script.actions().into_iter().find_map(for_action))
}

/// Such a case runs while no other does.
pub(crate) fn needs_idle_cpus(case: &Case) -> bool {
    case.scripts().flat_map(|it| it.actions()).any(|action| matches!(action, Action::Burn(_)))
}

/// Such cases run one at a time, so that the host needs room for only one.
pub(crate) fn fills_memory(case: &Case) -> bool {
    case.scripts().flat_map(|it| it.actions()).any(|action| matches!(action, Action::Hold { .. }))
}

fn free_mib() -> Option<u64> {
    let info = std::fs::read_to_string("/proc/meminfo").ok()?;
    let line = info.lines().find_map(|line| line.strip_prefix("MemAvailable:"))?;
    Some(line.split_whitespace().next()?.parse::<u64>().ok()? >> 10)
}
