//! Reads single values from a client's settings, as JSON or TOML.

use std::path::{Path, PathBuf};

use crate::client_file::ClientFile;
use crate::config_tree::{self, Node, Syntax};

pub struct SettingsFile {
    pub path: PathBuf,
    pub text: String,
    pub root: Node,
}

impl SettingsFile {
    /// `None` if the file is missing or does not parse. A client takes no setting from it then.
    pub fn read(path: &Path) -> Option<Self> {
        let text = ClientFile::read(path).ok()?.content.text;
        let root = config_tree::parse(&text, Syntax::of(path)).ok()?;
        Some(Self { path: path.to_owned(), text, root })
    }

    /// Those of the files that can be read, in the same order.
    pub fn read_all(paths: impl IntoIterator<Item = PathBuf>) -> Vec<Self> {
        paths.into_iter().filter_map(|path| Self::read(&path)).collect()
    }

    pub fn flag(&self, keys: &[&str]) -> Option<bool> {
        self.root.at_path(keys)?.flag(&self.text)
    }

    /// The string that these keys lead to, or each in the list that they lead to.
    pub fn texts(&self, keys: &[&str]) -> Vec<&str> {
        self.root.at_path(keys).map(Node::texts).unwrap_or_default()
    }
}
