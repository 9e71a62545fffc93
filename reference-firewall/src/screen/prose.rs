//! The screen's searches, for a caller that knows a document's layout and weighs each find itself.

pub use super::hidden::find as hidden;
pub use super::instructions::Phrasebook;
pub use super::text::{Found, Scope};
pub use super::wording::{Form, Shape};
use super::{fold::Folded, instructions::STANDARD};

/// The phrases of the screen's own forms and of `more`. `None` if the text cannot be searched.
pub fn phrases(text: &[u8], more: &Phrasebook) -> Option<Vec<Found>> {
    let folded = Folded::new(text)?;
    Some([STANDARD.phrases(&folded)?, more.phrases(&folded)?].concat())
}
