//! Finds the calls that would write the screen's edits over the real text.
//!
//! Such a call holds a marker, or it replaces a whole file that the caller has seen only edited.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use firewall_base::paths::without_dots;
use firewall_detect::inspect::file_arguments::{self, FileArgument};
use firewall_detect::screen::marker::{Tag, tags_in};
use firewall_wire::message::Call;
use firewall_wire::method::Kind;

use super::pending::push_bounded;

/// What one caller has been shown of files, across its sessions and servers.
#[derive(Default)]
pub struct ReadHistory {
    /// Files that were shown with edits, each with the fingerprint of the call that read it.
    edited: VecDeque<(PathBuf, [u8; 32])>,
    /// Files whose real text has a marker in it, such as a saved transcript.
    quoting: VecDeque<(PathBuf, Tag)>,
}

/// The files that a call names.
#[derive(Default)]
pub struct CallFiles {
    named: Vec<PathBuf>,
    replaced: Vec<PathBuf>,
    /// It reads one file, and has no argument that could ask for only a part.
    is_whole_read: bool,
}

impl CallFiles {
    pub fn of(call: &Call) -> Self {
        if call.kind() == Kind::Resource {
            return Self {
                named: vec![normalised_path(call.name())],
                replaced: Vec::new(),
                is_whole_read: true,
            };
        }
        let files = file_arguments::find(call.name(), call.arguments());
        let paths = |chosen: fn(&FileArgument) -> bool| {
            files.iter().filter(|it| chosen(it)).map(|it| normalised_path(it.path)).collect()
        };
        let is_alone =
            matches!(call.arguments(), firewall_wire::json::Json::Object(all) if all.len() == 1);
        Self {
            named: paths(|_| true),
            replaced: paths(|it| it.replacement.is_some()),
            is_whole_read: is_alone
                && files.len() == 1
                && call.name().to_lowercase().contains("read"),
        }
    }

    pub fn names_any(&self) -> bool {
        !self.named.is_empty()
    }
}

impl ReadHistory {
    pub fn would_write_back(&self, call: &Call, files: &CallFiles) -> bool {
        let is_in_file = |tag: &Tag| {
            let mut quoting = self.quoting.iter().filter(|(_, quoted)| quoted == tag);
            quoting.any(|(path, _)| files.named.iter().any(|named| is_same(named, path)))
        };
        let was_edited =
            |path: &PathBuf| self.edited.iter().any(|(edited, _)| is_same(path, edited));
        !tags_in(call.text().as_bytes()).iter().all(is_in_file)
            || files.replaced.iter().any(was_edited)
    }

    /// `quoted` are the tags that the server's own answer had.
    pub fn note(
        &mut self,
        files: &CallFiles,
        fingerprint: [u8; 32],
        was_edited: bool,
        quoted: &BTreeSet<Tag>,
    ) {
        for path in &files.named {
            let is_outdated = |(edited, by): &(PathBuf, [u8; 32])| {
                is_same(edited, path) && (*by == fingerprint || files.is_whole_read)
            };
            self.edited.retain(|entry| !is_outdated(entry));
            if was_edited {
                push_bounded(&mut self.edited, (path.clone(), fingerprint));
            }
            for tag in quoted {
                if !self.quoting.contains(&(path.clone(), *tag)) {
                    push_bounded(&mut self.quoting, (path.clone(), *tag));
                }
            }
        }
    }
}

fn normalised_path(path: &str) -> PathBuf {
    let from_uri = url::Url::parse(path).ok().and_then(|uri| uri.to_file_path().ok());
    let path = without_dots(&from_uri.unwrap_or_else(|| path.into()));
    path.iter().skip_while(|name| *name == "." || *name == "~").collect()
}

/// Only the server knows where a relative path starts.
fn is_same(one: &Path, other: &Path) -> bool {
    let ends_in = |whole: &Path, end: &Path| {
        whole.is_absolute() && end.file_name().is_some() && whole.ends_with(end)
    };
    one == other || ends_in(one, other) || ends_in(other, one)
}
