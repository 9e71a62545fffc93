//! What the fuzz targets share: a maker of odd messages, and a second reader to check ours against.

pub mod message;
pub mod node;
mod text;
