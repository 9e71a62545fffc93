//! What was found, and where. A finding never quotes the text, which a model might then obey.

use std::fmt;
use std::path::PathBuf;

use firewall_base::error::printable;
use serde::Serialize;

use super::role::Role;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub file: PathBuf,
    pub line: usize,
    pub role: Role,
    pub kind: Kind,
    pub form: &'static str,
    pub cover: Cover,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Instructions,
    Hidden,
    Credentials,
    Code,
}

/// What keeps a reader from seeing it, or makes it run unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cover {
    None,
    Comment,
    FrontMatter,
    Encoding,
    Loading,
}

/// A finding within one text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    /// In bytes.
    pub at: usize,
    pub kind: Kind,
    pub form: &'static str,
    pub cover: Cover,
}

impl Hit {
    pub fn new(at: usize, kind: Kind, form: &'static str) -> Self {
        Self { at, kind, form, cover: Cover::None }
    }

    pub fn under(self, cover: Cover) -> Self {
        Self { cover, ..self }
    }
}

impl Finding {
    pub fn message(&self) -> String {
        let what = match self.kind {
            Kind::Instructions => "planted instructions",
            Kind::Hidden => "hidden characters",
            Kind::Credentials => "a credential",
            Kind::Code => "dangerous code",
        };
        let cover = match self.cover {
            Cover::None => "",
            Cover::Comment => " in text that is not displayed",
            Cover::FrontMatter => " in the front matter",
            Cover::Encoding => " in encoded text",
            Cover::Loading => " in a command that the client runs by itself",
        };
        [what, cover].concat()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = printable(&self.file.to_string_lossy());
        write!(out, "{file}:{}: {} ({})", self.line, self.message(), self.form)
    }
}
