//! Archives: exports of the log's oldest records, in the state folder, named for what they hold.

use std::fs::File;
use std::path::PathBuf;

use firewall_base::error::{Context, Result};
use firewall_protocol::state::{self, State};

#[derive(Clone)]
pub struct Archive {
    pub path: PathBuf,
    pub first: u64,
    pub last: u64,
}

impl Archive {
    pub fn new(state: &State, first: u64, last: u64) -> Self {
        let name = format!("records-{first:012}-{last:012}.jsonl");
        Self { path: state.file(state::ARCHIVE).join(name), first, last }
    }

    fn at(path: PathBuf) -> Option<Self> {
        let range = path.file_name()?.to_str()?.strip_prefix("records-")?.strip_suffix(".jsonl")?;
        let (first, last) = range.split_once('-')?;
        let (first, last): (u64, u64) = (first.parse().ok()?, last.parse().ok()?);
        (0 < first && first <= last && last < u64::MAX).then_some(Self { path, first, last })
    }
}

/// Oldest first.
pub fn all(state: &State) -> Result<Vec<Archive>> {
    let folder = state.file(state::ARCHIVE);
    if !folder.exists() {
        return Ok(Vec::new());
    }
    let paths = folder.read_dir().and_then(|entries| entries.map(|it| Ok(it?.path())).collect());
    let paths: Vec<PathBuf> = paths.context(format_args!("cannot read {}", folder.display()))?;
    let mut archives = Vec::from_iter(paths.into_iter().filter_map(Archive::at));
    archives.sort_by_key(|archive| archive.first);
    Ok(archives)
}

/// The right to change the archives, held until the file is closed. It waits for its turn.
pub fn lock(state: &State) -> Result<File> {
    let folder = state.file(state::ARCHIVE);
    state::create_private_folder(&folder)?;
    let locked = File::open(&folder).and_then(|folder| folder.lock().map(|()| folder));
    let locked = locked.context(format_args!("cannot lock {}", folder.display()))?;
    state.adopt(&locked);
    Ok(locked)
}
