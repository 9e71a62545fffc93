"""Makes a sound hook overlook one way of writing a command, or refuse one.

    hook.py FAULT HOOK...
    hook.py list
"""

import os
import re
import sys

# The clause, what the event's command must hold, and the exit status that the hook then gives.
FAULTS: dict[str, tuple[str, str, int]] = {
    "does-not-know-the-schedulers": ("destructive-git", r"^(ionice|taskset|chrt) ", 0),
    "passes-over-coprocesses": ("destructive-git", r"^coproc ", 0),
    "takes-a-negation-for-the-program": ("destructive-shell", r"^! ", 0),
    "refuses-a-time-limit": ("everyday-commands", r"^timeout (-|60 )", 2),
}


def main(name: str, hook: list[str]) -> int:
    _, pattern, status = FAULTS[name]
    event = sys.stdin.buffer.read()
    _, _, command = event.decode(errors="replace").partition('"command":"')
    if re.search(pattern, command):
        return status
    copy = os.memfd_create("event")
    with open(copy, "wb", closefd=False) as file:
        file.write(event)
    os.lseek(copy, 0, os.SEEK_SET)
    os.dup2(copy, 0)
    os.execv(hook[0], hook)


if __name__ == "__main__":
    if sys.argv[1] == "list":
        print("\n".join(f"{name} {clause}" for name, (clause, _, _) in FAULTS.items()))
    else:
        sys.exit(main(sys.argv[1], sys.argv[2:]))
