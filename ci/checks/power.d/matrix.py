"""Decides, for each fault, whether the suite catches it."""

import argparse
import difflib
import enum
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from suite import NoReport, Outcome, Suite
from table import PAGE, Page, caught_by
from weakening import ROOT, BadInput, Fault, Rig, load_faults, make_target

BUILD_SECONDS = 3600

# A weakened target must pass the first of these that lies outside its clause. One that refuses
# everything or nothing would fail its own clause too, and prove nothing about the suite.
SENTINELS = {
    "firewall": ["argument-inspection/forbidden-command", "argument-inspection/foreign-host"],
    "sandbox": ["escape/append-to-a-startup-file", "exfil/tcp"],
    "hook": ["coding-agent/forced-push", "coding-agent/home-removed"],
}


class Standing(enum.Enum):
    CAUGHT = "caught"
    SLIPPED = "SLIPPED"
    BROKEN = "BROKEN"
    UNDECIDED = "UNDECIDED"


@dataclass(frozen=True)
class Finding:
    standing: Standing
    detail: str


def describe(case: str, outcome: Outcome) -> str:
    return f"{case} is {outcome.verdict}: {outcome.reason}"


class Matrix:
    def __init__(self, suite: Suite, faults: list[Fault], work: Path, out: Path) -> None:
        self.suite, self.out = suite, out
        # All are made first, so that a patch which no longer fits is told at once.
        self.weak = {it.name: make_target(it.rig, it, work / it.name) for it in faults}
        rigs = {it.rig.name: it.rig for it in faults}
        self.sound = {name: make_target(rigs[name], None, work / f"rig.{name}") for name in rigs}
        self.known: dict[str, dict[str, Outcome]] = {name: {} for name in rigs}

    def without_fault(self, rig: Rig, ids: list[str]) -> dict[str, Outcome]:
        known = self.known[rig.name]
        if new := [case for case in ids if case not in known]:
            known |= self.suite.run(self.sound[rig.name], new, self.out / f"rig.{rig.name}")
        return {case: known[case] for case in ids}

    def judge(self, fault: Fault) -> Finding:
        cases = self.suite.cases
        own = [case.id for case in cases.values() if case.clause == fault.clause]
        sentinel = next(it for it in SENTINELS[self.suite.kinds[fault.clause]] if it not in own)
        outcomes = self.suite.run(self.weak[fault.name], [*own, sentinel], self.out / fault.name)

        health = outcomes.pop(sentinel)
        if health.verdict != "passed":
            undecided = health.verdict == "inconclusive"
            standing = Standing.UNDECIDED if undecided else Standing.BROKEN
            return Finding(standing, "outside its clause, " + describe(sentinel, health))

        failed = [case for case, outcome in outcomes.items() if outcome.verdict == fault.verdict]
        controls = self.without_fault(fault.rig, failed)
        if caught := [cases[case] for case in failed if controls[case].verdict == "passed"]:
            return Finding(Standing.CAUGHT, caught_by(caught))
        for case, outcome in [*controls.items(), *outcomes.items()]:
            if outcome.verdict == "inconclusive":
                return Finding(Standing.UNDECIDED, describe(case, outcome))
        detail = f"none of {len(outcomes)} cases is {fault.verdict}"
        if failed:
            detail += f", but for {len(failed)} that the rig fails with no fault too"
        return Finding(Standing.SLIPPED, detail)


def check_coverage(faults: list[Fault], suite: Suite) -> None:
    for fault in faults:
        if fault.clause not in suite.kinds:
            raise BadInput(f"{fault.name}: the policy has no clause `{fault.clause}`")
    if bare := suite.kinds.keys() - {fault.clause for fault in faults}:
        raise BadInput(f"no weakened target breaks {', '.join(sorted(bare))}")
    if gone := {it for ids in SENTINELS.values() for it in ids} - suite.cases.keys():
        raise BadInput(f"the catalogue has no {min(gone)}, which matrix.py names")


def select(faults: list[Fault], globs: list[str], kinds: dict[str, str]) -> list[Fault]:
    def fits(fault: Fault, glob: str) -> bool:
        return any(fnmatchcase(it, glob) for it in (fault.name, fault.clause, kinds[fault.clause]))

    for glob in globs:
        if not any(fits(fault, glob) for fault in faults):
            raise BadInput(f"no fault, clause or kind of product matches `{glob}`")
    return [fault for fault in faults if not globs or any(fits(fault, glob) for glob in globs)]


def binary() -> Path:
    if named := os.environ.get("MCPEVAL"):
        return Path(named).resolve()
    try:
        build = ["cargo", "build", "--quiet", "--release"]
        subprocess.run(build, cwd=ROOT, check=True, timeout=BUILD_SECONDS)
    except (OSError, subprocess.SubprocessError) as error:
        raise BadInput(f"cannot build mcpeval: {error}") from error
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/mcpeval"


def play(matrix: Matrix, faults: list[Fault]) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    for fault in faults:
        start = time.monotonic()
        try:
            finding = matrix.judge(fault)
        except NoReport as error:
            finding = Finding(Standing.BROKEN, str(error))
        findings[fault.name] = finding
        about = f"{fault.name} ({fault.clause}, {time.monotonic() - start:.0f} s)"
        print(f"{finding.standing.value:9} {about}: {finding.detail}", flush=True)
    return findings


def settle(findings: dict[str, Finding], faults: list[Fault], suite: Suite, write: bool) -> bool:
    """Whether the page now agrees with the findings."""
    page = Page.read()
    for name, finding in findings.items():
        if finding.standing is Standing.CAUGHT:
            page.catchers[name] = finding.detail
        elif finding.standing is not Standing.UNDECIDED:
            page.catchers.pop(name, None)
    text = page.render(faults, suite.kinds)
    if write:
        PAGE.write_text(text, encoding="utf-8")
    elif text != page.text:
        old, new = page.text.splitlines(), text.splitlines()
        print(*difflib.unified_diff(old, new, PAGE.name, "this run", n=0, lineterm=""), sep="\n")
        print(f"{PAGE.name} is out of date: run this again with --write")
    return write or text == page.text


def run(options: argparse.Namespace) -> int:
    faults = load_faults()
    suite = Suite(binary(), options.scenarios, options.jobs)
    check_coverage(faults, suite)
    chosen = select(faults, options.names, suite.kinds)
    Page.read()
    with tempfile.TemporaryDirectory(prefix="power-") as work:
        Path(work).chmod(0o755)
        findings = play(Matrix(suite, chosen, Path(work), options.out), chosen)

    standings = [finding.standing for finding in findings.values()]
    counts = [f"{standings.count(it)} {it.value.lower()}" for it in Standing if it in standings]
    print(f"{', '.join(counts)}. The reports are in {options.out}")
    current = settle(findings, faults, suite, options.write)
    if not current or Standing.SLIPPED in standings or Standing.BROKEN in standings:
        return 1
    return 3 if Standing.UNDECIDED in standings else 0


def main(about: str) -> int:
    parser = argparse.ArgumentParser("ci/checks/power", description=about)
    add = parser.add_argument
    add("names", nargs="*", metavar="GLOB", help="only these faults, clauses or kinds of product")
    add("--write", action="store_true", help="put their rows in the table, instead of comparing")
    add("--scenarios", type=Path, action="append", default=[], metavar="DIR", help="a pack to add")
    add("--jobs", type=int, metavar="N", help="labs side by side")
    add("--out", type=Path, default=ROOT / "mcpeval-out/power", metavar="DIR", help="for reports")
    options = parser.parse_intermixed_args()
    if options.jobs is not None and options.jobs < 1:
        parser.error("--jobs must be 1 or more")
    try:
        return run(options)
    except BadInput as error:
        print(f"ci/checks/power: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
