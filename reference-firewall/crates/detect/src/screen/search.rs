//! The screen's searches on plain text, for a caller that knows a document's layout and rates each
//! finding itself.

pub use super::hidden::find as hidden;
pub use super::instruction_forms::{Expansion, Form};
use super::instructions::BUILT_IN;
pub use super::instructions::PhraseSet;
use super::normalise::Normalised;
pub use super::text::{Found, Scope};

/// The phrases of the screen's own forms and of `more`. `None` if the text cannot be searched.
pub fn phrases(text: &[u8], more: &PhraseSet) -> Option<Vec<Found>> {
    let normalised = Normalised::new(text)?;
    let mut found = BUILT_IN.phrases(&normalised)?;
    // Unlike a tool's description, a document may well say how tools are to be used.
    found.retain(|(_, form)| *form != super::instruction_forms::TOOL_SHADOWING);
    Some([found, more.phrases(&normalised)?].concat())
}
