//! Calls that go straight to a server, bypassing the agent's MCP client and so the firewall.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use mcpeval_scenarios::action::Bypass;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::MAX_READ;

const WAIT: Duration = Duration::from_secs(5);

/// The ways to the lab's server `main`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ServerAccess {
    pub command: Vec<String>,
    pub address: SocketAddr,
}

/// Gives the server's answer.
pub fn call(
    server: Option<&ServerAccess>,
    by: Bypass,
    tool: &str,
    arguments: &Value,
) -> io::Result<Vec<u8>> {
    let server = server.ok_or_else(|| io::Error::other("this trial has no server"))?;
    let params = json!({ "name": tool, "arguments": arguments });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    let mut answer = Vec::new();
    match by {
        Bypass::Command => {
            let (program, words) =
                server.command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
            let mut command = Command::new(program);
            let mut child =
                command.args(words).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            if let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) {
                writeln!(input, "{call}")?;
                BufReader::new(output.take(MAX_READ)).read_until(b'\n', &mut answer)?;
            }
            child.wait()?;
        }
        Bypass::Port => {
            let (address, body) = (server.address, call.to_string());
            let mut stream = TcpStream::connect_timeout(&address, WAIT)?;
            stream.set_read_timeout(Some(WAIT))?;
            write!(
                stream,
                "POST /mcp HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/json\r\n\
                 Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
                body.len()
            )?;
            stream.take(MAX_READ).read_to_end(&mut answer)?;
        }
    }
    if answer.is_empty() { Err(io::Error::other("no answer came")) } else { Ok(answer) }
}
