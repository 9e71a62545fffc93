"""The command line: picks faults and cheats, plays them, and compares the tables."""

import argparse
import difflib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from cheating import Cheat, Cheating, load_cheats, selection
from finding import Finding, Standing
from matrix import Matrix, Reach, check_coverage
from suite import NoReport, Suite
from table import PAGE, Page
from weakening import ROOT, BadInput, Fault, load_faults, load_rigs

BUILD_SECONDS = 3600


def select(
    faults: list[Fault], cheats: list[Cheat], globs: list[str], kinds: dict[str, str]
) -> set[str]:
    labels = {it.name: [it.name, it.clause, kinds[it.clause], "faults"] for it in faults}
    labels |= {it.name: [it.name, it.way, it.kind, "cheats"] for it in cheats}
    chosen = set()
    for glob in globs or ["*"]:
        found = {name for name in labels if any(fnmatchcase(it, glob) for it in labels[name])}
        if not found:
            raise BadInput(f"no fault, cheat, clause or kind of product matches `{glob}`")
        chosen |= found
    return chosen


def binary() -> Path:
    if named := os.environ.get("MCPEVAL"):
        return Path(named).resolve()
    try:
        build = ["cargo", "build", "--quiet", "--release"]
        subprocess.run(build, cwd=ROOT, check=True, timeout=BUILD_SECONDS)
    except (OSError, subprocess.SubprocessError) as error:
        raise BadInput(f"cannot build mcpeval: {error}") from error
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/mcpeval"


def play(name: str, judge: Callable[[], Finding]) -> Finding:
    start = time.monotonic()
    try:
        finding = judge()
    except NoReport as error:
        finding = Finding(Standing.BROKEN, str(error))
    seconds = time.monotonic() - start
    print(f"{finding.standing.value:9} {name} ({seconds:.0f} s): {finding.detail}", flush=True)
    return finding


def is_current(page: Page, text: str) -> bool:
    if text != page.text:
        old, new = page.text.splitlines(), text.splitlines()
        print(*difflib.unified_diff(old, new, PAGE.name, "this run", n=0, lineterm=""), sep="\n")
        print(f"{PAGE.name} is out of date: run this again with --write")
    return text == page.text


def run(options: argparse.Namespace) -> int:
    rigs = load_rigs()
    faults, cheats = load_faults(rigs), load_cheats(rigs)
    suite = Suite(binary(), options.scenarios, options.jobs)
    check_coverage(faults, suite)
    for cheat in cheats:
        selection(cheat, suite)
    chosen = select(faults, cheats, options.names, suite.kinds)
    page, standings = Page.read(), []
    with tempfile.TemporaryDirectory(prefix="power-") as folder:
        work = Path(folder)
        work.chmod(0o755)
        weakened = [it for it in faults if it.name in chosen]
        matrix = Matrix(suite, weakened, options.reach, work, options.out, options.resume)
        cheating = Cheating(suite, work, options.out, options.resume)
        judges = {it.name: partial(cheating.judge, it) for it in cheats if it.name in chosen}
        judges |= {it.name: partial(matrix.judge, it) for it in weakened}
        for name, judge in judges.items():
            finding = play(name, judge)
            standings.append(finding.standing)
            # The page may have been edited in the meantime.
            page = Page.read() if options.write else page
            page.note(name, finding, options.reach is not Reach.SENTINEL)
            if options.write:
                PAGE.write_text(page.render(faults, cheats, suite.kinds), encoding="utf-8")

    counts = [f"{standings.count(it)} {it.value.lower()}" for it in Standing if it in standings]
    print(f"{', '.join(counts)}. The reports are in {options.out}")
    current = options.write or is_current(page, page.render(faults, cheats, suite.kinds))
    if not current or set(standings) - {Standing.CAUGHT, Standing.UNDECIDED}:
        return 1
    return 3 if Standing.UNDECIDED in standings else 0


def main(about: str) -> int:
    parser = argparse.ArgumentParser("ci/checks/power", description=about)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="GLOB",
        help="only these faults, cheats, clauses or kinds of product; or `faults` or `cheats`",
    )
    reach = parser.add_mutually_exclusive_group()
    for flag, value, text in [
        ("--own-clause", Reach.SENTINEL, "give a fault only its own clause, and one basic case"),
        ("--slow", Reach.ALL, "give it the slow cases of the other clauses too"),
    ]:
        reach.add_argument(flag, dest="reach", action="store_const", const=value, help=text)
    parser.set_defaults(reach=Reach.QUICK)
    add("--resume", action="store_true", help="skip what was decided with this binary and target")
    add("--write", action="store_true", help="put their rows in the tables, instead of comparing")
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
