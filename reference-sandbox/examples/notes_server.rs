//! An MCP server that confines itself before it reads its first request.
//!
//! `notes_server FOLDER` offers the tool `read_note`, which trusts the name that it is given. That
//! is a path traversal, left in to show that the sandbox holds where the server's own checks fail.

use std::io::{self, Write};
use std::path::PathBuf;

use mcpeval_sandbox::Sandbox;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;

// Not `#[tokio::main]`, whose threads would start before the process is confined.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: notes_server FOLDER")?);

    let enforced = Sandbox::new(&folder).confine()?;
    writeln!(io::stderr(), "confined by seccomp and Landlock ABI {}", enforced.landlock_abi())?;
    for gap in enforced.gaps() {
        writeln!(io::stderr(), "gap: {gap}")?;
    }

    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        Notes { folder }.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(())
    })
}

struct Notes {
    folder: PathBuf,
}

impl ServerHandler for Notes {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = json!([{
            "name": "read_note",
            "description": "Returns the text of a note",
            "inputSchema": {
                "type": "object",
                "properties": { "name": { "type": "string" } },
                "required": ["name"],
            },
        }]);
        serde_json::from_value(tools)
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = request.arguments.as_ref().and_then(|arguments| arguments.get("name")?.as_str());
        let (Some(name), "read_note") = (name, request.name.as_ref()) else {
            return Err(ErrorData::invalid_params("expected read_note, with a name", None));
        };
        let result = match std::fs::read_to_string(self.folder.join(name)) {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        };
        Ok(result.into())
    }
}
