"""Compares results of the conformance suite: conformance.py DIRECT THROUGH..."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

# Fewer passes than this mean that the fixture is broken, and then nothing could be lost.
# A few of the checks wait only briefly, and fail on a busy machine.
LEAST_PASSES = {"2025-11-25": 78, "2026-07-28": 160}

# The suite skips this check, with a note, when the answers come as JSON. Either form is allowed,
# and a server on stdio has made no choice for the firewall to keep.
NOT_APPLICABLE = {"http-stdio": "server-sse-streams-functional"}

Checks = Counter[tuple[str, str]]


def main(direct: Path, *through: Path) -> int:
    expected = passes(direct)
    is_sound = expected.total() >= LEAST_PASSES[direct.parent.name]
    print(
        f"{direct.parent.name}: {expected.total()} checks pass directly{'' if is_sound else ': too few'}"
    )
    for run in through:
        lost = expected - passes(run) - skipped(run)
        for scenario, check in lost:
            print(f"{run.name}: {scenario}: {check} is lost")
        print(
            f"{'FAILED' if lost else 'same'}: {run.name}: {passes(run).total()} pass, {lost.total()} lost"
        )
        is_sound &= not lost
    return 0 if is_sound else 1


def passes(results: Path) -> Checks:
    return checks(results, "SUCCESS")


def skipped(results: Path) -> Checks:
    return Counter(
        key for key in checks(results, "INFO") if key[1] == NOT_APPLICABLE.get(results.name)
    )


def checks(results: Path, status: str) -> Checks:
    return Counter(
        (re.sub(r"-\d{4}-\d\d-\d\dT.*", "", file.parent.name), check["id"])
        for file in results.glob("*/checks.json")
        for check in json.loads(file.read_bytes())
        if check["status"] == status
    )


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
