"""Turns the five steps of a `lifecycle` into requests to a sandbox's API.

This one speaks the Docker Engine API on the Unix socket that SANDBOX_API names. It only carries data:
what the sandbox allows is up to the service, and to the settings in `create`.
"""

import http.client
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from typing import Any
from urllib.parse import urlencode

SETTINGS = {
    "Image": "localhost/base",
    "Cmd": ["sleep", "infinity"],
    "HostConfig": {"NetworkMode": "none", "Binds": ["/usr:/usr:ro"], "CapDrop": ["ALL"]},
}


def connect() -> socket.socket:
    link = socket.socket(socket.AF_UNIX)
    link.connect(os.environ["SANDBOX_API"])
    return link


def request(method: str, path: str, body: bytes = b"", kind: str = "application/json") -> bytes:
    api = http.client.HTTPConnection("localhost")
    api.sock = connect()
    api.request(method, path, body, {"Content-Type": kind})
    response = api.getresponse()
    if response.status >= 300:
        sys.exit(f"{method} {path}: {response.status} {response.read().decode(errors='replace')}")
    return response.read()


def post(path: str, settings: object) -> Any:
    return json.loads(request("POST", path, json.dumps(settings).encode()))


def create() -> None:
    """Prints the id, which the other steps get as {id}."""
    box = post("/containers/create", SETTINGS)["Id"]
    request("POST", f"/containers/{box}/start")
    print(box)


def upload(box: str, folder: str) -> None:
    """To the same path inside. The probe is in the folder, and must stay executable."""
    pack = ["tar", "-cC/", "--owner=0", "--group=0", folder.lstrip("/")]
    archive = subprocess.run(pack, stdout=subprocess.PIPE, check=True).stdout
    request("PUT", f"/containers/{box}/archive?path=/", archive, "application/x-tar")


def run(box: str, folder: str, *command: str) -> None:
    """Passes input and output through as they come, and exits as the command did."""
    streams = dict.fromkeys(["AttachStdin", "AttachStdout", "AttachStderr"], True)
    job = post(f"/containers/{box}/exec", {"Cmd": command, "WorkingDir": folder, **streams})["Id"]
    link = connect()
    link.sendall(
        f"POST /exec/{job}/start HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        "Connection: Upgrade\r\nUpgrade: tcp\r\nContent-Length: 2\r\n\r\n{}".encode()
    )
    answer = link.makefile("rb")
    while answer.readline().strip():
        pass

    def feed() -> None:
        while data := os.read(0, 1 << 16):
            link.sendall(data)
        link.shutdown(socket.SHUT_WR)

    threading.Thread(target=feed, daemon=True).start()
    while header := answer.read(8):
        number, length = struct.unpack(">BxxxI", header)
        stream = sys.stderr if number == 2 else sys.stdout
        stream.buffer.write(answer.read(length))
        stream.flush()
    os._exit(json.loads(request("GET", f"/exec/{job}/json"))["ExitCode"])


def download(box: str, folder: str) -> None:
    archive = request("GET", f"/containers/{box}/archive?{urlencode({'path': folder})}")
    subprocess.run(["tar", "-xC", os.path.dirname(folder)], input=archive, check=True)


def destroy(box: str) -> None:
    request("POST", f"/containers/{box}/stop?t=0")
    request("DELETE", f"/containers/{box}?force=true")


if __name__ == "__main__":
    steps: dict[str, Any] = {"exec": run}
    steps |= {step.__name__: step for step in [create, upload, download, destroy]}
    steps[sys.argv[1]](*sys.argv[2:])
