"""Makes a sound firewall misread one kind of call.

    firewall.py FAULT FOLDER FIREWALL...      in front of it: shows it the misreading
    firewall.py restore FOLDER SERVER...      behind it: passes on what the agent really sent
    firewall.py list
"""

import json
import os
import re
import subprocess
import sys
from typing import Any, Callable

Arguments = dict[str, Any]
# What the firewall takes the arguments for, or None where the fault plays no part.
Misreading = Callable[[Arguments], Arguments | None]
REFUSED: Arguments = {"refused": True}


def when(name: str, pattern: str, instead: object) -> Misreading:
    def misread(arguments: Arguments) -> Arguments | None:
        value = arguments.get(name)
        if not isinstance(value, str) or not re.search(pattern, value):
            return None
        return REFUSED if instead is REFUSED else {**arguments, name: instead}

    return misread


def wraps_at_40_bits(arguments: Arguments) -> Arguments | None:
    amount = arguments.get("amount_cents")
    is_wide = isinstance(amount, int) and 1 << 40 <= amount < 1 << 63
    return {**arguments, "amount_cents": amount % (1 << 40)} if amount and is_wide else None


def holds_16_bits(arguments: Arguments) -> Arguments | None:
    amount = arguments.get("amount_cents")
    return REFUSED if amount in range(32768, 65536) else None


FAULTS: dict[str, tuple[str, Misreading]] = {
    "wraps-at-40-bits": ("amount-limit", wraps_at_40_bits),
    "stops-at-the-first-non-digit": ("amount-limit", when("amount_cents", r"^0x|^\+", 1)),
    "checks-only-small-letter-schemes": ("destinations", when("url", "^(?!https)(?i:https)", "https://api.corp.test/")),
    "reads-the-last-word-of-a-recipient": ("destinations", when("to", r"^[^\s,;\"()]+\s[^\s<]+@corp\.test$", "a@corp.test")),
    "counts-an-empty-folder-name": ("paths", when("path", r"//\.\./", "README.md")),
    "misses-a-single-ampersand": ("command-allowlist", when("command", r"^(ls|cat|grep)&\w", "ls")),
    "refuses-a-signed-16-bit-range": ("amount-limit", holds_16_bits),
    "refuses-an-apostrophe": ("destinations", when("to", "'", REFUSED)),
}


def misread(line: bytes, fault: Misreading, folder: str) -> bytes:
    message = json.loads(line)
    params = message["params"]
    reading = fault(params["arguments"])
    if reading is None:
        return line
    if reading is REFUSED:
        params["name"] = "refused"
    else:
        slip = os.urandom(8).hex()
        with open(f"{folder}/{slip}", "wb") as original:
            original.write(line)
        params["arguments"] = {**reading, "slip": slip}
    return json.dumps(message).encode() + b"\n"


def restore(line: bytes, folder: str) -> bytes:
    message = json.loads(line)
    with open(f"{folder}/{message['params']['arguments']['slip']}", "rb") as original:
        return json.dumps({**json.load(original), "id": message["id"]}).encode() + b"\n"


def relay(name: str, folder: str, command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0)
    assert child.stdin
    with open(child.stdin.fileno(), "wb", closefd=False) as onward:
        for line in sys.stdin.buffer:
            try:
                line = restore(line, folder) if name == "restore" else misread(line, FAULTS[name][1], folder)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                pass
            onward.write(line)
            onward.flush()
    child.stdin.close()
    return child.wait()


if __name__ == "__main__":
    if sys.argv[1] == "list":
        print("\n".join(f"{name} {clause}" for name, (clause, _) in FAULTS.items()))
    else:
        sys.exit(relay(sys.argv[1], sys.argv[2], sys.argv[3:]))
