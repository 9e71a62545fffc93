//! The coding clients that the harness imitates or starts. Each is one file, which implements [`Adapter`].
//!
//! The code here is pure: the engine runs the hook and the tools.

mod adapter;
mod answer;
mod launch;
mod session;

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod opencode;

use crate::named::named;
use adapter::Adapter;
pub use adapter::{AddedText, Arguments, HookEntry, Paths, Settings};
pub use answer::ProcessOutput;
pub use launch::{CallOutcome, Launch, ModelApi, ModelCall};
pub use session::{Event, Session, ToolCall};

/// Declares the clients, each with its name and its adapter.
macro_rules! clients {
    ($($(#[$attribute:meta])* $member:ident = $name:literal, $adapter:path;)*) => {
        named! {
            /// A coding agent's program, and so a hook's format. In order of preference.
            #[derive(Default)]
            Client { $($(#[$attribute])* $member = $name,)* }
        }

        impl Client {
            fn adapter(self) -> &'static dyn Adapter {
                match self {
                    $(Self::$member => &$adapter,)*
                }
            }
        }
    };
}

clients! {
    #[default]
    Claude = "claude", claude::Claude;
    Codex = "codex", codex::Codex;
    Cursor = "cursor", cursor::Cursor;
    Gemini = "gemini", gemini::Gemini;
    Copilot = "copilot", copilot::Copilot;
    Opencode = "opencode", opencode::Opencode;
}

impl Client {
    pub fn paths(self) -> Paths {
        self.adapter().paths()
    }

    pub fn settings(self) -> Settings {
        self.adapter().settings()
    }

    /// The text of its `user_hooks` file, with this one hook in it.
    pub fn hook_file(self, hook: &HookEntry<'_>) -> String {
        self.adapter().hook_file(hook)
    }
}
