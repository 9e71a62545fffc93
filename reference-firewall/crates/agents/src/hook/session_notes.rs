//! Small files in which one run of the hook leaves a note about a session for a later one.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use firewall_base::error::{Context, Result};
use firewall_protocol::state;

/// In the default state folder.
const FOLDER: &str = "session-gaps";
/// The longest that taint can last.
const LIFETIME: Duration = Duration::from_secs(366 * 86_400);

pub fn write(name: &str, text: &str) -> Result<()> {
    let folder = folder()?;
    let file = folder.join(name);
    if !file.exists() {
        state::create_private_folder(&folder)?;
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
            if matches!(age, Ok(Ok(age)) if age > LIFETIME) {
                // Another hook may have removed it first.
                let _ = std::fs::remove_file(entry.path());
            }
        }
    }
    std::fs::write(&file, text).context(format_args!("cannot write {}", file.display()))
}

pub fn read(name: &str) -> Option<String> {
    std::fs::read_to_string(folder().ok()?.join(name)).ok()
}

/// `None` if there is no such note.
pub fn written_at(name: &str) -> Option<SystemTime> {
    folder().ok()?.join(name).metadata().and_then(|it| it.modified()).ok()
}

/// A failure is harmless: the note is then acted on again.
pub fn remove(name: &str) {
    let _ = folder().map(|folder| std::fs::remove_file(folder.join(name)));
}

fn folder() -> Result<PathBuf> {
    Ok(state::default_path()?.join(FOLDER))
}
