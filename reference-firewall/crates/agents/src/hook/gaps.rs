//! What a session's model has read without the kernel. The kernel may be away at that moment, so
//! the hook leaves a file, and tells it with the session's next question.

use std::path::PathBuf;
use std::time::Duration;

use firewall_base::error::{Context, Result};
use firewall_protocol::rpc::Gap;
use firewall_protocol::state;

use super::event::{Event, Stage};
use super::place::Place;

/// In the default state folder.
const FOLDER: &str = "session-gaps";
/// The longest that a mark can last.
const LIFETIME: Duration = Duration::from_secs(366 * 86_400);

/// Notes the gap that this event leaves, if any.
pub fn note(event: &Event, has_failed: bool) -> Result<()> {
    let gap = match event.stage {
        Stage::Start if event.fields().text(&["source"])? == Some("fork") => Gap::Fork,
        _ if has_failed && event.is_shown_regardless() => Gap::UnscreenedOutput,
        _ => return Ok(()),
    };
    let folder = state::default_path()?.join(FOLDER);
    state::create_private_folder(&folder)?;
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
        if matches!(age, Ok(Ok(age)) if age > LIFETIME) {
            // Another hook may have been quicker.
            let _ = std::fs::remove_file(entry.path());
        }
    }
    let file = file(&event.session(&Place::of(event)?), gap)?;
    std::fs::write(&file, "").context(format_args!("cannot write {}", file.display()))
}

pub fn of(session: &str) -> Vec<Gap> {
    let is_noted = |gap: &Gap| file(session, *gap).is_ok_and(|file| file.exists());
    [Gap::Fork, Gap::UnscreenedOutput].into_iter().filter(is_noted).collect()
}

/// Once the kernel has heard of them. To tell it again would do no harm.
pub fn forget(session: &str, gaps: &[Gap]) {
    gaps.iter()
        .flat_map(|gap| file(session, *gap))
        .for_each(|file| drop(std::fs::remove_file(file)));
}

fn file(session: &str, gap: Gap) -> Result<PathBuf> {
    Ok(state::default_path()?.join(FOLDER).join(format!("{}-{session}", gap.as_str_name())))
}
