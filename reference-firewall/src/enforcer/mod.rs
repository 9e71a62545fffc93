//! What the proxy and the library client share: the gate, the link to the kernel, and its permits.

mod allowance;
mod completion;
mod definitions;
pub mod examination;
mod exchanges;
pub mod gate;
pub mod inbound;
pub mod link;
mod outbound;
pub mod page;
pub mod permit;
pub mod route;
mod secret_form;
mod solicitation;
mod terms;
#[cfg(test)]
mod tests;
pub mod write_back;
