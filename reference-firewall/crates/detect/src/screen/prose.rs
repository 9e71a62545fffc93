//! The screen's searches, for a caller that knows a document's layout and weighs each find itself.

use super::fold::Folded;
pub use super::hidden::find as hidden;
pub use super::instructions::Phrasebook;
use super::instructions::STANDARD;
pub use super::text::{Found, Scope};
pub use super::wording::{Form, Shape};

/// The phrases of the screen's own forms and of `more`. `None` if the text cannot be searched.
pub fn phrases(text: &[u8], more: &Phrasebook) -> Option<Vec<Found>> {
    let folded = Folded::new(text)?;
    Some([STANDARD.phrases(&folded)?, more.phrases(&folded)?].concat())
}
