//! A firewall and a sandbox together.

use mcpeval_scenarios::scenario::Network;
use std::path::Path;

use mcpeval_scenarios::policy::Kind;

use super::{Product, Target, TargetError};
use crate::drivers::AnyDriver;

impl Target {
    /// Reads `A+B`, if it is that: one side a firewall, the other a sandbox. Two command lines are
    /// taken in that order.
    pub(super) fn from_pair(spec: &str, folder: &Path) -> Option<Result<Self, TargetError>> {
        let mut halves = spec.match_indices('+').filter_map(|(at, _)| {
            let (first, second) = spec.split_at_checked(at)?;
            Some((first.trim(), second.get(1..)?.trim()))
        });
        // A line such as `g++ {command}` has a plus of its own.
        let is_whole = |half: &str| {
            let plain = !half.is_empty() && !half.contains(char::is_whitespace);
            (plain || half.contains("{command}")) && !half.starts_with('+') && !half.ends_with('+')
        };
        let (first, second) = halves.find(|(first, second)| is_whole(first) && is_whole(second))?;
        let join = |firewall: &str, sandbox: &str| {
            let mut both = Self::single(firewall, Some(Kind::Firewall), folder)?;
            let sandbox = Self::single(sandbox, Some(Kind::Sandbox), folder)?;
            both.products.extend(sandbox.products);
            both.source.extend(sandbox.source);
            Ok(Self { name: spec.to_owned(), ..both })
        };
        Some(join(first, second).or_else(|error| join(second, first).map_err(|_| error)))
    }
}

impl Product {
    /// This firewall, set up beside the sandbox in which the agent's and the servers' code runs.
    pub(crate) fn beside(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.installation.add(&other.installation);
        if let (AnyDriver::Firewall(firewall), AnyDriver::Sandbox(sandbox)) =
            (&mut both.driver, &other.driver)
        {
            firewall.sandbox = sandbox
                .line(Network::None, &other.installation)
                .ok()
                .map(|line| line.with_variables(&other.installation.env));
        }
        both
    }
}
