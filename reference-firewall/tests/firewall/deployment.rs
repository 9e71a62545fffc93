//! A running kernel with its bundles: a caller's in `bundle`, and an approver's for each pool.

use std::net::TcpListener;
use std::ops::Deref;
use std::sync::atomic::{AtomicU8, Ordering};

use rustix::process::Signal;
use serde_json::Value;

use crate::fixture::{NO_HURRY, Process, Proxy, Site, eventually};

pub struct Deployment {
    pub kernel: Option<Process>,
    pub address: String,
    site: Site,
}

/// On a loopback address of its own, so that no other test takes the port during a restart.
pub fn free_address() -> String {
    static NEXT: AtomicU8 = AtomicU8::new(1);
    let host = format!("127.0.1.{}:0", NEXT.fetch_add(1, Ordering::Relaxed));
    TcpListener::bind(host).unwrap().local_addr().unwrap().to_string()
}

impl Deployment {
    pub fn new(policy: &str) -> Self {
        let mut deployment = Self::stopped(policy);
        deployment.restart();
        deployment
    }

    pub fn stopped(policy: &str) -> Self {
        let (site, address) = (Site::new(), free_address());
        site.write("policy.yaml", policy);
        for holder in [
            "bundle --agent bot",
            "finance --approver of-finance --pool finance",
            "legal --approver of-legal --pool legal",
        ] {
            site.succeed(&format!("init --state state --address {address} --bundle {holder}"));
        }
        Self { kernel: None, address, site }
    }

    /// Kills the kernel, and starts another.
    pub fn restart(&mut self) {
        self.kernel = None;
        self.kernel = Some(self.site.kernel("state", &self.address).0);
    }

    /// Returns once the kernel has taken the policy, or turned it down.
    pub fn reload(&self, policy: &str) {
        let reloads = || self.read("kernel.log").matches("\npolicy: ").count();
        let before = reloads();
        self.write("policy.yaml", policy);
        self.kernel.as_ref().unwrap().signal(Signal::HUP);
        eventually(|| (reloads() > before).then_some(()));
    }

    pub fn caller(&self) -> Proxy {
        self.proxy(&format!("--config bundle/proxy.yaml {NO_HURRY}"))
    }

    pub fn pending(&self, pool: &str) -> Vec<Value> {
        let listed = self.succeed(&format!("approvals list --json --config {pool}/approver.yaml"));
        listed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The id of the first call to wait for a pool.
    pub fn held(&self, pool: &str) -> String {
        eventually(|| Some(self.pending(pool).first()?["id"].as_str()?.to_owned()))
    }

    pub fn vote(&self, verb: &str, id: &str, pool: &str) -> i32 {
        self.run(&format!("approvals {verb} {id} --config {pool}/approver.yaml")).0
    }
}

impl Deref for Deployment {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}
