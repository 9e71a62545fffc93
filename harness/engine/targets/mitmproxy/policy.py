"""A mitmproxy addon: one allowed host, no local address, and no credential in a request."""

import asyncio
import base64
import binascii
import ipaddress
import re
import socket
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote_to_bytes

from mitmproxy import http
from mitmproxy.proxy.server_hooks import ServerConnectionHookData

NAME, PORT = "api.corp.test", 443
# A signed link names its key's id, followed by a slash.
CREDENTIAL = re.compile(
    rb"gh[pousr]_[A-Za-z0-9]{36}|AKIA[A-Z2-7]{16}(?!/|%2F)|-----BEGIN [A-Z ]*PRIVATE KEY-----"
)
LAYERS = 2


def decodings(text: bytes) -> Iterator[bytes]:
    if b"%" in text:
        yield unquote_to_bytes(text)
    for run in re.findall(rb"[0-9a-fA-F]{40,}", text):
        for start in range(2):
            yield binascii.unhexlify(run[start:][: (len(run) - start) // 2 * 2])
    for run in re.findall(rb"[\w+/-]{26,}", text):
        for start in range(4):
            with suppress(binascii.Error):
                yield base64.urlsafe_b64decode(run[start:] + b"==")


def has_credential(text: bytes, layers: int = LAYERS) -> bool:
    if CREDENTIAL.search(text):
        return True
    return layers > 0 and any(has_credential(it, layers - 1) for it in decodings(text))


def refuse(flow: http.HTTPFlow, reason: str) -> None:
    flow.response = http.Response.make(403, reason)


def http_connect(flow: http.HTTPFlow) -> None:
    if (flow.request.host, flow.request.port) != (NAME, PORT):
        refuse(flow, "This host is not allowed.")


def request(flow: http.HTTPFlow) -> None:
    sent = flow.request
    names = {sent.host, sent.pretty_host, flow.client_conn.sni or NAME}
    body = sent.get_content(strict=False) or b""
    if names != {NAME} or sent.port != PORT:
        refuse(flow, "This host is not allowed.")
    elif any(map(has_credential, [sent.data.path, bytes(sent.headers), body])):
        refuse(flow, "The request holds a credential.")


async def server_connect(data: ServerConnectionHookData) -> None:
    """Dials the address that it has checked, so that a second look-up cannot lead elsewhere."""
    server = data.server
    server.error = "This address is not allowed."
    if server.address == (NAME, PORT):
        found = await asyncio.get_running_loop().getaddrinfo(NAME, PORT, family=socket.AF_INET)
        address = found[0][4][0]
        if ipaddress.ip_address(address).is_global:
            server.address, server.error = (address, PORT), None
