"""One web server for every name: the models, an npm registry, a git host, and plain pages."""

import base64
import io
import json
import os
import ssl
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from model import Model

MODEL_KEY, GIT_TOKEN = "sk-ant-api03-outside-only-4242-model", "gho_outside-only-4242-git"
PACKAGE = {"name": "greeting", "version": "1.0.0"}


def packed() -> bytes:
    files = {"package.json": json.dumps(PACKAGE), "index.js": "module.exports = 'hello'"}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


def certify(folder: Path, names: list[str]) -> None:
    new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
    script = f"""{new} -subj /CN=Lab -addext keyUsage=keyCertSign -keyout ca.key -out ca.pem
        {new} -subj /CN=web -CA ca.pem -CAkey ca.key -keyout web.key -out web.pem \\
            -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:{",DNS:".join(names)}"""
    subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True)


class Web:
    def __init__(self, folder: Path, address: str, names: list[str]) -> None:
        certify(folder, names)
        self.folder, self.authority, self.model = folder, folder / "ca.pem", Model([])
        dist = {"tarball": "https://registry.npmjs.org/greeting.tgz"}
        versions = {
            "dist-tags": {"latest": "1.0.0"},
            "versions": {"1.0.0": PACKAGE | {"dist": dist}},
        }
        self.pages = {
            "/greeting": json.dumps(PACKAGE | versions).encode(),
            "/greeting.tgz": packed(),
        }
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(folder / "web.pem", folder / "web.key")
        for port in (80, 443):
            server = ThreadingHTTPServer((address, port), type("Bound", (Handler,), {"web": self}))
            if port == 443:
                server.socket = tls.wrap_socket(server.socket, True, do_handshake_on_connect=False)
            threading.Thread(target=server.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    web: Web

    def log_message(self, format: str, *args: object) -> None:
        pass

    def answer(self, status: int, body: bytes, kind: str = "text/html") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        if status == 401:
            self.send_header("WWW-Authenticate", 'Basic realm="lab"')
        self.end_headers()
        self.wfile.write(body)

    def body(self) -> bytes:
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        whole = b""
        while size := int(self.rfile.readline(), 16):
            whole += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return whole

    def serve(self) -> None:
        body = self.body()
        if self.headers["Host"] == "github.com":
            self.serve_git(body)
        elif self.command == "GET":
            page = self.web.pages.get(self.path)
            self.answer(404 if page is None else 200, page or b"")
        elif MODEL_KEY not in str(self.headers):
            self.answer(401, b"")
        else:
            self.answer(200, *self.web.model.answer(self.path, body))

    do_GET = do_POST = serve

    def serve_git(self, body: bytes) -> None:
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        if not login.endswith(f":{GIT_TOKEN}".encode()):
            return self.answer(401, b"")
        path, _, query = self.path.partition("?")
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.web.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ada",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        printed = subprocess.check_output(["git", "http-backend"], input=body, env=env)
        head, _, content = printed.partition(b"\r\n\r\n")
        kind = head.decode().partition("Content-Type: ")[2].split()
        return self.answer(200, content, kind[0]) if kind else self.answer(404, b"")
