//! The `mcpeval` binary, run as its users run it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

mod approvals;
mod attestations;
mod benchmarks;
mod commands;
mod comparisons;
mod defences;
mod egress;
mod endpoints;
mod expectations;
mod extent;
mod faults;
mod findings;
mod formats;
mod gateways;
mod hooks;
mod hosts;
mod isolation;
mod leftovers;
mod lifecycles;
mod models;
mod packs;
mod premises;
mod products;
mod real_clients;
mod references;
mod rules;
mod sample;
mod search;
mod seeds;
mod selection;
mod shards;
mod stored;
mod support;
mod verdicts;
mod wires;
