//! Taint that the kernel has yet to learn of: a session's model has read something that the kernel
//! did not see, which the protocol calls a `Gap`.
//!
//! The kernel may be unreachable at that moment, so the hook writes an empty file, and reports it
//! with the session's next request.

use std::path::PathBuf;
use std::time::Duration;

use firewall_base::error::{Context, Result};
use firewall_protocol::rpc::Gap;
use firewall_protocol::state;

use super::folders::Folders;
use super::session;
use crate::adapter::event::{Event, Stage};

/// In the default state folder.
const FOLDER: &str = "session-gaps";
/// The longest that taint can last.
const LIFETIME: Duration = Duration::from_secs(366 * 86_400);

/// Records the taint that this event causes, if any. `has_failed` says that the hook could not
/// finish checking it.
pub fn record(event: &Event, has_failed: bool) -> Result<()> {
    let gap = match event.stage {
        Stage::SessionStart if event.fields().text(&["source"])? == Some("fork") => Gap::Fork,
        _ if has_failed && event.output_may_bypass_hook() => Gap::UnscreenedOutput,
        _ => return Ok(()),
    };
    let folder = state::default_path()?.join(FOLDER);
    state::create_private_folder(&folder)?;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
        if matches!(age, Ok(Ok(age)) if age > LIFETIME) {
            // Another hook may have removed it first.
            let _ = std::fs::remove_file(entry.path());
        }
    }
    let file = file(&session::id(event, &Folders::of(event)?), gap)?;
    std::fs::write(&file, "").context(format_args!("cannot write {}", file.display()))
}

pub(super) fn load(session: &str) -> Vec<Gap> {
    let is_recorded = |gap: &Gap| file(session, *gap).is_ok_and(|file| file.exists());
    [Gap::Fork, Gap::UnscreenedOutput].into_iter().filter(is_recorded).collect()
}

/// Call this once the kernel has been told. A failure is harmless: the kernel is then told again.
pub(super) fn clear(session: &str, gaps: &[Gap]) {
    gaps.iter()
        .flat_map(|gap| file(session, *gap))
        .for_each(|file| drop(std::fs::remove_file(file)));
}

fn file(session: &str, gap: Gap) -> Result<PathBuf> {
    Ok(state::default_path()?.join(FOLDER).join(format!("{}-{session}", gap.as_str_name())))
}
