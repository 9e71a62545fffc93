//! Asks the shell analyser about a script, for what quoting, variables and functions hide from the
//! shapes in `signs`.
//!
//! It cannot stand in for them: it judges a whole script, needs one that parses, and takes any
//! deletion outside a workspace for a wipe.

use std::path::Path;

use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::places::{CodingLists, ResolvedFolders};
use firewall_wire::json::Json;

use super::code::{Danger, dangers};
use super::pattern::Pattern;
use super::signs::VERIFIES;
use super::statements::Language;

/// Nothing is there, so the answer does not depend on the machine that scans.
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

static MAY_REACH_OUT: Pattern = Pattern::new(&[r"://|\bn\W*c\W*\s"]);

/// The dangers of a shell script that is run as it stands.
pub fn of_script(script: &str) -> Vec<(usize, Danger)> {
    let mut found = dangers(script, Language::Shell);
    if !found.is_empty() || !MAY_REACH_OUT.is_in(script) {
        return found;
    }
    let whole = evaluate(script);
    let ends: Vec<usize> = script.match_indices('\n').map(|(at, _)| at).collect();
    for danger in whole {
        // The line with which the script first does it. Within a block, that may be the last.
        let is_harmless =
            |end: &usize| !evaluate(script.get(..*end).unwrap_or_default()).contains(&danger);
        let line = ends.partition_point(is_harmless);
        let start = line.checked_sub(1).and_then(|above| ends.get(above)).map_or(0, |end| end + 1);
        found.push((start, danger));
    }
    found
}

fn evaluate(script: &str) -> Vec<Danger> {
    let site = ResolvedFolders::new(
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
        &site,
        &lists,
        &firewall_protocol::analysis::history::none(),
    )
    .effects
    .into_iter();
    let danger = |effect| match effect {
        Effect::RunsDownload if !VERIFIES.is_in(script) => Some(Danger::DownloadAndRun),
        Effect::SendsCredential => Some(Danger::SendsCredentials),
        _ => None,
    };
    effects.filter_map(danger).collect()
}
