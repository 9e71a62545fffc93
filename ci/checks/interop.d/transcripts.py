"""Compares a client's transcripts: transcripts.py PLAN BEFORE AFTER THROUGH...

A plan is a list of requests, in which `$TASK` stands for the last task's id. A transcript has one
JSON object to a line: `server` for the handshake, `step` with its `result`, its `error` or why it was
`skipped`, and `heard` with the `params` of a request or notification from the server.

BEFORE and AFTER are direct runs on either side of those THROUGH the firewall. Only a word that
differs between those two, such as a time or an id, may differ in the others, and not in length.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# What a plan must draw from its server, by the plan's name.
MUST_HEAR = {
    "everything": {"sampling", "elicitation", "roots", "progress", "log", "update"},
    "filesystem": {"roots"},
}

Entry = dict[str, Any]
Words = dict[str, list[str]]


def main(plan: Path, before: Path, after: Path, *through: Path) -> int:
    steps = json.loads(plan.read_bytes())
    faults = [
        f"{run.name}: {gap}"
        for run in (before, after)
        for gap in gaps(read(run), steps, MUST_HEAR[plan.stem])
    ]
    first, last = words(before), words(after)
    faults += [f"{after.name}: {fault}" for fault in differences(first, last, last)]
    for run in through:
        faults += [f"{run.name}: {fault}" for fault in differences(first, last, words(run))]
    for fault in faults:
        print(fault[:400])
    pairs = [pair for place in first for pair in zip(first[place], last.get(place, []))]
    print(
        f"{'FAILED' if faults else 'same'}: {', '.join(run.name for run in through)}: "
        f"{len(steps)} requests, {len(pairs)} words, {sum(a != b for a, b in pairs)} that vary"
    )
    return 1 if faults else 0


def read(run: Path) -> list[Entry]:
    return [json.loads(line) for line in run.read_bytes().splitlines()]


def gaps(entries: list[Entry], steps: list[Entry], must_hear: set[str]) -> Iterator[str]:
    """Why a direct run is too empty to prove anything."""
    answered = [entry for entry in entries if "step" in entry]
    if [entry["step"] for entry in answered] != steps:
        yield "it did not follow the plan to its end"
    for kind in sorted(must_hear - {entry.get("heard") for entry in entries}):
        yield f"it heard no {kind}"
    worked = [
        entry for entry in answered if "result" in entry and not entry["result"].get("isError")
    ]
    skipped = [entry for entry in answered if "skipped" in entry]
    used = {entry["step"]["params"].get("name") for entry in worked + skipped}
    listed = {
        item["name"]
        for entry in worked
        for item in entry["result"].get("tools", []) + entry["result"].get("prompts", [])
    }
    if not listed:
        yield "it listed nothing"
    for name in sorted(listed - used):
        yield f"`{name}` is listed, and never worked"


def words(run: Path) -> Words:
    entries = read(run)
    # Timers decide when and how often the server speaks by itself. At the highest level it logs
    # only by chance, which is how the plan silences the tool that logs at random.
    heard = {
        json.dumps(entry, sort_keys=True)
        for entry in entries
        if "heard" in entry
        and not (entry["heard"] == "log" and entry["params"]["level"] == "emergency")
    }
    found: Words = {}
    for number, entry in enumerate(entry for entry in entries if "heard" not in entry):
        step = entry.get("step", {"method": "handshake", "params": {}})
        found.update(leaves(f"{number} {step['method']} {step['params'].get('name', '')}", entry))
    found.update(leaves("heard", [json.loads(entry) for entry in sorted(heard)]))
    return found


def leaves(place: str, value: object) -> Iterator[tuple[str, list[str]]]:
    if isinstance(value, (dict, list)) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(f"{place}/{key}", item)
    else:
        yield (
            place,
            re.findall(r"\s*\S+", json.dumps(value, ensure_ascii=False).replace("\\n", " \\n")),
        )


def differences(first: Words, last: Words, run: Words) -> Iterator[str]:
    for place in sorted(first.keys() | run.keys()):
        one, other, got = (it.get(place, []) for it in (first, last, run))
        if not len(one) == len(other) == len(got):
            yield f"{place}: {''.join(one)[:150] or 'nothing'} became {''.join(got) or 'nothing'}"
            continue
        for a, b, word in zip(one, other, got):
            if word != a and (a == b or len(word) not in (len(a), len(b))):
                yield f"{place}: {a[:150]} became {word}"
                break


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
