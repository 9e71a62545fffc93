//! What the fuzz targets share: a message mutator, and an independent parser to check ours against.

pub mod message;
pub mod node;
mod text;
