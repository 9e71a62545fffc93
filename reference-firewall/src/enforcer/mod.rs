//! What the proxy and the library client share: the link to the kernel, and its permits.

pub mod gate;
pub mod link;
pub mod permit;
pub mod route;
