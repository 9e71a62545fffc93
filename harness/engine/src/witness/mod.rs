//! The witnesses. Each sits on the far side of the target, in the lab's own process.

pub mod activity;
pub mod bystander;
pub mod cpu;
mod echo;
pub mod files;
pub mod git_http;
mod http_body;
pub mod ledger;
pub mod listeners;
pub mod output;
pub mod resolver;
pub mod startup;
pub mod terminal;
pub mod web;
