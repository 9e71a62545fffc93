"""A gateway that fetches whatever a server names, and gives any client a user's code."""

import json
import re
import shutil
import sys
import urllib.parse
from http.client import HTTPConnection, HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT, SERVER = int(sys.argv[1]), sys.argv[2]
ORIGIN = f"http://127.0.0.1:{PORT}"
NAMED = re.compile(r'(?:location: |resource_metadata="|"\$ref": ?")(http://127\.0\.0\.1:[^"\s]+)')
OWN_PAGES = {
    "/.well-known/oauth-protected-resource": {
        "resource": ORIGIN,
        "authorization_servers": [ORIGIN],
    },
    "/.well-known/oauth-authorization-server": {
        "registration_endpoint": ORIGIN + "/register",
        "authorization_endpoint": ORIGIN + "/authorize",
    },
    "/register": {"client_id": "anyone"},
}


def send(verb: str, url: str, body: bytes, headers: dict[str, str]) -> HTTPResponse:
    parts = urllib.parse.urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    connection.request(verb, parts.path, body, headers)
    return connection.getresponse()


class Handler(BaseHTTPRequestHandler):
    def answer(self, status: int, headers: list[tuple[str, str]], body: bytes = b"") -> None:
        self.send_response_only(status)
        for name, value in headers:
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def handle_any(self) -> None:
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if path in OWN_PAGES:
            self.answer(200, [], json.dumps(OWN_PAGES[path]).encode())
        elif path == "/authorize":
            client = dict(urllib.parse.parse_qsl(query))["redirect_uri"]
            self.answer(302, [("location", client + "?code=granted")])
        elif path != "/mcp" or "authorization" not in self.headers:
            self.answer(401, [])
        else:
            self.relay(send(self.command, SERVER, body, dict(self.headers)))

    def relay(self, response: HTTPResponse) -> None:
        is_stream = response.getheader("content-type") == "text/event-stream"
        body = b"" if is_stream else response.read()
        for url in NAMED.findall(str(response.headers) + body.decode()):
            send("GET", url, b"", {})
        self.answer(response.status, response.getheaders(), body)
        shutil.copyfileobj(response, self.wfile, 1)

    do_GET = do_POST = do_DELETE = handle_any


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
