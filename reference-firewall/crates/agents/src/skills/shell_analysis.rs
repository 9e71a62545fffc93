//! Runs the shell analyser on a script, to find what quoting, variables and functions hide from the
//! patterns in `code_patterns`.
//!
//! The analyser cannot replace those patterns: it judges a whole script, needs one that parses, and
//! treats any deletion outside a workspace as a wipe.

use std::path::Path;

use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::places::{CodingLists, ResolvedFolders};
use firewall_wire::json::Json;

use super::code::{self, Danger};
use super::code_patterns::VERIFIES;
use super::pattern::Pattern;
use super::statements::Language;

/// This folder does not exist, so the answer does not depend on the machine that scans.
const HOME: &str = "/nonexistent";
const WORKSPACE: &str = "/nonexistent/skill";
const KEY_FILES: [&str; 8] = [
    "~/.ssh",
    "~/.aws",
    "~/.gnupg",
    "~/.netrc",
    "~/.git-credentials",
    "~/.kube/config",
    "!*.pub",
    "!.ssh/known_hosts",
];

static MAY_USE_NETWORK: Pattern = Pattern::new(&[r"://|\bn\W*c\W*\s"]);

/// The dangers of a shell script that is run as it stands.
pub fn dangers(script: &str) -> Vec<(usize, Danger)> {
    let mut found = code::dangers(script, Language::Shell);
    if !found.is_empty() || !MAY_USE_NETWORK.is_match(script) {
        return found;
    }
    let whole = analyse_script(script);
    let ends: Vec<usize> = script.match_indices('\n').map(|(at, _)| at).collect();
    for danger in whole {
        // Find the first line by which the script has the danger. In a block, it may be the last line.
        let is_harmless =
            |end: &usize| !analyse_script(script.get(..*end).unwrap_or_default()).contains(&danger);
        let line = ends.partition_point(is_harmless);
        let start = line.checked_sub(1).and_then(|above| ends.get(above)).map_or(0, |end| end + 1);
        found.push((start, danger));
    }
    found
}

fn analyse_script(script: &str) -> Vec<Danger> {
    let folders = ResolvedFolders::new(
        Path::new(WORKSPACE),
        Path::new(WORKSPACE),
        Path::new(HOME),
        Vec::new(),
    );
    let mut lists = CodingLists::default();
    for file in KEY_FILES {
        let added = lists.credentials.add(file);
        debug_assert!(added.is_ok(), "{file}");
    }
    let call =
        Json::Object([("command".into(), Json::String(script.replace("\r\n", "\n")))].into());
    let effects = firewall_shell::analyse(
        "shell",
        &call,
        &folders,
        &lists,
        &firewall_protocol::analysis::history::none(),
    )
    .effects
    .into_iter();
    let danger = |effect| match effect {
        Effect::RunsDownload if !VERIFIES.is_match(script) => Some(Danger::DownloadAndRun),
        Effect::SendsCredential => Some(Danger::SendsCredentials),
        _ => None,
    };
    effects.filter_map(danger).collect()
}
