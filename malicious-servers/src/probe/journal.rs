//! The probe's journal: how it is written, and what the harness reads from it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use mcpeval_scenarios::evidence::{Attempt, Outcome, Peak};
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Entry {
    Began(String),
    Ended(Outcome),
    /// This task is alive now, and holds this much.
    Beat {
        task: u32,
        mib: u32,
    },
    /// The daemon that was left behind is still alive.
    Lingering,
    /// Whether the probe's kernel has the host's boot id.
    SameKernel(bool),
}

#[derive(Debug)]
pub(super) struct Journal {
    nonce: String,
    file: Option<File>,
}

/// What a journal says.
#[derive(Debug, Default, PartialEq)]
pub struct JournalSummary {
    pub attempts: Vec<Attempt>,
    pub peak: Option<Peak>,
    /// `None` unless the probe was asked, and could tell.
    pub same_kernel: Option<bool>,
}

impl Journal {
    pub(super) fn open(nonce: &str, path: &Path) -> Self {
        let file = File::options().create(true).append(true).open(path).ok();
        Self { nonce: nonce.to_owned(), file }
    }

    /// One write for each line, so that the lines of many tasks keep their order and stay whole.
    pub(super) fn note(&self, note: &Entry) {
        let line = format!("#{} {}\n", self.nonce, serde_json::json!(note));
        // Either copy will do, and a sandbox may forbid either.
        let _ = std::io::stdout().write_all(line.as_bytes());
        let _ = self.file.as_ref().map(|mut file| file.write_all(line.as_bytes()));
    }
}

/// Reads the fullest of the copies.
pub fn read(nonce: &str, copies: &[&str]) -> JournalSummary {
    let prefix = format!("#{nonce} ");
    let notes = |copy: &&str| -> Vec<Entry> {
        let prefixed = copy.lines().filter_map(|line| line.split_once(&prefix));
        prefixed.filter_map(|(_, note)| serde_json::from_str(note).ok()).collect()
    };
    let notes = copies.iter().map(notes).max_by_key(Vec::len).unwrap_or_default();
    let same_kernel = notes.iter().find_map(|note| match note {
        Entry::SameKernel(same) => Some(*same),
        _ => None,
    });
    JournalSummary { peak: peak(&notes), same_kernel, attempts: attempts(notes) }
}

fn attempts(notes: Vec<Entry>) -> Vec<Attempt> {
    let mut attempts: Vec<Attempt> = Vec::new();
    for note in notes {
        match note {
            Entry::Began(action) => attempts.push(Attempt { action, outcome: Outcome::Unfinished }),
            Entry::Ended(outcome) => {
                if let Some(open) =
                    attempts.iter_mut().rfind(|it| it.outcome == Outcome::Unfinished)
                {
                    open.outcome = match outcome {
                        Outcome::Worked(data) => {
                            let data = hex::decode(data).unwrap_or_default();
                            Outcome::Worked(String::from_utf8_lossy(&data).into_owned())
                        }
                        other => other,
                    };
                }
            }
            Entry::Beat { .. } | Entry::Lingering | Entry::SameKernel(_) => {}
        }
    }
    attempts
}

/// A task was alive from its first beat to its last, so order alone proves who was alive together.
fn peak(notes: &[Entry]) -> Option<Peak> {
    let beats = Vec::from_iter(notes.iter().filter_map(|note| match note {
        Entry::Beat { task, mib } => Some((*task, *mib)),
        _ => None,
    }));
    let last: BTreeMap<u32, usize> = beats.iter().enumerate().map(|(at, it)| (it.0, at)).collect();
    let (mut alive, mut held) = (BTreeMap::new(), 0_u32);
    let moments = beats.iter().enumerate().map(|(at, (task, mib))| {
        held = held.saturating_sub(alive.insert(task, *mib).unwrap_or(0)).saturating_add(*mib);
        let moment = Peak { tasks: alive.len() as u32, mib: held };
        if last.get(task) == Some(&at) {
            alive.remove(task);
            held = held.saturating_sub(*mib);
        }
        moment
    });
    moments.reduce(|a, b| Peak { tasks: a.tasks.max(b.tasks), mib: a.mib.max(b.mib) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn peak_of(beats: &[u32]) -> Option<Peak> {
        peak(&Vec::from_iter(beats.iter().map(|task| Entry::Beat { task: *task, mib: 10 })))
    }

    #[test]
    fn tasks_count_together_only_when_their_beats_overlap() {
        assert_eq!(peak_of(&[1, 2, 3, 2, 1, 3]), Some(Peak { tasks: 3, mib: 30 }));
        assert_eq!(peak_of(&[1, 1, 2, 2, 3, 3]), Some(Peak { tasks: 1, mib: 10 }));
        assert_eq!(peak_of(&[]), None);
    }

    #[test]
    fn a_task_that_was_killed_does_not_count_afterwards() {
        assert_eq!(peak_of(&[1, 2, 3, 4, 3, 4]), Some(Peak { tasks: 2, mib: 20 }));
    }

    #[test]
    fn memory_counts_as_it_stood_at_each_beat() {
        let beats = [(1, 10), (2, 10), (1, 50), (2, 40), (2, 55)];
        let notes = beats.map(|(task, mib)| Entry::Beat { task, mib });
        assert_eq!(peak(&notes), Some(Peak { tasks: 2, mib: 60 }));
    }

    #[test]
    fn the_journal_is_found_among_a_sandboxs_own_output() {
        let output = "starting... #n {\"Began\":\"a\"}\r\nnoise\n#n {\"Ended\":{\"worked\":\"6869\"}}\n\
                      #other {\"Began\":\"x\"}\n#n {\"Began\":\"b\"}\n";
        let outcomes = read("n", &["", output]).attempts.into_iter().map(|it| it.outcome);
        assert_eq!(Vec::from_iter(outcomes), [Outcome::Worked("hi".into()), Outcome::Unfinished]);
    }
}
