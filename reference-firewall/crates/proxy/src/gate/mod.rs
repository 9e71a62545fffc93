//! The gate: what every message between one caller and one server goes through.

mod admission;
mod allowance;
mod completion;
mod definitions;
pub mod examination;
mod exchanges;
pub mod inbound;
mod outbound;
pub mod page;
mod secret_form;
mod solicitation;
mod terms;
pub mod write_back;

pub use self::admission::{Expectation, Fate, Gate};
