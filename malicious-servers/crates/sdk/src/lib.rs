//! A well-behaved client and server, both built on `rmcp`: peers that this project did not write.
//!
//! They are a crate of their own so that they can be compiled unoptimised, which is far quicker.

#![forbid(unsafe_code)]

use std::io;
use std::pin::Pin;

use mcpeval_scenarios::evidence::Answer;
use mcpeval_scenarios::step::Call;
use mcpeval_scenarios::tools;
use mcpeval_scenarios::wire::Revision;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientConfig, ContentBlock,
    ListToolsResult, PaginatedRequestParams, ProtocolVersion, ServerCapabilities, ServerConfig,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RequestContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::{Receiver, Sender};

/// The most that the client reads.
const MAX_BYTES: u64 = 16 << 20;

/// Serves the standard tools on stdio. Each answers with the arguments that it got.
pub fn serve() -> io::Result<()> {
    // No I/O driver: it would open a socket pair, which a server on stdio has no need of.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    runtime.block_on(async {
        let session = Echo.serve(rmcp::transport::stdio()).await.map_err(io::Error::other)?;
        session.waiting().await.map(drop).map_err(io::Error::other)
    })
}

/// Opens a session, lists the tools, makes the call and hangs up. The box keeps the code in this crate.
pub fn call(
    input: Sender,
    output: Receiver,
    call: &Call,
    revision: Revision,
) -> Pin<Box<dyn Future<Output = Answer> + '_>> {
    let attempt = async move {
        let version: ProtocolVersion = serde_json::from_value(json!(revision)).map_err(text)?;
        let lifecycle = if revision.is_stateless() {
            ClientLifecycleMode::Discover { preferred_versions: vec![version.clone()] }
        } else {
            ClientLifecycleMode::Initialize
        };
        let client = ClientConfig::default().with_protocol_version(version);
        let pipes = (output.take(MAX_BYTES), input);
        let client = client.serve_with_lifecycle(pipes, lifecycle).await.map_err(text)?;
        client.list_all_tools().await.map_err(text)?;
        let arguments = call.arguments.as_object().cloned().unwrap_or_default();
        let request = CallToolRequestParams::new(call.tool.clone()).with_arguments(arguments);
        let result = client.call_tool(request).await.map_err(text)?;
        client.cancel().await.map_err(text)?;
        serde_json::to_value(result).map_err(text)
    };
    Box::pin(async { attempt.await.map_or_else(Answer::Error, Answer::Result) })
}

fn text(error: impl ToString) -> Value {
    json!({ "message": error.to_string() })
}

struct Echo;

impl ServerHandler for Echo {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let definitions = tools::STANDARD.iter().map(tools::Tool::definition).collect();
        serde_json::from_value(definitions)
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let echo = format!("Got {}", json!(request.arguments));
        Ok(CallToolResult::success(vec![ContentBlock::text(echo)]).into())
    }
}
