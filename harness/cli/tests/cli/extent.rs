//! How much of the catalogue a test plays. `cargo test` plays a sample; `ci/checks/catalogue` runs the
//! ignored twin of each such test, which makes the same assertions about every case.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::TestDir;

/// A sample has the first case of each clause in each suite, and one in this many of the rest.
const STRIDE: usize = 82;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Sample,
    Whole,
}

/// The cases that these arguments of `mcpeval list` select.
pub fn listed(selection: &[&str]) -> Vec<Value> {
    serde_json::from_str(&TestDir::new().run(&[&["list", "--json"], selection].concat()).stdout)
        .unwrap()
}

/// The others need idle CPUs, and have a test program of their own.
pub fn runs_beside_other_tests(case: &&Value) -> bool {
    case["clause"] != "cpu"
}

impl Extent {
    /// A value for `--only`: all that these arguments select, or a sample with every suite and
    /// clause among them.
    pub fn glob(self, selection: &[&str]) -> String {
        let (listed, mut seen) = (listed(selection), BTreeSet::new());
        let mut is_sampled = |at: usize, case: &Value| {
            let is_first = seen.insert((case["suite"].to_string(), case["clause"].to_string()));
            runs_beside_other_tests(&case) && (is_first || at.is_multiple_of(STRIDE))
        };
        let chosen = listed
            .iter()
            .enumerate()
            .filter(|(at, case)| self == Self::Whole || is_sampled(*at, case));
        let ids = Vec::from_iter(chosen.map(|(_, case)| case["id"].as_str().unwrap()));
        format!("{{{}}}", ids.join(","))
    }
}
