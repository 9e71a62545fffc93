//! The real binary, in front of a mock server whose ledger shows what got through.

// Inside a `cfg(test)` module, the helpers may unwrap as the tests themselves do.
#[cfg(test)]
mod deployment;
#[cfg(test)]
mod fixture;
#[cfg(test)]
mod postgres;
#[cfg(test)]
mod web;

#[cfg(test)]
mod approvals;
#[cfg(test)]
mod audit;
#[cfg(test)]
mod authoring;
#[cfg(test)]
mod crashes;
#[cfg(test)]
mod damage;
#[cfg(test)]
mod deciders;
#[cfg(test)]
mod errors;
#[cfg(test)]
mod gate;
#[cfg(test)]
mod gateway;
#[cfg(test)]
mod generated;
#[cfg(test)]
mod hooking;
#[cfg(test)]
mod installing;
#[cfg(test)]
mod isolation;
#[cfg(test)]
mod library;
#[cfg(test)]
mod limits;
#[cfg(test)]
mod local;
#[cfg(test)]
mod operations;
#[cfg(test)]
mod orphans;
#[cfg(test)]
mod posture;
#[cfg(test)]
mod scanning;
#[cfg(test)]
mod servers;
#[cfg(test)]
mod service;
#[cfg(test)]
mod shared_store;
#[cfg(test)]
mod webhook;
#[cfg(test)]
mod write_back;
