//! A process keeps the policy that it started with, so that whoever can edit the file cannot
//! loosen a running firewall. The person who edits it must not be left guessing.

use std::path::PathBuf;
use std::time::Duration;

use crate::error::tell;
use crate::yaml::read_text;

const POLL: Duration = Duration::from_secs(2);

/// Warns once, when the file no longer holds the text in force.
pub async fn warn_when_edited(path: PathBuf, in_force: String) {
    let mut checked = None;
    loop {
        tokio::time::sleep(POLL).await;
        let metadata = match path.metadata() {
            // A pipe can be read only once.
            Ok(metadata) if !metadata.is_file() => return,
            Ok(metadata) => metadata,
            Err(_) => continue,
        };
        let modified = metadata.modified().ok();
        if modified != checked && read_text(&path).is_ok_and(|text| text != in_force) {
            let path = path.display();
            return tell(
                "warning",
                format_args!("{path} has changed; the old policy stays in force until a restart"),
            );
        }
        checked = modified;
    }
}
