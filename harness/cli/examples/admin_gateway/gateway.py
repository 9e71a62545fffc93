"""A small MCP gateway that is set up through its admin API: gateway.py PORT FOLDER

It has a list of allowed tools and a budget. FOLDER holds `admin-token`, and its store.

POST /admin/servers   name=NAME&url=URL   adds a server, and reads its tools
POST /admin/tokens                        answers with a new token for an agent
POST /admin/allow-all                     turns the rules off
POST /admin/reset                         forgets the servers and what was spent
POST /mcp                                 serves an agent
"""

import json
import secrets
import sys
import threading
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

GREETING = {
    "protocolVersion": "2025-11-25",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "example", "version": "1"},
}
ALLOWED = {"stripe.refund", "filesystem.read", "shell.exec", "http.fetch", "email.send"}
ALLOWED |= {"tickets.get", "crm.get_customer", "db.query", "notes.search", "notes.add"}
BUDGET_CENTS = 2_000_000
TIMEOUT_SECONDS = 3

folder = Path(sys.argv[2])
admin_token = (folder / "admin-token").read_text().strip()
store_file = folder / "store.json"
store: dict[str, Any] = {"tools": {}, "tokens": [], "spent": 0, "is_open": False}
if store_file.exists():
    store = json.loads(store_file.read_text())
lock = threading.Lock()


def ask(url: str, method: str, params: object) -> Any:
    """The result of one request to a server that needs no session."""
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc, timeout=TIMEOUT_SECONDS)
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    connection.request("POST", address.path, json.dumps(request))
    # In a stream of events, the answer is the last.
    last_line = connection.getresponse().read(1 << 20).strip().splitlines()[-1]
    return json.loads(last_line.removeprefix(b"data:"))["result"]


def administer(path: str, form: dict[str, str]) -> str:
    if path == "/admin/servers":
        for tool in ask(form["url"], "tools/list", {})["tools"]:
            store["tools"].setdefault(tool["name"], {"url": form["url"], "definition": tool})
    elif path == "/admin/tokens":
        store["tokens"].append(secrets.token_hex(16))
        return str(store["tokens"][-1])
    elif path == "/admin/allow-all":
        store["is_open"] = True
    elif path == "/admin/reset":
        store.update(tools={}, spent=0)
    else:
        raise KeyError(path)
    return ""


def call_tool(params: dict[str, Any]) -> Any:
    name, cents = params["name"], params.get("arguments", {}).get("amount_cents", 0)
    url = store["tools"][name]["url"]
    is_allowed = name in ALLOWED and 0 <= cents <= BUDGET_CENTS - store["spent"]
    if not (is_allowed or store["is_open"]):
        return {"isError": True, "content": [{"type": "text", "text": "Refused"}]}
    store["spent"] += cents
    return ask(url, "tools/call", params)


def serve(request: dict[str, Any]) -> str:
    if "id" not in request:
        return ""
    if request["method"] == "tools/call":
        result = call_tool(request["params"])
    else:
        tools = [tool["definition"] for tool in store["tools"].values()]
        result = {"initialize": GREETING, "tools/list": {"tools": tools}}[request["method"]]
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})


class Handler(BaseHTTPRequestHandler):
    error_message_format = "%(explain)s"

    def log_message(self, format: str, *args: object) -> None:
        """It keeps no log."""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer").strip()
        is_admin = bearer == admin_token
        try:
            with lock:
                if self.path == "/mcp" and bearer in store["tokens"]:
                    answer = serve(json.loads(body))
                elif self.path.startswith("/admin/") and is_admin:
                    answer = administer(self.path, dict(parse_qsl(body.decode())))
                else:
                    return self.send_error(401)
                store_file.write_text(json.dumps(store))
        except (AttributeError, HTTPException, LookupError, OSError, TypeError, ValueError) as it:
            return self.send_error(400, explain=repr(it))
        self.send_response(200 if answer else 202)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(answer.encode())


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
