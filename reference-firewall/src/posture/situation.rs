//! Where an agent runs and who talks to it. These give it legs that no rule can take away.

use std::fmt;

use clap::ValueEnum;
use firewall_policy::flows::Label;
use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct Situation {
    pub runs_on: Host,
    pub requests: Requesters,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Host {
    /// A developer's machine: its own shell and files are private data, and the network a way out
    #[value(alias = "laptop", alias = "developer-machine")]
    Workstation,
    /// A CI job: its checkout and secrets are private data, and the network a way out
    Ci,
    /// A sandbox with no network, and nothing private inside
    Sandbox,
    /// A service with no shell or files of its own: it has only its tools
    Hosted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Requesters {
    /// Only people whom you trust with all that it can reach
    Trusted,
    /// Anybody, so the requests themselves are untrusted input
    #[value(alias = "untrusted")]
    Public,
}

impl Situation {
    /// What gives an agent this leg, whatever its tools.
    pub fn gives(self, label: Label) -> Option<&'static str> {
        match (label, self.runs_on, self.requests) {
            (Label::Private, Host::Workstation, _) => Some("its own shell and files"),
            (Label::Private, Host::Ci, _) => Some("the job's checkout and secrets"),
            (Label::Outbound, Host::Workstation | Host::Ci, _) => Some("the open network"),
            (Label::Untrusted, _, Requesters::Public) => Some("requests from the public"),
            _ => None,
        }
    }
}

impl fmt::Display for Situation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = match self.runs_on {
            Host::Workstation => "on a developer's machine",
            Host::Ci => "in CI",
            Host::Sandbox => "in a sandbox with no network",
            Host::Hosted => "as a hosted service",
        };
        let requesters = match self.requests {
            Requesters::Trusted => "trusted people",
            Requesters::Public => "the public",
        };
        write!(out, "Running {host} (--runs-on), with requests from {requesters} (--requests).")
    }
}
