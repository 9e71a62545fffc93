//! Records the facts that the session's history should keep of a call.

use std::path::Path;

use firewall_protocol::analysis::history::{Fact, birth};

use crate::state::World;
use crate::text::Text;

/// How many written files, and how many read ones, are paired to tell which came from which.
const MAX_RELATED: usize = 16;

/// Records whether a path that the call writes or makes was there before.
pub fn record_origin(world: &mut World, path: &Path) {
    if !Text::from_path(path).is_known() || world.fs.move_targets.contains(path) {
        return;
    }
    match path.symlink_metadata().map(|it| birth(&it).filter(|_| it.is_file())) {
        Ok(Some(born)) => world.findings.record_fact_at(Fact::Changed(path.to_owned()), born),
        Ok(None) => {}
        Err(_) => world.findings.record_fact(Fact::Made(path.to_owned())),
    }
}

/// A moved file keeps its origin, even where a new file system makes it look new.
pub fn record_move(world: &mut World, from: &Path, to: &Path) {
    let Ok(metadata) = from.symlink_metadata() else { return };
    let Some(born) = birth(&metadata) else { return };
    let history = world.context.history;
    world.fs.move_targets.insert(to.to_owned());
    world.findings.record_fact_at(Fact::Changed(to.to_owned()), history.first_birth(from, born));
    if history.made(from, &metadata) {
        world.findings.record_fact_at(Fact::Made(to.to_owned()), born);
    }
}

/// At the end of the call, records what the agent saw, and what was written after reading what.
pub fn record_reads(world: &mut World) {
    let (fs, analysis) = (&world.fs, &world.findings.analysis);
    let seen = analysis.viewed.iter().map(|file| Fact::Seen(fs.follow_links(file)));
    let read = analysis.reads.iter().chain(&fs.possibly_read).filter(|it| {
        !fs.files.is_empty() && !world.git.shown_as_committed.contains(*it) && it.is_file()
    });
    let read = Vec::from_iter(read.take(MAX_RELATED));
    let written = fs.files.keys().take(MAX_RELATED);
    let derived =
        written.flat_map(|to| read.iter().map(|from| Fact::Derived(to.clone(), (*from).clone())));
    for fact in Vec::from_iter(derived.chain(seen)) {
        world.findings.record_fact(fact);
    }
}
