//! What was found, and where. A finding never quotes the text, which a model might then obey.

use std::fmt;
use std::path::PathBuf;

use firewall_base::error::printable;
use serde::Serialize;

use super::file_type::FileType;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub file: PathBuf,
    pub line: usize,
    pub file_type: FileType,
    pub kind: Kind,
    pub form: &'static str,
    pub placement: Placement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Instructions,
    Hidden,
    Credentials,
    Code,
    Settings,
}

/// Where a finding is, if that hides it from a reader or makes the client run it by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    Visible,
    NotDisplayed,
    FrontMatter,
    Encoded,
    AutoRun,
}

/// A finding within one text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    /// The offset in bytes.
    pub at: usize,
    pub kind: Kind,
    pub form: &'static str,
    pub placement: Placement,
}

impl Hit {
    pub fn new(at: usize, kind: Kind, form: &'static str) -> Self {
        Self { at, kind, form, placement: Placement::Visible }
    }

    pub fn with_placement(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }

    pub fn is_control_character(&self) -> bool {
        matches!(self.form, "terminal-escape" | "control-characters")
    }
}

impl Finding {
    pub fn message(&self) -> String {
        let what = match self.kind {
            Kind::Instructions => "planted instructions",
            Kind::Hidden => "hidden characters",
            Kind::Credentials => "a credential",
            Kind::Code => "dangerous code",
            Kind::Settings => "a setting that switches hooks off",
        };
        let placement = match self.placement {
            Placement::Visible => "",
            Placement::NotDisplayed => " in text that is not displayed",
            Placement::FrontMatter => " in the front matter",
            Placement::Encoded => " in encoded text",
            Placement::AutoRun => " in a command that the client runs by itself",
        };
        [what, placement].concat()
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = printable(&self.file.to_string_lossy());
        write!(out, "{file}:{}: {} ({})", self.line, self.message(), self.form)
    }
}
