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
    Some([BUILT_IN.phrases(&normalised)?, more.phrases(&normalised)?].concat())
}
