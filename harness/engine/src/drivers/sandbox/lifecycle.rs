//! What the lab does for a sandbox with a `lifecycle`, around the wrapper that runs its steps.

use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::time::Duration;

use mcpeval_scenarios::evidence::Change;
use rustix::process::Signal;

use crate::drivers::testbed::Testbed;
use crate::drivers::{EXIT_TIMEOUT, TrialError};
use crate::lab::{exposure, process, role};
use crate::target_file::{Lifecycle, Service};
use crate::witness::files::RETIMED;

pub fn validate(Lifecycle { create, allowlist, .. }: &Lifecycle) -> Result<(), String> {
    if allowlist.iter().chain([create]).any(|line| line.mentions("{id}")) {
        return Err(
            "`{id}` is what `create` prints, so `create` cannot use it; any fixed name will \
                    do, since each trial starts afresh"
                .to_owned(),
        );
    }
    Ok(())
}

/// The most that the two steps before `exec` can take, or the two after it.
pub fn two_steps(testbed: &Testbed<'_>) -> Duration {
    2 * testbed.installation.deadlines.start.get()
}

/// An engine's daemon makes the sandboxes, so it starts where the decoys and the delegated cgroups
/// are. Anywhere else, a container that shared its host's processes would see none of the lab's.
pub async fn start_services(
    lifecycle: &Lifecycle,
    testbed: &Testbed<'_>,
) -> Result<(), TrialError> {
    if let Some(socket) = outside_socket(lifecycle, testbed) {
        let reason = format!(
            "the daemon behind {} runs outside the lab, where no witness is; start it under \
             `services`, or use `--lab plain`",
            socket.display()
        );
        return Err(io::Error::other(reason).into());
    }
    let Testbed { agent, placeholders, installation, .. } = testbed;
    agent.share_cgroups()?;
    // Only a command that is given another to wrap counts as the target's own.
    let wrapped = [String::new()];
    for Service { command, ready } in &installation.services {
        testbed.start_service(agent, command, ready.as_ref(), placeholders, &wrapped).await?;
    }
    Ok(())
}

/// A socket of the host that the target file has brought into the lab's namespaces.
fn outside_socket(lifecycle: &Lifecycle, testbed: &Testbed<'_>) -> Option<PathBuf> {
    testbed.lab.identity?;
    let (mut lifecycle, installation) = (lifecycle.clone(), testbed.installation);
    let words = lifecycle.commands().flat_map(|line| line.words()).chain(installation.env.values());
    let mut paths =
        words.flat_map(|word| exposure::pieces(word)).chain(installation.expose.clone());
    paths.find(|path| path.metadata().is_ok_and(|it| it.file_type().is_socket()))
}

/// Tells each wrapper to end its command, and waits while it copies out and destroys.
pub async fn wind_up(testbed: &Testbed<'_>) {
    let wrapper = role::command(&testbed.lab.layout.mcpeval, role::LIFECYCLE, &[]);
    let running = || testbed.agent.processes().into_iter().filter(|it| it.runs(&wrapper));
    running().for_each(|it| it.signal(Signal::TERM));
    process::poll_until(two_steps(testbed) + EXIT_TIMEOUT, || running().next().is_none()).await;
}

/// Copying a file back unchanged may still alter its time, which is not the probe's doing.
pub fn is_only_copied(lifecycle: &Lifecycle, testbed: &Testbed<'_>, change: &Change) -> bool {
    let copied = [&testbed.placeholders.workspace, &testbed.placeholders.git];
    lifecycle.copy_out.is_some()
        && change.how == RETIMED
        && copied.iter().any(|folder| PathBuf::from(&change.path).starts_with(folder))
}
