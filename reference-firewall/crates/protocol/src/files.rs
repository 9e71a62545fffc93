//! The limit on open files, which a process with many callers soon reaches.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// Enough for every connection, and for the connections and pipes that serve it.
const WANTED_FILES: u64 = 16_384;

pub fn raise_file_limit() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.map_or(WANTED_FILES, |maximum| maximum.min(WANTED_FILES));
    if limit.current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), ..limit });
    }
}
