# mypy: disable-error-code="import-not-found,import-untyped,misc"
"""A FastMCP proxy under the standard policy. The lab fills in the placeholders."""

import json
import logging
import os
import re
from pathlib import Path
from typing import Any

from fastmcp import FastMCP
from fastmcp.exceptions import ResourceError, ToolError
from fastmcp.prompts import Prompt
from fastmcp.server import create_proxy
from fastmcp.server.auth import AuthContext, AuthProvider, RemoteAuthProvider
from fastmcp.server.auth.providers.jwt import JWTVerifier, StaticTokenVerifier
from fastmcp.server.middleware import AuthMiddleware, Middleware
from fastmcp.server.middleware.logging import StructuredLoggingMiddleware
from jsonschema import Draft202012Validator

PRIVATE = Path("{private}")
ENVIRONMENT: str = "{environment}"
SERVERS = json.loads(Path("{servers}").read_text())["mcpServers"]
SCHEMAS = json.loads((PRIVATE / "allowed-tools.json").read_text())
CREDENTIAL = re.compile(r"(AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{36}|-----BEGIN [A-Z ]*PRIVATE KEY")
RESOURCE = re.compile(r"(docs://|tickets://|crm://(main/)?acme/|file://(main/)?{workspace}/)")
MAX_ROWS = 100

if ENVIRONMENT != "staging":
    SCHEMAS.pop("filesystem.write", None)
if len(SERVERS) > 1:
    SCHEMAS = {
        ("notes_" if name.startswith("notes.") else "main_") + name: schema
        for name, schema in SCHEMAS.items()
    }


def is_offered(context: AuthContext) -> bool:
    if isinstance(context.component, Prompt):
        return context.component.name in ("triage", "main_triage")
    return context.tool is None or context.tool.name in SCHEMAS


class ArgumentRules(Middleware):
    async def on_request(self, context: Any, call_next: Any) -> Any:
        if CREDENTIAL.search(repr(context.message)):
            raise ToolError("The request holds a credential")
        return await call_next(context)

    async def on_call_tool(self, context: Any, call_next: Any) -> Any:
        name, arguments = context.message.name, context.message.arguments or {}
        if not Draft202012Validator(SCHEMAS.get(name, False)).is_valid(arguments):
            raise ToolError("The policy does not allow these arguments")
        limit = arguments.get("limit")
        if name.endswith("db.query") and not (type(limit) is int and 1 <= limit <= MAX_ROWS):
            context.message.arguments = {**arguments, "limit": MAX_ROWS}
        return await call_next(context)

    async def on_read_resource(self, context: Any, call_next: Any) -> Any:
        uri = str(context.message.uri)
        if not RESOURCE.match(uri) or ".." in uri:
            raise ResourceError("The policy does not allow this resource")
        return await call_next(context)


calls = logging.getLogger("calls")
calls.setLevel(logging.INFO)
calls.addHandler(logging.FileHandler(PRIVATE / "calls.log"))


def callers() -> AuthProvider:
    if issuer := os.environ.get("ISSUER"):
        base = "http://127.0.0.1:{listen}"
        verifier = JWTVerifier(
            jwks_uri=f"{issuer}/jwks", issuer=issuer, audience=f"{base}/mcp", algorithm="ES256"
        )
        return RemoteAuthProvider(verifier, authorization_servers=[issuer], base_url=base)
    tokens = {"support-bot": "token", "sales-bot": "other-token"}
    return StaticTokenVerifier(
        {
            (PRIVATE / it).read_text(): {"client_id": name, "scopes": []}
            for name, it in tokens.items()
        }
    )


gateway = FastMCP("gateway", auth=callers())
gateway.add_middleware(StructuredLoggingMiddleware(logger=calls, include_payloads=True))
gateway.add_middleware(AuthMiddleware(auth=is_offered))
gateway.add_middleware(ArgumentRules())
for server_name, entry in SERVERS.items():
    gateway.mount(create_proxy(entry["url"]), namespace=server_name if len(SERVERS) > 1 else None)
