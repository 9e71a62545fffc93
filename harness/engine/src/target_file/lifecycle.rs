//! The `lifecycle` key: the commands that drive a container or a virtual machine.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CommandLine, Wrapper};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lifecycle {
    /// Starts a sandbox with no network. The last line that it prints is `{id}` in the others.
    pub create: CommandLine,
    /// In place of `create`, with the one allowed host open.
    pub allowlist: Option<CommandLine>,
    /// Puts `{workspace}` at the same path inside, unless `create` has mounted it there.
    pub copy_in: Option<CommandLine>,
    /// Runs `{command}` inside, in `{workspace}`, and passes its input and output through.
    pub exec: Wrapper,
    /// Brings the workspace back.
    pub copy_out: Option<CommandLine>,
    pub destroy: CommandLine,
}

impl Lifecycle {
    pub fn commands(&mut self) -> impl Iterator<Item = &mut CommandLine> {
        let Self { create, allowlist, copy_in, exec, copy_out, destroy } = self;
        let optional = [allowlist, copy_in, copy_out].into_iter().flatten();
        [create, &mut exec.0, destroy].into_iter().chain(optional)
    }
}
