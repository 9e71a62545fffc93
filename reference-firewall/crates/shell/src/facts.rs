//! What the session's history should keep of a call.

use std::path::Path;

use firewall_protocol::analysis::history::{Fact, birth};

use crate::machine::Machine;
use crate::marks::is_known;

/// Of the files that a call writes, and of those that it reads, for telling which came from which.
const MAX_RELATED: usize = 16;

impl Machine<'_> {
    /// For a path that the call gives content to, or makes.
    pub fn note_origin(&mut self, path: &Path) {
        if !is_known(&path.to_string_lossy()) || self.arrivals.contains(path) {
            return;
        }
        match path.symlink_metadata().map(|it| birth(&it).filter(|_| it.is_file())) {
            Ok(Some(born)) => self.conduct.learn_as_of(Fact::Changed(path.to_owned()), born),
            Ok(None) => {}
            Err(_) => self.conduct.learn(Fact::Made(path.to_owned())),
        }
    }

    /// What is moved stays whoever's it was, even where a new file system makes it look new.
    pub fn note_move(&mut self, from: &Path, to: &Path) {
        let Some((metadata, born)) =
            from.symlink_metadata().ok().and_then(|it| birth(&it).map(|born| (it, born)))
        else {
            return;
        };
        self.arrivals.insert(to.to_owned());
        self.conduct
            .learn_as_of(Fact::Changed(to.to_owned()), self.history.first_birth(from, born));
        if self.history.made(from, &metadata) {
            self.conduct.learn_as_of(Fact::Made(to.to_owned()), born);
        }
    }

    /// At the end of the call.
    pub fn note_reads(&mut self) {
        let seen =
            Vec::from_iter(self.conduct.viewed.iter().map(|file| Fact::Seen(self.followed(file))));
        let read = self.conduct.reads.iter().chain(&self.mentioned);
        let read = Vec::from_iter(
            read.filter(|it| {
                !self.files.is_empty() && !self.recalled.contains(*it) && it.is_file()
            })
            .take(MAX_RELATED),
        );
        let written = self.files.keys().take(MAX_RELATED);
        let derived = written
            .flat_map(|to| read.iter().map(|from| Fact::Derived(to.clone(), (*from).clone())));
        for fact in derived.chain(seen).collect::<Vec<_>>() {
            self.conduct.learn(fact);
        }
    }
}
