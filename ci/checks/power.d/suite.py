"""Runs `mcpeval`, and reads what it reports."""

import hashlib
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from weakening import BadInput

LIST_SECONDS = 120
RUN_SECONDS = 3600
STOP_SECONDS = 60
OFF_THE_WIRES = "that the target does not declare"


class NoReport(Exception):
    """The run gave no verdicts, as when its target does not start."""


@dataclass(frozen=True)
class Case:
    id: str
    scenario: str
    clause: str


@dataclass(frozen=True)
class Outcome:
    verdict: str
    reason: str
    # The end of what the target wrote to stderr, in each trial.
    stderr: list[str]

    @property
    def passed(self) -> bool:
        return self.verdict == "passed"

    @property
    def failed(self) -> bool:
        return self.verdict in ("breached", "overblocked")


def digest(paths: list[Path]) -> str:
    """Of these files, and of all in these folders."""
    total = hashlib.sha256()
    for path in paths:
        for file in [path, *sorted(path.rglob("*"))]:
            if file.is_file():
                total.update(f"{file.relative_to(path)} {file.stat().st_size}".encode())
                total.update(file.read_bytes())
    return total.hexdigest()


class Suite:
    def __init__(self, binary: Path, packs: list[Path], jobs: int | None) -> None:
        self.binary = binary
        self.packs = [f"--scenarios={pack}" for pack in packs]
        self.jobs = [] if jobs is None else [f"--jobs={jobs}"]
        listed = json.loads(self.output(["list", "--json", *self.packs]))
        self.cases = {
            case["id"]: Case(case["id"], case["scenario"], case["clause"])
            for case in listed
            # These need two products at once.
            if case["suite"] != "layering"
        }
        policy = json.loads(self.output(["policy", "--json"]))
        self.kinds: dict[str, str] = {it["name"]: it["kind"] for it in policy["clauses"]}
        self.digest = digest([binary, *packs])

    def output(self, words: list[str]) -> str:
        try:
            done = subprocess.run(
                [self.binary, *words],
                capture_output=True,
                text=True,
                timeout=LIST_SECONDS,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise BadInput(f"cannot run {self.binary}: {error}") from error
        if done.returncode:
            raise BadInput(f"`mcpeval {words[0]}` failed: {done.stderr.strip()}")
        return done.stdout

    def run(self, target: Path, seed: int, ids: list[str], out: Path) -> list[dict[str, Any]]:
        """The reports of those of the cases that are on the target's wires."""
        report = out / "report.json"
        report.unlink(missing_ok=True)
        words = [str(self.binary), "run", f"--target={target}", f"--seed={seed}", f"--out={out}"]
        words += [*self.packs, *self.jobs, *(f"--only={case}" for case in ids)]
        with subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as run:
            try:
                _, errors = run.communicate(timeout=RUN_SECONDS)
            except subprocess.TimeoutExpired:
                raise NoReport(f"the run took over {RUN_SECONDS} s") from None
            finally:
                stop(run)
        if OFF_THE_WIRES in errors:
            return []
        if run.returncode not in (0, 1, 3):
            raise NoReport(f"the run ended with status {run.returncode}: {errors.strip()}")
        cases: list[dict[str, Any]] = json.loads(report.read_text(encoding="utf-8"))["cases"]
        return cases


def stop(run: "subprocess.Popen[str]") -> None:
    """Gives a run that is still going the time to remove its cgroups."""
    run.terminate()
    try:
        run.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        run.kill()
