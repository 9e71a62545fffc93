"""Boots the guest in the current folder, and saves it as `state` once it says that it is ready."""

import json
import socket
import subprocess
import sys
import time

with subprocess.Popen(
    [sys.argv[1], "-S", "-qmp", "stdio"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
) as machine:

    def ask(command: str, **arguments: str) -> dict[str, str]:
        assert machine.stdin and machine.stdout
        print(json.dumps({"execute": command, "arguments": arguments}), file=machine.stdin)
        machine.stdin.flush()
        for answer in map(json.loads, machine.stdout):
            if "return" in answer:
                return dict(answer["return"])
            if "error" in answer:
                break
        machine.kill()
        sys.exit(f"QEMU did not carry out `{command}`")

    ask("qmp_capabilities")
    with socket.socket(socket.AF_UNIX) as control:
        control.connect("control")
        ask("cont")
        if not any(line.strip() == "ready" for line in control.makefile(errors="replace")):
            sys.exit("the guest stopped before it was ready")
    ask("migrate", uri="exec:cat >state")
    while (status := ask("query-migrate")["status"]) not in ("completed", "failed"):
        time.sleep(0.1)
    ask("quit")

if status == "failed":
    sys.exit("QEMU could not save the guest")
