//! Tells the user of new files that the host may run or trust.
//!
//! No mount can wait in every folder that a command might make, so one can start a repository or
//! editor settings in a subfolder.

use std::collections::BTreeSet;
use std::path::Path;

use crate::console;
use crate::host::Host;
use crate::host::protected::{Protections, Rule};
use crate::plan::Plan;
use crate::policy::Policy;
use crate::within::Within;

const MAX_NAMED: usize = 5;

pub fn report(policy: &Policy, host: &Host, plan: &Plan) {
    let changes_host = |path: &Path| plan.files.showing(path).is_some_and(|at| at.changes_host());
    if !plan.namespaces || !changes_host(&plan.workspace) {
        return;
    }
    let home = host.homes.first().map(|home| home.path.as_path());
    let Ok(now) = Protections::find(policy, &plan.workspace, home, host.git.repository(), &[])
    else {
        return;
    };
    let covered: BTreeSet<&Path> = plan.guards.covers.iter().map(|at| at.path.as_path()).collect();
    let new: BTreeSet<&Path> = (now.paths.iter())
        .filter(|protected| protected.exists && protected.rule == Rule::ReadOnly)
        .filter_map(|protected| protected.path.as_deref())
        .filter(|path| changes_host(path) && !plan.workspace.lies_in(path))
        .filter(|path| !path.ancestors().any(|above| covered.contains(above)))
        .collect();
    let shown =
        |path: &&Path| path.strip_prefix(&plan.workspace).unwrap_or(path).display().to_string();
    let mut names: Vec<String> = new.iter().take(MAX_NAMED).map(shown).collect();
    names.extend((new.len() > MAX_NAMED).then(|| format!("and {} more", new.len() - MAX_NAMED)));
    if !names.is_empty() {
        console::warning(format_args!(
            "new files that git, an editor or an agent may run or trust: {}",
            names.join(", ")
        ));
    }
}
