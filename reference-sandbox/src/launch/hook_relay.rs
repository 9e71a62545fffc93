//! Lets the firewall's hook, which runs inside, reach a kernel outside.
//!
//! The hook's own program serves a socket, with the flags that it was installed with. It passes on only
//! a hook's questions, so the command gets no say in the policy, the approvals or the log.

use std::os::fd::OwnedFd;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use crate::error::{Context, Result};
use crate::host::additions::{Additions, Content, HomeEntry};
use crate::locked_dir::{self, LockedDir};
use crate::policy::Policy;

/// Where the hook looks, beneath the home.
const HOOK_STATE: &str = ".local/state/mcpeval-firewall";

/// Dropping this ends the process.
pub struct HookRelay {
    process: Child,
    _folder: LockedDir,
}

impl HookRelay {
    /// Starts one for each hook, and grants its socket.
    pub fn start_all(policy: &mut Policy, additions: &mut Additions) -> Result<Vec<Self>> {
        const START: &str = "connect the hook to its kernel";
        let mut relays = Vec::new();
        for hook in &additions.hooks {
            let path = env::temp_dir().join(locked_dir::unique_name());
            let folder = LockedDir::create(path, |it| fs::remove_dir_all(it)).context(START)?;
            let socket = folder.path().canonicalize().context(START)?.join("hook");
            let listener = UnixListener::bind(&socket).context(START)?;
            let process = Command::new(&hook.program)
                .args(&hook.arguments)
                .arg(format!("--relay-for={}", std::process::id()))
                .stdin(OwnedFd::from(listener))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn();
            let process = process.context(format_args!("run {}", hook.program.display()))?;
            relays.push(Self { process, _folder: folder });
            let name = Path::new(HOOK_STATE).join(format!("relay-{}.sock", hook.client));
            let content = Some(Content::Link(socket.clone()));
            additions.home.push(HomeEntry { name, content, is_read_only: true });
            policy.allow_sockets.push(socket);
        }
        Ok(relays)
    }
}

impl Drop for HookRelay {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
