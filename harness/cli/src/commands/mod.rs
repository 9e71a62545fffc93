//! One file for each command, or for a few small ones that belong together.

pub mod attest;
pub mod bench;
pub mod browse;
pub mod check;
pub mod doctor;
pub mod fuzz;
pub mod new;
pub mod policy;
pub mod reports;
pub mod run;
pub mod serve;
pub mod verify;
