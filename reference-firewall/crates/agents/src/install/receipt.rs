//! Receipts, which let `--undo` restore a file byte for byte. They hold what unwrapping alone cannot
//! know: that `args` was an empty list, how `type` was spelled, where a key stood.
//!
//! A receipt holds only the difference between an entry as it was and as unwrapping would leave
//! it. Most entries have none, and the file's secrets are not copied.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use firewall_base::error::{Context, Error, Result};
use firewall_protocol::state;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use similar::{Algorithm, DiffTag};

use super::splice::Splicer;

const VERSION: u32 = 1;
/// An entry that differs over more characters than this is restored in meaning only.
const MAX_DIFFERENCE: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    version: u32,
    entries: Vec<Correction>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Correction {
    path: Vec<String>,
    /// The length and digest of the text that it applies to, which begins at the entry's name.
    length: usize,
    sha256: String,
    /// Each is a start and an end in that text, and the original text of that range.
    edits: Vec<(usize, usize, String)>,
}

impl Receipt {
    /// Where the receipt for a client's file is kept.
    pub fn path(file: &Path) -> Result<PathBuf> {
        let name = hex::encode(Sha256::digest(file.as_os_str().as_bytes()));
        Ok(state::default_path()?.join("receipts").join(name).with_extension("json"))
    }

    pub fn read(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let receipt =
            serde_json::from_str::<Self>(&firewall_base::text_file::read_text(path)?).ok();
        receipt.filter(|receipt| receipt.version == VERSION).ok_or_else(|| {
            Error::new(format!("{} is not a receipt of version {VERSION}", path.display())).hint(
                "remove it; --undo then restores each entry's meaning, but maybe not its layout",
            )
        })
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let doing = format!("cannot write {}", path.display());
        if self.entries.is_empty() {
            return std::fs::remove_file(path).context(doing);
        }
        let folder = path.parent().unwrap_or(path);
        state::create_private_folder(folder)?;
        let temporary = tempfile::NamedTempFile::new_in(folder).context(&doing)?;
        serde_json::to_writer(&temporary, &Self { version: VERSION, ..self.clone() })
            .context(&doing)?;
        temporary.persist(path).map(drop).context(&doing)
    }

    /// Records how to get `original` from `unwrapped`. Both run from the entry's name to that of the
    /// next entry.
    pub fn record(&mut self, path: &[String], original: &str, unwrapped: &str) {
        self.remove(path);
        let shared = |a: char, b: char| (a == b).then_some(a.len_utf8());
        let tail: usize = original
            .chars()
            .rev()
            .zip(unwrapped.chars().rev())
            .map_while(|(a, b)| shared(a, b))
            .sum();
        let head = |text: &str| -> Vec<char> {
            text.get(..text.len() - tail)
                .unwrap_or_default()
                .chars()
                .take(MAX_DIFFERENCE + 1)
                .collect()
        };
        let (old, new) = (head(unwrapped), head(original));
        if original == unwrapped || old.len().max(new.len()) > MAX_DIFFERENCE {
            return;
        }
        let offset = |count| old.iter().take(count).map(|it| it.len_utf8()).sum();
        let changes = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        let edits = changes.iter().map(|it| it.as_tag_tuple()).filter(|it| it.0 != DiffTag::Equal);
        let edits = edits.map(|(_, old, put)| {
            (offset(old.start), offset(old.end), new.get(put).unwrap_or_default().iter().collect())
        });
        let (length, sha256) = (offset(old.len()), digest(&String::from_iter(&old)));
        self.entries.push(Correction {
            path: path.to_vec(),
            length,
            sha256,
            edits: edits.collect(),
        });
    }

    /// Corrects the unwrapped entry whose name is at `start`, unless that part has been edited.
    pub fn apply(&self, path: &[String], start: usize, splicer: &mut Splicer) {
        let Some(correction) = self.entries.iter().find(|it| it.path == path) else { return };
        if digest(splicer.raw(start..start.saturating_add(correction.length))) == correction.sha256
        {
            for (from, to, text) in &correction.edits {
                splicer
                    .replace(start.saturating_add(*from)..start.saturating_add(*to), text.clone());
            }
        }
    }

    pub fn remove(&mut self, path: &[String]) {
        self.entries.retain(|correction| correction.path != path);
    }
}

fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
