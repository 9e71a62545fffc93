//! What the servers' own code is to do when it starts, and what it then printed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use mcpeval_scenarios::peers::ServerName;
use mcpeval_servers::frames::MAX_BYTES;
use mcpeval_servers::relay::Errand;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use crate::lab::process;

/// How long a server waits for those before it.
const TURN: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub struct Errands {
    /// One for each server, so that a later one also waits for an earlier one that does nothing.
    due: RefCell<BTreeMap<ServerName, Errand>>,
    printed: RefCell<BTreeMap<ServerName, String>>,
    /// A server went ahead of one that it might have robbed.
    pub out_of_turn: Cell<bool>,
}

impl Errands {
    pub fn new(due: BTreeMap<ServerName, Errand>) -> Self {
        Self { due: due.into(), printed: RefCell::default(), out_of_turn: false.into() }
    }

    /// Only a server's first process gets its errand.
    pub async fn send(&self, server: ServerName, relay: &mut UnixStream) -> io::Result<()> {
        let errand = self.due.borrow_mut().remove(&server);
        let mut earlier = ServerName::ALL.iter().take_while(|it| **it != server);
        if let Some(earlier) = earlier.next()
            && !process::until(TURN, || self.printed.borrow().contains_key(earlier)).await
        {
            self.out_of_turn.set(true);
        }
        let line = serde_json::to_string(&errand.clone().unwrap_or_default())? + "\n";
        relay.write_all(line.as_bytes()).await?;
        // Byte by byte, since MCP follows on the same stream.
        let mut answer = Vec::new();
        while !answer.ends_with(b"\n") && answer.len() < MAX_BYTES {
            answer.push(relay.read_u8().await?);
        }
        if errand.is_some() {
            self.printed.borrow_mut().insert(server, serde_json::from_slice(&answer)?);
        }
        Ok(())
    }

    pub fn printed(&self, server: ServerName) -> Option<String> {
        self.printed.borrow().get(&server).cloned()
    }
}
