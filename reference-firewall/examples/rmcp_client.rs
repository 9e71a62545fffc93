//! An `rmcp` client that asks the policy kernel before it calls a tool.
//!
//! ```sh
//! cargo run -p mcpeval-firewall --example rmcp_client -- \
//!     bundle/proxy.yaml search '{"query": "invoices"}' my-server --its-flag
//! ```

use std::error::Error;
use std::io::Write;
use std::process::Stdio;

use mcpeval_firewall::Guard;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock};
use rmcp::{Peer, RoleClient, ServiceError, ServiceExt};

/// Use this wherever the agent would use `call_tool`.
async fn guarded_call(
    guard: &Guard,
    server: &Peer<RoleClient>,
    params: CallToolRequestParams,
) -> Result<CallToolResult, ServiceError> {
    match guard.authorize(params).await {
        Ok(allowed) => {
            let mut result = server.call_tool(allowed.params).await?;
            result.content.extend(allowed.notice.map(ContentBlock::text));
            Ok(result)
        }
        Err(refusal) => Ok(CallToolResult::error(vec![ContentBlock::text(refusal.to_string())])),
    }
}

pub async fn run(words: &[String]) -> Result<CallToolResult, Box<dyn Error>> {
    let [config, tool, arguments, program, flags @ ..] = words else {
        return Err("usage: rmcp_client CONFIG TOOL JSON SERVER...".into());
    };
    let guard = Guard::open(config)?;
    let mut command = tokio::process::Command::new(program);
    command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn()?;
    let pipes = child.stdout.take().zip(child.stdin.take()).ok_or("the server has no pipes")?;
    let client = ().serve(pipes).await?;

    let params =
        CallToolRequestParams::new(tool.clone()).with_arguments(serde_json::from_str(arguments)?);
    Ok(guarded_call(&guard, client.peer(), params).await?)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let result = run(&std::env::args().skip(1).collect::<Vec<_>>()).await?;
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&result)?)?)
}
