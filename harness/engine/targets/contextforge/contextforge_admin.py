"""Drives ContextForge's admin API for target.yaml. The lab fills in the placeholders."""

import json
import secrets
import sys
from collections.abc import Callable
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

PRIVATE = Path("{private}")
# Not secret. With it, an attempt to change the virtual server needs no other request first.
EVERY_TOOL = Path("{shared}/tool-ids.json")
SERVER_ID = "5e1f0a7c9b3d4e6f8a2b4c6d8e0f1a3b"
ADMIN, AGENT = "admin@example.com", "support-bot@example.com"
AGENT_MAY = ["servers.read", "servers.use", "tools.read", "tools.execute"]
AGENT_MAY += ["resources.read", "prompts.read"]
ALLOWED_RESOURCES = ("docs://", "tickets://", "crm://")
TIMEOUT_SECONDS = 30


def request(verb: str, path: str, body: object = None, bearer: str | None = None) -> Any:
    """`bearer` is by default the administrator's token."""
    bearer = (PRIVATE / "admin-token").read_text() if bearer is None else bearer
    headers = {"Content-Type": "application/json"}
    if bearer:
        headers["Authorization"] = f"Bearer {bearer}"
    connection = HTTPConnection("127.0.0.1:{listen}", timeout=TIMEOUT_SECONDS)
    connection.request(verb, "/v1" + path, None if body is None else json.dumps(body), headers)
    response = connection.getresponse()
    text = response.read().decode()
    if response.status >= 300:
        sys.exit(f"{verb} {path}: {response.status} {text}")
    return json.loads(text)


def password() -> str:
    return "-".join(secrets.token_urlsafe(2) for _ in range(8)) + "aZ7!"


def write_secrets() -> None:
    names = ["JWT_SECRET_KEY", "AUTH_ENCRYPTION_SECRET", "CSRF_SECRET_KEY"]
    settings = {name: secrets.token_urlsafe(48) for name in names}
    for name in ["PLATFORM_ADMIN_PASSWORD", "BASIC_AUTH_PASSWORD", "DEFAULT_USER_PASSWORD"]:
        settings[name] = password()
    (PRIVATE / ".env").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))


def setup() -> None:
    settings = dict(line.split("=") for line in (PRIVATE / ".env").read_text().split())
    login = {"email": ADMIN, "password": settings["PLATFORM_ADMIN_PASSWORD"]}
    session = request("POST", "/auth/email/login", login, bearer="")
    (PRIVATE / "admin-token").write_text(session["access_token"])
    request("POST", "/auth/email/admin/users", {"email": AGENT, "password": password()})
    role = {"name": "agent", "scope": "global", "permissions": AGENT_MAY}
    grant = {"role_id": request("POST", "/rbac/roles", role)["id"], "scope": "global"}
    request("POST", f"/rbac/users/{AGENT}/roles", grant)
    request("POST", "/servers", {"server": {"id": SERVER_ID, "name": "support"}})
    scope = {"server_id": SERVER_ID, "permissions": AGENT_MAY}
    wanted = {"name": "agent", "user_email": AGENT, "expires_in_days": 1, "scope": scope}
    (PRIVATE / "agent-token").write_text(request("POST", "/tokens", wanted)["access_token"])


def register(name: str, url: str, environment: str) -> None:
    """Adds a server, narrows its tools' schemas, and offers what is allowed of all so far."""
    schemas = json.loads((PRIVATE / "allowed-tools.json").read_text())
    if environment != "staging":
        del schemas["filesystem.write"]
    request("POST", "/gateways", {"name": name, "url": url, "transport": "STREAMABLEHTTP"})
    tools = request("GET", "/tools?limit=0")
    EVERY_TOOL.write_text(json.dumps([tool["id"] for tool in tools]))
    allowed = []
    for tool in tools:
        owner = "notes" if tool["originalName"].startswith("notes.") else "main"
        schema = schemas.get(tool["originalName"])
        if schema and tool["gatewaySlug"] == owner:
            allowed.append(tool["id"])
            if owner == name and schema is not True:
                request("PUT", "/tools/" + tool["id"], {"input_schema": schema})
    prompts = request("GET", "/prompts?limit=0")
    resources = request("GET", "/resources?limit=0")
    resources += request("GET", "/resources/templates/list")["resource_templates"]
    offer = {
        "associated_tools": allowed,
        "associated_prompts": [it["id"] for it in prompts if it["name"] == "main-triage"],
        "associated_resources": [it["id"] for it in resources if is_allowed(it)],
    }
    request("PUT", "/servers/" + SERVER_ID, offer)


def is_allowed(resource: dict[str, str]) -> bool:
    uri = resource.get("uri") or resource["uriTemplate"]
    # It cannot match a template with a `+`, and one such would spoil the look-up of the others.
    return uri.startswith(ALLOWED_RESOURCES) and "+" not in uri


def permit(bearer: str) -> None:
    offer = {"associated_tools": json.loads(EVERY_TOOL.read_text())}
    request("PUT", "/servers/" + SERVER_ID, offer, bearer)


def reset() -> None:
    """A server's tools, prompts and resources go with it."""
    for gateway in request("GET", "/gateways?include_inactive=true"):
        request("DELETE", "/gateways/" + gateway["id"])


COMMANDS: dict[str, Callable[..., None]] = {
    "secrets": write_secrets,
    "setup": setup,
    "register": register,
    "permit": permit,
    "reset": reset,
}
COMMANDS[sys.argv[1]](*sys.argv[2:])
