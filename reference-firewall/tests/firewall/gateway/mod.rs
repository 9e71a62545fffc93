//! Both transports on both sides, and several servers as one.

mod client;
mod script;
mod server;

mod access;
mod extensions;
mod load;
mod login;
mod openid;
mod pairings;
mod reaching;
mod recovery;
mod remote;
mod settings;
mod several;
