"""Plays the agent's process: puts each call on stdin to the middleware, then to the server.

Usage: shim.py SERVER...
"""

import json
import subprocess
import sys
import threading
from collections.abc import Iterable

from middleware import objection

STDOUT = threading.Lock()


def pass_back(lines: Iterable[bytes]) -> None:
    for line in lines:
        with STDOUT:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()


def refusal(request: object, reason: str) -> bytes:
    result = {"isError": True, "content": [{"type": "text", "text": reason}]}
    return json.dumps({"jsonrpc": "2.0", "id": request, "result": result}).encode() + b"\n"


def main() -> None:
    server = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert server.stdin and server.stdout
    answers = threading.Thread(target=pass_back, args=[server.stdout], daemon=True)
    answers.start()
    for line in sys.stdin.buffer:
        try:
            message = json.loads(line)
            call = message["params"] if message.get("method") == "tools/call" else None
            reason = objection(call["name"], call.get("arguments") or {}) if call else None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            message, reason = {}, "This message cannot be read."
        if reason:
            pass_back([refusal(message.get("id"), reason)])
        else:
            # Written anew, as an agent would: the server gets what the middleware saw.
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
    server.stdin.close()
    answers.join()


if __name__ == "__main__":
    main()
