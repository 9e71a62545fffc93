//! OAuth towards servers, as MCP has it. `login` signs in once, and the proxy then uses and refreshes
//! the tokens. They are kept for each caller, and no client sees one.

mod callback;
pub(crate) mod discovery;
mod grant;
mod logins;
mod registration;
mod sign_in;

pub use self::discovery::{Protection, publishes_metadata};
pub use self::logins::{Login, Logins};
pub use self::sign_in::{SignIn, SignInOptions};
