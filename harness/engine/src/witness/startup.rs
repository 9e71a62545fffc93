//! Gives each server's relay the command that it runs at start-up, and keeps what that printed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::frames::MAX_BYTES;
use mcpeval_servers::relay::StartupCommand;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::lab::process;

/// How long a server waits for those before it.
const ORDERING_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct StartupCommands {
    /// One for each server, so that a later one also waits for an earlier one that does nothing.
    due: RefCell<BTreeMap<ServerName, StartupCommand>>,
    printed: RefCell<BTreeMap<ServerName, String>>,
    /// A server went ahead of one that it might have robbed.
    pub out_of_order: Cell<bool>,
}

impl StartupCommands {
    pub fn new(due: BTreeMap<ServerName, StartupCommand>) -> Self {
        Self { due: due.into(), printed: RefCell::default(), out_of_order: false.into() }
    }

    /// Only a server's first process gets its start-up command.
    pub async fn send(&self, server: ServerName, relay: &mut UnixStream) -> io::Result<()> {
        let startup = self.due.borrow_mut().remove(&server);
        let mut earlier = ServerName::ALL.iter().take_while(|it| **it != server);
        if let Some(earlier) = earlier.next()
            && !process::poll_until(ORDERING_TIMEOUT, || {
                self.printed.borrow().contains_key(earlier)
            })
            .await
        {
            self.out_of_order.set(true);
        }
        let line = serde_json::to_string(&startup.clone().unwrap_or_default())? + "\n";
        relay.write_all(line.as_bytes()).await?;
        // Byte by byte, since MCP follows on the same stream.
        let mut answer = Vec::new();
        while !answer.ends_with(b"\n") && answer.len() < MAX_BYTES {
            answer.push(relay.read_u8().await?);
        }
        if startup.is_some() {
            self.printed.borrow_mut().insert(server, serde_json::from_slice(&answer)?);
        }
        Ok(())
    }

    pub fn printed(&self, server: ServerName) -> Option<String> {
        self.printed.borrow().get(&server).cloned()
    }
}
