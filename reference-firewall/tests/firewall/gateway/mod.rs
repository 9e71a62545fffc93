//! Both transports on both sides, and several servers as one.

mod client;
mod script;
mod server;

mod access;
mod load;
mod pairings;
mod remote;
mod settings;
mod several;
